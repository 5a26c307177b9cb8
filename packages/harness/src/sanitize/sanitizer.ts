// Finds races and reads of memory that was never written. It is an observer, and uses only the public hooks.
import {
  type Block,
  definePolicy,
  InputError,
  type Issue,
  type Kernel,
  type Launch,
  WARP_SIZE,
} from "@warplab/core";
import { LINE_BYTES } from "@warplab/core/internal";
import { Findings, type Place, type Space } from "./findings.js";
import { type Access, type BlockOrder, type LaunchTimes, WarpOrder } from "./order.js";
import { isOfWholeBlock, type KernelTraits, roleOf, traitsOf } from "./roles.js";
import { type Page, Shadow, Slot, Unwritten } from "./shadow.js";

/** Generic addresses of shared memory lie below this, and buffers above. */
const SHARED_END = 2 ** 24;

interface BlockState extends BlockOrder {
  readonly traits: KernelTraits;
  readonly shared: Shadow;
  readonly warps: WarpOrder[];
}

/** Undefined for a thread's stack, and for the host's memory, whose lines lie elsewhere than its addresses. */
function spaceOf(issue: Issue, address: number): Space | undefined {
  const { space } = issue.instruction;
  if (space === "shared" || (space === "generic" && issue.passes > 0 && address < SHARED_END))
    return "shared";
  const line = Math.floor(address / LINE_BYTES);
  for (let index = 0; index < issue.lineCount; index++) if (issue.line(index) === line) return "global";
  return undefined;
}

export class Sanitizer {
  private readonly findings = new Findings();
  private time = 0;
  private readonly global = new Shadow();
  private unwritten: Unwritten | undefined = new Unwritten();
  private readonly traits = new WeakMap<Kernel, KernelTraits>();
  private readonly launches = new Map<Launch, LaunchTimes>();
  private readonly blocks = new Map<Block, BlockState>();

  readonly observer = definePolicy({
    name: "warplab-sanitize",
    description: "Finds races and reads of memory that was never written.",
    readsAddresses: true,
    gpu: () => ({
      onLaunchStart: (launch) => this.start(launch),
      onLaunchEnd: (launch) => this.end(launch),
    }),
    sm: () => ({
      watches: (instruction) => roleOf(instruction) !== undefined,
      onIssue: (issue) => this.follow(issue),
      onBlockExit: (block) => {
        if (block.state !== "ended") return;
        this.blocks.get(block)?.shared.clear();
        this.blocks.delete(block);
      },
    }),
  });

  /** For a program's allocations, copies and fills. Memory that it is never told of counts as written. */
  readonly onContents = (address: number, bytes: number, isWritten: boolean): void =>
    this.unwritten?.set(address, bytes, !isWritten);

  get outcome(): { hazards: string[] } {
    return { hazards: this.findings.all };
  }

  private start(launch: Launch): void {
    const { kernel } = launch;
    if (!this.traits.has(kernel)) this.traits.set(kernel, traitsOf(kernel.instructions));
    if (this.traits.get(kernel)!.hidesGlobalWrites) this.unwritten = undefined;
    this.launches.set(launch, { started: ++this.time, ended: Infinity });
  }

  private end(launch: Launch): void {
    this.launches.get(launch)!.ended = ++this.time;
    this.launches.delete(launch);
    if (this.launches.size === 0) this.global.clear();
  }

  private begin(block: Block): BlockState {
    if (block.launch.isRegrouped)
      throw new InputError("--sanitize cannot follow threads that a policy regroups.");
    const traits = this.traits.get(block.launch.kernel)!;
    const order = { block, launch: this.launches.get(block.launch)!, publishes: traits.hasFence, horizon: 0 };
    const state = { ...order, traits, shared: new Shadow(), warps: [] };
    this.blocks.set(block, state);
    return state;
  }

  private follow(issue: Issue): void {
    const { instruction, lanes } = issue;
    const { block, index } = issue.warp;
    const state = this.blocks.get(block) ?? this.begin(block);
    const warp = (state.warps[index] ??= new WarpOrder(issue.warp, state));
    const [role, time] = [state.traits.roles[instruction.pc], ++this.time];
    warp.goOn(time);
    if (role === "barrier" && isOfWholeBlock(instruction, block.launch)) warp.passBarrier(lanes);
    else if (role === "barrier" || role === "otherWait") warp.waitForOthers();
    else if (role === "warpSync") warp.syncWarp(lanes, time);
    else if (role === "otherWrite")
      for (let at = 0; at < issue.lineCount; at++)
        this.onContents(issue.line(at) * LINE_BYTES, LINE_BYTES, true);
    else if (role && lanes !== 0) {
      const access = warp.access(instruction, lanes, time, role === "strongAccess");
      for (let lane = 0; lane < WARP_SIZE; lane++) {
        const address = (lanes >>> lane) & 1 ? issue.address(lane) : undefined;
        const space = address !== undefined && spaceOf(issue, address);
        if (space) this.touch(state, { space, address }, access, lane);
      }
    }
  }

  private touch({ shared, traits }: BlockState, place: Place, access: Access, lane: number): void {
    const { kind, accessBytes: bytes = 0 } = access.instruction;
    const { address } = place;
    const isShared = place.space === "shared";
    const page = (isShared ? shared : this.global).pageFor(address, bytes);
    let hasWriter = false;
    for (let at = address; at < address + bytes; at += page.cellBytes) {
      const cell = page.cellAt(at);
      hasWriter ||= page.accesses[cell + Slot.Write] !== undefined;
      this.touchCell(page, cell, place, access, lane);
    }
    const isUnwritten = isShared
      ? !hasWriter && !traits.hidesSharedWrites
      : this.unwritten?.covers(address, bytes);
    // An exchange may be how a word is first written.
    if (isUnwritten && kind !== "store" && !access.instruction.opcode.includes(".exch"))
      this.findings.unwritten(place, access, lane);
    if (!isShared && kind !== "load") this.onContents(address, bytes, true);
  }

  private touchCell(page: Page, cell: number, place: Place, access: Access, lane: number): void {
    const { accesses, lanes } = page;
    const { by, isStrong, instruction } = access;
    const [write, isRead] = [accesses[cell + Slot.Write], instruction.kind === "load"];
    if (write && isStrong && instruction.kind !== "store") by.acquire(write);
    for (let slot = cell; slot < cell + (isRead ? Slot.FirstRead : Slot.Count); slot++) {
      const earlier = accesses[slot];
      if (earlier && !(earlier.isStrong && isStrong) && !by.follows(earlier, lanes[slot], access, lane))
        this.findings.race(place, earlier, lanes[slot], access, lane);
    }
    const first = accesses[cell + Slot.FirstRead];
    const replacesFirst = isRead && (!first || by.follows(first, lanes[cell + Slot.FirstRead], access, lane));
    page.set(cell + (replacesFirst ? Slot.FirstRead : isRead ? Slot.LastRead : Slot.Write), access, lane);
  }
}

// Says where warps are and what they wait for, when a run hangs or is interrupted.
import {
  findBarrier,
  issuingWarps,
  KernelFault,
  Status,
  STOPPED,
  WARP_SIZE,
  type Dim3,
  type Holder,
  type Instruction,
  type Multiprocessor,
  type Path,
  type RunningBlock,
  type RunningWarp,
} from "@warplab/core/internal";
import { countBits, lowestBit } from "@warplab/structs";

const MOST_LOCATIONS_SHOWN = 12;

/** Some threads of a warp as launched, and why they are where they are. */
export interface Whereabouts {
  readonly warp: RunningWarp;
  /** The first of them. */
  readonly lane: number;
  readonly threads: number;
  readonly instruction: Instruction;
  readonly reason: string;
}

/** A block's or a thread's place, as messages give it. */
export function coordinates(index: number, [x, y]: Dim3): string {
  return `(${index % x}, ${Math.floor(index / x) % y}, ${Math.floor(index / x / y)})`;
}

/** An instruction after its place in the PTX and in the source. */
export function quoteInstruction(file: string, { line, source, text }: Whereabouts["instruction"]): string {
  return `${file}:${line}${source ? ` (${source.file}:${source.line})` : ""}: ${text}`;
}

function waitOf(warp: RunningWarp, path: Path): string {
  const barrier = findBarrier(warp.block, path.barrier);
  if (!barrier?.holds(warp)) {
    const where = barrier ? ` at barrier ${path.barrier}` : "";
    return `waits${where} for threads of its own warp that are elsewhere`;
  }
  const expected = barrier.threads === 0 ? warp.block.liveWarps : barrier.threads / WARP_SIZE;
  return `waits at barrier ${path.barrier}, which ${barrier.arrivedWarps} of ${expected} warps have reached`;
}

export function parkedThreads(block: RunningBlock): Whereabouts[] {
  const found: Whereabouts[] = [];
  for (const warp of block.warps) {
    for (let path = warp.parked; path; path = path.next) {
      const { lanes, op } = path;
      const reason = waitOf(warp, path);
      found.push({
        warp,
        lane: lowestBit(lanes),
        threads: countBits(lanes),
        instruction: op.instruction,
        reason,
      });
    }
  }
  return found;
}

export function holderOf(sm: Multiprocessor, warp: RunningWarp): Holder | undefined {
  const { status, closedGates, op } = warp;
  if (status === Status.Unstarted) return { policy: sm.hooks.allocator?.policy ?? "", hook: "admit" };
  if (status === Status.Gated && (closedGates & STOPPED) === 0)
    return { policy: sm.gates.kinds[lowestBit(closedGates & op.gates)].policy, hook: "gate" };
  return sm.divergenceOf(warp).holderOf(warp);
}

export function locate(sm: Multiprocessor, warp: RunningWarp): Whereabouts {
  const holder = holderOf(sm, warp);
  const running = warp.closedGates & STOPPED ? "waits for its context to be saved or restored" : "is running";
  const doing = warp.status === Status.AwaitingLoad ? "waits for memory" : running;
  const reason = holder ? `is held by policy ${holder.policy}` : doing;
  const lane = warp.homeLaneOf(lowestBit(warp.lanes));
  return { warp: warp.home, lane, threads: warp.size, instruction: warp.instruction, reason };
}

export function whereaboutsOn(sm: Multiprocessor): Whereabouts[] {
  const active = issuingWarps(sm).filter(({ lanes }) => lanes !== 0);
  return [...active.map((warp) => locate(sm, warp)), ...sm.residents.blocks.flatMap(parkedThreads)];
}

/** Two lines for each location and reason, with the first thread that is there. */
export function describeWhereabouts(all: readonly Whereabouts[]): string {
  const locations = new Map<string, { first: Whereabouts; warps: number; threads: number }>();
  for (const first of all) {
    const key = `${first.warp.block.launch.id} ${first.instruction.pc} ${first.reason}`;
    const location = locations.get(key) ?? { first, warps: 0, threads: 0 };
    location.warps++;
    location.threads += first.threads;
    locations.set(key, location);
  }
  const lines = [...locations.values()].slice(0, MOST_LOCATIONS_SHOWN).map(({ first, warps, threads }) => {
    const { warp, lane, instruction, reason } = first;
    const { kernel, grid, block } = warp.block.launch;
    const thread = coordinates(warp.index * WARP_SIZE + lane, block);
    return (
      `  kernel ${kernel.name}, ${quoteInstruction(kernel.file, instruction)}\n` +
      `    block ${coordinates(warp.block.index, grid)}, thread ${thread} ${reason} ` +
      `(${threads} ${threads === 1 ? "thread" : "threads"} in ${warps} ${warps === 1 ? "warp" : "warps"})`
    );
  });
  if (locations.size > MOST_LOCATIONS_SHOWN)
    lines.push(`  and ${locations.size - MOST_LOCATIONS_SHOWN} more locations`);
  return lines.join("\n");
}

export function deadlock(all: readonly Whereabouts[]): KernelFault {
  return new KernelFault(`Deadlock: no thread can go on.\n${describeWhereabouts(all)}`);
}

import type { CoreDescription } from "../description.js";
import type { Launch, Resource, Resources } from "../hardware.js";
import { Outcome, type Dim3, type Execution, type Kernel } from "../program.js";
import type { LaunchResult } from "../results.js";
import type { Arena } from "../structs/arena.js";
import { Struct, type Int, type Long, type Structs } from "../structs/struct.js";
import type { DecodedKernel } from "./decoded-kernel.js";
import { occupancyOf, type BlockSize } from "./occupancy.js";
import type { Operation } from "./operation.js";
import { Share } from "./share.js";
import { TakenSet } from "./taken-set.js";

/** What the host asks for. */
export interface LaunchRequest {
  readonly kernel: Kernel;
  readonly grid: Dim3;
  readonly block: Dim3;
  readonly dynamicSharedBytes: number;
  readonly stream: number;
  readonly independentTasks: boolean;
  /** Results and instruction counts only. */
  readonly functional: boolean;
  /** Called as the launch starts. */
  open(): Execution & { close(): void };
}

function volume([x, y, z]: Dim3): number {
  return x * y * z;
}

export function blockSizeOf({ kernel, block, dynamicSharedBytes }: LaunchRequest): BlockSize {
  return {
    threads: volume(block),
    registers: kernel.registers,
    sharedBytes: kernel.sharedBytes + dynamicSharedBytes,
  };
}

export class RunningLaunch extends Struct implements Launch {
  /** These come from `execution` and `decoded`, for compiled code. */
  outcome!: Int32Array;
  operations!: Structs<Operation>;
  frameBytes: Int = 0;
  blockBytes: Int = 0;
  scoreboardEntries: Int = 0;
  readonly kernel: Kernel;
  readonly grid: Dim3;
  readonly block: Dim3;
  readonly stream: number;
  readonly independentTasks: boolean;
  readonly blockCount: number;
  readonly threadsPerBlock: Int;
  readonly warpsPerBlock: Int;
  readonly needs: Resources;
  /** `needs`, whole and split into what the block holds itself and what each warp holds. */
  readonly wholeShare: Share;
  readonly blockShare: Share;
  readonly warpShare: Share;
  readonly blocksPerSm: number;
  private readonly limitedBy: Resource | "grid";

  readonly placed: TakenSet;
  readonly tasks: TakenSet;
  placedBlocks = 0;
  finishedBlocks = 0;
  accessesInFlight: Int = 0;
  startAt = 0;
  /** When its first block may be placed. */
  readyAt = 0;
  /** The latest end of a block or an access so far. */
  endAt: Long = 0;

  execution!: Execution & { close(): void };
  decoded!: DecodedKernel;
  private countsBefore = { warpInstructions: 0, threadInstructions: 0 };

  constructor(
    arena: Arena,
    readonly id: Long,
    readonly request: LaunchRequest,
    description: CoreDescription,
  ) {
    super(arena);
    this.kernel = request.kernel;
    this.grid = request.grid;
    this.block = request.block;
    this.stream = request.stream;
    this.independentTasks = request.independentTasks;
    this.blockCount = volume(request.grid);
    this.threadsPerBlock = volume(request.block);
    this.placed = new TakenSet(this.blockCount);
    this.tasks = new TakenSet(this.blockCount * this.threadsPerBlock);

    const { needs, blocksPerSm, limitedBy } = occupancyOf(description, blockSizeOf(request));
    this.needs = needs;
    this.wholeShare = new Share(arena, needs);
    this.blockShare = new Share(arena, { ...needs, warps: 0, registers: 0 });
    this.warpShare = new Share(arena, {
      blocks: 0,
      warps: 1,
      registers: needs.registers / needs.warps,
      sharedBytes: 0,
    });
    this.warpsPerBlock = needs.warps;
    this.blocksPerSm = blocksPerSm;
    this.limitedBy = this.blockCount < blocksPerSm * description.sms ? "grid" : limitedBy;
  }

  get nextBlock(): number {
    return this.placed.lowestFree;
  }

  get isRegrouped(): boolean {
    return this.decoded?.pipeline === "regrouped";
  }

  isPlaced(block: number): boolean {
    return this.placed.has(block);
  }

  start(now: number, latency: number, decoded: DecodedKernel): void {
    this.startAt = now;
    this.readyAt = this.endAt = now + latency;
    this.decoded = decoded;
    this.countsBefore = this.counts();
    this.execution = this.request.open();
    this.outcome = this.execution.outcome;
    this.operations = decoded.byPc;
    this.frameBytes = this.execution.frameBytes;
    this.blockBytes = this.execution.blockBytes;
    this.scoreboardEntries = decoded.scoreboardEntries;
    decoded.inUse = true;
  }

  close(): void {
    this.decoded.inUse = false;
    this.execution.close();
    for (const struct of [this.wholeShare, this.blockShare, this.warpShare, this]) this.arena.free(struct);
  }

  /** @wasm-instruction (call_indirect $kernels (param i32 i32) (result i32) $frame $lanes $code) */
  step(code: Int, frame: Int, lanes: Int): Int {
    return this.execution.step(code, frame, lanes);
  }

  /**
   * Lets the next instruction read the cycle.
   * @apart
   */
  writeClock(cycle: Long): void {
    this.outcome[Outcome.Clock] = cycle | 0;
    this.outcome[Outcome.Clock + 1] = Math.floor(cycle / 2 ** 32) | 0;
  }

  /** Its figures, were it to end in that cycle. */
  result(endAt: number): LaunchResult {
    const counts = this.counts();
    return {
      kernel: this.kernel.name,
      cycles: endAt - this.startAt,
      startCycle: this.startAt,
      stream: this.stream,
      grid: this.grid,
      block: this.block,
      registers: this.kernel.registers,
      sharedBytes: blockSizeOf(this.request).sharedBytes,
      warpInstructions: counts.warpInstructions - this.countsBefore.warpInstructions,
      threadInstructions: counts.threadInstructions - this.countsBefore.threadInstructions,
      blocksPerSm: this.blocksPerSm,
      warpsPerSm: this.blocksPerSm * this.warpsPerBlock,
      limitedBy: this.limitedBy,
    };
  }

  private counts(): { warpInstructions: number; threadInstructions: number } {
    return {
      warpInstructions: this.decoded.total(({ issues, ptxCount }) => issues * ptxCount),
      threadInstructions: this.decoded.total(({ threads, ptxCount }) => threads * ptxCount),
    };
  }
}

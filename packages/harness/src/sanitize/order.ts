// Which accesses a program has put in order. Launches and whole-block barriers are followed exactly. Any other way
// to synchronise is taken to order all that the GPU did before it, so it can hide a race but never makes one up.
import { type Block, type Instruction, type Warp, WARP_SIZE } from "@warplab/core";

export interface LaunchTimes {
  readonly started: number;
  ended: number;
}

export interface BlockOrder {
  readonly block: Block;
  readonly launch: LaunchTimes;
  /** It has a fence, so its atomics and volatile stores publish what came before them. */
  readonly publishes: boolean;
  /** Every access up to this time comes before the block's next. */
  horizon: number;
}

/** One instruction of one warp. Times count those that the sanitizer has seen. */
export interface Access {
  readonly by: WarpOrder;
  readonly instruction: Instruction;
  readonly time: number;
  readonly barriersPassed: number;
  /** It is atomic, volatile or ordered. Two such accesses do not race. */
  readonly isStrong: boolean;
}

export class WarpOrder {
  readonly index: number;
  private readonly barriersPassed = new Int32Array(WARP_SIZE);
  private readonly warpSyncedAt = new Float64Array(WARP_SIZE);
  private isWaiting = false;

  constructor(
    warp: Warp,
    readonly of: BlockOrder,
  ) {
    this.index = warp.index;
  }

  passBarrier(lanes: number): void {
    for (let lane = 0; lane < WARP_SIZE; lane++) this.barriersPassed[lane] += (lanes >>> lane) & 1;
  }

  syncWarp(lanes: number, time: number): void {
    for (let lane = 0; lane < WARP_SIZE; lane++) if ((lanes >>> lane) & 1) this.warpSyncedAt[lane] = time;
  }

  /** For a wait whose end is known only when the warp goes on. */
  waitForOthers(): void {
    this.isWaiting = true;
  }

  /** Called before each of its instructions. */
  goOn(time: number): void {
    if (this.isWaiting) this.of.horizon = time - 1;
    this.isWaiting = false;
  }

  access(instruction: Instruction, lanes: number, time: number, isStrong: boolean): Access {
    const barriersPassed = this.barriersPassed[31 - Math.clz32(lanes)];
    return { by: this, instruction, time, barriersPassed, isStrong };
  }

  /** It has read what the write left. */
  acquire(write: Access): void {
    if (write.isStrong && write.by.of.publishes) this.of.horizon = Math.max(this.of.horizon, write.time);
  }

  /** Whether the program makes a lane's earlier access come before one of this warp's. */
  follows(earlier: Access, earlierLane: number, own: Access, lane: number): boolean {
    const { by, time } = earlier;
    if (time <= this.of.horizon) return true;
    if (by.of !== this.of) return by.of.launch.ended <= this.of.launch.started;
    if (earlier.barriersPassed < own.barriersPassed) return true;
    return by === this && (earlierLane === lane || this.warpSyncedAt[earlierLane] > time);
  }
}

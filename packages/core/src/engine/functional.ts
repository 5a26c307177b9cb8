// Runs a launch for its results alone. The code and the steering are those of a timed run.
import type { CoreDescription } from "../description.js";
import type { Int, Long } from "../structs/struct.js";
import type { RunningLaunch } from "../threads/launch.js";
import { Flow } from "../threads/operation.js";
import { goTo, switchPath } from "../threads/paths.js";
import { steer, Steering } from "../threads/steer.js";
import { RunningBlock } from "../threads/block.js";
import type { Spares } from "../threads/spares.js";
import type { RunningWarp } from "../threads/warp.js";
import { deadlock, parkedThreads, type Whereabouts } from "../threads/whereabouts.js";
import { lowestBit } from "../bits.js";

/** A warp lets the others run after so many instructions, in case it waits for them in a way that we cannot see. */
const TURN = 2 ** 16;

export class FunctionalRun extends Steering {
  /** Warp instructions so far. They also serve as the clock. */
  issued: Long = 0;
  private blocks: RunningBlock[] = [];
  private readonly ended: RunningBlock[] = [];
  private turnEndsAt: Long = 0;

  constructor(
    private readonly launch: RunningLaunch,
    private readonly spares: Spares,
    description: CoreDescription,
    private readonly issueLimit: Long,
  ) {
    super(launch.arena, description);
  }

  get isDone(): boolean {
    return this.launch.finishedBlocks === this.launch.blockCount;
  }

  /**
   * Gives each open block a turn. Mostly a block ends in its first. One that does not may be waiting
   * for a later one, so blocks are added up to as many as the GPU would hold.
   */
  advance(): void {
    const { launch, description } = this;
    if (
      launch.placedBlocks < launch.blockCount &&
      this.blocks.length < launch.blocksPerSm * description.sms
    ) {
      const index = launch.placedBlocks++;
      const block = this.ended.pop() ?? new RunningBlock(launch, this.spares);
      block.open(index, index % description.sms);
      block.rewind();
      block.openWarps();
      this.blocks.push(block);
    }
    this.blocks = this.blocks.filter((block) => {
      if (this.runBlock(block)) return true;
      block.close();
      this.ended.push(block);
      return false;
    });
  }

  free(): void {
    for (const block of this.ended) block.free();
    this.arena.free(this);
  }

  whereabouts(): Whereabouts[] {
    const running = this.blocks.flatMap(({ warps }) => warps.filter(({ lanes }) => lanes !== 0));
    const locate = (warp: RunningWarp): Whereabouts => {
      return {
        warp,
        lane: lowestBit(warp.lanes),
        threads: warp.size,
        instruction: warp.instruction,
        reason: "is running",
      };
    };
    return [...running.map(locate), ...this.blocks.flatMap(parkedThreads)];
  }

  wake(_warp: RunningWarp, _waiters: Int): void {
    // Each warp looks for a path to run when its turn comes.
  }

  onSpin(_warp: RunningWarp): void {
    this.turnEndsAt = 0;
  }

  /**
   * Runs a block's warps until it ends or one of them has had its turn. Says whether it has more to do.
   * @wasm
   */
  private runBlock(block: RunningBlock): boolean {
    const started = this.issued;
    while (block.liveWarps > 0) {
      let ran = false;
      let wasCutShort = false;
      for (let warp = block.firstWarp; warp !== undefined; warp = warp.nextInBlock) {
        if (!this.runWarp(warp)) continue;
        ran = true;
        if (warp.lanes !== 0) wasCutShort = true;
      }
      if (!ran) this.refuse(block);
      if (wasCutShort || this.issued - started > TURN * block.launch.warpsPerBlock) return true;
    }
    return false;
  }

  /** @javascript */
  private refuse(block: RunningBlock): void {
    throw deadlock(parkedThreads(block));
  }

  /** Gives a warp its turn, and says whether it could run. */
  private runWarp(warp: RunningWarp): boolean {
    if (warp.lanes === 0) switchPath(warp);
    if (warp.lanes === 0) return false;
    let { issued } = this;
    this.turnEndsAt = Math.min(issued + TURN, this.issueLimit);
    while (warp.lanes !== 0 && issued < this.turnEndsAt) {
      const { op, size } = warp;
      issued += op.ptxCount;
      op.issues++;
      op.threads += size;
      if (op.readsClock) warp.launch.writeClock(issued);
      warp.run(op.code);
      if (op.flow !== Flow.Next) {
        steer(warp, op, this);
      } else if (issued + op.idlePtxCount < this.turnEndsAt) {
        issued += op.idlePtxCount;
        op.leaps++;
        op.leapingThreads += size;
        goTo(warp, op.lastIdle.next);
      } else {
        goTo(warp, op.next);
      }
    }
    this.issued = issued;
    return true;
  }
}

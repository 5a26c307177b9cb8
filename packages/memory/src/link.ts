import { SECTOR_BYTES, Struct, type Arena, type Float, type Int, type Long } from "@warplab/core";

/** Cycles are cut into so many steps, so that a link of any width is timed in whole numbers. */
const STEP_BITS = 8;
const STEPS = 1 << STEP_BITS;

/** A port that moves one message at a time, in the order in which they are offered. */
export class Link extends Struct {
  /** It is free from so many steps into that cycle. */
  private steps: Int = 0;
  freeAt: Long = 0;
  private stepsPerSector: Long = 1;

  constructor(
    arena: Arena,
    private readonly bytesPerCycle: number,
  ) {
    super(arena);
    this.setPace(1);
  }

  /** From now on, a sector takes so many times as long as its width says. */
  setPace(pace: number): void {
    this.stepsPerSector = Math.max(1, Math.round((STEPS * SECTOR_BYTES * pace) / this.bytesPerCycle));
  }

  /** Moves so many sectors, no earlier than `cycle`. Returns the cycle in which it starts to. */
  carry(cycle: Long, sectors: Int): Long {
    return this.hold(cycle, sectors * this.stepsPerSector);
  }

  /** Keeps it busy for longer after the last message. */
  extend(cycles: Float): void {
    this.hold(0, Math.round(cycles * STEPS));
  }

  private hold(cycle: Long, steps: Long): Long {
    const startsAt = Math.max(cycle, this.freeAt);
    const total = (this.steps & -+(cycle <= this.freeAt)) + steps;
    this.freeAt = startsAt + (total >> STEP_BITS);
    this.steps = total & (STEPS - 1);
    return startsAt;
  }
}

import { Longs, NOT_KNOWN, Struct, type Arena, type Int, type Long } from "@warplab/core";

/** A fixed number of entries, such as MSHRs, as a queue of the cycles in which they come free. */
export class Credits extends Struct {
  private first: Int = 0;
  private known: Int;
  private readonly wrap: Int;
  private readonly freeAt: Longs;

  constructor(arena: Arena, count: number) {
    super(arena);
    this.known = count;
    this.wrap = 2 ** Math.ceil(Math.log2(count)) - 1;
    this.freeAt = new Longs(arena, this.wrap + 1);
  }

  /** The cycle from which one is free, or `NOT_KNOWN`. */
  nextAt(): Long {
    return this.known === 0 ? NOT_KNOWN : this.freeAt.get(this.first);
  }

  take(): void {
    this.first = (this.first + 1) & this.wrap;
    this.known--;
  }

  /** They must come back in order of cycle. */
  giveBack(cycle: Long): void {
    this.freeAt.set((this.first + this.known++) & this.wrap, cycle);
  }
}

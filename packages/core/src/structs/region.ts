import { Arena } from "./arena.js";
import { Struct, type Int, type Long } from "./struct.js";
import { warm } from "./warm.js";

class Stretch extends Struct {
  constructor(
    arena: Arena,
    readonly address: Int,
    public bytes: Int,
    readonly next: Stretch | undefined,
  ) {
    super(arena);
  }
}

/** A part of an arena whose records lie together, so that they can be warmed. */
export class Region extends Struct {
  /** What is made in it belongs to the region. */
  readonly inside: Arena;
  bytes: Long = 0;
  private newest: Stretch | undefined = undefined;

  constructor(arena: Arena) {
    super(arena);
    this.inside = new Arena(arena.host, arena, (address, bytes) => {
      const { newest } = this;
      this.bytes += bytes;
      if (newest && (newest.address + newest.bytes - address) % 2 ** 32 === 0) newest.bytes += bytes;
      else this.newest = new Stretch(arena, address, bytes, newest);
    });
  }

  warm(): void {
    for (let stretch = this.newest; stretch !== undefined; stretch = stretch.next)
      warm(stretch.address, stretch.bytes);
  }
}

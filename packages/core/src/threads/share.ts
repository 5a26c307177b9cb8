import type { Resources } from "../hardware.js";
import type { Arena } from "../structs/arena.js";
import { Struct, type Long } from "../structs/struct.js";

/** So much of each of an SM's resources. */
export class Share extends Struct implements Resources {
  blocks: Long;
  warps: Long;
  registers: Long;
  sharedBytes: Long;

  constructor(arena: Arena, amounts: Resources) {
    super(arena);
    this.blocks = amounts.blocks;
    this.warps = amounts.warps;
    this.registers = amounts.registers;
    this.sharedBytes = amounts.sharedBytes;
  }

  add(other: Share, times: Long): void {
    this.blocks += times * other.blocks;
    this.warps += times * other.warps;
    this.registers += times * other.registers;
    this.sharedBytes += times * other.sharedBytes;
  }

  covers(other: Share, times: Long): boolean {
    return (
      times * other.warps <= this.warps &&
      times * other.blocks <= this.blocks &&
      times * other.registers <= this.registers &&
      times * other.sharedBytes <= this.sharedBytes
    );
  }
}

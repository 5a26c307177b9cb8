// Stores wait for a moment before they leave an L1, and later ones to the same line join them.
// That is why a structure that is written field by field costs the L2 little more than one that is written whole.
import { Longs, Struct, Structs, type Arena, type Int, type Long } from "@warplab/structs";
import type { Message } from "./messages.js";

const ENTRIES = 128;

export class StoreBuffer extends Struct {
  /** By the low bits of their lines. */
  private readonly stores = new Structs<Message>(this.arena, ENTRIES);
  private readonly openUntil = new Longs(this.arena, ENTRIES);

  /** @param mostLines An instruction with more pushes its own lines out. */
  constructor(
    arena: Arena,
    readonly mostLines: Int,
    private readonly cycles: Long,
  ) {
    super(arena);
  }

  /** The store that this line's next one may join, if there is one. */
  find(line: Int, now: Long): Message | undefined {
    const entry = line & (ENTRIES - 1);
    return now < this.openUntil.get(entry) && this.stores.get(entry).line === line
      ? this.stores.get(entry)
      : undefined;
  }

  /** @param quantumEnd The L2 may take the store from then on. */
  keep(store: Message, quantumEnd: Long): void {
    const entry = store.line & (ENTRIES - 1);
    this.stores.set(entry, store);
    this.openUntil.set(entry, Math.min(store.sentAt + this.cycles, quantumEnd));
  }
}

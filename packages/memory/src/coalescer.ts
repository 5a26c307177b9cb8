// Sits in front of a slice of the L2. A read that comes soon after another of the same sectors, from the same group of
// SMs, shares that one's reply and takes no turn at the slice's port.
import { Longs, Struct, type Int, type Long } from "@warplab/structs";
import type { Slice } from "./l2.js";
import { Command, Half, NO_TAG, type Message } from "./messages.js";
import { State } from "./tags.js";

const INDEX_BITS = 8;
/** An entry is a line, its group above its sectors, and how many more reads may join. */
const ENTRY_WORDS = 3;

export class Coalescer extends Struct {
  private readonly reads = this.arena.ints(ENTRY_WORDS << INDEX_BITS);
  private readonly servedAt = new Longs(this.arena, 1 << INDEX_BITS);

  constructor(
    private readonly slice: Slice,
    private readonly groups: Int,
    private readonly window: Long,
    private readonly mostReads: Int,
  ) {
    super(slice.arena);
  }

  /**
   * Says whether it has dealt with the request. If not, a read is noted for others to join.
   * @apart
   */
  takes(message: Message, now: Long): boolean {
    if (message.command !== Command.Read || message.half >= Half.Crossed) return false;
    const { reads, servedAt } = this;
    const { line, sectors } = message;
    const group = message.sender.group;
    const index = Math.imul(Math.imul(line, this.groups) + group, 0x9e3779b1 | 0) >>> (32 - INDEX_BITS);
    const at = ENTRY_WORDS * index;
    const isSame = reads[at] === line && reads[at + 1] === ((group << 4) | sectors);
    if (isSame && reads[at + 2] > 0 && this.join(message, servedAt.get(index), now)) {
      reads[at + 2]--;
      return true;
    }
    reads[at] = line;
    reads[at + 1] = (group << 4) | sectors;
    reads[at + 2] = this.mostReads - 1;
    servedAt.set(index, Math.max(now, this.slice.port.freeAt));
    return false;
  }

  /** The earlier read stays open until its data is there, and for a while after its turn. */
  private join(message: Message, servedAt: Long, now: Long): boolean {
    const { slice } = this;
    const { tags } = slice;
    const { line, sectors } = message;
    const tag = tags.find(slice.setOf(line, message.sliceLine), line);
    if (tag === NO_TAG) return false;
    const state = tags.stateAt(tag, now);
    const requested = sectors & (state >> State.Requested);
    const isComing = (requested | (sectors & (state >> State.Arriving))) !== 0;
    if ((sectors & ~(state | requested)) !== 0 || (!isComing && now >= servedAt + this.window)) return false;
    slice.counts.l2Coalesced++;
    if (requested !== 0) slice.awaitEarlierRead(message, tag, Math.max(now, servedAt));
    else slice.answer(message, Math.max(servedAt, isComing ? tags.arrivalAt(tag, now) : now));
    return true;
  }
}

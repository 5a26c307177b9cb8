import { lowestBit, MAX_QUANTUM, Struct, Structs, type Long } from "@warplab/core";
import { Message } from "./messages.js";

const DAYS = MAX_QUANTUM;

/** Sorts the messages of one quantum by cycle, in constant time each. Those of one cycle keep the order in which they came. */
export class Calendar extends Struct {
  private readonly firsts = new Structs<Message>(this.arena, DAYS);
  private readonly lasts = new Structs<Message | undefined>(this.arena, DAYS);
  /** One bit for each day that has a message. */
  private readonly occupied = this.arena.ints(DAYS / 32);
  /** Stands before the first of the messages that are being linked. */
  private readonly head = new Message(this.arena);

  add(message: Message, cycle: Long): void {
    const { firsts, lasts } = this;
    const day = cycle & (DAYS - 1);
    const first = firsts.get(day);
    const last = lasts.get(day);
    // Whether the day is empty is too irregular for a branch.
    (last === undefined ? message : last).next = message;
    firsts.set(day, last === undefined ? message : first);
    lasts.set(day, message);
    message.cycle = cycle;
    this.occupied[day >> 5] |= 1 << day;
  }

  /** Removes the messages from one cycle up to another, and returns the first, from which the others are linked. */
  take(from: Long, to: Long): Message | undefined {
    const { firsts, lasts, occupied, head } = this;
    let last = head;
    for (let cycle = from; cycle < to; cycle += 32 - (cycle & 31)) {
      const word = (cycle & (DAYS - 1)) >> 5;
      const beyond = to - cycle + (cycle & 31) < 32 ? -1 << to : 0;
      const days = occupied[word] & (-1 << cycle) & ~beyond;
      occupied[word] ^= days;
      for (let rest = days; rest !== 0; rest &= rest - 1) {
        const day = 32 * word + lowestBit(rest);
        last.next = firsts.get(day);
        last = lasts.get(day)!;
        lasts.set(day, undefined);
      }
    }
    last.next = undefined;
    return head.next;
  }
}

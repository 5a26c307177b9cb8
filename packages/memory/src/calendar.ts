import { lowestBit, MAX_QUANTUM, Struct, Structs, type Long } from "@warplab/core";
import type { Message } from "./messages.js";

const DAYS = MAX_QUANTUM;

/** Sorts the messages of one quantum by cycle, in constant time each. Those of one cycle keep the order in which they came. */
export class Calendar extends Struct {
  private readonly firsts = new Structs<Message>(this.arena, DAYS);
  private readonly lasts = new Structs<Message | undefined>(this.arena, DAYS);
  /** One bit for each day that has a message. */
  private readonly occupied = this.arena.ints(DAYS / 32);

  add(message: Message, cycle: Long): void {
    const { firsts, lasts } = this;
    const day = cycle & (DAYS - 1);
    const first = firsts.get(day);
    const last = lasts.get(day);
    // Whether the day is empty is too irregular for a branch.
    (last === undefined ? message : last).next = message;
    firsts.set(day, last === undefined ? message : first);
    lasts.set(day, message);
    message.next = undefined;
    message.cycle = cycle;
    this.occupied[day >> 5] |= 1 << day;
  }

  /** The first cycle from `from` on that has a message. One from `end` on stands for none. */
  nextDay(from: Long, end: Long): Long {
    let cycle = from;
    while (cycle < end) {
      const day = cycle & (DAYS - 1);
      const ahead = this.occupied[day >> 5] >> day;
      if (ahead !== 0) return cycle + lowestBit(ahead);
      cycle += 32 - (day & 31);
    }
    return cycle;
  }

  /** Removes the messages of a cycle that has some, and returns the first, from which the others are linked. */
  take(cycle: Long): Message {
    const day = cycle & (DAYS - 1);
    this.lasts.set(day, undefined);
    this.occupied[day >> 5] &= ~(1 << day);
    return this.firsts.get(day);
  }
}

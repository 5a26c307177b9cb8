import { lowestBit, NEVER, Struct, Structs, type Int, type Long } from "@warplab/core";
import type { Message } from "./messages.js";

const DAYS = 1024;

/** Sorts messages by cycle, in constant time each. Those of one cycle keep the order in which they came. */
export class Calendar extends Struct {
  /** For each day, the message that came last. The others are linked from it. */
  private readonly newest = new Structs<Message | undefined>(this.arena, DAYS);
  /** One bit for each day that may have a message. */
  private readonly occupied = this.arena.ints(DAYS / 32);

  add(message: Message, cycle: Long): void {
    const day = cycle & (DAYS - 1);
    message.cycle = cycle;
    message.next = this.newest.get(day);
    this.newest.set(day, message);
    this.occupied[day >> 5] |= 1 << day;
  }

  /** The first cycle from `from` on whose day has a message. At `end` or later, it stands for none. */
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

  /** Removes the messages of a cycle, and returns the first, from which the others are linked. None may be earlier. */
  takeDue(cycle: Long): Message | undefined {
    const day = cycle & (DAYS - 1);
    let due: Message | undefined = undefined;
    let lastKept: Message | undefined = undefined;
    let message = this.newest.get(day);
    this.newest.set(day, undefined);
    while (message !== undefined) {
      const next: Message | undefined = message.next;
      if (message.cycle === cycle) {
        message.next = due;
        due = message;
      } else {
        if (lastKept === undefined) this.newest.set(day, message);
        else lastKept.next = message;
        lastKept = message;
        message.next = undefined;
      }
      message = next;
    }
    if (lastKept === undefined) this.occupied[day >> 5] &= ~(1 << day);
    return due;
  }

  /** The cycle of the first message, or `NEVER`. */
  nextAt(now: Long): Long {
    const end = now + DAYS;
    let earliest = NEVER;
    for (
      let cycle = this.nextDay(now, end);
      cycle < Math.min(earliest, end);
      cycle = this.nextDay(cycle + 1, end)
    ) {
      for (let message = this.newest.get(cycle & (DAYS - 1)); message !== undefined; message = message.next)
        earliest = Math.min(earliest, message.cycle);
    }
    return earliest;
  }
}

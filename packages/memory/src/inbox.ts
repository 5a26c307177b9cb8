import { NEVER, Struct, type Long } from "@warplab/core";
import type { Calendar } from "./calendar.js";
import { MessageList } from "./message-list.js";
import type { Message } from "./messages.js";

/** The replies to one L1 that it has not taken yet, by the cycle in which they leave the L2. */
export class Inbox extends Struct {
  earliest: Long = NEVER;
  private readonly list = new MessageList(this.arena);

  add(reply: Message, cycle: Long): void {
    this.earliest = Math.min(this.earliest, cycle);
    this.list.push(reply, cycle | 0);
  }

  /** Moves the replies that leave before `end` to a calendar, which sorts them. */
  takeDue(end: Long, due: Calendar): void {
    const { messages, cycles, length } = this.list;
    let earliest = NEVER;
    let kept = 0;
    for (let index = 0; index < length; index++) {
      const cycle = end + ((cycles[index] - end) | 0);
      if (cycle < end) {
        due.add(messages.get(index), cycle);
      } else {
        messages.set(kept, messages.get(index));
        cycles[kept++] = cycle | 0;
        earliest = Math.min(earliest, cycle);
      }
    }
    this.list.length = kept;
    this.earliest = earliest;
  }
}

import { NEVER, Struct, Structs, type Int, type Long } from "@warplab/core";
import type { Calendar } from "./calendar.js";
import type { Message } from "./messages.js";

const FIRST_ROOM = 32;

/** Messages on their way, unsorted. Their cycles stand beside them, since the host may not have the messages in cache. */
export class Mailbag extends Struct {
  length: Int = 0;
  earliest: Long = NEVER;
  private room: Int = FIRST_ROOM;
  private messages = new Structs<Message>(this.arena, FIRST_ROOM);
  /** The low 32 bits of each. No message is that long on its way. */
  private cycles = this.arena.ints(FIRST_ROOM);

  add(message: Message, cycle: Long): void {
    const index = this.length++;
    this.earliest = Math.min(this.earliest, cycle);
    this.messages.set(index, message);
    this.cycles[index] = cycle | 0;
    if (index + 1 === this.room) this.grow();
  }

  /** Moves those that arrive before `end` to a calendar, which sorts them. */
  takeDue(end: Long, due: Calendar): void {
    const { messages, cycles, length } = this;
    const lowEnd = end | 0;
    let soonest = 0x7fffffff;
    let kept = 0;
    for (let index = 0; index < length; index++) {
      const ahead = (cycles[index] - lowEnd) | 0;
      if (ahead < 0) {
        messages.warm(index);
        due.add(messages.get(index), end + ahead);
      } else {
        messages.set(kept, messages.get(index));
        cycles[kept++] = cycles[index];
        soonest = Math.min(soonest, ahead);
      }
    }
    this.length = kept;
    this.earliest = kept === 0 ? NEVER : end + soonest;
  }

  /** @javascript */
  private grow(): void {
    const { cycles } = this;
    this.messages = this.messages.grownTo((this.room *= 2));
    this.cycles = this.arena.ints(this.room);
    this.cycles.set(cycles);
  }
}

import { Struct, Structs, type Int } from "@warplab/core";
import type { Message } from "./messages.js";

const FIRST_ROOM = 64;

/** Messages in an array, each with the low 32 bits of a cycle. Unlike links, these can be read without the messages. */
export class MessageList extends Struct {
  length: Int = 0;
  private room: Int = FIRST_ROOM;
  messages = new Structs<Message>(this.arena, FIRST_ROOM);
  cycles = this.arena.ints(FIRST_ROOM);

  push(message: Message, cycle: Int): void {
    const index = this.length++;
    this.messages.set(index, message);
    this.cycles[index] = cycle;
    if (index + 1 === this.room) this.grow();
  }

  /** @javascript */
  private grow(): void {
    const { cycles } = this;
    this.messages = this.messages.grownTo((this.room *= 2));
    this.cycles = this.arena.ints(this.room);
    this.cycles.set(cycles);
  }
}

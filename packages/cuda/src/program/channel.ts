// The simulator's end of the conversation with native/forwarder.c.
import { readSync, writeSync } from "node:fs";
import type { Region } from "../region.js";

const MESSAGE_BYTES = 136;
const COMMAND_BYTES = 64;
const OUTBOX_BYTES = 16384;
const MERGE_BYTES = 2 ** 18;
export const PAGE_BYTES = 4096;
const RESULT = -2;
/** Messages that say that a process is new, does nothing, has taken the channel from its parent, and is exiting. */
export const [ATTACH, IDLE, OWNER, LEAVING] = [-1, -3, -4, -5];
const [RETURN, SEND, RECEIVE, SEND_POINTEE, CALL, MERGE] = [0, 1, 2, 3, 4, 5];
const SIGNAL_MILLISECONDS = 100;

/** What a process tells of itself when it attaches, in order. All but the first two are addresses of functions and variables. */
const FACTS = [
  "id",
  "deviceStart",
  "mmap",
  "mprotect",
  "munmap",
  "malloc",
  "fwrite",
  "fflush",
  "stdout",
  "free",
  "stubNamed",
  "startHostFunction",
  "hasReturned",
  "letOthersCall",
  "watchForIdleness",
] as const;
type Facts = Record<(typeof FACTS)[number], number>;

/** The program has exited or was killed. */
export class ProgramEnded extends Error {}

export interface Message {
  /** The address of its name in the program. */
  readonly function: number;
  /** Counts the program's threads from 1. */
  readonly thread: number;
  /** The argument registers and the stack, eight bytes each. */
  readonly words: Buffer;
}

/** Addresses and sizes fit a double; a word that does not is out of every range anyway. */
export function wordAt(bytes: Buffer, offset: number): number {
  return bytes.readUInt32LE(offset) + bytes.readUInt32LE(offset + 4) * 2 ** 32;
}

export function wordBytes(...values: number[]): Buffer {
  return Buffer.from(BigInt64Array.from(values, BigInt).buffer);
}

/** Reads and writes the program's memory and calls its functions, while it waits in a runtime call. */
export class Channel {
  program!: Facts;
  /** Commands that need no answer wait here, so that most runtime calls cost one write. */
  private readonly outbox = Buffer.alloc(OUTBOX_BYTES);
  private waiting = 0;

  constructor(private readonly descriptor: number) {}

  awaitDoorkeeper(): void {
    this.receive(Buffer.alloc(1));
  }

  tellDoorkeeper(program: number): void {
    this.send(wordBytes(program));
  }

  attach({ words }: Message): void {
    this.program = Object.fromEntries(FACTS.map((name, index) => [name, wordAt(words, 8 * index)])) as Facts;
  }

  next(): Message {
    const bytes = this.receive(Buffer.allocUnsafe(MESSAGE_BYTES));
    return {
      function: Number(bytes.readBigInt64LE(0)),
      thread: bytes.readInt32LE(8),
      words: bytes.subarray(16),
    };
  }

  reply(value: number): void {
    this.command(RETURN, value);
  }

  read(address: number, length: number): Buffer {
    this.command(SEND, address, length, 1);
    return this.receive(Buffer.allocUnsafe(length));
  }

  /** What each entry of an array of pointers points to, in one round trip. */
  readPointees(pointers: number, lengths: readonly number[]): Buffer[] {
    lengths.forEach((length, index) => this.command(SEND_POINTEE, pointers + 8 * index, length));
    const all = this.receive(Buffer.allocUnsafe(lengths.reduce((sum, length) => sum + length, 0)));
    let end = 0;
    return lengths.map((length) => all.subarray(end, (end += length)));
  }

  readWords(address: number, count: number): number[] {
    const all = count > 0 ? this.read(address, 8 * count) : Buffer.alloc(0);
    return Array.from({ length: count }, (_, at) => wordAt(all, 8 * at));
  }

  readString(address: number): string {
    const pieces: Buffer[] = [];
    // An aligned piece never crosses into a page that the string does not reach.
    for (let at = address; ; at += pieces.at(-1)!.length) {
      const piece = this.read(at, PAGE_BYTES - (at % PAGE_BYTES));
      const end = piece.indexOf(0);
      if (end >= 0) return Buffer.concat([...pieces, piece.subarray(0, end)]).toString();
      pieces.push(piece);
    }
  }

  readRegion(region: Region, packed: Uint8Array): void {
    this.command(SEND, region.address, region.width, region.rows, region.pitch);
    this.receive(packed);
  }

  write(address: number, bytes: Uint8Array): void {
    this.writeRegion({ address, width: bytes.length, rows: 1, pitch: 0 }, bytes);
  }

  writeRegion(region: Region, packed: Uint8Array): void {
    this.command(RECEIVE, region.address, region.width, region.rows, region.pitch);
    this.append(packed);
  }

  /** Writes only the bytes in which `after` differs from `before`. */
  merge(address: number, before: Uint8Array, after: Uint8Array): void {
    for (let start = 0; start < after.length; start += MERGE_BYTES) {
      const end = Math.min(start + MERGE_BYTES, after.length);
      this.command(MERGE, address + start, end - start);
      this.append(before.subarray(start, end));
      this.append(after.subarray(start, end));
    }
  }

  /** Calls a function of the program's, and returns the word that it returns. */
  call(address: number, ...args: number[]): number {
    this.command(CALL, address, ...args);
    return Number(this.next().words.readBigInt64LE(0));
  }

  /** Sets a thread's call aside for a moment, in which other threads' calls are served. */
  letOthersCall(thread: number, serve: (message: Message) => number): void {
    this.command(CALL, this.program.letOthersCall);
    for (
      let message = this.next();
      message.function !== RESULT || message.thread !== thread;
      message = this.next()
    ) {
      // A call that was set aside before this one can go on only after it.
      if (message.function === RESULT) this.command(CALL, this.program.letOthersCall);
      else this.reply(serve(message));
    }
  }

  /** Copies bytes to the program's heap. */
  place(bytes: Uint8Array): number {
    const address = this.call(this.program.malloc, bytes.length);
    this.write(address, bytes);
    return address;
  }

  /** Goes through the program's own buffer, so that it stays in order with what the host code prints. */
  print(text: string): void {
    const bytes = Buffer.from(text);
    const address = this.place(bytes);
    this.call(this.program.fwrite, address, 1, bytes.length, this.program.stdout);
    this.call(this.program.free, address);
  }

  private command(...words: number[]): void {
    if (this.waiting + COMMAND_BYTES > OUTBOX_BYTES) this.flush();
    words.forEach((word, index) => {
      this.outbox.writeUInt32LE(word >>> 0, this.waiting + 8 * index);
      this.outbox.writeInt32LE(Math.floor(word / 2 ** 32) | 0, this.waiting + 8 * index + 4);
    });
    this.outbox.fill(0, this.waiting + 8 * words.length, (this.waiting += COMMAND_BYTES));
  }

  private append(bytes: Uint8Array): void {
    if (bytes.length > OUTBOX_BYTES - this.waiting) {
      this.flush();
      this.send(bytes);
    } else {
      this.outbox.set(bytes, this.waiting);
      this.waiting += bytes.length;
    }
  }

  private flush(): void {
    const length = this.waiting;
    this.waiting = 0;
    this.send(this.outbox.subarray(0, length));
  }

  private send(bytes: Uint8Array): void {
    this.transfer(writeSync, bytes);
  }

  private receive<Bytes extends Uint8Array>(bytes: Bytes): Bytes {
    this.flush();
    this.transfer(readSync, bytes);
    return bytes;
  }

  private transfer(
    move: (descriptor: number, bytes: Uint8Array, offset: number, length: number, position: null) => number,
    bytes: Uint8Array,
  ): void {
    for (let done = 0; done < bytes.length;) {
      try {
        const moved = move(this.descriptor, bytes, done, Math.min(bytes.length - done, 2 ** 30), null);
        if (moved === 0) throw new ProgramEnded();
        done += moved;
      } catch (error) {
        const { code } = error as NodeJS.ErrnoException;
        if (code === "EAGAIN") continue;
        if (code !== "EINTR") throw code === "EPIPE" || code === "ECONNRESET" ? new ProgramEnded() : error;
        // Node acts on Ctrl-C from another thread, which can break into this wait but not into a read.
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, SIGNAL_MILLISECONDS);
      }
    }
  }
}

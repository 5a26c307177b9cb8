// Who last wrote and read each word of a memory.
import type { Access } from "./order.js";

const PAGE_BYTES = 1024;
const WORD_BYTES = 4;

/** A cell keeps its last write, its oldest read that no later read follows, and its latest read. */
export enum Slot {
  Write,
  FirstRead,
  LastRead,
  Count,
}

export class Page {
  /** A cell is a word until something narrower touches the page. */
  cellBytes = WORD_BYTES;
  accesses = new Array<Access | undefined>((Slot.Count * PAGE_BYTES) / WORD_BYTES).fill(undefined);
  lanes = new Uint8Array(this.accesses.length);

  /** The index of the cell's first slot. */
  cellAt(address: number): number {
    return Slot.Count * Math.floor((address % PAGE_BYTES) / this.cellBytes);
  }

  set(slot: number, access: Access | undefined, lane: number): void {
    this.accesses[slot] = access;
    this.lanes[slot] = lane;
  }

  splitIntoBytes(): void {
    const { accesses, lanes } = this;
    const from = Array.from(
      { length: Slot.Count * PAGE_BYTES },
      (_, slot) => this.cellAt(Math.floor(slot / Slot.Count)) + (slot % Slot.Count),
    );
    this.accesses = from.map((slot) => accesses[slot]);
    this.lanes = Uint8Array.from(from, (slot) => lanes[slot]);
    this.cellBytes = 1;
  }
}

export class Shadow {
  private readonly pages = new Map<number, Page>();

  /** Accesses are aligned to their size, so each lies within one page. */
  pageFor(address: number, bytes: number): Page {
    const number = Math.floor(address / PAGE_BYTES);
    let page = this.pages.get(number);
    if (!page) this.pages.set(number, (page = new Page()));
    if (bytes < page.cellBytes) page.splitIntoBytes();
    return page;
  }

  clear(): void {
    this.pages.clear();
  }
}

/** The words of global memory that were allocated without contents, and that nothing has written since. */
export class Unwritten {
  /** The system gives it room only where it is used. */
  private readonly words = new Uint8Array(2 ** 32 / WORD_BYTES);

  set(address: number, bytes: number, isUnwritten: boolean): void {
    this.words.fill(Number(isUnwritten), address >>> 2, Math.ceil((address + bytes) / WORD_BYTES));
  }

  /** A wide load may take a structure's padding with it, so all of its words must be so. */
  covers(address: number, bytes: number): boolean {
    for (let at = address; at < address + bytes; at += WORD_BYTES) if (!this.words[at >>> 2]) return false;
    return true;
  }
}

import { alignUp, Heap } from "./heap.js";

const ALIGNMENT = 16;

/** What `malloc` and `new` draw on within kernels. It outlasts their launches. */
export class KernelHeap {
  private readonly room: Heap;
  private readonly sizes = new Map<number, number>();

  constructor(address: number, bytes: number) {
    this.room = new Heap(address, address + bytes);
  }

  /** 0 if there is no room. */
  take(bytes: number): number {
    const rounded = alignUp(Math.max(bytes, 1), ALIGNMENT);
    const address = this.room.take(rounded);
    if (address !== undefined) this.sizes.set(address, rounded);
    return address ?? 0;
  }

  /** False if `take` did not give that address, or it has been given back. */
  give(address: number): boolean {
    const bytes = this.sizes.get(address);
    if (bytes !== undefined) this.room.give(address, bytes);
    return this.sizes.delete(address);
  }
}

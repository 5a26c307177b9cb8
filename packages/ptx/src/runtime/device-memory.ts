import { InputError, type ArenaHost } from "@warplab/core/internal";
import { alignUp, type Extent, Heap } from "./heap.js";
import { KernelHeap } from "./kernel-heap.js";
import { BUFFER_ENDS, BUFFER_HEAP, GRANULE_BITS, MODEL_HEAP, PRIVATE_HEAP } from "./layout.js";
import { Machine } from "./machine.js";

const GRANULE = 2 ** GRANULE_BITS;
/** The least unmapped room after a buffer. */
const GAP = 4096;
const TOP = 2 ** 32 - 65536;

/** The simulated GPU's one flat memory. */
export class DeviceMemory {
  /** Reads up to so many bytes past either end of a buffer give zeros instead of a fault. Set it before allocating. */
  readSlack = 0;
  /** Where a global address above 4 GiB lies in this memory, if anywhere. That is how kernels reach the host's. */
  placeOf: ((address: number) => number | undefined) | undefined;
  /** @internal */
  kernelHeap: KernelHeap | undefined;
  /** @internal */
  readonly machine = new Machine();

  private readonly buffers = new Heap(BUFFER_HEAP, TOP);
  /** Registers, shared memory and stacks are kept apart, so that they never move a buffer. */
  private privateHeap = new Heap(PRIVATE_HEAP, MODEL_HEAP);
  private readonly modelHeap = new Heap(MODEL_HEAP, BUFFER_HEAP - GAP);
  private readonly ends = new Uint32Array(this.machine.memory.buffer, BUFFER_ENDS, 2 ** (32 - GRANULE_BITS));
  private readonly reserved = new Map<number, number>();
  private readonly mappedByEnd = new Map<number, Extent>();

  /** Room for a timing model, until `reset`. */
  readonly forModel: ArenaHost = {
    memory: this.machine.memory,
    kernels: this.machine.table,
    zero: this.machine.zero,
    allocate: (bytes) => this.reserveZeroed(this.orBuffers(this.modelHeap, bytes), "the GPU's caches", bytes),
  };

  /** Zeroed, aligned to 1024 bytes, and followed by an unmapped gap. */
  allocate(name: string, bytes: number): number {
    if (!Number.isInteger(bytes) || bytes < 0) throw new InputError(`${name} cannot have ${bytes} bytes.`);
    const address = this.reserveZeroed(this.buffers, name, bytes + Math.max(GAP, this.readSlack));
    this.map({ name, address, bytes });
    return address;
  }

  free(address: number): void {
    const bytes = this.reserved.get(address);
    if (bytes === undefined)
      throw new InputError(`No buffer starts at 0x${address.toString(16)}. Was it freed already?`);
    this.unmap(address);
    this.reserved.delete(address);
    (address < BUFFER_HEAP ? this.privateHeap : this.buffers).give(address, bytes);
  }

  /** Sets the heap of kernels aside, unless that has been done. */
  provideKernelHeap(bytes: number): void {
    this.kernelHeap ??= new KernelHeap(this.allocate("the kernels' heap", bytes), bytes);
  }

  /** A live view, not a copy. */
  bytes(address: number, length: number): Uint8Array {
    return this.machine.bytes.subarray(address, address + length);
  }

  /** The allocation that holds an address. */
  find(address: number): Extent | undefined {
    const extent =
      address >= 0 && address < TOP ? this.mappedByEnd.get(this.ends[address >>> GRANULE_BITS]) : undefined;
    return extent && address < extent.address + Math.max(extent.bytes, 1) ? extent : undefined;
  }

  /** Frees everything. Modules and kernels must not be used again. The memory then behaves as a new one would. */
  reset(): void {
    for (const { address } of this.mappedByEnd.values()) this.unmap(address);
    this.reserved.clear();
    this.buffers.clear();
    this.modelHeap.clear();
    this.machine.zero(PRIVATE_HEAP, this.privateHeap.highWater - PRIVATE_HEAP);
    this.privateHeap = new Heap(PRIVATE_HEAP, this.privateHeap.end);
    this.machine.reset();
    this.readSlack = 0;
    this.placeOf = this.kernelHeap = undefined;
  }

  /** @internal Every range that kernels may access. */
  mapped(): Extent[] {
    return [...this.mappedByEnd.values()];
  }

  /** @internal Room that is neither zeroed nor mapped. Give it back with `free`. */
  allocatePrivate(purpose: string, bytes: number): number {
    return this.reserve(this.orBuffers(this.privateHeap, bytes), purpose, bytes);
  }

  /** @internal Lets kernels access a range that starts an allocation. */
  map(extent: Extent): void {
    this.mappedByEnd.set(extent.address + extent.bytes, extent);
    this.fillEnds(extent, extent.address + extent.bytes);
  }

  private unmap(address: number): void {
    const extent = this.find(address);
    if (!extent) return;
    this.mappedByEnd.delete(extent.address + extent.bytes);
    this.fillEnds(extent, 0);
  }

  private fillEnds({ address, bytes }: Extent, end: number): void {
    this.ends.fill(end, address / GRANULE, Math.ceil((address + Math.max(bytes, 1)) / GRANULE));
  }

  private orBuffers(heap: Heap, bytes: number): Heap {
    return heap.largestHole >= alignUp(bytes, GRANULE) ? heap : this.buffers;
  }

  private reserveZeroed(heap: Heap, name: string, bytes: number): number {
    const untouched = heap.highWater;
    const address = this.reserve(heap, name, bytes);
    this.machine.zero(address, Math.min(Math.max(0, untouched - address), this.reserved.get(address)!));
    return address;
  }

  private reserve(heap: Heap, name: string, bytes: number): number {
    const rounded = alignUp(bytes, GRANULE);
    const address = heap.take(rounded);
    if (address === undefined) {
      const mebibytes = (count: number): string => `${Math.round(count / 2 ** 20)} MiB`;
      throw new InputError(
        `There is no room for ${name}: it needs ${mebibytes(bytes)}, and the largest free range has ` +
          `${mebibytes(heap.largestHole)} of the ${mebibytes(heap.end - heap.start)} that can be simulated.`,
      );
    }
    this.machine.growTo(address + rounded);
    this.reserved.set(address, rounded);
    return address;
  }
}

// Host and device share one space of addresses, as under CUDA's unified addressing. Device memory lies
// below 4 GiB. That range is reserved in the program, and managed memory is the part that it may touch.
import { InputError, isWarplabError } from "@warplab/core/internal";
import { PAGE_BYTES } from "../program/channel.js";
import { check } from "./errors.js";
import { PinnedMemory } from "./pinned.js";
import { Ranges } from "./ranges.js";
import type { Runtime } from "./runtime.js";

export const OUT_OF_MEMORY = "An allocation failed: simulated memory holds 3.5 GiB.";
export const DEVICE_SPACE_START = 2 ** 29;
export const DEVICE_SPACE_END = 2 ** 32;
/** Kept out of the free memory that we report, since each buffer has a gap after it. */
const RESERVE_BYTES = 2 ** 24;
const PROT_READ_WRITE = 3;
const MAP_PRIVATE_ANONYMOUS = 0x22;
/** Added to host addresses below 4 GiB, which a program that loads at a fixed address has, to tell them from the device's. */
const LOW_ALIAS = 2 ** 45;

export interface Allocation {
  /**
   * Pinned and registered memory has a host address, and the other kinds a device address.
   * What a graph allocates has the same address in each launch, so it stays until the device is reset.
   */
  readonly kind: "device" | "graph" | "managed" | "pinned" | "registered" | "variable";
  readonly address: number;
  readonly bytes: number;
  readonly flags: number;
}

export function isPinned({ kind }: Allocation): boolean {
  return kind === "pinned" || kind === "registered";
}

/** The address by which kernels reach a byte of pinned memory. */
export function kernelAddressOf(address: number): number {
  return address < DEVICE_SPACE_END ? address + LOW_ALIAS : address;
}

export function hostAddressOf(address: number): number {
  return address >= LOW_ALIAS && address < LOW_ALIAS + DEVICE_SPACE_END ? address - LOW_ALIAS : address;
}

/** Undefined if the device has no room for the bytes. */
export function ifRoom(bytes: number, allocate: () => number): number | undefined {
  try {
    return bytes < DEVICE_SPACE_END ? allocate() : undefined;
  } catch (error) {
    if (isWarplabError(error)) return undefined;
    throw error;
  }
}

export class AddressSpace {
  readonly pinned: PinnedMemory;
  private readonly allocations = new Ranges<Allocation>();
  /** Given to `cudaFreeAsync`, with the stream. Queued work may still use them. */
  private freed: { allocation: Allocation; stream: number }[] = [];
  private start = DEVICE_SPACE_START;
  /** The buffer that keeps others out of a program that loads at a fixed address and reaches that far. */
  private image?: number;
  private count = 0;

  constructor(private readonly runtime: Runtime) {
    this.pinned = new PinnedMemory(runtime);
  }

  /** The process has attached. */
  open(): void {
    const { channel, driver } = this.runtime;
    this.start = channel.program.deviceStart;
    if (this.start > driver.lowestAddress)
      this.image = driver.allocate("programImage", this.start - driver.lowestAddress);
    if (this.start === 0)
      throw new InputError(
        "The program's addresses below 4 GiB, which stand for device memory, are not free. " +
          'Build it without sanitizers, and run it without "ulimit -v".',
      );
  }

  find(address: number): Allocation | undefined {
    return this.allocations.find(hostAddressOf(address));
  }

  isDeviceAddress(address: number): boolean {
    return address >= this.start && address < DEVICE_SPACE_END;
  }

  get freeBytes(): number {
    const used = this.allocations.all.reduce(
      (sum, allocation) => sum + (isPinned(allocation) ? 0 : allocation.bytes),
      0,
    );
    return Math.max(0, DEVICE_SPACE_END - RESERVE_BYTES - this.start - used);
  }

  allocate(kind: "device" | "graph" | "managed" | "pinned", bytes: number, flags = 0): number {
    if (bytes === 0) return 0;
    if (kind === "pinned") {
      const { channel } = this.runtime;
      const address = channel.call(
        channel.program.mmap,
        0,
        bytes,
        PROT_READ_WRITE,
        MAP_PRIVATE_ANONYMOUS,
        -1,
        0,
      );
      check(address > 0, "cudaErrorMemoryAllocation");
      this.add({ kind, address, bytes, flags });
      return address;
    }
    const address = this.allocateOnDevice(kind === "device" ? "buffer" : kind, bytes);
    this.add({ kind, address, bytes, flags });
    if (kind === "managed") this.shareWithHost(address, bytes);
    else this.runtime.driver.onContents?.(address, bytes, false);
    return address;
  }

  /** As from CUDA's pool, a stream gets back what it has freed, since its own work keeps the two uses apart. */
  allocateInStream(bytes: number, stream: number): number {
    const at = this.freed.findLastIndex((each) => each.stream === stream && each.allocation.bytes === bytes);
    if (at < 0) return this.allocate("device", bytes);
    const [{ allocation }] = this.freed.splice(at, 1);
    this.runtime.streams.enter(stream);
    this.add(allocation);
    return allocation.address;
  }

  /** Makes a `__managed__` variable visible to the host. */
  addVariable(address: number, bytes: number): void {
    this.add({ kind: "variable", address, bytes, flags: 0 });
    this.shareWithHost(address, bytes);
    this.runtime.channel.write(address, this.runtime.driver.bytes(address, bytes));
  }

  register(address: number, bytes: number, flags: number): void {
    check(address !== 0 && bytes > 0 && !this.isDeviceAddress(address));
    const overlapped = this.allocations.find(address, bytes);
    check(
      !overlapped,
      overlapped?.kind === "registered" ? "cudaErrorHostMemoryAlreadyRegistered" : undefined,
    );
    this.add({ kind: "registered", address, bytes, flags });
  }

  free(allocation: Allocation): void {
    const { kind, address, bytes } = allocation;
    const { channel, driver, mirrors, waits } = this.runtime;
    waits.forAll();
    this.allocations.remove(allocation);
    if (isPinned(allocation)) {
      this.pinned.remove(allocation);
      if (kind === "pinned") channel.call(channel.program.munmap, address, bytes);
    } else {
      mirrors.remove(address);
      driver.free(address);
    }
  }

  freeInStream(allocation: Allocation, stream: number): void {
    this.allocations.remove(allocation);
    this.freed.push({ allocation, stream });
    if (this.runtime.streams.areDone) this.releaseFreed();
    else this.runtime.streams.enter(stream);
  }

  /** The GPU must be idle. */
  releaseFreed(): void {
    for (const { allocation } of this.freed) this.runtime.driver.free(allocation.address);
    this.freed = [];
  }

  reset(): void {
    for (const allocation of this.allocations.all.toReversed())
      if (allocation.kind !== "variable") this.free(allocation);
  }

  /** The process has ended, and the GPU is idle. */
  abandon(): void {
    const { driver } = this.runtime;
    this.pinned.giveUpPlaces();
    this.releaseFreed();
    for (const { kind, address } of this.allocations.all)
      if (["device", "graph", "managed"].includes(kind)) driver.free(address);
    if (this.image) driver.free(this.image);
  }

  private add(allocation: Allocation): void {
    this.allocations.add(allocation);
    if (isPinned(allocation)) this.pinned.add(allocation);
  }

  private allocateOnDevice(name: string, bytes: number): number {
    const { driver, notes, waits } = this.runtime;
    const allocate = (): number | undefined =>
      ifRoom(bytes, () => driver.allocate(`${name}${this.count + 1}`, bytes));
    let address = allocate();
    if (address === undefined) {
      // Waiting releases what streams have freed.
      waits.forAll();
      this.pinned.giveUpPlaces();
      address = allocate();
    }
    if (address === undefined) notes.add(OUT_OF_MEMORY);
    check(address !== undefined, "cudaErrorMemoryAllocation");
    this.count++;
    return address;
  }

  private shareWithHost(address: number, bytes: number): void {
    const { channel, mirrors } = this.runtime;
    const page = address - (address % PAGE_BYTES);
    const failed = channel.call(channel.program.mprotect, page, address + bytes - page, PROT_READ_WRITE) | 0;
    check(!failed, "cudaErrorMemoryAllocation");
    mirrors.add(address, address, bytes);
  }
}

// Host and device share one space of addresses, as under CUDA's unified addressing. Device memory lies
// below 4 GiB. That range is reserved in the program, and managed memory is the part that it may touch.
import { InputError, isWarplabError } from "@warplab/core/internal";
import { wordAt, wordBytes } from "../program/channel.js";
import { roundUp } from "../region.js";
import { check, CudaError } from "./errors.js";
import { Ranges } from "./ranges.js";
import type { Runtime } from "./runtime.js";

export const DEVICE_SPACE_END = 2 ** 32;
/** Kept out of the free memory that we report, since each buffer has a gap after it. */
const RESERVE_BYTES = 2 ** 24;
const PAGE_BYTES = 4096;
const [PROT_NONE, PROT_READ_WRITE] = [0, 3];
const MAP_PRIVATE_ANONYMOUS = 0x22;
const MAP_NORESERVE = 0x4000;

export interface Allocation {
  /** Managed and mapped memory has one address for both sides. Pinned and registered memory is the host's. */
  readonly kind: "device" | "managed" | "mapped" | "pinned" | "registered" | "variable";
  readonly address: number;
  readonly bytes: number;
  readonly flags: number;
  /** Pinned and registered memory gets one only when a kernel may use it, since it is then copied at each wait. */
  deviceAddress?: number;
}

export class AddressSpace {
  private readonly allocations = new Ranges<Allocation>();
  private readonly start: number;
  private count = 0;
  private hostAllocations = 0;

  constructor(private readonly runtime: Runtime) {
    const imageEnd = runtime.executable.fixed?.end ?? 0;
    const { lowestAddress } = runtime.driver;
    this.start = roundUp(Math.max(lowestAddress, imageEnd), PAGE_BYTES);
    if (this.start > lowestAddress) runtime.driver.allocate("programImage", this.start - lowestAddress);
    if (this.map(this.start, DEVICE_SPACE_END - this.start, PROT_NONE, MAP_NORESERVE) !== this.start)
      throw new InputError(
        "The program's addresses below 4 GiB, which stand for device memory, are not free. " +
          'Build it without sanitizers, and run it without "ulimit -v".',
      );
  }

  find(address: number): Allocation | undefined {
    return this.allocations.find(address);
  }

  isDeviceAddress(address: number): boolean {
    return address >= this.start && address < DEVICE_SPACE_END;
  }

  get freeBytes(): number {
    const used = this.allocations.all.reduce(
      (sum, { deviceAddress, bytes }) => sum + (deviceAddress ? bytes : 0),
      0,
    );
    return Math.max(0, DEVICE_SPACE_END - RESERVE_BYTES - this.start - used);
  }

  allocate(kind: "device" | "managed" | "mapped" | "pinned", bytes: number, flags = 0): number {
    if (bytes === 0) return 0;
    if (kind === "pinned") {
      const address = this.map(0, bytes, PROT_READ_WRITE, 0);
      check(address > 0, "cudaErrorMemoryAllocation");
      this.hostAllocations++;
      this.allocations.add({ kind, address, bytes, flags });
      return address;
    }
    const address = this.allocateOnDevice(kind === "device" ? "buffer" : kind, bytes);
    this.allocations.add({ kind, address, bytes, flags, deviceAddress: address });
    if (kind !== "device") this.shareWithHost(address, bytes);
    return address;
  }

  /** Makes a `__managed__` variable visible to the host. */
  addVariable(address: number, bytes: number): void {
    this.allocations.add({ kind: "variable", address, bytes, flags: 0, deviceAddress: address });
    this.shareWithHost(address, bytes);
    this.runtime.channel.write(address, this.runtime.driver.bytes(address, bytes));
  }

  register(address: number, bytes: number, flags: number): void {
    check(address !== 0 && bytes > 0 && !this.isDeviceAddress(address));
    check(!this.allocations.find(address, bytes), "cudaErrorHostMemoryAlreadyRegistered");
    this.hostAllocations++;
    this.allocations.add({ kind: "registered", address, bytes, flags });
  }

  free(allocation: Allocation): void {
    const { kind, address, bytes, deviceAddress } = allocation;
    const { channel, driver, mirrors } = this.runtime;
    this.runtime.synchronize();
    this.allocations.remove(allocation);
    if (deviceAddress !== address) this.hostAllocations--;
    if (kind === "pinned") channel.call(channel.libc.munmap, address, bytes);
    if (deviceAddress === undefined) return;
    mirrors.remove(deviceAddress);
    driver.free(deviceAddress);
  }

  reset(): void {
    for (const allocation of this.allocations.all.toReversed())
      if (allocation.kind !== "variable") this.free(allocation);
  }

  /** The address by which kernels reach a byte of an allocation. */
  deviceAddressOf(allocation: Allocation, address: number): number {
    if (allocation.deviceAddress === undefined) {
      // Queued copies take it for plain host memory.
      this.runtime.synchronize();
      allocation.deviceAddress = this.allocateOnDevice(allocation.kind, allocation.bytes);
      this.runtime.mirrors.add(allocation.deviceAddress, allocation.address, allocation.bytes);
    }
    return allocation.deviceAddress + address - allocation.address;
  }

  /** CUDA lets a kernel take a host pointer to pinned memory, so those in an argument are translated. */
  translatePointers(argument: Buffer): void {
    for (let offset = 0; this.hostAllocations > 0 && offset + 8 <= argument.length; offset += 8) {
      const address = wordAt(argument, offset);
      // A low address could as well be a count, and the address after the last byte is a pointer too.
      const allocation =
        address < DEVICE_SPACE_END ? undefined : (this.find(address) ?? this.find(address - 1));
      if (allocation) argument.set(wordBytes(this.deviceAddressOf(allocation, address)), offset);
    }
  }

  private allocateOnDevice(name: string, bytes: number): number {
    try {
      if (bytes < DEVICE_SPACE_END) return this.runtime.driver.allocate(`${name}${++this.count}`, bytes);
    } catch (error) {
      if (!isWarplabError(error)) throw error;
    }
    this.runtime.notes.add("An allocation failed: simulated memory holds 3.5 GiB.");
    throw new CudaError("cudaErrorMemoryAllocation");
  }

  private shareWithHost(address: number, bytes: number): void {
    const { channel, mirrors } = this.runtime;
    const page = address - (address % PAGE_BYTES);
    const failed = channel.call(channel.libc.mprotect, page, address + bytes - page, PROT_READ_WRITE) | 0;
    check(!failed, "cudaErrorMemoryAllocation");
    mirrors.add(address, address, bytes);
  }

  private map(address: number, bytes: number, protection: number, flags: number): number {
    const { channel } = this.runtime;
    return channel.call(channel.libc.mmap, address, bytes, protection, MAP_PRIVATE_ANONYMOUS | flags, -1, 0);
  }
}

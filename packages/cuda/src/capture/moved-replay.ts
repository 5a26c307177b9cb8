// A replay beside other workloads. Its buffers cannot have the addresses that the program saw, so the addresses in
// its copies and arguments are moved. Its operations go in one stream, in the program's order.
import { InputError } from "@warplab/core";
import { Device, type DeviceBuffer, type Module } from "@warplab/device";
import { launchFitted, LINE_BYTES } from "../driver.js";
import type { Operation, OperationOf } from "../operations.js";
import { fillWith, type Region, sizeOf, spanOf } from "../region.js";
import type { LaunchSelector } from "../selection.js";
import type { CaptureData } from "./data.js";
import { sha256 } from "./format.js";

const POINTER_BYTES = 8;

/** The address that the program saw for each variable, by module and name. */
export type Symbols = readonly ReadonlyMap<string, number>[];

/** A capture does not list them, but a device that is given the same modules and buffers puts them there again. */
export function findSymbols(
  operations: readonly Operation[],
  data: CaptureData,
  { gpu, readSlack }: Pick<Device, "gpu"> & { readSlack: number },
): Symbols {
  const device = new Device({ gpu, functional: true });
  device.memory.readSlack = readSlack;
  const symbols: Map<string, number>[] = [];
  const pinned = new Map<number, number>();
  try {
    for (const operation of operations.slice(0, operations.findLastIndex(({ op }) => op === "load") + 1)) {
      if (operation.op === "allocate") device.memory.allocate(operation.name, operation.bytes);
      if (operation.op === "free") device.memory.free(operation.address);
      if (operation.op === "place")
        pinned.set(
          operation.address,
          device.memory.allocate(operation.name, (operation.place % LINE_BYTES) + operation.bytes),
        );
      if (operation.op === "unplace") device.memory.free(pinned.get(operation.address)!);
      if (operation.op !== "load") continue;
      const module = device.load(data.ptx(operation.file), operation);
      symbols.push(new Map(module.symbolNames.map((name) => [name, module.symbol(name, "u8").address])));
    }
    return symbols;
  } finally {
    device.dispose();
  }
}

/** Why a capture cannot run beside another workload, if its operations show that. */
export function obstacleIn(operations: readonly Operation[]): string | undefined {
  const streams = new Set(
    operations.flatMap((operation) => (operation.op === "launch" ? operation.stream : [])),
  );
  if (streams.size > 1) return "has streams of its own";
  if (operations.some((operation) => operation.op === "place" && operation.data !== undefined))
    return "has kernels that use pinned memory";
  return operations.some(({ op }) => op === "patch")
    ? "changes managed memory while its kernels run"
    : undefined;
}

export function refuseToShare(folder: string, cause: string): never {
  throw new InputError(`The capture ${folder} cannot run beside another workload, since it ${cause}.`);
}

export class MovedReplay {
  checked = 0;
  /** The buffer that each download with other bytes than the program's came from. */
  readonly mismatches: string[] = [];
  /** Buffers and variables, by the address that the program saw. */
  private readonly moved = new Map<number, DeviceBuffer>();
  private readonly modules: Module[] = [];

  constructor(
    private readonly data: CaptureData,
    private readonly device: Device,
    private readonly selector: LaunchSelector,
    private readonly symbols: Symbols,
  ) {}

  /** In one stream, waits and events have nothing left to order. */
  perform(operation: Operation): void {
    const { device, moved } = this;
    switch (operation.op) {
      case "load":
        return this.load(operation);
      case "allocate":
        return void moved.set(
          operation.address,
          device.allocate(operation.name, "u8", operation.bytes, { isCopied: false }),
        );
      case "free":
        device.free(this.holderOf(operation.address)[1]);
        return void moved.delete(operation.address);
      case "launch":
        return this.launch(operation);
      case "upload":
        return this.upload(operation);
      case "download":
        this.checked++;
        if (sha256(this.pack(operation.from)) !== operation.sha256)
          this.mismatches.push(this.holderOf(operation.from.address)[1].name);
        return;
      case "copy": {
        const packed = this.pack(operation.from);
        return this.rowsOf(operation.to).forEach((row, index) =>
          device.view(row).set(packed.subarray(index * row.bytes, (index + 1) * row.bytes)),
        );
      }
      case "fill":
        return this.rowsOf(operation.to).forEach((row) => fillWith(operation, device.view(row)));
    }
  }

  private load(operation: OperationOf<"load">): void {
    const module = this.device.load(this.data.ptx(operation.file), operation);
    for (const [name, address] of this.symbols[this.modules.length])
      this.moved.set(address, module.symbol(name, "u8"));
    this.modules.push(module);
  }

  private launch({ module, kernel, args, ...shape }: OperationOf<"launch">): void {
    if (!this.modules[module]) throw this.data.damaged(`there is no module ${module}`);
    const moved = args.map((hex) => Buffer.from(hex, "hex"));
    for (const bytes of moved) {
      for (let at = 0; at + POINTER_BYTES <= bytes.length; at += POINTER_BYTES) {
        const address = Number(bytes.readBigUInt64LE(at));
        const [start, buffer] = this.find(address) ?? [];
        if (buffer) bytes.writeBigUInt64LE(BigInt(buffer.address + address - start!), at);
      }
    }
    const functional = !this.selector.isTimed(kernel);
    launchFitted(this.device.gpu, this.modules[module], kernel, {
      ...shape,
      stream: 0,
      args: moved,
      functional,
    });
  }

  private upload({ to, data }: OperationOf<"upload">): void {
    const packed = new Uint8Array(sizeOf(to));
    this.data.read(data, packed);
    // Nothing tells a pointer in data from a number, so none is moved. One to a buffer's start is no accident.
    const words = new Uint32Array(packed.buffer, 0, packed.length >> 2);
    for (let at = 0; at + 1 < words.length; at += 2)
      if (words[at + 1] === 0 && words[at] > 0 && this.moved.has(words[at]))
        refuseToShare(this.data.folder, "keeps addresses in its data");
    this.rowsOf(to).forEach((row, index) =>
      this.device.write(row, packed.subarray(index * row.bytes, (index + 1) * row.bytes)),
    );
  }

  private pack(from: Region): Uint8Array {
    return Buffer.concat(this.rowsOf(from).map((row) => this.device.view(row, { isDownload: true })));
  }

  /** Each as a buffer of its own. */
  private rowsOf(region: Region): DeviceBuffer<"u8">[] {
    const [start, { name, address, bytes }] = this.holderOf(region.address);
    if (region.address + spanOf(region) > start + bytes)
      throw this.data.damaged(`a copy goes past the end of ${name}`);
    return Array.from({ length: region.rows }, (_, row) => ({
      name,
      type: "u8",
      address: address + region.address - start + row * region.pitch,
      length: region.width,
      bytes: region.width,
    }));
  }

  /** An address just past the end counts too. */
  private find(address: number): [start: number, buffer: DeviceBuffer] | undefined {
    if (this.moved.has(address)) return [address, this.moved.get(address)!];
    for (const [start, buffer] of this.moved)
      if (address > start && address <= start + buffer.bytes) return [start, buffer];
    return undefined;
  }

  private holderOf(address: number): [start: number, buffer: DeviceBuffer] {
    return (
      this.find(address) ??
      refuseToShare(this.data.folder, `copies at address ${address}, which is in none of its buffers`)
    );
  }
}

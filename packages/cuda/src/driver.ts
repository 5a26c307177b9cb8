// Carries out operations on a device, for a running program and for the replay of one alike.
import { InputError } from "@warplab/core";
import {
  type Copy,
  type Device,
  type DeviceBuffer,
  type DeviceEvent,
  type GpuDescription,
  type LaunchOptions,
  type Module,
  mostRegisters,
} from "@warplab/device";
import { sha256 } from "./capture/format.js";
import type { Recorder } from "./capture/recorder.js";
import type { OperationOf } from "./operations.js";
import { PinnedPlaces } from "./pinned-places.js";
import { fillWith, type Pattern, type Region, sizeOf, spanOf } from "./region.js";
import type { Range } from "./runtime/ranges.js";
import { LaunchSelector, type Selection } from "./selection.js";

type LaunchShape = Omit<OperationOf<"launch">, "op" | "module" | "kernel" | "args">;

/** How a copy crosses the bus. One that has none keeps a mirror up to date: at once, and in no time. */
export interface Route {
  readonly stream: number;
  readonly pinned: boolean;
}

interface DriverOptions {
  readonly selection: Selection;
  readonly readSlack: number;
  readonly recorder?: Recorder;
  readonly onContents?: OnContents;
}

/** Told of memory that is allocated without contents, and of each copy, fill or free that ends that. */
export type OnContents = (address: number, bytes: number, isWritten: boolean) => void;

export class Driver {
  /** No buffer lies below it. */
  readonly lowestAddress: number;
  readonly selector: LaunchSelector;
  readonly pinnedPlaces: PinnedPlaces;
  readonly onContents: OnContents | undefined;
  private readonly recorder: Recorder | undefined;
  private readonly modules: Module[] = [];
  private readonly buffers = new Map<number, DeviceBuffer>();
  private readonly events: DeviceEvent[] = [];
  private readonly releases: (() => void)[] = [];
  /** Work may be part done, and in a replay on another GPU further or less far on. */
  private isPartWay = false;

  constructor(
    readonly device: Device,
    { selection, readSlack, recorder, onContents }: DriverOptions,
  ) {
    this.onContents = onContents;
    this.selector = new LaunchSelector(selection);
    this.recorder = recorder;
    device.memory.readSlack = readSlack;
    this.pinnedPlaces = new PinnedPlaces(readSlack);
    device.memory.placeOf = (address) => this.pinnedPlaces.placeOf(address);
    this.lowestAddress = device.memory.allocate("probe", 0);
    device.memory.free(this.lowestAddress);
  }

  get moduleCount(): number {
    return this.modules.length;
  }

  load(ptx: string, options: Omit<OperationOf<"load">, "op">): Module {
    this.recorder?.addModule(options.file, ptx);
    this.recorder?.add({ op: "load", ...options });
    this.modules.push(this.device.load(ptx, options));
    return this.modules.at(-1)!;
  }

  allocate(name: string, bytes: number): number {
    const address = this.addBuffer(name, bytes);
    this.recorder?.add({ op: "allocate", name, bytes, address });
    return address;
  }

  free(address: number): void {
    this.recorder?.add({ op: "free", address });
    this.removeBuffer(address);
  }

  /** Returns where that pinned memory lies on the device. `supply` fills it when a kernel first uses it. */
  placePinned(name: string, { address, bytes }: Range, supply: (place: Uint8Array) => void): number {
    const lead = address % LINE_BYTES;
    const place = this.addBuffer(name, lead + bytes) + lead;
    const operation: OperationOf<"place"> = { op: "place", name, address, bytes, place };
    this.recorder?.add(operation);
    const fill = (): void => {
      supply(this.bytes(place, bytes));
      operation.data = this.recorder?.addData(this.bytes(place, bytes));
    };
    this.pinnedPlaces.add({ address, bytes, place, fill });
    return place;
  }

  removePinned(address: number): void {
    this.recorder?.add({ op: "unplace", address });
    const pinned = existing(this.pinnedPlaces.find(address), `pinned memory at address ${address}`);
    this.pinnedPlaces.remove(pinned);
    this.removeBuffer(pinned.place - (pinned.address % LINE_BYTES));
  }

  bytes(address: number, length: number): Uint8Array {
    return this.device.memory.bytes(address, length);
  }

  launch(index: number, kernel: string, shape: LaunchShape, args: Buffer[]): void {
    const module = existing(this.modules[index], `module ${index}`);
    this.recorder?.add({
      op: "launch",
      module: index,
      kernel,
      ...shape,
      args: args.map((bytes) => bytes.toString("hex")),
    });
    const functional = !this.selector.isTimed(kernel);
    launchFitted(this.device.gpu, module, kernel, { ...shape, args, functional });
  }

  /** `supply` fills the region's bytes, without its gaps, when the copy's turn comes. */
  upload(to: Region, route: Route | undefined, supply: (packed: Uint8Array) => void): void {
    const operation = { op: "upload" as const, to, ...route, data: 0 };
    this.recorder?.add(operation);
    this.transfer("upload", to, route, () => {
      const packed = to.rows === 1 ? this.bytes(to.address, to.width) : new Uint8Array(sizeOf(to));
      supply(packed);
      if (to.rows > 1) this.unpack(to, packed);
      this.noteWritten(to);
      this.device.noteUpload(to.address, spanOf(to));
      if (this.recorder) operation.data = this.recorder.addData(packed);
    });
  }

  /** Brings a mirror up to date with what the host has changed. */
  update(to: Region, bytes: Uint8Array): void {
    const { recorder } = this;
    if (!recorder || !this.isPartWay) return this.upload(to, undefined, (present) => present.set(bytes));
    recorder.add({ op: "patch", to, before: recorder.addData(this.pack(to)), data: recorder.addData(bytes) });
    this.unpack(to, bytes);
    this.device.noteUpload(to.address, spanOf(to));
  }

  /** `take` may return a place in pinned memory, to have the bytes put there. */
  download(from: Region, route: Route | undefined, take: (packed: Uint8Array) => Region | void): void {
    const operation: OperationOf<"download"> = { op: "download", from, ...route, sha256: "" };
    this.recorder?.add(operation);
    this.transfer("download", from, route, () => {
      const packed = this.pack(from);
      if (this.recorder) operation.sha256 = sha256(packed);
      const into = take(packed);
      if (into) this.unpack((operation.into = into), packed);
    });
  }

  copy(to: Region, from: Region, stream: number): void {
    this.recorder?.add({ op: "copy", to, from, stream });
    this.device.enqueueMove(stream, 2 * sizeOf(to), () => {
      this.unpack(to, this.pack(from));
      this.noteWritten(to);
    });
  }

  fill(to: Region, { value, size }: Pattern, stream: number): void {
    this.recorder?.add({ op: "fill", to, value, size, stream });
    this.device.enqueueMove(stream, sizeOf(to), () => {
      for (let row = 0; row < to.rows; row++) fillWith({ value, size }, this.row(to, row));
      this.noteWritten(to);
    });
  }

  /** Returns the number of an event that follows what the stream has been given. */
  record(stream: number): number {
    this.recorder?.add({ op: "record", stream });
    return this.events.push(this.device.record(stream)) - 1;
  }

  wait(stream: number, event: number): void {
    this.recorder?.add({ op: "wait", stream, event });
    this.device.wait(stream, existing(this.events[event], `event ${event}`));
  }

  /** Keeps a stream from going on, and returns the number to release it by. */
  hold(stream: number): number {
    this.recorder?.add({ op: "hold", stream });
    return this.releases.push(this.device.hold(stream)) - 1;
  }

  release(hold: number): void {
    this.recorder?.add({ op: "release", hold });
    existing(this.releases[hold], `hold ${hold}`)();
  }

  secondsOf(event: number): number {
    return this.events[event].seconds!;
  }

  /** Whether an event has happened or, without one, whether everything has. */
  isDone(event?: number): boolean {
    return event === undefined ? this.device.isIdle : this.events[event].seconds !== undefined;
  }

  /** Until one of the events has happened, for at most so long. With no events, as far as the streams can go. */
  run(events: readonly number[], seconds?: number): void {
    this.recorder?.add({ op: "run", events, seconds });
    this.isPartWay = true;
    const awaited = events.map((event) => existing(this.events[event], `event ${event}`));
    if (!events.some((event) => this.isDone(event))) this.device.runUntil(awaited, seconds);
  }

  /** The program knows that the event has happened, so a replay must wait for it here. */
  noteSeen(event: number): void {
    this.run([event]);
  }

  synchronize(): void {
    this.recorder?.add({ op: "synchronize" });
    this.device.synchronize();
    this.isPartWay = false;
  }

  /** A region's bytes, without its gaps. They may be a view of the memory. */
  pack(region: Region): Uint8Array {
    if (region.rows === 1) return this.row(region, 0);
    const packed = new Uint8Array(sizeOf(region));
    for (let row = 0; row < region.rows; row++) packed.set(this.row(region, row), row * region.width);
    return packed;
  }

  private addBuffer(name: string, bytes: number): number {
    const buffer = this.device.allocate(name, "u8", bytes, { isCopied: false });
    this.buffers.set(buffer.address, buffer);
    return buffer.address;
  }

  private removeBuffer(address: number): void {
    const buffer = existing(this.buffers.get(address), `buffer at address ${address}`);
    this.onContents?.(address, buffer.length, true);
    this.device.free(buffer);
    this.buffers.delete(address);
  }

  private noteWritten({ address, width, rows, pitch }: Region): void {
    if (this.onContents)
      for (let row = 0; row < rows; row++) this.onContents(address + row * pitch, width, true);
  }

  private transfer(
    direction: Copy["direction"],
    region: Region,
    route: Route | undefined,
    perform: () => void,
  ): void {
    if (!route) return perform();
    this.device.enqueueCopy(
      route.stream,
      { direction, bytes: sizeOf(region), pinned: route.pinned },
      perform,
    );
  }

  private row({ address, pitch, width }: Region, row: number): Uint8Array {
    return this.bytes(address + row * pitch, width);
  }

  private unpack(region: Region, packed: Uint8Array): void {
    const { rows, width } = region;
    for (let row = 0; row < rows; row++)
      this.row(region, row).set(packed.subarray(row * width, (row + 1) * width));
  }
}

/** Pinned memory keeps its position within a cache line, so that accesses align and coalesce as they would. */
export const LINE_BYTES = 128;

/** ptxas does not go below this. */
const LEAST_REGISTERS = 16;

/** Counts from a compiler for another GPU may leave no room for a block. This GPU's would have spilled. */
export function registersThatFit(gpu: GpuDescription, registers: number, threads: number): number {
  const most = mostRegisters(gpu, threads);
  return most >= LEAST_REGISTERS ? Math.min(registers, most) : registers;
}

export function launchFitted(
  gpu: GpuDescription,
  module: Module,
  kernel: string,
  options: LaunchOptions & LaunchShape,
): void {
  const { block, functional } = options;
  const { registers } = module.kernel(kernel, { functional });
  const fitting = registersThatFit(gpu, registers, block[0] * block[1] * block[2]);
  module.launch(kernel, { ...options, maxRegisters: fitting < registers ? fitting : undefined });
}

/** Only a capture that has been edited can name what is not there. */
function existing<Item>(item: Item | undefined, what: string): Item {
  if (item === undefined) throw new InputError(`The capture is damaged: there is no ${what}.`);
  return item;
}

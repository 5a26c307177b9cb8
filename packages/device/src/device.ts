import {
  figuresOf,
  InputError,
  unknownName,
  type AddressRange,
  type InstructionProfile,
  type Measurements,
  type Policy,
  type Series,
  type Tally,
} from "@warplab/core/internal";
import { MemoryHierarchy } from "@warplab/memory";
import { DeviceMemory, loadModule } from "@warplab/ptx";
import { Arena } from "@warplab/structs";
import {
  bytesOf,
  ELEMENT_ARRAYS,
  elementsOf,
  elementTypeOf,
  type ArrayOf,
  type DeviceBuffer,
  type ElementArray,
  type ElementType,
  type ElementTypeOf,
} from "./buffers.js";
import type { Copy, Direction } from "./bus.js";
import { describeGpu } from "./describe.js";
import { domainOf } from "./domains.js";
import { EnergyMeter } from "./energy.js";
import type { GpuDescription } from "./gpus/preset.js";
import { HostCopies, type DeviceEvent } from "./host-copies.js";
import { KernelBuilds, type LoadOptions } from "./kernel-builds.js";
import { viewOfMemory } from "./memory-view.js";
import { Module, type ModuleHost } from "./module.js";
import { activityOf, measure, profile, tallyOf } from "./run/measure.js";
import { statsForPolicy } from "./run/policy-stats.js";
import { Runner, type Progress } from "./run/runner.js";
import { Sampler, type IntervalListener } from "./run/series.js";

export interface DeviceOptions {
  /** From `describeGpu`. The default is `gtx480`. */
  readonly gpu?: GpuDescription;
  readonly policies?: readonly Policy[];
  /** Used as well if none of `policies` picks warps. With no picker at all, the oldest ready warp issues. */
  readonly usual?: readonly Policy[];
  /** Results and instruction counts only, with no timing. */
  readonly functional?: boolean;
  /** Empty the caches before each launch. */
  readonly cold?: boolean;
  /** Throw `InstructionLimitReached` after so many warp instructions. */
  readonly maxInstructions?: number;
  /** False visits every cycle. That gives the same figures, slowly, and so checks the skipping. */
  readonly skipIdle?: boolean;
  /** Gathers statistics for each interval of so many cycles. `endSeries` gives them. */
  readonly interval?: number;
  /** Is given each interval's statistics soon after it ends. */
  readonly onInterval?: IntervalListener;
  /** Takes what kernels `printf`. The default is the console. */
  print?(text: string): void;
  /** Called every so often while kernels run. It may throw, to stop them. */
  onProgress?(progress: Progress): void;
}

export interface CopyOptions {
  readonly stream?: number;
  /** Where it starts in the buffer, in elements. */
  readonly offset?: number;
  /** By default it is. A copy of pageable memory is slower, and the host waits for it and for all that is queued. */
  readonly pinned?: boolean;
}

type Range = Pick<AddressRange, "address" | "bytes">;

function atRatedClocks(gpu: GpuDescription): GpuDescription {
  const { core, memory } = gpu.domains;
  return { ...gpu, clockMHz: core.ratedMHz, dram: { ...gpu.dram, clockMHz: memory.ratedMHz } };
}

/** The memory of the last device to be disposed of. Reusing it keeps a long series of runs small and fast. */
let spareMemory: DeviceMemory | undefined;

/** A simulated GPU, as host code sees it. Launches are queued, and run when the host reads, writes or waits. */
export class Device {
  readonly gpu: GpuDescription;
  readonly memory: DeviceMemory;
  private readonly allocated = new Map<string, DeviceBuffer & AddressRange>();
  private readonly arena: Arena;
  private readonly runner: Runner;
  private readonly notes = new Set<string>();
  private readonly host: ModuleHost;
  private readonly copies: HostCopies;
  private readonly meter: EnergyMeter;
  private caches!: MemoryHierarchy;
  /** Buffers that the host may have written since the last launch. */
  private readonly copied = new Set<DeviceBuffer>();
  private isDisposed = false;

  constructor(options: DeviceOptions = {}) {
    const { gpu = describeGpu(), policies = [], usual = [], functional = false, cold = false } = options;
    this.gpu = gpu;
    this.memory = spareMemory ?? new DeviceMemory();
    spareMemory = undefined;
    const arena = (this.arena = new Arena(this.memory.forModel));
    this.runner = new Runner({
      arena,
      description: gpu,
      domains: {
        core: domainOf(gpu.clockMHz, gpu.domains.core),
        memory: domainOf(gpu.dram.clockMHz, gpu.domains.memory),
      },
      onClocksChange: () => this.settleEnergy(),
      policies,
      usual,
      views: { buffers: { get: (name) => this.buffer(name) }, memory: viewOfMemory(gpu, this.memory) },
      createMemory: (hooks) => (this.caches = new MemoryHierarchy(arena, atRatedClocks(gpu), hooks, cold)),
      stats: (since) =>
        statsForPolicy(this.meter && { cycles: this.runner.busyCycles, ...this.tally(0) }, since, policies),
      skipIdle: options.skipIdle ?? true,
      maxInstructions: options.maxInstructions ?? Infinity,
      onProgress: options.onProgress,
    });
    this.copies = new HostCopies(this.runner, gpu, !functional);
    this.meter = new EnergyMeter(gpu);
    const print = options.print ?? ((text: string) => console.log(text.replace(/\n$/, "")));
    this.host = {
      runner: this.runner,
      gpu,
      functional,
      memory: this.memory,
      print,
      note: (text) => this.notes.add(text),
    };
    if (options.interval !== undefined) this.sample(options.interval, options.onInterval);
  }

  get buffers(): readonly DeviceBuffer[] {
    return [...this.allocated.values()];
  }

  /** A buffer of zeros. The caches take it to have been copied from the host, unless `isCopied` is false. */
  allocate<Type extends ElementType>(
    name: string,
    type: Type,
    length: number,
    { isCopied = true } = {},
  ): DeviceBuffer<Type> {
    if (this.allocated.has(name)) throw new InputError(`There is already a buffer named "${name}".`);
    if (!Object.hasOwn(ELEMENT_ARRAYS, type))
      throw new InputError(unknownName("type", type, Object.keys(ELEMENT_ARRAYS)));
    if (!Number.isSafeInteger(length) || length < 0) {
      throw new InputError(
        `Buffer "${name}" cannot have a length of ${length}. It must be a whole number, 0 or more.`,
      );
    }
    const bytes = length * ELEMENT_ARRAYS[type].BYTES_PER_ELEMENT;
    const address = this.memory.allocate(name, bytes);
    const contains = (other: number): boolean => other >= address && other < address + bytes;
    const buffer = { name, type, length, address, bytes, contains };
    this.allocated.set(name, buffer);
    this.copies.noteAllocation(buffer);
    if (isCopied) this.copied.add(buffer);
    return buffer;
  }

  /** A buffer with a copy of the data. */
  upload<Data extends ElementArray>(name: string, data: Data): DeviceBuffer<ElementTypeOf<Data>> {
    const buffer = this.allocate(name, elementTypeOf(data), data.length);
    this.write(buffer, data);
    return buffer as DeviceBuffer<ElementTypeOf<Data>>;
  }

  /**
   * Waits for the queued work, and then for a copy from pageable memory.
   * @param offset In elements.
   */
  write(buffer: DeviceBuffer, data: ElementArray, offset = 0): void {
    const range = this.rangeFor(buffer, data, offset);
    this.synchronize();
    this.memory.bytes(range.address, range.bytes).set(bytesOf(data));
    this.copies.copyNow({ direction: "upload", bytes: range.bytes, pinned: false });
    this.copied.add(buffer);
  }

  /** A copy of the buffer's contents, in pageable memory. */
  read<Type extends ElementType>(buffer: DeviceBuffer<Type>): ArrayOf<Type> {
    return elementsOf(buffer.type, bytesOf(this.view(buffer, { isDownload: true })).slice());
  }

  /**
   * The buffer itself, to fill or check in place. If more work follows, that is timed as a copy: an upload of
   * a new buffer, or a download of an old one. With `isDownload` it is timed as a download in any case.
   */
  view<Type extends ElementType>(buffer: DeviceBuffer<Type>, { isDownload = false } = {}): ArrayOf<Type> {
    this.synchronize();
    if (isDownload) this.copies.copyNow({ direction: "download", bytes: buffer.bytes, pinned: false });
    else this.copies.noteView(buffer);
    return elementsOf(buffer.type, this.memory.bytes(buffer.address, buffer.bytes));
  }

  /** Queues a copy to the buffer. `data` must stay as it is until the host has waited. */
  writeAsync(buffer: DeviceBuffer, data: ElementArray, options: CopyOptions = {}): void {
    this.copyAsync("upload", this.rangeFor(buffer, data, options.offset), options, (address, bytes) => {
      this.memory.bytes(address, bytes).set(bytesOf(data));
      this.noteUpload(address, bytes);
    });
  }

  /** Queues a copy from the buffer. It has filled `into` once the host has waited. */
  readAsync(buffer: DeviceBuffer, into: ElementArray, options: CopyOptions = {}): void {
    this.copyAsync("download", this.rangeFor(buffer, into, options.offset), options, (address, bytes) =>
      bytesOf(into).set(this.memory.bytes(address, bytes)),
    );
  }

  /** Queues an event, which happens when the stream has done all that it has been given so far. */
  record(stream = 0): DeviceEvent {
    return this.copies.record(stream);
  }

  /** What the stream is given from now on waits for the event. */
  wait(stream: number, event: DeviceEvent): void {
    this.copies.wait(stream, event);
  }

  /** What the stream is given from now on waits for the host, until that calls the function that this returns. */
  hold(stream: number): () => void {
    return this.copies.hold(stream);
  }

  free(buffer: DeviceBuffer): void {
    this.synchronize();
    this.memory.free(this.buffer(buffer.name).address);
    this.allocated.delete(buffer.name);
    this.copied.delete(buffer);
    this.copies.noteFree(buffer);
  }

  load(ptx: string, { file = "kernel.ptx", ...given }: LoadOptions = {}): Module {
    const loaded = loadModule(ptx, file, this.memory, this.gpu.computeCapability);
    return new Module(loaded, new KernelBuilds(loaded, { file, ...given }, this.gpu), this.host);
  }

  /** Queues a copy over the bus, for host code that moves the bytes itself in `perform`. */
  enqueueCopy(stream: number, copy: Copy, perform: () => void): void {
    this.copies.copy(stream, copy, perform);
  }

  /** The same for a copy or a fill within the GPU, which reads and writes so many bytes in all. */
  enqueueMove(stream: number, bytes: number, perform: () => void): void {
    this.copies.move(stream, bytes, perform);
  }

  /** Tells the caches of bytes that the host has put straight into `memory`. */
  noteUpload(address: number, bytes: number): void {
    if (!this.host.functional) this.caches.copiedFromHost(address, bytes);
  }

  /** No work is queued or under way. */
  get isIdle(): boolean {
    return !this.runner.hasWork;
  }

  /** Runs the queued launches and copies. */
  synchronize(): void {
    this.runUntil([]);
  }

  /** Runs them until one of the events has happened, for at most so long. The rest stay under way. */
  runUntil(events: readonly DeviceEvent[], mostSeconds = Infinity): void {
    if (this.isDisposed) throw new Error("The device has been disposed of.");
    if (this.isIdle) return;
    if (!this.host.functional)
      for (const { address, bytes } of this.copied) this.caches.copiedFromHost(address, bytes);
    this.copied.clear();
    this.copies.chargeViews();
    const isReached = (): boolean => events.some(({ seconds }) => seconds !== undefined);
    this.runner.run(isReached, this.runner.seconds + mostSeconds);
  }

  /** The figures of what has run so far. */
  measurements(): Measurements {
    const { tally, notes, ...counts } = this.measure();
    const caveats = this.host.functional ? [] : this.gpu.caveats;
    return { ...counts, stats: figuresOf(tally), notes: [...this.notes, ...notes, ...caveats] };
  }

  /** Ends the last interval, and gives the statistics of them all. Undefined without an `interval`, or once ended. */
  endSeries(): Series | undefined {
    const { sampler } = this.runner;
    if (!sampler) return undefined;
    this.runner.sampler = undefined;
    const { warpInstructions, threadInstructions, tally } = this.measure();
    return sampler.end({ warpInstructions, threadInstructions, ...tally });
  }

  /** What each instruction has cost so far. */
  profile(): InstructionProfile[] {
    return profile(this.runner);
  }

  /** Hands the memory on to the next device. Views of it must not be used again. */
  dispose(): void {
    if (this.isDisposed) return;
    this.isDisposed = true;
    this.arena.dispose();
    this.memory.reset();
    spareMemory = this.memory;
  }

  private measure(): ReturnType<typeof measure> {
    const measured = measure(this.runner);
    if (this.runner.seconds > 0) this.copies.bus.report(measured.tally);
    if (measured.cycles > 0) this.reportEnergy(measured.tally);
    return measured;
  }

  private tally(ago: number): Tally {
    const tally = tallyOf(this.runner, ago);
    this.copies.bus.report(tally);
    this.reportEnergy(tally);
    return tally;
  }

  private sample(interval: number, listener: IntervalListener | undefined): void {
    const { runner } = this;
    if (this.host.functional)
      throw new InputError("Statistics over time need timing, which a functional run does not simulate.");
    const source = {
      quantum: this.gpu.quantum,
      cycles: () => runner.busyCycles,
      idleCycles: () => runner.wallClock.idleCycles,
      tally: (ago: number) => this.tally(ago),
    };
    runner.sampler = new Sampler(source, interval, listener);
  }

  private reportEnergy(tally: Tally): void {
    this.meter.report(tally, activityOf(this.runner, tally), this.runner.engine.clocks);
  }

  private settleEnergy(): void {
    this.meter.settle(activityOf(this.runner), this.runner.engine.clocks);
  }

  private copyAsync(
    direction: Direction,
    { address, bytes }: Range,
    { stream = 0, pinned = true }: CopyOptions,
    move: (address: number, bytes: number) => void,
  ): void {
    this.enqueueCopy(stream, { direction, bytes, pinned }, () => move(address, bytes));
    if (!pinned) this.synchronize();
  }

  /** The part of a buffer that matches an array of the host's. */
  private rangeFor(buffer: DeviceBuffer, data: ElementArray, offset = 0): Range {
    const type = elementTypeOf(data);
    if (
      type !== buffer.type ||
      !Number.isInteger(offset) ||
      offset < 0 ||
      offset + data.length > buffer.length
    ) {
      throw new InputError(
        `Buffer "${buffer.name}" holds ${buffer.length} of ${buffer.type}, ` +
          `so it has no place for ${data.length} of ${type} at element ${offset}.`,
      );
    }
    return { address: buffer.address + offset * data.BYTES_PER_ELEMENT, bytes: data.byteLength };
  }

  private buffer(name: string): DeviceBuffer & AddressRange {
    const buffer = this.allocated.get(name);
    if (!buffer) throw new InputError(unknownName("buffer", name, [...this.allocated.keys()]));
    return buffer;
  }
}

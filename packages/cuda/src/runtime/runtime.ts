import { InputError } from "@warplab/core";
import type { Driver } from "../driver.js";
import { type Channel, IDLE, LEAVING, type Message } from "../program/channel.js";
import { RUNTIME_MAJORS } from "../program/executable.js";
import { AddressSpace } from "./address-space.js";
import { Contexts } from "./contexts.js";
import { CudaError } from "./errors.js";
import { Graphs } from "./graphs.js";
import { HostFunctions } from "./host-functions.js";
import { Limits } from "./limits.js";
import { Mirrors } from "./mirrors.js";
import { Modules } from "./modules.js";
import { Arguments, type Handler } from "./signature.js";
import { StreamCaptures } from "./stream-captures.js";
import { LEGACY_STREAM, Streams } from "./streams.js";
import { Textures } from "./textures.js";
import { Waits } from "./waits.js";

/** The handles cudaStreamLegacy and cudaStreamPerThread. */
const [LEGACY_HANDLE, PER_THREAD_HANDLE] = [1, 2];

/** No address in a program is so high. */
const FIRST_HANDLE = 2 ** 50;

interface HostThread {
  readonly id: number;
  lastError: number;
  /** The driver's stack of them. */
  readonly contexts: number[];
  ownStream?: number;
}

export interface RuntimeFunction {
  readonly name: string;
  readonly handler: Handler | undefined;
  /** The variant that `nvcc --default-stream per-thread` calls. */
  readonly perThread: boolean;
  /** The 2 of a name that ends in `_v2`, or 1. */
  readonly revision: number;
  /** The version of the runtime that it belongs to, or 0 if it is the driver's or a library's. */
  readonly major: number;
}

export interface Served {
  readonly symbols: readonly string[];
  find(symbol: string): Omit<RuntimeFunction, "major">;
}

/** The state of the CUDA runtime in one process. */
export class Runtime {
  readonly mirrors: Mirrors;
  readonly memory: AddressSpace;
  readonly modules: Modules;
  readonly streams: Streams;
  readonly limits: Limits;
  readonly contexts = new Contexts(this);
  readonly graphs = new Graphs(this);
  readonly textures = new Textures(this);
  readonly captures = new StreamCaptures(this);
  readonly waits = new Waits(this);
  readonly hostFunctions = new HostFunctions(this);
  served!: Served;
  /** The name of its file, once it has attached. */
  program = "";
  /** What kernels have printed and the program has not been given. */
  printed = "";
  /** The caller. */
  thread!: HostThread;
  called!: RuntimeFunction;
  /** By the addresses of their names. */
  private readonly functions = new Map<number, RuntimeFunction>();
  private lastHandle = FIRST_HANDLE;
  private readonly threads: HostThread[] = [];

  constructor(
    readonly channel: Channel,
    readonly driver: Driver,
    readonly notes: Set<string>,
  ) {
    this.mirrors = new Mirrors(channel, driver);
    this.memory = new AddressSpace(this);
    this.modules = new Modules(this);
    this.streams = new Streams(driver);
    this.limits = new Limits(driver.device.gpu);
  }

  /** Returns what the function returns to the program. */
  serve(message: Message): number {
    if (message.function === IDLE) return Number(this.waits.whileIdle());
    if (message.function === LEAVING) return (this.waits.forAll(), 0);
    const called = (this.called = this.functions.get(message.function) ?? this.learn(message.function));
    if (!called.handler) throw unsupported(called.name);
    this.thread = this.threads[message.thread] ??= { id: message.thread, lastError: 0, contexts: [] };
    if (called.major > 0 && !called.name.startsWith("__cudaRegister")) this.contexts.useForRuntime();
    try {
      return called.handler(new Arguments(this, message.words)) ?? 0;
    } catch (error) {
      if (!(error instanceof CudaError)) throw error;
      if (called.major > 0) this.thread.lastError = error.code;
      return error.code;
    }
  }

  /** For a call that cannot go on yet. */
  serveOtherThreads(): void {
    const { thread, called } = this;
    this.channel.letOthersCall(thread.id, (message) => this.serve(message));
    [this.thread, this.called] = [thread, called];
  }

  /** The function that is being served has the arguments of CUDA 13, such as a `cudaMemLocation` for a device's number. */
  get isRevised(): boolean {
    return this.called.major >= 13 || this.called.revision > 1;
  }

  stream(handle: number): number {
    if (handle === PER_THREAD_HANDLE || (handle === 0 && this.called.perThread))
      return (this.thread.ownStream ??= this.streams.create({ flags: 0, implicit: true }));
    return handle <= LEGACY_HANDLE ? LEGACY_STREAM : this.streams.known(handle);
  }

  newHandle(): number {
    return (this.lastHandle += 16);
  }

  reset(): void {
    this.waits.forAll();
    for (const part of [this.memory, this.streams, this.modules, this.limits, this.graphs, this.textures])
      part.reset();
  }

  handOverPrinted(): void {
    if (this.printed) this.channel.print(this.printed);
    this.printed = "";
  }

  /** A name starts with two digits for its `major`. */
  private learn(address: number): RuntimeFunction {
    const text = this.channel.readString(address);
    const found = { ...this.served.find(text.slice(2)), major: Number(text.slice(0, 2)) };
    if (found.major > 0 && !RUNTIME_MAJORS.includes(found.major))
      throw new InputError(
        `${this.program} holds the runtime of an old CUDA. Build it with CUDA ${RUNTIME_MAJORS.join(" or ")}.`,
      );
    this.functions.set(address, found);
    return found;
  }
}

export function unsupported(what: string): InputError {
  return new InputError(
    `The program uses ${what}, which the simulated CUDA runtime lacks. ` +
      `Build a variant of the program without it; @warplab/core/docs/cuda-programs.md lists what is covered.`,
  );
}

import { InputError, unknownName, volume, WARP_SIZE, type Residency } from "@warplab/core/internal";
import type { CompiledKernel, DeviceMemory, PtxModule } from "@warplab/ptx";
import { packArguments, type Argument } from "./arguments.js";
import { ELEMENT_ARRAYS, type DeviceBuffer, type ElementType } from "./buffers.js";
import { CACHE_CONFIGS, type CachePreference } from "./carve-out.js";
import type { GpuDescription } from "./gpus/preset.js";
import type { KernelBuilds } from "./kernel-builds.js";
import { barriersOf, mostRegisters, residencyOf } from "./occupancy.js";
import { checkShape, type Extent } from "./shape.js";
import type { Runner } from "./run/runner.js";

/** Tasks are numbered in 31 bits. */
const MAX_TASKS = 2 ** 31 - 1;
const USUAL_HEAP_BYTES = 2 ** 23;
const ONE_BLOCK = [1, 1, 1] as const;

export interface LaunchOptions extends CachePreference {
  readonly grid: Extent;
  readonly block: Extent;
  /** Blocks that run at the same time, and can reach one another's shared memory. */
  readonly cluster?: Extent;
  /** All its blocks run at once, so that they can wait for one another, as in `this_grid().sync()`. */
  readonly cooperative?: boolean;
  readonly args?: readonly Argument[];
  /** Dynamic shared memory for each block. */
  readonly sharedBytes?: number;
  /** Launches of one stream keep their order, and those of different streams may overlap. */
  readonly stream?: number;
  /** Registers for each thread. A kernel that needs more spills the rest; one that needs fewer is still charged. */
  readonly maxRegisters?: number;
  /** CUDA's limit on a thread's stack, 1024 by default. Only a kernel that can recurse needs more. */
  readonly stackBytes?: number;
  /** The room for `malloc` within kernels, 8 MiB by default. The first launch that needs it settles it. */
  readonly heapBytes?: number;
  /** No thread depends on which warp or block it is in, so a policy may hand their work out in any way. */
  readonly independentTasks?: boolean;
  /** Run this launch without timing. */
  readonly functional?: boolean;
}

/** What a module needs of its device. */
export interface ModuleHost {
  readonly runner: Runner;
  readonly gpu: GpuDescription;
  readonly functional: boolean;
  readonly memory: DeviceMemory;
  print(text: string): void;
  note(text: string): void;
}

/** PTX that has been loaded on a device. A kernel is compiled when it is first launched. */
export class Module {
  /** Queued launches of one shape share theirs. */
  private readonly residencies = new Map<CompiledKernel, Map<string, Residency>>();

  constructor(
    private readonly ptx: PtxModule,
    private readonly builds: KernelBuilds,
    private readonly host: ModuleHost,
  ) {}

  get kernelNames(): readonly string[] {
    return this.ptx.kernelNames;
  }

  get symbolNames(): readonly string[] {
    return this.ptx.symbolNames;
  }

  /** A `__constant__` or `__device__` variable, as an array of that type. */
  symbol<Type extends ElementType>(name: string, type: Type): DeviceBuffer<Type> {
    const { address, bytes } = this.ptx.symbol(name);
    const size = ELEMENT_ARRAYS[type].BYTES_PER_ELEMENT;
    const length = Math.floor(bytes / size);
    return { name, type, length, address, bytes: length * size };
  }

  /** The kernel as a launch with these options would run it. */
  kernel(name: string, options: Pick<LaunchOptions, "maxRegisters" | "functional"> = {}): CompiledKernel {
    return this.built(name, options);
  }

  /** The bytes of constant memory that the kernel's module takes. */
  constantBytes(kernel: string): number {
    return this.ptx.requestsOf(kernel).constantBytes;
  }

  /** Queues a launch. It runs when the host next waits for the device. */
  launch(name: string, options: LaunchOptions): void {
    const { runner, print, note } = this.host;
    const {
      args = [],
      sharedBytes = 0,
      stream = 0,
      independentTasks = false,
      maxRegisters = 0,
      stackBytes = 0,
      heapBytes = USUAL_HEAP_BYTES,
      cooperative = false,
    } = options;
    for (const [key, value] of Object.entries({ sharedBytes, stream, maxRegisters, stackBytes, heapBytes })) {
      if (Number.isSafeInteger(value) && value >= 0) continue;
      throw new InputError(`Kernel ${name}: ${key} is ${value}. It must be a whole number, 0 or more.`);
    }
    const kernel = this.fitted(name, options);
    const { grid, block, cluster } = checkShape(kernel, options, this.host.gpu);
    if (independentTasks) checkIndependent(kernel, sharedBytes, [...grid, ...block]);
    const gpu = runner.description;
    const packed = packArguments(kernel, args);
    const residency = this.residency(kernel, volume(block), options);
    if (cooperative && volume(grid) > gpu.sms * residency.blocksPerSm)
      throw new InputError(
        `Kernel ${name}: a cooperative launch needs room for all its ${volume(grid)} blocks, and this GPU holds ${gpu.sms * residency.blocksPerSm}.`,
      );
    if (kernel.usesHeap) this.host.memory.provideKernelHeap(heapBytes);
    // Spreading one object into both leaves V8 more garbage for each launch.
    const request = {
      kernel,
      grid,
      block,
      cluster: cluster ?? ONE_BLOCK,
      dynamicSharedBytes: sharedBytes,
      residency,
      stream,
      independentTasks,
      open: (): ReturnType<CompiledKernel["bind"]> =>
        kernel.bind({
          grid,
          block,
          cluster,
          cooperative,
          dynamicSharedBytes: sharedBytes,
          args: packed,
          gpu,
          print,
          note,
        }),
    };
    runner.enqueue(request, this.host.functional || options.functional === true);
  }

  private residency(kernel: CompiledKernel, threads: number, options: LaunchOptions): Residency {
    const { sharedBytes = 0, carveOut, cacheConfig } = options;
    const known = this.residencies.get(kernel) ?? new Map<string, Residency>();
    const key = `${threads} ${sharedBytes} ${carveOut} ${cacheConfig}`;
    if (!known.has(key)) {
      checkPreference(kernel.name, options);
      const size = { threads, registers: kernel.registers, sharedBytes: kernel.sharedBytes + sharedBytes };
      const block = { ...size, barriers: barriersOf(kernel), carveOut, cacheConfig };
      this.residencies.set(kernel, known.set(key, residencyOf(this.host.gpu, kernel.name, block)));
    }
    return known.get(key)!;
  }

  private built(
    name: string,
    options: Pick<LaunchOptions, "maxRegisters" | "functional">,
    recursionBytes?: number,
  ): CompiledKernel {
    const timing = !(this.host.functional || options.functional);
    const build = { maxRegisters: options.maxRegisters, recursionBytes, timing };
    return this.builds.get(name, build, this.host.runner.codeNeeds);
  }

  /** Where nobody has said how many registers a kernel has, a block must not be refused for our estimate. */
  private fitted(name: string, options: LaunchOptions): CompiledKernel {
    const usual = this.built(name, options);
    const { stackBytes } = options;
    const recursionBytes =
      stackBytes && usual.canRecurse ? roomForRecursion(this.host.gpu, options, stackBytes) : undefined;
    const kernel = recursionBytes ? this.built(name, options, recursionBytes) : usual;
    if (options.maxRegisters || this.builds.hasGivenRegisters(name)) return kernel;
    const threads = sizeOf(options.block);
    const most = mostRegisters(this.host.gpu, threads);
    const canFit =
      threads <= this.host.runner.description.maxThreadsPerBlock && most >= LEAST_FITTED_REGISTERS;
    return canFit && kernel.registers > most
      ? this.built(name, { ...options, maxRegisters: most }, recursionBytes)
      : kernel;
  }
}

/** ptxas does not go below this to meet a launch bound. */
const LEAST_FITTED_REGISTERS = 16;

const ALL_STACKS_BYTES = 2 ** 31;

const sizeOf = (extent: Extent): number => [extent].flat().reduce((product, size) => product * size, 1);

/**
 * Our frames are not ptxas's, so the limit is at least doubled.
 * Programs set it generously, and it is halved until the stacks of all resident threads fit in memory.
 */
function roomForRecursion({ sms, sm }: GpuDescription, options: LaunchOptions, limit: number): number {
  const warps = Math.min(sms * sm.warps, sizeOf(options.grid) * Math.ceil(sizeOf(options.block) / WARP_SIZE));
  let bytes = 2 ** Math.ceil(Math.log2(2 * limit));
  while (bytes * warps * WARP_SIZE > ALL_STACKS_BYTES) bytes /= 2;
  return bytes;
}

function checkPreference(kernel: string, { carveOut = 0, cacheConfig = "none" }: CachePreference): void {
  if (!(Number.isInteger(carveOut) && carveOut >= 0 && carveOut <= 100))
    throw new InputError(
      `Kernel ${kernel}: carveOut is ${carveOut}. It must be a whole number from 0 to 100.`,
    );
  if (!CACHE_CONFIGS.includes(cacheConfig))
    throw new InputError(
      `Kernel ${kernel}: ${unknownName("cacheConfig", String(cacheConfig), CACHE_CONFIGS)}`,
    );
}

function checkIndependent(
  kernel: CompiledKernel,
  dynamicSharedBytes: number,
  extents: readonly number[],
): void {
  const cooperation = kernel.instructions.find(({ kind }) =>
    ["barrier", "collective", "asyncTransfer"].includes(kind),
  );
  if (cooperation || kernel.sharedBytes + dynamicSharedBytes > 0) {
    const cause = cooperation
      ? `${cooperation.opcode} at ${kernel.file}:${cooperation.line}`
      : "shared memory";
    throw new InputError(
      `Kernel ${kernel.name}: its threads are not independent tasks, since it uses ${cause}.`,
    );
  }
  if (extents.reduce((product, size) => product * size) > MAX_TASKS) {
    throw new InputError(`Kernel ${kernel.name}: a launch has at most ${MAX_TASKS} independent tasks.`);
  }
}

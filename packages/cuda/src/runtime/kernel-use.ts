// What a registered kernel takes of an SM, with the attributes that the program has set for it.
import { type Occupancy, WARP_SIZE } from "@warplab/core/internal";
import {
  barriersOf,
  CACHE_CONFIGS,
  type CachePreference,
  type GpuDescription,
  type Module,
  mostSharedBytes,
  occupancyOf,
} from "@warplab/device";
import { registersThatFit } from "../driver.js";
import { check } from "./errors.js";
import type { LoadedModule, RegisteredKernel } from "./modules.js";
import { DEFAULT_SHARED_BYTES } from "./properties.js";
import type { Runtime } from "./runtime.js";

export class KernelUse {
  readonly name: string;
  readonly loaded: LoadedModule;
  readonly code: ReturnType<Module["kernel"]>;
  readonly gpu: GpuDescription;
  private readonly deviceCacheConfig: number;

  constructor(
    { modules, driver }: Runtime,
    readonly registered: RegisteredKernel,
  ) {
    this.name = modules.nameOf(registered);
    this.loaded = modules.load(registered);
    this.code = this.loaded.module.kernel(this.name);
    this.gpu = driver.device.gpu;
    this.deviceCacheConfig = modules.cacheConfig;
  }

  /** ptxas knows which local arrays it has moved to registers, and how large it has made the frame for spills. */
  get localBytes(): number {
    const reported = this.loaded.report?.kernels[this.name];
    return reported?.registers === this.code.registers ? reported.localBytes : this.code.localBytes;
  }

  get dynamicSharedLimit(): number {
    const limit = Math.min(DEFAULT_SHARED_BYTES, mostSharedBytes(this.gpu));
    return this.registered.maxDynamicSharedBytes ?? Math.max(0, limit - this.code.sharedBytes);
  }

  get mostThreads(): number {
    let threads = this.allowedThreads;
    while (threads > 0 && this.blocksPerSm(threads, 0) === 0) threads -= WARP_SIZE;
    return Math.max(threads, 0);
  }

  preference(carveOut = this.registered.carveOut): CachePreference {
    const config = this.registered.cacheConfig || this.deviceCacheConfig;
    return { carveOut, cacheConfig: config === 0 ? undefined : CACHE_CONFIGS[config] };
  }

  blocksPerSm(threads: number, sharedBytes: number): number {
    if (threads > this.allowedThreads || sharedBytes > this.dynamicSharedLimit) return 0;
    return this.occupancy(threads, sharedBytes).blocksPerSm;
  }

  /** As on hardware, what the system reserves for each block is not taken off, so fewer blocks may fit with so much. */
  availableSharedBytes(blocks: number, threads: number): number {
    check(blocks > 0 && threads > 0 && this.blocksPerSm(threads, 0) >= blocks);
    if (blocks === 1) return this.dynamicSharedLimit;
    const { sharedUnit } = this.gpu.sm;
    const { usable } = this.occupancy(threads, 0);
    const each = Math.floor(usable.sharedBytes / blocks / sharedUnit) * sharedUnit;
    return Math.min(this.dynamicSharedLimit, each - this.code.sharedBytes);
  }

  private get allowedThreads(): number {
    return Math.min(this.gpu.maxThreadsPerBlock, this.code.maxThreads ?? Infinity);
  }

  private occupancy(threads: number, sharedBytes: number): Occupancy {
    const { code, gpu } = this;
    return occupancyOf(gpu, {
      threads,
      registers: this.loaded.report?.isExact
        ? code.registers
        : registersThatFit(gpu, code.registers, threads),
      sharedBytes: code.sharedBytes + sharedBytes,
      barriers: barriersOf(code),
      ...this.preference(),
    });
  }
}

// A launch's configuration: how a program passes it, and whether the GPU takes it.
import { type Dim3, volume } from "@warplab/core/internal";
import { clusterProblem } from "@warplab/device";
import { wordAt } from "../program/channel.js";
import { check, type ErrorName } from "../runtime/errors.js";
import type { KernelUse } from "../runtime/kernel-use.js";
import { BLOCK_LIMITS, GRID_LIMITS } from "../runtime/properties.js";
import { type Arguments, dim3At, struct } from "../runtime/signature.js";

/** cudaLaunchConfig_t, which is also the driver's CUlaunchConfig, and the cudaLaunchAttribute that it lists. */
const Config = {
  grid: 0,
  block: 12,
  sharedBytes: 24,
  stream: 32,
  attributes: 40,
  attributeCount: 48,
  bytes: 56,
} as const;
const Attribute = { value: 8, bytes: 72 } as const;
const [COOPERATIVE, CLUSTER_DIMENSION, LAUNCH_CARVEOUT] = [2, 4, 14];
export const DEFAULT_CARVEOUT = -1;
/** A kernel must opt in to larger clusters. */
const PORTABLE_CLUSTER_BLOCKS = 8;

export interface Configuration {
  readonly grid: Dim3;
  readonly block: Dim3;
  readonly sharedBytes: number;
  readonly streamHandle: number;
  isCooperative?: boolean;
  /** These two stand in place of the kernel's own. */
  carveOut?: number;
  cluster?: Dim3;
}

export function carveOutOf(value: number): number | undefined {
  check(value >= DEFAULT_CARVEOUT && value <= 100);
  return value === DEFAULT_CARVEOUT ? undefined : value;
}

export function launchConfig(args: Arguments): Configuration {
  const fields = struct(Config.bytes)(args);
  const config: Configuration = {
    grid: dim3At(fields, Config.grid),
    block: dim3At(fields, Config.block),
    sharedBytes: fields.readUInt32LE(Config.sharedBytes),
    streamHandle: wordAt(fields, Config.stream),
  };
  for (let index = 0; index < fields.readUInt32LE(Config.attributeCount); index++) {
    const address = wordAt(fields, Config.attributes) + index * Attribute.bytes;
    const attribute = args.runtime.channel.read(address, Attribute.bytes);
    const [id, value] = [attribute.readInt32LE(0), dim3At(attribute, Attribute.value)];
    if (id === COOPERATIVE) config.isCooperative = value[0] !== 0;
    if (id === CLUSTER_DIMENSION && value.some((size) => size > 0)) config.cluster = value;
    if (id === LAUNCH_CARVEOUT) config.carveOut = carveOutOf(attribute.readInt32LE(Attribute.value));
  }
  return config;
}

export function clusterOf({ code, registered }: KernelUse, given?: Dim3): Dim3 | undefined {
  return given ?? code.requiredCluster ?? registered.cluster;
}

export function mostClusterBlocks({ registered }: KernelUse): number {
  return registered.allowsLargeClusters ? Infinity : PORTABLE_CLUSTER_BLOCKS;
}

export function takesCluster(kernel: KernelUse, grid: Dim3, cluster: Dim3 | undefined): boolean {
  if (cluster && (volume(cluster) === 0 || volume(cluster) > mostClusterBlocks(kernel))) return false;
  return clusterProblem(kernel.gpu, kernel.code, grid, cluster) === undefined;
}

export function whyRefused(
  kernel: KernelUse,
  { grid, block, sharedBytes, cluster, isCooperative }: Configuration,
  runtimeMajor: number,
): ErrorName | undefined {
  const { maxThreads = Infinity, requiredBlock = block } = kernel.code;
  const threads = volume(block);
  const isPossible =
    threads <= kernel.gpu.maxThreadsPerBlock &&
    grid.every((size, axis) => size > 0 && size <= GRID_LIMITS[axis]) &&
    block.every((size, axis) => size > 0 && size <= BLOCK_LIMITS[axis]);
  if (!isPossible) return runtimeMajor !== 12 ? "cudaErrorInvalidValue" : "cudaErrorInvalidConfiguration";
  const isAllowed = threads <= maxThreads && block.every((size, axis) => size === requiredBlock[axis]);
  if (!isAllowed || sharedBytes > kernel.dynamicSharedLimit) return "cudaErrorInvalidValue";
  if (!takesCluster(kernel, grid, clusterOf(kernel, cluster))) return "cudaErrorInvalidClusterSize";
  const room = kernel.gpu.sms * kernel.blocksPerSm(threads, sharedBytes);
  if (room === 0) return "cudaErrorLaunchOutOfResources";
  return isCooperative && volume(grid) > room ? "cudaErrorCooperativeLaunchTooLarge" : undefined;
}

// A kernel's attributes, and the occupancy that they give.
import { type Dim3, volume } from "@warplab/core/internal";
import { CACHE_CONFIGS, clustersThatFit, mostSharedBytes } from "@warplab/device";
import { wordBytes } from "../program/channel.js";
import { check } from "../runtime/errors.js";
import type { KernelUse } from "../runtime/kernel-use.js";
import type { Runtime } from "../runtime/runtime.js";
import {
  type Arguments,
  type Calls,
  ignored,
  int,
  kernel,
  type Output,
  output,
  takes,
  word,
} from "../runtime/signature.js";
import {
  carveOutOf,
  clusterOf,
  type Configuration,
  DEFAULT_CARVEOUT,
  launchConfig,
  mostClusterBlocks,
  takesCluster,
} from "./launch-config.js";

/** cudaFuncAttribute */
const Attribute = {
  maxDynamicShared: 8,
  carveOut: 9,
  clusterWidth: 11,
  largeClusters: 14,
  last: 15,
} as const;
const FUNCTION_ATTRIBUTES_BYTES = 144;
const OCCUPANCY_FLAGS = 1;

function cacheConfig(args: Arguments): number {
  const value = int(args);
  check(value in CACHE_CONFIGS);
  return value;
}

/** In the order of the driver's CUfunction_attribute. */
export function attributesOf(used: KernelUse): Record<string, number> {
  const { code, loaded, registered } = used;
  const [clusterWidth, clusterHeight, clusterDepth] = clusterOf(used) ?? [0, 0, 0];
  return {
    mostThreads: used.mostThreads,
    sharedBytes: code.sharedBytes,
    constantBytes: loaded.module.constantBytes(used.name),
    localBytes: used.localBytes,
    registers: code.registers,
    ptxVersion: loaded.architecture,
    binaryVersion: Math.max(loaded.architecture, used.gpu.computeCapability),
    cacheMode: 0,
    dynamicSharedLimit: used.dynamicSharedLimit,
    carveOut: registered.carveOut ?? DEFAULT_CARVEOUT,
    needsCluster: Number(code.needsCluster ?? false),
    clusterWidth,
    clusterHeight,
    clusterDepth,
    allowsLargeClusters: Number(registered.allowsLargeClusters ?? false),
    clusterPolicy: 0,
  };
}

/** A cudaFuncAttributes, which has the three sizes first and the last two the other way round. */
function attributesStruct(used: KernelUse): Buffer {
  const { sharedBytes, constantBytes, localBytes, allowsLargeClusters, ...others } = attributesOf(used);
  const numbers = Int32Array.of(...Object.values(others), allowsLargeClusters);
  return Buffer.concat(
    [wordBytes(sharedBytes, constantBytes, localBytes), new Uint8Array(numbers.buffer)],
    FUNCTION_ATTRIBUTES_BYTES,
  );
}

function setAttribute({ registered, code, gpu }: KernelUse, attribute: number, value: number): void {
  check(attribute >= Attribute.maxDynamicShared && attribute <= Attribute.last);
  const axis = attribute - Attribute.clusterWidth;
  if (attribute === Attribute.maxDynamicShared) {
    check(value >= 0 && value + code.sharedBytes <= mostSharedBytes(gpu));
    registered.maxDynamicSharedBytes = value;
  } else if (attribute === Attribute.carveOut) {
    registered.carveOut = carveOutOf(value);
  } else if (attribute === Attribute.largeClusters) {
    registered.allowsLargeClusters = value !== 0;
  } else if (axis >= 0 && axis < 3) {
    check(value >= 0);
    const [x, y, z] = (registered.cluster ?? [0, 0, 0]).with(axis, value);
    registered.cluster = x + y + z > 0 ? [x, y, z] : undefined;
  }
}

function occupancy(blocks: Output, used: KernelUse, threads: number, sharedBytes: number, flags = 0): void {
  check(threads > 0 && (flags & ~OCCUPANCY_FLAGS) === 0);
  blocks.int(used.blocksPerSm(threads, sharedBytes));
}

function activeClusters(used: KernelUse, { block, sharedBytes }: Configuration, cluster: Dim3): number {
  return clustersThatFit(used.gpu, volume(cluster), used.blocksPerSm(volume(block), sharedBytes));
}

export function kernelCalls({ modules }: Runtime): Calls {
  return {
    cudaFuncGetAttributes: takes([output, kernel], (attributes, used) =>
      attributes.bytes(attributesStruct(used)),
    ),
    cudaFuncSetAttribute: takes([kernel, int, int], setAttribute),
    cudaFuncSetCacheConfig: takes(
      [kernel, cacheConfig],
      ({ registered }, config) => void (registered.cacheConfig = config),
    ),
    cudaDeviceSetCacheConfig: takes([cacheConfig], (config) => void (modules.cacheConfig = config)),
    cudaDeviceGetCacheConfig: takes([output], (config) => config.int(modules.cacheConfig)),
    cudaFuncSetSharedMemConfig: ignored,
    cudaOccupancyMaxActiveBlocksPerMultiprocessor: takes([output, kernel, int, word], occupancy),
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags: takes(
      [output, kernel, int, word, int],
      occupancy,
    ),
    cudaOccupancyAvailableDynamicSMemPerBlock: takes(
      [output, kernel, int, int],
      (available, used, blocks, threads) => available.words(used.availableSharedBytes(blocks, threads)),
    ),
    cudaOccupancyMaxActiveClusters: takes([output, kernel, launchConfig], (count, used, config) => {
      const cluster = clusterOf(used, config.cluster);
      check(cluster && takesCluster(used, config.grid, cluster), "cudaErrorInvalidClusterSize");
      count.int(activeClusters(used, config, cluster));
    }),
    cudaOccupancyMaxPotentialClusterSize: takes([output, kernel, launchConfig], (size, used, config) => {
      let blocks = Math.min(mostClusterBlocks(used), used.gpu.sms);
      while (blocks > 0 && activeClusters(used, config, [blocks, 1, 1]) === 0) blocks--;
      size.int(used.code.requiredCluster ? volume(used.code.requiredCluster) : blocks);
    }),
  };
}

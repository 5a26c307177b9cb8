export { InstructionLimitReached } from "@warplab/core/internal";
export type { Progress } from "./run/runner.js";
export {
  ADDRESS_MODES,
  CHANNEL_KINDS,
  encodeTensorMap,
  encodeTexture,
  levelOf,
  rowBytes,
  type Texture,
  TEXTURE_BYTES,
  FILLS,
  L2_PROMOTIONS,
  SWIZZLES,
  TENSOR_TYPES,
  type TensorMap,
  tensorMapProblem,
} from "@warplab/ptx";
export type { Argument, Field, TensorMapField } from "./arguments.js";
export {
  ELEMENT_ARRAYS,
  elementsOf,
  type ArrayOf,
  type DeviceBuffer,
  type ElementArray,
  type ElementType,
} from "./buffers.js";
export type { Copy } from "./bus.js";
export { CACHE_CONFIGS, type CachePreference } from "./carve-out.js";
export { describeGpu } from "./describe.js";
export { Device, type CopyOptions, type DeviceOptions } from "./device.js";
export { ENERGY_PARTS } from "./energy.js";
export type { DeviceEvent } from "./host-copies.js";
export { readGpgpusimConfig } from "./gpgpusim/config.js";
export { GPUS } from "./gpus/index.js";
export { gpuDescription, type GpuDescription } from "./gpus/preset.js";
export type { LoadOptions } from "./kernel-builds.js";
export type { LaunchOptions, Module } from "./module.js";
export { barriersOf, mostRegisters, mostSharedBytes, occupancyOf, type BlockSize } from "./occupancy.js";
export { readPtxasOptions } from "./ptxas-options.js";
export { askPtxas, type PtxasReport } from "./ptxas-report.js";
export { clusterProblem, clustersThatFit } from "./run/transfers/placement.js";
export { STATS } from "./stats.js";
export { coordinates, quoteInstruction } from "./run/whereabouts.js";

// The simulated GPU as cudaGetDeviceProperties and cudaDeviceGetAttribute describe it.
import { WARP_SIZE } from "@warplab/core";
import { type GpuDescription, mostSharedBytes } from "@warplab/device";
import { DEVICE_SPACE_END } from "./address-space.js";

export const BLOCK_LIMITS = [1024, 1024, 64];
export const GRID_LIMITS = [2 ** 31 - 1, 65535, 65535];
/** What a block may use unless its kernel asks for more. */
export const DEFAULT_SHARED_BYTES = 49152;
const NAME_BYTES = 256;
const TOTAL_MEMORY_OFFSET = 288;
const STRUCT_BYTES: Record<number, number> = { 12: 1032, 13: 1008 };
const LAST_ATTRIBUTE = 160;

/** Its cudaDeviceAttr, and its offsets in the cudaDeviceProp of CUDA 12 and 13; 0 where that has no such field. */
type Property = readonly [attribute: number, offset12: number, offset13: number, value: number];

/** What is not here is 0, which also says that features such as peer access are missing. */
function propertiesOf(gpu: GpuDescription): Record<string, Property> {
  return {
    sharedMemPerBlock: [8, 296, 296, Math.min(DEFAULT_SHARED_BYTES, mostSharedBytes(gpu))],
    regsPerBlock: [12, 304, 304, gpu.sm.registers],
    warpSize: [10, 308, 308, WARP_SIZE],
    memPitch: [11, 312, 312, 2 ** 31 - 1],
    maxThreadsPerBlock: [1, 320, 320, gpu.maxThreadsPerBlock],
    maxThreadsDimX: [2, 324, 324, BLOCK_LIMITS[0]],
    maxThreadsDimY: [3, 328, 328, BLOCK_LIMITS[1]],
    maxThreadsDimZ: [4, 332, 332, BLOCK_LIMITS[2]],
    maxGridSizeX: [5, 336, 336, GRID_LIMITS[0]],
    maxGridSizeY: [6, 340, 340, GRID_LIMITS[1]],
    maxGridSizeZ: [7, 344, 344, GRID_LIMITS[2]],
    clockRate: [13, 348, 0, gpu.clockMHz * 1000],
    totalConstMem: [9, 352, 352, 65536],
    major: [75, 360, 360, Math.floor(gpu.computeCapability / 10)],
    minor: [76, 364, 364, gpu.computeCapability % 10],
    textureAlignment: [14, 368, 368, 512],
    texturePitchAlignment: [51, 376, 376, 32],
    deviceOverlap: [15, 384, 0, 1],
    multiProcessorCount: [16, 388, 384, gpu.sms],
    canMapHostMemory: [19, 400, 392, 1],
    maxTexture1D: [21, 408, 396, 2 ** 17],
    maxTexture2DWidth: [22, 420, 404, 2 ** 17],
    maxTexture2DHeight: [23, 424, 408, 2 ** 16],
    maxTexture3DWidth: [24, 456, 440, 2 ** 14],
    maxTexture3DHeight: [25, 460, 444, 2 ** 14],
    maxTexture3DDepth: [26, 464, 448, 2 ** 14],
    concurrentKernels: [31, 576, 560, 1],
    asyncEngineCount: [40, 600, 584, gpu.bus.copyEngines],
    unifiedAddressing: [41, 604, 588, 1],
    memoryClockRate: [36, 608, 0, gpu.dram.clockMHz * 1000],
    // Programs take the bus to move data twice a clock.
    memoryBusWidth: [37, 612, 592, (gpu.dram.channels * gpu.dram.bytesPerClock * 8) / 2],
    l2CacheSize: [38, 616, 596, gpu.l2.bytes],
    maxThreadsPerMultiProcessor: [39, 624, 604, gpu.sm.warps * WARP_SIZE],
    streamPrioritiesSupported: [78, 628, 608, 1],
    globalL1CacheSupported: [79, 632, 612, 1],
    localL1CacheSupported: [80, 636, 616, 1],
    sharedMemPerMultiprocessor: [81, 640, 624, gpu.sm.sharedBytes],
    regsPerMultiprocessor: [82, 648, 632, gpu.sm.registers],
    managedMemory: [83, 652, 636, 1],
    cooperativeLaunch: [95, 684, 668, 1],
    sharedMemPerBlockOptin: [97, 696, 672, mostSharedBytes(gpu)],
    maxBlocksPerMultiProcessor: [106, 712, 688, gpu.sm.blocks],
    reservedSharedMemPerBlock: [111, 720, 696, gpu.sm.sharedReserved],
    hostRegisterSupported: [99, 728, 704, 1],
    memoryPoolsSupported: [115, 744, 720, 1],
    clusterLaunch: [120, 772, 748, Number(gpu.computeCapability >= 90)],
  };
}

export const deviceName = (gpu: GpuDescription): string => `warplab ${gpu.name}`;

export function deviceProperties(gpu: GpuDescription, runtimeMajor: number): Buffer {
  const struct = Buffer.alloc(STRUCT_BYTES[runtimeMajor]);
  struct.write(deviceName(gpu), 0, NAME_BYTES - 1);
  struct.writeBigUInt64LE(BigInt(DEVICE_SPACE_END), TOTAL_MEMORY_OFFSET);
  for (const [, offset12, offset13, value] of Object.values(propertiesOf(gpu))) {
    const offset = runtimeMajor === 12 ? offset12 : offset13;
    if (offset > 0) struct.writeInt32LE(value, offset);
  }
  return struct;
}

/** Undefined for a number that is no attribute. */
export function deviceAttribute(gpu: GpuDescription, attribute: number): number | undefined {
  if (attribute < 1 || attribute > LAST_ATTRIBUTE) return undefined;
  return Object.values(propertiesOf(gpu)).find(([known]) => known === attribute)?.[3] ?? 0;
}

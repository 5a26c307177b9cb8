export type {
  CodeSettings,
  CompiledKernel,
  CompileOptions,
  LaunchSettings,
  OpenLaunch,
  PtxModule,
} from "./api.js";
export {
  elementBytes,
  encodeTensorMap,
  FILLS,
  L2_PROMOTIONS,
  SWIZZLES,
  TENSOR_TYPES,
  type TensorMap,
  tensorMapProblem,
} from "./copies/tensor-map.js";
export { loadModule } from "./module.js";
export { DeviceMemory } from "./runtime/device-memory.js";
export {
  ADDRESS_MODES,
  CHANNEL_KINDS,
  encodeTexture,
  levelOf,
  rowBytes,
  type Texture,
  TEXTURE_BYTES,
} from "./textures/texture.js";

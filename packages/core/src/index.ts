// What users and policies may rely on. The rest is in internal.ts.
export { z } from "zod";
export { countBits, lowestBit, rotateLeft } from "./bits.js";
export type { CoreDescription, InstructionTiming } from "./description.js";
export { completeClocks } from "./engine/clocks.js";
export { InputError, KernelFault, PolicyError } from "./errors.js";
export * from "./hardware.js";
export * from "./hooks.js";
export { definePolicy, POLICY_API_VERSION } from "./policy.js";
export type {
  AddressRange,
  Buffers,
  GpuParts,
  Policy,
  PolicyContext,
  PolicyDefinition,
  SmParts,
} from "./policy.js";
export { LINE_BYTES, NO_PC, WARP_SIZE } from "./program.js";
export type {
  BarrierUse,
  CustomInstruction,
  Dim3,
  Instruction,
  InstructionClass,
  InstructionKind,
  Kernel,
  MemorySpace,
} from "./program.js";
export type { InstructionProfile, LaunchResult, Measurements, RunResult } from "./results.js";
export { Counter, WARP_STATES, type Stats, type WarpState } from "./stats.js";

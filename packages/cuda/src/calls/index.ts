import type { Runtime, RuntimeFunction } from "../runtime/runtime.js";
import { copyCalls } from "./copies.js";
import { deviceCalls } from "./device.js";
import { hintCalls } from "./hints.js";
import { kernelCalls } from "./kernels.js";
import { launchCalls } from "./launches.js";
import { memoryCalls } from "./memory.js";
import { registrationCalls } from "./registration.js";
import { streamCalls } from "./streams.js";
import { tensorMapCalls } from "./tensor-maps.js";

const PER_THREAD_SUFFIX = /_pt(ds|sz)$/;
/** Old names that CUDA 12 still has. */
const RENAMED: Record<string, string> = {
  cudaThreadSynchronize: "cudaDeviceSynchronize",
  cudaThreadExit: "cudaDeviceReset",
  cudaThreadSetLimit: "cudaDeviceSetLimit",
  cudaThreadGetLimit: "cudaDeviceGetLimit",
  cudaThreadSetCacheConfig: "cudaDeviceSetCacheConfig",
  cudaThreadGetCacheConfig: "cudaDeviceGetCacheConfig",
};

/** What serves each of the symbols that a program imports. */
export function bindFunctions(runtime: Runtime, symbols: readonly string[]): RuntimeFunction[] {
  const groups = [
    registrationCalls,
    deviceCalls,
    memoryCalls,
    hintCalls,
    copyCalls,
    streamCalls,
    kernelCalls,
    launchCalls,
    tensorMapCalls,
  ];
  const handlers = new Map(groups.flatMap((group) => Object.entries(group(runtime))));
  return symbols.map((symbol) => {
    const name = symbol.replace(PER_THREAD_SUFFIX, "").replace(/_v2$/, "");
    return {
      name,
      handler: handlers.get(RENAMED[name] ?? name),
      perThread: PER_THREAD_SUFFIX.test(symbol),
      isRevised: symbol.includes("_v2"),
    };
  });
}

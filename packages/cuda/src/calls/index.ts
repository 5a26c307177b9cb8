import type { Runtime, Served } from "../runtime/runtime.js";
import { copyCalls } from "./copies.js";
import { deviceCalls } from "./device.js";
import { entryPointCalls } from "./driver/entry-points.js";
import { driverCalls } from "./driver/index.js";
import { graphNodeCalls } from "./graph-nodes.js";
import { graphCalls } from "./graphs.js";
import { hintCalls } from "./hints.js";
import { kernelCalls } from "./kernels.js";
import { launchCalls } from "./launches.js";
import { libraryHandler } from "./libraries.js";
import { memoryCalls } from "./memory.js";
import { registrationCalls } from "./registration.js";
import { streamCalls } from "./streams.js";
import { textureCalls } from "./textures.js";

/** Old names that CUDA 12 still has. */
const RENAMED: Record<string, string> = {
  cudaThreadSynchronize: "cudaDeviceSynchronize",
  cudaThreadExit: "cudaDeviceReset",
  cudaThreadSetLimit: "cudaDeviceSetLimit",
  cudaThreadGetLimit: "cudaDeviceGetLimit",
  cudaThreadSetCacheConfig: "cudaDeviceSetCacheConfig",
  cudaThreadGetCacheConfig: "cudaDeviceGetCacheConfig",
};

/** `native/local-calls.h` answers these. */
const LOCAL_CALLS = [
  ...["__cudaPushCallConfiguration", "__cudaPopCallConfiguration"],
  ...["cudaGetErrorName", "cudaGetErrorString", "cuGetErrorName", "cuGetErrorString"],
];
const SUFFIXES = ["", "_v2", "_v3", "_v4"].flatMap((revision) =>
  ["", "_ptds", "_ptsz"].map((end) => revision + end),
);

export function bindFunctions(runtime: Runtime): Served {
  const groups = [
    registrationCalls,
    deviceCalls,
    memoryCalls,
    hintCalls,
    copyCalls,
    streamCalls,
    kernelCalls,
    launchCalls,
    textureCalls,
    graphCalls,
    graphNodeCalls,
    entryPointCalls,
  ];
  const own = Object.fromEntries(groups.flatMap((group) => Object.entries(group(runtime))));
  const handlers = new Map(Object.entries({ ...own, ...driverCalls(runtime, own) }));
  const names = [...handlers.keys(), ...Object.keys(RENAMED)];
  return {
    symbols: [...LOCAL_CALLS, ...names.flatMap((name) => SUFFIXES.map((suffix) => name + suffix))],
    find(symbol) {
      const [, name, revision = 1, perThread] = /^(.*?)(?:_v(\d))?(_ptds|_ptsz)?$/.exec(symbol)!;
      const handler = handlers.get(RENAMED[name] ?? name) ?? libraryHandler(name);
      return { name, handler, perThread: perThread !== undefined, revision: Number(revision) };
    },
  };
}

// The driver's functions that are the runtime's under another name, and what all of them need before they start.
import { check } from "../../runtime/errors.js";
import type { Runtime } from "../../runtime/runtime.js";
import type { Calls, Handler } from "../../runtime/signature.js";
import { driverTextureCalls } from "../textures.js";
import { contextCalls } from "./contexts.js";
import { functionCalls } from "./functions.js";
import { memoryCalls } from "./memory.js";
import { moduleCalls } from "./modules.js";
import { tensorMapCalls } from "./tensor-maps.js";

/** By what follows `cu` and `cuda`. */
const RENAMED = {
  ArrayDestroy: "FreeArray",
  CtxGetCacheConfig: "DeviceGetCacheConfig",
  CtxGetDevice: "GetDevice",
  CtxGetFlags: "GetDeviceFlags",
  CtxGetLimit: "DeviceGetLimit",
  CtxGetStreamPriorityRange: "DeviceGetStreamPriorityRange",
  CtxSetCacheConfig: "DeviceSetCacheConfig",
  CtxSetLimit: "DeviceSetLimit",
  CtxSynchronize: "DeviceSynchronize",
  DeviceGetCount: "GetDeviceCount",
  EventCreate: "EventCreateWithFlags",
  MemAlloc: "Malloc",
  MemAllocAsync: "MallocAsync",
  MemAllocFromPoolAsync: "MallocFromPoolAsync",
  MemAllocHost: "MallocHost",
  MemAllocManaged: "MallocManaged",
  MemAllocPitch: "MallocPitch",
  MemFree: "Free",
  MemFreeAsync: "FreeAsync",
  MemFreeHost: "FreeHost",
  MemHostAlloc: "HostAlloc",
  MemHostGetDevicePointer: "HostGetDevicePointer",
  MemHostGetFlags: "HostGetFlags",
  MemHostRegister: "HostRegister",
  MemHostUnregister: "HostUnregister",
  StreamCreate: "StreamCreateWithFlags",
  SurfObjectDestroy: "DestroySurfaceObject",
  TexObjectDestroy: "DestroyTextureObject",
};
const SAME = `DeviceCanAccessPeer DeviceGetAttribute DeviceGetDefaultMemPool DeviceGetMemPool DriverGetVersion
  EventDestroy EventElapsedTime EventQuery EventRecord EventRecordWithFlags EventSynchronize
  FuncSetAttribute FuncSetCacheConfig FuncSetSharedMemConfig
  GraphClone GraphCreate GraphDestroy GraphExecDestroy GraphGetNodes GraphInstantiateWithFlags GraphLaunch GraphUpload
  LaunchHostFunc MemAdvise MemGetInfo MemPoolSetAttribute MemPoolTrimTo MemPrefetchAsync
  OccupancyMaxActiveBlocksPerMultiprocessor OccupancyMaxActiveBlocksPerMultiprocessorWithFlags
  OccupancyMaxActiveClusters OccupancyMaxPotentialClusterSize ProfilerStart ProfilerStop
  StreamAddCallback StreamAttachMemAsync StreamBeginCapture StreamCreateWithPriority StreamDestroy StreamEndCapture
  StreamGetFlags StreamGetId StreamGetPriority StreamIsCapturing StreamQuery StreamSynchronize StreamWaitEvent`.split(
  /\s+/,
);

const NEEDS_NOTHING = /^cu(Init|DriverGetVersion)$/;
const NEEDS_NO_CONTEXT = /^cu(Device|Library|Pointer|Ctx(Create|Destroy|GetApiVersion|\w+Current))/;

export function driverCalls(runtime: Runtime, runtimeCalls: Calls): Calls {
  const { contexts } = runtime;
  const aliases = [...Object.entries(RENAMED), ...SAME.map((name) => [name, name])];
  const calls = [
    ...aliases.map(([own, other]) => [`cu${own}`, runtimeCalls[`cuda${other}`]] as const),
    ...[contextCalls, moduleCalls, functionCalls, memoryCalls, tensorMapCalls, driverTextureCalls].flatMap(
      (group) => Object.entries(group(runtime)),
    ),
  ];
  const guarded = (name: string, handler: Handler): Handler => {
    const [needsStart, needsContext] = [!NEEDS_NOTHING.test(name), !NEEDS_NO_CONTEXT.test(name)];
    return (args) => {
      check(!needsStart || contexts.isInitialised, "cudaErrorInitializationError");
      check(!needsStart || !needsContext || contexts.current !== 0, "cudaErrorDeviceUninitialized");
      return handler(args);
    };
  };
  return Object.fromEntries(calls.map(([name, handler]) => [name, guarded(name, handler)]));
}

import { check } from "../runtime/errors.js";
import { deviceAttribute, deviceProperties } from "../runtime/properties.js";
import type { Runtime } from "../runtime/runtime.js";
import { type Calls, device, ignored, int, output, takes, word } from "../runtime/signature.js";

const DEVICE_MAP_HOST = 8;
const [DEVICE_FLAGS, SCHEDULE_FLAGS] = [0xff, 7];
/** The latest minor version of each runtime that is known to work. */
const VERSIONS: Record<number, number> = { 12: 12090, 13: 13000 };

export function deviceCalls(runtime: Runtime): Calls {
  const { gpu } = runtime.driver.device;
  const { limits } = runtime;
  let flags = 0;

  const zero = takes([output], (result) => result.int(0));
  const version = takes([output], (result) => result.int(VERSIONS[runtime.called.major || 13]));

  return {
    cudaGetLastError() {
      const { lastError } = runtime.thread;
      runtime.thread.lastError = 0;
      return lastError;
    },
    cudaPeekAtLastError: () => runtime.thread.lastError,

    cudaRuntimeGetVersion: version,
    cudaDriverGetVersion: version,
    cudaGetDeviceCount: takes([output], (count) => count.int(1)),
    cudaGetDevice: zero,
    cudaChooseDevice: zero,
    cudaSetDevice: takes([device], () => {}),
    cudaInitDevice: takes([device], () => {}),
    cudaDeviceCanAccessPeer: takes([output, device, device], (canAccess) => canAccess.int(0)),
    cudaGetDeviceProperties: takes([output, device], (struct) =>
      struct.bytes(deviceProperties(gpu, runtime.called.major)),
    ),
    cudaDeviceGetAttribute: takes([output, int, device], (result, attribute) => {
      const value = deviceAttribute(gpu, attribute);
      check(value !== undefined);
      result.int(value);
    }),
    cudaSetDeviceFlags: takes([int], (given) => {
      const schedule = given & SCHEDULE_FLAGS;
      const hasOneSchedule = (schedule & (schedule - 1)) === 0;
      check((given & ~DEVICE_FLAGS) === 0 && hasOneSchedule);
      flags = given;
    }),
    cudaGetDeviceFlags: takes([output], (result) => result.int(flags | DEVICE_MAP_HOST)),
    cudaDeviceSetLimit: takes([int, word], (limit, value) => limits.set(limit, value)),
    cudaDeviceGetLimit: takes([output, int], (result, limit) => result.words(limits.get(limit))),
    cudaDeviceReset() {
      runtime.reset();
      flags = 0;
    },

    cudaDeviceSetSharedMemConfig: ignored,
    cudaCtxResetPersistingL2Cache: ignored,
    cudaProfilerStart: ignored,
    cudaProfilerStop: ignored,
  };
}

// The driver's devices and contexts.
import { DEVICE_SPACE_END } from "../../runtime/address-space.js";
import { PRIMARY_CONTEXT } from "../../runtime/contexts.js";
import { check } from "../../runtime/errors.js";
import { deviceName } from "../../runtime/properties.js";
import type { Runtime } from "../../runtime/runtime.js";
import {
  type Arguments,
  type Calls,
  device,
  int,
  optionalOutput,
  output,
  stream,
  takes,
  word,
} from "../../runtime/signature.js";

const UUID_BYTES = 16;
const API_VERSION = 3020;

export function contextCalls(runtime: Runtime): Calls {
  const { contexts } = runtime;
  const { gpu } = runtime.driver.device;
  const context = (args: Arguments): number => contexts.known(word(args));
  const stack = (): number[] => runtime.thread.contexts;

  /** Later revisions have arguments that we have no use for, before the flags and the device. */
  function newerArguments(args: Arguments): void {
    for (let left = { 3: 2, 4: 1 }[runtime.called.revision] ?? 0; left > 0; left--) args.next();
  }

  return {
    cuInit: takes([int], (flags) => {
      check(flags === 0);
      contexts.isInitialised = true;
    }),
    cuDeviceGet: takes([output, device], (found) => found.int(0)),
    cuDeviceGetName: takes([output, int, device], (name, room) => {
      check(room > 0);
      name.bytes(Buffer.from(`${deviceName(gpu).slice(0, room - 1)}\0`));
    }),
    cuDeviceGetUuid: takes([output, device], (uuid) => uuid.bytes(Buffer.alloc(UUID_BYTES))),
    cuDeviceTotalMem: takes([output, device], (bytes) => bytes.words(DEVICE_SPACE_END)),
    cuDeviceComputeCapability: takes([output, output, device], (major, minor) => {
      major.int(Math.floor(gpu.computeCapability / 10));
      minor.int(gpu.computeCapability % 10);
    }),

    cuDevicePrimaryCtxRetain: takes([output, device], (found) =>
      found.words(contexts.retain(PRIMARY_CONTEXT)),
    ),
    cuDevicePrimaryCtxRelease: takes([device], () => contexts.release(PRIMARY_CONTEXT)),
    cuDevicePrimaryCtxReset: takes([device], () => runtime.reset()),
    cuDevicePrimaryCtxSetFlags: takes([device], () => {}),
    cuDevicePrimaryCtxGetState: takes([device, output, output], (_, flags, isActive) => {
      flags.int(0);
      isActive.int(Number(contexts.isActive(PRIMARY_CONTEXT)));
    }),

    cuCtxCreate: takes([output, newerArguments, int, device], (created) => {
      stack().push(contexts.retain());
      created.words(contexts.current);
    }),
    cuCtxDestroy: takes([word], (destroyed) => {
      check(destroyed !== 0);
      check(destroyed !== PRIMARY_CONTEXT, "cudaErrorDeviceUninitialized");
      contexts.release(destroyed);
      if (contexts.current === destroyed) stack().pop();
    }),
    cuCtxGetCurrent: takes([output], (found) => found.words(contexts.current)),
    cuCtxSetCurrent: takes(
      [word],
      (given) => void stack().splice(-1, 1, ...(given === 0 ? [] : [contexts.known(given)])),
    ),
    cuCtxPushCurrent: takes([word], (given) => {
      check(given !== 0);
      stack().push(contexts.known(given));
    }),
    cuCtxPopCurrent: takes([optionalOutput], (popped) => {
      const top = stack().pop();
      check(top, "cudaErrorDeviceUninitialized");
      popped?.words(top);
    }),
    cuCtxGetApiVersion: takes([context, output], (_, version) => version.int(API_VERSION)),
    cuStreamGetCtx: takes([stream, output], (_, found) => found.words(contexts.current)),
  };
}

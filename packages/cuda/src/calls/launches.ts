import { hostAddressOf, isPinned } from "../runtime/address-space.js";
import { CudaError, check } from "../runtime/errors.js";
import type { Work } from "../runtime/graph.js";
import type { KernelUse } from "../runtime/kernel-use.js";
import type { Runtime } from "../runtime/runtime.js";
import { type Calls, dim3, type Handler, kernel, output, takes, word } from "../runtime/signature.js";
import { clusterOf, type Configuration, launchConfig, whyRefused } from "./launch-config.js";

export function readArguments(
  { channel }: Runtime,
  { code: { parameters } }: KernelUse,
  pointers: number,
): Buffer[] {
  if (parameters.length === 0) return [];
  check(pointers !== 0);
  return channel.readPointees(
    pointers,
    parameters.map(({ bytes }) => bytes),
  );
}

/** An argument may be a structure that holds the pointer. */
function pointsAtPinned({ memory }: Runtime, argument: Buffer): boolean {
  for (let at = 0; at + 8 <= argument.length; at += 8) {
    const found = memory.find(hostAddressOf(Number(argument.readBigUInt64LE(at))));
    if (found && isPinned(found)) return true;
  }
  return false;
}

/** Checks a launch, and gives it as a piece of work for any stream. */
export function prepareLaunch(
  runtime: Runtime,
  given: Configuration,
  launched: KernelUse,
  args: Buffer[],
): Work {
  const { grid, block, sharedBytes } = given;
  const refusal = whyRefused(launched, given, runtime.called.major);
  if (refusal) {
    // Many programs never look at the error, and would seem to have run.
    runtime.notes.add(
      `A launch of ${launched.name} on a grid of ${grid.join("×")} blocks of ${block.join("×")} did not run: ${refusal}.`,
    );
    throw new CudaError(refusal);
  }
  const shape = {
    grid,
    block,
    cluster: clusterOf(launched, given.cluster),
    cooperative: given.isCooperative || undefined,
    sharedBytes,
    heapBytes: runtime.limits.heapBytes,
    stackBytes: runtime.limits.stackFor(launched.localBytes),
    ...launched.preference(given.carveOut),
  };
  const issue = (stream: number): void => {
    if (args.some((bytes) => pointsAtPinned(runtime, bytes))) runtime.waits.expectPolling();
    runtime.driver.launch(
      launched.loaded.index,
      launched.name,
      { ...shape, stream: runtime.streams.enter(stream) },
      args,
    );
  };
  return { type: "kernel", issue };
}

export function launch(runtime: Runtime, given: Configuration, launched: KernelUse, args: Buffer[]): void {
  runtime.captures.submit(runtime.stream(given.streamHandle), prepareLaunch(runtime, given, launched, args));
}

export function launchCalls(runtime: Runtime): Calls {
  const { modules } = runtime;
  const launchFrom = (given: Configuration, launched: KernelUse, pointers: number): void =>
    launch(runtime, given, launched, readArguments(runtime, launched, pointers));
  const launchKernel = (isCooperative: boolean): Handler =>
    takes(
      [kernel, dim3, dim3, word, word, word],
      (launched, grid, block, pointers, sharedBytes, streamHandle) =>
        launchFrom({ grid, block, sharedBytes, streamHandle, isCooperative }, launched, pointers),
    );
  const getKernel = takes([output, word], (found, handle) => {
    modules.kernel(handle);
    found.words(handle);
  });

  return {
    __cudaGetKernel: getKernel,
    cudaGetKernel: getKernel,
    __cudaLaunchKernel: launchKernel(false),
    cudaLaunchKernel: launchKernel(false),
    cudaLaunchKernelExC: takes([launchConfig, kernel, word], launchFrom),
    cudaLaunchCooperativeKernel: launchKernel(true),
    cudaGetFuncBySymbol: getKernel,
  };
}

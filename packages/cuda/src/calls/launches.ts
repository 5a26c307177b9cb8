import { CudaError, check } from "../runtime/errors.js";
import type { KernelUse } from "../runtime/kernel-use.js";
import type { Runtime } from "../runtime/runtime.js";
import { type Calls, dim3, kernel, output, takes, word } from "../runtime/signature.js";
import { clusterOf, type Configuration, launchConfig, whyRefused } from "./launch-config.js";

export function launchCalls(runtime: Runtime): Calls {
  const { channel, driver, modules } = runtime;

  function readArguments({ code: { parameters } }: KernelUse, pointers: number): Buffer[] {
    if (parameters.length === 0) return [];
    check(pointers !== 0);
    return channel.readPointees(
      pointers,
      parameters.map(({ bytes }) => bytes),
    );
  }

  function launch(given: Configuration, launched: KernelUse, pointers: number): void {
    const { grid, block, sharedBytes } = given;
    const stream = runtime.stream(given.streamHandle);
    const refusal = whyRefused(launched, given, runtime.executable.runtimeMajor);
    if (refusal) {
      // Many programs never look at the error, and would seem to have run.
      runtime.notes.add(
        `A launch of ${launched.name} on a grid of ${grid.join("×")} blocks of ${block.join("×")} did not run: ${refusal}.`,
      );
      throw new CudaError(refusal);
    }
    const args = readArguments(launched, pointers);
    driver.launch(
      launched.loaded.index,
      launched.name,
      {
        grid,
        block,
        cluster: clusterOf(launched, given.cluster),
        sharedBytes,
        stackBytes: runtime.limits.stackFor(launched.localBytes),
        ...launched.preference(given.carveOut),
        stream: runtime.streams.enter(stream),
      },
      args,
    );
  }

  const launchKernel = takes(
    [kernel, dim3, dim3, word, word, word],
    (launched, grid, block, pointers, sharedBytes, streamHandle) =>
      launch({ grid, block, sharedBytes, streamHandle }, launched, pointers),
  );
  const getKernel = takes([output, word], (found, handle) => {
    modules.kernel(handle);
    found.words(handle);
  });

  return {
    __cudaGetKernel: getKernel,
    cudaGetKernel: getKernel,
    __cudaLaunchKernel: launchKernel,
    cudaLaunchKernel: launchKernel,
    cudaLaunchKernelExC: takes([launchConfig, kernel, word], launch),
  };
}

// How programs find the driver's functions without linking it.
import { InputError } from "@warplab/core";
import type { Runtime } from "../../runtime/runtime.js";
import {
  type Calls,
  int,
  optionalOutput,
  type Output,
  output,
  takes,
  word,
} from "../../runtime/signature.js";

const [FOUND, NOT_FOUND] = [0, 1];
const PER_THREAD_STREAM = 2;
/** The versions of CUDA from which a name stands for its `_v2`, `_v3` and `_v4`, where that changed its arguments. */
const REVISED_IN: Record<string, number[]> = {
  cuCtxCreate: [3020, 11040, 12050],
  cuGetProcAddress: [12000],
  cuMemAdvise: [12020],
  cuMemPrefetchAsync: [12020],
};

export function entryPointCalls(runtime: Runtime): Calls {
  const { channel } = runtime;
  const stubs = new Map<string, number>();

  function find(symbol: number, pointer: Output, version: number, flags: number, status?: Output): void {
    const name = channel.readString(symbol);
    const isServed = /^cu[A-Z]/.test(name) && runtime.served.symbols.includes(name);
    const revision = 1 + (REVISED_IN[name] ?? []).filter((since) => since <= version).length;
    const suffix =
      (revision > 1 ? `_v${revision}` : "") +
      (flags === PER_THREAD_STREAM && !name.startsWith("cuGetError") ? "_ptsz" : "");
    const full = `00${name}${suffix}\0`;
    if (isServed && !stubs.has(full))
      stubs.set(full, channel.call(channel.program.stubNamed, channel.place(Buffer.from(full))));
    // Bindings ask the driver for all its functions at once, and say themselves if one that they need is missing.
    if (!isServed && runtime.called.major > 0)
      runtime.notes.add(`The program asked for ${name}, and was told that the driver has no such function.`);
    pointer.words(stubs.get(full) ?? 0);
    status?.int(isServed ? FOUND : NOT_FOUND);
  }

  const findByVersion = takes([word, output, int, word, optionalOutput], find);
  return {
    cudaGetDriverEntryPoint: takes([word, output, word, optionalOutput], (symbol, pointer, flags, status) =>
      find(symbol, pointer, 1000 * runtime.called.major, flags, status),
    ),
    cudaGetDriverEntryPointByVersion: findByVersion,
    cuGetProcAddress: (args) =>
      (runtime.called.revision > 1 ? findByVersion : takes([word, output, int, word], find))(args),
    // Only NVIDIA's own code calls this, to reach the driver's private functions.
    cuGetExportTable() {
      throw new InputError(
        `${runtime.program} holds a static CUDA runtime whose symbols were stripped, or a closed library of NVIDIA's. ` +
          'Link it with "nvcc -cudart shared", or do not strip it.',
      );
    },
  };
}

import { InputError, unknownName } from "@warplab/core/internal";
import type { CompiledKernel, CompileOptions, PtxModule } from "./api.js";
import { compileKernel } from "./compile.js";
import type { DeviceMemory } from "./runtime/device-memory.js";
import { ModuleImage } from "./runtime/module-image.js";
import { parseModule } from "./syntax/parser.js";

/** Parses a module and places its variables in memory. Kernels are compiled only when asked for. */
export function loadModule(ptx: string, file: string, memory: DeviceMemory): PtxModule {
  const { cache } = memory.machine;
  const { syntax, kernels: compiled } = cache.module(ptx, file, () => parseModule(ptx, file));
  const image = new ModuleImage(syntax, memory);
  const kernels = new Map([...syntax.functions].filter(([, each]) => each.isKernel && each.body));

  function lookUp<T>(what: string, name: string, known: ReadonlyMap<string, T>): T {
    if (!known.has(name)) throw new InputError(`${file}: ${unknownName(what, name, [...known.keys()])}`);
    return known.get(name)!;
  }

  function compile(name: string, options: CompileOptions): CompiledKernel {
    const key = JSON.stringify([name, options, [...image.symbols.values()].map(({ address }) => address)]);
    const known = compiled.get(key);
    if (known) return known;
    cache.kernelsCompiled++;
    const kernel = compileKernel(image, lookUp("kernel", name, kernels), options);
    // The key says nothing of a policy's functions, or of where a function's own variables lie.
    if (Object.keys(options.customInstructions).length === 0 && !image.hasLateVariables)
      compiled.set(key, kernel);
    return kernel;
  }

  return {
    kernelNames: [...kernels.keys()],
    symbolNames: [...image.symbols.keys()],
    symbol: (name) => lookUp("variable", name, image.symbols),
    compile,
  };
}

// Device code that a program loads itself: PTX, or a fat binary that holds some.
import { existsSync, readFileSync } from "node:fs";
import { type Code, codeIn, fatBinariesAt, joinCode, readFatBinary } from "../../code/loading.js";
import { wordAt } from "../../program/channel.js";
import { check } from "../../runtime/errors.js";
import type { Runtime } from "../../runtime/runtime.js";
import {
  type Arguments,
  type Calls,
  int,
  optionalOutput,
  type Output,
  output,
  takes,
  text,
  word,
} from "../../runtime/signature.js";

const JIT_MAX_REGISTERS = 0;
/** What the linker hands back is PTX, with its options in a first line that starts so. */
const OPTIONS_MARK = "// ptxas ";
const WRAPPER_MAGIC = 0x466243b1;

export function moduleCalls(runtime: Runtime): Calls {
  const { channel, modules } = runtime;
  const { computeCapability } = runtime.driver.device.gpu;
  const linkers = new Map<number, { options: string; units: Code[]; result?: number }>();

  function codeOf(bytes: Buffer): Code {
    const code = codeIn(bytes, computeCapability, runtime.program);
    const isMarked = code.ptx.startsWith(OPTIONS_MARK);
    return isMarked
      ? { ...code, options: code.ptx.slice(OPTIONS_MARK.length, code.ptx.indexOf("\n")) }
      : code;
  }

  function image(args: Arguments): Code {
    const address = word(args);
    check(address !== 0);
    const isWrapped = channel.read(address, 4).readUInt32LE(0) === WRAPPER_MAGIC;
    const start = isWrapped ? fatBinariesAt(channel, address)[0] : address;
    return codeOf(readFatBinary(channel, start) ?? Buffer.from(channel.readString(start)));
  }

  function readFile(name: string): Code {
    const path = name.startsWith("/") ? name : `/proc/${channel.program.id}/cwd/${name}`;
    check(existsSync(path), "cudaErrorFileNotFound");
    return codeOf(readFileSync(path));
  }

  const file = (args: Arguments): Code => readFile(text(args));

  /** A count, a list of `CUjit_option`, and a list of their values. */
  function jitOptions(count: number, names: number, values: number): string {
    for (let at = 0; at < count; at++) {
      if (channel.read(names + 4 * at, 4).readInt32LE(0) !== JIT_MAX_REGISTERS) continue;
      return `-maxrregcount=${wordAt(channel.read(values + 8 * at, 8), 0)}`;
    }
    return "";
  }
  const countedOptions = (args: Arguments): string => jitOptions(int(args), word(args), word(args));

  function libraryOptions(args: Arguments): string {
    const [names, values] = [word(args), word(args)];
    return jitOptions(int(args), names, values);
  }

  function load(handle: Output, code: Code, options = ""): void {
    handle.words(modules.add({ ...code, options: options || code.options }));
  }

  function linker(args: Arguments): NonNullable<ReturnType<typeof linkers.get>> {
    const found = linkers.get(word(args));
    check(found, "cudaErrorInvalidResourceHandle");
    return found;
  }

  const module = (args: Arguments): number => modules.known(word(args));
  const unload = takes([module], (handle) => {
    runtime.waits.forAll();
    modules.unload(handle);
  });
  const findFunction = takes([output, module, text], (found, handle, name) =>
    found.words(modules.kernelIn(handle, name)),
  );
  const findVariable = takes(
    [optionalOutput, optionalOutput, module, text],
    (pointer, size, handle, name) => {
      const { address, bytes } = modules.variableIn(handle, name);
      pointer?.words(address);
      size?.words(bytes);
    },
  );
  /** A library is a module, and its kernels are functions. */
  const itself = takes([output, word], (found, handle) => found.words(handle));

  return {
    cuModuleLoad: takes([output, file], load),
    cuModuleLoadData: takes([output, image], load),
    cuModuleLoadFatBinary: takes([output, image], load),
    cuModuleLoadDataEx: takes([output, image, countedOptions], load),
    cuModuleUnload: unload,
    cuModuleGetFunction: findFunction,
    cuModuleGetGlobal: findVariable,

    cuLibraryLoadData: takes([output, image, libraryOptions], load),
    cuLibraryLoadFromFile: takes([output, file, libraryOptions], load),
    cuLibraryUnload: unload,
    cuLibraryGetKernel: findFunction,
    cuLibraryGetGlobal: findVariable,
    cuLibraryGetModule: itself,
    cuKernelGetFunction: itself,

    cuLinkCreate: takes([countedOptions, output], (options, created) => {
      const handle = runtime.newHandle();
      linkers.set(handle, { options, units: [] });
      created.words(handle);
    }),
    cuLinkAddData: takes(
      [linker, int, word, word],
      ({ units }, _kind, data, bytes) => void units.push(codeOf(channel.read(data, bytes))),
    ),
    cuLinkAddFile: takes([linker, int, text], ({ units }, _kind, name) => {
      // It has what launches from a kernel need, and those are refused by name.
      if (!name.endsWith("libcudadevrt.a")) units.push(readFile(name));
    }),
    cuLinkComplete: takes([linker, output, optionalOutput], (state, pointer, size) => {
      check(state.units.length > 0);
      const { ptx, options } = joinCode(state.units);
      const bytes = Buffer.from(`${OPTIONS_MARK}${state.options || options}\n${ptx}\0`);
      pointer.words((state.result = channel.place(bytes)));
      size?.words(bytes.length);
    }),
    cuLinkDestroy: takes([word], (handle) => {
      const { result = 0 } = linkers.get(handle) ?? {};
      check(linkers.delete(handle), "cudaErrorInvalidResourceHandle");
      channel.call(channel.program.free, result);
    }),
  };
}

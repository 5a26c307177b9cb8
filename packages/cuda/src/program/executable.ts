// Finds out what a program needs from the CUDA runtime, before it is started.
import { accessSync, constants, statSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { InputError } from "@warplab/core";
import { runTool } from "./tools.js";

const RUNTIME_MAJORS = [12, 13];
const CLOSED_LIBRARY =
  /^lib(cuda|cublas|cublasLt|cufft|curand|cusparse|cusolver|cudnn|nvrtc|npp\w+|nccl)\.so/;

/** Those that `cudaGetDriverEntryPoint` hands out. */
export const DRIVER_FUNCTIONS = ["cuTensorMapEncodeTiled", "cuTensorMapReplaceAddress"];

export interface Executable {
  readonly path: string;
  /** The shared libraries that it loads, other than those of C and C++. */
  readonly libraries: readonly string[];
  /** The major version of the runtime that it is linked against. */
  readonly runtimeMajor: number;
  /** The runtime functions that it and its libraries import, less those that the forwarder answers itself, and `DRIVER_FUNCTIONS`. */
  readonly imports: readonly string[];
  /** Set if it was linked to load at a fixed, low address. */
  readonly fixed?: { readonly loader: string; readonly end: number };
}

function isExecutableFile(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function locate(command: string): string {
  const places = command.includes("/")
    ? [command]
    : (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, command));
  const found = places.find(isExecutableFile);
  if (found) return resolve(found);
  const hint = isExecutableFile(command) ? ` Write it as ./${command}.` : "";
  throw new InputError(`${command}: there is no such executable file.${hint}`);
}

function matches(text: string, pattern: RegExp): string[] {
  return Array.from(text.matchAll(pattern), (match) => match[1]);
}

function readElf(...paths: string[]): string {
  return runTool("readelf", ["--wide", "--segments", "--sections", "--dynamic", "--dyn-syms", ...paths])
    .stdout;
}

function fixedPlacement(elf: string): Executable["fixed"] {
  if (!elf.includes("Elf file type is EXEC")) return undefined;
  const segments = elf.matchAll(/^\s*LOAD\s+\S+\s+(\S+)\s+\S+\s+\S+\s+(\S+)/gm);
  return {
    loader: matches(elf, /program interpreter: (.*)\]/g)[0],
    end: Math.max(...Array.from(segments, ([, address, bytes]) => Number(address) + Number(bytes))),
  };
}

export function inspectExecutable(command: string): Executable {
  const refuse = (problem: string): InputError => new InputError(`${command} ${problem}`);
  if (process.platform !== "linux" || process.arch !== "x64")
    throw refuse("cannot be run here: CUDA programs run on x86-64 Linux only. A capture replays anywhere.");
  const path = locate(command);
  const own = readElf(path);
  if (!own.includes("Elf file type"))
    throw refuse("is not a compiled program. Name the program that nvcc built, not a script that starts it.");

  // The stand-in takes the runtime's place, so the real one may be missing.
  const libraries = matches(runTool("ldd", [path]).stdout, /^\s*(?!libcudart\.)\S+ => (\/.*) \(0x/gm).filter(
    (library) => !/\/lib(c|m|stdc\+\+|gcc_s)\.so/.test(library),
  );
  const all = own + readElf(...libraries);
  const needed = matches(all, /\(NEEDED\).*\[(.*)\]/g);
  const closed = needed.find((library) => CLOSED_LIBRARY.test(library));
  if (closed)
    throw refuse(
      `needs ${closed}, which works only with NVIDIA's driver. Build it with the CUDA runtime alone.`,
    );
  const runtime = needed.find((library) => library.startsWith("libcudart.so"));
  if (!runtime && /\.nv_fatbin/.test(all))
    throw refuse('is linked against the static CUDA runtime. Link it again with "nvcc -cudart shared".');
  if (!runtime)
    throw refuse(
      'does not use the shared CUDA runtime. Name the CUDA program itself, linked with "nvcc -cudart shared".',
    );
  const runtimeMajor = parseInt(runtime.split(".")[2]);
  if (!RUNTIME_MAJORS.includes(runtimeMajor))
    throw refuse(`needs ${runtime}. Build it with CUDA ${RUNTIME_MAJORS.join(" or ")}.`);
  const imports = [
    ...new Set(matches(all, / UND (?!__cudaP\w+CallConfiguration|cudaGetError)(\w+)@libcudart/g)),
    ...DRIVER_FUNCTIONS,
  ].sort();
  return { path, libraries, runtimeMajor, imports, fixed: fixedPlacement(own) };
}

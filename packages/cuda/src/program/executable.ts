// Finds out what a program needs from the CUDA runtime, before it is started.
import { accessSync, constants, existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, delimiter, join, resolve } from "node:path";
import { InputError } from "@warplab/core";
import { runTool, tryTool } from "./tools.js";

export const RUNTIME_MAJORS = [12, 13];

export interface Executable {
  readonly path: string;
  /** Set if it was built for this run. */
  readonly source?: string;
  /** The shared libraries that it loads, other than those of C and C++. */
  readonly libraries: readonly string[];
  /** The functions of CUDA's runtime and driver that it and its libraries import. */
  readonly imports: readonly string[];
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
  return runTool("readelf", ["--wide", "--dynamic", "--dyn-syms", ...paths]).stdout;
}

/** The oldest architecture that CUDA 13 compiles for. */
const OLDEST_TARGET = 75;

function build(source: string, computeCapability: number): string {
  if (!existsSync(source)) throw new InputError(`${source}: there is no such file.`);
  const folder = mkdtempSync(join(tmpdir(), "warplab-build-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  const path = join(folder, basename(source, ".cu"));
  const target = `-arch=compute_${Math.max(computeCapability, OLDEST_TARGET)}${computeCapability === 90 ? "a" : ""}`;
  const result = tryTool("nvcc", [
    target,
    "-O2",
    "-lineinfo",
    "-cudart",
    "shared",
    resolve(source),
    "-o",
    path,
  ]);
  if (!result) throw new InputError(`Building ${source} needs "nvcc" on the PATH.`);
  if (result.status !== 0)
    throw new InputError(`nvcc could not build ${source}:\n${(result.stderr + result.stdout).trim()}`);
  return path;
}

/** @param command A program, a script, or a `.cu` file, which is built for that compute capability. */
export function inspectExecutable(command: string, computeCapability: number): Executable {
  if (process.platform !== "linux" || process.arch !== "x64")
    throw new InputError(
      `${command} cannot be run here: CUDA programs run on x86-64 Linux only. A capture replays anywhere.`,
    );
  const source = command.endsWith(".cu") ? resolve(command) : undefined;
  const path = source ? build(command, computeCapability) : locate(command);
  // The stand-ins take the place of NVIDIA's, so those may be missing.
  const libraries = matches(
    runTool("ldd", [path]).stdout,
    /^\s*(?!libcuda(?:rt)?\.)\S+ => (\/.*) \(0x/gm,
  ).filter((library) => !/\/lib(c|m|stdc\+\+|gcc_s)\.so/.test(library));
  const all = readElf(path, ...libraries);
  const other = matches(all, /\(NEEDED\).*\[libcudart\.so\.(.*)\]/g).find(
    (version) => !RUNTIME_MAJORS.includes(parseInt(version)),
  );
  if (other)
    throw new InputError(
      `${command} needs libcudart.so.${other}. Build it with CUDA ${RUNTIME_MAJORS.join(" or ")}.`,
    );
  return { path, source, libraries, imports: matches(all, / UND (\w+(?=@libcudart)|cu[A-Z]\w*$)/gm) };
}

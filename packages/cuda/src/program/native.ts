// Builds the small libraries that take the place of NVIDIA's in a program, and what else must be in C.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { InputError } from "@warplab/core";
import { ERRORS } from "../runtime/errors.js";
import { cachedFile } from "./cache.js";
import { DRIVER_FUNCTIONS, type Executable } from "./executable.js";
import { runTool } from "./tools.js";

function build(file: string, definitions: Record<string, string[]>, linking: readonly string[]): string {
  const root = dirname(createRequire(import.meta.url).resolve("@warplab/cuda/package.json"));
  const folder = join(root, "native");
  const macros = Object.entries(definitions).map(([name, items]) => `#define ${name} ${items.join(" ")}\n`);
  const source = `${macros.join("")}#include "${file}"\n`;
  const flags = ["-fPIC", "-pthread", "-O1", "-x", "c", "-", ...linking];
  const included = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  return cachedFile(".so", [source, ...flags, ...included], (path) => {
    const { status, stderr } = runTool("gcc", [...flags, "-I", folder, "-o", path], source);
    if (status !== 0)
      throw new InputError(`gcc could not build the stand-in for the CUDA runtime:\n${stderr}`);
  });
}

/** After a call that uses the GPU, a forked child cannot. */
function roleOf(name: string): string {
  if (name.startsWith("__cudaUnregister")) return "CLEANS_UP";
  return /^__cudaRegister|^__cudaInitModule|^cuda\w+GetVersion/.test(name) ? "PREPARES" : "USES_GPU";
}

/** It exports what the program imports, and its messages name those functions by their index. */
export function buildForwarder({ runtimeMajor, imports }: Executable): string {
  const definitions = {
    FUNCTIONS: imports.map((name, index) => `FORWARD(${index}, ${name}, ${roleOf(name)})`),
    DRIVER_FUNCTIONS: DRIVER_FUNCTIONS.map((name) => `${name},`),
    ERRORS: Object.entries(ERRORS).map(([name, [code, text]]) => `ERROR(${code}, "${name}", "${text}")`),
  };
  // With the runtime's name and symbol version, the loader never looks for the real one.
  return build("forwarder.c", definitions, [
    "-shared",
    `-Wl,-soname,libcudart.so.${runtimeMajor},--default-symver`,
  ]);
}

export function buildDriverStandIn(): string {
  return build("no-driver.c", {}, ["-shared", "-ldl"]);
}

export function buildFileLogger(): string {
  return build("file-log.c", {}, ["-shared", "-ldl"]);
}

export function buildReadTimeout(): string {
  return build("read-timeout.c", {}, []);
}

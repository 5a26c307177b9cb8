// Builds the small libraries that take the place of NVIDIA's in a program, and what else must be in C.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { InputError } from "@warplab/core";
import { DEVICE_SPACE_END, DEVICE_SPACE_START } from "../runtime/address-space.js";
import { driverNameOf, ERRORS } from "../runtime/errors.js";
import { cachedFile } from "./cache.js";
import { runTool } from "./tools.js";

/** NVIDIA's libraries that hold only machine code, by how the names of their files and their functions start. */
export const CLOSED_LIBRARIES = [
  "cublas",
  "cudnn",
  "cufft",
  "curand",
  "cusolver",
  "cusparse",
  "cutensor",
  "nccl",
  "npp",
  "nvjpeg",
];

const DEFINITIONS = {
  DEVICE_START: [`${DEVICE_SPACE_START}ull`],
  DEVICE_END: [`${DEVICE_SPACE_END}ull`],
  CLOSED_LIBRARIES: CLOSED_LIBRARIES.map((name) => `"${name}",`),
  ERRORS: Object.entries(ERRORS).map(
    ([name, [code, text]]) => `ERROR(${code}, "${name}", "${text}", "${driverNameOf(name)}")`,
  ),
};

function compile(source: string, flags: readonly string[], included: readonly string[] = []): string {
  return cachedFile(".so", [source, ...flags, ...included], (path) => {
    const { status, stderr } = runTool("gcc", [...flags, "-o", path], source);
    if (status !== 0)
      throw new InputError(`gcc could not build the stand-in for the CUDA runtime:\n${stderr}`);
  });
}

/** One of the C files of `native/`. */
export function buildNative(file: string, kind: "library" | "program"): string {
  const folder = join(
    dirname(createRequire(import.meta.url).resolve("@warplab/cuda/package.json")),
    "native",
  );
  const macros = Object.entries(DEFINITIONS).map(([name, items]) => `#define ${name} ${items.join(" ")}\n`);
  return compile(
    `${macros.join("")}#include "${file}"\n`,
    [
      "-fPIC",
      "-pthread",
      "-O1",
      "-I",
      folder,
      "-x",
      "c",
      "-",
      ...(kind === "library" ? ["-shared", "-ldl"] : []),
    ],
    readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8")),
  );
}

/**
 * A library that exports these functions, each as a stub that calls the forwarder.
 * @param major The version of the runtime, or 0 for the driver.
 */
export function buildStandIn(file: string, major: number, names: readonly string[]): string {
  const stubs = names.map(
    (name) => `.text; .globl ${name}; .type ${name}, @function
${name}: lea 0f(%rip), %r11; jmp *warplab_forward@GOTPCREL(%rip)
.section .rodata; 0: .string "${String(major).padStart(2, "0")}${name}"\n`,
  );
  // The simulator knows a function by the address of its name, so the library must never be unloaded.
  const linking = `-Wl,-soname,${file},-z,nodelete,-z,noexecstack${major > 0 ? ",--default-symver" : ""}`;
  return compile(stubs.join(""), ["-shared", "-nostdlib", "-x", "assembler", "-", linking]);
}

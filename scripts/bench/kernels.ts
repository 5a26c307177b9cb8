// Kinds of kernel that the corpus's applications leave out.
import { heldOut, input, inRepository, measureCommand, measureRun, millions, printRow } from "./measure.js";

/** A small workload and a large one. */
const KINDS: Record<string, readonly [string, string]> = {
  f64: [inRepository("corpus/conformance/base-f64/f64.launch.json"), heldOut("c/orbit-integrator")],
  f16: [input("kinds.ts#f16:size=4"), input("kinds.ts#f16:size=2000")],
  tensor: [input("kinds.ts#tensor:size=64"), input("kinds.ts#tensor:size=1024")],
  calls: [input("kinds.ts#calls:size=1"), input("kinds.ts#calls:size=200")],
  "TypeScript, bundled": ["image-operators:width=32,height=32", "image-operators:width=1280,height=960"],
  "TypeScript, a user's": [input("collatz.ts:size=1"), input("collatz.ts:size=700")],
  "module of 1M instructions": [input("generated.ts:kernels=10"), input("generated.ts:kernels=10000")],
  "kernel of 50k instructions": [input("generated.ts:steps=200"), input("generated.ts:steps=10000")],
};

/** They run on `h100`. */
const MODEL_KERNELS = ["gemm:rows=2048,columns=2048,inner=2048", "attention:tokens=2048,heads=16"];

export function benchModelKernels(): void {
  printRow("", "CPU s", "peak MB");
  for (const workload of MODEL_KERNELS) {
    const { cpuSeconds, peakMb } = measureCommand(["run", workload, "--gpu", "h100"]);
    printRow(workload.split(":")[0], cpuSeconds.toFixed(2), peakMb.toFixed(0));
  }
}

export function benchKernels(): void {
  printRow("", "small, s", "large CPU s", "M instr", "M instr/s", "peak MB");
  for (const [name, workloads] of Object.entries(KINDS)) {
    const [small, large] = workloads.map((workload) => measureRun(workload));
    printRow(
      name,
      small.wallSeconds.toFixed(2),
      large.cpuSeconds.toFixed(2),
      millions(large.result.warpInstructions),
      millions(large.rate),
      large.peakMb.toFixed(0),
    );
  }
}

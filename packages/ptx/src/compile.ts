import type { Instruction } from "@warplab/core";
import { type Dim3, undeclared } from "@warplab/core/internal";
import { allocate } from "./allocation/allocate.js";
import { CallGraph } from "./analysis/control-flow.js";
import { skipUnseenNanFixes } from "./analysis/nan-payloads.js";
import { guardUnfinishedProducts } from "./analysis/unfinished-products.js";
import type { CompiledKernel, CompileOptions, KernelParameter } from "./api.js";
import { assemble } from "./assemble.js";
import { FrameLayout } from "./codegen/frame-layout.js";
import { generateCode } from "./codegen/generate.js";
import { planRuns } from "./codegen/runs.js";
import { LIMITS } from "./limits.js";
import { decodeKernel } from "./program/kernel-decoder.js";
import { Linker } from "./program/linking.js";
import { Launch, type LoadedKernel } from "./runtime/launch.js";
import type { ModuleImage } from "./runtime/module-image.js";
import { ValueRows } from "./runtime/value-rows.js";
import { bytesOf } from "./syntax/declarations.js";
import type { Declaration, FunctionSyntax } from "./syntax/tree.js";

function describeParameter(declaration: Declaration, offset: number): KernelParameter {
  const { name, type, dimensions, vectorLength } = declaration;
  return {
    name,
    type,
    bytes: bytesOf(declaration),
    isArray: dimensions.length > 0 || vectorLength > 1,
    offset,
  };
}

function blockSize(sizes: readonly number[] | undefined): Dim3 | undefined {
  return sizes && [sizes[0] ?? 1, sizes[1] ?? 1, sizes[2] ?? 1];
}

export function compileKernel(
  module: ModuleImage,
  syntax: FunctionSyntax,
  options: CompileOptions,
): CompiledKernel {
  const {
    file,
    functions: decoded,
    thread,
    shared,
    parameterOffsets,
    mapsAddresses,
    usesHeap,
  } = decodeKernel(module, syntax, options);

  // From here until linking, passes may rewrite the functions' blocks.
  const calls = new CallGraph(decoded);
  const { functions } = calls;
  functions.forEach(guardUnfinishedProducts);
  const notesValues = options.timing && options.values === true;
  if (!notesValues) skipUnseenNanFixes(calls.operations);
  const { registers, liveAt, invariants } = assemble(calls, thread, options);

  const linker = new Linker(calls, thread, Math.max(options.recursionBytes ?? 0, LIMITS.recursionBytes));
  const { regrouping } = options;
  const runs = new Map(
    functions.map((each) => [each, planRuns(each, invariants, { regrouping, notesValues })]),
  );
  const frames = new FrameLayout(calls, runs, regrouping);
  const allocation =
    options.operands || options.values ? allocate({ calls, thread, invariants }, registers) : undefined;
  const instructions = linker.instructions(liveAt, allocation?.operands);
  const kernel: LoadedKernel = {
    name: syntax.name,
    file,
    memory: module.memory,
    thread,
    shared,
    frames,
    stackBytes: linker.stackBytes,
    regrouping,
    timing: options.timing,
    showsAddresses: options.addresses,
    mapsAddresses,
    hasTransfers: instructions.some(({ kind }) => kind === "asyncTransfer"),
    copyBytes: options.regrouping ? undefined : smallestCopy(instructions),
    parameterOffsets,
    instructions,
    valueRows: notesValues ? new ValueRows(instructions, parameterOffsets.at(-1)!) : undefined,
    launches: new Map(),
  };
  const context = { options, kernel, invariants, linker, frames };
  generateCode([...runs.values()].flat(), instructions, context);

  const compiled: Omit<CompiledKernel, "registersUsed"> = {
    name: syntax.name,
    file,
    instructions,
    registers,
    sharedBytes: shared.bytes,
    sharedVariables: shared.withDynamic,
    observesConvergence: mapsAddresses || calls.operations.some((operation) => operation.observesConvergence),
    parameters: syntax.parameters.map((each, at) => describeParameter(each, parameterOffsets[at])),
    localBytes: linker.fixedStackBytes,
    usesHeap,
    canRecurse: linker.stackBytes > linker.fixedStackBytes,
    maxThreads: blockSize(syntax.directives.get("maxntid"))?.reduce((a, b) => a * b),
    requiredBlock: blockSize(syntax.directives.get("reqntid")),
    requiredCluster: blockSize(syntax.directives.get("reqnctapercluster")),
    needsCluster: syntax.directives.has("explicitcluster"),
    maxClusterBlocks: syntax.directives.get("maxclusterrank")?.[0],
    bind: (settings) => new Launch(kernel, settings),
  };
  const get = (): number => allocation?.registersUsed ?? undeclared("kernel.registersUsed", "readsRegisters");
  return Object.defineProperty(compiled, "registersUsed", { get }) as CompiledKernel;
}

function smallestCopy(instructions: readonly Instruction[]): number | undefined {
  const sizes = new Set(
    instructions.flatMap(({ kind, accessBytes }) => (kind === "asyncCopy" ? accessBytes! : [])),
  );
  return sizes.size > 0 ? Math.min(...sizes) : undefined;
}

import type { Instruction } from "@warplab/core";
import type { CompileOptions } from "../api.js";
import { leaveClusterAtExits } from "../isa/clusters.js";
import { customForms } from "../isa/custom.js";
import { TABLE } from "../isa/index.js";
import { type Form, InstructionTable } from "../isa/table.js";
import { add, constant, type Lanes, ZERO } from "../lanes/lanes.js";
import { LIMITS } from "../limits.js";
import { alignUp } from "../runtime/heap.js";
import { LaunchRecord } from "../runtime/layout.js";
import type { ModuleImage } from "../runtime/module-image.js";
import { bytesOf, isOpaque } from "../syntax/declarations.js";
import { refuseAt } from "../syntax/tokens.js";
import type { Declaration, FunctionSyntax, InstructionStatement } from "../syntax/tree.js";
import type { Decoder } from "./decoder.js";
import { FunctionDecoder } from "./function-decoder.js";
import { LaunchWord, type PtxFunction } from "./operation.js";
import type { Scope, Variable } from "./scope.js";
import { SharedLayout } from "./shared-layout.js";
import { specialRegister } from "./special-registers.js";
import { ThreadState } from "./thread-state.js";

/** A kernel and every function that it may call. */
export interface Program {
  readonly file: string;
  /** The kernel comes first. */
  readonly functions: readonly PtxFunction[];
  readonly thread: ThreadState;
  readonly shared: SharedLayout;
  /** Where each parameter starts within the parameters, and last where they end. */
  readonly parameterOffsets: readonly number[];
  readonly mapsAddresses: boolean;
  readonly usesHeap: boolean;
}

export function decodeKernel(module: ModuleImage, kernel: FunctionSyntax, options: CompileOptions): Program {
  const alone = new KernelDecoder(module, kernel, options, false);
  const program = alone.decode();
  return alone.reachesOthers ? new KernelDecoder(module, kernel, options, true).decode() : program;
}

/** What the functions of one kernel have in common while they are decoded. */
export class KernelDecoder {
  readonly thread = new ThreadState();
  readonly shared = new SharedLayout();
  reachesOthers = false;
  meetsInCluster = false;
  usesHeap = false;
  private readonly functions = new Map<FunctionSyntax, PtxFunction>();
  private readonly parameterOffsets: number[] = [];
  private readonly custom: InstructionTable;
  private instructionCount = 0;

  /** @param mapsAddresses Shared addresses may name other blocks, which changes what earlier instructions mean. */
  constructor(
    readonly module: ModuleImage,
    private readonly kernel: FunctionSyntax,
    readonly options: CompileOptions,
    readonly mapsAddresses: boolean,
  ) {
    this.custom = new InstructionTable(customForms(options.customInstructions));
  }

  decode(): Program {
    if (this.kernel.directives.has("blocksareclusters"))
      this.refuse(this.kernel.line, ".blocksareclusters is not supported.");
    this.include(this.kernel);
    // Decoding a call adds its callees.
    for (const each of this.functions.values()) new FunctionDecoder(this, each).decode();
    if (this.meetsInCluster) this.functions.forEach(leaveClusterAtExits);
    const { thread, shared, parameterOffsets, mapsAddresses, usesHeap } = this;
    return {
      file: this.module.syntax.file,
      functions: [...this.functions.values()],
      thread,
      shared,
      parameterOffsets,
      mapsAddresses,
      usesHeap,
    };
  }

  reachOtherBlocks(): void {
    this.reachesOthers = true;
  }

  include(syntax: FunctionSyntax): PtxFunction {
    if (!this.functions.has(syntax))
      this.functions.set(syntax, { syntax, blocks: [], variableBytes: 0, spillBytes: 0 });
    return this.functions.get(syntax)!;
  }

  formOf({ opcode, line }: InstructionStatement): Form {
    if (++this.instructionCount > LIMITS.instructions) {
      this.refuse(line, `A kernel may have ${LIMITS.instructions} instructions at most.`);
    }
    return this.custom.find(opcode) ?? TABLE.find(opcode) ?? this.refuse(line, TABLE.explainRefusal(opcode));
  }

  sourceOf({ source }: InstructionStatement): Instruction["source"] {
    const file = source && this.module.syntax.sourceFiles.get(source.file);
    return source && file ? { file, line: source.line } : undefined;
  }

  defineParameters(scope: Scope): void {
    let end = 0;
    for (const declaration of this.kernel.parameters) {
      const offset = alignUp(end, declaration.alignment);
      end = offset + bytesOf(declaration);
      if (end > LIMITS.parameterBytes) {
        this.refuse(
          declaration.line,
          `A kernel's parameters may take ${LIMITS.parameterBytes} bytes at most.`,
        );
      }
      this.parameterOffsets.push(offset);
      const address = (): Lanes => add(new LaunchWord(LaunchRecord.ParametersAddress), offset);
      scope.define(declaration.name, {
        kind: "variable",
        declaration,
        address,
        recordOffset: LaunchRecord.Parameters + offset,
      });
    }
    this.parameterOffsets.push(end);
  }

  moduleVariable(name: string): Variable | undefined {
    const declaration = this.module.syntax.variables.get(name);
    return declaration && this.staticVariable(declaration);
  }

  /** A variable that outlives any call: shared, global or constant. */
  staticVariable(declaration: Declaration): Variable {
    return { kind: "variable", declaration, address: () => this.staticAddress(declaration) };
  }

  /** The value of a name that no scope defines: a special register, or a function's address. */
  builtInValue(name: string, op: Decoder): readonly Lanes[] {
    const special = specialRegister(name);
    if (special) {
      if (op.operation.class === "move") op.operation.class = "parameter";
      return special(op);
    }
    const address = this.module.functionAddress(name);
    if (address !== undefined) return [constant(address), ZERO];
    op.refuse(`${name} is not a declared register or variable, nor a special register that is supported.`);
  }

  private staticAddress(declaration: Declaration): Lanes {
    const { space, name, line, isExtern, dimensions } = declaration;
    if (isOpaque(declaration))
      this.refuse(
        line,
        `${name} is a reference to a texture, sampler or surface. Only objects are supported.`,
      );
    if (space !== "shared") return constant(this.module.place(declaration).address);
    if (isExtern && (dimensions[0] ?? 0) === 0) {
      this.shared.useDynamic(declaration);
      return new LaunchWord(LaunchRecord.DynamicSharedAddress);
    }
    const address = this.shared.addressOf(declaration);
    if (address + bytesOf(declaration) > LIMITS.sharedBytes) {
      this.refuse(line, `A block may have ${LIMITS.sharedBytes} bytes of shared memory at most.`);
    }
    return constant(address);
  }

  private refuse(line: number, problem: string): never {
    refuseAt(this.module.syntax.file, line, problem);
  }
}

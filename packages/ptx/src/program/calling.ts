// The calling convention. Each function has registers of its own. Arguments, results and the return
// address cross between them through hidden registers of the thread.

import { Outcome } from "@warplab/core/internal";
import { spillOperation } from "../access/effects.js";
import type { Lanes } from "../lanes/lanes.js";
import { outcomeAddress } from "../runtime/layout.js";
import { bytesOf } from "../syntax/declarations.js";
import type { Declaration, InstructionStatement, Statement } from "../syntax/tree.js";
import type { FunctionDecoder } from "./function-decoder.js";
import { type Assignment, type Effect, type Origin, Register, synthetic, type Word } from "./operation.js";
import type { ThreadState } from "./thread-state.js";

export interface FunctionEntry {
  readonly returnAddress: Word;
  readonly results: readonly Word[];
}

export function passing(thread: ThreadState, values: readonly Lanes[]): Assignment[] {
  return values.map((value, index) => ({ word: thread.argument(index), value }));
}

export function receiving(thread: ThreadState, words: readonly Word[]): Assignment[] {
  return words.map((word, index) => ({ word, value: thread.argument(index) }));
}

export function wordCount(declaration: Declaration): number {
  return declaration.vectorLength * Math.ceil(bytesOf(declaration) / declaration.vectorLength / 4);
}

function instructionsIn(body: readonly Statement[]): InstructionStatement[] {
  return body.flatMap((each) =>
    each.kind === "scope" ? instructionsIn(each.body) : each.kind === "instruction" ? each : [],
  );
}

/** Names that stand as values, outside square brackets and other than as what a call is about. */
export function namesUsedAsValues(body: readonly Statement[]): string[] {
  return instructionsIn(body)
    .filter(({ opcode }) => !/^call\b/.test(opcode))
    .flatMap(({ operands }) => operands.flatMap((operand) => (operand.kind === "name" ? operand.name : [])));
}

function defineParameter(decoder: FunctionDecoder, declaration: Declaration): readonly Word[] {
  const scope = decoder.outermost;
  if (declaration.space === "param") {
    const register = decoder.argumentRegister(declaration);
    scope.define(declaration.name, { kind: "argument", register });
    return register.words;
  }
  scope.declareRegisters(declaration);
  const found = scope.find(declaration.name);
  if (found?.kind === "vector") return found.components.flatMap(({ words }) => words);
  return found?.kind === "register"
    ? found.register.words
    : scope.refuse(declaration.line, "A parameter needs a plain name.");
}

/** A parameter whose address is taken lives on the stack. */
function moveToStack(
  decoder: FunctionDecoder,
  declaration: Declaration,
  words: readonly Word[],
  origin: Origin,
): void {
  const inWords = {
    type: "b32",
    vectorLength: 1,
    dimensions: [words.length],
    alignment: Math.max(4, declaration.alignment),
  };
  decoder.outermost.define(
    declaration.name,
    decoder.localVariable({ ...declaration, ...inWords, space: "local" }),
  );
  const start = decoder.result.variableBytes - 4 * words.length;
  words.forEach((word, index) =>
    decoder.append(spillOperation("store", word, decoder.frameBase, start + 4 * index, origin)),
  );
}

export function enterFunction(decoder: FunctionDecoder, origin: Origin): FunctionEntry {
  const { thread } = decoder.kernel;
  const { syntax } = decoder.result;
  const returnAddress = new Register("return address", 32).words[0];
  const parameters = syntax.parameters.map((each) => defineParameter(decoder, each));
  const results = syntax.results.flatMap((each) => defineParameter(decoder, each));
  const assignments = [
    ...receiving(thread, parameters.flat()),
    { word: returnAddress, value: thread.returnAddress },
  ];
  decoder.append(synthetic(origin, "mov", `entering ${syntax.name}`, { assignments }));
  const addressed = new Set(namesUsedAsValues(syntax.body!()));
  syntax.parameters.forEach((each, index) => {
    if (each.space === "param" && addressed.has(each.name))
      moveToStack(decoder, each, parameters[index], origin);
  });
  return { returnAddress, results };
}

/** Adds the function's only return. Each `ret` is a branch to it, but for a lone one at the very end. */
export function leaveFunction(decoder: FunctionDecoder, entry: FunctionEntry, last: Origin): void {
  const jumpBack: Effect = {
    inputs: [entry.returnAddress],
    results: [],
    emit: (site) => site.copy(outcomeAddress(Outcome.Targets), site.input(0)),
  };
  const assignments = passing(decoder.kernel.thread, entry.results);
  const leave = synthetic(last, "ret", "end of the function", {
    kind: "return",
    class: "branch",
    effects: [jumpBack],
    assignments,
  });
  const blocks = decoder.result.blocks.filter(({ operations }) => operations.length > 0);
  const returning = blocks.filter(({ operations }) => operations.at(-1)!.targets?.[0] === decoder.epilogue);
  const isLone =
    returning.length === 1 && returning[0] === blocks.at(-1) && !returning[0].operations.at(-1)!.guard;
  decoder.epilogue.operations.push(
    isLone ? { ...leave, origin: returning[0].operations.pop()!.origin, ptxCount: 1 } : leave,
  );
}

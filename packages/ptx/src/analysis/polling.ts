// Finds the loops that may be waiting for another thread, so that the core lets other paths of the warp run.

import { type Operation, type PtxFunction, type Word, wordsRead } from "../program/operation.js";
import { loopsAround, operationsOf } from "./control-flow.js";
import type { Graph } from "./graph.js";

/** Stands for the whole stack, through which debug builds pass every value. */
const STACK = "stack";
type Holder = Word | typeof STACK;

function mayUseStack({ traits, callees }: Operation): boolean {
  return traits.space === "local" || traits.space === "generic" || callees !== undefined;
}

/** The operations whose inputs may derive from what one of `sources` returned. */
function influenced(operations: readonly Operation[], sources: readonly Operation[]): Set<Operation> {
  const readers = new Map<Holder, Operation[]>();
  const resultTakers = new Map<Operation, Operation>();
  operations.forEach((operation, index) => {
    const holders: Holder[] = [...wordsRead(operation)];
    if (mayUseStack(operation) && operation.kind !== "store") holders.push(STACK);
    for (const holder of holders)
      (readers.get(holder) ?? readers.set(holder, []).get(holder)!).push(operation);
    if (operation.callees) resultTakers.set(operation, operations[index + 1]);
  });
  const found = new Set(sources);
  for (const operation of found) {
    const holders: Holder[] = (resultTakers.get(operation) ?? operation).assignments.map(({ word }) => word);
    if (mayUseStack(operation) && operation.kind !== "load" && operation.kind !== "atomic")
      holders.push(STACK);
    for (const holder of holders) {
      for (const reader of readers.get(holder) ?? []) found.add(reader);
      readers.delete(holder);
    }
  }
  return found;
}

/**
 * The blocks whose last branch closes a loop that both polls and decides something by what it sees.
 * Any branch in the loop counts, since it may set the flag that another tests.
 */
export function pollingLoops(
  within: PtxFunction,
  graph: Graph,
  polls: (operation: Operation) => boolean,
): Set<number> {
  const operations = operationsOf(within);
  const sources = operations.filter(polls);
  if (sources.length === 0) return new Set();
  const affected = influenced(operations, sources);
  const around = (test: (operation: Operation) => boolean): Set<number> =>
    loopsAround(
      graph,
      within.blocks.map((block) => block.operations.some(test)),
    );
  const deciding = around(
    (operation) =>
      affected.has(operation) &&
      (operation.targets !== undefined || operation.kind === "exit" || operation.class === "sleep"),
  );
  return new Set([...around(polls)].filter((block) => deciding.has(block)));
}

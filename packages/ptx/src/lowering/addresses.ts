// What ptxas works out about addresses: constants that an access can add itself, shared loads that can
// be one vector, and atomics whose lanes all meet.

import { operationsOf } from "../analysis/control-flow.js";
import { addWords, constantWords } from "../lanes/integer.js";
import type { Lanes } from "../lanes/lanes.js";
import {
  type Effect,
  isThreadWide,
  LaunchWord,
  type Operation,
  type PtxFunction,
  Word,
  wordsIn,
  wordsRead,
} from "../program/operation.js";
import { LaunchRecord } from "../runtime/layout.js";
import { countReaders, divergentWords, Facts, wordsWritten } from "./rewrite.js";

/** An instruction has 24 bits for its offset. */
const MAX_OFFSET = 2 ** 23;

interface Displaced {
  readonly base: readonly Word[];
  readonly offset: number;
}

/** If it adds a small constant to a register. */
export function asDisplacement({ origin, sources }: Operation): Displaced | undefined {
  if (!/^add\.[su](32|64)$/.test(origin.opcode)) return undefined;
  const [base, [low, high]] = [sources![1], sources![2]];
  const offset = low.constant;
  if (offset === undefined || Math.abs(offset) >= MAX_OFFSET || (high && high.constant !== offset >> 31))
    return undefined;
  return base.every((word) => word instanceof Word) ? { base, offset } : undefined;
}

export function foldOffsets(within: PtxFunction): void {
  for (const { operations } of within.blocks) {
    const known = new Facts<Displaced>();
    const highHalves = new Map<Displaced, Word>();
    /** Only the low word counts if there is no `high`. */
    const lookUp = (low: Lanes, high: Lanes | undefined, more: number): Displaced | undefined => {
      const found = known.get(low);
      const isWhole = found && (!high || (highHalves.get(found) === high && known.get(high) === found));
      return isWhole && Math.abs(found.offset + more) < MAX_OFFSET
        ? { base: found.base, offset: found.offset + more }
        : undefined;
    };
    for (const operation of operations) {
      operation.effects = operation.effects.map((effect) => {
        const { access, inputs } = effect;
        const isWide = access?.space === "global" || access?.space === "generic";
        const found = access && lookUp(inputs[0], isWide ? inputs[1] : undefined, access.offset);
        if (!found) return effect;
        return {
          ...effect,
          inputs: [found.base[0], isWide ? found.base[1] : inputs[1], ...inputs.slice(2)],
          access: { ...access, offset: found.offset },
        };
      });
      const written = wordsWritten(operation);
      let sum = asDisplacement(operation);
      const chained = sum && lookUp(sum.base[0], sum.base[1], sum.offset);
      if (chained) {
        sum = { base: chained.base.slice(0, written.length), offset: chained.offset };
        operation.sources = [written, sum.base, constantWords(BigInt(sum.offset), written.length)];
        operation.assignments = addWords(sum.base, operation.sources[2]).map((value, index) => ({
          word: written[index],
          value,
        }));
      }
      known.pass(operation);
      if (!sum) continue;
      highHalves.set(sum, written[1]);
      for (const word of written) known.note(operation, word, sum, sum.base);
    }
  }
}

const VECTOR_BITS = 4;

/** How many low bits of a value are sure to be 0, up to those of a vector's alignment. */
function knownZeros(within: PtxFunction): (value: Lanes) => number {
  const zeros = new Map<Word, number>();
  const of = (value: Lanes): number => {
    if (value instanceof Word) return isThreadWide(value) ? 0 : (zeros.get(value) ?? 0);
    if (value instanceof LaunchWord)
      return value.offset === LaunchRecord.DynamicSharedAddress ? VECTOR_BITS : 0;
    return value.constant === undefined ? 0 : 31 - Math.clz32((value.constant | 16) & -(value.constant | 16));
  };
  const ofResult = ({ origin, sources = [], assignments }: Operation): number => {
    const [, a, b, c] = sources.map(([low]) => of(low));
    if (/^(add|sub)\.[su](32|64)$/.test(origin.opcode)) return Math.min(a, b);
    if (/^mul\.(lo|wide)\./.test(origin.opcode)) return a + b;
    if (/^mad\.(lo|wide)\.[su]\d+$/.test(origin.opcode)) return Math.min(a + b, c);
    if (/^shl\./.test(origin.opcode)) return a + Math.max(0, sources[2][0].constant ?? 0);
    return /^and\.b/.test(origin.opcode) ? Math.max(a, b) : of(assignments[0].value);
  };
  // Start from the best case and lower it, so that a pointer which a loop steps stays aligned.
  const operations = operationsOf(within);
  for (const word of operations.flatMap(wordsWritten)) zeros.set(word, VECTOR_BITS);
  for (let changed = true; changed;) {
    changed = false;
    for (const operation of operations) {
      operation.assignments.forEach(({ word }, index) => {
        const found = index === 0 ? ofResult(operation) : 0;
        if (found >= zeros.get(word)!) return;
        zeros.set(word, found);
        changed = true;
      });
    }
  }
  return of;
}

function plainSharedLoad({ kind, effects, guard, mayPoll, traits }: Operation): Effect | undefined {
  return kind === "load" &&
    traits.space === "shared" &&
    traits.accessBytes === 4 &&
    effects.length === 1 &&
    !guard &&
    !mayPoll
    ? effects[0]
    : undefined;
}

/** Runs of loads from one base, with nothing between that could change the base or shared memory. */
function loadGroups(operations: readonly Operation[]): Map<number, Operation>[] {
  const groups: Map<number, Operation>[] = [];
  const open = new Map<Lanes | number, Map<number, Operation>>();
  // A merged load writes all its registers at once, earlier than some of them were written.
  const touched = new Set<Word>();
  for (const operation of operations) {
    const load = plainSharedLoad(operation);
    if (load && wordsWritten(operation).every((word) => !touched.has(word))) {
      const base = load.inputs[0].constant ?? load.inputs[0];
      if (!open.has(base)) groups.push(open.set(base, new Map()).get(base)!);
      if (!open.get(base)!.has(load.access!.offset)) open.get(base)!.set(load.access!.offset, operation);
    }
    if (
      (operation.kind !== "compute" && operation.kind !== "load") ||
      operation.class === "fence" ||
      operation.mayPoll
    )
      open.clear();
    for (const word of wordsWritten(operation)) open.delete(word);
    for (const word of [...wordsRead(operation), ...wordsWritten(operation)]) touched.add(word);
  }
  return groups;
}

export function mergeSharedLoads(within: PtxFunction): void {
  if (!operationsOf(within).some(plainSharedLoad)) return;
  const zerosOf = knownZeros(within);
  for (const block of within.blocks) {
    const merged = new Map<Operation, Operation | undefined>();
    for (const group of loadGroups(block.operations)) {
      for (const bytes of [16, 8]) {
        for (const [offset, lowest] of group) {
          const [effect] = lowest.effects;
          const loads = Array.from({ length: bytes / 4 }, (_, index) => group.get(offset + 4 * index));
          if (
            offset % bytes !== 0 ||
            2 ** zerosOf(effect.inputs[0]) < bytes ||
            !loads.every((each) => each !== undefined)
          )
            continue;
          const earliest = [...group.values()].find((each) => loads.includes(each))!;
          loads.forEach((each, index) => {
            group.delete(offset + 4 * index);
            merged.set(each, undefined);
          });
          merged.set(earliest, {
            ...lowest,
            ptxCount: loads.reduce((sum, each) => sum + each.ptxCount, 0),
            traits: { ...lowest.traits, accessBytes: bytes },
            effects: [
              {
                ...effect,
                access: { ...effect.access!, bytes },
                results: loads.map((each) => each.effects[0].results[0]),
              },
            ],
            assignments: loads.flatMap((each) => each.assignments),
          });
        }
      }
    }
    block.operations = block.operations.flatMap((each) =>
      merged.has(each) ? (merged.get(each) ?? []) : each,
    );
  }
}

/**
 * A 32-bit integer atomic on one global address is combined within the warp first, and so is a 64-bit add of one value.
 * So is a shared count with no result.
 */
export function aggregateAtomics(within: PtxFunction): void {
  const operations = operationsOf(within);
  const candidates = operations.filter(
    ({ kind, origin }) =>
      kind === "atomic" && /\.(add\..*[su]64|(add|min|max|and|or|xor)\..*[sub]32)$/.test(origin.opcode),
  );
  if (candidates.length === 0) return;
  const [divergent, readers] = [divergentWords(operations), countReaders(within)];
  const isUniform = (value: Lanes): boolean => !wordsIn([value]).some((word) => divergent.has(word));
  for (const operation of candidates) {
    const [effect] = operation.effects;
    const [isAdd, hasResult] = [
      operation.origin.opcode.includes(".add."),
      wordsWritten(operation).some((word) => readers.has(word)),
    ];
    const isCount = isAdd && effect.inputs.at(-1)!.constant === 1 && !hasResult;
    const canCombine = effect.access!.bytes === 8 ? effect.inputs.every(isUniform) : isAdd || !hasResult;
    const isAggregated =
      operation.traits.space === "shared" ? isCount : canCombine && isUniform(effect.inputs[0]);
    operation.effects = [{ ...effect, access: { ...effect.access!, isAggregated } }];
    operation.traits = { ...operation.traits, uniform: isAggregated };
  }
}

// Making a float result's NaN the GPU's own costs more than most arithmetic does. It is left out
// where the result only feeds further arithmetic, to which all NaNs are alike.

import { beforeCanonical } from "../lanes/float.js";
import { type Operation, Word, wordsRead } from "../program/operation.js";

const BLIND_TO_PAYLOADS =
  /^(abs|neg|add|sub|mul|fma|mad|div|rcp|sqrt|rsqrt|sin|cos|ex2|lg2|tanh|min|max|setp)(\.(?!xorsign)[a-zA-Z]+)*\.f32$/;

/** It goes by opcodes, so it must run before any are fused. */
export function skipUnseenNanFixes(operations: readonly Operation[]): void {
  const fixing = operations.filter(({ assignments }) =>
    assignments.some(({ value }) => beforeCanonical(value) !== value),
  );
  if (fixing.length === 0) return;
  const seen = new Set<Word>();
  const copiedFrom = new Map<Word, Word[]>();
  for (const operation of operations) {
    const [first] = operation.assignments;
    const isCopy =
      operation.kind === "compute" &&
      operation.assignments.length === 1 &&
      first.value instanceof Word &&
      first.word.register.role === "data";
    if (isCopy)
      (copiedFrom.get(first.word) ?? copiedFrom.set(first.word, []).get(first.word)!).push(
        first.value as Word,
      );
    else if (!BLIND_TO_PAYLOADS.test(operation.origin.opcode))
      for (const word of wordsRead(operation)) seen.add(word);
  }
  for (const word of seen) for (const source of copiedFrom.get(word) ?? []) seen.add(source);
  for (const operation of fixing) {
    operation.assignments = operation.assignments.map(({ word, value }) => ({
      word,
      value: seen.has(word) || word.register.role !== "data" ? value : beforeCanonical(value),
    }));
  }
}

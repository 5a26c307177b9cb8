import type { CallGraph } from "../analysis/control-flow.js";
import type { PtxFunction, Word } from "../program/operation.js";
import { firstSlotOffset, ROW_BYTES } from "../runtime/layout.js";
import type { Run } from "./runs.js";

/** Slots for the words that outlive a run, shared between those that are never live together (linear scan). */
function assignSlots(runs: readonly Run[]): { slots: Map<Word, number>; count: number } {
  // A run reads at even times and writes at odd ones. But an effect writes before the rest of its run reads.
  const spans = new Map<Word, { first: number; last: number }>();
  const touch = (word: Word, time: number): void => {
    const span = spans.get(word);
    if (span) span.last = time;
    else spans.set(word, { first: time, last: time });
  };
  runs.forEach(({ steps, liveIn, liveOut }, index) => {
    for (const word of liveIn) touch(word, 2 * index);
    if (steps[0]?.operation.effects.length > 0) {
      const live = new Set(liveOut);
      for (const { word } of steps[0].assignments) if (live.has(word)) touch(word, 2 * index);
    }
    const written = new Set<Word>();
    for (const { assignments } of steps) for (const { word } of assignments) written.add(word);
    for (const word of liveOut) if (!written.has(word)) touch(word, 2 * index);
    for (const word of liveOut) touch(word, 2 * index + 1);
  });

  const slots = new Map<Word, number>();
  const freedAt = Array.from({ length: 2 * runs.length + 1 }, (): number[] => []);
  const free: number[] = [];
  let [count, now] = [0, 0];
  for (const [word, { first, last }] of spans) {
    while (now < first) for (const slot of freedAt[++now]) free.push(slot);
    const slot = free.pop() ?? count++;
    slots.set(word, slot);
    freedAt[last + 1].push(slot);
  }
  return { slots, count };
}

/** Where each word lies in a warp's frame. Functions that are never running together share their slots. */
export class FrameLayout {
  /** It grows as code first uses the thread's hidden registers. */
  bytes: number;
  private readonly offsets = new Map<Word, number>();

  constructor(calls: CallGraph, runs: ReadonlyMap<PtxFunction, readonly Run[]>, regrouping: boolean) {
    const assigned = new Map(calls.functions.map((each) => [each, assignSlots(runs.get(each)!)]));
    const tops = calls.deepest((each) => assigned.get(each)!.count);
    const offsetOf = (slot: number): number => firstSlotOffset(regrouping) + ROW_BYTES * slot;
    for (const [each, { slots }] of assigned) {
      for (const [word, slot] of slots) this.offsets.set(word, offsetOf(tops.get(each)! - 1 - slot));
    }
    this.bytes = offsetOf(tops.get(calls.functions[0])!);
  }

  offsetOf(word: Word): number {
    if (!this.offsets.has(word)) {
      this.offsets.set(word, this.bytes);
      this.bytes += ROW_BYTES;
    }
    return this.offsets.get(word)!;
  }

  /** Undefined if no code uses it. */
  find(word: Word): number | undefined {
    return this.offsets.get(word);
  }
}

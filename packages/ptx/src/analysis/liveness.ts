import { type Lanes, ZERO } from "../lanes/lanes.js";
import { isThreadWide, LaunchWord, type Operation, Word } from "../program/operation.js";
import { type Graph, reversed } from "./graph.js";

/** What a stretch of straight-line code does to words. */
export class WordTraffic {
  /** Read before they are written. */
  readonly needed = new Set<Word>();
  readonly written = new Set<Word>();

  /** Takes in the next operation. A guarded write keeps the old value in some lanes, so it reads too. */
  add(reads: readonly Word[], writes: readonly Word[], isGuarded: boolean): void {
    for (const word of isGuarded ? reads.concat(writes) : reads)
      if (!this.written.has(word)) this.needed.add(word);
    for (const word of writes) this.written.add(word);
  }
}

/** The words that are live as each node ends. Each word is followed back from its uses, so the cost is that of the answer. */
export function liveOut(graph: Graph, traffic: readonly WordTraffic[]): Word[][] {
  const predecessors = reversed(graph);
  const users = new Map<Word, number[]>();
  traffic.forEach(({ needed }, node) => {
    for (const word of needed) if (!users.get(word)?.push(node)) users.set(word, [node]);
  });
  const live = graph.map((): Word[] => []);
  for (const [word, pending] of users) {
    for (let node; (node = pending.pop()) !== undefined;) {
      for (const earlier of predecessors[node]) {
        if (live[earlier].at(-1) === word) continue;
        live[earlier].push(word);
        if (!traffic[earlier].written.has(word)) pending.push(earlier);
      }
    }
  }
  return live;
}

/** Words that only ever hold a constant, a parameter or a thread's place. They need no storage, here or on a GPU. */
export class Invariants {
  /** Every word that is written. One that varies stands for itself. */
  private readonly values = new Map<Word, Lanes>();

  constructor(operations: readonly Operation[]) {
    const rewritten = new Set<Word>();
    for (const { assignments } of operations) {
      for (const { word } of assignments) {
        if (this.values.has(word)) rewritten.add(word);
        else this.values.set(word, word);
      }
    }
    for (const { assignments } of operations) {
      for (const { word, value } of assignments) {
        if (value.args.length > 0) continue;
        const source = this.resolve(value);
        const isFixed = source instanceof Word && source.register.role === "fixed";
        const isConstant = source.constant !== undefined || source instanceof LaunchWord || isFixed;
        if (isConstant && !rewritten.has(word) && !isThreadWide(word)) this.values.set(word, source);
      }
    }
  }

  /** What an invariant word holds. Anything else is returned as it is. */
  resolve(value: Lanes): Lanes {
    if (!(value instanceof Word) || isThreadWide(value)) return value;
    return this.values.get(value) ?? ZERO;
  }

  /** Whether the word takes storage that belongs to its function. */
  readonly varies = (word: Word): boolean => !isThreadWide(word) && this.resolve(word) === word;
}

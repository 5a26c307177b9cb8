// An instruction mostly spreads its lanes in the same way each time, wherever they start.
// So what a pattern costs is worked out twice, and from then on looked up.

import { acrossLanes, QUAD_BYTES, quadOf } from "../codegen/rows.js";
import { ROW_BYTES, Scratch } from "../runtime/layout.js";
import type { FunctionBuilder } from "../wasm/function.js";
import { i32, i32x4, v128 } from "../wasm/ops.js";
import type { I32, V128 } from "../wasm/value.js";
import { isZeroIn } from "./bounds.js";

const int = i32.const;
const INDEX_BITS = 6;
/** An entry is the pattern, the sum of the last one to come by, and then the answer. */
const LAST_SUM = ROW_BYTES;
export const ANSWER = LAST_SUM + 4;
const ENTRY_BYTES = 448;

export interface Question {
  /** A row that decides the answer. Its first lane is not zero, and tells one kind of question from another. */
  readonly pattern: readonly V128[];
  workOut(): void;
  /** Copies what `workOut` found to the entry, from `ANSWER` on. */
  save(entry: I32): void;
  /** Does what `workOut` would have done. */
  recall(entry: I32): void;
}

/** Emits the rest of a routine. */
export function answerByPattern(f: FunctionBuilder, { pattern, workOut, save, recall }: Question): void {
  const sum = f.let(acrossLanes(pattern.reduce(i32x4.add), i32x4.add));
  const index = i32.shrU(i32.mul(sum, int(0x9e3779b1)), int(32 - INDEX_BITS));
  const entry = f.let(i32.add(i32.mul(index, int(ENTRY_BYTES)), int(Scratch.Patterns)));
  f.if(
    isZeroIn(undefined, (quad) => v128.xor(pattern[quad], quadOf(entry, quad))),
    () => {
      recall(entry);
      f.return();
    },
  );
  // Random addresses never come again, and would only push the others out.
  const recurs = f.let(i32.eq(sum, i32.load(entry, LAST_SUM)));
  f.do(i32.store(entry, sum, LAST_SUM));
  f.if(recurs, () => pattern.forEach((quad, index) => f.do(v128.store(entry, quad, QUAD_BYTES * index))));
  workOut();
  f.if(recurs, () => save(entry));
}

// What a loop of one block computes the same way each time is computed once before it, while registers last.

import type { Invariants } from "../analysis/liveness.js";
import { liveAfterBlocks, takesRegister } from "../analysis/pressure.js";
import { type Block, type Operation, type PtxFunction, type Word, wordsRead } from "../program/operation.js";
import { isPure, wordsWritten } from "./rewrite.js";

/** Left for the loop's own temporaries, and for the loads that it overlaps. */
function workingRegisters({ operations }: Block): number {
  return 2 + Math.min(6, operations.filter(({ kind }) => kind === "load").length);
}

function isLoop(block: Block): boolean {
  const branch = block.operations.at(-1);
  return (
    branch?.kind === "branch" &&
    branch.targets![0] === block &&
    !block.operations.some(({ callees }) => callees)
  );
}

function hoisted(loop: Block, live: readonly Word[], budget: number): Block[] {
  const branch = loop.operations.at(-1)!;
  const writeCounts = new Map<Word, number>();
  for (const word of loop.operations.flatMap(wordsWritten))
    writeCounts.set(word, (writeCounts.get(word) ?? 0) + 1);
  let room = budget - workingRegisters(loop) - live.filter(takesRegister).length;
  const before: Operation[] = [];
  const body: Block = { operations: [], forbidsUnrolling: loop.forbidsUnrolling };
  const readSoFar = new Set<Word>();
  let uncounted = 0;
  for (const operation of loop.operations) {
    const [reads, writes] = [wordsRead(operation), wordsWritten(operation)];
    const isInvariant =
      isPure(operation) && !operation.guard && reads.every((word) => !writeCounts.has(word));
    for (const word of reads) readSoFar.add(word);
    if (
      isInvariant &&
      writes.length > 0 &&
      writes.length <= room &&
      writes.every((word) => writeCounts.get(word) === 1 && !readSoFar.has(word))
    ) {
      for (const word of writes) writeCounts.delete(word);
      room -= writes.length;
      // It still counts as PTX once for each iteration.
      uncounted += operation.ptxCount;
      before.push({ ...operation, ptxCount: 0 });
    } else body.operations.push(operation);
  }
  if (before.length === 0) return [loop];
  Object.assign(branch, { targets: [body], ptxCount: branch.ptxCount + uncounted });
  loop.operations = before;
  return [loop, body];
}

export function hoistInvariants(within: PtxFunction, invariants: () => Invariants, budget: number): void {
  if (!within.blocks.some(isLoop)) return;
  const liveAfter = liveAfterBlocks(within, invariants());
  within.blocks = within.blocks.flatMap((block) =>
    isLoop(block) ? hoisted(block, liveAfter.get(block)!, budget) : block,
  );
}

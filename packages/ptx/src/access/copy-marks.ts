// Makes it a fault to read what a `cp.async` writes before the wait for its group.
//
// A copy leaves a mark for each piece of shared memory that it writes: the number of its group, above that of its warp.
// The piece is unfinished while its mark is greater than the last one that the warp has waited for. Groups are counted
// by warp and not by thread, so where threads commit apart a missing wait may pass. A right one never fails.

import { WARP_SIZE } from "@warplab/core/internal";
import { wordOf } from "../codegen/rows.js";
import { HostWarp } from "../runtime/host-warp.js";
import type { LoadedKernel } from "../runtime/launch.js";
import { CopyMarks, Header } from "../runtime/layout.js";
import type { FunctionBuilder } from "../wasm/function.js";
import { type Routine, routine } from "../wasm/module.js";
import { i32 } from "../wasm/ops.js";
import type { I32 } from "../wasm/value.js";

type Visit = (address: I32, lane: I32) => void;

const int = i32.const;
/** What one group adds to a mark. A block has no more warps than this. */
const GROUP = WARP_SIZE;

const marksOf = (frame: I32): I32 => i32.load(frame, Header.CopyMarks);
const entryOf = (marks: I32, warp: I32): I32 => i32.add(marks, i32.shl(warp, int(2)));
const ownEntry = (frame: I32): I32 => entryOf(marksOf(frame), i32.load(frame, Header.Warp));

/** The mark of the warp's copies that were committed so many groups ago. Those not yet committed are 0 groups old. */
function markAt(frame: I32, age: number): I32 {
  const committed = i32.load(ownEntry(frame), CopyMarks.Committed);
  return i32.add(i32.add(committed, int(GROUP * (1 - age))), i32.load(frame, Header.Warp));
}

/** The offset within `CopyMarks.Pieces` of an address's mark. */
function pieceAt(address: I32, pieceBytes: number): I32 {
  return i32.shl(i32.shrU(address, int(Math.log2(pieceBytes))), int(2));
}

function piecesIn(bytes: number, pieceBytes: number): number[] {
  return Array.from({ length: Math.ceil(bytes / pieceBytes) }, (_, index) => CopyMarks.Pieces + 4 * index);
}

export function commitCopies(f: FunctionBuilder, frame: I32): void {
  const entry = f.let(ownEntry(frame));
  f.do(i32.store(entry, i32.add(i32.load(entry, CopyMarks.Committed), int(GROUP)), CopyMarks.Committed));
}

export function awaitCopies(f: FunctionBuilder, frame: I32, pendingGroups: number): void {
  const [entry, mark] = f.letAll([ownEntry(frame), markAt(frame, pendingGroups + 1)]);
  f.if(i32.ltS(i32.load(entry, CopyMarks.Awaited), mark), () =>
    f.do(i32.store(entry, mark, CopyMarks.Awaited)),
  );
}

/** Stops the run if a copy is unfinished in the `bytes` that a lane reads, which lie within the block's shared memory. */
export function readChecker(f: FunctionBuilder, frame: I32, bytes: number, kernel: LoadedKernel): Visit {
  const [marks, warp, pieceBytes] = [f.let(marksOf(frame)), new HostWarp(kernel), kernel.copyBytes!];
  const refuse = f.module.host((inFrame, both) =>
    warp
      .at(inFrame, -1)
      .fault(
        both % WARP_SIZE,
        `reads shared address 0x${Math.floor(both / WARP_SIZE).toString(16)}, which a cp.async may still be writing. ` +
          "That copy's thread must first commit its group and wait for it.",
      ),
  );
  const isUnfinished = (mark: I32): I32 =>
    i32.ltS(i32.load(entryOf(marks, i32.and(mark, int(GROUP - 1))), CopyMarks.Awaited), mark);
  return (address, lane) => {
    const first = f.let(i32.add(marks, pieceAt(address, pieceBytes)));
    const found = f.letAll(piecesIn(bytes, pieceBytes).map((offset) => i32.load(first, offset)));
    f.if(found.map(isUnfinished).reduce(i32.or), () =>
      f.callHost(refuse, frame, i32.add(i32.mul(address, int(WARP_SIZE)), lane)),
    );
  };
}

/** Both routines take the frame, some lanes, the row of their addresses and an offset. They run before those are checked. */
function forEachAddress(name: string, start: (f: FunctionBuilder, frame: I32) => Visit): Routine {
  return routine(name, 4, (f, frame, lanes, row, offset) => {
    const span = f.let(i32.load(frame, Header.SharedSpan));
    const visit = start(f, frame);
    f.forEachBit(lanes, (lane) => {
      const address = f.let(i32.add(i32.load(wordOf(row, lane)), offset));
      f.if(i32.ltU(address, span), () => visit(address, lane));
    });
  });
}

export function markCopy(bytes: number, { copyBytes }: LoadedKernel): Routine {
  return forEachAddress(`mark copy ${bytes}`, (f, frame) => {
    const [marks, mark] = f.letAll([marksOf(frame), markAt(frame, 0)]);
    return (address) => {
      for (const offset of piecesIn(bytes, copyBytes!))
        f.do(i32.store(i32.add(marks, pieceAt(address, copyBytes!)), mark, offset));
    };
  });
}

export function checkRead(bytes: number, kernel: LoadedKernel): Routine {
  return forEachAddress(`check read ${bytes}`, (f, frame) => readChecker(f, frame, bytes, kernel));
}

// cp.async. A copy's data moves when it issues: only its time is asynchronous.
// `access/copy-marks.ts` catches a read that comes too early.

import { awaitCopies, commitCopies } from "../access/copy-marks.js";
import { lowBits } from "../lanes/integer.js";
import * as L from "../lanes/lanes.js";
import type { Decoder } from "../program/decoder.js";
import { synthetic } from "../program/operation.js";
import { access, readAddress, SHARED } from "./addressing.js";
import { PREFETCH_SIZES, readHints } from "./hints.js";
import { form } from "./table.js";

/** A wait that leaves more than this waits for nothing. */
const MOST_PENDING_GROUPS = 2 ** 20;

/** How many bytes come from the source, if not all. The rest are zeros. */
function sourceBytes(op: Decoder, bytes: number): L.Lanes | undefined {
  if (op.operandCount - Number(op.has("L2::cache_hint")) <= 3) return undefined;
  const operand = op.operand(3);
  const found = operand.kind === "name" ? op.scope.find(operand.name) : undefined;
  const isPredicate = found?.kind === "register" && found.register.role === "predicate";
  return isPredicate ? L.andNot(bytes, op.readPredicate(3)) : op.read(3, "u32");
}

/** Ones in the bytes of a word that lie below `count`, when the word starts at byte `start`. */
function bytesBelow(count: L.Lanes, start: number): L.Mask {
  return lowBits(L.shl(L.minU(L.sub(L.maxU(count, start), start), 4), 3));
}

function copy(op: Decoder): void {
  const bytes = op.immediate(2);
  if (![4, 8, 16].includes(bytes)) op.refuse("it copies 4, 8 or 16 bytes.");
  op.is("asyncCopy", { space: "global", accessBytes: bytes, bypassesL1: op.has("cg") });
  const wantedBytes = sourceBytes(op, bytes);
  const source = {
    space: "global",
    bytes,
    address: readAddress(op, 1, "global"),
    policy: readHints(op, "global"),
    wantedBytes,
    onlyIf: wantedBytes && L.ne(wantedBytes, 0),
  } as const;
  const loaded = access(op, source, { kind: "load" });
  const data = wantedBytes
    ? loaded.map((word, index) => L.and(word, bytesBelow(wantedBytes, 4 * index)))
    : loaded;
  access(op, { space: "shared", bytes, address: readAddress(op, 0, "shared") }, { kind: "store", data });
}

/** Tells the marks that the warp ends a group, or waits for all but so many, or both. */
export function noteGroups(op: Decoder, { commits = false, pendingGroups = Infinity }): void {
  op.effect([], 0, ({ f, frame, context }) => {
    if (!context.kernel.copyBytes) return;
    if (commits) commitCopies(f, frame);
    if (pendingGroups < MOST_PENDING_GROUPS) awaitCopies(f, frame, pendingGroups);
  });
}

function commit(op: Decoder): void {
  op.is("asyncCommit");
  noteGroups(op, { commits: true });
}

function wait(op: Decoder): void {
  const pendingGroups = op.immediate(0);
  op.is("asyncWait", { pendingGroups });
  noteGroups(op, { pendingGroups });
}

function waitForAll(op: Decoder): void {
  op.is("asyncCommit");
  noteGroups(op, { commits: true, pendingGroups: 0 });
  const traits = { pendingGroups: 0 };
  op.scope.owner.followers.push(
    synthetic(op.operation.origin, "cp.async.wait_group", "all groups", { kind: "asyncWait", traits }),
  );
}

export const asynchronous = [
  form(`cp async ca|cg ${SHARED} global [L2::cache_hint] [${PREFETCH_SIZES}]`, "memory", copy),
  form("cp async commit_group", "move", commit),
  form("cp async wait_group", "move", wait),
  form("cp async wait_all", "move", waitForAll),
];

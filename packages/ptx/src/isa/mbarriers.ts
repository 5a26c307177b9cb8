// Barriers in shared memory, which count arrivals and the bytes of copies.

import { Outcome } from "@warplab/core/internal";
import {
  type Change,
  initialise,
  MBARRIER_BYTES,
  MOST_ARRIVALS,
  PENDING_BIT,
  phaseOf,
} from "../copies/mbarrier.js";
import * as L from "../lanes/lanes.js";
import type { Decoder, OperandRef } from "../program/decoder.js";
import { locateShared, type SharedPlace } from "../runtime/faults.js";
import { ANY_SHARED, isSink, SHARED } from "./addressing.js";
import { LaneOperands, type Reader } from "./by-lane.js";
import { noteGroups } from "./asynchronous.js";
import { form } from "./table.js";

/** @param address Within the cluster. */
export function locateMbarrier(...[warp, lane, address]: [...Parameters<Reader>, number]): SharedPlace {
  return locateShared(warp, lane, address, {
    action: "atomic",
    bytes: MBARRIER_BYTES,
    alignment: MBARRIER_BYTES,
  });
}

function readMbarrier(operands: LaneOperands, ref: OperandRef): Reader<SharedPlace> {
  const address = operands.sharedAddress(ref);
  return (warp, lane) => locateMbarrier(warp, lane, address(warp, lane));
}

function readCount(operands: LaneOperands, ref: OperandRef, least: number): Reader {
  const count = operands.unsigned(ref);
  return (warp, lane) => {
    const value = count(warp, lane);
    return value >= least && value <= MOST_ARRIVALS
      ? value
      : warp.fault(
          lane,
          `gives an mbarrier a count of ${value}, which must be from ${least} to ${MOST_ARRIVALS}.`,
        );
  };
}

/** It takes one pass through the block's own shared memory. */
function inOnePass(operands: LaneOperands, resultCount: number, run: Reader<void>): L.Lanes[] {
  operands.op.is("atomic", { space: "shared", accessBytes: MBARRIER_BYTES });
  return operands.forEachLane(resultCount, (warp, lane) => {
    run(warp, lane);
    warp.machine.outcome[Outcome.Passes] = 1;
  });
}

function start(op: Decoder): void {
  const operands = new LaneOperands(op);
  const mbarrier = readMbarrier(operands, 0);
  const count = op.has("init") ? readCount(operands, 1, 1) : () => 0;
  inOnePass(operands, 0, (warp, lane) => {
    const { block, address } = mbarrier(warp, lane);
    initialise(warp.machine.words, block.wordOf(address), count(warp, lane));
  });
}

/** Returns the barrier's words as they were. One of another block is changed when word of it gets there. */
function change(operands: LaneOperands, ref: number, changeOf: Reader<Change>): L.Lanes[] {
  const { op } = operands;
  const mbarrier = readMbarrier(operands, ref);
  const apply: Reader<void> = (warp, lane) => {
    const { block, address } = mbarrier(warp, lane);
    if (block !== warp.blockOf(lane))
      return warp.launch.start({ landings: [block.landingOf(address, changeOf(warp, lane))] });
    for (const half of [0, 1]) warp.setResult(half, lane, warp.machine.words[block.wordOf(address) + half]);
    block.updateMbarrier(address, changeOf(warp, lane));
  };
  const mayBeRemote = op.scope.owner.kernel.mapsAddresses && !op.oneOf(SHARED.split("|"));
  if (!mayBeRemote) return inOnePass(operands, 2, apply);
  op.is("asyncTransfer");
  return operands.forEachLane(2, apply);
}

function arrive(op: Decoder): void {
  const operands = new LaneOperands(op);
  const expects = op.has("expect_tx");
  const count = op.operandCount > 2 ? readCount(operands, 2, expects ? 0 : 1) : () => 1;
  const drops = Number(op.has("arrive_drop"));
  if (op.has("shared::cluster") && !isSink(op.operand(0))) op.refuse("its result must be _.");
  const state = change(operands, 1, (warp, lane) => {
    const arrivals = expects ? 1 : count(warp, lane);
    return { arrivals, drops: drops * arrivals, bytes: expects ? count(warp, lane) : 0 };
  });
  op.write(0, state);
}

function countBytes(op: Decoder): void {
  const operands = new LaneOperands(op);
  const [bytes, sign] = [readCount(operands, 1, 0), op.has("expect_tx") ? 1 : -1];
  change(operands, 0, (warp, lane) => ({ bytes: sign * bytes(warp, lane) }));
}

/** Without .noinc, the arrival is first added to those to come. */
function arriveAfterCopies(op: Decoder): void {
  const operands = new LaneOperands(op);
  const mbarrier = readMbarrier(operands, 0);
  const isAdded = !op.has("noinc");
  op.is("asyncTransfer");
  op.operation.observesConvergence = true;
  // The marks do not follow mbarriers, so these copies count as done from here on.
  noteGroups(op, { commits: true, pendingGroups: 0 });
  operands.forEachLane(0, (warp, lane) => {
    const { block, address } = mbarrier(warp, lane);
    if (isAdded) block.updateMbarrier(address, { arrivals: -1 });
    warp.launch.start({ followsCopies: true, landings: [block.landingOf(address, { arrivals: 1 })] });
  });
}

/** A phase is over once the barrier is in the other one. */
function test(op: Decoder): void {
  const operands = new LaneOperands(op);
  const given = operands.sharedAddress(1);
  const parity = operands.word(
    op.has("parity") ? L.and(op.read(2, "u32"), 1) : L.shrU(op.readWide(2)[1], 31),
  );
  const mayBePutOff = op.has("try_wait");
  if (mayBePutOff && op.operandCount > 3) op.operand(3);
  op.is("asyncTransferWait");
  op.operation.mayPoll = true;
  const [isOver] = operands.forWarp(1, (warp) => {
    const { machine, launch } = warp;
    let [block, address, phase] = [warp.blockOf(warp.firstLane), NaN, 0];
    warp.forEachLane((lane) => {
      const isAnother = given(warp, lane) !== address || (warp.isRegrouped && warp.blockOf(lane) !== block);
      if (isAnother) {
        const found = locateMbarrier(warp, lane, (address = given(warp, lane)));
        block = found.block;
        if (block !== warp.blockOf(lane)) warp.fault(lane, "waits on an mbarrier of another block.");
        phase = phaseOf(machine.words, block.wordOf(found.address));
        if (phase !== parity(warp, lane)) block.unfinished.acquire(found.address);
      }
      const passes = phase !== parity(warp, lane);
      warp.setResult(0, lane, -passes);
      if (!passes && mayBePutOff) launch.putOff();
    });
  });
  op.write(0, isOver);
}

const ORDER = "[release|relaxed] [cta|cluster]";

export const mbarriers = [
  form(`mbarrier init|inval [${SHARED}] b64`, "memory", start),
  form(`mbarrier arrive|arrive_drop [noComplete|expect_tx] ${ORDER} [${ANY_SHARED}] b64`, "memory", arrive),
  form(`mbarrier expect_tx|complete_tx [relaxed] [cta|cluster] [${ANY_SHARED}] b64`, "memory", countBytes),
  form(
    `mbarrier test_wait|try_wait [parity] [acquire|relaxed] [cta|cluster] [${SHARED}] b64`,
    "memory",
    test,
  ),
  form("mbarrier pending_count b64", "logic", (op) =>
    op.write(0, L.and(L.sub(0, L.shrU(op.readWide(1)[1], PENDING_BIT)), MOST_ARRIVALS)),
  ),
  form(`cp async mbarrier arrive [noinc] [${SHARED}] b64`, "memory", arriveAfterCopies),
];

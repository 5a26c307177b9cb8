// Instructions that look across the lanes of a warp.

import { bitsOfRow, FILL_ROW, isFull, laneBits, quadOf } from "../codegen/rows.js";
import { powerOfTwo } from "../lanes/integer.js";
import * as L from "../lanes/lanes.js";
import type { Decoder } from "../program/decoder.js";
import type { Word } from "../program/operation.js";
import type { HostWarp } from "../runtime/host-warp.js";
import { Header } from "../runtime/layout.js";
import { routine } from "../wasm/module.js";
import { i32, i32x4 } from "../wasm/ops.js";
import type { I32, V128 } from "../wasm/value.js";
import { meet, PERMUTE_ROW, whoJoined } from "./collective.js";
import { form } from "./table.js";

/** The member mask is the last operand of a `.sync` form. */
function membersOf(op: Decoder, position: number): L.Lanes | undefined {
  return op.has("sync") ? op.read(position, "b32") : undefined;
}

/** Writes `d` or `d|p`. */
function writePair(op: Decoder, value: L.Lanes, predicate: L.Mask): void {
  const [first, second] = op.parts(0);
  op.write(first, value);
  if (second) op.write(second, predicate);
}

function shuffle(op: Decoder): void {
  const own = op.scope.owner.kernel.thread.special("%laneid");
  const [b, c] = [L.and(op.read(2), 31), op.read(3)];
  const segment = L.and(L.shrU(c, 8), 31);
  const start = L.and(own, segment);
  const bound = L.or(start, L.andNot(L.and(c, 31), segment));
  const wanted = {
    up: L.sub(own, b),
    down: L.add(own, b),
    bfly: L.xor(own, b),
    idx: L.or(start, L.andNot(b, segment)),
  }[op.oneOf(["up", "down", "bfly", "idx"])!];
  const isInRange = op.has("up") ? L.leS(bound, wanted) : L.leS(wanted, bound);
  const [exchanged] = meet(op, { members: membersOf(op, 4), published: [op.read(1)], takesAttendance: true });
  writePair(op, readFromPresentLane(op, exchanged, L.select(isInRange, wanted, own)), isInRange);
}

/** A lane that takes no part gives 0, as on an H100. Kernels often read one and drop the value, so that is no fault. */
function readFromPresentLane(op: Decoder, exchanged: Word, sourceLane: L.Lanes): L.Lanes {
  let isNoted = false;
  const note = (warp: HostWarp): void => {
    const problem =
      "shuffles from a lane that does not take part. It gets 0 here, but CUDA leaves the value undefined.";
    if (!isNoted) warp.launch.settings.note?.(warp.describe(warp.firstLane, problem));
    isNoted = true;
  };
  return op.effect([sourceLane], 1, (site) => {
    const { f } = site;
    const [joined, strays] = f.letAll([whoJoined(site), i32.const(0)]);
    f.if(i32.eqz(isFull(joined)), () =>
      f.set(strays, f.call(READING_OUTSIDE, site.input(0), site.lanes, joined)[0] as I32),
    );
    f.call(PERMUTE_ROW, site.result(0), site.hiddenRow(exchanged), site.input(0), site.lanes);
    f.if(strays, () => {
      f.call(FILL_ROW, site.result(0), i32.const(0), strays);
      site.inJavaScript(note, strays);
    });
  })[0];
}

/** Those of the lanes whose source lane, in that row, has not joined. */
const READING_OUTSIDE = routine(
  "reading outside",
  3,
  (f, sources, lanes, joined) => {
    const isOutside = (quad: number): V128 =>
      L.eq(L.and(powerOfTwo(L.and(quadOf(sources, quad), 31)), i32x4.splat(joined)), 0);
    f.return(i32.and(lanes, laneBits(isOutside)));
  },
  ["i32"],
);

function vote(op: Decoder): void {
  const members = membersOf(op, 2);
  const [exchanged] = meet(op, { members, published: [op.readPredicate(1)], takesAttendance: true });
  const [everyVote, joined] = op.effect([], 2, (site) => {
    const present = whoJoined(site);
    site.fill(site.result(0), bitsOfRow(site.f, site.hiddenRow(exchanged)));
    site.fill(site.result(1), members ? present : site.lanes);
  });
  const voters = L.and(joined, members ?? L.ALL);
  const ballot = L.and(everyVote, voters);
  const [all, none] = [L.eq(ballot, voters), L.eq(ballot, 0)];
  op.write(
    0,
    { ballot, all, any: L.not(none), uni: L.or(all, none) }[op.oneOf(["ballot", "all", "any", "uni"])!],
  );
}

/** Each lane's result, from the lanes that it named and that joined. Returns that, and those lanes. */
function acrossMembers(
  op: Decoder,
  compute: (warp: HostWarp, lane: number, peers: number) => number,
  isSameForAll: boolean,
): L.Lanes[] {
  const members = op.read(2, "b32");
  const exchanged = meet(op, { members, published: op.readWords(1), takesAttendance: true });
  const run = (warp: HostWarp): void => {
    const joined = warp.wordAt(warp.frame + Header.Joined);
    let [lastPeers, result] = [0, 0];
    warp.forEachLane((lane) => {
      const peers = (warp.input(0, lane) & joined) | (1 << lane);
      if (peers !== lastPeers || !isSameForAll) result = compute(warp, lane, peers);
      lastPeers = peers;
      warp.setResult(0, lane, result);
      warp.setResult(1, lane, peers);
    });
  };
  return op.effect([members], 2, (site) => {
    whoJoined(site);
    site.inJavaScript(run, site.lanes, exchanged);
  });
}

function match(op: Decoder): void {
  const last = op.has("b64") ? 1 : 0;
  const sameAs = (warp: HostWarp, lane: number, peers: number): number => {
    const [low, high] = [warp.hidden(0, lane), warp.hidden(last, lane)];
    let same = 0;
    warp.forEachLane(
      (peer) => (same |= Number(warp.hidden(0, peer) === low && warp.hidden(last, peer) === high) << peer),
      peers,
    );
    return same;
  };
  const [same, peers] = acrossMembers(op, sameAs, op.has("all"));
  if (op.has("any")) op.write(0, same);
  else writePair(op, L.and(peers, L.eq(same, peers)), L.eq(same, peers));
}

const REDUCTIONS = {
  add: (a: number, b: number) => a + b,
  min: Math.min,
  max: Math.max,
  and: (a: number, b: number) => a & b,
  or: (a: number, b: number) => a | b,
  xor: (a: number, b: number) => a ^ b,
};

function reduce(op: Decoder): void {
  const combine = REDUCTIONS[op.oneOf(Object.keys(REDUCTIONS) as (keyof typeof REDUCTIONS)[])!];
  const isUnsigned = op.has("u32");
  const total = (warp: HostWarp, _: number, peers: number): number => {
    let result: number | undefined;
    warp.forEachLane((peer) => {
      const value = isUnsigned ? warp.hidden(0, peer) >>> 0 : warp.hidden(0, peer);
      result = result === undefined ? value : combine(result, value);
    }, peers);
    return result!;
  };
  op.write(0, acrossMembers(op, total, true)[0]);
}

function elect(op: Decoder): void {
  const members = op.read(1, "b32");
  meet(op, { members, takesAttendance: true });
  const [joined] = op.effect([], 1, (site) => site.fill(site.result(0), whoJoined(site)));
  const leader = L.eachLane([L.and(joined, members)], i32.ctz);
  writePair(op, leader, L.eq(leader, op.scope.owner.kernel.thread.special("%laneid")));
}

function activeMask(op: Decoder): void {
  op.operation.observesConvergence = true;
  op.write(
    0,
    op.effect([], 1, (site) => site.fill(site.result(0), site.lanes)),
  );
}

export const warpLevel = [
  form("shfl [sync] up|down|bfly|idx b32", "shuffle", shuffle),
  form("vote [sync] all|any|uni pred", "vote", vote),
  form("vote [sync] ballot b32", "vote", vote),
  form("match any|all sync b32|b64", "reduce", match),
  form("redux sync add|min|max u32|s32", "reduce", reduce),
  form("redux sync and|or|xor b32", "reduce", reduce),
  form("elect sync", "vote", elect),
  form("activemask b32", "vote", activeMask),
  form("bar warp sync", "vote", (op) => void meet(op, { members: op.read(0, "b32") })),
];

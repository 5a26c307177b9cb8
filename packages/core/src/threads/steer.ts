// Takes a warp past a control instruction. Timed and functional runs share this.
import { lowestBit } from "../bits.js";
import type { CoreDescription } from "../description.js";
import { Outcome } from "../program.js";
import type { Arena } from "../structs/arena.js";
import { Struct, type Int, type Long } from "../structs/struct.js";
import { endThreads, park } from "./barriers.js";
import { Flow, type Operation } from "./operation.js";
import { dropLanes, goTo, rejoinAt, splitOff, switchPath, yieldPath } from "./paths.js";
import type { RunningWarp } from "./warp.js";

/** Whatever runs warps. */
export abstract class Steering extends Struct {
  /**
   * Trips round a polling loop after which a path steps aside. A chip without independent thread scheduling
   * would spin for ever; here it only spins much longer, so that every GPU runs every kernel.
   */
  readonly spinsBeforeYield: Long;

  constructor(
    arena: Arena,
    readonly description: CoreDescription,
  ) {
    super(arena);
    this.spinsBeforeYield = description.sm.independentThreads ? 8 : 128;
  }

  /** Paths of the warp may go on. `waiters` is the number of warps that were let through together. */
  abstract wake(warp: RunningWarp, waiters: Int): void;
  abstract onSpin(warp: RunningWarp): void;
}

/** The running lanes that take the warp's branch or exit. */
export function takenLanes(warp: RunningWarp, op: Operation): Int {
  return op.isGuarded ? warp.guard & warp.lanes : warp.lanes;
}

/** Of the running lanes, those that a jump, call or return sends to the same place as the lowest one. */
export function lanesWithFirstTarget(warp: RunningWarp): Int {
  const { outcome } = warp.launch;
  const first = outcome[lowestBit(warp.lanes) + Outcome.Targets];
  let same = 0;
  for (let rest = warp.lanes; rest !== 0; rest &= rest - 1) {
    if (outcome[lowestBit(rest) + Outcome.Targets] === first) same |= rest & -rest;
  }
  return same;
}

export function firstTarget(warp: RunningWarp): Operation {
  const { operations, outcome } = warp.launch;
  return operations.get(outcome[lowestBit(warp.lanes) + Outcome.Targets]);
}

/** Counts a trip round a polling loop, and says whether the warp has now spun for a while. */
export function hasSpun(warp: RunningWarp, taken: Int, steering: Steering): boolean {
  warp.spins = taken === 0 ? 0 : warp.spins + 1;
  if (warp.spins === 0 || warp.spins % steering.spinsBeforeYield !== 0) return false;
  steering.onSpin(warp);
  return true;
}

function prepareToDiverge(warp: RunningWarp, op: Operation): void {
  op.divergences++;
  // Lanes that leave a loop one trip after another all wait at the same join.
  if (op.rejoin !== undefined && op.rejoin !== warp.rejoinAt) rejoinAt(warp, op.rejoin);
}

function branch(warp: RunningWarp, op: Operation, steering: Steering): void {
  const taken = takenLanes(warp, op);
  const isTakenByAll = taken === warp.lanes;
  if (taken !== 0 && !isTakenByAll) {
    prepareToDiverge(warp, op);
    splitOff(warp, taken, op.target!);
  }
  goTo(warp, isTakenByAll ? op.target! : op.next);
  if (op.polls && hasSpun(warp, taken, steering) && warp.lanes !== 0) yieldPath(warp);
}

function jump(warp: RunningWarp, op: Operation): void {
  let same = lanesWithFirstTarget(warp);
  if (same !== warp.lanes) prepareToDiverge(warp, op);
  for (; same !== warp.lanes; same = lanesWithFirstTarget(warp)) splitOff(warp, same, firstTarget(warp));
  goTo(warp, firstTarget(warp));
}

function exit(warp: RunningWarp, op: Operation, steering: Steering): void {
  const lanes = takenLanes(warp, op);
  if (lanes !== 0) {
    dropLanes(warp, lanes);
    endThreads(warp, lanes, steering);
  }
  if (warp.lanes === 0) switchPath(warp);
  else goTo(warp, op.next);
}

function meet(warp: RunningWarp, op: Operation, steering: Steering): void {
  const hasAllMembers = op.flow === Flow.Collective && (warp.guard & warp.live & ~warp.lanes) === 0;
  if (hasAllMembers) {
    warp.run(op.resumeCode);
    return goTo(warp, op.next);
  }
  park(warp, warp.block.spares.path(op, warp.lanes, warp.join), warp.guard, steering);
  switchPath(warp);
}

/** Moves a warp on from the instruction that it has just run. It is left with no lanes if it ended or must wait. */
export function steer(warp: RunningWarp, op: Operation, steering: Steering): void {
  switch (op.flow) {
    case Flow.Branch:
      return branch(warp, op, steering);
    case Flow.Next:
      return goTo(warp, op.next);
    case Flow.Barrier:
    case Flow.Collective:
      return meet(warp, op, steering);
    case Flow.Exit:
      return exit(warp, op, steering);
    case Flow.Call:
      rejoinAt(warp, op.next);
      if (op.target !== undefined) return goTo(warp, op.target);
  }
  jump(warp, op);
}

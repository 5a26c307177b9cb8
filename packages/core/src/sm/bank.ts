import { lowestBit } from "../bits.js";
import type { Unit } from "../memory-port.js";
import { NEVER, Struct, Structs, type Int, type Long } from "../structs/struct.js";
import type { RunningWarp } from "../threads/warp.js";
import type { Scheduler } from "./scheduler.js";

export const enum Size {
  /** Warps in a bank: the bits of a mask. */
  Bank = 32,
  /** Cycles in a timing wheel. No quantum is longer. */
  Wheel = 256,
}

/** The listed warps of a bank whose next instruction needs one unit. */
export class Demand extends Struct {
  warps: Int = 0;

  constructor(readonly unit: Unit) {
    super(unit.arena);
  }
}

/** The masks of up to 32 of a scheduler's warps. Most schedulers need one bank; regrouping may need many. */
export class Bank extends Struct {
  /** Warps whose operands are ready, and, while a policy picks, those of them whose unit is free too. */
  ready: Int = 0;
  issuable: Int = 0;
  /** The places that hold a warp. */
  seated: Int = 0;
  next: Bank | undefined = undefined;
  private bottleneck: Demand;
  /** By unit. */
  private readonly demands: Structs<Demand | undefined>;
  readonly warps = new Structs<RunningWarp>(this.arena, Size.Bank);
  /** For each cycle ahead, the warps that become ready in it. */
  readonly wheel = this.arena.ints(Size.Wheel);

  constructor(
    readonly scheduler: Scheduler,
    units: number,
  ) {
    super(scheduler.arena);
    this.demands = new Structs(this.arena, units);
    this.bottleneck = this.addDemand(0);
  }

  /** Notes the unit that a warp's next instruction needs. */
  list(warp: RunningWarp): void {
    const { unit } = warp.op;
    const demand = (warp.demand = this.demands.get(unit) ?? this.addDemand(unit));
    demand.warps |= warp.bit;
  }

  /** Takes a warp out of the ready ones. */
  take(warp: RunningWarp): void {
    const others = ~warp.bit;
    this.ready &= others;
    warp.demand!.warps &= others;
  }

  /** Takes in the warps that become ready in a slot of the wheel. */
  turnTo(slot: Int): void {
    const { wheel } = this;
    this.ready |= wheel[slot];
    wheel[slot] = 0;
  }

  /** The oldest of these ready warps whose unit is free. The scheduler learns when the units before it come free. */
  firstIssuable(candidates: Int, now: Long): RunningWarp | undefined {
    // One unit, mostly that for loads and stores, holds up most warps. Whether it does is too irregular for a branch.
    const { bottleneck, scheduler } = this;
    const heldUntil = bottleneck.unit.freeAt;
    const held = candidates & bottleneck.warps & -+(heldUntil > now);
    scheduler.wakeAt = Math.min(scheduler.wakeAt, held !== 0 ? heldUntil : NEVER);
    for (let rest = candidates & ~held; rest !== 0;) {
      const warp = this.warps.get(lowestBit(rest));
      const demand = warp.demand!;
      const { freeAt } = demand.unit;
      if (freeAt <= now) return warp;
      scheduler.wakeAt = Math.min(scheduler.wakeAt, freeAt);
      this.bottleneck = demand;
      rest &= ~demand.warps;
    }
    return undefined;
  }

  findIssuable(now: Long): Int {
    let issuable = 0;
    for (let rest = this.ready; rest !== 0;) {
      const first = this.firstIssuable(rest, now);
      if (first === undefined) break;
      const { warps } = first.demand!;
      issuable |= rest & warps;
      rest &= -first.bit & ~warps;
    }
    return (this.issuable = issuable);
  }

  /** @javascript */
  private addDemand(unit: Int): Demand {
    const demand = new Demand(this.scheduler.units.get(unit));
    this.demands.set(unit, demand);
    return demand;
  }
}

import type { Unit } from "../memory-port.js";
import { Struct, Structs, type Int, type Long } from "../structs/struct.js";
import type { RunningWarp } from "../threads/warp.js";
import type { Scheduler } from "./scheduler.js";

export const enum Size {
  /** Warps in a bank: the bits of a mask. */
  Bank = 32,
  /** Cycles in a timing wheel. No quantum is longer. */
  Wheel = 256,
}

/** The listed warps whose next instruction needs one unit. */
class Demand extends Struct {
  warps: Int = 0;

  /** @param next Another unit that a warp has needed so far. Most kernels use few of them. */
  constructor(
    readonly unit: Unit,
    readonly next: Demand | undefined,
  ) {
    super(unit.arena);
  }
}

/** The masks of up to 32 of a scheduler's warps. Most schedulers need one bank; regrouping may need many. */
export class Bank extends Struct {
  /** Warps whose operands are ready, and those of them whose unit is free too. */
  ready: Int = 0;
  issuable: Int = 0;
  next: Bank | undefined = undefined;
  private firstDemand: Demand | undefined = undefined;
  /** By unit. */
  readonly demands: Structs<Demand | undefined>;
  readonly warps = new Structs<RunningWarp | undefined>(this.arena, Size.Bank);
  /** For each cycle ahead, the warps that become ready in it. */
  readonly wheel = this.arena.ints(Size.Wheel);

  constructor(
    readonly scheduler: Scheduler,
    units: number,
  ) {
    super(scheduler.arena);
    this.demands = new Structs(this.arena, units);
  }

  need(unit: Int, bit: Int): void {
    (this.demands.get(unit) ?? this.addDemand(unit)).warps |= bit;
  }

  /** The warps that are ready, or in the wheel. */
  listed(): Int {
    let warps = 0;
    for (let demand = this.firstDemand; demand !== undefined; demand = demand.next) warps |= demand.warps;
    return warps;
  }

  /** Takes in the warps of a slot of the wheel, and returns those that can issue. */
  gather(slot: Int, now: Long): Int {
    const ready = (this.ready |= this.wheel[slot]);
    this.wheel[slot] = 0;
    let blocked = 0;
    // Whether a unit is busy is too irregular for the host to predict, so this has no branch.
    for (let demand = this.firstDemand; demand !== undefined; demand = demand.next) {
      blocked |= demand.warps & -+(demand.unit.freeAt > now);
    }
    return (this.issuable = ready & ~blocked);
  }

  /** When the unit of a ready warp is first free, within these bounds. */
  firstUnitFreeAt(earliest: Long, latest: Long): Long {
    let first = latest;
    for (let demand = this.firstDemand; demand !== undefined; demand = demand.next) {
      const { freeAt } = demand.unit;
      first = Math.min(first, (demand.warps & this.ready) !== 0 ? freeAt : latest);
    }
    return Math.max(first, Math.min(earliest, latest));
  }

  /** @javascript */
  private addDemand(unit: Int): Demand {
    this.firstDemand = new Demand(this.scheduler.units.get(unit), this.firstDemand);
    this.demands.set(unit, this.firstDemand);
    return this.firstDemand;
  }
}

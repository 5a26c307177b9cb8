// One warp scheduler. Its warps are bits in masks, oldest lowest. A warp whose ready time is known waits in
// a timing wheel, so nothing is scanned from cycle to cycle, and the next cycle worth a visit is a bit search.
import { lowestBit } from "../bits.js";
import type { SchedulerHooks } from "../hooks.js";
import { Unit } from "../memory-port.js";
import type { Clock, Owned } from "../policies/guard.js";
import { NEVER, Structs, type Int, type Long } from "../structs/struct.js";
import type { RunningWarp } from "../threads/warp.js";
import { Size, type Bank } from "./bank.js";
import { Picker } from "./picker.js";
import { Seats } from "./seats.js";

/** As a unit, it is busy while an instruction takes several issue slots. */
export class Scheduler extends Unit {
  /** The next cycle in which it may have something to do. */
  wakeAt: Long = 0;
  /** If it is in the future: no warp in the wheels is ready before it. */
  private soonest: Long = 0;
  /** The SM's schedulers make a ring. */
  next: Scheduler = this;
  readonly first: Bank;
  readonly units: Structs<Unit>;
  /** One bit for each slot of the wheels that may hold a warp. */
  private readonly occupied = this.arena.ints(Size.Wheel / 32);
  /** The warp that issued last, until it ends. */
  last: RunningWarp | undefined = undefined;
  isGreedy = false;
  private goesRound = false;
  picker: Picker | undefined = undefined;
  /** The `order` of the last warp, once that has ended. */
  private lastOrder: Long = -1;
  /** Listed warps that are ready too far ahead for the wheel. */
  private firstDistant: RunningWarp | undefined = undefined;
  readonly seats: Seats;

  /** @param horizon How far ahead it looks for work. With 1 it visits every cycle. */
  constructor(
    readonly id: Int,
    units: readonly Unit[],
    private readonly horizon: Int,
  ) {
    super(units[0].arena);
    this.units = Structs.of(this.arena, units);
    this.seats = new Seats(this, units.length);
    this.first = this.seats.first;
  }

  obey({ policy, hooks }: Owned<SchedulerHooks>, clock: Clock): void {
    const { pick, greedy = false } = hooks;
    this.isGreedy = greedy;
    this.goesRound = pick === "next";
    if (typeof pick === "function") this.picker = new Picker(this.first, policy, pick.bind(hooks), clock);
  }

  /** Takes in the warps that become ready in that cycle. */
  turnTo(cycle: Long): void {
    const slot = cycle & (Size.Wheel - 1);
    const { first } = this;
    first.turnTo(slot);
    for (let bank = first.next; bank !== undefined; bank = bank.next) bank.turnTo(slot);
  }

  /** The warp that issues in this cycle. If none can, it sleeps until that may change. */
  choose(now: Long): RunningWarp | undefined {
    this.turnTo(now);
    this.wakeAt = NEVER;
    const warp = this.freeAt <= now ? this.prefer(now) : undefined;
    if (warp === undefined) this.sleep(now, this.freeAt > now ? this.freeAt : this.wakeAt);
    return warp;
  }

  /** @param until When a warp that is ready already may be able to issue. */
  sleep(now: Long, until: Long): void {
    const { first } = this;
    const wakeAt = first.ready !== 0 || first.next !== undefined ? until : NEVER;
    if (wakeAt <= now + 1) {
      this.wakeAt = wakeAt;
    } else {
      if (this.soonest <= now) this.soonest = this.searchWheel(now);
      this.wakeAt = Math.min(wakeAt, this.soonest);
    }
  }

  /** Between quanta: the first cycle in which a listed warp could issue, or `NEVER`. */
  nextIssueAt(now: Long): Long {
    let next = NEVER;
    for (let warp = this.firstDistant; warp !== undefined; warp = warp.nextWaiter)
      next = Math.min(next, warp.readyAt);
    for (let bank: Bank | undefined = this.first; bank !== undefined; bank = bank.next) {
      for (let rest = bank.seated; rest !== 0; rest &= rest - 1) {
        const warp = bank.warps.get(lowestBit(rest));
        if (!warp.isInWheelOrReady) continue;
        // The wheel must be visited when a warp becomes ready, even if its unit is still busy then.
        next = Math.min(
          next,
          warp.readyAt >= now ? warp.readyAt : Math.max(this.freeAt, warp.demand!.unit.freeAt),
        );
      }
    }
    return next;
  }

  /** Makes a warp ready from its `readyAt`, a cycle that the scheduler has not visited yet. */
  list(warp: RunningWarp, now: Long): void {
    const { readyAt } = warp;
    if (readyAt - now >= Size.Wheel) {
      warp.nextWaiter = this.firstDistant;
      this.firstDistant = warp;
      return;
    }
    const bank = warp.bank!;
    const slot = readyAt & (Size.Wheel - 1);
    bank.wheel[slot] |= warp.bit;
    this.occupied[slot >> 5] |= 1 << slot;
    this.soonest = Math.min(this.soonest, readyAt);
    bank.list(warp);
  }

  /** Takes a listed warp off, whether it is ready yet or not. */
  unlist(warp: RunningWarp): void {
    const bank = warp.bank!;
    if (!warp.isInWheelOrReady) return this.dropDistant(warp);
    bank.take(warp);
    bank.issuable &= ~warp.bit;
    bank.wheel[warp.readyAt & (Size.Wheel - 1)] &= ~warp.bit;
  }

  startQuantum(now: Long): void {
    let warp = this.firstDistant;
    if (warp === undefined) return;
    this.wakeAt = now;
    this.firstDistant = undefined;
    while (warp !== undefined) {
      const next: RunningWarp | undefined = warp.nextWaiter;
      this.list(warp, now);
      warp = next;
    }
  }

  /** The warp has ended, so its record may soon be another's. */
  forget(warp: RunningWarp): void {
    if (this.last !== warp) return;
    this.lastOrder = warp.order;
    this.last = undefined;
  }

  private prefer(now: Long): RunningWarp | undefined {
    const { last } = this;
    if (this.isGreedy && last !== undefined) {
      const { bank } = last;
      if (bank !== undefined && (bank.ready & last.bit) !== 0)
        if (last.demand!.unit.freeAt <= now && bank.scheduler === this) return last;
    }
    if (this.picker !== undefined) return this.picker.choose(now);
    return (this.goesRound ? this.firstYounger(now) : undefined) ?? firstIssuable(this.first, -1, now);
  }

  /**
   * The first issuable warp that is younger than the last.
   * @apart
   */
  private firstYounger(now: Long): RunningWarp | undefined {
    const { last } = this;
    if (last !== undefined && last.bank !== undefined && last.bank.scheduler === this)
      return firstIssuable(last.bank, -last.bit << 1, now);
    const order = last === undefined ? this.lastOrder : last.order;
    for (let bank: Bank | undefined = this.first; bank !== undefined; bank = bank.next) {
      for (let rest = bank.ready; rest !== 0; rest &= rest - 1)
        if (bank.warps.get(lowestBit(rest)).order > order) return firstIssuable(bank, rest, now);
    }
    return undefined;
  }

  private dropDistant(warp: RunningWarp): void {
    let before = this.firstDistant!;
    if (before === warp) {
      this.firstDistant = warp.nextWaiter;
      return;
    }
    while (before.nextWaiter !== warp) before = before.nextWaiter!;
    before.nextWaiter = warp.nextWaiter;
  }

  /** The next cycle whose slot holds a warp. Marks are left when slots empty, and cleared here. */
  private searchWheel(now: Long): Long {
    const { occupied, first, horizon } = this;
    for (let ahead = 1; ahead < horizon;) {
      const from = (now + ahead) & (Size.Wheel - 1);
      const later = occupied[from >> 5] >> from;
      if (later === 0) {
        ahead += 32 - (from & 31);
        continue;
      }
      ahead += lowestBit(later);
      const slot = from + lowestBit(later);
      let warps = first.wheel[slot];
      for (let bank = first.next; bank !== undefined; bank = bank.next) warps |= bank.wheel[slot];
      if (warps !== 0) return now + ahead;
      occupied[slot >> 5] &= ~(1 << slot);
    }
    return horizon === 1 ? now + 1 : NEVER;
  }
}

/** The oldest issuable warp from a bank on. Of that bank, only some count. */
function firstIssuable(from: Bank, some: Int, now: Long): RunningWarp | undefined {
  let counted = some;
  for (let bank: Bank | undefined = from; bank !== undefined; bank = bank.next) {
    const warp = bank.firstIssuable(bank.ready & counted, now);
    if (warp !== undefined) return warp;
    counted = -1;
  }
  return undefined;
}

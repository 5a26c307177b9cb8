// One warp scheduler. Its warps are bits in masks, oldest lowest. A warp whose ready time is known waits in
// a timing wheel, so nothing is scanned from cycle to cycle, and the next cycle worth a visit is a bit search.
import { lowestBit } from "../bits.js";
import type { SchedulerHooks } from "../hooks.js";
import { Unit } from "../memory-port.js";
import { blame, type Clock, type Owned } from "../policies/guard.js";
import { NEVER, Structs, type Int, type Long } from "../structs/struct.js";
import { RunningWarp } from "../threads/warp.js";
import { Bank, Size } from "./bank.js";
import { Ready } from "./ready.js";

/** As a unit, it is busy while an instruction takes several issue slots. */
export class Scheduler extends Unit {
  /** The next cycle in which it may have something to do. */
  wakeAt: Long = 0;
  /** If it is in the future: no warp in the wheels is ready before it. */
  private soonest: Long = 0;
  readonly units: Structs<Unit>;
  /** One bit for each slot of the wheels that may hold a warp. */
  private readonly occupied = this.arena.ints(Size.Wheel / 32);
  private readonly first: Bank;
  private readonly ready: Ready;
  private hasPicker = false;
  /** Listed warps that are ready too far ahead for the wheel. */
  private firstDistant: RunningWarp | undefined = undefined;
  memberCount: Int = 0;
  /** Where the next member goes. */
  private nextPosition: Int = 0;
  private filling: Bank;
  private bankCount: Int = 1;
  private readonly banks: Bank[];
  private readonly unitCount: number;
  private picker: Owned<SchedulerHooks> | undefined = undefined;

  constructor(
    readonly id: Int,
    units: readonly Unit[],
    private readonly clock: Clock,
  ) {
    super(units[0].arena);
    this.units = Structs.of(this.arena, units);
    this.unitCount = units.length;
    this.first = this.filling = new Bank(this, units.length);
    this.banks = [this.first];
    this.ready = new Ready(this.first);
  }

  setPicker(picker: Owned<SchedulerHooks>): void {
    this.picker = picker;
    this.hasPicker = true;
  }

  /** Takes in the warps that become ready in this cycle, and says whether any can issue. */
  gather(now: Long): boolean {
    const slot = now & (Size.Wheel - 1);
    this.occupied[slot >> 5] &= ~(1 << slot);
    let any = this.first.gather(slot, now);
    for (let bank = this.first.next; bank !== undefined; bank = bank.next) any |= bank.gather(slot, now);
    return any !== 0 && this.freeAt <= now;
  }

  /** Chooses the warp that issues, and takes it out of the ready ones. */
  pick(): RunningWarp {
    const warp = this.hasPicker ? this.askPicker() : this.ready.oldest();
    if (warp === undefined || !this.ready.has(warp)) this.refusePick(true);
    this.take(warp);
    return warp;
  }

  /** After a cycle in which it issued: the next cycle worth a visit. */
  nextAfterIssue(now: Long): Long {
    if (this.first.ready === 0 && this.first.next === undefined) return this.nextInWheel(now);
    return this.freeAt > now ? now + 1 : now;
  }

  /** After a cycle in which it could not issue: the next in which that may change. */
  nextAfterStall(now: Long): Long {
    let next = this.nextInWheel(now);
    for (let bank: Bank | undefined = this.first; bank !== undefined; bank = bank.next) {
      if (bank.ready !== 0) next = bank.firstUnitFreeAt(this.freeAt, next);
    }
    return next;
  }

  /** Between quanta: the first cycle in which a listed warp could issue, or `NEVER`. */
  nextIssueAt(now: Long): Long {
    let next = NEVER;
    for (let warp = this.firstDistant; warp !== undefined; warp = warp.nextWaiter) next = Math.min(next, warp.readyAt);
    // The wheel must be visited when a warp becomes ready, even if its unit is still busy then.
    for (let bank: Bank | undefined = this.first; bank !== undefined; bank = bank.next) {
      for (let rest = bank.listed(); rest !== 0; rest &= rest - 1) {
        const { readyAt, op } = bank.warps.get(lowestBit(rest))!;
        next = Math.min(next, readyAt >= now ? readyAt : Math.max(this.freeAt, this.units.get(op.unit).freeAt));
      }
    }
    return next;
  }

  /** Makes a warp ready from its `readyAt`, a cycle that the scheduler has not visited yet. */
  list(warp: RunningWarp, now: Long): void {
    const { readyAt, bit } = warp;
    if (readyAt - now >= Size.Wheel) {
      warp.nextWaiter = this.firstDistant;
      this.firstDistant = warp;
      return;
    }
    const bank = warp.bank!;
    const slot = readyAt & (Size.Wheel - 1);
    bank.wheel[slot] |= bit;
    this.occupied[slot >> 5] |= 1 << slot;
    this.soonest = Math.min(this.soonest, readyAt);
    bank.need(warp.op.unit, bit);
  }

  /** Takes a listed warp off, whether it is ready yet or not. */
  unlist(warp: RunningWarp): void {
    const bank = warp.bank!;
    if (!this.isInWheelOrReady(warp)) return this.dropDistant(warp);
    this.take(warp);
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

  /** Makes a warp the youngest member. */
  add(warp: RunningWarp): void {
    if (this.nextPosition === this.bankCount * Size.Bank) this.closeGaps();
    warp.scheduler = this.id;
    this.seat(warp);
    this.memberCount++;
  }

  /** The warp must not be listed. */
  remove(warp: RunningWarp): void {
    warp.bank!.warps.set(lowestBit(warp.bit), undefined);
    warp.bank = undefined;
    this.memberCount--;
  }

  /** @javascript */
  private askPicker(): RunningWarp {
    let warp;
    try {
      warp = this.picker!.hooks.pick(this.ready);
    } catch (error) {
      throw blame(this.picker!.policy, "pick", this.clock.now, error);
    }
    if (!(warp instanceof RunningWarp)) this.refusePick(Boolean(warp));
    return warp as RunningWarp;
  }

  /** @javascript */
  private refusePick(hasPicked: boolean): void {
    const problem = hasPicked
      ? "it picked a warp that is not ready."
      : "it picked no warp. To hold warps back, use a gate.";
    throw blame(this.picker!.policy, "pick", this.clock.now, new Error(problem));
  }

  private isInWheelOrReady(warp: RunningWarp): boolean {
    const demand = warp.bank!.demands.get(warp.op.unit);
    return demand !== undefined && (demand.warps & warp.bit) !== 0;
  }

  private take(warp: RunningWarp): void {
    const bank = warp.bank!;
    bank.ready &= ~warp.bit;
    bank.demands.get(warp.op.unit)!.warps &= ~warp.bit;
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

  private nextInWheel(now: Long): Long {
    return this.soonest > now ? this.soonest : (this.soonest = this.searchWheel(now));
  }

  private searchWheel(now: Long): Long {
    for (let ahead = 1; ahead < Size.Wheel; ) {
      const slot = (now + ahead) & (Size.Wheel - 1);
      const later = this.occupied[slot >> 5] >> slot;
      if (later !== 0) return now + ahead + lowestBit(later);
      ahead += 32 - (slot & 31);
    }
    return now + Size.Wheel;
  }

  private seat(warp: RunningWarp): void {
    const position = this.nextPosition++;
    if ((position & 31) === 0) this.filling = position === 0 ? this.first : this.filling.next!;
    warp.bank = this.filling;
    warp.bit = 1 << position;
    this.filling.warps.set(position & 31, warp);
  }

  /** Moves the members down over the places that others left, and keeps just enough banks to do that seldom. */
  private closeGaps(): void {
    this.nextPosition = 0;
    for (let bank: Bank | undefined = this.first; bank !== undefined; bank = bank.next) {
      for (let place = 0; place < Size.Bank; place++) {
        const warp = bank.warps.get(place);
        if (warp === undefined) continue;
        bank.warps.set(place, undefined);
        const { bit, op } = warp;
        const slot = warp.readyAt & (Size.Wheel - 1);
        const isListed = this.isInWheelOrReady(warp);
        const isReady = (bank.ready & bit) !== 0;
        if (isListed) this.take(warp);
        bank.wheel[slot] &= ~bit;
        this.seat(warp);
        const seated = warp.bank!;
        if (isListed) seated.need(op.unit, warp.bit);
        if (isReady) seated.ready |= warp.bit;
        else if (isListed) seated.wheel[slot] |= warp.bit;
      }
    }
    const wanted = (((this.memberCount * 9) / (8 * Size.Bank)) | 0) + 1;
    if (wanted !== this.bankCount) this.useBanks(wanted);
  }

  /** @javascript */
  private useBanks(count: Int): void {
    const { banks } = this;
    while (banks.length < count) banks.push(new Bank(this, this.unitCount));
    banks.forEach((bank, index) => (bank.next = index + 1 < count ? banks[index + 1] : undefined));
    this.bankCount = count;
  }
}

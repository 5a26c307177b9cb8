import { lowestBit } from "../bits.js";
import { Struct, type Int } from "../structs/struct.js";
import type { RunningWarp } from "../threads/warp.js";
import { Bank, Size } from "./bank.js";
import type { Scheduler } from "./scheduler.js";

/** Gives each of a scheduler's warps a bit in one of its banks, oldest lowest. */
export class Seats extends Struct {
  readonly first: Bank;
  taken: Int = 0;
  /** Where the next warp goes. */
  private nextPosition: Int = 0;
  private filling: Bank;
  private bankCount: Int = 1;
  private readonly banks: Bank[];

  constructor(
    private readonly scheduler: Scheduler,
    private readonly units: number,
  ) {
    super(scheduler.arena);
    this.first = this.filling = new Bank(scheduler, units);
    this.banks = [this.first];
  }

  add(warp: RunningWarp): void {
    if (this.nextPosition === this.bankCount * Size.Bank) this.closeGaps();
    warp.scheduler = this.scheduler.id;
    this.seat(warp);
    this.taken++;
  }

  /** The warp must not be listed. */
  remove(warp: RunningWarp): void {
    warp.bank!.seated &= ~warp.bit;
    warp.bank = warp.demand = undefined;
    this.taken--;
  }

  private seat(warp: RunningWarp): void {
    const position = this.nextPosition++;
    if ((position & 31) === 0) this.filling = position === 0 ? this.first : this.filling.next!;
    warp.bank = this.filling;
    warp.bit = 1 << position;
    this.filling.seated |= warp.bit;
    this.filling.warps.set(position & 31, warp);
  }

  /**
   * Moves the warps down over the places that others left, and keeps just enough banks to do that seldom.
   * @rare
   */
  private closeGaps(): void {
    this.nextPosition = 0;
    for (let bank: Bank | undefined = this.first; bank !== undefined; bank = bank.next) {
      for (let rest = bank.seated; rest !== 0; rest &= rest - 1) {
        const warp = bank.warps.get(lowestBit(rest));
        const { bit, isInWheelOrReady } = warp;
        bank.seated &= ~bit;
        const slot = warp.readyAt & (Size.Wheel - 1);
        const isReady = (bank.ready & bit) !== 0;
        if (isInWheelOrReady) bank.take(warp);
        bank.wheel[slot] &= ~bit;
        warp.demand = undefined;
        this.seat(warp);
        const seated = warp.bank!;
        if (isInWheelOrReady) seated.list(warp);
        if (isReady) seated.ready |= warp.bit;
        else if (isInWheelOrReady) seated.wheel[slot] |= warp.bit;
      }
    }
    const wanted = (((this.taken * 9) / (8 * Size.Bank)) | 0) + 1;
    if (wanted !== this.bankCount) this.useBanks(wanted);
  }

  /** @javascript */
  private useBanks(count: Int): void {
    const { banks } = this;
    while (banks.length < count) banks.push(new Bank(this.scheduler, this.units));
    banks.forEach((bank, index) => (bank.next = index + 1 < count ? banks[index + 1] : undefined));
    this.bankCount = count;
  }
}

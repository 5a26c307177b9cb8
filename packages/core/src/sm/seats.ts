import { lowestBit } from "../bits.js";
import { Struct, type Int } from "../structs/struct.js";
import type { RunningWarp } from "../threads/warp.js";
import { Bank, BANK_SIZE, NOT_READY } from "./bank.js";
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

  constructor(private readonly scheduler: Scheduler) {
    super(scheduler.arena);
    this.first = this.filling = new Bank(scheduler);
    this.banks = [this.first];
  }

  add(warp: RunningWarp): void {
    if (this.nextPosition === this.bankCount * BANK_SIZE) this.closeGaps();
    warp.scheduler = this.scheduler.id;
    this.seat(warp);
    this.taken++;
  }

  /**
   * The warp must not be listed.
   * @wasm
   */
  remove(warp: RunningWarp): void {
    warp.bank!.seated &= ~(1 << warp.place);
    warp.bank = undefined;
    this.taken--;
    this.scheduler.noteSeat(warp);
  }

  private seat(warp: RunningWarp): void {
    const position = this.nextPosition++;
    if ((position & 31) === 0) this.filling = position === 0 ? this.first : this.filling.next!;
    warp.bank = this.filling;
    warp.place = position & 31;
    this.filling.seated |= 1 << position;
    this.filling.warps.set(position & 31, warp);
    this.scheduler.noteSeat(warp);
  }

  /**
   * Moves the warps down over the places that others left, and keeps just enough banks to do that seldom.
   * @apart
   */
  private closeGaps(): void {
    this.nextPosition = 0;
    for (let bank: Bank | undefined = this.first; bank !== undefined; bank = bank.next) {
      for (let rest = bank.seated; rest !== 0; rest &= rest - 1) {
        const warp = bank.warps.get(lowestBit(rest));
        const { place } = warp;
        const time = bank.timeOf(place);
        const unit = bank.unitOf(place);
        const isLater = (bank.later >> place) & 1;
        bank.seated &= ~(1 << place);
        bank.later &= ~(1 << place);
        bank.setTime(place, NOT_READY);
        this.seat(warp);
        this.filling.list(warp.place, time, unit);
        this.filling.later |= isLater << warp.place;
      }
    }
    const wanted = (((this.taken * 9) / (8 * BANK_SIZE)) | 0) + 1;
    if (wanted !== this.bankCount) this.useBanks(wanted);
  }

  /** @javascript */
  private useBanks(count: Int): void {
    const { banks } = this;
    while (banks.length < count) banks.push(new Bank(this.scheduler));
    banks.forEach((bank, index) => (bank.next = index + 1 < count ? banks[index + 1] : undefined));
    this.bankCount = count;
  }
}

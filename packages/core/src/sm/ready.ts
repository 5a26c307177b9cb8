import { lowestBit } from "../bits.js";
import type { ReadyWarps, Warp } from "../hardware.js";
import { Struct } from "../structs/struct.js";
import type { RunningWarp } from "../threads/warp.js";
import type { Bank } from "./bank.js";

/** A scheduler's issuable warps, as its policy sees them. */
export class Ready extends Struct implements ReadyWarps {
  constructor(private readonly first: Bank) {
    super(first.arena);
  }

  has(warp: RunningWarp): boolean {
    const { bank, bit } = warp;
    return bank !== undefined && (bank.issuable & bit) !== 0 && bank.scheduler === this.first.scheduler;
  }

  oldest(): RunningWarp {
    let bank = this.first;
    while (bank.issuable === 0) bank = bank.next!;
    return bank.warps.get(lowestBit(bank.issuable))!;
  }

  after({ bank, bit, order }: RunningWarp): RunningWarp {
    if (bank?.scheduler !== this.first.scheduler) return this.find((other) => other.order > order) ?? this.oldest();
    const younger = bank.issuable & (-bit << 1);
    if (younger !== 0) return bank.warps.get(lowestBit(younger))!;
    let later = bank.next;
    while (later?.issuable === 0) later = later.next;
    return later ? later.warps.get(lowestBit(later.issuable))! : this.oldest();
  }

  find(test: (warp: Warp) => boolean): RunningWarp | undefined {
    for (let bank: Bank | undefined = this.first; bank !== undefined; bank = bank.next) {
      for (let rest = bank.issuable; rest !== 0; rest &= rest - 1) {
        const warp = bank.warps.get(lowestBit(rest))!;
        if (test(warp)) return warp;
      }
    }
    return undefined;
  }

  lowest(score: (warp: Warp) => number): RunningWarp {
    let best = this.oldest();
    let least = Infinity;
    for (let bank: Bank | undefined = this.first; bank !== undefined; bank = bank.next) {
      for (let rest = bank.issuable; rest !== 0; rest &= rest - 1) {
        const warp = bank.warps.get(lowestBit(rest))!;
        const scored = score(warp);
        if (scored >= least) continue;
        best = warp;
        least = scored;
      }
    }
    return best;
  }
}

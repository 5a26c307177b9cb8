import { lowestBit } from "../bits.js";
import type { ReadyWarps, Warp } from "../hardware.js";
import type { PickFunction } from "../hooks.js";
import { blame } from "../policies/guard.js";
import { Struct } from "../structs/struct.js";
import { RunningWarp } from "../threads/warp.js";
import type { Bank } from "./bank.js";
import type { Multiprocessor } from "./multiprocessor.js";

/** Asks a policy's function which warp issues, and is what that function sees of the scheduler. */
export class Picker extends Struct implements ReadyWarps {
  constructor(
    private readonly first: Bank,
    private readonly policy: string,
    private readonly pick: PickFunction,
    private readonly sm: Multiprocessor,
  ) {
    super(first.arena);
  }

  /** Some warp must be issuable. */
  choose(): RunningWarp {
    if (this.sm.isCutShort) return this.oldest();
    const warp = this.ask();
    if (!this.has(warp)) this.refuse(true);
    return warp;
  }

  /** @wasm */
  has(warp: RunningWarp): boolean {
    // A warp that has been freed comes as address 0.
    if (warp === undefined) return false;
    const { bank } = warp;
    return (
      bank !== undefined &&
      ((bank.issuable >> warp.place) & 1) !== 0 &&
      bank.scheduler === this.first.scheduler
    );
  }

  /** @wasm */
  oldest(): RunningWarp {
    return oldestFrom(this.first)!;
  }

  after({ bank, place, order }: RunningWarp): RunningWarp {
    if (bank?.scheduler !== this.first.scheduler)
      return this.find((other) => other.order > order) ?? this.oldest();
    const younger = bank.issuable & (-2 << place);
    return younger !== 0 ? bank.warps.get(lowestBit(younger)) : (oldestFrom(bank.next) ?? this.oldest());
  }

  find(test: (warp: Warp) => boolean): RunningWarp | undefined {
    for (let bank: Bank | undefined = this.first; bank !== undefined; bank = bank.next) {
      for (let rest = bank.issuable; rest !== 0; rest &= rest - 1) {
        const warp = bank.warps.get(lowestBit(rest));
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
        const warp = bank.warps.get(lowestBit(rest));
        const scored = score(warp);
        if (scored >= least) continue;
        best = warp;
        least = scored;
      }
    }
    return best;
  }

  /** @javascript */
  private ask(): RunningWarp {
    let warp;
    try {
      warp = this.pick(this);
    } catch (error) {
      throw blame(this.policy, "pick", this.sm.now, error);
    }
    if (!(warp instanceof RunningWarp)) this.refuse(Boolean(warp));
    return warp as RunningWarp;
  }

  /** @javascript */
  private refuse(hasPicked: boolean): void {
    const problem = hasPicked
      ? "it picked a warp that is not ready."
      : "it picked no warp. To hold warps back, use a gate.";
    throw blame(this.policy, "pick", this.sm.now, new Error(problem));
  }
}

function oldestFrom(first: Bank | undefined): RunningWarp | undefined {
  for (let bank = first; bank !== undefined; bank = bank.next) {
    const { issuable } = bank;
    if (issuable !== 0) return bank.warps.get(lowestBit(issuable));
  }
  return undefined;
}

import { timeRatio } from "@warplab/core/internal";
import type { Result } from "./request.js";

export { geometricMean } from "@warplab/core/internal";

export function arithmeticMean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function harmonicMean(values: readonly number[]): number {
  return 1 / arithmeticMean(values.map((value) => 1 / value));
}

/** How many times faster `result` is than `baseline`. Runs that were cut short are compared by their rate of work. */
export function speedup(baseline: Result, result: Result): number {
  const work =
    baseline.cutShort || result.cutShort ? result.threadInstructions / baseline.threadInstructions : 1;
  return work * timeRatio(baseline, result);
}

/** The estimated energy of `result`, as a share of `baseline`'s. */
export function energyShare(baseline: Result, result: Result): number {
  return result.stats.energy / baseline.stats.energy;
}

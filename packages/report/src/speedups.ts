import { geometricMean } from "@warplab/core/internal";
import { groupBy } from "./lists.js";
import type { Bar } from "./plots/bars.js";
import type { TimedRun } from "./study.js";

export interface Means {
  readonly byPolicy: ReadonlyMap<string, number>;
  /** How many workloads the means cover. */
  readonly workloads: number;
}

/**
 * Each policy's geometric mean speedup on one machine. It covers only the workloads that every
 * policy finished, since a policy would otherwise gain by failing where it does badly.
 */
export function meanSpeedups(runs: readonly TimedRun[]): Means {
  const compared = runs.filter((run) => run.speedup !== undefined);
  const policies = groupBy(compared, (run) => run.policy).size;
  const complete = [...groupBy(compared, (run) => run.workload).values()].filter(
    (group) => group.length === policies,
  );
  const groups = [...groupBy(complete.flat(), (run) => run.policy)];
  return {
    byPolicy: new Map(groups.map(([policy, group]) => [policy, meanSpeedup(group)])),
    workloads: complete.length,
  };
}

export function meanSpeedup(compared: readonly TimedRun[]): number {
  return geometricMean(compared.map((run) => run.speedup!));
}

export function meanBars(means: Means, group: string): Bar[] {
  return [...means.byPolicy].map(([series, value]) => ({ group, series, value }));
}

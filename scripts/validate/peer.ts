// Simulated cycles against GPGPU-Sim's, and whether the two rank schedulers alike.
import type { Result } from "@warplab/harness";
import { errorOf, type PeerRun } from "./cases.js";
import { count, ratio, signed, summary, table } from "./print.js";

/** Schedulers that are closer than this in GPGPU-Sim count as tied. */
const TIE = 1.1;

function rankings(runs: readonly PeerRun[], results: readonly Result[]): string {
  const rows = runs.flatMap((slow, slowAt) =>
    runs.flatMap((fast, fastAt) => {
      if (fast.name !== slow.name || slow.cycles <= fast.cycles * TIE) return [];
      const [slowCycles, fastCycles] = [results[slowAt].cycles, results[fastAt].cycles];
      const speedups = [ratio(slow.cycles, fast.cycles), ratio(slowCycles, fastCycles)];
      const label = `${slow.name}: ${fast.scheduler} over ${slow.scheduler}`;
      return [[label, ...speedups, slowCycles > fastCycles ? "yes" : "no"]];
    }),
  );
  const alike = rows.filter((row) => row.at(-1) === "yes").length;
  return `${table(["Speedup", "GPGPU-Sim", "warplab", "Same order"], rows)}\n\n${alike} of ${rows.length} pairs are in the same order.`;
}

export function peerReport(
  runs: readonly PeerRun[],
  results: readonly Result[],
  usualScheduler: string,
): string {
  const usual = runs
    .map((run, index) => ({ run, result: results[index] }))
    .filter(({ run }) => run.scheduler === usualScheduler);
  const rows = usual.map(({ run, result }) => [
    run.name,
    count(run.cycles),
    count(result.cycles),
    signed(errorOf(result, run)),
    (result.warpInstructions / run.warpInstructions).toFixed(3),
    ratio(result.stats["l1.misses"], run.l1Misses),
  ]);
  return [
    table(["Case", "GPGPU-Sim", "warplab", "Error", "Instructions", "L1 misses"], rows),
    summary(usual.map(({ run, result }) => errorOf(result, run))),
    rankings(runs, results),
  ].join("\n\n");
}

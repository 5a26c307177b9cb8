// npm run judge-adaptive -- [alone|rivals|parts...] [--suite NAME] [--keep FILE] [--jobs N] [--design]
// Prints the tables of packages/policy-adaptive/README.md. `--design` takes the workloads of its design instead.
// With --keep, runs that are in the file are not made again: delete it when the simulator or a policy has changed.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { describeGpu } from "@warplab/device";
import { geometricMean, RunPool } from "@warplab/harness";
import { DESIGNED_ON, filling, GPUS, JUDGED_ON, WITH_OPTIONS } from "../examples/search/adaptive-cases.js";
import { checkedCycles, FLOOR } from "../examples/search/search.js";
import { foldersIn } from "./validate/cases.js";

interface Case {
  readonly name: string;
  readonly workload: string;
  readonly gpu: string | object;
}

const RIVALS = ["lrr", "two-level", "ccws", "sas", "ccws+sas", "medic", "warpman", "zorua", "warp-dram"];
const LIMITS = [16, 12, 8, 6, 4, 3, 2, 1];
/** Once a limit costs this much, the SM is short of warps, and lower limits are not tried. */
const STARVED = 0.8;
/** Speedups within this share of each other are a tie. */
const TIE = 0.01;
/** The other parts do nothing on an H100. */
const PARTS: Record<string, string[]> = {
  gtx480: ["bypass", "throttle", "order", "prefetch", "placement", "shape", "hash"],
  "h100-slice": ["throttle", "prefetch", "placement", "shape"],
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    suite: { type: "string" },
    keep: { type: "string" },
    jobs: { type: "string" },
    design: { type: "boolean" },
  },
});

function bundledOn(gpu: string | object): Case[] {
  return (values.design ? DESIGNED_ON : JUDGED_ON).map((name) => ({ name, ...filling(gpu, name) }));
}

/** These kernels are sized for a whole H100, so they run without rivals, which would take long. */
function corpusOn(gpu: string, ...sets: string[]): Case[] {
  return sets.flatMap((set) =>
    foldersIn(set).map((name) => ({
      name,
      workload: `corpus/${set}/${name}/large.launch.json`,
      gpu,
    })),
  );
}

const SUITES: Record<string, Case[]> = {
  gtx480: bundledOn(GPUS.gtx480),
  "h100-slice": bundledOn(GPUS["h100-slice"]),
  "corpus-gtx480": corpusOn("gtx480", "held-out/a", "held-out/b"),
  "corpus-h100": corpusOn("h100", "ai/seen"),
};

const pool = new RunPool({ jobs: values.jobs ? Number(values.jobs) : undefined });
const kept =
  values.keep && existsSync(values.keep) ? readFileSync(values.keep, "utf8").trim().split("\n") : [];
const known = new Map(kept.map((line) => JSON.parse(line) as [string, number]));

const mean = (speedups: number[]): string => geometricMean(speedups).toFixed(3);
const printRow = (...cells: (string | number)[]): void => console.log(`| ${cells.join(" | ")} |`);

function printHead(...cells: string[]): void {
  console.log();
  printRow(...cells);
  printRow(...cells.map(() => "---"));
}

function extreme(pick: (...figures: number[]) => number, figures: number[], cases: Case[]): string {
  const figure = pick(...figures);
  return `${figure.toFixed(3)} ${cases[figures.indexOf(figure)].name}`;
}

async function cyclesOf({ workload, gpu }: Case, policy: string): Promise<number> {
  const key = [describeGpu(gpu).name, workload, policy].join(" ");
  if (known.has(key)) return known.get(key)!;
  const cycles = await checkedCycles(pool, { workload, gpu, policy });
  known.set(key, cycles);
  if (values.keep) appendFileSync(values.keep, `${JSON.stringify([key, cycles])}\n`);
  return cycles;
}

async function speedupOf(which: Case, policy: string): Promise<number> {
  return (await cyclesOf(which, "gto")) / (await cyclesOf(which, policy));
}

const speedupsOf = (cases: Case[], policy: string): Promise<number[]> =>
  Promise.all(cases.map((which) => speedupOf(which, policy)));

/** The best of the published policies for one workload. Where a limit of `swl` wins, its neighbours are tried too. */
async function bestPick(which: Case): Promise<{ policy: string; speedup: number }> {
  const { warps, schedulers } = describeGpu(which.gpu).sm;
  let best = { policy: "gto", speedup: 1, limit: 0 };
  async function enter(policy: string, limit = 0): Promise<number> {
    const speedup = await speedupOf(which, policy);
    if (speedup > best.speedup) best = { policy, speedup, limit };
    return speedup;
  }
  const enterLimit = (limit: number): Promise<number> => enter(`swl:limit=${limit}`, limit);

  for (const policy of RIVALS) await enter(policy);
  for (const limit of LIMITS) if (limit < warps / schedulers && (await enterLimit(limit)) < STARVED) break;
  for (let around = 0; best.limit !== around;) {
    around = best.limit;
    for (const limit of [around - 1, around + 1]) if (limit > 0) await enterLimit(limit);
  }
  return best;
}

async function alone(suite: string, cases: Case[]): Promise<void> {
  const ours = await speedupsOf(cases, "adaptive");
  printHead(suite, "`adaptive`");
  cases.forEach(({ name }, at) => printRow(name, ours[at].toFixed(3)));
  printRow("Geometric mean", mean(ours));
  printRow("Worst", extreme(Math.min, ours, cases));
}

async function againstRivals(suite: string, cases: Case[]): Promise<void> {
  if (!PARTS[suite]) return alone(suite, cases);
  const picks = await Promise.all(cases.map(bestPick));
  const best = picks.map(({ speedup }) => speedup);
  const pair = await speedupsOf(cases, "ccws+sas");
  const ours = await speedupsOf(cases, "adaptive");
  printHead(suite, "`ccws+sas`", "Best pick", "`adaptive`", "The pick");
  cases.forEach(({ name }, at) =>
    printRow(name, ...[pair, best, ours].map((column) => column[at].toFixed(2)), picks[at].policy),
  );
  printRow("Geometric mean", ...[pair, best, ours].map(mean), "");

  const wins = ours.filter((speedup, at) => speedup > (1 + TIE) * best[at]).length;
  const losses = ours.filter((speedup, at) => speedup < (1 - TIE) * best[at]).length;
  const under = ours.filter((speedup) => speedup < FLOOR).length;
  printHead("Wins", "Ties", "Losses", "Worst against `gto`", `Under ${FLOOR}`);
  printRow(wins, cases.length - wins - losses, losses, extreme(Math.min, ours, cases), under);
}

async function withoutEachPart(suite: string, cases: Case[]): Promise<void> {
  if (!PARTS[suite]) return;
  const whole = await speedupsOf(cases, "adaptive");
  printHead(suite, "What it adds", "At most", "At least");
  for (const part of PARTS[suite]) {
    const without = await speedupsOf(cases, `${WITH_OPTIONS}:${part}=false`);
    const gains = whole.map((speedup, at) => speedup / without[at]);
    printRow(part, mean(gains), extreme(Math.max, gains, cases), extreme(Math.min, gains, cases));
  }
}

const TABLES = { alone, rivals: againstRivals, parts: withoutEachPart };

function named<T>(choices: Record<string, T>, name: string): T {
  if (Object.hasOwn(choices, name)) return choices[name];
  throw new Error(`There is no "${name}", only ${Object.keys(choices).join(", ")}.`);
}

try {
  for (const table of positionals.length > 0 ? positionals : ["rivals", "parts"])
    for (const suite of values.suite ? [values.suite] : Object.keys(SUITES))
      await named(TABLES, table)(suite, named(SUITES, suite));
} finally {
  await pool.close();
}

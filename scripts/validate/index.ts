// npm run validate -- [SECTION...] [--apps a,b] [--gpu FILE] [--plot FILE] [--jobs N] [--captures DIR]
// Compares the timing model with real GPUs and with GPGPU-Sim. docs/accuracy.md explains the figures.
import { openSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { InputError, unknownName } from "@warplab/core/internal";
import { planRun, RunPool, type Result, type RunRequest } from "@warplab/harness";
import { accuracyChart, type AccuracyPoint } from "@warplab/report";
import { foldersIn, h200Cases, hardwareCases, peerRuns, ROOT } from "./cases.js";
import { hardwareReport } from "./hardware.js";
import { peerReport } from "./peer.js";
import { idiomReports, programReports } from "./programs.js";

const text = { type: "string" } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { apps: text, gpu: text, plot: text, jobs: text, captures: text },
});
const apps = values.apps?.split(",");
const isNamed = (name: string): boolean => apps?.includes(name) ?? true;
const isChosen = ({ name }: { name: string }): boolean => isNamed(name);
const pool = new RunPool({ jobs: values.jobs === undefined ? undefined : Number(values.jobs) });
const points: AccuracyPoint[] = [];

function runAll(cases: readonly { name: string; request: RunRequest }[]): Promise<Result[]> {
  return Promise.all(
    cases.map(async ({ name, request }) => {
      const record = await pool.run(request);
      if (record.verified === true) return record;
      throw new Error(`${name}: ${record.error ?? record.failures?.join(" ")}`);
    }),
  );
}

async function validateHardware(folder: string): Promise<void> {
  const cases = (folder === "h200" ? h200Cases() : hardwareCases(folder, "large", values.gpu)).filter(
    isChosen,
  );
  if (cases.length === 0) return;
  const { gpu } = await planRun(cases[0].request);
  const results = await runAll(cases);
  console.log(`## ${gpu.name}, ${folder}\n\n${hardwareReport(cases, results, gpu)}\n`);
  if (gpu.name !== "h100" && values.gpu === undefined) return;
  cases.forEach(({ name, cycles }, index) =>
    points.push({ name, measured: cycles, simulated: results[index].cycles, series: folder }),
  );
}

async function validatePeer(gpu: string, usualScheduler: string): Promise<void> {
  const runs = peerRuns(gpu).filter(isChosen);
  if (runs.length > 0) console.log(`## ${gpu}\n\n${peerReport(runs, await runAll(runs), usualScheduler)}\n`);
}

async function printAll(reports: AsyncIterable<string>): Promise<void> {
  for await (const report of reports) console.log(report);
}

const FOLDERS = ["apps", ...foldersIn("held-out").map((set) => `held-out/${set}`), "ai/seen", "ai/held-out"];
const USUAL: Record<string, () => Promise<void>> = {
  ...Object.fromEntries([...FOLDERS, "h200"].map((folder) => [folder, () => validateHardware(folder)])),
  gtx480: () => validatePeer("gtx480", "gto"),
  v100: () => validatePeer("v100", "lrr"),
};
/** These two need more than the repository, so they run only when they are named. */
const SECTIONS: typeof USUAL = {
  ...USUAL,
  idioms: () => printAll(idiomReports(isNamed, openSync(devNull, "w"))),
  programs() {
    if (values.captures === undefined) throw new InputError("The section programs needs --captures DIR.");
    return printAll(programReports(values.captures, isNamed, pool));
  },
};

function checkNames(kind: string, given: readonly string[], known: readonly string[]): void {
  const stray = given.find((name) => !known.includes(name));
  if (stray !== undefined) throw new InputError(unknownName(kind, stray, known));
}

try {
  checkNames("section", positionals, Object.keys(SECTIONS));
  if (positionals.every((section) => section in USUAL))
    checkNames("case", apps ?? [], FOLDERS.flatMap(foldersIn));
  for (const section of positionals.length > 0 ? positionals : Object.keys(USUAL)) await SECTIONS[section]();
  const isWhole = positionals.length === 0 && !apps && !values.gpu;
  const plot = values.plot ?? (isWhole ? join(ROOT, "docs", "accuracy.svg") : undefined);
  if (plot !== undefined && points.length > 0) {
    writeFileSync(plot, accuracyChart(points));
    console.log(`Drew ${plot}`);
  }
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = error instanceof InputError ? 2 : 1;
} finally {
  await pool.close();
}

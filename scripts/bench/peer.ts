// Where GPGPU-Sim's rates come from: a run now, an earlier run of the same copy, or the corpus's record.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findReleaseBuild, openGpgpuSim, type PeerRun } from "./gpgpu-sim.js";
import { inRepository, launchFile } from "./measure.js";

export interface PeerFigure {
  /** Warp instructions per CPU second. Undefined where it cannot run the app. */
  readonly rate?: number;
  /** Where the figure is from, or why there is none. */
  readonly source: string;
}

/** GPGPU-Sim on an app's small case. */
export type Peer = (app: string) => PeerFigure;

interface Timing {
  /** The run, or why it failed. */
  readonly run: PeerRun | string;
  /** What the fixed loop took at that time. */
  readonly calibrationSeconds: number;
}

const readJson = <Value>(path: string): Value => JSON.parse(readFileSync(path, "utf8")) as Value;

const RECORD = readJson<{
  calibrationSeconds: number;
  cases: Record<string, { gto: PeerRun | { error: string } }>;
}>(inRepository("corpus/peer/gtx480.json"));

function recordedRun(app: string): PeerRun | string {
  const { gto } = RECORD.cases[app];
  return "error" in gto ? gto.error : gto;
}

const calibrate = (): number =>
  Number(execFileSync(process.execPath, [inRepository("corpus/peer/calibrate.mjs")], { encoding: "utf8" }));

function figureOf(run: PeerRun | string, source: string, scale = 1): PeerFigure {
  if (typeof run === "string") return { source: `${source}; cannot run it: ${run}` };
  return { rate: (run.warpInstructions / run.cpuSeconds) * scale, source };
}

/** An earlier timing, scaled by how fast this machine runs the fixed loop now. */
function rescaled({ run, calibrationSeconds }: Timing, source: string): PeerFigure {
  const scale = calibrationSeconds / calibrate();
  return figureOf(run, `${source}, x${scale.toFixed(2)}`, scale);
}

export const recordedPeer: Peer = (app) =>
  rescaled({ run: recordedRun(app), calibrationSeconds: RECORD.calibrationSeconds }, "recorded");

/** The simulator is deterministic, so other counts mean another version of it, or another program. */
function differenceFromRecord(app: string, run: PeerRun | string): string {
  const recorded = recordedRun(app);
  if (typeof run === "string" || typeof recorded === "string") return "";
  return (["warpInstructions", "cycles"] as const)
    .filter((count) => run[count] !== recorded[count])
    .map((count) => `; ${count} ${run[count]}, not the recorded ${recorded[count]}`)
    .join("");
}

/** Runs the copy at `root`, and keeps each timing beside its library. With `reuse`, a kept timing spares the run. */
export function builtPeer(root: string, reuse: boolean): Peer {
  const file = join(root, "lib", findReleaseBuild(root), "warplab-bench.json");
  const kept = existsSync(file) ? readJson<Record<string, Timing & { date: string }>>(file) : {};
  let simulate: ReturnType<typeof openGpgpuSim> | undefined;
  return (app) => {
    if (reuse && app in kept) return rescaled(kept[app], `kept from ${kept[app].date}`);
    simulate ??= openGpgpuSim(root);
    const run = simulate(launchFile(app, "small"));
    kept[app] = { run, calibrationSeconds: calibrate(), date: new Date().toISOString().slice(0, 10) };
    writeFileSync(file, JSON.stringify(kept, null, 2));
    return figureOf(run, `measured now${differenceFromRecord(app, run)}`);
  };
}

// The cases of the corpus, with what real GPUs and GPGPU-Sim made of them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Result, RunRequest } from "@warplab/harness";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CORPUS = join(ROOT, "corpus");

/** Nsight Compute's counters for one launch. */
export type Counters = Readonly<Record<string, number>>;

export interface HardwareCase {
  readonly name: string;
  readonly request: RunRequest;
  readonly launches: readonly Counters[];
  readonly cycles: number;
}

export interface PeerRun {
  readonly name: string;
  /** As GPGPU-Sim's figures name it. */
  readonly scheduler: string;
  readonly request: RunRequest;
  readonly cycles: number;
  readonly warpInstructions: number;
  readonly l1Misses: number;
}

export const readJson = <Value>(...path: string[]): Value =>
  JSON.parse(readFileSync(join(CORPUS, ...path), "utf8")) as Value;

export const foldersIn = (folder: string): string[] =>
  readdirSync(join(CORPUS, folder), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name);

export const total = (launches: readonly Counters[], counter: string): number =>
  launches.reduce((sum, launch) => sum + launch[counter], 0);

export const errorOf = ({ cycles }: Result, reference: { cycles: number }): number =>
  cycles / reference.cycles - 1;

export interface Recording {
  /** The board's name. */
  readonly gpu: string;
  readonly launches: Counters[];
}

export const presetOf = ({ gpu }: Pick<Recording, "gpu">): string => /H\d00/.exec(gpu)![0].toLowerCase();

/** The applications, as an H200 ran them. */
export function h200Cases(): HardwareCase[] {
  const { cases } = readJson<{ cases: Record<string, Counters[]> }>("h200.json");
  return hardwareCases("apps", "large", "h200").map((each) => ({
    ...each,
    launches: cases[each.name],
    cycles: total(cases[each.name], "cycles"),
  }));
}

/** @param folder Within the corpus: `apps`, or a set such as `held-out/a`. */
export function hardwareCases(folder: string, size: "small" | "large", gpu?: string): HardwareCase[] {
  return foldersIn(folder).map((name) => {
    const recording = readJson<Recording>(folder, name, `${size}.hardware.json`);
    const { launches } = recording;
    const workload = join(CORPUS, folder, name, `${size}.launch.json`);
    return {
      name,
      request: { workload, gpu: gpu ?? presetOf(recording), cold: true },
      launches,
      cycles: total(launches, "cycles"),
    };
  });
}

/** Every timed run that GPGPU-Sim finished. */
export function peerRuns(gpu = "gtx480"): PeerRun[] {
  const { cases } = readJson<{ cases: Record<string, Record<string, PeerRun>> }>("peer", `${gpu}.json`);
  return Object.entries(cases).flatMap(([name, bySchedulers]) =>
    Object.entries(bySchedulers)
      .filter(([, { cycles }]) => cycles > 0)
      .map(([scheduler, figures]) => {
        const workload = join(CORPUS, "apps", name, "small.launch.json");
        const policy = scheduler.replace(":", ":limit=");
        return { ...figures, name, scheduler, request: { workload, gpu, policy } };
      }),
  );
}

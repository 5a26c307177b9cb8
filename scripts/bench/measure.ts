import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { RunResult } from "@warplab/core";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const inRepository = (path: string): string => join(ROOT, path);

const SCRATCH = mkdtempSync(join(tmpdir(), "warplab-bench-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true }));

/** An empty folder, which lasts until the bench ends. */
export const scratchFolder = (): string => mkdtempSync(`${SCRATCH}/`);

export const APPS = readdirSync(inRepository("corpus/apps"));

export function launchFile(app: string, size: "small" | "large"): string {
  return inRepository(`corpus/apps/${app}/${size}.launch.json`);
}

export const heldOut = (name: string): string => inRepository(`corpus/held-out/${name}/large.launch.json`);

/** One of the bench's own plugins or programs. */
export const input = (name: string): string => inRepository(`scripts/bench/inputs/${name}`);

export interface Usage {
  /** User and system time of all the process's threads, start-up included. */
  readonly cpuSeconds: number;
  readonly wallSeconds: number;
  readonly peakMb: number;
  readonly stdout: string;
}

/** Runs the `warplab` command in a process of its own. */
export function measureCommand(args: readonly string[]): Usage {
  const probe = inRepository("scripts/bench/probe.cjs");
  const command = ["--require", probe, inRepository("node_modules/.bin/warplab"), ...args];
  const started = performance.now();
  const { status, output } = spawnSync(process.execPath, command, {
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  const wallSeconds = (performance.now() - started) / 1000;
  if (status !== 0) throw new Error(`warplab ${args.join(" ")} ended with status ${status}:\n${output[2]}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(output[3]!) as NodeJS.ResourceUsage;
  return {
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    wallSeconds,
    peakMb: maxRSS / 1024,
    stdout: output[1]!,
  };
}

/** A short process is easily disturbed, so it gets a few tries. */
export function quickest(command: () => string[]): string {
  return Math.min(...[1, 2, 3].map(() => measureCommand(command()).wallSeconds)).toFixed(2);
}

export interface MeasuredRun extends Usage {
  readonly result: RunResult;
  /** Warp instructions per CPU second. */
  readonly rate: number;
}

/** Wrong results end the command with status 1, so every measured run is also a checked one. */
export function measureRun(workload: string, options: readonly string[] = []): MeasuredRun {
  const usage = measureCommand(["run", workload, "--json", ...options]);
  const result = JSON.parse(usage.stdout) as RunResult;
  return { ...usage, result, rate: result.warpInstructions / usage.cpuSeconds };
}

export function bufferMb(file: string): number {
  const { buffers } = JSON.parse(readFileSync(file, "utf8")) as {
    buffers: Record<string, { type: string; length: number }>;
  };
  return (
    Object.values(buffers).reduce((sum, { type, length }) => sum + (length * Number(type.slice(1))) / 8, 0) /
    2 ** 20
  );
}

/** Prints a row as soon as it is known, since a table takes minutes. */
export function printRow(name: string, ...cells: readonly string[]): void {
  console.log(name.padEnd(28) + cells.map((cell) => ` ${cell}`.padStart(13)).join(""));
}

export const millions = (rate: number): string => (rate / 1e6).toFixed(rate < 1e7 ? 2 : 1);

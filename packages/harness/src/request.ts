import type { Policy, RunResult } from "@warplab/core";
import type { Workload } from "@warplab/workloads";

export interface RunSwitches {
  /** Results and instruction counts only, no timing. */
  readonly functional?: boolean;
  /** Empty the caches before each launch. */
  readonly cold?: boolean;
  /** Stop after so many warp instructions; results are then not checked. */
  readonly maxInstructions?: number;
  /** Gathers statistics for each interval of so many cycles, as the result's `series`. */
  readonly interval?: number;
}

/** Written as on the command line, as in `"ccws+zorua"`, or given as objects. */
export type PolicyChoice = string | Policy | readonly (string | Policy)[];

/** One simulation. */
export interface RunSpec extends RunSwitches {
  /** As on the command line: `"kmeans:points=8192"`, a launch file or a module. Or the workload itself. */
  readonly workload: string | Workload;
  /** Decisions that it leaves open are the GPU's usual ones. */
  readonly policy?: PolicyChoice;
  /** A preset, a JSON file, or an object such as `{ extends: "gtx480", sms: 30 }`. By default `gtx480`. */
  readonly gpu?: string | object;
  /** Changes to the GPU by dotted key, such as `{ "l1.bytes": 32768 }`. */
  readonly settings?: Readonly<Record<string, unknown>>;
}

/** A simulation in plain data, which can go to a worker or into a file. */
export interface RunRequest extends RunSpec {
  readonly workload: string;
  readonly policy?: string;
}

/** What `warplab run --json` prints. */
export interface Result extends RunResult {
  /** The expectations that did not hold, one sentence each. */
  readonly failures?: readonly string[];
  /** With `sanitize`: the races and the reads of memory that was never written, a few lines each. */
  readonly hazards?: readonly string[];
  /** Where the warps were, if it stopped at the instruction limit. */
  readonly stoppedAt?: string;
}

/** The values that a list gave to one run, by name: `{ "swl.limit": 4, "l1.bytes": 32768 }`. */
export type Axes = Readonly<Record<string, unknown>>;

/** One of many runs, which may have failed while the others went on. */
export interface RunRecord extends Result {
  readonly request: RunRequest;
  readonly axes: Axes;
  /** The own names of plugins and files, by how the request writes them. Plots show these. */
  readonly names?: Partial<Record<"workload" | "policy", Readonly<Record<string, string>>>>;
  /** Why it did not finish. Its counts are then NaN, which JSON writes as null. */
  readonly error?: string;
  readonly exitStatus?: 1 | 2;
}

export const DEFAULT_GPU = "gtx480";

export function isRequest(spec: RunSpec): spec is RunRequest {
  return typeof spec.workload === "string" && typeof spec.policy !== "object";
}

/** The same text for the same data, whatever the order of its keys. */
export function canonicalJson(value: unknown): string {
  return JSON.stringify(value, (_, inner: unknown) =>
    typeof inner === "object" && inner !== null && !Array.isArray(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : inner,
  );
}

/** Equal for requests that differ only in spelling out a default. */
export function requestKey(request: RunRequest): string {
  const { workload, policy, gpu = DEFAULT_GPU, settings = {}, functional, cold, maxInstructions } = request;
  const parts = [workload, policy, gpu, settings, !!functional, !!cold, maxInstructions];
  return canonicalJson(request.interval === undefined ? parts : [...parts, request.interval]);
}

export const settingsOf = ({ request }: RunRecord): string[] =>
  Object.entries(request.settings ?? {}).map(([key, value]) => `${key}=${JSON.stringify(value)}`);

/** Names a run in a message. */
export function describeRecord(record: RunRecord): string {
  return [record.workload, "under", record.policy, "on", record.gpu, ...settingsOf(record)].join(" ");
}

/** What went wrong in a run, if anything did. */
export function problemOf(result: Result & { readonly error?: string }): string | undefined {
  if (result.verified === false) return `Wrong results. ${result.failures?.join(" ") ?? ""}`.trim();
  return result.error;
}

export function exitStatusOf(result: Result & { readonly exitStatus?: number }): number {
  return result.exitStatus ?? (result.verified === false || result.hazards?.length ? 1 : 0);
}

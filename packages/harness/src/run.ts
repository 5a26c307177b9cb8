import { InputError, type InstructionProfile, type Policy } from "@warplab/core";
import { Device, type DeviceOptions, type GpuDescription, InstructionLimitReached } from "@warplab/device";
import type { Workload } from "@warplab/workloads";
import { prepareDump } from "./dump.js";
import { RunFiles } from "./files/run-files.js";
import { enableFusedMultiplyAdd } from "./fused-multiply-add.js";
import type { Result, RunSpec, RunSwitches } from "./request.js";
import { labelOf, resolveGpu, resolvePolicies, resolveWorkload } from "./resolve/names.js";
import { hasPlugins } from "./resolve/plugins.js";
import { Sanitizer } from "./sanitize/sanitizer.js";
import { type TimelineOptions, Timelines } from "./timelines.js";

export interface RunExtras extends Pick<DeviceOptions, "onProgress" | "print">, TimelineOptions {
  /** Further policies that only watch. The result's `policy` does not name them. */
  readonly observers?: readonly Policy[];
  /** A folder for each buffer's final contents, as NAME.npy. */
  readonly dump?: string;
  /** Look for races and for reads of memory that was never written. */
  readonly sanitize?: boolean;
}

export type RunOptions = RunSpec & RunExtras;

/** A GPU with its policies, all names resolved. */
export interface Machine extends RunSwitches {
  readonly gpu: GpuDescription;
  readonly policies: readonly Policy[];
  readonly usual: readonly Policy[];
  readonly policyLabel: string;
  readonly settings?: RunSpec["settings"];
}

export interface Plan extends Machine {
  readonly workload: Workload;
  readonly workloadLabel: string;
  /** What has been read for it, which no output may replace. */
  readonly files?: RunFiles;
}

/** A result, with what explains it. */
export interface Simulation {
  readonly plan: Plan;
  readonly result: Result;
  readonly profile: readonly InstructionProfile[];
}

export async function planMachine(spec: Omit<RunSpec, "workload">): Promise<Machine> {
  const { settings, functional, cold, maxInstructions, interval } = spec;
  for (const [name, value] of Object.entries({ maxInstructions, interval }))
    if (value !== undefined && !(Number.isSafeInteger(value) && value > 0))
      throw new InputError(`${name} is ${value}. It must be a whole number above 0.`);
  if (functional && interval)
    throw new InputError("--interval divides time, which a functional run does not simulate.");
  const gpu = resolveGpu(spec);
  const policies = await resolvePolicies(spec.policy);
  const usual = await resolvePolicies(gpu.scheduler);
  const policyLabel = labelOf(spec.policy ?? []) || gpu.scheduler;
  return { gpu, policies, usual, policyLabel, settings, functional, cold, maxInstructions, interval };
}

/** Resolves every name and checks every option. Loading is the only part of a run that is asynchronous. */
export async function planRun(spec: RunSpec): Promise<Plan> {
  const files = new RunFiles();
  return files.watch(async () => {
    const workload = await resolveWorkload(spec.workload);
    return { ...(await planMachine(spec)), workload, workloadLabel: labelOf(spec.workload), files };
  });
}

/** The plan for one more run, which what the last one left in a plugin's modules cannot reach. */
export async function planAgain(plan: Plan, spec: RunSpec): Promise<Plan> {
  return plan.files && hasPlugins(plan.files) ? planRun(spec) : plan;
}

export function openDevice(
  machine: Machine,
  { observers = [], onProgress, print }: RunExtras = {},
  timelines?: Timelines,
  sanitizer?: Sanitizer,
): Device {
  if (sanitizer && machine.functional)
    throw new InputError("--sanitize follows a run with timing. Leave out --functional.");
  const { gpu, policies, usual, functional, cold, maxInstructions, interval } = machine;
  enableFusedMultiplyAdd();
  const options = {
    gpu,
    usual,
    functional,
    cold,
    maxInstructions,
    interval,
    onProgress,
    print,
    ...timelines?.sampling,
  };
  const watchers = [
    ...observers,
    ...(timelines?.observers ?? []),
    ...(sanitizer ? [sanitizer.observer] : []),
  ];
  return new Device({ ...options, policies: [...policies, ...watchers] });
}

/** Runs the workload's host code, and says how that ended. */
function drive(
  workload: Workload,
  device: Device,
): Pick<Result, "verified" | "failures" | "cutShort" | "stoppedAt"> {
  try {
    const failures = workload.run(device);
    device.synchronize();
    if (failures === null) return { verified: null };
    return failures.length === 0 ? { verified: true } : { verified: false, failures };
  } catch (error) {
    if (error instanceof InstructionLimitReached)
      return { verified: null, cutShort: true, stoppedAt: error.message };
    throw error;
  }
}

export function simulate(plan: Plan, extras: RunExtras = {}): Simulation {
  return (plan.files ?? new RunFiles()).watch(() => {
    const timelines = new Timelines(plan, extras);
    try {
      return simulateOnDevice(plan, extras, timelines);
    } finally {
      timelines.abandon();
    }
  });
}

function simulateOnDevice(plan: Plan, extras: RunExtras, timelines: Timelines): Simulation {
  const sanitizer = extras.sanitize ? new Sanitizer() : undefined;
  const device = openDevice(plan, extras, timelines, sanitizer);
  try {
    const dump = extras.dump ? prepareDump(device, extras.dump) : undefined;
    const outcome = drive(plan.workload, device);
    const { launches, stats, notes, ...counts } = device.measurements();
    const profile = device.profile();
    dump?.();
    // A profile quotes the sources that the PTX names.
    if (extras.trace ?? extras.series)
      for (const file of new Set(profile.flatMap(({ instruction }) => instruction.source?.file ?? [])))
        plan.files?.protect(file);
    const names = { workload: plan.workloadLabel, policy: plan.policyLabel, gpu: plan.gpu.name };
    const series = timelines.close(device);
    const result: Result = {
      version: 1,
      ...names,
      ...counts,
      ...outcome,
      launches,
      stats,
      notes,
      ...series,
      ...sanitizer?.outcome,
    };
    return { plan, result, profile };
  } finally {
    device.dispose();
  }
}

/** One simulation, in this thread. Bad input, a kernel's fault and a policy's error are thrown. */
export async function run(options: RunOptions): Promise<Result> {
  return simulate(await planRun(options), options).result;
}

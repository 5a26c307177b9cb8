import { join } from "node:path";
import { InputError } from "@warplab/core";
import type { ProgramOptions, ProgramOutcome } from "@warplab/cuda";
import { InstructionLimitReached } from "@warplab/device";
import { defineWorkload } from "@warplab/workloads";
import { Output } from "./files/outputs.js";
import { RunFiles } from "./files/run-files.js";
import type { Result, RunSpec } from "./request.js";
import { openDevice, planMachine, type RunExtras, type Simulation } from "./run.js";
import { Sanitizer } from "./sanitize/sanitizer.js";
import { START_OF_SERIES } from "./series-file.js";
import { type TimelineOptions, Timelines } from "./timelines.js";
import { START_OF_TRACE } from "./trace/file.js";

const CAPTURE_FILES = ["capture.json", "data.bin"];

export interface ExecOptions
  extends
    Omit<RunSpec, "workload">,
    TimelineOptions,
    Pick<RunExtras, "sanitize">,
    Omit<ProgramOptions, "onContents"> {
  /** A CUDA program, its `.cu` file, or a command that starts one. */
  readonly program: string;
  readonly args?: readonly string[];
}

/** What `warplab exec --stats` writes. A run that was cut short has an `exitStatus` of 0. */
export interface ExecResult extends Result, ProgramOutcome {}

export interface ProgramSimulation extends Simulation {
  readonly result: ExecResult;
}

interface Watcher extends Pick<RunExtras, "onProgress"> {
  /** Called after progress has been reported, before the program goes on and perhaps prints. */
  onResume?(): void;
}

/** Nothing shows which files a program opens, so an output of its run may replace only an earlier one of its kind. */
export function refuseOtherFile(output: Output, start: RegExp): void {
  if (!output.replacesOtherThan(start)) return;
  throw new InputError(
    `${output.owner} would write over ${output.path}, which it did not write and the program may read. Name another place, or delete that file.`,
  );
}

type Watch = (run: (watcher: Watcher) => void) => void;

/** @param watch Surrounds the part that does not return to the event loop. */
export function simulateProgram(
  options: ExecOptions,
  watch: Watch = (run) => run({}),
): Promise<ProgramSimulation> {
  const { program, args = [], capture, trace, series } = options;
  const files = new RunFiles();
  return files.watch(async () => {
    // Each argument may name a file, as may the value in `--input=FILE`.
    for (const word of [program, ...args])
      for (const path of [word, word.replace(/^[^=]*=/, "")]) files.protect(path);
    if (capture !== undefined)
      for (const name of CAPTURE_FILES) files.claim(join(capture, name), "--capture");
    if (trace) refuseOtherFile(new Output(trace.file, "--trace"), START_OF_TRACE);
    if (series !== undefined) refuseOtherFile(new Output(series, "--series"), START_OF_SERIES);
    return serveProgram(options, watch);
  });
}

async function serveProgram(options: ExecOptions, watch: Watch): Promise<ProgramSimulation> {
  const { CudaProgram, demangleIn } = await import("@warplab/cuda");
  const { program: command, args = [] } = options;
  const machine = await planMachine(options);
  const sanitizer = options.sanitize ? new Sanitizer() : undefined;
  if (sanitizer && Object.values(options.selection ?? {}).some((choice) => choice !== undefined))
    throw new InputError("--sanitize must follow every launch. Use --stop-after to shorten the run.");
  const program = new CudaProgram(command, args, { ...options, onContents: sanitizer?.onContents });
  const timelines = new Timelines(machine, options);
  let watcher: Watcher = {};
  let hasReported = false;
  const device = openDevice(
    machine,
    {
      print: program.print,
      onProgress(progress) {
        program.stopIfEnded();
        hasReported = true;
        watcher.onProgress?.(progress);
      },
    },
    timelines,
    sanitizer,
  );
  const workloadLabel = [command, ...args].join(" ");
  const workload = defineWorkload({ name: command, description: workloadLabel, run: () => {} });
  const beforeReply = (): void => {
    if (hasReported) watcher.onResume?.();
    hasReported = false;
  };
  try {
    let cutShort: { cutShort: true; stoppedAt: string; exitStatus: 0; signal: undefined } | undefined;
    try {
      watch((given) => ((watcher = given), program.run(device, beforeReply)));
    } catch (error) {
      if (!(error instanceof InstructionLimitReached)) {
        await program.finish();
        if (error instanceof Error) error.message = demangleIn(error.message);
        throw error;
      }
      cutShort = { cutShort: true, stoppedAt: error.message, exitStatus: 0, signal: undefined };
    }
    const outcome = (await program.finish())!;
    const measured = device.measurements();
    const names = { workload: workloadLabel, policy: machine.policyLabel, gpu: machine.gpu.name };
    const notes = [...measured.notes, ...outcome.notes].map(demangleIn);
    // The program may have written a file there meanwhile.
    if (options.series !== undefined)
      refuseOtherFile(new Output(options.series, "--series"), START_OF_SERIES);
    const result = {
      version: 1 as const,
      ...names,
      verified: null,
      ...outcome,
      ...cutShort,
      ...measured,
      notes,
      ...timelines.close(device),
      ...sanitizer?.outcome,
    };
    return { plan: { ...machine, workload, workloadLabel }, result, profile: device.profile() };
  } finally {
    timelines.abandon();
    device.dispose();
  }
}

/** Runs a compiled CUDA program. Bad input, a kernel's fault and a policy's error are thrown. */
export async function exec(options: ExecOptions): Promise<ExecResult> {
  return (await simulateProgram(options)).result;
}

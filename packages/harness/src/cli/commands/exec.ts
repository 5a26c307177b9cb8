import { stripVTControlCharacters } from "node:util";
import { InputError } from "@warplab/core";
import { demangle, demangleIn } from "@warplab/cuda";
import { type Command, InvalidArgumentError } from "commander";
import { type ExecResult, type ProgramSimulation, refuseOtherFile, simulateProgram } from "../../exec.js";
import { Output } from "../../files/outputs.js";
import { withOutputs } from "../../files/run-files.js";
import { formatJson } from "../print/json.js";
import { withSimulationProgress } from "../print/progress.js";
import { formatHazards, formatRun } from "../print/run.js";
import { printText } from "../print/standard-output.js";
import { bad, dim } from "../print/text.js";
import {
  addMachineOptions,
  addSanitizeOption,
  machineOf,
  type MachineFlags,
  wholeNumber,
} from "./options.js";
import { addTimelineOptions, type TimelineFlags, timelinesOf } from "./trace-options.js";

const STANDARD_ERROR = 2;
const START_OF_STATS = /^\{\s*"version": \d+,\s*"workload"/;
const MOST_READ_SLACK = 2 ** 24;

interface Flags extends MachineFlags, TimelineFlags {
  readonly stats?: string;
  readonly capture?: string;
  readonly kernel?: string;
  readonly launchSkip?: number;
  readonly launchCount?: number;
  readonly stopAfter?: number;
  readonly readSlack?: number;
  readonly sanitize?: boolean;
}

const zeroOrMore = (text: string): number => (text === "0" ? 0 : wholeNumber(text));

function slackBytes(text: string): number {
  if (zeroOrMore(text) <= MOST_READ_SLACK) return Number(text);
  throw new InvalidArgumentError(`It must be at most ${MOST_READ_SLACK}.`);
}

function ending({ exitStatus, signal, cutShort, stoppedAfter }: ExecResult): string {
  if (stoppedAfter) return dim(`The program was stopped after launch ${stoppedAfter}`);
  if (cutShort) return dim("The program was stopped at the instruction limit");
  if (signal) return bad(`✗ The program was ended by ${signal}`);
  return (exitStatus === 0 ? dim : bad)(`The program exited with status ${exitStatus}`);
}

/** With kernels named as in the source. Overloads that would share a name keep their mangled ones. */
function summary({ plan, result, profile }: ProgramSimulation): string {
  const mangled = [...new Set(result.launches.map(({ kernel }) => kernel))];
  const plain = demangle(mangled).map((name) =>
    name.replace(/\(anonymous namespace\)::/g, "").replace(/^(\w+::)+/, ""),
  );
  const names = new Map(
    mangled.map((name, at) => [
      name,
      plain.indexOf(plain[at]) === plain.lastIndexOf(plain[at]) ? plain[at] : name,
    ]),
  );
  const rename = <Item extends { kernel: string }>(item: Item): Item => ({
    ...item,
    kernel: names.get(item.kernel) ?? item.kernel,
  });
  const renamed = {
    plan,
    result: {
      ...result,
      launches: result.launches.map(rename),
      hazards: result.hazards?.map(demangleIn),
      stoppedAt: result.stoppedAt && demangleIn(result.stoppedAt),
    },
    profile: profile.map(rename),
  };
  const text = formatRun(renamed, { ending: ending(result), everyKernel: true });
  return process.stderr.isTTY ? text : stripVTControlCharacters(text);
}

async function execute(program: string, args: string[], flags: Flags): Promise<void> {
  const { capture, readSlack, stopAfter, kernel, launchSkip: skip, launchCount: count } = flags;
  if (capture !== undefined && flags.maxInstructions)
    throw new InputError(
      "--capture saves a whole run. Use --stop-after, or give --max-instructions to the runs of the capture.",
    );
  // A long run should not end in finding that its figures have nowhere to go.
  const stats = flags.stats === undefined ? undefined : new Output(flags.stats, "--stats");
  if (stats) refuseOtherFile(stats, START_OF_STATS);
  const output = flags.json ? STANDARD_ERROR : undefined;
  const simulation = await simulateProgram(
    {
      ...machineOf(flags),
      program,
      args,
      capture,
      readSlack,
      stopAfter,
      sanitize: flags.sanitize,
      output,
      ...timelinesOf(flags, flags.json ?? stats !== undefined),
      selection: { kernel, skip, count },
    },
    (run) =>
      withSimulationProgress(
        ({ onProgress, onPause }) => run({ onProgress, onResume: onPause }),
        process.stderr,
        demangleIn,
      ),
  );
  const { result } = simulation;
  const json = (): string => `${formatJson(result)}\n`;
  if (flags.json) printText(json());
  // The program may have written a file there meanwhile.
  if (stats) refuseOtherFile(stats, START_OF_STATS);
  stats?.write(json());
  if (flags.stats === undefined && !flags.json) console.error(`\n${summary(simulation)}`);
  else if (result.signal) console.error(`warplab: ${program} was ended by ${result.signal}.`);
  if (result.hazards?.length && (flags.stats !== undefined || flags.json))
    console.error(stripVTControlCharacters(formatHazards(result.hazards.map(demangleIn))));
  process.exitCode = result.exitStatus || (result.hazards?.length ? 1 : 0);
}

export function define(command: Command): void {
  addSanitizeOption(addTimelineOptions(addMachineOptions(command)))
    .usage("[options] -- <program> [args...]")
    .passThroughOptions()
    .argument("<program>", "a CUDA program, its .cu file, or a command that starts one")
    .argument("[args...]", "its own arguments")
    .option("--stats <file>", "write the statistics there as JSON, instead of to standard error")
    .option("--capture <dir>", "save the run as a workload that needs neither the program nor the toolkit")
    .option("--kernel <text>", "time only the kernels whose names contain this; the rest run functionally")
    .option("--launch-skip <n>", "run this many of those launches without timing first", zeroOrMore)
    .option("--launch-count <n>", "time at most this many launches", zeroOrMore)
    .option("--stop-after <n>", "stop the program once it has made this many launches", wholeNumber)
    .option("--read-slack <bytes>", "let kernels read so far past a buffer, and give them zeros", slackBytes)
    .action((program: string, args: string[], flags: Flags) =>
      withOutputs({}, () => execute(program, args, flags)),
    );
}

// The options that several commands share.
import { type Command, InvalidArgumentError } from "commander";
import type { Grid } from "../../grid.js";
import { DEFAULT_GPU, type RunSpec, type RunSwitches } from "../../request.js";
import { parseAssignments, parseList, parseValue, refuseList } from "../../resolve/syntax.js";
import { InputError } from "@warplab/core";
import { formatJson } from "../print/json.js";
import { printText } from "../print/standard-output.js";

export interface MachineFlags extends RunSwitches {
  readonly policy?: string[];
  readonly gpu?: string[];
  readonly set?: string[];
  readonly json?: boolean;
}

export const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function wholeNumber(text: string): number {
  const value = Number(text);
  if (Number.isSafeInteger(value) && value > 0) return value;
  throw new InvalidArgumentError("It must be a whole number above 0.");
}

/** Written as 1,2,4 or {1,2,4}. */
export function numberList(text: string): number[] {
  const items = parseList(text) ?? text.split(",");
  if (items.every((item) => /^\s*\d+\s*$/.test(item))) return items.map(Number);
  throw new InvalidArgumentError("It must be whole numbers with commas between them.");
}

export function addJsonOption(command: Command): Command {
  return command.option("--json", "print one JSON value, and nothing else, on standard output");
}

export function addSanitizeOption(command: Command): Command {
  return command.option("--sanitize", "look for races, and for reads of memory that was never written");
}

export function addJobsOption(command: Command): Command {
  return command.option("-j, --jobs <n>", "runs at once (default: one for each core)", wholeNumber);
}

export function addReportOption(command: Command): Command {
  return command.option("--report <file>", "also write a self-contained HTML page with plots");
}

type Switch = "--functional" | "--max-instructions";

/** --policy, --gpu, --set, --functional, --cold, --max-instructions and --json. */
export function addMachineOptions(command: Command, { without = [] as Switch[] } = {}): Command {
  command
    .option(
      "-p, --policy <policy>",
      "NAME[:key=value,...], joined by +; NAME may be a file or a package",
      collect,
    )
    .option(
      "--gpu <gpu>",
      `a preset, a JSON file that extends one, or a gpgpusim.config (default: ${DEFAULT_GPU})`,
      collect,
    )
    .option("--set <key=value>", "change one parameter of the GPU, such as l1.bytes=32768", collect)
    .option("--cold", "empty the caches before each launch");
  if (!without.includes("--functional"))
    command.option("--functional", "results and instruction counts only, no timing");
  if (!without.includes("--max-instructions"))
    command.option("--max-instructions <n>", "stop after so many warp instructions", wholeNumber);
  return addJsonOption(command);
}

function switchesOf({ functional, cold, maxInstructions, interval }: MachineFlags): RunSwitches {
  return { functional, cold, maxInstructions, interval };
}

function settingsOf({ set = [] }: MachineFlags): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(parseAssignments(set, "--set")).map(([key, text]) => [key, parseValue(text)]),
  );
}

/** For a command that makes one run. */
export function machineOf(flags: MachineFlags): Omit<RunSpec, "workload" | "policy"> & { policy?: string } {
  const { policy = [], gpu = [], set = [] } = flags;
  if (policy.length > 1) {
    throw new InputError(
      `--policy is given twice. Write --policy ${policy.join("+")} to combine them, or use compare.`,
    );
  }
  if (gpu.length > 1) throw new InputError("--gpu is given twice. Use compare for several GPUs.");
  for (const [key, text] of Object.entries(parseAssignments(set, "--set"))) refuseList(key, text);
  return { policy: policy[0], gpu: gpu[0], settings: settingsOf(flags), ...switchesOf(flags) };
}

/** For a command that takes lists. */
export function gridOf(workloads: string[], flags: MachineFlags): Grid {
  return {
    workloads,
    policies: flags.policy,
    gpu: flags.gpu,
    settings: settingsOf(flags),
    ...switchesOf(flags),
  };
}

/** Prints the value as JSON or as text, whichever was asked for. */
export function printOutput(flags: { readonly json?: boolean }, value: unknown, format: () => string): void {
  printText(`${flags.json ? formatJson(value) : format()}\n`);
}

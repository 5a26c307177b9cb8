import type { Command } from "commander";
import { withSimulationProgress } from "../print/progress.js";
import { formatRun } from "../print/run.js";
import { exitStatusOf, problemOf } from "../../request.js";
import { planRun, simulate } from "../../run.js";
import {
  addMachineOptions,
  addSanitizeOption,
  machineOf,
  type MachineFlags,
  printOutput,
} from "./options.js";
import { addTimelineOptions, type TimelineFlags, timelinesOf } from "./trace-options.js";

interface Flags extends MachineFlags, TimelineFlags {
  readonly dump?: string;
  readonly sanitize?: boolean;
}

export function define(command: Command): void {
  addSanitizeOption(addTimelineOptions(addMachineOptions(command)))
    .argument("<workload>", "a bundled name such as kmeans:points=8192, a launch file, or a module")
    .option("--dump <dir>", "write each buffer's final contents as DIR/NAME.npy")
    .action(async (workload: string, flags: Flags) => {
      const plan = await planRun({ workload, ...machineOf(flags) });
      const simulation = withSimulationProgress(
        (extras) =>
          simulate(plan, { ...extras, dump: flags.dump, sanitize: flags.sanitize, ...timelinesOf(flags) }),
        flags.json ? process.stderr : process.stdout,
      );
      const { result } = simulation;
      printOutput(flags, result, () => formatRun(simulation));
      if (flags.json && result.verified === false) console.error(problemOf(result));
      process.exitCode = exitStatusOf(result);
    });
}

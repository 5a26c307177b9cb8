// Every figure is of a whole process: start-up, making the inputs, simulating, and checking the results.
import { resolve } from "node:path";
import { InputError, unknownName } from "@warplab/core/internal";
import { Argument, Command } from "commander";
import { benchApps, benchModes, benchPolicies } from "./apps.js";
import { benchCommands, benchExec } from "./commands.js";
import { benchKernels, benchModelKernels } from "./kernels.js";
import { APPS, measureCommand } from "./measure.js";
import { builtPeer, recordedPeer } from "./peer.js";
import { benchScaling } from "./scaling.js";

/** Compute-bound, divergent, barrier-heavy and streaming: enough to time every policy in minutes. */
const SAMPLE = ["nbody", "monte-carlo", "stencil", "saxpy"];

interface Options {
  readonly apps?: string[];
  readonly policies?: string[];
  readonly peer?: string;
  readonly reuse?: boolean;
}

function bundledPolicies(): string[] {
  const listed = JSON.parse(measureCommand(["list", "policies", "--json"]).stdout) as { name: string }[];
  return listed.map(({ name }) => name).filter((name) => name !== "gto");
}

const SECTIONS: Record<string, (options: Options) => void> = {
  apps: ({ apps = APPS, peer, reuse = false }) =>
    benchApps(apps, peer === undefined ? recordedPeer : builtPeer(resolve(peer), reuse)),
  modes: ({ apps = APPS }) => benchModes(apps),
  policies: ({ apps = SAMPLE, policies = bundledPolicies() }) => benchPolicies(apps, ["gto", ...policies]),
  commands: benchCommands,
  kernels: benchKernels,
  ai: benchModelKernels,
  scaling: benchScaling,
  exec: benchExec,
};

function bench(sections: string[], options: Options): void {
  const unknown = options.apps?.find((app) => !APPS.includes(app));
  if (unknown !== undefined) throw new InputError(unknownName("application", unknown, APPS));
  if (options.reuse && options.peer === undefined) throw new InputError("--reuse needs --peer.");
  for (const section of sections) {
    SECTIONS[section](options);
    console.log();
  }
}

const names = Object.keys(SECTIONS);
const list = (text: string): string[] => text.split(",");
const program = new Command("npm run bench --")
  .addArgument(new Argument("[sections...]", "what to time").choices(names).default(names, "all"))
  .option("--apps <a,b>", "only these applications of corpus/apps", list)
  .option("--policies <a,b>", "only these policies", list)
  .option("--peer <dir>", "a built copy of GPGPU-Sim, to run in place of its recorded figures")
  .option("--reuse", "with --peer, take the timings that an earlier run has kept there")
  .action(bench);

try {
  program.parse();
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  program.error(error.message, { exitCode: 2 });
}

// What users call besides a plain run, each beside a plain run of the same work.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { heldOut, input, measureCommand, quickest, printRow, scratchFolder, type Usage } from "./measure.js";

const SMALL = "hotspot:width=64,height=64";
/** Shared memory with barriers, and divergent loads. */
const LARGE = [heldOut("a/fft"), heldOut("b/decision-forest")];

const COMMANDS: Record<string, (workload: string) => string[]> = {
  run: (workload) => ["run", workload],
  "plugin that is gto": (workload) => ["run", workload, "--policy", input("policies.ts#greedy")],
  "plugin that ranks warps": (workload) => ["run", workload, "--policy", input("policies.ts#laggard")],
  "observer of every issue": (workload) => ["run", workload, "--policy", input("policies.ts#observer")],
  "run --trace": (workload) => ["run", workload, "--trace", join(scratchFolder(), "trace.json")],
  "profile --ideal-only": (workload) => ["profile", workload, "--ideal-only"],
  profile: (workload) => ["profile", workload],
  "compare, 2 runs": (workload) => ["compare", workload, "--policy", "{gto,lrr}"],
  "sweep, 2 runs": (workload) => ["sweep", workload, "--policy", "{gto,lrr}", "--out", scratchFolder()],
};

const measureLarge = (command: (workload: string) => string[]): Usage[] =>
  LARGE.map((workload) => measureCommand(command(workload)));

export function benchCommands(): void {
  printRow("", "small, s", ...["fft", "forest"].flatMap((name) => [`${name} CPU s`, "x run"]), "peak MB");
  printRow(
    "--help",
    quickest(() => ["--help"]),
  );
  let plain: Usage[] | undefined;
  for (const [name, command] of Object.entries(COMMANDS)) {
    const large = measureLarge(command);
    const baseline = (plain ??= large);
    const times = large.flatMap(({ cpuSeconds }, at) => [cpuSeconds, cpuSeconds / baseline[at].cpuSeconds]);
    const peakMb = Math.max(...large.map((usage) => usage.peakMb));
    printRow(
      name,
      quickest(() => command(SMALL)),
      ...times.map((each) => each.toFixed(2)),
      peakMb.toFixed(0),
    );
  }
}

/** The arguments of program.cu. */
const PROGRAMS: Record<string, string> = {
  "a small launch": "256 1 0",
  "2,000 small launches": "256 2000 0",
  "20,000 small launches": "256 20000 0",
  "100, with 64 MB managed": "256 100 64",
  "3 launches on 32 MB": "4194304 3 0",
};

/** CPU time and memory are the simulator's alone. Wall time includes the program's. */
export function benchExec(): void {
  const program = join(scratchFolder(), "program");
  const build = spawnSync("nvcc", ["-O2", "-cudart", "shared", input("program.cu"), "-o", program]);
  if (build.status !== 0)
    return console.log(
      `exec is left out, since nvcc did not build its program: ${build.error ?? build.stderr}`,
    );
  const measure = (args: string): Usage => measureCommand(["exec", "--", program, ...args.split(" ")]);
  // The first use of all compiles the stand-in for the CUDA runtime.
  measure(PROGRAMS["a small launch"]);
  printRow("exec", "wall s", "CPU s", "peak MB");
  for (const [name, args] of Object.entries(PROGRAMS)) {
    const { wallSeconds, cpuSeconds, peakMb } = measure(args);
    printRow(name, wallSeconds.toFixed(2), cpuSeconds.toFixed(2), peakMb.toFixed(0));
  }
}

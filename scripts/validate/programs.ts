// Whole programs against Nsight Compute's cycles for their launches: our idioms, and published programs.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { exec, type Result, type RunPool } from "@warplab/harness";
import { CORPUS, type Counters, presetOf, readJson, total } from "./cases.js";
import { count, signed, summary, table } from "./print.js";

interface Recorded<Program> {
  readonly gpu: string;
  readonly programs: Record<string, Program>;
}

interface Comparison {
  readonly name: string;
  readonly measured: number;
  readonly simulated: number;
}

/** Variants that are closer than this on hardware count as tied. */
const TIE = 1.1;

const errorOf = ({ measured, simulated }: Comparison): number => simulated / measured - 1;

function report(comparisons: readonly Comparison[]): string {
  const rows = comparisons.map((each) => [
    each.name,
    count(each.measured),
    count(each.simulated),
    signed(errorOf(each)),
  ]);
  return `${table(["Case", "Measured", "Simulated", "Error"], rows)}\n\n${summary(comparisons.map(errorOf))}`;
}

/** A name's part before its colon is the job that the variants share. */
function rankings(variants: readonly Comparison[]): string {
  const jobOf = ({ name }: Comparison): string => name.split(":")[0];
  const pairs = variants.flatMap((slow) =>
    variants
      .filter((fast) => jobOf(fast) === jobOf(slow) && slow.measured > TIE * fast.measured)
      .map((fast) => ({ slow, fast })),
  );
  const wrong = pairs.filter(({ slow, fast }) => slow.simulated <= fast.simulated);
  return [
    `The faster is named in ${pairs.length - wrong.length} of ${pairs.length} pairs.`,
    ...wrong.map(({ slow, fast }) => `- Missed: ${fast.name} beats ${slow.name}.`),
  ].join("\n");
}

/** Builds and runs each program of `corpus/idioms`, which needs nvcc. */
export async function* idiomReports(
  isChosen: (name: string) => boolean,
  output: number,
): AsyncGenerator<string> {
  const recorded = readJson<Recorded<Record<string, number>>>("idioms", "hardware.json");
  for (const [name, cases] of Object.entries(recorded.programs).filter(([each]) => isChosen(each))) {
    const program = join(CORPUS, "idioms", `${name}.cu`);
    const { launches } = await exec({ program, gpu: presetOf(recorded), cold: true, output });
    const comparisons = Object.entries(cases).map(([label, measured], at) => ({
      name: label,
      measured,
      simulated: launches[at].cycles,
    }));
    yield `## ${presetOf(recorded)}, idioms/${name}\n\n${report(comparisons)}\n${name === "variants" ? `\n${rankings(comparisons)}\n` : ""}`;
  }
}

/** Nsight Compute runs launches one after another, so their own cycles are added up. */
const launchCycles = ({ launches }: Result): number => launches.reduce((sum, { cycles }) => sum + cycles, 0);

/** @param captures A folder with a capture of each program, under its name. */
export async function* programReports(
  captures: string,
  isChosen: (name: string) => boolean,
  pool: RunPool,
): AsyncGenerator<string> {
  const recorded = readJson<Recorded<{ set: string; launches: Counters[] }>>("programs", "hardware.json");
  const present = Object.entries(recorded.programs).filter(
    ([name]) => isChosen(name) && existsSync(join(captures, name)),
  );
  for (const wanted of new Set(present.map(([, { set }]) => set))) {
    const comparisons = present
      .filter(([, { set }]) => set === wanted)
      .map(async ([name, { launches }]) => {
        const result = await pool.run({
          workload: `${join(captures, name)}:check=false`,
          gpu: presetOf(recorded),
          cold: true,
        });
        if (result.error !== undefined) throw new Error(`${name}: ${result.error}`);
        return { name, measured: total(launches, "cycles"), simulated: launchCycles(result) };
      });
    yield `## ${presetOf(recorded)}, published programs, ${wanted}\n\n${report(await Promise.all(comparisons))}\n`;
  }
}

// The plain output of `run`, which says why the kernel took as long as it did.
import { basename } from "node:path";
import {
  type InstructionProfile,
  ratio,
  type Stats,
  WARP_STATES,
  type WarpState,
  STATE_NAMES,
} from "@warplab/core/internal";
import { STATS } from "@warplab/device";
import { count, percent, plural } from "@warplab/report/numbers";
import type { Result } from "../../request.js";
import type { Plan, Simulation } from "../../run.js";
import { diagnose, rankStates } from "../../bottleneck.js";
import { rooflineOf } from "../../roofline.js";
import { breakdown } from "./breakdown.js";
import { costRows, energyByPart } from "./costs.js";
import { kernelTable, memoryByKernel } from "./kernels.js";
import { asyncSection, rooflineSection } from "./roofline.js";
import {
  bad,
  bold,
  bytes,
  dim,
  duration,
  figure,
  good,
  indent,
  notesSection,
  pageWidth,
  paragraphs,
  section,
  shorten,
  table,
  wrap,
} from "./text.js";

const MOST_LINES = 5;

function verdict({ verified, failures = [], cutShort }: Result): string {
  if (verified === false) return [bad("✗ Results are wrong"), ...failures.map(indent)].join("\n");
  if (verified) return good("✓ Results are right");
  return dim(
    `Results are not checked: ${cutShort ? "the run stopped at the instruction limit" : "the workload states no expectation"}`,
  );
}

function totals({ plan: { gpu, functional }, result }: Simulation): string {
  const { cycles, warpInstructions, threadInstructions, stats } = result;
  const lanes = `issued by warps; ${count(threadInstructions)} run by threads, with ${percent(stats.simdEfficiency)} of lanes active`;
  const instructions = ["Instructions", bold(count(warpInstructions)), dim(lanes)];
  if (functional || cycles === 0) return table([instructions], "lrl");
  const seconds = stats["time.kernels"];
  const meanMHz = cycles / seconds / 1e6;
  const clock =
    Math.abs(meanMHz / gpu.clockMHz - 1) < 1e-9 ? gpu.clockMHz : `a mean of ${meanMHz.toFixed(0)}`;
  const slots = gpu.sms * gpu.sm.schedulers;
  return table(
    [
      ["Cycles", bold(count(cycles)), dim(`${duration(seconds)} at ${clock} MHz`)],
      instructions,
      [
        "IPC",
        bold(stats.ipc.toFixed(2)),
        dim(
          `warp instructions a cycle, on ${plural(gpu.sms, "SM")} with ${plural(slots, "scheduler")} in all`,
        ),
      ],
      ["Occupancy", bold(percent(stats.occupancy)), dim("of warp slots in use, over the whole run")],
      ...costRows(stats),
    ],
    "lrl",
  );
}

function warpTime(stats: Stats): string {
  return breakdown(
    Object.entries(WARP_STATES).map(([state, meaning]) => ({
      name: STATE_NAMES[state as WarpState],
      share: ratio(stats[`warpCycles.${state}`], stats.warpCycles),
      meaning,
    })),
  );
}

function memory(stats: Stats): string {
  const row = (name: string, accesses: string, detail: (total: number) => string): string[][] =>
    stats[accesses] > 0 ? [[name, count(stats[accesses]), `accesses  ${detail(stats[accesses])}`]] : [];
  const mean = (name: string, accesses: number): string => (stats[name] / accesses).toFixed(1);
  const cache = (level: string): string[][] =>
    row(level.toUpperCase(), `${level}.accesses`, (total) => {
      const share = (outcome: string): string => percent(stats[`${level}.${outcome}`] / total);
      return `${share("hits")} hit, ${share("misses")} miss, ${share("merged")} join an earlier miss`;
    });
  const prefetches = (level: string): string[][] => {
    const [made, dropped] = ["prefetches", "prefetchesDropped"].map((name) => stats[`${level}.${name}`] ?? 0);
    if (made + dropped === 0) return [];
    const outcomes = ["Useful", "Late", "Wasted"].map(
      (outcome) => `${percent(ratio(stats[`${level}.prefetches${outcome}`], made))} ${outcome.toLowerCase()}`,
    );
    const detail = `prefetches  ${outcomes.join(", ")} ${dim(`(${count(dropped)} more were dropped)`)}`;
    return [[level.toUpperCase(), count(made), detail]];
  };
  const dram = stats["dram.reads"] + stats["dram.writes"];
  const traffic = `${bytes(stats["dram.bytesRead"])} read, ${bytes(stats["dram.bytesWritten"])} written, ${percent(stats["dram.rowHitRate"])} row hits, busy ${percent(stats["dram.utilization"])} of the time`;
  return table(
    [
      ...row(
        "Shared",
        "shared.accesses",
        (total) =>
          `${mean("shared.passes", total)} passes each ${dim(`(${mean("shared.leastPasses", total)} without bank conflicts)`)}`,
      ),
      ...row(
        "Global",
        "global.accesses",
        (total) =>
          `${mean("global.lines", total)} cache lines each ${dim(`(${mean("global.leastLines", total)} if fully coalesced)`)}`,
      ),
      ...["l1", "l2"].flatMap((level) => [...cache(level), ...prefetches(level)]),
      ...(dram > 0 ? [["DRAM", count(dram), `accesses  ${traffic}`]] : []),
    ],
    "lrl",
  );
}

function preemption(stats: Stats): string {
  const happened = Object.entries(STATS).filter(([name]) => name.startsWith("preempted.") && stats[name] > 0);
  return table(
    happened.map(([name, meaning]) => [name, count(stats[name]), dim(meaning)]),
    "lrl",
  );
}

function costliestLines({ profile, result }: Simulation): string {
  const cost = ({ warpCycles }: InstructionProfile): number =>
    Object.values(warpCycles).reduce((a, b) => a + b, 0);
  const top = profile
    .filter(cost)
    .sort((a, b) => cost(b) - cost(a))
    .slice(0, MOST_LINES);
  const hasSeveralKernels = profile.some(({ kernel }) => kernel !== profile[0].kernel);
  const rows = top.map((entry) => {
    const { line, text, source } = entry.instruction;
    const [state] = rankStates((each) => entry.warpCycles[each]);
    const place = [
      hasSeveralKernels && shorten(entry.kernel, 20),
      source && `${basename(source.file)}:${source.line}`,
    ]
      .filter(Boolean)
      .join(" ");
    return [
      percent(ratio(cost(entry), result.stats.warpCycles)),
      STATE_NAMES[state],
      String(line),
      shorten(text.replace(/\s+/g, " "), 48),
      dim(place),
    ];
  });
  return rows.length === 0
    ? ""
    : table(rows, "rlrl", ["time", "mostly in", "line", "PTX that the warps were waiting to issue", ""]);
}

const MOST_COUNTER_PARTS = 5;

/** The rows for a counter's largest parts, which a policy makes with `of(label)`. */
function counterParts(counter: string, stats: Simulation["result"]["stats"]): string[][] {
  const parts = Object.entries(stats).filter(([name]) => name.startsWith(`${counter}.`));
  const largest = parts.sort(([, a], [, b]) => b - a).slice(0, MOST_COUNTER_PARTS);
  const rows = largest.map(([name, value]) => [`  ${name}`, figure(value), ""]);
  const rest = parts.length - rows.length;
  return rest > 0 ? [...rows, [dim(`  and ${rest} more in --json`), "", ""]] : rows;
}

function counters({ plan, result: { stats } }: Simulation): string {
  const rows = plan.policies.flatMap(({ name, counters: meanings }) =>
    Object.entries(meanings).flatMap(([counter, meaning]) => [
      [`${name}.${counter}`, figure(stats[`${name}.${counter}`] ?? 0), dim(meaning)],
      ...counterParts(`${name}.${counter}`, stats),
    ]),
  );
  return table(rows, "lrl");
}

export function heading(
  plan: Pick<Plan, "settings" | "functional">,
  result: Result,
  ending = verdict(result),
): string {
  const changes = Object.entries(plan.settings ?? {}).map(
    ([key, value]) => `${key}=${JSON.stringify(value)}`,
  );
  const gpu = changes.length > 0 ? `${result.gpu} (${changes.join(", ")})` : result.gpu;
  return `${bold(result.workload)} on ${gpu} ${plan.functional ? "without timing" : `under ${bold(result.policy)}`}\n${ending}`;
}

export function formatHazards(hazards: readonly string[]): string {
  if (hazards.length === 0) return good("✓ No race was found, and no read of memory that was never written");
  return [
    bad(`✗ The sanitizer found ${hazards.length === 1 ? "a hazard" : `${hazards.length} hazards`}`),
    ...hazards.map(indent),
  ].join("\n");
}

/** @param ending Stands in place of whether the results were right. */
export function formatRun(
  simulation: Simulation,
  { ending = verdict(simulation.result), everyKernel = false } = {},
): string {
  const { result, plan } = simulation;
  const isTimed = !plan.functional && result.stats.warpCycles > 0;
  return paragraphs(
    heading(plan, result, ending),
    indent(totals(simulation)),
    section("Kernels", kernelTable(simulation, everyKernel)),
    isTimed && section("Where warp time went", warpTime(result.stats)),
    isTimed && asyncSection(result.stats),
    isTimed && rooflineSection(rooflineOf(simulation)),
    isTimed && section("Memory", memory(result.stats)),
    isTimed && section("Memory by kernel", memoryByKernel(simulation, everyKernel)),
    isTimed && section("Where energy went (an estimate)", energyByPart(result.stats)),
    isTimed && section("Costliest lines", costliestLines(simulation)),
    isTimed && section("Preemption", preemption(result.stats)),
    isTimed && section("Policy counters", counters(simulation)),
    section("Where the warps were", result.stoppedAt?.replace(/^ {2}/gm, "") ?? ""),
    notesSection(result.notes),
    isTimed &&
      result.launches.length > 0 &&
      section("Bottleneck", wrap(diagnose(simulation).explanation, pageWidth() - 2)),
    result.hazards !== undefined && formatHazards(result.hazards),
  );
}

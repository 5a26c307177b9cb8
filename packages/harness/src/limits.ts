// What can limit a run: how busy each resource was, and the change to the GPU that would relieve it.
import { type InstructionTiming, ratio, timingOf, copiesOfUnit } from "@warplab/core/internal";
import type { GpuDescription } from "@warplab/device";
import type { Simulation } from "./run.js";

/** `bandwidth` is that of any level of memory. `latency` means that too few threads are ready to hide a wait. */
export type Bound = "arithmetic" | "bandwidth" | "latency" | "launch";

/** By dotted key, as `--set` takes them. */
export type Relief = Readonly<Record<string, number | boolean>>;

export interface Limit {
  readonly name: string;
  readonly bound: Bound;
  /** It makes this, and nothing else, about twice as fast. */
  readonly relief: Relief;
}

/** A limit on throughput. */
export interface Resource extends Limit {
  /** The part of the GPU that warps queue for while it is busy. */
  readonly place: "dispatch" | "issue" | "loadStore" | "memory";
  /** The share of the run for which it was busy, on average over its copies. */
  readonly busy: number;
  /** The same for its busiest copies, and for the time after the launches have started. */
  readonly pressure: number;
}

/** The most that a description allows, of schedulers and of lookups in a cycle. */
const MOST_WIDTH = 32;

const half = (cycles: number): number => Math.ceil(cycles / 2);

/** Halves the whole numbers under those keys. Those that are 0 already need no setting. */
function halved<Key extends string>(
  prefix: string,
  values: Record<Key, number>,
  keys: readonly Key[],
): Relief {
  return Object.fromEntries(
    keys.filter((key) => values[key] > 1).map((key) => [prefix + key, half(values[key])]),
  );
}

function halvedTimings(
  { instructions }: GpuDescription,
  key: "latency" | "interval",
  applies: (timing: InstructionTiming, name: string) => boolean,
): Relief {
  const chosen = Object.entries(instructions).filter(([name, timing]) => applies(timing, name));
  return Object.assign({}, ...chosen.map(([name, timing]) => halved(`instructions.${name}.`, timing, [key])));
}

export type Latencies = Record<"launch" | "global" | "copy" | "shared" | "instruction", Limit>;

export function latenciesOf(gpu: GpuDescription): Latencies {
  const { l1, l2, dram, sm } = gpu;
  const isConstant = (_: InstructionTiming, name: string): boolean => name === "constant";
  const global: Limit = {
    name: "global-memory latency",
    bound: "latency",
    relief: {
      ...halved("l1.", l1, ["latency"]),
      ...halved("l2.", l2, ["latency", "farLatency"]),
      ...halved("dram.", dram, ["latency", "loadedLatency", "tCL"]),
      quantum: Math.min(gpu.quantum, half(l2.latency)),
    },
  };
  return {
    launch: { name: "launch overhead", bound: "launch", relief: halved("", gpu, ["launchLatency"]) },
    global,
    copy: { ...global, name: "the latency of copies" },
    shared: {
      name: "shared and constant latency",
      bound: "latency",
      relief: {
        ...halved("sm.", sm, ["sharedLatency", "sharedConflictLatency"]),
        ...halvedTimings(gpu, "latency", isConstant),
      },
    },
    instruction: {
      name: "instruction latency",
      bound: "latency",
      relief: {
        ...halved("sm.", sm, ["divergenceLatency", "barrierLatencyPerWarp"]),
        ...halvedTimings(gpu, "latency", (timing, name) => !isConstant(timing, name)),
      },
    },
  };
}

/** The cycles in which launches were starting. Those that start together, in different streams, count once. */
export function launchCycles({ plan: { gpu }, result: { launches, cycles } }: Simulation): number {
  const starts = new Set(launches.filter((launch) => launch.cycles > 0).map(({ startCycle }) => startCycle));
  return Math.min(cycles, starts.size * gpu.launchLatency);
}

/** The share of the SMs that the grids amount to, where each lasts as long as the SM with the most of its blocks. */
function shareOfSms({ plan: { gpu }, result: { launches, cycles } }: Simulation, running: number): number {
  const smCycles = launches.reduce((sum, { grid: [x, y, z], cycles: own }) => {
    const sms = (x * y * z) / Math.ceil((x * y * z) / gpu.sms);
    return sum + sms * Math.max(0, own - gpu.launchLatency);
  }, 0);
  return Math.min(1, ratio(smCycles, gpu.sms * cycles * running));
}

type Use = Omit<Resource, "pressure"> & { readonly peak?: number };

export const TENSOR_CORES = "tensor cores";

/** `mma` holds a core for longer than its arithmetic takes, so it can fill one below the peak rate. */
function useOfTensorCores(gpu: GpuDescription, ofPeak: number | undefined, heldByMma: number): Use[] {
  if (ofPeak === undefined || gpu.tensor.rate === 0) return [];
  const { rate, doubleRate } = gpu.tensor;
  const relief = {
    "tensor.rate": 2 * rate,
    "tensor.doubleRate": 2 * doubleRate,
    ...halvedTimings(gpu, "interval", (_, name) => name === "tensor"),
  };
  return [
    { name: TENSOR_CORES, place: "issue", bound: "arithmetic", busy: Math.max(ofPeak, heldByMma), relief },
  ];
}

function usesInSms({ plan: { gpu }, result: { stats, cycles }, profile }: Simulation): Use[] {
  const { sm, l1, instructions } = gpu;
  const shareOf = (busyCycles: number): number => ratio(busyCycles, gpu.sms * cycles);
  const moreSchedulers = { "sm.schedulers": Math.min(MOST_WIDTH, 2 * sm.schedulers) };
  const unitCycles: Record<string, number> = {};
  let mmaCycles = 0;
  for (const { instruction, warpCycles } of profile) {
    const { unit, interval } = timingOf(instruction, gpu);
    const isOwnUnit = instruction.product && gpu.tensor.rate > 0;
    if (isOwnUnit) mmaCycles += warpCycles.issuing * interval;
    else if (warpCycles.issuing > 0)
      unitCycles[unit] = (unitCycles[unit] ?? 0) + warpCycles.issuing * interval;
  }
  const { [instructions.memory.unit]: loadStoreCycles = 0, ...arithmetic } = unitCycles;
  const units = Object.entries(arithmetic).map(([unit, busyCycles]): Use => {
    const isShared = gpu.units[unit] === "sm";
    return {
      name: `unit ${unit}`,
      place: "issue",
      bound: "arithmetic",
      busy: shareOf(busyCycles) / copiesOfUnit(gpu, unit),
      relief: isShared ? halvedTimings(gpu, "interval", (timing) => timing.unit === unit) : moreSchedulers,
    };
  });
  // It takes one instruction a cycle at the most, so the next step is no limit at all.
  const anyNumber = Object.fromEntries(
    Object.entries(instructions)
      .filter(([, { unit }]) => unit === instructions.memory.unit)
      .map(([name]) => [`instructions.${name}.interval`, 0]),
  );
  const inUnit = { place: "loadStore", bound: "bandwidth" } as const;
  const lookups = stats["l1.accesses"] + stats["l1.bypassed"];
  return [
    {
      name: "issue slots",
      place: "issue",
      bound: "arithmetic",
      busy: stats.issueUtilization,
      relief: moreSchedulers,
    },
    ...units,
    ...useOfTensorCores(gpu, stats["tensor.utilization"], shareOf(mmaCycles) / sm.schedulers),
    {
      name: "shared memory",
      ...inUnit,
      busy: shareOf((stats["shared.passes"] + (stats["tensor.sharedPasses"] ?? 0)) * sm.sharedPassCycles),
      relief: { "sm.sharedPassCycles": Math.floor(sm.sharedPassCycles / 2) },
    },
    {
      name: "L1 lookups",
      ...inUnit,
      busy: shareOf(lookups / l1.linesPerCycle),
      relief: {
        "l1.linesPerCycle": Math.min(MOST_WIDTH, 2 * l1.linesPerCycle),
        ...(l1.banked && { "l1.banked": false }),
      },
    },
    { name: "load/store issue", ...inUnit, busy: shareOf(loadStoreCycles), relief: anyNumber },
  ];
}

function usesInMemory({ plan: { gpu }, result: { stats } }: Simulation): Use[] {
  const { network, l2, dram } = gpu;
  const use = (name: string, part: string, relief: Relief): Use => ({
    name,
    place: "memory",
    bound: "bandwidth",
    busy: stats[`${part}.utilization`],
    peak: stats[`${part}.peakUtilization`],
    relief,
  });
  const twice = (rate: number): number => Number((2 * rate).toPrecision(3));
  const bus = use("DRAM", "dram", { "dram.bytesPerClock": twice(dram.bytesPerClock) });
  // The bus's time gives the length of DRAM's ticks, whatever a policy has done to the clocks.
  const busTicks = (stats["dram.bytesRead"] + stats["dram.bytesWritten"]) / dram.bytesPerClock;
  const rowTicks = stats["dram.activations"] * Math.max(dram.tRRD, (dram.tRAS + dram.tRP) / dram.banks);
  const forRows = ratio(rowTicks, busTicks);
  return [
    use("network to the L2", "network.requests", {
      "network.requestBytesPerCycle": twice(network.requestBytesPerCycle),
    }),
    use("network from the L2", "network.replies", {
      "network.replyBytesPerCycle": twice(network.replyBytesPerCycle),
    }),
    use("L2 ports", "l2", {
      "l2.bytesPerCycle": twice(l2.bytesPerCycle),
      ...Object.fromEntries(
        (["atomicCycles", "floatAtomicCycles", "atomicSectorCycles"] as const).flatMap((key) =>
          l2[key] ? [[`l2.${key}`, l2[key] / 2]] : [],
        ),
      ),
    }),
    bus,
    {
      ...bus,
      name: "DRAM row openings",
      busy: bus.busy * forRows,
      peak: bus.peak! * forRows,
      relief: halved("dram.", dram, ["tRCD", "tRP", "tRAS", "tRRD", "tWR"]),
    },
  ];
}

/** Blocks leave the dispatcher one by one, and the room that each takes stands empty until it starts. */
function useOfDispatch({ plan: { gpu }, result: { launches, cycles } }: Simulation): Use {
  const busyCycles = launches.reduce((sum, { grid: [x, y, z], blocksPerSm, cycles: own }) => {
    const each = Math.max(gpu.dispatchInterval, gpu.blockStartLatency / (blocksPerSm * gpu.sms));
    return own > 0 ? sum + x * y * z * each : sum;
  }, 0);
  const busy = ratio(busyCycles, cycles);
  const relief = { dispatchInterval: gpu.dispatchInterval / 2, ...halved("", gpu, ["blockStartLatency"]) };
  return { name: "block dispatch", place: "dispatch", bound: "launch", busy, peak: busy, relief };
}

export function resourcesOf(simulation: Simulation): Resource[] {
  const running = 1 - ratio(launchCycles(simulation), simulation.result.cycles);
  const sms = shareOfSms(simulation, running);
  return [...usesInSms(simulation), ...usesInMemory(simulation), useOfDispatch(simulation)].map(
    ({ peak, ...use }) => ({ ...use, pressure: Math.min(1, ratio(peak ?? ratio(use.busy, sms), running)) }),
  );
}

// Dynamic warp formation. There is no reconvergence stack: after each instruction, threads join a waiting warp
// that is at the same pc and has room in their lanes. Fung, Sham, Yuan and Aamodt, MICRO 2007 and TACO 2009.
import { definePolicy, z, type FormingWarp, type ReadyWarps, type Warp } from "@warplab/core";
import { canRegroup, isOnStack } from "../lockstep.js";
import { fill, RegisterBanks } from "./banks.js";
import { HEURISTICS, type Heuristic } from "./heuristics.js";
import { WarpPool } from "./pool.js";

const HEURISTIC_NAMES = Object.keys(HEURISTICS) as (keyof typeof HEURISTICS)[];

export const dwf = definePolicy({
  name: "dwf",
  description: "Dynamic warp formation: after each instruction, threads at the same pc form new warps.",
  options: z
    .object({
      heuristic: z.enum(HEURISTIC_NAMES).default("majority").describe("Which warp of the pool issues next"),
      banks: z
        .literal([1, 2, 4, 8, 16, 32])
        .default(32)
        .describe("Register banks: the width of the pipeline"),
      laneAware: z
        .boolean()
        .default(true)
        .describe("Threads keep to their banks. Otherwise conflicts cost cycles"),
      swizzle: z.boolean().default(false).describe("Each warp's home banks are turned by its slot number"),
      tableEntries: z
        .int()
        .min(0)
        .max(2 ** 16)
        .default(32)
        .describe("Entries in the PC-warp table; 0 for no limit"),
      tableWays: z.int().min(1).default(2).describe("Entries in each of its sets"),
    })
    .refine(
      ({ tableEntries, tableWays }) => tableEntries % tableWays === 0,
      'option "tableEntries" must be a multiple of "tableWays".',
    ),
  counters: {
    mergedThreads: "Times that a thread joined a waiting warp",
    tableEvictions: "Waiting warps that lost their entry in the PC-warp table",
    conflictCycles: "Issue cycles lost to register bank conflicts",
  },
  sm({ options, counters }) {
    const pool = new WarpPool(options.tableEntries, options.tableWays);
    const banks = new RegisterBanks(options);
    const heuristic: Heuristic = HEURISTICS[options.heuristic](pool);
    const swizzles = options.swizzle && options.laneAware;
    /** Warps that a barrier has let through, which go ahead of the heuristic's choice. */
    const urgent = new Set<Warp>();
    const isUrgent = (warp: Warp): boolean => urgent.has(warp);
    /** Warps up to this age go first. They were waiting when threads went round a loop that may wait for them. */
    let overdue = -1;
    /** Running warps of kernels that were left to the stack. They are not in the pool, and go oldest first. */
    let stackWarps = 0;

    /** Returns the warp that its last threads are in. */
    function enter(warp: FormingWarp): FormingWarp {
      if (swizzles) banks.align(warp);
      const site = pool.arrive(warp);
      const { forming } = site;
      const { size } = warp;
      heuristic.onEnter?.(warp);
      if (forming) fill(forming, warp, options.laneAware ? options.banks : 1);
      if (warp.size < size) {
        counters.mergedThreads.add(size - warp.size);
        heuristic.onMerge?.(forming!, warp);
        if (warp.size === 0) return forming!;
      }
      if (pool.add(site, warp)) counters.tableEvictions.add();
      return warp;
    }

    function choose(ready: ReadyWarps): Warp {
      if (overdue >= 0 && ready.oldest().order <= overdue) return ready.oldest();
      return (urgent.size > 0 && ready.find(isUrgent)) || heuristic.pick(ready);
    }

    function pick(ready: ReadyWarps): Warp {
      const unpooled = stackWarps > 0 && ready.find(isOnStack);
      if (unpooled) return unpooled;
      const warp = choose(ready);
      pool.remove(warp);
      if (urgent.size > 0) urgent.delete(warp);
      heuristic.onIssue?.(warp as FormingWarp);
      return warp;
    }

    function bankConflicts(warp: FormingWarp): number {
      const cycles = banks.conflicts(warp);
      counters.conflictCycles.add(cycles);
      return cycles;
    }

    return {
      onWarpStart: (warp) => void (stackWarps += Number(isOnStack(warp))),
      onWarpExit: (warp) => void (stackWarps -= Number(isOnStack(warp))),
      scheduler: () => ({ pick }),
      regrouper: {
        handles: canRegroup,
        bankConflicts: options.laneAware ? undefined : bankConflicts,
        receive(warps, from) {
          for (const warp of warps) {
            const entry = enter(warp);
            if (from?.kind === "barrier") urgent.add(entry);
            else if (from?.polls) overdue = Math.max(overdue, entry.order);
          }
        },
      },
    };
  },
});

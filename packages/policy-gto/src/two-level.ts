// Warps are split into fetch groups by slot, and the scheduler stays within one group until all of it stalls.
// Groups then reach their long-latency loads at different times. Narasiman et al., MICRO 2011.
import { definePolicy, z, type ReadyWarps, type SchedulerHooks, type Warp } from "@warplab/core";

/** More than any SM has, so that counting on from a slot goes round to the first. */
const SLOTS = 2 ** 20;

export const twoLevel = definePolicy({
  name: "two-level",
  description: "Stay within one group of warps until all of it stalls.",
  options: z.object({
    size: z.int().min(1).default(8).describe("Warps of one scheduler in a group"),
    order: z.enum(["lrr", "gto"]).default("lrr").describe("The order within a group, and among groups"),
  }),
  sm({ options, gpu }) {
    const { schedulers } = gpu.description.sm;
    const slotsInGroup = options.size * schedulers;
    const bySlot: (Warp | undefined)[] = [];
    /** Running warps whose threads another policy regroups. Their parts can be at any scheduler. */
    let regrouped = 0;

    function scheduler(): SchedulerHooks {
      let lastSlot = -1;
      /** The first slot of the current group. */
      let start = 0;
      const offsetOf = ({ slot }: Warp): number => (slot - start) & (SLOTS - 1);
      const isInGroup = (warp: Warp): boolean => offsetOf(warp) < slotsInGroup;

      const oldestFirst = (ready: ReadyWarps): Warp => ready.find(isInGroup) ?? ready.oldest();

      /** The rest of this group comes first, then those of it that have had their turn, then the next groups. */
      const turn = (warp: Warp): number =>
        offsetOf(warp) + (warp.slot > lastSlot && isInGroup(warp) ? 0 : slotsInGroup);

      /** Mostly one of the next few slots is ready, which saves scoring every warp. */
      function roundRobin(ready: ReadyWarps): Warp {
        const end = lastSlot >= 0 && regrouped === 0 ? Math.min(start + slotsInGroup, bySlot.length) : 0;
        for (let slot = lastSlot + schedulers; slot < end; slot += schedulers) {
          const warp = bySlot[slot];
          if (warp && ready.has(warp)) return warp;
        }
        return ready.lowest(turn);
      }

      const greedy = options.order === "gto";
      return {
        greedy,
        pick(ready) {
          const warp = greedy ? oldestFirst(ready) : roundRobin(ready);
          lastSlot = warp.slot;
          start = lastSlot - (lastSlot % slotsInGroup);
          return warp;
        },
      };
    }

    return {
      scheduler,
      onWarpStart(warp) {
        bySlot[warp.slot] = warp;
        regrouped += Number(warp.block.launch.isRegrouped);
      },
      onWarpExit(warp) {
        bySlot[warp.slot] = undefined;
        regrouped -= Number(warp.block.launch.isRegrouped);
      },
    };
  },
});

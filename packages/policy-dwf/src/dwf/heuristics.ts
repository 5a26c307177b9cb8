// The five rules for which warp of the pool issues next.
import {
  lowestBit,
  WARP_SIZE,
  type FormingWarp,
  type Kernel,
  type ReadyWarps,
  type Warp,
} from "@warplab/core";
import type { Site, WarpPool } from "./pool.js";

export interface Heuristic {
  pick(ready: ReadyWarps): Warp;
  /** The threads of `warp` are about to enter the pool. Some may join `forming`. */
  onEnter?(warp: FormingWarp): void;
  onMerge?(forming: FormingWarp, warp: FormingWarp): void;
  onIssue?(warp: FormingWarp): void;
}

function firstReady({ warps }: Site, ready: ReadyWarps): Warp | undefined {
  for (let index = 0; index < warps.length; index++) if (ready.has(warps[index])) return warps[index];
  return undefined;
}

/** Takes the pc with the most threads, or the fewest, and stays with it until it has none. */
function byCrowd({ sites }: WarpPool, sign: number): Heuristic {
  let current: Site | undefined;
  const isBetter = (site: Site, other: Site): boolean =>
    site.threads === other.threads ? site.pc < other.pc : sign * site.threads < sign * other.threads;
  return {
    pick(ready) {
      let warp = current && firstReady(current, ready);
      if (warp) return warp;
      let best: Site | undefined;
      for (let index = 0; index < sites.length; index++) {
        const site = sites[index];
        const first = !best || isBetter(site, best) ? firstReady(site, ready) : undefined;
        if (!first) continue;
        best = site;
        warp = first;
      }
      current ??= best;
      return warp!;
    },
    onIssue() {
      if (current?.threads === 0) current = undefined;
    },
  };
}

const fullerFirst = (rank: number, warp: Warp): number => rank * WARP_SIZE - warp.size;

/** Threads that have passed the fewest reconvergence points go first, so that they catch up. */
function byPostDominators(): Heuristic {
  const passedByThread: number[] = [];
  const passedByWarp = new Map<Warp, number>();
  const meetingPoints = new WeakMap<Kernel, Set<number | undefined>>();
  const threadIn = (warp: FormingWarp, lane: number): number =>
    warp.homeOf(lane).slot * WARP_SIZE + warp.homeLaneOf(lane);
  const score = (warp: Warp): number => fullerFirst(passedByWarp.get(warp) ?? 0, warp);

  function isMeetingPoint({ block, instruction }: Warp): boolean {
    const { kernel } = block.launch;
    if (!meetingPoints.has(kernel))
      meetingPoints.set(kernel, new Set(kernel.instructions.map((each) => each.reconvergence)));
    return meetingPoints.get(kernel)!.has(instruction.pc);
  }

  return {
    pick: (ready) => ready.lowest(score),
    onEnter(warp) {
      // Threads that issued together have one count.
      const passed = warp.instruction.pc === 0 ? 0 : passedByThread[threadIn(warp, lowestBit(warp.lanes))];
      passedByWarp.set(warp, passed + Number(isMeetingPoint(warp)));
    },
    onMerge(forming, warp) {
      passedByWarp.set(forming, Math.max(passedByWarp.get(forming)!, passedByWarp.get(warp)!));
      if (warp.size === 0) passedByWarp.delete(warp);
    },
    onIssue(warp) {
      const passed = passedByWarp.get(warp)!;
      passedByWarp.delete(warp);
      for (let rest = warp.lanes; rest !== 0; rest &= rest - 1)
        passedByThread[threadIn(warp, lowestBit(rest))] = passed;
    },
  };
}

const pcScore = (warp: Warp): number => fullerFirst(warp.instruction.pc, warp);

export const HEURISTICS = {
  majority: (pool) => byCrowd(pool, -1),
  minority: (pool) => byCrowd(pool, 1),
  time: () => ({ pick: (ready) => ready.oldest() }),
  pdom: byPostDominators,
  pc: () => ({ pick: (ready) => ready.lowest(pcScore) }),
} satisfies Record<string, (pool: WarpPool) => Heuristic>;

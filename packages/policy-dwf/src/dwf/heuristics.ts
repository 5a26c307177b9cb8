// The five rules for which warp of the pool issues next.
import {
  lowestBit,
  WARP_SIZE,
  type FormingWarp,
  type Kernel,
  type ReadyWarps,
  type Warp,
} from "@warplab/core";
import { drop, type Site } from "./pool.js";

export interface Heuristic {
  pick(ready: ReadyWarps): Warp;
  /** The threads of `warp` have been counted in at `site`. Some may join `forming`. */
  onEnter?(warp: FormingWarp, site: Site): void;
  onMerge?(forming: FormingWarp, warp: FormingWarp): void;
  onIssue?(warp: FormingWarp, site: Site): void;
}

function firstReady({ warps }: Site, ready: ReadyWarps): Warp | undefined {
  for (let index = 0; index < warps.length; index++) if (ready.has(warps[index])) return warps[index];
  return undefined;
}

/** Takes the pc with the most threads, or the fewest, and stays with it until it has none. */
function byCrowd(sign: number): Heuristic {
  /** The sites at which warps wait. The best is last, since most changes are near it. */
  const ranking: Site[] = [];
  let current: Site | undefined;

  const isBetter = (site: Site, other: Site): boolean =>
    site.threads === other.threads
      ? (site.pc - other.pc || site.openedAt - other.openedAt) < 0
      : sign * site.threads < sign * other.threads;

  function rank(site: Site): void {
    let place = ranking.push(site) - 1;
    for (; place > 0 && isBetter(ranking[place - 1], site); place--) ranking[place] = ranking[place - 1];
    ranking[place] = site;
  }

  return {
    pick(ready) {
      let warp = current && firstReady(current, ready);
      let place = ranking.length;
      while (!warp) warp = firstReady(ranking[--place], ready);
      current ??= ranking[place];
      return warp;
    },
    onEnter(warp, site) {
      if (site.threads > warp.size) drop(ranking, site);
      rank(site);
    },
    onIssue(_, site) {
      drop(ranking, site);
      if (site.threads > 0) rank(site);
      else if (site === current) current = undefined;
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
  majority: () => byCrowd(-1),
  minority: () => byCrowd(1),
  time: () => ({ pick: (ready) => ready.oldest() }),
  pdom: byPostDominators,
  pc: () => ({ pick: (ready) => ready.lowest(pcScore) }),
} satisfies Record<string, () => Heuristic>;

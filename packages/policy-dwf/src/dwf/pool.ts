// The warp pool and its PC-warp table. The warps themselves wait in the schedulers, where they can still grow.
import type { FormingWarp, Launch, Warp } from "@warplab/core";

/** What the pool holds at one instruction of one launch. Threads of different blocks share it, and so can merge. */
export class Site {
  /** The warps that wait to issue it, oldest first, and their threads. */
  readonly warps: Warp[] = [];
  threads = 0;
  /** Its entry in the PC-warp table, if it has one: the warp that the next threads join. */
  forming: FormingWarp | undefined = undefined;
  openedAt = 0;
  usedAt = 0;

  constructor(
    public launch: Launch,
    public pc: number,
    /** The sites that share a set of the table with it. */
    public set: Site[],
  ) {}
}

/** A table with no limit is still divided into sets, which keeps its searches short. */
const UNLIMITED_SETS = 32;

export class WarpPool {
  /** The sites at which warps wait, by the set of the table that their pc maps to. */
  private readonly sets: Site[][];
  private readonly ways: number;
  private readonly spare: Site[] = [];
  private uses = 0;

  /** A table with no entries has room for every pc. */
  constructor(tableEntries = 0, tableWays = 1) {
    this.sets = Array.from({ length: tableEntries / tableWays || UNLIMITED_SETS }, () => []);
    this.ways = tableEntries === 0 ? Infinity : tableWays;
  }

  /** Counts in the threads of a warp that has just arrived. They must then join `forming`, or be added. */
  arrive(warp: Warp): Site {
    const site = this.siteOf(warp);
    site.threads += warp.size;
    site.usedAt = ++this.uses;
    return site;
  }

  /** Releases a warp and points the table at it. Says whether another pc lost its entry for that. */
  add(site: Site, warp: FormingWarp): boolean {
    const evicts = site.forming === undefined && this.makeRoom(site);
    site.forming = warp;
    site.warps.push(warp);
    warp.release();
    return evicts;
  }

  /** Takes out a warp that issues, which frees its entry in the table. */
  remove(warp: Warp): Site {
    const site = this.siteOf(warp);
    site.threads -= warp.size;
    if (site.forming === warp) site.forming = undefined;
    drop(site.warps, warp);
    if (site.threads > 0) return site;
    drop(site.set, site);
    this.spare.push(site);
    return site;
  }

  private siteOf({ instruction: { pc }, block: { launch } }: Warp): Site {
    const set = this.sets[pc % this.sets.length];
    for (let way = 0; way < set.length; way++) {
      if (set[way].pc === pc && set[way].launch === launch) return set[way];
    }
    const site = this.spare.pop() ?? new Site(launch, pc, set);
    site.launch = launch;
    site.pc = pc;
    site.set = set;
    site.openedAt = this.uses;
    set.push(site);
    return site;
  }

  /** If the site's set is full, evicts its least recently used entry. */
  private makeRoom(site: Site): boolean {
    if (site.set.length <= this.ways) return false;
    let victim = site;
    let entries = 0;
    for (const other of site.set) {
      if (other.forming === undefined) continue;
      entries++;
      if (other.usedAt < victim.usedAt) victim = other;
    }
    if (entries >= this.ways) victim.forming = undefined;
    return entries >= this.ways;
  }
}

/** As `splice` would, without making an array of what it removed. */
export function drop<Item>(items: Item[], item: Item): void {
  let carried: Item = items.pop()!;
  for (let place = items.length - 1; carried !== item; place--) {
    const next = items[place];
    items[place] = carried;
    carried = next;
  }
}

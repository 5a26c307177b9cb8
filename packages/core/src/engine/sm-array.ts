import { PolicyError } from "../errors.js";
import type { Multiprocessor } from "../sm/multiprocessor.js";
import { isStuck, nextIssueAt } from "../sm/progress.js";
import { Longs, NEVER, Struct, Structs, type Int, type Long } from "../structs/struct.js";

function workOf(sm: Multiprocessor): Long {
  return sm.issued + 2 * sm.loadStore.globalLines;
}

/** All the SMs, which take turns to run a quantum. */
export class SmArray extends Struct {
  /** What the last quantum did: its warp instructions, whether anything happened, and whether a warp ended. */
  issued: Long = 0;
  hasActed = false;
  hasFreedRoom = false;
  private readonly sms: Structs<Multiprocessor>;
  /** For each SM, what it did in its last turn. */
  private readonly lastWork: Longs;
  private readonly count: Int;
  private readonly cacheBytes: Long;
  private readonly perWork: Long;
  /** A policy must be looked after between quanta. */
  private readonly isSupervised: boolean;

  constructor(sms: readonly Multiprocessor[]) {
    super(sms[0].region.arena);
    this.sms = Structs.of(this.arena, sms);
    this.lastWork = new Longs(this.arena, sms.length);
    this.cacheBytes = Number(process.env.WC ?? 2 ** 21);
    this.perWork = Number(process.env.WP ?? 2048);
    this.count = sms.length;
    this.isSupervised = sms.some(({ hooks }) => hooks.onStuck ?? hooks.allocator);
  }

  /**
   * @param allowed The most warp instructions that may issue.
   * @wasm
   */
  run(start: Long, end: Long, allowed: Long): void {
    this.issued = 0;
    this.hasActed = this.hasFreedRoom = false;
    for (let id = 0; id < this.count; id++) {
      const sm = this.sms.get(id);
      const { residents, issued } = sm;
      if (residents.first === undefined && sm.loadStore.inFlight === 0 && sm.timerAt >= end) {
        sm.now = end;
        continue;
      }
      residents.hasFreedRoom = false;
      const workBefore = workOf(sm);
      if (this.isWorthWarming(sm, this.lastWork.get(id))) {
        sm.region.warm();
        residents.warmBlocks();
      }
      if (sm.run(start, end, issued + allowed - this.issued)) this.hasActed = true;
      if (residents.hasFreedRoom) this.hasFreedRoom = true;
      this.lastWork.set(id, workOf(sm) - workBefore);
      this.issued += sm.issued - issued;
      if (!this.isSupervised) continue;
      if (sm.issued === issued && isStuck(sm)) this.tellOfStuck(sm);
      if (residents.ledger.isOverdrawn) this.refuse(sm, end);
    }
  }

  /**
   * The first cycle in which any SM could act with no help from a policy or from memory, or `NEVER`.
   * @wasm
   */
  nextEventAt(): Long {
    let next = NEVER;
    for (let id = 0; id < this.count; id++) {
      const sm = this.sms.get(id);
      next = Math.min(next, sm.timerAt);
      if (sm.residents.first !== undefined) next = Math.min(next, nextIssueAt(sm));
    }
    return next;
  }

  /** @wasm */
  moveTo(cycle: Long): void {
    for (let id = 0; id < this.count; id++) this.sms.get(id).now = cycle;
  }

  private isWorthWarming(sm: Multiprocessor, work: Long): boolean {
    const bytes = sm.region.bytes + sm.residents.blockBytes;
    return bytes * this.count > this.cacheBytes && bytes < work * this.perWork;
  }

  /** @javascript */
  private tellOfStuck(sm: Multiprocessor): void {
    if (!sm.hooks.onStuck) return;
    sm.hooks.onStuck();
    this.hasActed = true;
  }

  /** @javascript */
  private refuse({ id, hooks, residents }: Multiprocessor, now: Long): void {
    const problem = `it over-allocated SM ${id}: ${residents.ledger.excess()}.`;
    throw new PolicyError(hooks.allocatorName, "allocator", now, problem);
  }
}

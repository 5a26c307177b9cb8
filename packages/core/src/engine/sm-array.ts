import { PolicyError } from "../errors.js";
import type { Multiprocessor } from "../sm/multiprocessor.js";
import { isStuck, nextIssueAt } from "../sm/progress.js";
import { NEVER, Struct, Structs, type Int, type Long } from "../structs/struct.js";
import { BYTES_WORTH_A_MISS, HOST_CACHE_BYTES } from "../structs/warm.js";

/** About how many misses in the host's cache an SM's work so far would have cost. */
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
  /** For each SM, whether to warm it before its turn, to judge by its last. */
  private readonly isCold: Int32Array;
  private readonly count: Int;
  /** A policy must be looked after between quanta. */
  private readonly isSupervised: boolean;

  constructor(sms: readonly Multiprocessor[]) {
    super(sms[0].region.arena);
    this.sms = Structs.of(this.arena, sms);
    this.isCold = this.arena.ints(sms.length);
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
      const isCold = this.isCold[id] !== 0;
      if (isCold) sm.region.warm();
      const { residents, issued } = sm;
      if (residents.first === undefined && sm.loadStore.inFlight === 0 && sm.timerAt >= end) {
        sm.now = end;
        this.isCold[id] = 0;
        continue;
      }
      residents.hasFreedRoom = false;
      const workBefore = workOf(sm);
      if (sm.run(start, end, issued + allowed - this.issued, isCold)) this.hasActed = true;
      if (residents.hasFreedRoom) this.hasFreedRoom = true;
      this.isCold[id] = +this.isWorthWarming(sm, workOf(sm) - workBefore);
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
    return bytes * this.count > HOST_CACHE_BYTES && bytes < work * BYTES_WORTH_A_MISS;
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

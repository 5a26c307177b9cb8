import { PolicyError } from "../errors.js";
import type { Multiprocessor } from "../sm/multiprocessor.js";
import { isStuck, nextIssueAt } from "../sm/progress.js";
import { NEVER, Struct, Structs, type Int, type Long } from "../structs/struct.js";

/** All the SMs, which take turns to run a quantum. */
export class SmArray extends Struct {
  /** What the last quantum did: its warp instructions, whether anything happened, and whether a warp ended. */
  issued: Long = 0;
  hasActed = false;
  hasFreedRoom = false;
  private readonly sms: Structs<Multiprocessor>;
  private readonly count: Int;
  /** A policy must be looked after between quanta. */
  private readonly isSupervised: boolean;

  constructor(sms: readonly Multiprocessor[]) {
    super(sms[0].arena);
    this.sms = Structs.of(this.arena, sms);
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
      if (residents.blockCount === 0 && sm.loadStore.inFlight === 0 && sm.timerAt >= end) {
        sm.now = end;
        continue;
      }
      residents.hasFreedRoom = false;
      if (sm.run(start, end, issued + allowed - this.issued)) this.hasActed = true;
      if (residents.hasFreedRoom) this.hasFreedRoom = true;
      this.issued += sm.issued - issued;
      if (this.isSupervised) this.supervise(sm, sm.issued === issued && isStuck(sm), end);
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
      if (sm.residents.blockCount > 0) next = Math.min(next, nextIssueAt(sm));
    }
    return next;
  }

  /** @wasm */
  moveTo(cycle: Long): void {
    for (let id = 0; id < this.count; id++) this.sms.get(id).now = cycle;
  }

  /** @javascript */
  private supervise({ id, hooks, residents }: Multiprocessor, isStuck: boolean, now: Long): void {
    if (hooks.onStuck && isStuck) {
      hooks.onStuck();
      this.hasActed = true;
    }
    const excess = hooks.allocator && residents.ledger.excess();
    if (excess)
      throw new PolicyError(hooks.allocatorName, "allocator", now, `it over-allocated SM ${id}: ${excess}.`);
  }
}

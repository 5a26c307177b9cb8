// An SM's clock and its issue logic: the hot path of the simulator.
import type { CoreDescription } from "../description.js";
import { NOT_KNOWN, Unit, type MemorySystem } from "../memory-port.js";
import type { CombinedSmHooks } from "../policies/sm-hooks.js";
import type { Arena } from "../structs/arena.js";
import { NEVER, Structs, type Int, type Long } from "../structs/struct.js";
import type { Operation, Wait } from "../threads/operation.js";
import { switchPath } from "../threads/paths.js";
import { steer, Steering } from "../threads/steer.js";
import { Status, type RunningWarp } from "../threads/warp.js";
import { Timers } from "../timers.js";
import type { Group } from "./group.js";
import { IssueView } from "./issue.js";
import { LoadStoreUnit } from "./load-store.js";
import { watchForStarvation } from "./progress.js";
import { Regrouping } from "./regrouping.js";
import { Residents } from "./residents.js";
import { Scheduler } from "./scheduler.js";
import { StallClock } from "./stall-clock.js";
import { Timeline } from "./timeline.js";

/** When a warp has the results of all these scoreboard entries, or `NOT_KNOWN`. */
function resultsAt(warp: RunningWarp, waits: Wait): Long {
  let latest = warp.readyAt;
  for (let wait: Wait | undefined = waits; wait !== undefined; wait = wait.next) {
    const at = warp.scoreboard.get(wait.entry);
    if (at === NOT_KNOWN) return NOT_KNOWN;
    latest = Math.max(latest, at);
  }
  return latest;
}

export class Multiprocessor extends Steering {
  now: Long = 0;
  /** The next cycle to visit, and that of the next timer or completion. */
  private nextAt: Long = 0;
  timerAt: Long = NEVER;
  /** Warp instructions issued. */
  issued: Long = 0;
  /** The schedulers twice over, so that any of them can go first. The last to take a shared unit goes last. */
  readonly rota: Structs<Scheduler>;
  readonly schedulerCount: Int;
  private turn: Int = 0;
  /** It visits idle cycles too. */
  private readonly stepsThrough: boolean;
  private isInCycle = false;
  loadStore!: LoadStoreUnit;
  stalls: StallClock | undefined = undefined;
  timeline: Timeline | undefined = undefined;
  regrouping: Regrouping | undefined = undefined;
  readonly residents: Residents;
  private tellsOfBarriers = false;
  /** When warps that the issuing instruction lets through may go on. */
  private letThroughAt: Long = 0;
  readonly divergenceLatency: Long;
  private readonly barrierLatencyPerWarp: Long;

  nextOrder = 0;
  /** Cycles that a policy has added to the instruction that is issuing. */
  addedDelay = 0;
  readonly schedulers: readonly Scheduler[];
  readonly timers = new Timers();
  hooks!: CombinedSmHooks;
  private readonly issueView = new IssueView();

  constructor(
    arena: Arena,
    readonly id: number,
    description: CoreDescription,
    skipsIdle: boolean,
  ) {
    super(arena, description);
    this.stepsThrough = !skipsIdle;
    const sharedUnits = Object.values(description.units).map((scope) => (scope === "sm" ? new Unit(arena) : undefined));
    this.schedulers = Array.from({ length: description.sm.schedulers }, (_, scheduler) => {
      const units = sharedUnits.map((unit) => unit ?? new Unit(arena));
      return new Scheduler(scheduler, units, this);
    });
    this.rota = Structs.of(arena, [...this.schedulers, ...this.schedulers]);
    this.schedulerCount = this.schedulers.length;
    this.residents = new Residents(this);
    this.divergenceLatency = description.sm.divergenceLatency;
    this.barrierLatencyPerWarp = description.sm.barrierLatencyPerWarp;
  }

  connect(hooks: CombinedSmHooks, memory: MemorySystem): void {
    const { units, instructions } = this.description;
    const unit = this.schedulers[0].units.get(Object.keys(units).indexOf(instructions.memory.unit));
    this.hooks = hooks;
    this.tellsOfBarriers = hooks.onBarrierWait !== undefined || hooks.onBarrierRelease !== undefined;
    this.loadStore = new LoadStoreUnit(this, unit, memory);
    if (hooks.regrouper) this.regrouping = new Regrouping(this, hooks.regrouper);
    if (hooks.isWatched) this.stalls = new StallClock(unit);
    if (hooks.onWarpTime) this.timeline = new Timeline(this.arena, hooks.onWarpTime);
  }

  /** The first cycle that nothing has acted in yet. */
  get nextCycle(): Long {
    return this.now + +this.isInCycle;
  }

  /** Runs one quantum, or until `issued` reaches the limit, and says whether anything happened. */
  run(start: Long, end: Long, issueLimit: Long): boolean {
    const { rota, schedulerCount, stepsThrough } = this;
    this.now = start;
    this.loadStore.port.startQuantum(start, end);
    for (let index = 0; index < schedulerCount; index++) rota.get(index).startQuantum(start);
    this.isInCycle = true;
    let acted = false;

    for (let now = start; now < end; now = this.nextAt) {
      this.now = now;
      if (this.timerAt <= now) {
        this.fireTimers(now);
        acted = true;
      }
      this.nextAt = stepsThrough ? now + 1 : this.timerAt;
      for (let index = this.turn, last = index + schedulerCount; index < last; index++) {
        const scheduler = rota.get(index);
        if (scheduler.wakeAt <= now || stepsThrough) {
          if (scheduler.gather(now)) {
            if (this.issued >= issueLimit) return true;
            this.issue(scheduler, now);
            acted = true;
            scheduler.wakeAt = scheduler.nextAfterIssue(now);
          } else {
            scheduler.wakeAt = scheduler.nextAfterStall(now);
          }
        }
        this.nextAt = Math.min(this.nextAt, scheduler.wakeAt);
      }
    }
    this.isInCycle = false;
    this.now = end;
    return acted;
  }

  at(cycle: number, callback: () => void): void {
    const due = Math.min(Math.max(cycle, this.nextCycle), NEVER);
    this.timers.add(due, callback);
    this.visitAt(due);
  }

  /** A timer or a group's completion is due in that cycle. */
  visitAt(due: Long): void {
    this.timerAt = Math.min(this.timerAt, due);
    this.nextAt = Math.min(this.nextAt, due);
  }

  /** @javascript */
  private fireTimers(now: Long): void {
    this.timers.fire(now);
    this.regrouping?.deliverCompletions(now);
    this.timerAt = this.timers.nextAt(this.regrouping?.completions.nextAt(now, NEVER) ?? NEVER);
  }

  private issue(scheduler: Scheduler, now: Long): void {
    const warp = scheduler.pick();
    const { op } = warp;
    if (this.stalls !== undefined) {
      this.stalls.issueIn(now);
      this.timeline?.issue(warp, now);
    }
    scheduler.freeAt = now + op.slots;
    scheduler.units.get(op.unit).freeAt = now + op.interval;
    this.turn += (scheduler.id + 1 - this.turn) & op.takesTurn;
    this.issued += op.ptxCount;
    warp.home.issueCount += op.ptxCount;
    op.issues++;
    op.threads += warp.size;
    op.queuedCycles += now - warp.readyAt;
    warp.readyAt = now + 1;
    warp.scoreboard.set(op.entry, now + op.latency);

    if (!op.isPlain || warp.followers !== 0) return this.issueInFull(scheduler, warp, op, now);
    warp.run(op.code);
    warp.op = op.next;
    if (op.next === warp.rejoinAt) this.moveOn(warp, op, now + op.delay);
    else this.schedule(warp, now + op.delay);
  }

  private issueInFull(scheduler: Scheduler, warp: RunningWarp, op: Operation, now: Long): void {
    const isRegrouped = warp.home !== warp;
    warp.status = Status.Issuing;
    warp.notBefore = this.letThroughAt = now + op.delay;
    if (op.readsClock) warp.launch.writeClock(now);
    if (isRegrouped) this.regrouping!.execute(scheduler, warp as Group, op);
    else warp.run(op.code);

    if (op.isAccess) this.loadStore.access(warp, op, now);
    else if (op.isAsync) this.loadStore.track(warp, op);
    const watchers = op.watchers | warp.home.followers;
    if (watchers !== 0) this.holdBack(warp, this.report(warp, watchers));

    if (isRegrouped) return this.regrouping!.steer(warp as Group, op);
    if (!op.isAccess || op.next === warp.rejoinAt) return this.moveOn(warp, op, warp.notBefore);
    warp.op = op.next;
    this.schedule(warp, warp.notBefore);
  }

  /**
   * Tells policies of the instruction that is issuing, and returns the cycles that they add to it.
   * @javascript
   */
  private report(warp: RunningWarp, watchers: Int): Long {
    this.issueView.warp = warp;
    this.addedDelay = 0;
    this.hooks.onIssue(this.issueView, watchers);
    return this.addedDelay;
  }

  private holdBack(warp: RunningWarp, cycles: Long): void {
    if (cycles === 0) return;
    warp.op.policyCycles += cycles;
    this.timeline?.awaitPolicy(warp, warp.readyAt + cycles);
    warp.readyAt += cycles;
    warp.notBefore += cycles;
  }

  /** Takes a warp past an instruction after which it may do anything but fall through to the next. */
  private moveOn(warp: RunningWarp, op: Operation, earliest: Long): void {
    const { divergences } = op;
    warp.notBefore = earliest;
    steer(warp, op, this);
    if (op.divergences !== divergences) warp.notBefore += this.divergenceLatency;
    if (warp.lanes !== 0) {
      this.schedule(warp, warp.notBefore);
    } else if (warp.live !== 0) {
      warp.status = Status.Blocked;
      this.noteWait(warp);
    } else {
      warp.bank!.scheduler.remove(warp);
      this.residents.leave(warp);
    }
  }

  /** Works out when the warp's next instruction can issue, and accounts for the wait. */
  private schedule(warp: RunningWarp, earliest: Long): void {
    const { op, scoreboard } = warp;
    let since = warp.readyAt;
    if (op.loadWaits !== undefined) {
      since = resultsAt(warp, op.loadWaits);
      if (since === NOT_KNOWN) {
        warp.status = Status.AwaitingLoad;
        warp.notBefore = earliest;
        return;
      }
      op.memoryCycles += since - warp.readyAt;
    }
    let readyAt = Math.max(Math.max(since, earliest), Math.max(scoreboard.get(op.wait0), scoreboard.get(op.wait1)));
    if (op.moreWaits !== undefined) readyAt = Math.max(readyAt, resultsAt(warp, op.moreWaits));
    op.dependenceCycles += readyAt - since;
    this.timeline?.awaitOperands(warp, since, readyAt);
    warp.readyAt = readyAt;
    if ((warp.closedGates & op.gates) !== 0) {
      warp.status = Status.Gated;
    } else {
      warp.status = Status.Listed;
      warp.bank!.scheduler.list(warp, this.now);
    }
  }

  /**
   * `schedule`, for a warp whose scheduler may be asleep.
   * @wasm
   */
  resume(warp: RunningWarp, earliest: Long): void {
    this.schedule(warp, Math.max(this.nextCycle, earliest));
    if (warp.status !== Status.Listed) return;
    const { scheduler } = warp.bank!;
    scheduler.wakeAt = Math.min(scheduler.wakeAt, warp.readyAt);
    this.nextAt = Math.min(this.nextAt, warp.readyAt);
  }

  resumeAfterLoad(warp: RunningWarp): void {
    if (warp.bank === undefined) this.regrouping!.complete(warp as Group);
    else this.resume(warp, warp.notBefore);
  }

  /**
   * Gives a warp that has just started to one of the schedulers.
   * @wasm
   */
  enrol(warp: RunningWarp, scheduler: Int): void {
    this.rota.get(scheduler).add(warp);
    this.resume(warp, warp.readyAt);
  }

  /**
   * Takes a listed warp off its scheduler's list.
   * @wasm
   */
  suspend(warp: RunningWarp): void {
    warp.bank!.scheduler.unlist(warp);
    if (warp.readyAt >= this.now) return;
    warp.op.queuedCycles += this.now - warp.readyAt;
    this.timeline?.queue(warp, this.now);
    warp.readyAt = this.now;
  }

  /**
   * Resumes a warp that a policy has held back until now.
   * @wasm
   */
  release(warp: RunningWarp): void {
    const readyAt = Math.max(warp.readyAt, this.nextCycle);
    warp.op.policyCycles += readyAt - warp.readyAt;
    this.timeline?.awaitPolicy(warp, readyAt);
    warp.readyAt = readyAt;
    this.resume(warp, readyAt);
  }

  setClosedGates(warp: RunningWarp, closedGates: number): void {
    warp.closedGates = closedGates;
    const isVetoed = (closedGates & warp.op.gates) !== 0;
    if (warp.status === Status.Listed && isVetoed) {
      this.suspend(warp);
      warp.status = Status.Gated;
    } else if (warp.status === Status.Gated && !isVetoed) {
      this.release(warp);
    } else if (warp.status === Status.Dissolved) {
      this.regrouping!.refreshGates(warp);
    }
  }

  wake(warp: RunningWarp, waiters: Int): void {
    const earliest = this.letThroughAt + waiters * this.barrierLatencyPerWarp;
    if (warp.status === Status.Dissolved) {
      this.regrouping!.regroupPaths(warp, earliest);
    } else if (warp.status === Status.Blocked) {
      switchPath(warp);
      if (earliest > warp.readyAt) {
        warp.op.barrierCycles += earliest - warp.readyAt;
        this.timeline?.awaitOthers(warp, earliest);
        warp.readyAt = earliest;
      }
      this.resume(warp, earliest);
    } else {
      warp.notBefore = Math.max(earliest, warp.notBefore);
    }
    this.noteRelease(warp);
  }

  noteWait(warp: RunningWarp): void {
    warp.isAtBarrier = true;
    if (this.tellsOfBarriers) this.tellOfBarrier(warp);
  }

  noteRelease(warp: RunningWarp): void {
    if (!warp.isAtBarrier) return;
    warp.isAtBarrier = false;
    if (this.tellsOfBarriers) this.tellOfBarrier(warp);
  }

  /** @javascript */
  private tellOfBarrier(warp: RunningWarp): void {
    if (warp.isAtBarrier) this.hooks.onBarrierWait?.(warp);
    else this.hooks.onBarrierRelease?.(warp);
  }

  /** @javascript */
  onSpin(warp: RunningWarp): void {
    watchForStarvation(this, warp);
    this.hooks.onSpin?.(warp.home);
  }
}

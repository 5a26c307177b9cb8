// An SM's clock and its issue logic: the hot path of the simulator.
import type { CoreDescription } from "../description.js";
import { NOT_KNOWN, Unit, type MemorySystem } from "../memory-port.js";
import type { CombinedSmHooks } from "../policies/sm-hooks.js";
import type { Region } from "../structs/region.js";
import { NEVER, Structs, type Int, type Long } from "../structs/struct.js";
import { Flow, type Operation, type Wait } from "../threads/operation.js";
import { switchPath } from "../threads/paths.js";
import { steer, Steering } from "../threads/steer.js";
import { Status, type RunningWarp } from "../threads/warp.js";
import { Timers } from "../timers.js";
import { Size } from "./bank.js";
import type { Group } from "./group.js";
import { IssueView } from "./issue.js";
import { LoadStoreUnit } from "./load-store.js";
import { watchForStarvation } from "./progress.js";
import { Regrouping } from "./regrouping.js";
import { Residents } from "./residents.js";
import { Scheduler } from "./scheduler.js";
import { StallClock } from "./stall-clock.js";
import { Timeline } from "./timeline.js";

const MOST_ISSUES_IN_QUANTUM = 2 ** 20;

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

function hasOperands(warp: RunningWarp, op: Operation, cycle: Long): boolean {
  const { scoreboard } = warp;
  if (Math.max(scoreboard.get(op.wait0), scoreboard.get(op.wait1)) > cycle) return false;
  return (
    op.moreWaits === undefined && (op.loadWaits === undefined || resultsAt(warp, op.loadWaits) === cycle)
  );
}

export class Multiprocessor extends Steering {
  now: Long = 0;
  /** The next cycle to visit, and that of the next timer or completion. */
  private nextAt: Long = 0;
  timerAt: Long = NEVER;
  /** Warp instructions issued. */
  issued: Long = 0;
  /** The scheduler that goes first in a cycle. The last to take a shared unit goes last. */
  turn: Scheduler;
  private readonly byId: Structs<Scheduler>;
  readonly schedulerCount: Int;
  /** No policy can step in between two cycles, and greedy schedulers may go ahead of the SM's clock. */
  private mayRunAhead: boolean;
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

  /** Cycles that a policy has added to the instruction that is issuing. */
  addedDelay = 0;
  readonly schedulers: readonly Scheduler[];
  readonly timers = new Timers();
  hooks!: CombinedSmHooks;
  private readonly issueView = new IssueView();

  constructor(
    readonly region: Region,
    readonly id: number,
    description: CoreDescription,
    skipsIdle: boolean,
  ) {
    const arena = region.inside;
    super(arena, description);
    this.mayRunAhead = skipsIdle;
    const sharedUnits = Object.values(description.units).map((scope) =>
      scope === "sm" ? new Unit(arena) : undefined,
    );
    this.schedulers = Array.from({ length: description.sm.schedulers }, (_, scheduler) => {
      const units = sharedUnits.map((unit) => unit ?? new Unit(arena));
      return new Scheduler(scheduler, units, skipsIdle ? Size.Wheel : 1);
    });
    this.turn = this.schedulers[0];
    this.byId = Structs.of(arena, this.schedulers);
    this.schedulerCount = this.schedulers.length;
    this.schedulers.forEach((scheduler, id, all) => (scheduler.next = all[(id + 1) % all.length]));
    this.residents = new Residents(this);
    this.divergenceLatency = description.sm.divergenceLatency;
    this.barrierLatencyPerWarp = description.sm.barrierLatencyPerWarp;
  }

  connect(hooks: CombinedSmHooks, memory: MemorySystem): void {
    const { units, instructions } = this.description;
    const unit = this.schedulers[0].units.get(Object.keys(units).indexOf(instructions.memory.unit));
    this.hooks = hooks;
    this.residents.connect();
    this.mayRunAhead &&= this.turn.isGreedy && !hooks.isAttended;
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

  /**
   * Runs one quantum, or until `issued` reaches the limit, and says whether anything happened.
   * @apart
   */
  run(start: Long, end: Long, issueLimit: Long, isCold: boolean): boolean {
    this.now = start;
    this.loadStore.port.startQuantum(start, end);
    this.residents.startQuantum(isCold);
    let scheduler = this.turn;
    do scheduler.startQuantum(start);
    while ((scheduler = scheduler.next) !== this.turn);
    this.isInCycle = true;
    // Where the run is about to be cut short, instructions must issue in the order of their cycles.
    const aheadUntil = this.mayRunAhead && issueLimit - this.issued > MOST_ISSUES_IN_QUANTUM ? end : 0;
    let acted = false;

    for (let now = start; now < end; now = this.nextAt) {
      this.now = now;
      if (this.timerAt <= now) {
        this.fireTimers(now);
        acted = true;
      }
      this.nextAt = this.timerAt;
      const first = (scheduler = this.turn);
      do {
        const warp = scheduler.wakeAt <= now ? scheduler.choose(now) : undefined;
        if (warp !== undefined) {
          if (this.issued >= issueLimit) return true;
          scheduler.sleep(this.issue(scheduler, warp, now, aheadUntil), scheduler.freeAt);
          acted = true;
        }
        this.nextAt = Math.min(this.nextAt, scheduler.wakeAt);
      } while ((scheduler = scheduler.next) !== first);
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

  /** Issues a warp's instruction, and before `aheadUntil` perhaps those that follow. Returns the cycle of the last. */
  private issue(scheduler: Scheduler, warp: RunningWarp, now: Long, aheadUntil: Long): Long {
    let { op } = warp;
    if (this.stalls !== undefined) {
      this.stalls.issueIn(now);
      this.timeline?.issue(warp, now);
    }
    scheduler.last = warp;
    warp.bank!.take(warp);
    op.queuedCycles += now - warp.readyAt;
    this.charge(scheduler, warp.demand!.unit, warp, op, now);
    const { turn } = this;
    const { next } = scheduler;
    this.turn = op.sharesUnit ? next : turn;

    let earliest = now + op.delay;
    if (op.isPlain && warp.followers === 0) {
      warp.run(op.code);
    } else {
      if (!this.issueInFull(scheduler, warp, op, now)) return now;
      earliest = warp.notBefore;
    }
    if (op.flow !== Flow.Next || op.next === warp.rejoinAt) {
      if (this.moveOn(warp, op, earliest)) this.schedule(warp, warp.notBefore);
      return now;
    }

    // While the warp stays ready, a greedy scheduler is sure to issue it again. About half of all instructions go here.
    let cycle = now;
    for (op = op.next; op.isQuiet && earliest === cycle + 1 && earliest < aheadUntil; op = op.next) {
      const unit = scheduler.units.get(op.unit);
      if (!hasOperands(warp, op, earliest) || unit.freeAt > earliest || op.next === warp.rejoinAt) break;
      cycle = earliest;
      scheduler.turnTo(cycle);
      this.charge(scheduler, unit, warp, op, cycle);
      earliest = cycle + op.delay;
    }
    warp.op = op;
    this.schedule(warp, earliest);
    return cycle;
  }

  /** Takes the issue slot and the unit, and posts when the result will be ready. */
  private charge(scheduler: Scheduler, unit: Unit, warp: RunningWarp, op: Operation, cycle: Long): void {
    const { ptxCount } = op;
    scheduler.freeAt = cycle + op.slots;
    unit.freeAt = cycle + op.interval;
    this.issued += ptxCount;
    warp.home.issueCount += ptxCount;
    op.issues++;
    op.threads += warp.size;
    warp.readyAt = cycle + 1;
    warp.scoreboard.set(op.entry, cycle + op.latency);
  }

  /** Runs an instruction that does more than compute, or is watched. False if it has also moved the warp on. */
  private issueInFull(scheduler: Scheduler, warp: RunningWarp, op: Operation, now: Long): boolean {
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
    if (isRegrouped) this.regrouping!.steer(warp as Group, op);
    return !isRegrouped;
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

  /** @rare */
  private holdBack(warp: RunningWarp, cycles: Long): void {
    if (cycles === 0) return;
    warp.op.policyCycles += cycles;
    this.timeline?.awaitPolicy(warp, warp.readyAt + cycles);
    warp.readyAt += cycles;
    warp.notBefore += cycles;
  }

  /**
   * Takes a warp past an instruction after which it may do anything but fall through. Says whether it can go on.
   * @apart
   */
  private moveOn(warp: RunningWarp, op: Operation, earliest: Long): boolean {
    const { divergences } = op;
    warp.notBefore = earliest;
    steer(warp, op, this);
    if (op.divergences !== divergences) warp.notBefore += this.divergenceLatency;
    if (warp.lanes !== 0) return true;
    if (warp.live !== 0) {
      warp.status = Status.Blocked;
      this.noteWait(warp);
    } else {
      const { scheduler } = warp.bank!;
      scheduler.forget(warp);
      scheduler.seats.remove(warp);
      this.residents.issuingWarpCycles += warp.readyAt - warp.startAt;
      this.residents.end(warp);
    }
    return false;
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
    let readyAt = Math.max(
      Math.max(since, earliest),
      Math.max(scoreboard.get(op.wait0), scoreboard.get(op.wait1)),
    );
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
  enrol(warp: RunningWarp): void {
    this.byId.get(warp.scheduler).seats.add(warp);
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

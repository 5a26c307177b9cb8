// Runs warps whose threads a policy regroups. They take the place of each launched warp's reconvergence stack:
// a group that diverges or breaks goes back to the policy once its instruction is complete. At barriers and
// collectives, threads wait at home, exactly as they do without regrouping.
import { ALL_LANES, countBits } from "../bits.js";
import type { Regrouper } from "../hooks.js";
import { NOT_KNOWN, type Unit } from "../memory-port.js";
import { NO_CODE, Outcome, WARP_SIZE } from "../program.js";
import { NEVER, Struct, type Long } from "../structs/struct.js";
import { endThreads, park } from "../threads/barriers.js";
import { FIRST_ENTRY } from "../threads/dependences.js";
import type { Operation } from "../threads/operation.js";
import { firstTarget, hasSpun, lanesWithFirstTarget, takenLanes } from "../threads/steer.js";
import { Status, type RunningWarp } from "../threads/warp.js";
import { COMPLETION_CYCLES, Completions } from "./completions.js";
import { Group } from "./group.js";
import type { Multiprocessor } from "./multiprocessor.js";
import type { Scheduler } from "./scheduler.js";
import { Waits } from "./waits.js";

export class Regrouping extends Struct {
  readonly groups: Group[] = [];
  /** Groups that are gone, whose records an access may still refer to. */
  private retired: Group[] = [];
  private readonly homes: RunningWarp[] = [];
  /** For each thread's `slot * WARP_SIZE + lane`, what its execution knows it as. */
  handles = new Int32Array(0);
  readonly waits: Waits;
  readonly completions = new Completions();
  /** Saves making an array for each group that comes back alone. */
  private readonly alone: Group[] = [];
  /** With independent lanes: what each scheduler and unit has served that does not yet make a whole cycle. */
  private readonly laneCyclesOwed = new Map<Unit, number>();

  constructor(
    private readonly sm: Multiprocessor,
    private readonly policy: Regrouper,
  ) {
    super(sm.arena);
    this.waits = new Waits(sm);
  }

  homeIn(slot: number): RunningWarp {
    return this.homes[slot];
  }

  add(group: Group): void {
    group.listedAt = this.groups.push(group) - 1;
  }

  remove(group: Group): void {
    const { sm, groups } = this;
    if (group.status === Status.Listed) sm.suspend(group);
    if (group.bank) sm.schedulers[group.scheduler].seats.remove(group);
    sm.residents.issuingWarpCycles += group.readyAt - group.startAt;
    for (const scheduler of sm.schedulers) scheduler.forget(group);
    group.status = Status.Ended;
    this.retired.push(group);
    group.isOpen = false;
    const last = groups.pop()!;
    if (last !== group) groups[(last.listedAt = group.listedAt)] = last;
  }

  /** Hands the policy the threads of a warp that has just started. */
  dissolve(home: RunningWarp): void {
    home.status = Status.Dissolved;
    this.homes[home.slot] = home;
    if (this.handles.length <= home.slot * WARP_SIZE) {
      const grown = new Int32Array(2 * (home.slot + 1) * WARP_SIZE);
      grown.set(this.handles);
      this.handles = grown;
    }
    for (let lane = 0; lane < WARP_SIZE; lane++)
      this.handles[home.slot * WARP_SIZE + lane] = home.frame + 4 * lane;
    this.policy.onThreadsGo?.(home.block, home.size);
    this.handBack([new Group(this, home, home.op, home.lanes, home.startAt)], undefined, home.startAt);
  }

  release(group: Group): void {
    const { sm } = this;
    let emptiest = sm.schedulers[0];
    for (const other of sm.schedulers) if (other.seats.taken < emptiest.seats.taken) emptiest = other;
    group.order = sm.residents.nextOrder++;
    emptiest.seats.add(group);
    this.regate(group);
    sm.release(group);
  }

  /** A gate stops a group only if it is closed to all its threads, so that no warp is held by another's gate. */
  regate(group: Group): void {
    if (!this.sm.hooks.hasGates) return;
    let closedGates = ALL_LANES;
    for (let lane = 0; lane < WARP_SIZE && closedGates !== 0; lane++) {
      if ((group.lanes >> lane) & 1) closedGates &= group.homeOf(lane).closedGates;
    }
    this.sm.setClosedGates(group, closedGates);
  }

  refreshGates(home: RunningWarp): void {
    for (const group of this.groups)
      if (group.bank && group.closedGates !== home.closedGates) this.regate(group);
  }

  /** @javascript */
  execute(scheduler: Scheduler, warp: Group, op: Operation): void {
    warp.isOpen = false;
    const conflicts = this.policy.bankConflicts?.(warp) ?? 0;
    scheduler.freeAt += conflicts;
    warp.notBefore += conflicts;
    const runsAtHome = op.kind === "barrier" || op.kind === "collective";
    if (!runsAtHome) warp.runThreads(op.code);
  }

  /** Moves a group on from the instruction that it has just run. @javascript */
  steer(group: Group, op: Operation): void {
    if (this.policy.independentLanes) this.chargeByLane(group, op);
    switch (op.kind) {
      case "branch":
        return this.branch(group, op);
      case "call":
        return op.target ? this.goTo(group, op, op.target) : this.jump(group, op);
      case "jump":
      case "return":
        return this.jump(group, op);
      case "exit":
        return this.exit(group, op);
      case "barrier":
      case "collective":
        return this.meet(group, op);
      default:
        return this.goTo(group, op, op.next);
    }
  }

  /** Hands a group back as soon as it is known when its instruction is complete. @javascript */
  complete(group: Group): void {
    const loadedAt = group.scoreboard.get(FIRST_ENTRY);
    group.status = loadedAt === NOT_KNOWN ? Status.AwaitingLoad : Status.Completing;
    if (loadedAt === NOT_KNOWN) return;
    if (loadedAt > group.readyAt) {
      group.op.memoryCycles += loadedAt - group.readyAt;
      this.sm.timeline?.awaitOperands(group, loadedAt, loadedAt);
      group.readyAt = loadedAt;
    }
    const { sm } = this;
    const completeAt = Math.max(group.readyAt, group.notBefore);
    const due = Math.max(completeAt - 1, sm.nextCycle);
    if (due - sm.now >= COMPLETION_CYCLES) return this.handBack([group], group.from, completeAt);
    this.awaitCompletion(group, completeAt);
    this.completions.add(due, group);
    sm.visitAt(due);
  }

  /** @javascript */
  nextCompletionAt(): Long {
    return this.groups.reduce(
      (next, group) => (group.status === Status.Completing ? Math.min(next, group.readyAt - 1) : next),
      NEVER,
    );
  }

  deliverCompletions(now: number): void {
    if (this.retired.length >= 64)
      this.retired = this.retired.filter((group) => group.accessesInFlight > 0 || void group.free());
    for (let group = this.completions.take(now); group; group = group.nextToComplete) {
      this.alone[0] = group;
      this.deliver(this.alone, group.from);
    }
  }

  /** Turns the paths that a barrier or collective has let through into groups. @javascript */
  regroupPaths(home: RunningWarp, at: Long): void {
    const byPlace = new Map<Operation, Group[]>();
    for (let path = home.others; path; path = home.others) {
      home.others = path.next;
      home.block.spares.keepPath(path);
      path.op.barrierCycles += at - path.since;
      const group = new Group(this, home, path.op, path.lanes, path.since);
      this.sm.timeline?.awaitOthers(group, at);
      group.readyAt = at;
      if (!byPlace.get(path.op)?.push(group)) byPlace.set(path.op, [group]);
      this.policy.onThreadsGo?.(home.block, group.size);
    }
    const { operations } = home.block.launch.decoded;
    for (const [op, groups] of byPlace) this.handBack(groups, operations[op.instruction.pc - 1], at);
  }

  /** Gives back the time that the group's idle lanes would have taken. The L1 still looks up whole lines. */
  private chargeByLane(group: Group, op: Operation): void {
    const scheduler = this.sm.schedulers[group.scheduler];
    this.shorten(scheduler, group.size);
    if (op.isAccess && group.launch.outcome[Outcome.LineCount] > 0) return;
    this.shorten(scheduler.units.get(op.unit), group.size);
  }

  private shorten(unit: Unit, lanes: number): void {
    const { now } = this.sm;
    const laneCycles = (this.laneCyclesOwed.get(unit) ?? 0) + lanes * (unit.freeAt - now);
    this.laneCyclesOwed.set(unit, laneCycles % WARP_SIZE);
    unit.freeAt = now + Math.floor(laneCycles / WARP_SIZE);
  }

  private goTo(group: Group, from: Operation, to: Operation): void {
    group.op = to;
    if (this.policy.breaks?.(group, from.instruction, to.instruction) === false) {
      return this.sm.resume(group, group.notBefore);
    }
    this.sm.schedulers[group.scheduler].seats.remove(group);
    group.from = from;
    this.complete(group);
  }

  private branch(group: Group, op: Operation): void {
    const taken = takenLanes(group, op);
    if (op.instruction.polls) hasSpun(group, taken, this.sm);
    if (taken === 0 || taken === group.lanes) return this.goTo(group, op, taken === 0 ? op.next : op.target!);
    const forked = group.fork(taken);
    forked.op = op.target!;
    group.op = op.next;
    this.diverge([group, forked], op);
  }

  private jump(group: Group, op: Operation): void {
    const groups = [group];
    for (let same = lanesWithFirstTarget(group); same !== group.lanes; same = lanesWithFirstTarget(group)) {
      const forked = group.fork(same);
      forked.op = firstTarget(forked);
      groups.push(forked);
    }
    if (groups.length === 1) return this.goTo(group, op, firstTarget(group));
    group.op = firstTarget(group);
    this.diverge(groups, op);
  }

  private diverge(groups: Group[], op: Operation): void {
    const [issuer] = groups;
    op.divergences++;
    this.sm.schedulers[issuer.scheduler].seats.remove(issuer);
    issuer.status = Status.Completing;
    this.handBack(groups, op, issuer.notBefore + this.sm.description.sm.divergenceLatency);
  }

  private exit(group: Group, op: Operation): void {
    const { sm } = this;
    const lanes = takenLanes(group, op);
    const ending: [home: RunningWarp, lanes: number][] = [];
    if (lanes !== 0) group.forEachHome(lanes, (home, homeLanes) => ending.push([home, homeLanes]));
    group.keep(group.lanes & ~lanes);
    if (group.lanes !== 0) this.goTo(group, op, op.next);
    for (const [home, homeLanes] of ending) {
      endThreads(home, homeLanes, sm);
      this.policy.onThreadsStop?.(home.block, countBits(homeLanes));
      if (home.live === 0) sm.residents.end(home);
      else this.waits.check(home);
    }
  }

  private meet(group: Group, op: Operation): void {
    if (op.kind === "collective" && group.isAtHome && group.lanes === group.home.live) {
      group.run(op.code);
      group.run(op.resumeCode);
      return this.goTo(group, op, op.next);
    }
    group.forEachHome(group.lanes, (home, lanes) => {
      const path = home.block.spares.path(op, lanes, undefined);
      path.since = this.sm.now + 1;
      park(home, path, op.code === NO_CODE ? 0 : home.launch.step(op.code, home.frame, lanes), this.sm);
      this.policy.onThreadsStop?.(home.block, countBits(lanes));
      this.waits.check(home);
    });
    group.keep(0);
  }

  /** The policy gets the groups a cycle early, so that those it releases at once lose no time. */
  private handBack(groups: Group[], from: Operation | undefined, completeAt: number): void {
    for (const group of groups) this.awaitCompletion(group, completeAt);
    this.sm.at(completeAt - 1, () => this.deliver(groups, from));
  }

  private deliver(groups: readonly Group[], from: Operation | undefined): void {
    for (let index = 0; index < groups.length; index++) {
      groups[index].status = Status.Forming;
      groups[index].isOpen = true;
    }
    this.policy.receive(groups, from?.instruction);
    if (!this.sm.hooks.onBarrierWait) return;
    for (const group of groups) if (group.status === Status.Forming) this.waits.hold(group);
  }

  private awaitCompletion(group: Group, completeAt: number): void {
    group.op.dependenceCycles += completeAt - group.readyAt;
    this.sm.timeline?.awaitResult(group, completeAt);
    group.readyAt = completeAt;
  }
}

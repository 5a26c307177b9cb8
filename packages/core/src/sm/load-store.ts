// The load/store unit: times shared accesses itself, and hands the rest to the memory system.
import {
  LINE_BYTES,
  Outcome,
  SCRATCH_LINES,
  TensorCores,
  type AccessKind,
  type CoreDescription,
  type Instruction,
} from "@warplab/common";
import { countBits, Struct, type Int, type Long, type Structs } from "@warplab/structs";
import {
  AccessInFlight,
  Intent,
  NOT_KNOWN,
  type MemoryPort,
  type MemorySystem,
  type Requester,
  type Unit,
} from "../memory-port.js";
import { beginCopy, copiesDoneAt, type Batch } from "../threads/copies.js";
import type { RunningLaunch } from "../threads/launch.js";
import { NO_WAIT, type Operation } from "../threads/operation.js";
import { Status, type RunningWarp } from "../threads/warp.js";
import type { SmClock } from "./clock.js";
import type { Divergence } from "./divergence.js";
import type { Scheduler } from "./scheduler.js";

export const SCRATCH_LINES_PER_SM = 2 ** 18;
const MOST_TRANSFERS = 2 ** 17;
const OWN_TRAFFIC = "Its hooks see its own traffic too: leave out accesses that have no instruction.";

/** An SM's copy engine and its link to the rest of a cluster. `@warplab/device` has them. */
export interface Transfers {
  /** Times an `asyncTransfer` or an `asyncTransferWait` whose code has just run. */
  issue(warp: RunningWarp, op: Operation): void;
  /** Holds the unit for a shared access to other blocks, and returns the cycles that this adds to it. */
  reachOthers(warp: RunningWarp, op: Operation): number;
}

class PooledAccess extends AccessInFlight {
  /** Both undefined for a policy's own traffic, and the first for a bulk copy's. */
  issuer: RunningWarp | undefined = undefined;
  op: Operation | undefined = undefined;
  launch!: RunningLaunch;
  nextFree: PooledAccess | undefined = undefined;
  batch: Batch | undefined = undefined;
  /** For a policy's own traffic. */
  sentFor: RunningWarp | undefined = undefined;
  onDone: (() => void) | undefined = undefined;

  constructor(
    private readonly owner: LoadStoreUnit,
    sm: number,
  ) {
    super(owner.arena);
    this.sm = sm;
  }

  get warp(): RunningWarp {
    return this.issuer ?? this.sentFor!;
  }

  get instruction(): Instruction | undefined {
    return this.op?.instruction;
  }

  finish(): void {
    this.owner.finish(this);
  }
}

export class LoadStoreUnit extends Struct implements Requester {
  readonly port: MemoryPort;
  transfers!: Transfers;
  inFlight: Int = 0;
  private firstFree: PooledAccess | undefined = undefined;
  sharedAccesses: Long = 0;
  sharedPasses: Long = 0;
  globalAccesses: Long = 0;
  globalLines: Long = 0;
  /** The fewest passes and lines that could have moved the same bytes. */
  leastPasses: Long = 0;
  leastLines: Long = 0;
  private nextId: Long = 0;
  private readonly sharedLatency: Long;
  private readonly passCycles: Long;
  private readonly conflictLatency: Long;
  private readonly tensorCores: TensorCores;
  private productsReadUntil: Long = 0;

  constructor(
    private readonly id: number,
    readonly clock: SmClock,
    private readonly divergences: Structs<Divergence>,
    description: CoreDescription,
    readonly unit: Unit,
    private readonly memory: MemorySystem,
  ) {
    super(clock.arena);
    this.sharedLatency = description.sm.sharedLatency;
    this.passCycles = description.sm.sharedPassCycles;
    this.conflictLatency = description.sm.sharedConflictLatency;
    this.tensorCores = new TensorCores(description);
    this.port = memory.connect(id, this);
  }

  /** Times a load, store, atomic, prefetch or asynchronous copy whose code has just run. */
  access(warp: RunningWarp, op: Operation, now: Long): void {
    const { outcome } = warp.launch;
    const passes = outcome[Outcome.Passes];
    const lineCount = outcome[Outcome.LineCount];
    // A pass through shared memory moves as many bytes as a line holds.
    const fewest = ((countBits(outcome[Outcome.Lanes]) * op.allLaneBytes + LINE_BYTES - 1) / LINE_BYTES) | 0;
    let doneAt = now + op.latency;
    if (passes > 0) {
      if (op.isConstant) doneAt += this.port.readConstants(outcome, op.interval, now);
      else {
        this.leastPasses += Math.max(Math.min(passes, fewest), op.leastPasses);
        doneAt = this.passShared(Math.max(passes, op.leastPasses), op.isAsync, now) + op.addedLatency;
        if (outcome[Outcome.RemoteSectors] > 0) doneAt += this.reachOthers(warp, op);
      }
    }
    if (lineCount === 0) return warp.scoreboard.set(op.entry, doneAt);

    this.globalAccesses++;
    this.globalLines += lineCount;
    this.leastLines += Math.min(lineCount, fewest);
    const access = this.begin(warp, op.intent, lineCount, doneAt - op.addedLatency);
    access.issuer = warp;
    access.op = op;
    access.bypassesL1 = op.bypassesL1;
    access.hints = op.hints;
    access.atomicForm = op.atomicForm;
    access.policyStart = outcome[Outcome.CachePolicy];
    access.policy = outcome[Outcome.CachePolicy + 1];
    access.laneBytes = op.laneBytes;
    if (op.isAsync) access.batch = beginCopy(warp, now);
    warp.accessesInFlight++;
    warp.scoreboard.set(op.entry, NOT_KNOWN);
    this.port.send(access, outcome, Outcome.Lines, now);
  }

  /** Times the instructions that group asynchronous copies and wait for them, and all those of `wgmma` and of transfers. */
  track(scheduler: Scheduler, warp: RunningWarp, op: Operation): void {
    if (op.isOfProduct) this.productsReadUntil = this.issueProduct(scheduler, warp, op);
    else if (op.isOfTransfer) this.issueTransfer(warp, op);
    else if (op.pendingGroups === NO_WAIT) warp.copyGroups++;
    else {
      warp.copyWait = op;
      this.settle(warp);
    }
  }

  /** @javascript */
  private issueProduct(scheduler: Scheduler, warp: RunningWarp, op: Operation): Long {
    return this.tensorCores.issue(scheduler, warp, op.instruction, this.clock.now);
  }

  /** @javascript */
  private issueTransfer(warp: RunningWarp, op: Operation): void {
    this.transfers.issue(warp, op);
  }

  /** @javascript */
  private reachOthers(warp: RunningWarp, op: Operation): Long {
    return this.transfers.reachOthers(warp, op);
  }

  /** Sends whole lines of the SM's scratch space, for a policy. */
  transfer(warp: RunningWarp, kind: AccessKind, line: number, count: number, onDone?: () => void): void {
    const access = this.open(warp, kind, count, onDone);
    if (access) this.memory.transfer(access, SCRATCH_LINES + this.id * SCRATCH_LINES_PER_SM + line);
  }

  open(
    warp: RunningWarp,
    kind: AccessKind,
    lineCount: number,
    onDone?: () => void,
    op?: Operation,
  ): AccessInFlight | undefined {
    const { launch } = warp;
    // A policy that kept on sending would keep the launch from ending.
    if (launch.finishedBlocks === launch.blockCount && launch.accessesInFlight === launch.transfersInFlight) {
      if (onDone) this.clock.at(0, onDone);
      return undefined;
    }
    if (launch.transfersInFlight === MOST_TRANSFERS)
      throw new Error(`it has sent ${MOST_TRANSFERS} accesses that are not done. ${OWN_TRAFFIC}`);
    const access = this.begin(warp, Intent[kind], lineCount, this.clock.now + 1);
    launch.transfersInFlight++;
    access.issuer = undefined;
    access.op = op;
    access.bypassesL1 = false;
    access.laneBytes = access.hints = access.atomicForm = 0;
    access.sentFor = warp;
    access.onDone = onDone;
    return access;
  }

  finish(access: PooledAccess): void {
    const { issuer, op, launch } = access;
    const doneAt = access.doneAt + (op === undefined ? 0 : op.addedLatency);
    launch.accessesInFlight--;
    launch.endAt = Math.max(launch.endAt, doneAt);
    this.inFlight--;
    access.nextFree = this.firstFree;
    this.firstFree = access;
    if (issuer === undefined) return this.finishTransfer(access, doneAt);

    issuer.accessesInFlight--;
    if (op!.isAsync) this.finishCopy(issuer, access.batch!, doneAt);
    // A hit is known as it issues. The stack would then do no more than this.
    if (issuer.status === Status.Issuing && issuer.home === issuer) issuer.scoreboard.set(op!.entry, doneAt);
    else this.receive(issuer, op!.entry, doneAt);
  }

  /** @wasm */
  receive(warp: RunningWarp, entry: Int, doneAt: Long): void {
    this.divergences.get(warp.launch.divergence).receive(warp, entry, doneAt);
  }

  /** Holds the unit for a shared access's passes, and returns when its data is there. */
  private passShared(passes: Int, isCopy: boolean, now: Long): Long {
    const givesWay = now < this.productsReadUntil && !isCopy;
    const delay = givesWay ? this.giveWayToProducts(passes * this.passCycles, now) : 0;
    this.unit.freeAt = Math.max(now + delay + passes * this.passCycles, this.unit.freeAt);
    this.sharedAccesses++;
    this.sharedPasses += passes;
    return now + delay + this.sharedLatency + (passes - 1) * this.conflictLatency;
  }

  /** @javascript */
  private giveWayToProducts(cycles: Long, now: Long): Long {
    return this.tensorCores.delayOfPasses(cycles, now);
  }

  private begin(warp: RunningWarp, intent: Intent, lineCount: Int, doneAt: Long): PooledAccess {
    const access = this.firstFree ?? this.newAccess();
    this.firstFree = access.nextFree;
    access.id = this.nextId++;
    access.launch = warp.launch;
    access.lanes = warp.size;
    access.intent = intent;
    access.lineCount = lineCount;
    access.doneAt = doneAt;
    warp.launch.accessesInFlight++;
    this.inFlight++;
    return access;
  }

  /** @javascript */
  private newAccess(): PooledAccess {
    return new PooledAccess(this, this.id);
  }

  /** @javascript */
  private finishTransfer(access: PooledAccess, doneAt: Long): void {
    access.launch.transfersInFlight--;
    if (access.onDone !== undefined) this.clock.at(doneAt, access.onDone);
    access.onDone = undefined;
  }

  /** @apart */
  private finishCopy(issuer: RunningWarp, first: Batch, doneAt: Long): void {
    first.doneAt = Math.max(first.doneAt, doneAt);
    if (--first.outstanding > 0) return;
    for (let batch: Batch | undefined = first; batch !== undefined; batch = batch.heir) {
      batch.outstanding = 0;
      batch.doneAt = Math.max(batch.doneAt, first.doneAt);
      if (batch.owner === undefined) issuer.block.spares.batches.keep(batch);
      else if (batch.owner.status !== Status.Ended) this.settle(batch.owner);
    }
  }

  /** Ends the warp's wait for its copies, if it is at one and their times are known. */
  private settle(warp: RunningWarp): void {
    const wait = warp.copyWait;
    if (wait === undefined) return;
    const doneAt = copiesDoneAt(warp, wait.pendingGroups);
    if (doneAt === NOT_KNOWN) return warp.scoreboard.set(wait.entry, NOT_KNOWN);
    warp.copyWait = undefined;
    this.receive(warp, wait.entry, doneAt);
  }
}

// Takes the work in the host's streams through the GPU, and keeps the time that it takes.
import {
  Engine,
  InstructionLimitReached,
  RunningLaunch,
  type CodeNeeds,
  type CoreDescription,
  type EngineOptions,
  type LaunchRequest,
} from "@warplab/core/internal";
import type { MemoryHierarchy } from "@warplab/memory";
import { Regrouping } from "@warplab/regrouping";
import { NEVER, type Arena } from "@warplab/structs";
import type { GpuDescription } from "../gpus/preset.js";
import { DecodedKernels, Mode } from "./decoded-kernels.js";
import { LaunchLog } from "./launch-log.js";
import { Preempter } from "./preemption/preempter.js";
import type { Sampler } from "./series.js";
import { SmPrefetcher } from "./sm-prefetcher.js";
import { Streams, type QueuedLaunch, type StreamStep } from "./streams.js";
import { ClusterPlacement } from "./transfers/placement.js";
import { SmTransfers } from "./transfers/sm-transfers.js";
import { UntimedKernel } from "./untimed-kernel.js";
import { UntimedLaunches } from "./untimed.js";
import { WallClock } from "./wall-clock.js";
import { Watchdog } from "./watchdog.js";
import { describeWhereabouts, whereaboutsOn, type Whereabouts } from "./whereabouts.js";

/** Progress is reported after so many warp instructions or quanta. */
const WORK_BETWEEN_REPORTS = 2 ** 18;

export interface Progress {
  readonly cycles: number;
  readonly warpInstructions: number;
  readonly kernel: string;
  readonly finishedBlocks: number;
  readonly blockCount: number;
  whereWarpsAre(): string;
}

export interface RunnerOptions extends Pick<
  EngineOptions,
  "domains" | "policies" | "usual" | "views" | "skipIdle" | "createMemory" | "stats"
> {
  readonly description: GpuDescription;
  readonly arena: Arena;
  readonly maxInstructions: number;
  onProgress?(progress: Progress): void;
  /** Called while the old clocks still hold. */
  onClocksChange(): void;
}

export class Runner {
  readonly engine: Engine;
  readonly description: CoreDescription;
  readonly codeNeeds: CodeNeeds;
  readonly log: LaunchLog;
  readonly preempter: Preempter;
  readonly wallClock: WallClock;
  sampler: Sampler | undefined;
  readonly kernels = new DecodedKernels((kernel, mode) =>
    mode === Mode.Untimed
      ? new UntimedKernel(this.options.arena, kernel, this.description)
      : this.engine.decoder.decode(kernel, mode === Mode.Regrouped),
  );

  private readonly streams = new Streams({
    isRunning: (stream) =>
      this.engine.launches.some((launch) => launch.stream === stream) ||
      this.untimed.runs.some(({ launch }) => launch.stream === stream),
    start: (queued) => this.start(queued),
  });
  private readonly untimed: UntimedLaunches;
  private readonly watchdog: Watchdog;
  private launchCount = 0;
  private issued = 0;
  private workSinceReport = 0;
  /** When the last of the launches ended that have just been taken off the GPU. */
  private endedAt: number | undefined;
  private pause = { isReached: (): boolean => false, seconds: Infinity };

  constructor(private readonly options: RunnerOptions) {
    const { arena, description, policies } = options;
    const prefetcher = new SmPrefetcher(arena, description.sms);
    this.description = description;
    const clusters = new ClusterPlacement(description);
    this.engine = new Engine({
      ...options,
      prefetcher,
      arenas: prefetcher.arenas,
      createRegrouping: (sm) => new Regrouping(sm),
      nextCluster: (launch) => clusters.next(launch, this.engine.sms),
      createPreemption: (engine) => new Preempter(engine),
      onClocksChange: ({ coreMHz }) => {
        options.onClocksChange();
        this.wallClock.setClock(coreMHz, this.now);
      },
    });
    this.wallClock = new WallClock(this.engine.clocks.coreMHz);
    this.preempter = this.engine.preemption as Preempter;
    this.watchdog = new Watchdog(this.engine, this.preempter, this.memory.holds);
    for (const sm of this.engine.sms) {
      sm.watchSpinner = this.watchdog.watchSpinner;
      sm.loadStore.transfers = new SmTransfers(sm, this.engine.sms, this.memory, description);
    }
    this.log = new LaunchLog(description.sms, this.engine.memory);
    this.untimed = new UntimedLaunches(arena, this, this.wallClock);
    this.codeNeeds = {
      regrouping: this.engine.sms.some(({ hooks }) => hooks.regrouper),
      addresses: policies.some(({ definition }) => definition.readsAddresses),
      operands: policies.some(({ definition }) => definition.readsRegisters),
      values: policies.some(({ definition }) => definition.readsValues),
      customInstructions: Object.assign({}, ...policies.map(({ definition }) => definition.instructions)),
    };
  }

  get memory(): MemoryHierarchy {
    return this.engine.memory as MemoryHierarchy;
  }

  get now(): number {
    return this.engine.now;
  }

  /** The cycles in which a launch was running. */
  get busyCycles(): number {
    return this.now - this.wallClock.idleCycles;
  }

  get hasWork(): boolean {
    return !this.streams.isEmpty || this.isRunning;
  }

  /** Since the run began. */
  get seconds(): number {
    return this.wallClock.secondsAt(this.now);
  }

  /** The part of that in which a launch was running. */
  get kernelSeconds(): number {
    return this.wallClock.kernelSecondsAt(this.now);
  }

  get allowedIssues(): number {
    return Math.min(this.options.maxInstructions - this.issued, NEVER);
  }

  enqueue(request: LaunchRequest, functional: boolean): void {
    this.streams.add(request.stream, { id: this.launchCount++, request, functional }, this.seconds);
  }

  enqueueStep(stream: number, step: StreamStep): void {
    this.streams.add(stream, step, this.seconds);
  }

  /** Lets time pass while no launch runs. */
  idle(seconds: number): void {
    this.wallClock.idle(seconds);
  }

  /** Runs until no stream can go on, or pauses sooner: once `isReached` holds, or at that time. */
  run(isReached: () => boolean, seconds: number): void {
    const { engine, watchdog } = this;
    this.pause = { isReached, seconds };
    for (this.startLaunches(); this.isRunning && !this.mustPause;) {
      if (this.untimed.runs.length > 0) this.resumeUntimed();
      if (engine.launches.length === 0) continue;
      this.sampler?.beforeQuantum();
      const issued = engine.runQuantum(this.allowedIssues);
      this.noteWork(issued, engine.launches[0], this.whereabouts);
      if (issued > 0) watchdog.waitUntil(engine.now);
      else watchdog.check();
      const { nextStepAt } = this;
      if (!engine.skipIdle(nextStepAt)) throw watchdog.explainHang();
      this.endLaunches(nextStepAt);
    }
  }

  finish(launch: RunningLaunch, endAt: number): void {
    this.log.end(launch, endAt);
    launch.close();
  }

  noteWork(issued: number, launch: RunningLaunch, whereabouts: () => Whereabouts[]): void {
    this.issued += issued;
    if (this.issued >= this.options.maxInstructions)
      throw new InstructionLimitReached(describeWhereabouts(whereabouts()));
    this.workSinceReport += issued + this.description.sms;
    if (this.workSinceReport < WORK_BETWEEN_REPORTS) return;
    this.workSinceReport = 0;
    this.options.onProgress?.({
      cycles: this.now,
      warpInstructions: this.issued,
      kernel: launch.kernel.name,
      finishedBlocks: launch.finishedBlocks,
      blockCount: launch.blockCount,
      whereWarpsAre: () => describeWhereabouts(whereabouts()),
    });
  }

  private start({ id, request, functional }: QueuedLaunch): void {
    const { engine, wallClock } = this;
    const launch = new RunningLaunch(this.options.arena, id, request, this.description);
    if (!functional) launch.divergence = engine.divergenceFor(launch);
    const decoded = this.kernels.acquire(launch.kernel, functional ? Mode.Untimed : launch.divergence);
    this.log.begin(launch, decoded, this.busyCycles);
    if (decoded instanceof UntimedKernel) return this.untimed.start(launch, decoded);
    engine.start(launch, decoded, wallClock);
    this.watchdog.waitUntil(launch.readyAt);
  }

  private endLaunches(nextStepAt: number): void {
    const { engine } = this;
    this.endedAt = undefined;
    engine.endLaunches(nextStepAt, this.onEnd);
    if (this.endedAt === undefined && engine.now < nextStepAt) return;
    if (engine.launches.length === 0) this.wallClock.discount(engine.now - this.endedAt!);
    this.sampler?.catchUp();
    this.startLaunches();
  }

  private readonly onEnd = (launch: RunningLaunch): void => {
    const { stream, endAt } = launch;
    this.endedAt = Math.max(this.endedAt ?? 0, endAt);
    this.streams.noteLaunchEnd(stream, this.wallClock.secondsAt(endAt));
    this.finish(launch, endAt);
  };

  private readonly whereabouts = (): Whereabouts[] => this.engine.sms.flatMap(whereaboutsOn);

  /** Moves every stream on. While only copies are under way, time passes but cycles do not. */
  private startLaunches(): void {
    const { streams, pause } = this;
    const { launches } = this.engine;
    const wasIdle = launches.length === 0;
    streams.advance(this.seconds);
    while (launches.length === 0 && streams.nextDoneAt !== Infinity && !pause.isReached()) {
      const next = Math.min(streams.nextDoneAt, pause.seconds);
      this.idle(next - this.seconds);
      streams.advance(next);
      if (next === pause.seconds) break;
    }
    if (wasIdle && launches.length > 0 && !this.mustPause)
      this.engine.moveTo(Math.min(launches[0].readyAt, this.nextStepAt));
  }

  private resumeUntimed(): void {
    const ended = this.untimed.resume();
    for (const stream of ended) this.streams.noteLaunchEnd(stream, this.seconds);
    if (ended.length > 0) this.startLaunches();
  }

  private get isRunning(): boolean {
    return this.engine.launches.length + this.untimed.runs.length > 0;
  }

  private get mustPause(): boolean {
    return this.pause.isReached() || this.now >= this.wallClock.cycleAt(this.pause.seconds);
  }

  private get nextStepAt(): number {
    return this.wallClock.cycleAt(Math.min(this.streams.nextDoneAt, this.pause.seconds));
  }
}

// The blocks and warps that live on an SM: their arrival, their start and their end.
import type { Launch } from "../hardware.js";
import { WARP_SIZE } from "../program.js";
import { Struct, type Int } from "../structs/struct.js";
import { capacityOf, type RunningLaunch } from "../threads/launch.js";
import { RunningBlock, Status, type RunningWarp } from "../threads/warp.js";
import { Ledger } from "./ledger.js";
import type { Multiprocessor } from "./multiprocessor.js";

export class Residents extends Struct {
  /** The length of `blocks`, for compiled code. */
  blockCount: Int = 0;
  /** A warp has ended in this quantum. */
  hasFreedRoom = false;
  readonly ledger: Ledger;
  readonly blocks: RunningBlock[] = [];
  readonly slots: (RunningWarp | undefined)[] = [];
  /** For each block that there is room for, since when. Kept only where it takes time to start a block. */
  private readonly vacancies: number[] = [];
  /** The lifetimes of the warps that have ended, summed. */
  endedWarpCycles = 0;
  /** The same for the warps that issue. Under regrouping those are not the launched ones. */
  issuingWarpCycles = 0;
  /** Warps that have ended, whose records an access may still refer to. */
  private readonly retired: RunningWarp[] = [];
  private runningWarps: RunningWarp[] | undefined = undefined;
  private readonly tasks = new Int32Array(WARP_SIZE);

  constructor(private readonly sm: Multiprocessor) {
    super(sm.arena);
    this.ledger = new Ledger(capacityOf(sm.description));
  }

  /** The warps that have started and not ended, oldest first. */
  get warps(): readonly RunningWarp[] {
    return (this.runningWarps ??= this.slots
      .filter((warp) => warp !== undefined)
      .sort((a, b) => a.order - b.order));
  }

  accepts(launch: Launch): boolean {
    const { allocator } = this.sm.hooks;
    return allocator ? allocator.accepts(launch) : this.ledger.fits(launch);
  }

  /** Since when there has been room for the block that comes next. */
  takeVacancy(): number {
    return this.vacancies.shift() ?? 0;
  }

  admit(launch: RunningLaunch, index: number, startAt: number): void {
    const { allocator, onBlockStart } = this.sm.hooks;
    this.freeRetired();
    const block = new RunningBlock(launch, index, this.sm.id);
    block.startAt = startAt;
    this.blockCount = this.blocks.push(block);
    this.ledger.charge(block);
    onBlockStart?.(block);
    if (allocator) allocator.admit(block);
    else for (const warp of block.warps) this.start(warp);
  }

  start(warp: RunningWarp): void {
    const { sm, slots } = this;
    const { block } = warp;
    const freeSlot = slots.indexOf(undefined);
    warp.slot = freeSlot < 0 ? slots.length : freeSlot;
    slots[warp.slot] = warp;
    this.runningWarps = undefined;
    this.ledger.charge(warp);
    const scheduler = sm.schedulers[(warp.scheduler = warp.slot % sm.schedulers.length)];
    warp.order = sm.nextOrder++;
    warp.startAt = warp.readyAt = Math.max(sm.nextCycle, block.startAt);
    warp.frame = warp.launch.execution.openWarp(block.handle, warp.index, this.assignTasks(warp));
    if (warp.launch.isRegrouped) sm.regrouping!.dissolve(warp);
    else sm.enrol(warp, scheduler);
    sm.hooks.onWarpStart?.(warp);
  }

  /**
   * A warp that was not regrouped has issued its last instruction.
   * @javascript
   */
  leave(warp: RunningWarp): void {
    this.issuingWarpCycles += warp.readyAt - warp.startAt;
    this.end(warp);
  }

  end(warp: RunningWarp): void {
    const { block } = warp;
    const { hooks, now } = this.sm;
    this.retire(warp);
    this.hasFreedRoom = true;
    this.slots[warp.slot] = undefined;
    this.runningWarps = undefined;
    this.endedWarpCycles += now + 1 - warp.startAt;
    hooks.onWarpExit?.(warp);
    if (block.liveWarps > 0) {
      // An allocator decides for itself what a warp holds.
      if (!this.sm.description.sm.freesWarpsEarly || hooks.allocator) return;
      this.ledger.release(warp);
      return this.noteRoom(block.launch);
    }

    for (let place = this.blocks.indexOf(block); place < this.blocks.length - 1; place++) {
      this.blocks[place] = this.blocks[place + 1];
    }
    this.blocks.pop();
    this.blockCount--;
    this.ledger.refund(block);
    this.noteRoom(block.launch);
    block.launch.endAt = Math.max(block.launch.endAt, now + 1);
    block.close();
    hooks.onBlockExit?.(block);
  }

  retire(warp: RunningWarp): void {
    warp.status = Status.Ended;
    this.retired.push(warp);
  }

  /** No compiled method may be working on a warp that has ended. */
  freeRetired(): void {
    const { retired } = this;
    let kept = 0;
    for (let index = 0; index < retired.length; index++) {
      if (retired[index].accessesInFlight > 0) retired[kept++] = retired[index];
      else retired[index].free();
    }
    while (retired.length > kept) retired.pop();
  }

  private noteRoom(launch: Launch): void {
    const { sm, vacancies } = this;
    if (sm.description.blockStartLatency === 0) return;
    const room = sm.hooks.allocator ? vacancies.length + 1 : this.ledger.roomFor(launch);
    while (vacancies.length < room) vacancies.push(sm.now + 1);
  }

  private assignTasks(warp: RunningWarp): Int32Array | undefined {
    const { assign } = this.sm.hooks;
    if (!assign || !warp.block.launch.independentTasks) return undefined;
    for (let lane = 0; lane < warp.size; lane++) this.tasks[lane] = assign(warp, lane);
    return this.tasks;
  }
}

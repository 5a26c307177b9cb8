import {
  clusterAround,
  coordinate,
  type Dim3,
  type Errands,
  InputError,
  type Instruction,
  type OperandValues,
  type Transfer,
  undeclared,
  WARP_SIZE,
} from "@warplab/core/internal";
import type { LaunchSettings, OpenLaunch } from "../api.js";
import type { FrameLayout } from "../codegen/frame-layout.js";
import { ON_THREADS } from "../codegen/generate.js";
import { OpenBlock } from "../copies/open-block.js";
import { LIMITS } from "../limits.js";
import type { SharedLayout } from "../program/shared-layout.js";
import type { ThreadSpecial, ThreadState } from "../program/thread-state.js";
import type { DeviceMemory } from "./device-memory.js";
import { alignUp, type Extent } from "./heap.js";
import {
  type Base,
  BASE_ROWS,
  CopyMarks,
  Header,
  LaunchRecord,
  ROW_BYTES,
  SHARED_GRANULE_BITS,
} from "./layout.js";
import type { Machine } from "./machine.js";
import type { ValueRows } from "./value-rows.js";

/** A compiled kernel, as its launches and its faults need it. */
export interface LoadedKernel {
  readonly name: string;
  readonly file: string;
  readonly memory: DeviceMemory;
  readonly thread: ThreadState;
  readonly shared: SharedLayout;
  readonly frames: FrameLayout;
  readonly stackBytes: number;
  readonly regrouping: boolean;
  readonly timing: boolean;
  readonly showsAddresses: boolean;
  /** Its shared addresses may name other blocks of the cluster. */
  readonly mapsAddresses: boolean;
  readonly hasTransfers: boolean;
  /** Set if it has `cp.async`, and early reads are to be caught: the size of its smallest. */
  readonly copyBytes: number | undefined;
  readonly parameterOffsets: readonly number[];
  readonly instructions: readonly Instruction[];
  /** Set if its code notes the values of operands. */
  readonly valueRows: ValueRows | undefined;
  /** Those that are open, by the address of their record. */
  readonly launches: Map<number, Launch>;
}

/** Room for one block: its warps' frames, its shared memory and its stacks. Later blocks use it again. */
interface BlockRoom {
  readonly frames: number;
  readonly shared: number;
  readonly local: number;
  readonly cachedLocal: number;
  /** Its table of its shared variables' ends, which is the launch's unless it has transfers. */
  readonly ends: number;
  readonly copyMarks: number;
  index: number;
  sm: number;
  /** Made when it is first needed. */
  open: OpenBlock | undefined;
  /** Whether each warp's frame has what stays the same from block to block. */
  readonly isPrepared: boolean[];
}

type Identity = [row: number, values: Int32Array][];

const AXES = ["x", "y", "z"] as const;
const ONE_BLOCK: Dim3 = [1, 1, 1];
const SHARED_GRANULE = 2 ** SHARED_GRANULE_BITS;

export class Launch implements OpenLaunch {
  readonly outcome: Int32Array;
  readonly step: Machine["step"];
  readonly errands: Errands = { started: [], awaited: [], isTooEarly: false };
  readonly sharedVariables: readonly Extent[];
  /** Where `stepThreads` gathers its threads. */
  readonly standInFrame: number;

  private readonly machine: Machine;
  private readonly record: number;
  private readonly threadsPerBlock: number;
  private readonly warpsPerBlock: number;
  readonly frameBytes: number;
  private readonly sharedSpan: number;
  private readonly sharedEnds: number;
  private readonly rooms: BlockRoom[] = [];
  /** By index, if they form clusters. */
  private readonly clustered: Map<number, BlockRoom> | undefined;
  private readonly identities: Identity[] = [];
  private readonly values: OperandValues[] = [];
  private readonly vacant: number[] = [];
  /** Offsets of the rows that the kernel reads, or undefined. */
  private readonly threadRows: (number | undefined)[];
  private readonly blockRows: (number | undefined)[];
  private readonly smRow: number | undefined;
  private readonly slotRow: number | undefined;
  private readonly stackRow: number | undefined;

  constructor(
    private readonly kernel: LoadedKernel,
    readonly settings: LaunchSettings,
  ) {
    const { memory, shared, frames, thread } = kernel;
    const { block, dynamicSharedBytes } = settings;
    if (dynamicSharedBytes > LIMITS.sharedBytes)
      throw new InputError(`A block may have ${LIMITS.sharedBytes} bytes of shared memory at most.`);
    this.machine = memory.machine;
    ({ outcome: this.outcome, step: this.step } = this.machine);
    this.threadsPerBlock = block[0] * block[1] * block[2];
    this.warpsPerBlock = Math.ceil(this.threadsPerBlock / WARP_SIZE);
    this.frameBytes = frames.bytes;
    this.clustered = settings.cluster && new Map();
    this.threadRows = AXES.map((axis) => this.rowOf(`%tid.${axis}`));
    this.blockRows = AXES.map((axis) => this.rowOf(`%ctaid.${axis}`));
    this.smRow = this.rowOf("%smid");
    this.slotRow = this.rowOf("%warpid");
    this.stackRow = frames.find(thread.stackPointer);
    const dynamic = {
      name: shared.dynamicName ?? "dynamic",
      address: shared.dynamicAddress,
      bytes: dynamicSharedBytes,
    };
    this.sharedVariables =
      shared.dynamicName || dynamicSharedBytes > 0 ? [...shared.variables, dynamic] : shared.variables;
    this.sharedSpan = alignUp(dynamic.address + dynamic.bytes, SHARED_GRANULE);

    const sharedEnds = alignUp(
      kernel.valueRows?.end ?? LaunchRecord.Parameters + kernel.parameterOffsets.at(-1)!,
      1024,
    );
    const standIn = alignUp(sharedEnds + this.endsBytes, ROW_BYTES);
    this.record = memory.allocatePrivate(`a launch of ${kernel.name}`, standIn + this.frameBytes);
    this.standInFrame = this.record + standIn;
    this.machine.zero(this.record, standIn);
    this.sharedEnds = this.record + sharedEnds;
    this.writeHeader(this.standInFrame, this.sharedEnds);
    this.writeRecord();
    kernel.launches.set(this.record, this);
    this.machine.launchesOpen++;
  }

  openBlock(index: number, sm: number): number {
    const handle = this.vacant.pop() ?? this.rooms.push(this.newRoom()) - 1;
    const room = this.rooms[handle];
    room.index = index;
    room.sm = sm;
    this.clustered?.set(index, room);
    if (this.kernel.copyBytes) this.machine.zero(room.copyMarks, this.copyMarksBytes);
    return handle;
  }

  get blockBytes(): number {
    return this.frameBytes * this.warpsPerBlock + this.sharedSpan;
  }

  get showsAddresses(): boolean {
    return this.kernel.showsAddresses;
  }

  get readsPlace(): boolean {
    const { hasTransfers, mapsAddresses } = this.kernel;
    return this.smRow !== undefined || this.slotRow !== undefined || hasTransfers || mapsAddresses;
  }

  framesOf(block: number): number {
    return this.rooms[block].frames | 0;
  }

  closeBlock(block: number): void {
    const room = this.rooms[block];
    this.clustered?.delete(room.index);
    room.open?.close();
    room.open = undefined;
    this.vacant.push(block);
  }

  /** The block of the thread that is known as `frame + 4 * lane`. */
  blockOf(thread: number): OpenBlock {
    return this.opened(this.roomOf(thread));
  }

  /** A block of a cluster, unless it has ended. */
  blockAt(index: number): OpenBlock | undefined {
    const room = this.clustered?.get(index);
    return room && this.opened(room);
  }

  indexInBlock(thread: number): number {
    const { warp, lane } = this.find(thread);
    return WARP_SIZE * warp + lane;
  }

  /** Without timing, it lands at once. */
  start(transfer: Transfer): void {
    if (this.kernel.timing) this.errands.started.push(transfer);
    else for (const landing of transfer.landings) landing.land();
  }

  await(transfers: readonly Transfer[]): void {
    if (this.kernel.timing) this.errands.awaited.push(...transfers);
  }

  putOff(): void {
    this.errands.isTooEarly = true;
  }

  openWarp(block: number, index: number, tasks: ArrayLike<number> | undefined, slot: number): number {
    const room = this.rooms[block];
    const frame = room.frames + index * this.frameBytes;
    const { fillRow } = this.machine;
    // Policies would otherwise see what an earlier run left in a register that is read before it is written.
    if (this.kernel.valueRows) this.machine.zero(frame, this.frameBytes);
    if (this.kernel.valueRows || !room.isPrepared[index]) this.prepare(room, index, frame);
    this.set(frame + Header.Block, block);
    this.set(frame + Header.Joined, 0);
    this.set(frame + Header.Answered, 0);
    for (let axis = 0; axis < AXES.length; axis++) {
      const row = this.blockRows[axis];
      if (row !== undefined) fillRow(frame + row, coordinate(room.index, this.settings.grid, axis));
    }
    if (this.smRow !== undefined) fillRow(frame + this.smRow, room.sm);
    if (this.slotRow !== undefined) fillRow(frame + this.slotRow, slot);
    if (this.stackRow !== undefined) fillRow(frame + this.stackRow, 0);
    if (tasks) this.assignTasks(frame, tasks);
    room.isPrepared[index] = !tasks;
    return frame | 0;
  }

  stepThreads(code: number, threads: Int32Array, lanes: number): number {
    if (!this.kernel.regrouping)
      throw new Error("stepThreads needs a kernel that was compiled with `regrouping`.");
    const standing = this.machine.threads;
    for (let lane = 0; lane < WARP_SIZE; lane++) standing[lane] = threads[lane];
    return this.step(code + ON_THREADS, this.standInFrame, lanes);
  }

  valuesOf(pc: number): OperandValues {
    const rows = this.kernel.valueRows ?? undeclared("issue.values", "readsValues");
    return (this.values[pc] ??= rows.viewOf(pc, this.machine.words.subarray(this.record >>> 2)));
  }

  close(): void {
    const { memory, launches } = this.kernel;
    if (!launches.delete(this.record)) return;
    for (const room of this.rooms) memory.free(room.frames);
    memory.free(this.record);
    if (--this.machine.launchesOpen === 0) this.machine.cachedLocalTop = 0;
  }

  identify(thread: number): { block: number[]; thread: number[] } {
    const { room, warp, lane } = this.find(thread);
    const { grid, block } = this.settings;
    const frame = thread - 4 * lane;
    // A thread that was given a task goes by that task's place, as far as the kernel reads it.
    const read = (rows: (number | undefined)[], index: number, size: Dim3): number[] =>
      rows.map((row, axis) =>
        row === undefined ? coordinate(index, size, axis) : this.machine.words[(frame + row) / 4 + lane],
      );
    return {
      block: read(this.blockRows, room.index, grid),
      thread: read(this.threadRows, WARP_SIZE * warp + lane, block),
    };
  }

  stackOf(thread: number): number {
    const { room, warp, lane } = this.find(thread);
    return room.local + WARP_SIZE * this.kernel.stackBytes * warp + 4 * lane;
  }

  private get endsBytes(): number {
    return 4 * (this.sharedSpan / SHARED_GRANULE + 1);
  }

  private get copyMarksBytes(): number {
    const { copyBytes } = this.kernel;
    // An access that is about to be refused may run past the end.
    return copyBytes ? CopyMarks.Pieces + (4 * this.sharedSpan) / copyBytes + ROW_BYTES : 0;
  }

  private endsAt(address: number): Int32Array {
    return this.machine.words.subarray(address / 4, (address + this.endsBytes) / 4);
  }

  private opened(room: BlockRoom): OpenBlock {
    if (room.open) return room.open;
    const { index, sm, shared } = room;
    const cluster = clusterAround(index, this.settings.grid, this.settings.cluster ?? ONE_BLOCK);
    const [ends, usualEnds] = [this.endsAt(room.ends), this.endsAt(this.sharedEnds)];
    const place = { sm, shared, ends, usualEnds, threads: this.threadsPerBlock, cluster };
    return (room.open = new OpenBlock(this.machine, { ...place, rank: cluster.indexOf(index) }));
  }

  private roomOf(thread: number): BlockRoom {
    return this.rooms[this.machine.words[((thread & -ROW_BYTES) + Header.Block) >>> 2]];
  }

  private find(thread: number): { room: BlockRoom; warp: number; lane: number } {
    const room = this.roomOf(thread);
    return {
      room,
      warp: Math.floor((thread - room.frames) / this.frameBytes),
      lane: (thread % ROW_BYTES) / 4,
    };
  }

  private rowOf(name: ThreadSpecial): number | undefined {
    return this.kernel.frames.find(this.kernel.thread.special(name));
  }

  private set(address: number, value: number): void {
    this.machine.words[address >>> 2] = value;
  }

  private setLanes(frame: number, row: number | undefined, valueOf: (lane: number) => number): void {
    if (row !== undefined)
      for (let lane = 0; lane < WARP_SIZE; lane++) this.set(frame + row + 4 * lane, valueOf(lane));
  }

  private writeHeader(frame: number, sharedEnds: number): void {
    this.set(frame + Header.Launch, this.record);
    this.set(frame + Header.SharedSpan, this.sharedSpan);
    this.set(frame + Header.SharedEnds, sharedEnds);
  }

  private writeRecord(): void {
    const { record, kernel, settings, sharedEnds } = this;
    const { sms, sm } = settings.gpu;
    const parameters = record + LaunchRecord.Parameters;
    const fields: Partial<Record<keyof typeof LaunchRecord, number | Dim3>> = {
      BlockSize: settings.block,
      GridSize: settings.grid,
      ClusterSize: settings.cluster ?? ONE_BLOCK,
      IsExplicitCluster: settings.cluster ? -1 : 0,
      GridBarrierAddress: settings.cooperative ? record + LaunchRecord.GridBarrier : 0,
      SmCount: sms,
      WarpSlots: sm.warps,
      GridId: ++this.machine.launchesStarted,
      DynamicSharedBytes: settings.dynamicSharedBytes,
      DynamicSharedAddress: kernel.shared.dynamicAddress,
      TotalSharedBytes: alignUp(kernel.shared.bytes + settings.dynamicSharedBytes, sm.sharedUnit),
      ParametersAddress: parameters,
      ParameterBytes: kernel.parameterOffsets.at(-1),
    };
    for (const [name, value] of Object.entries(fields)) {
      this.machine.words.set([value].flat(), (record + LaunchRecord[name as keyof typeof LaunchRecord]) / 4);
    }
    settings.args.forEach((bytes, index) =>
      this.machine.bytes.set(bytes, parameters + kernel.parameterOffsets[index]),
    );
    kernel.memory.map({
      name: `parameters of ${kernel.name}`,
      address: record,
      bytes: LaunchRecord.Parameters + kernel.parameterOffsets.at(-1)!,
    });
    for (const { address, bytes } of this.sharedVariables) {
      for (let at = address; at < address + bytes; at += SHARED_GRANULE)
        this.set(sharedEnds + (4 * at) / SHARED_GRANULE, address + bytes);
    }
  }

  private newRoom(): BlockRoom {
    const { memory, stackBytes, name, hasTransfers } = this.kernel;
    const [framesBytes, localBytes] = [this.frameBytes, WARP_SIZE * stackBytes].map(
      (bytes) => bytes * this.warpsPerBlock,
    );
    // Moving a whole row under a mask may touch a row's worth past the end.
    const usedBytes = framesBytes + this.sharedSpan + localBytes + ROW_BYTES;
    const bytes = usedBytes + this.copyMarksBytes;
    const frames = memory.allocatePrivate(
      `the threads of ${name}`,
      bytes + (hasTransfers ? this.endsBytes : 0),
    );
    const ends = hasTransfers ? frames + bytes : this.sharedEnds;
    if (hasTransfers) this.endsAt(ends).set(this.endsAt(this.sharedEnds));
    const shared = frames + framesBytes;
    const cachedLocal = this.machine.cachedLocalTop;
    this.machine.cachedLocalTop += localBytes;
    return {
      frames,
      shared,
      local: shared + this.sharedSpan,
      cachedLocal,
      ends,
      copyMarks: frames + usedBytes,
      index: 0,
      sm: 0,
      open: undefined,
      isPrepared: Array(this.warpsPerBlock).fill(false),
    };
  }

  private prepare(room: BlockRoom, index: number, frame: number): void {
    const stacks = WARP_SIZE * this.kernel.stackBytes * index;
    const bases: Record<Base, number> = {
      SharedBase: room.shared,
      LocalBase: room.local + stacks,
      CachedLocalBase: room.cachedLocal + stacks,
    };
    this.writeHeader(frame, room.ends);
    this.set(frame + Header.Warp, index);
    this.set(frame + Header.CopyMarks, room.copyMarks);
    for (const name of Object.keys(bases) as Base[]) {
      this.set(frame + Header[name], bases[name]);
      if (this.kernel.regrouping)
        this.setLanes(frame, BASE_ROWS[name], (lane) => bases[name] + (name === "SharedBase" ? 0 : 4 * lane));
    }
    for (const [row, values] of (this.identities[index] ??= this.identityOf(index)))
      this.machine.words.set(values, (frame + row) / 4);
  }

  /** The rows that tell a warp's threads from the others of their block. */
  private identityOf(index: number): Identity {
    const valuesOf: [number | undefined, (lane: number) => number][] = [
      ...this.threadRows.map((row, axis): (typeof valuesOf)[number] => [
        row,
        (lane) => coordinate(WARP_SIZE * index + lane, this.settings.block, axis),
      ]),
      [this.rowOf("%laneid"), (lane) => lane],
      [this.rowOf("%lanemask_eq"), (lane) => 1 << lane],
    ];
    return valuesOf.flatMap(([row, valueOf]): Identity =>
      row === undefined ? [] : [[row, new Int32Array(WARP_SIZE).map((_, lane) => valueOf(lane))]],
    );
  }

  /** A task is a thread's place in the grid of all threads, x first. */
  private assignTasks(frame: number, tasks: ArrayLike<number>): void {
    const { grid, block } = this.settings;
    const allThreads: Dim3 = [grid[0] * block[0], grid[1] * block[1], grid[2] * block[2]];
    for (let axis = 0; axis < AXES.length; axis++) {
      const along = (lane: number): number => coordinate(tasks[lane] ?? 0, allThreads, axis);
      this.setLanes(frame, this.threadRows[axis], (lane) => along(lane) % block[axis]);
      this.setLanes(frame, this.blockRows[axis], (lane) => Math.floor(along(lane) / block[axis]));
    }
  }
}

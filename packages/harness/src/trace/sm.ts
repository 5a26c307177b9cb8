// One SM's rows in a trace: its policies' events, its blocks, and its warps.
import {
  STATE_NAMES,
  type Block,
  type Mark,
  type Sm,
  type SmHooks,
  type Warp,
  type WarpTime,
} from "@warplab/core/internal";
import type { Row, RowGroup, TraceFile } from "./file.js";

/** Some viewers order rows by their ids, so each kind of row has a range of them. */
const IDS_IN_SM = 1_000_000;
const IDS_IN_RANGE = 10_000;

interface WarpRow extends Row {
  busyUntil: number;
}

export class SmTrace {
  private readonly group: RowGroup;
  private readonly eventRow: Row;
  private readonly blockRows: (Row & { block?: Block; since: number })[] = [];
  /** By slot. Where a policy splits a warp, parts that overlap in time take further rows. */
  private readonly warpRows: WarpRow[][] = [];
  private readonly curves = new Map<string, number>();
  private hasOpenedCurves = false;
  private runningWarps = 0;

  readonly hooks: SmHooks = {
    onBlockStart: (block) => this.startBlock(block),
    onBlockExit: (block) => this.endBlock(block, this.sm.now + 1),
    onWarpStart: () => this.plot("running warps", ++this.runningWarps),
    onWarpExit: () => this.plot("running warps", --this.runningWarps),
    onWarpTime: (time) => this.spend(time),
    onMark: (mark) => this.mark(mark),
  };

  constructor(
    private readonly sm: Sm,
    private readonly file: TraceFile,
  ) {
    this.group = { id: (sm.id + 1) * IDS_IN_SM, name: `SM ${sm.id}` };
    this.eventRow = this.row("policy events", 0);
  }

  /** Ends the slices of the blocks that a failed or shortened run has left. */
  close(): void {
    this.openCurves();
    for (const block of this.sm.blocks) this.endBlock(block, this.sm.now + 1, { unfinished: true });
  }

  private row(name: string, id: number, order = id): Row {
    return { group: this.group, id: this.group.id + id, name, order };
  }

  private startBlock(block: Block): void {
    const { blockRows } = this;
    const free = blockRows.findIndex((row) => !row.block && row.since <= this.sm.now);
    const place = free < 0 ? blockRows.length : free;
    blockRows[place] ??= { ...this.row(`block slot ${place}`, 1 + place), since: 0 };
    Object.assign(blockRows[place], { block, since: this.sm.now });
  }

  private endBlock(block: Block, at: number, more = {}): void {
    const row = this.blockRows.find((each) => each.block === block)!;
    const { kernel, id: launch } = block.launch;
    this.file.slice(row, `block ${block.index}`, row.since, at, { kernel: kernel.name, launch, ...more });
    Object.assign(row, { block: undefined, since: at });
  }

  private warpRow({ slot }: Warp, freeAt: number): WarpRow {
    const rows = (this.warpRows[slot] ??= []);
    const free = rows.find(({ busyUntil }) => busyUntil <= freeAt);
    if (free) return free;
    const part = rows.length;
    const name = `warp slot ${slot}${part > 0 ? `, part ${part + 1}` : ""}`;
    const row = this.row(name, (1 + part) * IDS_IN_RANGE + slot, (1 + slot) * IDS_IN_RANGE + part);
    return (rows[part] = { ...row, busyUntil: 0 });
  }

  private spend({ warp, state, from, to }: WarpTime): void {
    if (!this.file.shows(from, to)) return;
    const row = this.warpRow(warp, from);
    row.busyUntil = to;
    const { line, opcode } = warp.instruction;
    // Neither an opcode nor a state's name has a character that JSON escapes.
    const args = `"block":${warp.block.index},"warp":${warp.index},"lanes":${warp.size},"line":${line},"opcode":"${opcode}"`;
    this.file.sliceOfText(row, from, to, `"name":"${STATE_NAMES[state]}","args":{${args}}`);
  }

  private mark({ policy, name, warp, value }: Mark): void {
    const label = `${policy}: ${name}`;
    if (value !== undefined) this.plot(label, value);
    else this.file.instant(warp ? this.warpRow(warp, Infinity) : this.eventRow, label, this.sm.now);
  }

  /** Each curve enters the window with the value that it last had. */
  private openCurves(): void {
    const { file } = this;
    if (this.hasOpenedCurves || this.sm.now < file.from) return;
    this.hasOpenedCurves = true;
    for (const [name, value] of this.curves) file.counter(this.group, name, file.from, value);
  }

  private plot(name: string, value: number): void {
    if (this.curves.get(name) === value || !Number.isFinite(value)) return;
    this.openCurves();
    this.curves.set(name, value);
    this.file.counter(this.group, name, this.sm.now, value);
  }
}

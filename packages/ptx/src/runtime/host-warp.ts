import { type Instruction, KernelFault, WARP_SIZE } from "@warplab/core";
import type { Row } from "../codegen/run-emitter.js";
import type { OpenBlock } from "../copies/open-block.js";
import type { Launch, LoadedKernel } from "./launch.js";
import { Header, Scratch } from "./layout.js";
import type { Machine } from "./machine.js";

interface Rows {
  readonly inputs: readonly Row[];
  readonly results: readonly Row[];
  readonly hidden: readonly Row[];
}

/** The executing warp, as an effect that is written in JavaScript sees it. */
export class HostWarp {
  frame = 0;
  lanes = 0;
  readonly machine: Machine;

  constructor(
    readonly kernel: LoadedKernel,
    private readonly rows: Rows = { inputs: [], results: [], hidden: [] },
  ) {
    this.machine = kernel.memory.machine;
  }

  at(frame: number, lanes: number): this {
    this.frame = frame >>> 0;
    this.lanes = lanes;
    return this;
  }

  get firstLane(): number {
    return WARP_SIZE - 1 - Math.clz32(this.lanes & -this.lanes);
  }

  get launch(): Launch {
    return this.kernel.launches.get(this.wordAt(this.frame + Header.Launch) >>> 0)!;
  }

  get instruction(): Instruction {
    return this.kernel.instructions[this.wordAt(Scratch.Pc)];
  }

  get isRegrouped(): boolean {
    return this.kernel.regrouping && this.frame === this.launch.standInFrame;
  }

  blockOf(lane: number): OpenBlock {
    return this.launch.blockOf(this.threadIn(lane));
  }

  forEachLane(visit: (lane: number) => void, lanes = this.lanes): void {
    for (let rest = lanes; rest !== 0; rest &= rest - 1) visit(WARP_SIZE - 1 - Math.clz32(rest & -rest));
  }

  input(index: number, lane: number): number {
    return this.machine.words[this.indexOf(this.rows.inputs[index]) + lane];
  }

  /** Any lane's, active or not. */
  hidden(index: number, lane: number): number {
    return this.machine.words[this.indexOf(this.rows.hidden[index]) + lane];
  }

  setResult(index: number, lane: number, value: number): void {
    this.machine.words[this.indexOf(this.rows.results[index]) + lane] = value;
  }

  wordAt(address: number): number {
    return this.machine.words[address >>> 2];
  }

  /** The thread that stands in a lane, as `frame + 4 * lane` of its own warp. */
  threadIn(lane: number): number {
    return this.isRegrouped ? this.machine.threads[lane] >>> 0 : this.frame + 4 * lane;
  }

  /** @param problem What the thread does, as in "divides by zero." */
  describe(lane: number, problem: string): string {
    const { name, file } = this.kernel;
    const { line, source, text } = this.instruction;
    const { block, thread } = this.launch.identify(this.threadIn(lane));
    const place = `${file}:${line}${source ? ` (${source.file}:${source.line})` : ""}`;
    return `Kernel ${name}, block (${block.join(", ")}), thread (${thread.join(", ")}) ${problem}\n  at ${place}: ${text}`;
  }

  fault(lane: number, problem: string): never {
    throw new KernelFault(this.describe(lane, problem));
  }

  private indexOf({ isInFrame, offset }: Row): number {
    return ((isInFrame ? this.frame : 0) + offset) >>> 2;
  }
}

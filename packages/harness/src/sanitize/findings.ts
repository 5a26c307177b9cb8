// What the sanitizer has found, in words: once for each line or pair of lines.
import { type Instruction, WARP_SIZE } from "@warplab/core";
import { coordinates, quoteInstruction } from "@warplab/device";
import type { Access } from "./order.js";

export type Space = "shared" | "global";

export interface Place {
  readonly space: Space;
  readonly address: number;
}

function describe({ by, instruction }: Access, lane: number): string {
  const { kind } = instruction;
  const { index, launch } = by.of.block;
  const thread = coordinates(WARP_SIZE * by.index + lane, launch.block);
  const verb = kind === "load" ? "reads" : kind === "store" ? "writes" : "updates";
  return (
    `  Kernel ${launch.kernel.name}, block ${coordinates(index, launch.grid)}, thread ${thread} ${verb} it\n` +
    `    at ${quoteInstruction(launch.kernel.file, instruction)}`
  );
}

const at = ({ space, address }: Place): string => `${space} address 0x${address.toString(16)}`;

export class Findings {
  /** By their lines, since unrolling makes several instructions of one. */
  private readonly texts = new Map<string, string>();
  private readonly pairs = new Map<Instruction, Set<Instruction | undefined>>();

  get all(): string[] {
    return [...this.texts.values()];
  }

  race(place: Place, earlier: Access, earlierLane: number, later: Access, lane: number): void {
    if (!this.isNew(later.instruction, earlier.instruction)) return;
    const both = `${describe(earlier, earlierLane)}\n${describe(later, lane)}`;
    this.add([earlier, later], `Two threads race for ${at(place)}.\n${both}`);
  }

  unwritten(place: Place, read: Access, lane: number): void {
    if (this.isNew(read.instruction, undefined))
      this.add([read], `Nothing has written ${at(place)}.\n${describe(read, lane)}`);
  }

  private isNew(instruction: Instruction, other: Instruction | undefined): boolean {
    if (!this.pairs.has(instruction)) this.pairs.set(instruction, new Set());
    const others = this.pairs.get(instruction)!;
    return !others.has(other) && Boolean(others.add(other));
  }

  private add(accesses: readonly Access[], text: string): void {
    const lines = accesses.map(
      ({ by, instruction }) => `${by.of.block.launch.kernel.file}:${instruction.line}`,
    );
    const key = lines.sort().join();
    if (!this.texts.has(key)) this.texts.set(key, text);
  }
}

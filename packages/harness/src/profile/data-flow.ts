// Inter-thread data flow: which thread last wrote what a shared load reads.
import { type Block, type Instruction, type Issue, type Kernel, lowestBit, WARP_SIZE } from "@warplab/core";
import { isAccess } from "./accesses.js";

const NO_WRITER = 0;
const WIDEST_PIECE_BYTES = 16;

const registersIn = (operands: string): string[] => operands.match(/[%\w$]+/g) ?? [];

/** The stores that only copy what a global load of the same basic block has fetched. */
function findCopies({ instructions }: Kernel): Set<Instruction> {
  const leaders = new Set(
    instructions.flatMap(({ pc, successors }) =>
      successors.every((next) => next === pc + 1) ? [] : successors,
    ),
  );
  const copies = new Set(instructions.filter(({ kind }) => kind === "asyncCopy"));
  const fetched = new Set<string>();
  for (const instruction of instructions) {
    const { pc, kind, space, opcode, text, writes } = instruction;
    if (leaders.has(pc)) fetched.clear();
    const operands = text.slice(text.indexOf(opcode) + opcode.length);
    if (kind === "store") {
      const values = registersIn(operands.slice(operands.indexOf("]")));
      if (values.every((value) => fetched.has(value))) copies.add(instruction);
    } else if (writes.length > 0) {
      for (const result of registersIn(/^\s*(\{.*?\}|[^,]*)/.exec(operands)![0])) {
        if (kind === "load" && space === "global") fetched.add(result);
        else fetched.delete(result);
      }
    }
  }
  return copies;
}

/** What the tracking of one kernel's shared memory needs to know of its code. */
export class SharedUse {
  readonly copies: ReadonlySet<Instruction>;
  /** Writers are kept for pieces of 2 to the power of this many bytes: the narrowest access's. */
  readonly shift: number;

  constructor(kernel: Kernel) {
    this.copies = findCopies(kernel);
    const narrowest = kernel.instructions
      .filter(isAccess)
      .filter(({ space, kind }) => space === "shared" || space === "generic" || kind === "asyncCopy")
      .reduce((least, { accessBytes = 4 }) => Math.min(least, accessBytes), WIDEST_PIECE_BYTES);
    this.shift = Math.log2(narrowest);
  }
}

/** The last writer of each piece of one block's shared memory. */
export class Writers {
  /** A thread's index in its block, plus one. */
  private readonly threads: Uint16Array;

  constructor(
    block: Block,
    private readonly use: SharedUse,
  ) {
    this.threads = new Uint16Array(Math.ceil(block.launch.needs.sharedBytes / 2 ** use.shift));
  }

  write(issue: Issue, lanes: number): void {
    const { threads } = this;
    const { shift, copies } = this.use;
    const pieces = this.piecesOf(issue);
    const first = issue.warp.index * WARP_SIZE + 1;
    const isCopy = copies.has(issue.instruction);
    for (let rest = lanes; rest !== 0; rest &= rest - 1) {
      const lane = lowestBit(rest);
      const start = issue.address(lane) >>> shift;
      for (let piece = start; piece < start + pieces; piece++)
        threads[piece] = isCopy ? NO_WRITER : first + lane;
    }
  }

  /** How many of these lanes read something that another thread wrote. */
  read(issue: Issue, lanes: number): number {
    const { threads } = this;
    const { shift } = this.use;
    const pieces = this.piecesOf(issue);
    const first = issue.warp.index * WARP_SIZE + 1;
    let count = 0;
    for (let rest = lanes; rest !== 0; rest &= rest - 1) {
      const lane = lowestBit(rest);
      const start = issue.address(lane) >>> shift;
      for (let piece = start; piece < start + pieces; piece++) {
        if (threads[piece] > NO_WRITER && threads[piece] !== first + lane) {
          count++;
          break;
        }
      }
    }
    return count;
  }

  private piecesOf({ instruction }: Issue): number {
    return (instruction.accessBytes ?? 4) >> this.use.shift;
  }
}

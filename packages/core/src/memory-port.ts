// What the core asks of a memory system. Data is never moved here; only its time of arrival is worked out.
import type { Access, AccessKind, Clocks, Combined, Instruction, Tally, Warp } from "@warplab/common";
import { Struct, type Int, type Long } from "@warplab/structs";
import type { GPU_HOOKS } from "./hooks.js";
import { CACHE_HOOKS, DRAM_HOOKS, L1_HOOKS, PORT_HOOKS } from "./memory-hooks.js";

/** In place of a cycle that depends on a reply which the memory system has not worked out yet. */
export const NOT_KNOWN: Long = -1;

/** Something that takes one instruction at a time. */
export class Unit extends Struct {
  freeAt: Long = 0;
}

export enum Intent {
  load,
  store,
  atomic,
  prefetch,
}

/** The core reuses these. */
export abstract class AccessInFlight extends Struct implements Access {
  abstract readonly warp: Warp;
  abstract readonly instruction: Instruction | undefined;
  /** The memory system's count of what the access still waits for. */
  outstanding: Int = 0;
  /** The memory system raises this to the cycle in which the last line is done. */
  doneAt: Long = 0;
  /** The memory system's count of its replies so far, and the cycle of the last. */
  repliedAt: Long = 0;
  replies: Int = 0;
  sm: Int = 0;
  id: Long = 0;
  intent = Intent.load;
  lineCount: Int = 0;
  bypassesL1 = false;
  /** As `hintsOf` gives them, and the high and low words of the cache policy that they may name. */
  hints: Int = 0;
  atomicForm: Int = 0;
  policy: Int = 0;
  policyStart: Int = 0;
  /** The warp's active lanes, and the bytes that each moves: 0 for a policy's own traffic, which is whole lines. */
  lanes: Int = 0;
  laneBytes: Int = 0;

  get kind(): AccessKind {
    return Intent[this.intent] as AccessKind;
  }

  /** The memory system calls this as soon as `doneAt` is final, which is before that cycle. */
  abstract finish(): void;
}

/** An SM's way into the memory system. It holds the load/store unit for as long as it works or stalls. */
export abstract class MemoryPort extends Struct {
  /** Takes an access, whose lines are laid out from `offset` as in `Outcome.Lines`. */
  abstract send(access: AccessInFlight, lines: Int32Array, offset: Int, now: Long): void;
  /** The cycles that a constant load takes beyond its latency. Each of its addresses takes `interval`. */
  abstract readConstants(outcome: Int32Array, interval: Long, now: Long): Long;
  /** Takes in the replies that arrive from `start` on. */
  abstract startQuantum(start: Long, end: Long): void;
}

/** An SM, as the memory system sees it. */
export interface Requester {
  readonly unit: Unit;
  readonly clock: {
    readonly now: number;
    readonly nextCycle: number;
    at(cycle: number, callback: () => void): void;
  };
  /** Makes an access for a policy's own traffic. Undefined if the warp's launch has nothing else left to do. */
  open(warp: Warp, kind: AccessKind, lineCount: number, onDone?: () => void): AccessInFlight | undefined;
}

export interface MemorySystem {
  connect(sm: number, requester: Requester): MemoryPort;
  /** Gives an SM's L1 such an access, for whole lines from that one up. */
  transfer(access: AccessInFlight, firstLine: number): void;
  /** Catches up with the SMs, which have all run from `start` to `end`. A port may leave its replies until it next starts. */
  advance(start: number, end: number): void;
  /** Has all ports take their replies now. */
  deliver(): void;
  /** Once it has delivered: the next cycle in which it has something to do, or `NEVER`. */
  nextEventAt(): number;
  /** A launch starts on an idle GPU, and leaves each L1 so many bytes. */
  prepare(l1Bytes: number): void;
  /** They hold from this quantum on. */
  setClocks(clocks: Clocks, now: number): void;
  report(stats: Tally, cycles: number, withLinks?: boolean): void;
}

export const MEMORY_PARTS = { l1: L1_HOOKS, port: PORT_HOOKS, l2: CACHE_HOOKS, dram: DRAM_HOOKS };
export type MemoryPart = keyof typeof MEMORY_PARTS;
/** Makes the view of a part that one policy gets. */
export type ViewMaker = (policy: string) => { readonly now: number };

export interface MemoryHooks {
  readonly gpu: Combined<typeof GPU_HOOKS>;
  /** Attaches all policies to a part, and combines their hooks. Undefined if none has that part. */
  attach<Part extends MemoryPart>(
    part: Part,
    id: number,
    viewFor: ViewMaker,
  ): Combined<(typeof MEMORY_PARTS)[Part]> | undefined;
}

// Where things lie in the device's one memory. From the bottom: scratch, constant rows, the table of
// buffers' ends, the private heap (registers, shared memory, stacks), the timing model's records, and the users' buffers.

import { i32 } from "../wasm/ops.js";
import type { I32 } from "../wasm/value.js";

/** A row holds one 32-bit word for each lane of a warp. */
export const ROW_BYTES = 128;

/** Fixed places, most of which hold nothing from one step to the next. */
export const Scratch = {
  /** For each 4 bits of a lane mask, the same as a vector. */
  QuadMasks: 0x100,
  Outcome: 0x400,
  /** The instruction that is executing, for faults. */
  Pc: 0x1000,
  /** The address rows, offset and stack limit of an access that JavaScript must look into. */
  Access: 0x1010,
  /** `inJavaScript` passes lanes through here. */
  HostLanes: 0x1100,
  /** Where in this memory each lane of an access goes. */
  Places: 0x1280,
  /** Where the caches take each lane of a local access to go. */
  CachedPlaces: 0x1380,
  /** For `stepThreads`: the thread in each lane. */
  Threads: 0x1400,
  BankCounts: 0x1480,
  BankWords: 0x1500,
  /** A hash table of one-byte indices, for finding repeats among lines or words. */
  Seen: 0x1800,
  /** The tables of a matrix product's factors. */
  Matrices: 0x2000,
  /** What recent patterns of addresses cost. */
  Patterns: 0x8000,
  /** Rows for operands and results that have no register. */
  Rows: 0x10000,
} as const;

export function outcomeAddress(index: number): I32 {
  return i32.const(Scratch.Outcome + 4 * index);
}

export const CONSTANT_ROWS = 0x28000;
/** Allocations start on a granule, so that a table with the end of each granule's buffer checks any access. */
export const GRANULE_BITS = 10;
export const BUFFER_ENDS = 0x100000;
export const PRIVATE_HEAP = BUFFER_ENDS + 4 * 2 ** (32 - GRANULE_BITS);
export const MODEL_HEAP = 2 ** 28;
export const BUFFER_HEAP = 2 ** 29;

/** Shared variables are checked in the same way, with a table in the launch's record. */
export const SHARED_GRANULE_BITS = 8;

/** From this bit up, a shared address has one more than the rank of its block in the cluster, or 0 for the thread's own. */
export const RANK_BIT = 24;

/** The high halves of generic addresses. That of global memory is 0, and Linux puts no host memory near these. */
export const Window = { shared: 0x3ffe, local: 0x3ffc } as const;

/** A warp's frame is this header, then a row for each slot. */
export const Header = {
  Launch: 0,
  SharedBase: 4,
  LocalBase: 8,
  CachedLocalBase: 12,
  /** Lanes that have joined a vote or reduction, and those of them that have since had their answer. */
  Joined: 16,
  Answered: 20,
  /** No shared address is this high. */
  SharedSpan: 24,
  /** The address of the table of the shared variables' ends. */
  SharedEnds: 28,
  /** The handle of its block. */
  Block: 32,
  /** Its index in its block, and the address of the block's `CopyMarks`. */
  Warp: 36,
  CopyMarks: 40,
} as const;
/** In a kernel with `cp.async`: two tables with a word for each warp, then a word for each piece of shared memory. */
export const CopyMarks = { Committed: 0, Awaited: ROW_BYTES, Pieces: 2 * ROW_BYTES } as const;
export type Base = "SharedBase" | "LocalBase" | "CachedLocalBase";
/** If threads may regroup, each carries its own bases, in the rows that follow the header. */
export const BASE_ROWS: Record<Base, number> = {
  SharedBase: ROW_BYTES,
  LocalBase: 2 * ROW_BYTES,
  CachedLocalBase: 3 * ROW_BYTES,
};

export function firstSlotOffset(regrouping: boolean): number {
  return ROW_BYTES * (regrouping ? 4 : 1);
}

/** What the threads of a launch have in common. */
export const LaunchRecord = {
  BlockSize: 0,
  GridSize: 12,
  SmCount: 24,
  GridId: 28,
  DynamicSharedBytes: 32,
  DynamicSharedAddress: 36,
  TotalSharedBytes: 40,
  /** The address of `Parameters`. */
  ParametersAddress: 44,
  ParameterBytes: 48,
  WarpSlots: 52,
  ClusterSize: 56,
  /** All ones if the launch or the kernel named a size. */
  IsExplicitCluster: 68,
  /** The address of `GridBarrier` in a cooperative launch, and otherwise 0. */
  GridBarrierAddress: 72,
  GridBarrier: 128,
  Parameters: 256,
} as const;

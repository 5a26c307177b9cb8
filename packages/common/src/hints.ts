// An instruction's hints to the caches, as the bits that compiled code reads.
import type { Instruction } from "./program.js";

/** What a hint does to its line. The first four are numbered as in a cache policy. */
export const Priority = {
  unchanged: 0,
  first: 1,
  last: 2,
  normal: 3,
  policy: 4,
  discard: 5,
  noAllocate: 6,
  /** The L1's `evict_unchanged`. Unlike no hint, it leaves a line that goes first so. */
  asItIs: 7,
} as const;

/** Where each field starts. Bit 0 is the memory system's own. */
export const HintBit = {
  L1: 1,
  /** Two bits: 1 for 64 bytes, 2 for 128 and 3 for 256. */
  PrefetchSize: 4,
  L2: 6,
  End: 9,
} as const;

/**
 * Where each field starts in the high word of what `createpolicy` makes. A fractional policy has a Hopper GPU's bits, since
 * libraries write those as constants. A range is our own: it starts at the low word, and its size is in the bits below these.
 */
export const PolicyBit = {
  /** Four bits: the sixteenths of all lines that get the primary priority, less one. */
  Fraction: 20,
  /** The other lines go first. Without it they are left unchanged. */
  OthersFirst: 24,
  Primary: 25,
  IsRange: 27,
  IsPolicy: 28,
} as const;

/** A range's size is counted in units of 2 to this power. */
export const RANGE_UNIT_BITS = 8;

export function hintsOf({ l1Eviction, l2Eviction, prefetchBytes = 0 }: Instruction): number {
  return (
    (Priority[l1Eviction === "unchanged" ? "asItIs" : (l1Eviction ?? "unchanged")] << HintBit.L1) |
    (Math.min(prefetchBytes / 64, 3) << HintBit.PrefetchSize) |
    (Priority[l2Eviction ?? "unchanged"] << HintBit.L2)
  );
}

/** Bits that tell the L2 what an atomic costs it. A heavy one has two operands, or adds doubles. */
export const AtomicForm = { Float: 1, Heavy: 2 } as const;

export function atomicFormOf({ kind, opcode }: Instruction): number {
  if (kind !== "atomic") return 0;
  return (
    (/\.b?f\d/.test(opcode) ? AtomicForm.Float : 0) | (/\.(cas|f64)\b/.test(opcode) ? AtomicForm.Heavy : 0)
  );
}

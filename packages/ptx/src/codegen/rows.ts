// Code that works on rows. A vector holds four lanes, a quad, so a row is eight vectors.

import { WARP_SIZE } from "@warplab/core";
import { Scratch } from "../runtime/layout.js";
import type { FunctionBuilder } from "../wasm/function.js";
import { routine } from "../wasm/module.js";
import { i16x8, i32, i32x4, i8x16, v128 } from "../wasm/ops.js";
import type { I32, V128 } from "../wasm/value.js";

export const QUADS = [0, 1, 2, 3, 4, 5, 6, 7];
export const QUAD_BYTES = 16;

const int = i32.const;

export function isFull(lanes: I32): I32 {
  return i32.eq(lanes, int(-1));
}

export function lastLane(lanes: I32): I32 {
  return i32.sub(int(WARP_SIZE - 1), i32.clz(lanes));
}

export function wordOf(row: I32, lane: I32): I32 {
  return i32.add(row, i32.shl(lane, int(2)));
}

export function quadOf(row: I32, quad: number): V128 {
  return v128.load(row, QUAD_BYTES * quad);
}

/** The four bits of `lanes` from `firstLane` up, as a vector. */
export function quadMask(lanes: I32, firstLane: I32): V128 {
  return v128.load(i32.shl(i32.and(i32.shrU(lanes, firstLane), int(15)), int(4)), Scratch.QuadMasks);
}

/** A bit for each lane, from the masks of the eight quads. */
export function laneBits(maskOf: (quad: number) => V128): I32 {
  const pair = (quad: number): V128 => i16x8.narrowS(maskOf(quad), maskOf(quad + 1));
  const half = (quad: number): I32 => i8x16.bitmask(i8x16.narrowS(pair(quad), pair(quad + 2)));
  return i32.or(half(0), i32.shl(half(4), int(16)));
}

/** Combines the four lanes of a vector. */
export function acrossLanes(vector: V128, combine: (a: V128, b: V128) => V128): I32 {
  const halves = combine(vector, i32x4.shuffle(vector, vector, [2, 3, 0, 1]));
  return i32x4.extractLane(combine(halves, i32x4.shuffle(halves, halves, [1, 0, 3, 2])), 0);
}

/** One turn of a loop over quads. */
export interface Quad {
  /** Bytes from the start of a row. */
  readonly offset: I32;
  /** Undefined if all lanes are active. */
  readonly mask: V128 | undefined;
}

export function forEveryQuad(f: FunctionBuilder, body: (quad: Quad) => void, offset = f.local("i32")): void {
  f.set(offset, int(0));
  f.repeat(() => {
    body({ offset, mask: undefined });
    f.set(offset, i32.add(offset, int(QUAD_BYTES)));
    return i32.ne(offset, int(QUAD_BYTES * QUADS.length));
  });
}

export function forActiveQuads(
  f: FunctionBuilder,
  lanes: I32,
  body: (quad: Quad) => void,
  offset = f.local("i32"),
): void {
  const rest = f.let(lanes);
  f.repeat(() => {
    const firstLane = f.let(i32.and(i32.ctz(rest), int(28)));
    f.set(offset, i32.shl(firstLane, int(2)));
    body({ offset, mask: f.let(quadMask(lanes, firstLane)) });
    f.set(rest, i32.and(rest, i32.shl(int(-16), firstLane)));
    return rest;
  });
}

/** Emits the body twice: without masks for a full warp, and with them for any other. */
export function forQuads(
  f: FunctionBuilder,
  lanes: I32,
  body: (quad: Quad) => void,
  offset = f.local("i32"),
): void {
  f.if(
    isFull(lanes),
    () => forEveryQuad(f, body, offset),
    () => forActiveQuads(f, lanes, body, offset),
  );
}

export function storeMasked(
  f: FunctionBuilder,
  address: I32,
  offset: number,
  value: V128,
  mask: V128 | undefined,
): void {
  f.do(v128.store(address, mask ? v128.bitselect(value, v128.load(address, offset), mask) : value, offset));
}

/** Straight-line code that writes some lanes of a row, or all if `lanes` is undefined. */
export function storeLanes(
  f: FunctionBuilder,
  row: I32,
  lanes: I32 | undefined,
  valueOf: (quad: number) => V128,
): void {
  for (const quad of QUADS)
    storeMasked(f, row, QUAD_BYTES * quad, valueOf(quad), lanes && quadMask(lanes, int(4 * quad)));
}

/** The same, with a copy of the code for a full warp. */
export function storeRow(f: FunctionBuilder, row: I32, lanes: I32, valueOf: (quad: number) => V128): void {
  f.if(
    isFull(lanes),
    () => storeLanes(f, row, undefined, valueOf),
    () => storeLanes(f, row, lanes, valueOf),
  );
}

export const COPY_ROW = routine("copy row", 3, (f, to, from, lanes) =>
  storeRow(f, to, lanes, (quad) => quadOf(from, quad)),
);

export const FILL_ROW = routine("fill row", 3, (f, row, value, lanes) => {
  const vector = f.let(i32x4.splat(value));
  storeRow(f, row, lanes, () => vector);
});

const BITS_OF_ROW = routine("bits of row", 1, (f, row) => f.return(laneBits((quad) => quadOf(row, quad))), [
  "i32",
]);

/** A bit for each lane of a row of masks. */
export function bitsOfRow(f: FunctionBuilder, row: I32): I32 {
  return f.call(BITS_OF_ROW, row)[0] as I32;
}

/** Four words from four addresses. */
export function gather(addresses: readonly I32[], offset = 0): V128 {
  const [first, ...others] = addresses;
  return others.reduce(
    (vector, address, index) => v128.load32Lane(address, vector, index + 1, offset),
    v128.load32Zero(first, offset),
  );
}

// WebAssembly's instructions, named as in its specification.

import { ByteWriter, type WasmType } from "./encoding.js";
import type { Statement } from "./function.js";
import { type I32, IntConstant, Primitive, type V128, type Value, VectorConstant } from "./value.js";

const ANY_ALIGNMENT = 0;

const plain = (opcode: number): number[] => [opcode];
const simd = (opcode: number): number[] => (opcode < 0x80 ? [0xfd, opcode] : [0xfd, opcode, 1]);

/* eslint-disable @typescript-eslint/explicit-function-return-type -- each factory's type is that of the arrow it returns */
function unaryOf<In extends WasmType, Out extends WasmType>(type: Out, encode: (opcode: number) => number[]) {
  return (opcode: number) => {
    const code = encode(opcode);
    return (a: Value<In>): Value<Out> => new Primitive(type, code, [a]);
  };
}

function binaryOf<A extends WasmType, B extends WasmType, Out extends WasmType>(
  type: Out,
  encode: (opcode: number) => number[],
) {
  return (opcode: number) => {
    const code = encode(opcode);
    return (a: Value<A>, b: Value<B>): Value<Out> => new Primitive(type, code, [a, b]);
  };
}

const intUnary = unaryOf<"i32", "i32">("i32", plain);
const intBinary = binaryOf<"i32", "i32", "i32">("i32", plain);
const longUnary = unaryOf<"i64", "i64">("i64", plain);
const longBinary = binaryOf<"i64", "i64", "i64">("i64", plain);
const saturating = unaryOf<"f64", "i64">("i64", (opcode) => [0xfc, opcode]);
const unary = unaryOf<"v128", "v128">("v128", simd);
const binary = binaryOf<"v128", "v128", "v128">("v128", simd);
const shift = binaryOf<"v128", "i32", "v128">("v128", simd);
const test = unaryOf<"v128", "i32">("i32", simd);

function load<T extends WasmType>(type: T, opcode: number[]) {
  const code = [...opcode, ANY_ALIGNMENT];
  return (address: I32, offset = 0): Value<T> => new Primitive(type, code, [address], offset);
}

function store<T extends WasmType>(opcode: number[]) {
  const code = [...opcode, ANY_ALIGNMENT];
  return (address: I32, value: Value<T>, offset = 0): Statement => ({
    args: [address, value],
    code,
    immediate: offset,
  });
}

function laneAccess<T extends WasmType>(type: T, splat: number, extract: number) {
  return {
    splat: unaryOf<T, "v128">("v128", simd)(splat),
    extractLane: (a: V128, lane: number): Value<T> => new Primitive(type, [0xfd, extract, lane], [a]),
    replaceLane: (a: V128, lane: number, value: Value<T>): V128 =>
      new Primitive("v128", [0xfd, extract + 1, lane], [a, value]),
  };
}

/* eslint-enable @typescript-eslint/explicit-function-return-type */

export const i32 = {
  const: (value: number): I32 => new IntConstant(value | 0),
  select: (ifTrue: I32, ifFalse: I32, condition: I32): I32 =>
    new Primitive("i32", [0x1b], [ifTrue, ifFalse, condition]),
  load: load("i32", [0x28]),
  load8S: load("i32", [0x2c]),
  load8U: load("i32", [0x2d]),
  load16S: load("i32", [0x2e]),
  load16U: load("i32", [0x2f]),
  store: store<"i32">([0x36]),
  store8: store<"i32">([0x3a]),
  store16: store<"i32">([0x3b]),
  eqz: intUnary(0x45),
  eq: intBinary(0x46),
  ne: intBinary(0x47),
  ltS: intBinary(0x48),
  ltU: intBinary(0x49),
  gtS: intBinary(0x4a),
  gtU: intBinary(0x4b),
  leS: intBinary(0x4c),
  leU: intBinary(0x4d),
  geS: intBinary(0x4e),
  geU: intBinary(0x4f),
  clz: intUnary(0x67),
  ctz: intUnary(0x68),
  popcnt: intUnary(0x69),
  add: intBinary(0x6a),
  sub: intBinary(0x6b),
  mul: intBinary(0x6c),
  divS: intBinary(0x6d),
  divU: intBinary(0x6e),
  remS: intBinary(0x6f),
  remU: intBinary(0x70),
  and: intBinary(0x71),
  or: intBinary(0x72),
  xor: intBinary(0x73),
  shl: intBinary(0x74),
  shrS: intBinary(0x75),
  shrU: intBinary(0x76),
  rotl: intBinary(0x77),
  rotr: intBinary(0x78),
};

export const i64 = {
  truncSatF64S: saturating(0x06),
  truncSatF64U: saturating(0x07),
  clz: longUnary(0x79),
  ctz: longUnary(0x7a),
  popcnt: longUnary(0x7b),
  add: longBinary(0x7c),
  sub: longBinary(0x7d),
  mul: longBinary(0x7e),
  divS: longBinary(0x7f),
  divU: longBinary(0x80),
  remS: longBinary(0x81),
  remU: longBinary(0x82),
  and: longBinary(0x83),
  or: longBinary(0x84),
  xor: longBinary(0x85),
  shl: longBinary(0x86),
  shrS: longBinary(0x87),
  shrU: longBinary(0x88),
  rotl: longBinary(0x89),
  rotr: longBinary(0x8a),
};

export const v128 = {
  /** From four 32-bit lanes. */
  const: (...words: [number, number, number, number]): V128 => new VectorConstant(words),
  load: load("v128", simd(0x00)),
  load32Splat: load("v128", simd(0x09)),
  load32Zero: load("v128", simd(0x5c)),
  load32Lane: (address: I32, into: V128, lane: number, offset = 0): V128 =>
    new Primitive(
      "v128",
      [0xfd, 0x56, ANY_ALIGNMENT, ...new ByteWriter().unsigned(offset).written, lane],
      [address, into],
    ),
  store: store<"v128">(simd(0x0b)),
  not: unary(0x4d),
  and: binary(0x4e),
  andNot: binary(0x4f),
  or: binary(0x50),
  xor: binary(0x51),
  bitselect: (ifSet: V128, ifClear: V128, mask: V128): V128 =>
    new Primitive("v128", [0xfd, 0x52], [ifSet, ifClear, mask]),
  anyTrue: test(0x53),
};

export const i8x16 = {
  shuffle: (a: V128, b: V128, bytes: readonly number[]): V128 =>
    new Primitive("v128", [0xfd, 0x0d, ...bytes], [a, b]),
  swizzle: binary(0x0e),
  eq: binary(0x23),
  ne: binary(0x24),
  ltS: binary(0x25),
  ltU: binary(0x26),
  gtS: binary(0x27),
  gtU: binary(0x28),
  leS: binary(0x29),
  leU: binary(0x2a),
  geS: binary(0x2b),
  geU: binary(0x2c),
  abs: unary(0x60),
  neg: unary(0x61),
  popcnt: unary(0x62),
  bitmask: test(0x64),
  narrowS: binary(0x65),
  narrowU: binary(0x66),
  shl: shift(0x6b),
  shrS: shift(0x6c),
  shrU: shift(0x6d),
  add: binary(0x6e),
  addSatS: binary(0x6f),
  addSatU: binary(0x70),
  sub: binary(0x71),
  subSatS: binary(0x72),
  subSatU: binary(0x73),
  minS: binary(0x76),
  minU: binary(0x77),
  maxS: binary(0x78),
  maxU: binary(0x79),
};

export const i16x8 = {
  eq: binary(0x2d),
  ne: binary(0x2e),
  ltS: binary(0x2f),
  ltU: binary(0x30),
  gtS: binary(0x31),
  gtU: binary(0x32),
  leS: binary(0x33),
  leU: binary(0x34),
  geS: binary(0x35),
  geU: binary(0x36),
  extaddPairwiseS: unary(0x7c),
  extaddPairwiseU: unary(0x7d),
  abs: unary(0x80),
  neg: unary(0x81),
  narrowS: binary(0x85),
  narrowU: binary(0x86),
  shl: shift(0x8b),
  shrS: shift(0x8c),
  shrU: shift(0x8d),
  add: binary(0x8e),
  addSatS: binary(0x8f),
  addSatU: binary(0x90),
  sub: binary(0x91),
  subSatS: binary(0x92),
  subSatU: binary(0x93),
  mul: binary(0x95),
  minS: binary(0x96),
  minU: binary(0x97),
  maxS: binary(0x98),
  maxU: binary(0x99),
};

export const i32x4 = {
  ...laneAccess("i32", 0x11, 0x1b),
  /** Lanes 0 to 3 are `a`'s, and 4 to 7 are `b`'s. */
  shuffle(a: V128, b: V128, lanes: readonly number[]): V128 {
    const bytes = [];
    for (let byte = 0; byte < 16; byte++) bytes.push(4 * lanes[byte >> 2] + (byte & 3));
    return i8x16.shuffle(a, b, bytes);
  },
  eq: binary(0x37),
  ne: binary(0x38),
  ltS: binary(0x39),
  ltU: binary(0x3a),
  gtS: binary(0x3b),
  gtU: binary(0x3c),
  leS: binary(0x3d),
  leU: binary(0x3e),
  geS: binary(0x3f),
  geU: binary(0x40),
  extaddPairwiseS: unary(0x7e),
  extaddPairwiseU: unary(0x7f),
  abs: unary(0xa0),
  neg: unary(0xa1),
  allTrue: test(0xa3),
  bitmask: test(0xa4),
  shl: shift(0xab),
  shrS: shift(0xac),
  shrU: shift(0xad),
  add: binary(0xae),
  sub: binary(0xb1),
  mul: binary(0xb5),
  minS: binary(0xb6),
  minU: binary(0xb7),
  maxS: binary(0xb8),
  maxU: binary(0xb9),
  dotI16x8: binary(0xba),
  truncSatF32x4S: unary(0xf8),
  truncSatF32x4U: unary(0xf9),
  truncSatF64x2SZero: unary(0xfc),
  truncSatF64x2UZero: unary(0xfd),
};

export const i64x2 = {
  ...laneAccess("i64", 0x12, 0x1d),
  abs: unary(0xc0),
  neg: unary(0xc1),
  extendLowS: unary(0xc7),
  extendHighS: unary(0xc8),
  extendLowU: unary(0xc9),
  extendHighU: unary(0xca),
  shl: shift(0xcb),
  shrS: shift(0xcc),
  shrU: shift(0xcd),
  add: binary(0xce),
  sub: binary(0xd1),
  mul: binary(0xd5),
  eq: binary(0xd6),
  ne: binary(0xd7),
  ltS: binary(0xd8),
  gtS: binary(0xd9),
  leS: binary(0xda),
  geS: binary(0xdb),
  extmulLowS: binary(0xdc),
  extmulHighS: binary(0xdd),
  extmulLowU: binary(0xde),
  extmulHighU: binary(0xdf),
};

export const f32x4 = {
  ...laneAccess("f32", 0x13, 0x1f),
  eq: binary(0x41),
  ne: binary(0x42),
  lt: binary(0x43),
  gt: binary(0x44),
  le: binary(0x45),
  ge: binary(0x46),
  ceil: unary(0x67),
  floor: unary(0x68),
  trunc: unary(0x69),
  nearest: unary(0x6a),
  abs: unary(0xe0),
  neg: unary(0xe1),
  sqrt: unary(0xe3),
  add: binary(0xe4),
  sub: binary(0xe5),
  mul: binary(0xe6),
  div: binary(0xe7),
  min: binary(0xe8),
  max: binary(0xe9),
  pmin: binary(0xea),
  pmax: binary(0xeb),
  demoteZero: unary(0x5e),
  convertS: unary(0xfa),
  convertU: unary(0xfb),
};

export const f64x2 = {
  ...laneAccess("f64", 0x14, 0x21),
  eq: binary(0x47),
  ne: binary(0x48),
  lt: binary(0x49),
  gt: binary(0x4a),
  le: binary(0x4b),
  ge: binary(0x4c),
  ceil: unary(0x74),
  floor: unary(0x75),
  trunc: unary(0x7a),
  nearest: unary(0x94),
  abs: unary(0xec),
  neg: unary(0xed),
  sqrt: unary(0xef),
  add: binary(0xf0),
  sub: binary(0xf1),
  mul: binary(0xf2),
  div: binary(0xf3),
  min: binary(0xf4),
  max: binary(0xf5),
  pmin: binary(0xf6),
  pmax: binary(0xf7),
  promoteLow: unary(0x5f),
  convertLowS: unary(0xfe),
  convertLowU: unary(0xff),
};

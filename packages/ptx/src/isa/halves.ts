// f16 and bf16, alone and in pairs.

import { exp2, tanh } from "../lanes/approximate.js";
import { addToOdd, SINGLES } from "../lanes/double.js";
import { clampToUnit, fmaRounded, throughDoubles } from "../lanes/float.js";
import * as L from "../lanes/lanes.js";
import { flushSmall, fromSingle, type SmallFormat, smallFormat } from "../lanes/small-float.js";
import type { Decoder } from "../program/decoder.js";
import { f32x4, f64x2 } from "../wasm/ops.js";
import { minOrMax } from "./float32.js";
import { readSingles, sources } from "./operands.js";
import { pack } from "./packing.js";
import { type Form, form } from "./table.js";

export const HALVES = "f16|f16x2|bf16|bf16x2";

/** Applies `.sat` and `.relu`, which leaves a NaN alone. */
export function clamped(op: Decoder, a: L.Lanes): L.Lanes {
  return op.has("sat") ? clampToUnit(a) : op.has("relu") ? L.andNot(a, f32x4.le(a, L.ZERO)) : a;
}

/** `compute` works in f32. A sum there has bits enough that rounding it again does no harm. */
function half(
  count: number,
  compute: (op: Decoder, format: SmallFormat, ...operands: L.Lanes[]) => L.Lanes,
): Form["meaning"] {
  return (op) => {
    const format = smallFormat(op.type)!;
    const operands = sources(count, (position) => readSingles(op, position));
    const results = operands[0].map((_, index) =>
      fromSingle(format, clamped(op, compute(op, format, ...operands.map((each) => each[index])))),
    );
    op.write(
      0,
      pack(
        results.map((bits) => [op.has("ftz") ? flushSmall(format, bits) : bits]),
        16,
      ),
    );
  };
}

/** The product of two bf16 values may be too small for an f32 to hold exactly. */
function multiply(_: Decoder, { name }: SmallFormat, a: L.Lanes, b: L.Lanes): L.Lanes {
  return name === "f16" ? f32x4.mul(a, b) : throughDoubles("mul", "odd", f64x2.mul, a, b);
}

/** The product of two f16 values is exact in an f32. */
function multiplyAdd(_: Decoder, { name }: SmallFormat, a: L.Lanes, b: L.Lanes, c: L.Lanes): L.Lanes {
  return name === "f16" ? addToOdd(f32x4.mul(a, b), c, SINGLES) : fmaRounded("odd", a, b, c);
}

export const halves = [
  form(
    `add [rn] [ftz] [sat] ${HALVES}`,
    "f16",
    half(2, (_, __, a, b) => f32x4.add(a, b)),
  ),
  form(
    `sub [rn] [ftz] [sat] ${HALVES}`,
    "f16",
    half(2, (_, __, a, b) => f32x4.sub(a, b)),
  ),
  form(`mul [rn] [ftz] [sat] ${HALVES}`, "f16", half(2, multiply)),
  form(`fma rn [ftz] [sat|relu] ${HALVES}`, "f16", half(3, multiplyAdd)),
  form(
    `abs [ftz] ${HALVES}`,
    "f16",
    half(1, (_, __, a) => f32x4.abs(a)),
  ),
  form(
    `neg [ftz] ${HALVES}`,
    "f16",
    half(1, (_, __, a) => f32x4.neg(a)),
  ),
  ...["min", "max"].map((name) =>
    form(
      `${name} [ftz] [NaN] [xorsign] [abs] ${HALVES}`,
      "f16",
      half(2, (op, _, ...operands) => minOrMax(op, name === "max", operands)),
    ),
  ),
  form(
    `ex2 approx [ftz] ${HALVES}`,
    "special",
    half(1, (_, __, a) => exp2(a)),
  ),
  form(
    `tanh approx ${HALVES}`,
    "special",
    half(1, (_, __, a) => tanh(a)),
  ),
];

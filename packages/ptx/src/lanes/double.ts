// Doubles. The functions on single vectors work on two lanes at a time.

import { hostFma } from "../wasm/fused.js";
import { f32x4, f64x2, i32x4, i64x2, v128 } from "../wasm/ops.js";
import type { V128 } from "../wasm/value.js";
import { helper, ifAny, inJavaScript } from "./escapes.js";
import { exactFma, type Rounding } from "./exact.js";
import { fromPairs, type Pairs, selectWords, toPairs, type Words } from "./integer.js";
import * as L from "./lanes.js";

const doubles = new Float64Array(3);
const doubleWords = new Int32Array(doubles.buffer);

export function double(value: number): V128 {
  doubles[0] = value;
  return v128.const(doubleWords[0], doubleWords[1], doubleWords[0], doubleWords[1]);
}

export function mapPairs(compute: (...operands: V128[]) => V128, ...operands: Pairs[]): Pairs {
  return [compute(...operands.map((each) => each[0])), compute(...operands.map((each) => each[1]))];
}

/** Applies a function of vectors to doubles that are given as words. */
export function onDoubles(compute: (...operands: V128[]) => V128, ...operands: Words[]): L.Wide {
  return fromPairs(mapPairs(compute, ...operands.map(toPairs)));
}

export function isNan(a: Words): L.Mask {
  return onDoubles((x) => f64x2.ne(x, x), a)[0];
}

export function doublesInJavaScript(compute: (...operands: number[]) => number, ...operands: Words[]): Words {
  return inJavaScript(operands.flat(), 2, (input, output) => {
    doubleWords.set(input);
    doubles[0] = compute(doubles[0], doubles[1], doubles[2]);
    output.set(doubleWords.subarray(0, 2));
  });
}

/** A vector seen as floats, and as integers of the same width. */
interface Precision {
  readonly floats: typeof f32x4 | typeof f64x2;
  readonly integers: typeof i32x4 | typeof i64x2;
  readonly lastBit: V128;
}

export const SINGLES: Precision = { floats: f32x4, integers: i32x4, lastBit: L.constant(1) };
const DOUBLES: Precision = { floats: f64x2, integers: i64x2, lastBit: v128.const(1, 0, 1, 0) };

/** Knuth's TwoSum: the rounded sum, and exactly what it lacks. */
function twoSum(a: V128, b: V128, { add, sub }: Precision["floats"] = f64x2): [V128, V128] {
  const sum = add(a, b);
  const fromB = sub(sum, a);
  return [sum, add(sub(a, sub(sum, fromB)), sub(b, fromB))];
}

/** The sum rounded to odd, from which any narrower rounding is right. */
export function addToOdd(a: V128, b: V128, { floats, integers, lastBit } = DOUBLES): V128 {
  const [sum, error] = twoSum(a, b, floats);
  const isInexact = floats.gt(floats.abs(error), L.ZERO);
  const overshot = v128.and(isInexact, integers.ltS(v128.xor(sum, error), L.ZERO));
  return v128.or(integers.add(sum, overshot), v128.and(isInexact, lastBit));
}

/** A sum that is exactly zero is negative when rounding down. Negating everything gives that. */
export function withZeroFor(mode: Rounding, add: (a: V128, b: V128) => V128): (a: V128, b: V128) => V128 {
  return mode === "rm" ? (a, b) => f64x2.neg(add(f64x2.neg(a), f64x2.neg(b))) : add;
}

/** Right unless it overflows. */
export function addDirected(mode: Rounding): (a: V128, b: V128) => V128 {
  if (mode === "rn") return f64x2.add;
  return withZeroFor(mode, (a, b) => {
    const [sum, error] = twoSum(a, b);
    const overshot = i64x2.ltS(v128.xor(sum, error), L.ZERO);
    if (mode === "rz") return i64x2.add(sum, v128.and(overshot, f64x2.ne(error, L.ZERO)));
    return i64x2.add(sum, v128.and(f64x2.gt(error, L.ZERO), v128.or(overshot, DOUBLES.lastBit)));
  });
}

/** Whether a double is neither zero nor within so many binades of 1. */
function isExtreme([low, high]: Words, binades: number): L.Mask {
  const size = L.and(high, 0x7fffffff);
  return L.and(L.ltU((2 * binades) << 20, L.sub(size, (1023 - binades) << 20)), L.ne(L.or(size, low), 0));
}

export function addDoubles(mode: Rounding, a: Words, b: Words): Words {
  const sum = onDoubles(addDirected(mode), a, b);
  if (mode === "rn") return sum;
  const isHuge = ([, high]: Words): L.Mask => L.ltS(0x7fd00000, L.and(high, 0x7fffffff));
  return ifAny(
    L.or(isHuge(a), isHuge(b)),
    doublesInJavaScript((x, y) => exactFma(mode, x, 1, y), a, b),
    sum,
  );
}

/** Boldo and Melquiond's emulation, on Dekker's exact product. It needs moderate exponents. */
function emulatedFma(a: V128, b: V128, c: V128): V128 {
  const { add, sub, mul } = f64x2;
  const [[aHigh, aLow], [bHigh, bLow]] = [a, b].map((x) => {
    const scaled = mul(x, double(2 ** 27 + 1));
    const high = sub(scaled, sub(scaled, x));
    return [high, sub(x, high)];
  });
  const product = mul(a, b);
  const productError = [mul(aHigh, bLow), mul(aLow, bHigh), mul(aLow, bLow)].reduce(
    add,
    sub(mul(aHigh, bHigh), product),
  );
  const [sum, sumError] = twoSum(c, product);
  const rest = addToOdd(sumError, productError);
  return v128.bitselect(sum, add(sum, rest), f64x2.eq(rest, L.ZERO));
}

const nearestFma = helper("fma.rn.f64", 2, (...words) => {
  const [a, b, c] = [0, 2, 4].map((start) => words.slice(start, start + 2));
  const isHard = [isExtreme(a, 400), isExtreme(b, 400), isExtreme(c, 900)].reduce(L.or);
  return ifAny(
    isHard,
    doublesInJavaScript((x, y, z) => exactFma("rn", x, y, z), a, b, c),
    onDoubles(emulatedFma, a, b, c),
  );
});

export function fmaDoubles(mode: Rounding, ...operands: Words[]): Words {
  if (mode !== "rn") return doublesInJavaScript((a, b, c) => exactFma(mode, a, b, c), ...operands);
  const fused = hostFma();
  return fused ? onDoubles(fused.f64x2, ...operands) : nearestFma(...operands.flat());
}

const QUIET = 0x00080000;
const INVALID: Words = [L.ZERO, L.constant(0xfff80000)];

/** Wasm leaves a NaN's bits to the host. The GPU passes on the first NaN among `sources`, or else makes its own. */
export function withGpuNan(result: Words, sources: readonly Words[], quiets = true): Words {
  const pick = (otherwise: Words, [low, high]: Words): Words =>
    selectWords(isNan([low, high]), [low, L.or(high, quiets ? QUIET : 0)], otherwise);
  const isResultNan = isNan(result);
  return ifAny(isResultNan, selectWords(isResultNan, sources.reduceRight(pick, INVALID), result), result);
}

export function integersToPairs(a: L.Lanes, isSigned: boolean): Pairs {
  const convert = isSigned ? f64x2.convertLowS : f64x2.convertLowU;
  return [convert(a), convert(i32x4.shuffle(a, a, [2, 3, 2, 3]))];
}

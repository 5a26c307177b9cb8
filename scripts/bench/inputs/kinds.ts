// Host code for kinds.cu.
import { readFileSync } from "node:fs";
import { z } from "@warplab/core";
import type { Device, DeviceBuffer, ElementType, Module } from "@warplab/device";
import { defineWorkload } from "@warplab/workloads";
import { checkSamples } from "./check.js";

const BLOCK = 256;
const TAPS = 64;

const load = (device: Device): Module =>
  device.load(readFileSync(new URL("kinds.ptx", import.meta.url), "utf8"));

const size = (meaning: string): z.ZodObject<{ size: z.ZodInt }> =>
  z.object({ size: z.int().describe(meaning) });

/** From 0 to 3, with no short period. */
const digit = (index: number): number => Math.imul(index, 0x9e3779b9) >>> 30;

function filled(
  device: Device,
  name: string,
  type: ElementType,
  length: number,
  value = digit,
): DeviceBuffer {
  const buffer = device.allocate(name, type, length);
  const view = device.view(buffer);
  for (let index = 0; index < length; index++) view[index] = value(index);
  return buffer;
}

function sumOf(count: number, term: (index: number) => number): number {
  return Array.from({ length: count }, (_, index) => term(index)).reduce((sum, each) => sum + each);
}

export const f16 = defineWorkload({
  name: "f16",
  description: "A filter in packed halves.",
  options: size("Blocks"),
  run(device, { size: grid }) {
    const x = filled(device, "x", "f16", 2 * (grid * BLOCK + TAPS));
    const taps = filled(device, "taps", "f16", 2 * TAPS);
    const y = device.allocate("y", "f16", 2 * grid * BLOCK);
    load(device).launch("filter_f16", { grid, block: BLOCK, args: [x, taps, y] });
    const tap = (i: number, k: number): number => digit(2 * k + (i % 2));
    return checkSamples(device, y, (i) =>
      sumOf(TAPS, (k) => Math.abs(digit(i + 2 * k) - tap(i, k)) * tap(i, k)),
    );
  },
});

export const tensor = defineWorkload({
  name: "tensor",
  description: "The square of a matrix, on the tensor cores.",
  options: size("Its side, a multiple of 64"),
  run(device, { size: side }) {
    const a = filled(device, "a", "f16", side * side);
    const c = device.allocate("c", "f32", side * side);
    load(device).launch("product_wmma", {
      grid: [side / 64, side / 16],
      block: [32, 4],
      args: [a, a, c, side],
    });
    return checkSamples(device, c, (i) =>
      sumOf(side, (k) => digit(i - (i % side) + k) * digit(k * side + (i % side))),
    );
  },
});

const fibonacci = (n: number): number => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));

export const calls = defineWorkload({
  name: "calls",
  description: "Recursion, to depths that differ within a warp.",
  options: size("Blocks"),
  run(device, { size: grid }) {
    const depth = (i: number): number => 7 + digit(i);
    const n = filled(device, "n", "s32", grid * BLOCK, depth);
    const result = device.allocate("result", "s32", grid * BLOCK);
    load(device).launch("recurse", { grid, block: BLOCK, args: [n, result] });
    return checkSamples(device, result, (i) => fibonacci(depth(i)));
  },
});

// Whatever is in a launch file, it runs or is refused with a message. FUZZ_SEED and FUZZ_RUNS try more.
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { InstructionLimitReached, isWarplabError } from "@warplab/core/internal";
import { Device } from "@warplab/device";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readLaunchFile } from "../src/index.js";
import { npy, save } from "./support.js";

const SETTINGS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 300) };

const DATA = npy("<f4", "2, 2", Float32Array.of(1, 2, 3, 4), { fortran: true });
const SAMPLE = {
  ptx: "k.ptx",
  buffers: {
    out: { type: "u64", length: 5, fill: { start: 1, step: 2 } },
    x: { file: "x.npy" },
    y: { type: "s16", length: 3, fill: { random: [0, 9], seed: 1 } },
    z: { type: "s64", length: 2, fill: 3 },
  },
  symbols: { table: { type: "s32", values: [1, "2"] } },
  launches: [
    { kernel: "echo", grid: [1, 2], block: 2, args: ["out", 1, { f32: 2 }, 3, [{ u8: 1 }, "x"]] },
    { kernel: "fetch", grid: 1, block: 1, args: ["out"], sharedBytes: 4, stream: 1, maxRegisters: 16 },
  ],
  registers: { echo: 16 },
  expect: { x: { file: "x.npy", rtol: 0.1, atol: 0, every: 1 }, y: { sha256: "0".repeat(64) } },
};

/** Checks one of the sample's files with each drawn contents, and that some of them are refused and some are not. */
function fuzz(name, contents) {
  const path = save(SAMPLE, { "x.npy": DATA });
  const endings = new Set();
  const property = fc.property(contents, (drawn) => {
    writeFileSync(join(dirname(path), name), drawn);
    const device = new Device({ functional: true, maxInstructions: 1000 });
    try {
      readLaunchFile(path).run(device);
      endings.add("ran");
    } catch (error) {
      if (!isWarplabError(error) && !(error instanceof InstructionLimitReached)) throw error;
      endings.add("refused");
    } finally {
      device.dispose();
    }
  });
  fc.assert(property, SETTINGS);
  expect(endings).toEqual(new Set(["ran", "refused"]));
}

/** The bytes with a few short stretches replaced. */
function damaged(bytes) {
  const pieces = [...'{}[]",:\\/*-.e0\n\0()', "9".repeat(30), "1e999", "null", "\ufeff", "L", ">"];
  const insert = fc.oneof(fc.constantFrom(...pieces).map(Buffer.from), fc.uint8Array({ maxLength: 2 }));
  const edit = fc.tuple(fc.noBias(fc.nat(bytes.length)), fc.nat(3), insert);
  const apply = (old, [at, cut, added]) =>
    Buffer.concat([old.subarray(0, at), added, old.subarray(at + cut)]);
  return fc.array(edit, { minLength: 1, maxLength: 2 }).map((edits) => edits.reduce(apply, bytes));
}

const pathsIn = (value) =>
  typeof value === "object"
    ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])])
    : [];

function withValueAt(path, value) {
  const changed = structuredClone(SAMPLE);
  path.slice(0, -1).reduce((inner, key) => inner[key], changed)[path.at(-1)] = value;
  return JSON.stringify(changed);
}

test("any value in any place", () => {
  const awkward = fc.constantFrom(
    ...[undefined, 0, 1, -1, 0.5, 2 ** 32, 2 ** 53, 1e308, -1e308, "", ".", "x", "f16", "u64", "NaN", "-1"],
    ...["constructor", "__proto__", "k.ptx", "x.npy", "a".repeat(300), [], [[]], {}, { constructor: 1 }],
  );
  const value = fc.oneof({ arbitrary: awkward, weight: 3 }, fc.jsonValue({ maxDepth: 2 }));
  const change = fc.tuple(fc.noBias(fc.constantFrom(...pathsIn(SAMPLE))), value);
  fuzz(
    "a.launch.json",
    change.map(([path, value]) => withValueAt(path, value)),
  );
});

test("damaged text", () => fuzz("a.launch.json", damaged(Buffer.from(JSON.stringify(SAMPLE, null, 1)))));

test("a damaged .npy file", () => fuzz("x.npy", damaged(DATA)));

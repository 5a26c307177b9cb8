import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import fc from "fast-check";
import ts from "typescript";
import { afterAll, expect, test } from "vitest";
import { Module } from "../tools/to-wasm/module.js";
import { toWasm } from "../tools/to-wasm/plugin.js";
import { Source } from "../tools/to-wasm/source.js";
import { inRepository } from "./manual.js";
import * as plain from "./to-wasm/sample.js";

const folder = mkdtempSync(join(tmpdir(), "to-wasm-"));
afterAll(() => rmSync(folder, { recursive: true }));

const entry = inRepository("test/to-wasm/sample.ts");
const outfile = join(folder, "sample.mjs");
await build({ entryPoints: [entry], outfile, bundle: true, format: "esm", plugins: [toWasm(entry)] });
const compiled = createRequire(import.meta.url)(outfile);

function arenaOf({ Arena }) {
  let end = 1024;
  return new Arena({
    memory: new WebAssembly.Memory({ initial: 16, maximum: 16, shared: true }),
    kernels: new WebAssembly.Table({ element: "anyfunc", initial: 0 }),
    allocate: (bytes) => (end += bytes) - bytes,
  });
}

const int = fc.oneof(
  fc.integer(),
  fc.integer({ min: -40, max: 40 }),
  fc.constantFrom(-(2 ** 31), 2 ** 31 - 1),
);
const long = fc.oneof(int, fc.integer({ min: -(2 ** 50), max: 2 ** 50 }), fc.constantFrom(2 ** 31, 2 ** 32));
const float = fc.oneof(
  fc.double({ min: -(2 ** 50), max: 2 ** 50, noNaN: true }),
  long.map((value) => value / 4),
  fc.constant(0.49999999999999994),
);

test.each([
  ["longs", fc.tuple(fc.nat(10), long, long)],
  ["ints", fc.tuple(fc.nat(6), int, int)],
  ["rounded", fc.tuple(fc.nat(2), float)],
  ["ordered", fc.tuple(int, int)],
  ["loops", fc.tuple(int)],
])("compiled, Sample.%s does what JavaScript does", (method, inputs) => {
  const sides = [compiled, plain].map((side) => {
    const arena = arenaOf(side);
    return (args, hasOther) => {
      const sample = new side.Sample(arena);
      if (hasOther) sample.other = new side.Sample(arena);
      // A whole number has no -0.
      const result = sample[method](...args) + 0;
      const { count, total, share, isOdd, other, words } = sample;
      return { result, count, total, share, isOdd, other: other?.count, words: [...words] };
    };
  });
  expect(String(compiled.Sample.prototype[method])).toContain("$code");
  fc.assert(
    fc.property(
      inputs,
      fc.boolean(),
      (...given) => void expect(sides[0](...given)).toEqual(sides[1](...given)),
    ),
    { seed: 1, numRuns: 1000 },
  );
});

const REFUSED = [
  ["const cut: Int = long;", "does not fit"],
  ["int /= 2;", "does not fit"],
  ["int = float | 0;", "round a Float"],
  ["float %= 2;", "there is no %"],
  ["int >>>= 0;", "may not fit an Int"],
  ["int >>>= 32;", "may not fit an Int"],
  ["int = Math.abs(int);", "not supported"],
  ["int = Math.max(int);", "two arguments"],
  ["if (int) return;", "must be a boolean"],
  ["int = this.plain;", "not a field"],
  ["const { field = 1 } = this;", "only names"],
  ["const list = [int];", "expression is not supported"],
  ["throw int;", "statement is not supported"],
];
const file = join(folder, "refused.ts");
const lines = REFUSED.map(
  ([code], index) =>
    `class Case${index} extends Struct { plain = 0; field: Int = 0;
      /** @wasm */ run(int: Int, long: Long, float: Float): void {
      ${code} } }`,
);
const HEADING = "class Struct {} type Int = number; type Long = number; type Float = number;";
writeFileSync(file, [HEADING, ...lines].join("\n"));
const source = new Source(ts.createProgram([file], { strict: true, types: [], lib: ["lib.es5.d.ts"] }));

test.each(REFUSED)("`%s` is refused, with its file and line", (code, reason) => {
  const index = REFUSED.findIndex(([other]) => other === code);
  const struct = source.structsIn(source.program.getSourceFile(file))[index];
  expect(() => new Module(source, [struct])).toThrow(
    new RegExp(`refused\\.ts:${3 * index + 4}: .*${reason}`),
  );
});

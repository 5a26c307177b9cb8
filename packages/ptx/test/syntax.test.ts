import { readFileSync } from "node:fs";
import { InputError } from "@warplab/core";
import { loadModule } from "@warplab/ptx";
import fc from "fast-check";
import { expect, test } from "vitest";
import { LIMITS } from "../src/limits.js";
import { compile, HEADER, memory, moduleOf, range, run } from "./kernels.js";

test.each([
  [
    "an unknown instruction",
    "multimem.st.b32 [%d0], %r0;",
    /test.ptx:8: The instruction multimem.st.b32 is not supported/,
  ],
  ["an unknown modifier", "ld.global.soon.u32 %r0, [%to];", /test.ptx:8: .* because of .soon/],
  ["a performance counter", "mov.u32 %r0, %pm0;", /test.ptx:8: .*%pm0/],
  ["an undeclared register", "add.u32 %r40, %t, 1;", /test.ptx:8: add.u32: %r40 is not a declared register/],
  ["a missing operand", "add.u32 %r0, %t;", /needs more than 2 operands/],
  ["a spare operand", "add.u32 %r0, %t, 1, 2;", /takes 3 operands, not 4/],
  ["a register of the wrong width", "add.u64 %d0, %t, 1;", /%t is narrower than .u64/],
  ["a missing label", "bra nowhere;", /there is no label nowhere/],
  ["a missing semicolon", "add.u32 %r0, %t, 1", /test.ptx:9: Expected ";", but found "ret"/],
  [
    "braces nested too deep",
    "{".repeat(LIMITS.nesting + 1) + "}".repeat(LIMITS.nesting + 1),
    /nested more than/,
  ],
  ["brackets nested too deep", `mov.u32 %r0, ${"(".repeat(1e5)}1${")".repeat(1e5)};`, /nested more than/],
  ["too much local memory", `.local .b8 big[${LIMITS.localBytes + 1}];`, /bytes of local memory at most/],
  ["too much shared memory", ".shared .b8 big[1 << 40]; mov.u32 %r0, big;", /bytes of shared memory at most/],
])("%s is refused by line", (_, body, message) => {
  expect(() => compile(moduleOf(body))).toThrow(InputError);
  expect(() => compile(moduleOf(body))).toThrow(message);
});

test.each([
  ["a texture", ".global .texref image;", "mov.u64 %d0, image;", /image is a reference to a texture/],
  ["a variable too large to hold", ".global .b8 huge[1 << 33];", "", /test.ptx:4: huge is larger than/],
  ["too many initial values", ".global .u32 pair[2] = {1, 2, 3};", "", /pair has more initial values/],
])("%s is refused by name", (_, top, body, message) => {
  expect(() => compile(moduleOf(body, top))).toThrow(message);
});

test("what is not PTX, or is cut short, is told so", () => {
  expect(() => compile("#include <cuda.h>\n__global__ void f() {}")).toThrow(
    /test.ptx:2: Expected .version, with which PTX starts/,
  );
  expect(() => compile(moduleOf("").slice(0, -5))).toThrow(/test.ptx:5: This "{" is never closed/);
  expect(() => compile(moduleOf(""), {}, "tset")).toThrow(/Unknown kernel "tset". Did you mean "test"/);
});

test("a kernel runs although another in its module cannot", () => {
  const top =
    ".entry other() { tcgen05.fence::before_thread_sync; ret; } .global .attribute(.managed) .align 4 .u32 m = 5;";
  expect(run("ld.global.u32 %r0, [m]; st.global.u32 [%to], %r0;", { top }).out[0]).toBe(5);
  expect(() => compile(moduleOf("", top), {}, "other")).toThrow(/tcgen05 needs a Blackwell/);
});

test("a byte-order mark and Windows line ends change nothing", () => {
  const ptx = moduleOf("// é\n st.global.u32 [%to],\n %t;");
  const lines = (text) => compile(text).instructions.map(({ line, text }) => [line, text]);
  expect(lines(`\ufeff${ptx.replaceAll("\n", "\r\n")}`)).toEqual(lines(ptx));
});

test("an initialiser may give a pointer byte by byte, as packed structs have it", () => {
  const bytes = range(8, (byte) => `0xff${"00".repeat(byte)}(generic(values) + 4)`);
  const top = `.global .u32 values[] = {1, 2}; .global .align 8 .u8 packed[] = {${bytes}};`;
  expect(
    run("ld.global.u64 %d0, [packed]; ld.u32 %r0, [%d0]; st.global.u32 [%to], %r0;", { top }).out[0],
  ).toBe(2);
});

test("only the launched kernel of a module of 100,000 lines is compiled", () => {
  const unused = range(1000, (index) => `.entry k${index}() {\n${"  unheard.of %r1;\n".repeat(98)}}\n`).join(
    "",
  );
  const launch = (body) => run(body, { top: unused });
  expect(launch("st.global.u32 [%to], %t;").out).toEqual(range(32));
  expect(() => launch("oops;")).toThrow(/test.ptx:100008: /);
});

test("a kernel of hundreds of blocks in a row runs", () => {
  const steps = range(600, (index) => `@%p0 bra L${index}; add.u32 %r0, %r0, 1; L${index}:`).join("\n");
  const body = `mov.u32 %r0, 0; setp.lt.u32 %p0, %t, 16; ${steps} st.global.u32 [%to], %r0;`;
  expect(run(body, { functional: true }).out).toEqual(range(32, (t) => (t < 16 ? 0 : 600)));
});

test("damaged modules are refused cleanly, or compile", () => {
  const sources = ["base-syntax/syntax", "tensor-mbarrier/mbarrier", "base-printf-assert/printf-assert"].map(
    (name) =>
      readFileSync(new URL(`../../../corpus/conformance/${name}.ptx`, import.meta.url), "utf8")
        .replace(/\/\/.*/g, "")
        .match(/[\w$%]+|\s+|./g),
  );
  const junk = [
    "{",
    "}",
    "(",
    ")",
    "[",
    "]",
    "<",
    "-1",
    "0",
    "99999999999",
    "1e999",
    "_",
    "|",
    "!",
    "/*",
    '"',
    "\0",
    "v4",
    "pred",
    "b128",
    "constructor",
    "__proto__",
    "",
  ];
  const edits = fc.array(fc.tuple(fc.nat(), fc.oneof(fc.nat(), fc.constantFrom(...junk))), {
    minLength: 1,
    maxLength: 2,
  });
  const options = {
    regrouping: false,
    addresses: false,
    customInstructions: {},
    maxRegisters: 255,
    timing: true,
  };
  let refused = 0;
  const property = fc.property(
    fc.constantFrom(...range(sources.length)),
    fc.noBias(edits),
    (which, changes) => {
      const tokens = [...sources[which]];
      const solid = range(tokens.length).filter((index) => tokens[index].trim());
      for (const [at, by] of changes)
        tokens[solid[at % solid.length]] = typeof by === "string" ? by : tokens[solid[by % solid.length]];
      try {
        memory.reset();
        const module = loadModule(tokens.join(""), "fuzz.ptx", memory);
        for (const name of module.kernelNames) module.compile(name, options);
      } catch (error) {
        if (!(error instanceof InputError && /^fuzz.ptx:\d+: /.test(error.message))) throw error;
        refused++;
      }
    },
  );
  fc.assert(property, { seed: 3, numRuns: 400 * Number(process.env.FUZZ ?? 1) });
  expect(refused).toBeGreaterThan(200);
  fc.assert(
    fc.property(
      fc.string({ unit: "binary" }),
      (text) => void expect(() => compile(HEADER + text)).toThrow(InputError),
    ),
    { seed: 4 },
  );
});

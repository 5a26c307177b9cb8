import { LOCAL_LINES, NO_CODE, Outcome } from "@warplab/core/internal";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { bind, compile, memory, moduleOf, range, wordsAt } from "./kernels.js";

const AREA = 4096;
const [OFFSETS, VALUES, RESULTS, DATA] = [0, 128, 1024, 2048];
const TYPES = { 1: "u8", 2: "u16", 4: "u32", 8: "v2.u32", 16: "v4.u32" };

const laneMasks = fc.oneof(
  { weight: 3, arbitrary: fc.constant(-1) },
  fc.integer().map((bits) => bits || 1),
  fc.tuple(fc.nat(31), fc.nat(31)).map(([length, start]) => (-1 >>> length) << start),
);
/** Each lane's element: anywhere, or in a pattern that has a fast path, perhaps with one lane astray. */
const elements = fc.oneof(fc.array(fc.nat(255), { minLength: 32, maxLength: 32 }), {
  weight: 4,
  arbitrary: fc
    .record({
      start: fc.nat(40),
      stride: fc.constantFrom(0, 0, 1, 1, 2),
      jump: fc.constantFrom(0, 0, 1, 8, 16, 17, 32, 48, 64, 96),
      stray: fc.nat(120),
      flip: fc.boolean(),
    })
    .map(({ start, stride, jump, stray, flip }) =>
      range(32, (lane) =>
        lane === stray
          ? 3
          : start + (jump ? stride * (lane % 16) + jump * Number(lane < 16 === flip) : stride * lane),
      ),
    ),
});

function expectedLines(addresses) {
  const lines = new Map();
  for (const address of addresses)
    lines.set(address >>> 7, lines.get(address >>> 7) | (1 << ((address >> 5) & 3)));
  return lines;
}

function expectedPasses(offsets, bytes, banks) {
  const unit = Math.max(bytes, 4);
  const units = [...new Set(offsets.map((offset) => Math.floor(offset / unit)))];
  const count = banks ?? 128 / unit;
  return Math.max(...range(count, (bank) => units.filter((each) => each % count === bank).length));
}

function reportedLines(outcome) {
  return range(outcome[Outcome.LineCount], (index) => [
    outcome[Outcome.Lines + 2 * index],
    outcome[Outcome.Lines + 2 * index + 1],
  ]);
}

/** A kernel that stores each lane's values at its offset and loads them back, and a way to run it on some lanes. */
function roundTrip(space, bytes, options) {
  const words = Math.ceil(bytes / 4);
  const list = (first) => `{${range(words, (index) => `%r${first + index}`)}}`;
  const base = { global: `add.u64 %d0, %out, ${DATA}` }[space] ?? "mov.u64 %d0, area";
  const kernel = compile(
    moduleOf(`.${space === "local" ? "local" : "shared"} .align 16 .b8 area[${AREA}];
      ld.global.u32 %r0, [%to + ${OFFSETS}]; ${range(words, (index) => `ld.global.u32 %r${10 + index}, [%to + ${VALUES + 128 * index}];`).join("")}
      ${base}; cvt.u64.u32 %d1, %r0; add.u64 %d1, %d1, %d0;
      st.${space}.${TYPES[bytes]} [%d1], ${list(10)}; ld.${space}.${TYPES[bytes]} ${list(20)}, [%d1 + 0]; // under test
      ${range(words, (index) => `st.global.u32 [%to + ${RESULTS + 128 * index}], %r${20 + index};`).join("")}`),
    options,
  );
  const out = memory.allocate("out", DATA + AREA);
  const launch = bind(kernel, out);
  const frame = launch.openWarp(launch.openBlock(0, 0), 0, undefined);
  return {
    out,
    words,
    run(lanes) {
      const outcomes = [];
      for (const { code, text } of kernel.instructions.filter(({ code }) => code !== NO_CODE)) {
        launch.step(code, frame, lanes);
        if (text.includes("[%d1")) outcomes.push(launch.outcome.slice());
      }
      return outcomes;
    },
  };
}

describe.each(["global", "shared", "local"])("%s memory", (space) => {
  test.each(
    [1, 2, 4, 8, 16].map((bytes) => [bytes, {}]).concat([[4, { addresses: true, regrouping: true }]]),
  )("moves %i bytes a lane and reports the cost, with %j", (bytes, options) => {
    const { out, words, run } = roundTrip(space, bytes, options);
    let round = 0;
    const check = (lanes, chosen) => {
      const offsets = chosen.map((element) => element * bytes);
      const active = range(32).filter((lane) => lanes & (1 << lane));
      const values = range(32 * words, (index) => Math.imul(index + ++round, 0x9e3779b1) >>> 0);
      wordsAt(out + OFFSETS, 32).set(offsets);
      wordsAt(out + VALUES, 32 * words).set(values);
      wordsAt(out + RESULTS, 32 * words).fill(0);
      const before = memory.bytes(out + DATA, AREA).slice();
      const outcomes = run(lanes);

      const writerOf = (lane) =>
        space === "local" ? lane : active.findLast((other) => offsets[other] === offsets[lane]);
      const loaded = (index) => values[(index & ~31) + writerOf(index & 31)] % 2 ** (8 * Math.min(bytes, 4));
      expect([...wordsAt(out + RESULTS, 32 * words)]).toEqual(
        range(32 * words, (index) => (lanes & (1 << index) ? loaded(index) : 0)),
      );
      const accessed = active.map((lane) => offsets[lane]);
      const changed = (byte, at) => byte !== before[at] && !accessed.includes(at - (at % bytes));
      expect(memory.bytes(out + DATA, AREA).some(changed)).toBe(false);

      const interleaved = (lane) => range(words, (word) => 128 * ((offsets[lane] >> 2) + word) + 4 * lane);
      const lines = {
        global: () => expectedLines(accessed.map((offset) => out + DATA + offset)),
        local: () =>
          new Map(
            [...expectedLines(active.flatMap(interleaved))].map(([line, sectors]) => [
              LOCAL_LINES + line,
              sectors,
            ]),
          ),
        shared: () => new Map(),
      }[space]();
      expect(outcomes).toHaveLength(2);
      for (const outcome of outcomes) {
        expect(reportedLines(outcome).sort()).toEqual([...lines].sort());
        expect(outcome[Outcome.Passes]).toBe(space === "shared" ? expectedPasses(accessed, bytes) : 0);
        expect(outcome[Outcome.Lanes]).toBe(lanes);
        if (!options.addresses) continue;
        expect(
          active.map((lane) => outcome[Outcome.Addresses + lane] - (space === "global" ? out + DATA : 0)),
        ).toEqual(accessed);
      }
    };
    // A pattern that comes again, at the same place or further on, has its cost looked up.
    const property = fc.property(laneMasks, elements, (lanes, chosen) => {
      for (const shift of [0, 32, 1])
        check(
          lanes,
          chosen.map((element) => (element + shift) % 256),
        );
    });
    fc.assert(property, { seed: 1, numRuns: bytes === 4 ? 250 : 30 });
  });
});

/** What the last instruction of the body reports, with all lanes active. */
function outcomeOf(body, top = "") {
  const kernel = compile(moduleOf(body, top));
  const out = memory.allocate("out", 2 ** 16);
  const launch = bind(kernel, out);
  const frame = launch.openWarp(launch.openBlock(0, 0), 0, undefined);
  for (const { code } of kernel.instructions) if (code !== NO_CODE) launch.step(code, frame, -1);
  return {
    lines: reportedLines(launch.outcome).map(([line, sectors]) => [line - out / 128, sectors]),
    passes: launch.outcome[Outcome.Passes],
    lanes: launch.outcome[Outcome.Lanes],
  };
}

test("a constant load takes a pass for each distinct address", () => {
  const body =
    "rem.u32 %r0, %t, 5; mov.u32 %r1, table; mad.lo.u32 %r1, %r0, 8, %r1; ld.const.u32 %r2, [%r1];";
  expect(outcomeOf(body, ".const .u32 table[16];")).toEqual({ lines: [], passes: 5, lanes: -1 });
});

test("a shared atomic takes a pass for each lane on the busiest bank", () => {
  const body =
    ".shared .u32 bins[64]; and.b32 %r0, %t, 3; mov.u32 %r2, bins; mad.lo.u32 %r0, %r0, 64, %r2; atom.shared.add.u32 %r1, [%r0], 1;";
  expect(outcomeOf(body).passes).toBe(16);
});

test("a global atomic reports how many lanes fall on each line", () => {
  const body = "div.u32 %r0, %t, 20; mad.wide.u32 %d0, %r0, 160, %out; red.global.add.u32 [%d0], 1;";
  expect(outcomeOf(body).lines).toEqual([
    [0, (20 << 4) | 1],
    [1, (12 << 4) | 2],
  ]);
});

test("an access whose guard lets nobody through costs nothing", () => {
  expect(
    outcomeOf("ld.global.u32 %r0, [%to]; setp.gt.u32 %p0, %t, 99; @%p0 st.global.u32 [%to], %r0;"),
  ).toEqual({ lines: [], passes: 0, lanes: 0 });
});

test("a generic access reports both its lines and its passes", () => {
  const body = `.shared .u32 tile[1024]; cvta.shared.u64 %d0, tile; mad.wide.u32 %d0, %t, 128, %d0;
    setp.lt.u32 %p0, %t, 8; selp.b64 %d0, %to, %d0, %p0; ld.u32 %r0, [%d0];`;
  expect(outcomeOf(body)).toEqual({ lines: [[0, 1]], passes: 24, lanes: -1 });
});

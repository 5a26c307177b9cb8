// The mechanisms that newer GPUs have, each switched on alone in the toy GPU. Every figure is worked by hand.
import { describeGpu } from "@warplab/device";
import { describe, expect, it } from "vitest";
import { added, address, simulate } from "../../device/test/toy.js";

/** A load that the next one must wait for. The data is zeros. */
const loadAndUse = (offset = 0, cache = "") =>
  `ld.global${cache}.u32 %r1, [%rd1+${offset}]; cvt.u64.u32 %rd3, %r1; add.s64 %rd1, %rd1, %rd3;`;

describe("the L1", () => {
  it.each([
    [4, 0],
    [8, 2 - 1],
    [128, 32 - 8],
    [132, 0],
  ])("takes a stride of %i bytes in %i more cycles if it has banks", (stride, cycles) => {
    const body = `${address(stride)} ${loadAndUse()} ${loadAndUse()} ret;`;
    // Once for the miss and once for the hit. DRAM's clock can round by one.
    const both = added(body, { "l1.banked": true }, { "l1.linesPerCycle": 4 });
    expect(Math.abs(both - 2 * cycles)).toBeLessThanOrEqual(cycles === 0 ? 0 : 1);
  });

  it("takes consecutive words in one pass, though they span two lines", () => {
    const body = `${address(4)} ${loadAndUse(20)} ${loadAndUse(20)} ret;`;
    expect(added(body, { "l1.banked": true }, { "l1.linesPerCycle": 4 })).toBe(0);
  });

  it("sends local stores on to the L2, if they are written through", () => {
    const body = `.local .align 4 .b8 cells[8]; mov.u32 %r0, %tid.x; and.b32 %r1, %r0, 4; mov.u32 %r2, cells;
      add.s32 %r2, %r2, %r1; st.local.u32 [%r2], %r0; ret;`;
    const sent = (kind) =>
      simulate(body, { settings: { "l1.writes": "allocate", "l1.localWrites": kind } }).stats["l2.accesses"];
    // The lanes store to two words of their stacks, which are two lines.
    expect([sent("back"), sent("through")]).toEqual([0, 2]);
  });

  it("shrinks by what shared memory takes", () => {
    const body = `${address(128)} ${loadAndUse()} ${loadAndUse(4096)} ${loadAndUse()} ret;`;
    const hits = (sharedBytes) =>
      simulate(body, { launch: { sharedBytes }, settings: { "l1.carveOuts": [4096, 16384] } }).stats[
        "l1.hits"
      ];
    // 8 KB are read, and the first half again. The larger carve-out leaves 4 KB of the 16.
    expect([hits(0), hits(1024)]).toEqual([32, 0]);
  });
});

describe("the L2", () => {
  it("charges a line of the other half once, and then has a copy", () => {
    // These two lines are three of the six channels apart, so one is in each half.
    const both = `${loadAndUse(0, ".cg")} ${loadAndUse(768, ".cg")}`;
    const body = `${address(4)} ${both} ${both} ret;`;
    const settings = { "l2.farLatency": 100 };
    expect(Math.abs(added(body, settings) - 100)).toBeLessThanOrEqual(1);
    expect(simulate(body, { settings }).stats).toMatchObject({
      "l2.crossings": 1,
      "l2.hits": 2,
      "l2.misses": 2,
    });
  });

  it.each([
    [4, 4],
    [0, 32],
  ])("takes an atomic with a stride of %i bytes in %i turns", (stride, turns) => {
    const body = `${address(stride)} ${"red.global.add.u32 [%rd1], 2;".repeat(2)} ret;`;
    expect(added(body, { "l2.atomicCycles": 200 }, { "l2.atomicCycles": 100 })).toBe(100 * (turns - 1));
  });
});

describe("DRAM", () => {
  const oneLoad = `${address(4)} ${loadAndUse()} ret;`;

  it("makes a read wait for its bank's refresh", () => {
    // A bank is free for one tick in 1320, which are 1000 cycles.
    const wait = added(oneLoad, { "dram.tREFI": 1320, "dram.tRFC": 1319 });
    expect(wait).toBeGreaterThan(0);
    expect(wait).toBeLessThanOrEqual(1000);
  });

  it("is slower when it is busy, and not when it is idle", () => {
    const settings = { "dram.loadedLatency": 1000 };
    const stream = `${address(128)} ${loadAndUse()} ret;`;
    expect(added(oneLoad, settings)).toBe(0);
    // 512 lines keep one narrow channel's bus full.
    const narrow = { "dram.channels": 1, "dram.bytesPerClock": 4 };
    expect(added(stream, settings, narrow, { block: 512 })).toBeGreaterThan(900);
  });
});

it.each([
  [{ "l1.carveOuts": [2, 1] }, "l1.carveOuts must rise"],
  [{ "dram.tRFC": 5000 }, "must be below dram.tREFI"],
])("refuses %j", (settings, message) => {
  expect(() => describeGpu("h100", settings)).toThrow(message);
});

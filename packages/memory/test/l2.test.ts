// The crossbar and the L2, with no L1s. A hit takes 101 cycles, and a miss 162 from an open row or 182 from a closed bank.
import { describe, expect, it } from "vitest";
import { atomic, backToBack, load, oneByOne, serve, store } from "./fake-sms.js";

const through = (requests, options) => serve(requests, { l1: { bytes: 0 }, ...options });
const LINE = { sectors: 0b1111 };

describe("a slice", () => {
  it("evicts the line of a set that was used longest ago", () => {
    // Lines 0, 16 and 32 share a set of two. Line 32 closes the row of line 0, and that of line 16 stays open.
    expect(through(oneByOne(0, 16, 0, 32, 0, 16)).took).toEqual([182, 182, 101, 212, 101, 162]);
  });

  it("reads DRAM once for two SMs that miss on one line", () => {
    const { doneAt, stats } = through([load(0, 0), load(5, 0, { sm: 1 }), load(50, 0, { sm: 1 })]);
    // The second SM's two replies share its link.
    expect(doneAt.toSorted((a, b) => a - b)).toEqual([182, 182, 183]);
    expect(stats).toMatchObject({ "l2.misses": 1, "l2.merged": 2, "dram.reads": 1 });
  });

  it.each([
    [32, 162],
    [64, 101],
  ])("fetches bursts of %i bytes, so that the next sector takes %i cycles", (burstBytes, cycles) => {
    const loads = [load(0, 0), load(500, 0, { sectors: 0b0010 })];
    expect(through(loads, { dram: { burstBytes } }).took[1]).toBe(cycles);
  });

  it("takes a store without reading DRAM, and writes only its sectors back when it is evicted", () => {
    const requests = [store(0, 0, { sectors: 0b0011 }), load(500, 0), load(1000, 16), load(1500, 48)];
    const before = through(requests.slice(0, 2));
    expect(before.took).toEqual([100, 101]);
    expect(before.stats).toMatchObject({ "dram.reads": 0, "dram.writes": 0 });
    expect(through(requests).stats).toMatchObject({ "dram.writes": 1, "dram.bytesWritten": 64 });
  });

  it("holds up even a hit behind a miss that has no MSHR", () => {
    const doneWith = (mshrs) => through(backToBack(2, 3, 0), { linesInL2: 1, l2: { mshrs } }).doneAt;
    expect(doneWith(2)).toEqual([182, 183, 103]);
    // The MSHR is free in cycle 81, and the port a cycle later.
    expect(doneWith(1)).toEqual([182, 81 + 162, 82 + 101]);
  });

  it("lets a hit pass the misses that wait in DRAM's backlog", () => {
    // The first miss fills DRAM's queue until cycle 20.
    const hitWith = (backlog) => through(backToBack(2, 3, 0), { linesInL2: 1, dram: { queue: 1, backlog } });
    expect(hitWith(0).doneAt).toEqual([182, 183, 21 + 101]);
    expect(hitWith(1).doneAt).toEqual([182, 183, 103]);
  });

  describe("whose port takes 100 cycles for a sector", () => {
    const doneAt = (requests, l2, hooks) =>
      through(requests, { linesInL2: 1, l2: { bytesPerCycle: 0.32, ...l2 }, hooks }).doneAt;

    it("asks DRAM for a miss after its turn at the port, or before with fetchesFirst", () => {
      expect(doneAt(backToBack(0, 2))).toEqual([101, 100 + 182]);
      // The row opens while the hit holds the port.
      expect(doneAt(backToBack(0, 2), { fetchesFirst: true })).toEqual([101, 100 + 162]);
    });

    it("gains no bandwidth from loads that go around it, unless they have their own way out", () => {
      const around = (l2) => doneAt(backToBack(2, 3, 4), l2, { l2: { bypass: () => true } });
      expect(around({})).toEqual([182, 282, 382]);
      expect(around({ bypassSharesPort: false })).toEqual([182, 183, 184]);
    });
  });

  it("is held by an atomic for each further lane that must share a word", () => {
    const requests = [atomic(0, 0, { lanes: 10 }), load(1, 1, { sm: 1 })];
    // Ten lanes cannot each have one of a sector's eight words, so they are taken to share one.
    expect(through(requests, { linesInL2: 2, l2: { atomicCycles: 5 } }).doneAt).toEqual([
      101,
      1 + 9 * 5 + 101,
    ]);
  });

  it("serves from its copy a load that policies would send around, if the line was written", () => {
    const hooks = { l2: { bypass: () => true } };
    const requests = [store(0, 0), load(500, 0), load(1000, 1)];
    expect(through(requests, { linesInL2: 2, hooks }).took).toEqual([100, 101, 182]);
  });
});

describe("the crossbar", () => {
  const twoSlices = { linesInL2: 4, dram: { channels: 2 } };

  it("lets two SMs use two slices at once, and one slice in turn", () => {
    const doneWith = (line) =>
      through([load(0, 0, LINE), load(1, line, { ...LINE, sm: 1 })], twoSlices).doneAt;
    expect(doneWith(2)).toEqual([104, 105]);
    expect(doneWith(1)).toEqual([104, 108]);
  });

  it("brings one SM's replies in one after another, though two slices send them", () => {
    expect(through([load(0, 0, LINE), load(1, 2, LINE)], twoSlices).doneAt).toEqual([104, 108]);
  });

  it("sends a load only when the data of the store before it has left", () => {
    expect(through([store(0, 0, LINE), load(1, 2)], twoSlices).doneAt).toEqual([100, 4 + 101]);
  });
});

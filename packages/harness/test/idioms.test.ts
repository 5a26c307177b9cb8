import { expect, it } from "vitest";
import { run } from "../dist/index.js";
import { kernelOf, strided } from "./kernel-body.js";

const onH100 = (body, settings = {}) => run({ workload: kernelOf(`${body} ret;`), gpu: "h100", settings });

it("merges the stores that write a structure field by field", async () => {
  // 32 structures of three words fill three lines, and each store touches them all.
  const body = strided(12) + [0, 4, 8].map((offset) => `st.global.u32 [%rd1+${offset}], %r0;`).join("");
  const accesses = async (settings) => (await onH100(body, settings)).stats["l2.accesses"];
  expect(await accesses({ "l1.mergedStoreLines": 0 })).toBeGreaterThanOrEqual(9);
  expect(await accesses()).toBeLessThan(9);
});

it("serves a table of constants one address at a time", async () => {
  const cyclesWith = async (mask) => {
    const load = `.const .u32 table[16]; and.b32 %r2, %r0, ${mask}; mul.wide.u32 %rd2, %r2, 4; mov.u64 %rd1, table;
      add.s64 %rd1, %rd1, %rd2; ld.const.u32 %r2, [%rd1]; st.global.u32 [%rd0], %r2;`;
    return (await onH100(load, { quantum: 1 })).cycles;
  };
  // The microbenchmark finds 11 cycles for each further address.
  expect((await cyclesWith(15)) - (await cyclesWith(3))).toBe(12 * 11);
});

import { expect, it } from "vitest";
import { run } from "../dist/index.js";
import { kernelOf, strided } from "./kernel-body.js";

// Each of 15 SMs reads the same words, in the same cycle.
const reading = (stride) =>
  kernelOf(`${strided(stride)} ld.global.u32 %r2, [%rd1]; add.u32 %r2, %r2, 1; ret;`, { grid: 15 });

it.each([
  [0, 2, 15],
  [1, 2, 8],
  [1, 4, 4],
  [3, 4, 3 * 2],
])(
  "%i groups of SMs, with %i reads to a reply, make %i accesses to the L2",
  async (groups, reads, accesses) => {
    const settings = { "network.groups": groups, "l2.coalescedReads": reads, "l2.coalescingCycles": 50 };
    const { stats } = await run({ workload: reading(4), settings });
    expect([stats["l2.accesses"], stats["l2.coalesced"] ?? 0]).toEqual([accesses, 15 - accesses]);
  },
);

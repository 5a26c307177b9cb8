// A user's own TypeScript kernel, which is compiled on each run.
import { z } from "@warplab/core";
import { kernel } from "@warplab/kernel";
import { defineWorkload } from "@warplab/workloads";
import { checkSamples } from "./check.js";

const BLOCK = 256;

const collatz = kernel({
  name: "collatz",
  params: { lengths: "s32[]" },
  body({ lengths }, { globalIdx }) {
    let length = 0;
    for (let n = (globalIdx.x & 0xffff) + 1; n > 1; n = (n & 1) === 1 ? 3 * n + 1 : n >> 1) length++;
    lengths[globalIdx.x] = length;
  },
});

const lengthFrom = (n: number): number => (n === 1 ? 0 : 1 + lengthFrom(n % 2 === 1 ? 3 * n + 1 : n / 2));

export default defineWorkload({
  name: "collatz",
  description: "The lengths of Collatz sequences.",
  options: z.object({ size: z.int().describe("Blocks") }),
  run(device, { size: grid }) {
    const lengths = device.allocate("lengths", "s32", grid * BLOCK);
    collatz.launch(device, { grid, block: BLOCK, args: { lengths } });
    return checkSamples(device, lengths, (index) => lengthFrom((index & 0xffff) + 1));
  },
});

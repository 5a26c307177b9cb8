// PTX of any size: a module of `kernels` kernels, each `steps` long, of which the last is launched.
import { z } from "@warplab/core";
import { defineWorkload } from "@warplab/workloads";
import { checkSamples } from "./check.js";

const BLOCK = 64;

/** Five instructions, with registers of their own and a branch that splits warps. */
const step = (at: number): string => `
  mad.lo.s32 %v${at + 1}, %v${at}, 3, ${at};
  setp.lt.s32 %p${at}, %v${at + 1}, 0;
  @%p${at} bra SKIP${at};
  shr.s32 %t${at}, %v${at + 1}, 7;
  xor.b32 %v${at + 1}, %v${at + 1}, %t${at};
SKIP${at}:`;

function stepOnHost(value: number, at: number): number {
  const next = (Math.imul(value, 3) + at) | 0;
  return next < 0 ? next : next ^ (next >> 7);
}

const entry = (name: string, body: string, steps: number): string => `
.visible .entry ${name}(.param .u64 out) {
  .reg .b32 %v<${steps + 1}>, %t<${steps}>;
  .reg .pred %p<${steps}>;
  .reg .b64 %address;
  mov.u32 %v0, %tid.x;${body}
  ld.param.u64 %address, [out];
  mov.u32 %v0, %tid.x;
  mad.wide.u32 %address, %v0, 4, %address;
  st.global.u32 [%address], %v${steps};
  ret;
}`;

export default defineWorkload({
  name: "generated",
  description: "As many kernels, as long and as often launched as is asked for.",
  options: z.object({
    kernels: z.int().default(1).describe("Kernels in the module"),
    steps: z.int().default(20).describe("Steps of five instructions in each"),
    launches: z.int().default(1).describe("Launches of the last"),
    waits: z.boolean().default(true).describe("The host waits after each launch"),
  }),
  run(device, { kernels, steps, launches, waits }) {
    const places = Array.from({ length: steps }, (_, at) => at);
    const body = places.map(step).join("");
    const entries = Array.from({ length: kernels }, (_, index) => entry(`k${index + 1}`, body, steps));
    const module = device.load(`.version 7.0\n.target sm_70\n.address_size 64\n${entries.join("")}`);
    const out = device.allocate("out", "s32", BLOCK);
    for (let launch = 0; launch < launches; launch++) {
      module.launch(`k${kernels}`, { grid: 1, block: BLOCK, args: [out] });
      if (waits) device.synchronize();
    }
    return checkSamples(device, out, (thread) => places.reduce(stepOnHost, thread));
  },
});

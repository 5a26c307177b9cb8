import { defineWorkload } from "@warplab/workloads";
import { ptxOf } from "../../device/test/toy.js";

export const ONE_SM = { sms: 1, "sm.schedulers": 1, launchLatency: 0 };

/** The line of the PTX on which a body starts. Before it come three instructions, which set %r0, %r1 and %rd0. */
export const FIRST_LINE = 13;

/** A workload of one kernel, with %r0 = tid.x, %r1 = ctaid.x and %rd0 = a buffer. */
export function kernelOf(body, { grid = 1, block = 32, launches = 1, words = 1 << 14 } = {}) {
  const prologue = "mov.u32 %r0, %tid.x;\nmov.u32 %r1, %ctaid.x;\nld.param.u64 %rd0, [data];";
  const ptx = `${ptxOf(`${prologue}\n${body.trim()}`)}\n.file 1 "k.cu"`;
  return defineWorkload({
    name: "k",
    description: "A test kernel.",
    run(device) {
      const args = [device.allocate("data", "u32", words)];
      const module = device.load(ptx, { file: "k.ptx", registers: { k: 16 } });
      for (let launch = 0; launch < launches; launch++) module.launch("k", { grid, block, args });
    },
  });
}

/** Two instructions: %rd1 = data + stride * tid. */
export const strided = (stride) => `mul.wide.u32 %rd2, %r0, ${stride}; add.s64 %rd1, %rd0, %rd2;`;

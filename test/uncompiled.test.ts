// The timing model's source, run as JavaScript, checks the WebAssembly that the build makes of it.
import { definePolicy } from "@warplab/core";
import * as built from "@warplab/device";
import { kernel } from "@warplab/kernel";
import { dwf, tbc } from "@warplab/policy-dwf";
import { gto, lrr } from "@warplab/policy-gto";
import { expect, test, vi } from "vitest";
import { Arena } from "../packages/core/src/internal.js";
import * as source from "../packages/device/src/index.js";
import { MemoryHierarchy } from "../packages/memory/src/index.js";

// Built packages run outside Vite, so only the source sees these.
vi.mock("@warplab/core/internal", () => import("../packages/core/src/internal.js"));
vi.mock("@warplab/memory", () => import("../packages/memory/src/index.js"));

const params = { input: "s32[]", output: "s32[]" } as const;
const mixed = kernel({
  name: "mixed",
  params,
  body({ input, output }, { globalIdx, threadIdx, shared, syncThreads, atomicAdd }) {
    const id = globalIdx.x;
    const tile = shared("s32", 256);
    let sum = input[id];
    for (let trip = 0; trip < (id & 3); trip++) sum += input[(id * 33 + trip * 4099) & 16383];
    tile[threadIdx.x * 2] = sum;
    syncThreads();
    if ((sum & 1) === 0) atomicAdd(output, id & 7, tile[(threadIdx.x * 8) & 127]);
    else output[8 + id * 9] = sum;
  },
});

const cacheHooks = () => ({ bypass: ({ line }) => line % 5 === 0, victim: (places) => places.at(-1) });
const caching = definePolicy({ name: "caching", description: "", l1: cacheHooks, l2: cacheHooks });
const youngest = definePolicy({
  name: "youngest",
  description: "",
  scheduler: () => ({ pick: (ready) => ready.lowest((warp) => -warp.order) }),
});

function run({ Device, describeGpu }, [name, settings], policy) {
  const gpu = describeGpu(name, { sms: 2, "dram.channels": 2, ...settings });
  const device = new Device({ gpu, policies: [policy], cold: true });
  const input = device.upload(
    "input",
    Int32Array.from({ length: 2 ** 14 }, (_, index) => Math.imul(index, 0x9e3779b1) >> 9),
  );
  const output = device.allocate("output", "s32", 2 ** 14);
  for (const stream of [0, 1]) mixed.launch(device, { grid: 5, block: 100, stream, args: { input, output } });
  const outcome = { output: device.read(output), ...device.measurements() };
  device.dispose();
  return outcome;
}

const SMALL_CACHES = { "l1.bytes": 2048, "l1.ways": 4, "l2.bytes": 2 ** 15 };
const GPUS = [["gtx480", SMALL_CACHES], ["h100", SMALL_CACHES], ["gtx8800"]];

test("the source's device has the source's core and memory", () => {
  const { arena, caches } = new source.Device();
  expect(arena).toBeInstanceOf(Arena);
  expect(caches).toBeInstanceOf(MemoryHierarchy);
});

test.each(GPUS.flatMap((gpu) => [gto, lrr, youngest, caching, dwf, tbc].map((policy) => ({ gpu, policy }))))(
  "the source and the build agree on $gpu.0 under $policy.name",
  ({ gpu, policy }) => {
    const outcome = run(built, gpu, policy);
    expect(outcome.stats["dram.reads"]).toBeGreaterThan(0);
    expect(run(source, gpu, policy)).toEqual(outcome);
  },
);

// GPUs that are made from `h100` and a few figures of their own. Latencies stay those of the H100.
import type { GpuPreset } from "./preset.js";

const KB = 1024;
/** The share of DRAM's clocks of which an H100's streams get the use. */
const USABLE = 0.945;

export const a100: GpuPreset = {
  description: "Ampere A100 SXM, 40 GB, from its data sheet and the H100's latencies",
  validated: false,
  extends: "h100",
  values: {
    // The data sheet, and what the board tells deviceQuery.
    computeCapability: 80,
    sms: 108,
    clockMHz: 1410,
    l2: { bytes: 40 * KB * KB },
    // 5120 bits at 1215 MHz. The times below are the H100's in nanoseconds, counted in this clock.
    dram: {
      clockMHz: 1215 * USABLE,
      tCL: 16,
      tRCD: 16,
      tRP: 16,
      tRAS: 35,
      tWR: 19,
      tRRD: 2,
      tWTR: 14,
      tRTW: 7,
      tRFC: 260,
      tREFI: 2240,
    },
    // cuda_occupancy.h. Shared memory is cut from 192 KB, of which the H100's 8 are taken to be lost here too.
    sm: { sharedBytes: 164 * KB, barriers: 0 },
    l1: { bytes: 152 * KB, carveOuts: [32, 64, 100, 132, 164].map((size) => size * KB) },
    // The data sheet's 19.5, 9.7 and 312 TFLOPS, and 19.5 for doubles on tensor cores: each half of an H100's SM.
    tensor: { rate: 256, doubleRate: 16 },
    instructions: {
      f32Add: { interval: 2 },
      f32Mul: { interval: 2 },
      f32Fma: { interval: 2 },
      intAdd: { unit: "alu", interval: 2 },
      f64: { interval: 4 },
      f64Div: { interval: 52 },
    },
    // PCIe 4, at three quarters of its peak.
    bus: { pinned: { upload: 24, download: 24 } },
  },
};

export const h200: GpuPreset = {
  description: "Hopper H200 SXM: the H100 with a wider, faster memory and a larger L2",
  validated: true,
  extends: "h100",
  values: {
    // What the board reports: 60 MB of L2, and 6144 bits at 3201 MHz. The times are the H100's, counted in this clock.
    l2: { bytes: 60 * KB * KB },
    dram: {
      channels: 48,
      clockMHz: 3201 * USABLE,
      tCL: 43,
      tRCD: 43,
      tRP: 43,
      tRAS: 93,
      tWR: 49,
      tWTR: 37,
      tRTW: 18,
      tRFC: 684,
      tREFI: 5900,
    },
    // corpus/idioms/reach.cu: a kernel that only reads a parameter.
    launchLatency: 3100,
  },
};

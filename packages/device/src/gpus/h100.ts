import type { InstructionTiming } from "@warplab/core";
import { H100_BOARD } from "./boards.js";
import type { GpuPreset } from "./preset.js";

const KB = 1024;

function on(unit: string, latency: number, interval: number, slots = 1): InstructionTiming {
  return { unit, latency, interval, slots };
}

// Each comment names the microbenchmark in corpus/micro that gave the values below it; its README has the readings.
// "Assumed" marks what none of them measures.
export const h100: GpuPreset = {
  description: "Hopper H100 SXM, 80 GB",
  validated: true,
  values: {
    ...H100_BOARD,
    computeCapability: 90,
    // control.cu: the oldest block goes first.
    scheduler: "gto",
    lowering: true,
    quantum: 256,
    // launch.cu
    sms: 132,
    clockMHz: 1980,
    dispatchInterval: 1.2,
    blockStartLatency: 300,
    // cold.cu: a kernel that only reads a parameter.
    launchLatency: 4600,
    // The limits here and in `sm` are those that the occupancy API reports, in launch.cu.
    maxThreadsPerBlock: 1024,
    maxRegistersPerThread: 255,
    sm: {
      warps: 64,
      blocks: 32,
      registers: 65536,
      registerUnit: 8,
      registerPartitions: 4,
      barriers: 64,
      sharedBytes: 228 * KB,
      sharedUnit: 128,
      sharedReserved: KB,
      // control.cu. A barrier's two cycles for each warp are spent in the `address` unit.
      schedulers: 4,
      scoreboard: true,
      independentThreads: true,
      divergenceLatency: 18,
      barrierLatencyPerWarp: 0,
      // sharing.cu
      freesWarpsEarly: true,
      fmaOperands: 2,
      // shared.cu
      sharedLatency: 23,
      sharedPassCycles: 1,
      sharedBytesPerLane: 8,
      sharedConflictLatency: 2,
    },
    // tensor.py
    tensor: {
      rate: 512,
      mostMHz: 1800,
      doubleRate: 32,
      emulatedCycles: 300,
      asyncLatency: 55,
      leastCycles: 13,
      queue: 7,
      registerShare: 0.67,
    },
    // copies.cu, and for the groups the counts of cudaOccupancyMaxActiveClusters.
    copies: { latency: 20, retryCycles: 60 },
    clusters: {
      groups: [16, 16, 16, 16, 16, 18, 18, 8, 2, 2, 2, 2],
      latency: 60,
      loadCycles: 2,
      storeCycles: 1.65,
      atomicCycles: 3.45,
    },
    // alu.cu and sharing.cu. What can go to either of two pipes, or needs none, is limited only by `issue`.
    units: {
      issue: "scheduler",
      alu: "scheduler",
      fma: "scheduler",
      wide: "scheduler",
      special: "scheduler",
      address: "sm",
      loadStore: "sm",
    },
    instructions: {
      // alu.cu. An interval is 128 ÷ the rate, and slots are the machine instructions that run.
      move: on("issue", 4, 1),
      uniform: on("issue", 4, 1),
      logic: on("alu", 4, 2),
      intAdd: on("issue", 4, 1),
      intMinMax: on("alu", 4, 2),
      intMul: on("fma", 4, 2),
      intMad: on("fma", 4, 2),
      intMulWide: on("fma", 9, 4),
      intDiv: on("special", 129, 29, 18),
      int64Add: on("alu", 4, 2, 2),
      int64Logic: on("alu", 10, 4, 2),
      int64Mul: on("fma", 18, 8, 4),
      int64Div: on("special", 296, 128, 60),
      bitCount: on("special", 18, 8),
      f32Add: on("fma", 4, 1),
      f32Mul: on("fma", 4, 1),
      f32Fma: on("fma", 4, 1),
      f32MinMax: on("alu", 4, 2),
      // These three hold a branch, so nothing of their warp overlaps them.
      f32Div: { ...on("special", 57, 17, 10), blocks: true },
      f32Root: { ...on("special", 55, 13, 10), blocks: true },
      f64Div: { ...on("wide", 125, 26, 20), blocks: true },
      f64: on("wide", 8, 2),
      intToFloat: on("alu", 4, 2),
      convert: on("special", 18, 8),
      special: on("special", 18, 8),
      specialScaled: on("special", 39, 8, 4),
      shuffle: on("loadStore", 26, 1),
      vote: on("alu", 13, 2),
      reduce: on("special", 43, 8, 2),
      // tensor.py, where `tensor` is m16n8k16 on halves.
      f16: on("fma", 8, 1),
      tensor: on("wide", 24, 6, 2),
      // The shortest sleep, as measured.
      sleep: on("issue", 75, 1),
      // shared.cu and sharing.cu
      memory: on("loadStore", 4, 1),
      constant: on("address", 28, 2),
      parameter: on("address", 28, 2),
      specialRegister: on("address", 28, 2),
      // control.cu: a loop of add, setp and a branch takes 29 cycles, and an `if` that may diverge 35.
      guard: on("alu", 13, 2),
      branch: on("issue", 12, 1),
      reconverge: on("issue", 4, 1),
      barrier: on("address", 14, 2),
      // memory.cu
      fence: on("loadStore", 670, 1),
    },
    // l1.cu, and cold.cu for the carve-outs. It finds no limit on misses but the lines, so those limits are set high.
    l1: {
      bytes: 216 * KB,
      carveOuts: [32, 64, 100, 132, 164, 196, 228].map((size) => size * KB),
      optInCarveOuts: [0, 8 * KB, 16 * KB],
      sectored: true,
      latency: 32,
      linesPerCycle: 4,
      banked: true,
      mshrs: 2048,
      mergesPerMshr: 1024,
      writes: "allocate",
      // As in GPGPU-Sim's tested Volta configuration (corpus/peer/machines.md).
      localWrites: "through",
      // Past its size, hits fade as they do with four ways.
      ways: 4,
      // corpus/idioms/fields.cu: structures of up to 24 bytes merge, and those of 32 hardly do.
      mergedStoreLines: 6,
      storeMergeCycles: 96,
      // Assumed.
      setXorBits: [12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22],
      missQueue: 16,
      writesInFlight: 256,
    },
    // shared.cu and cold.cu, and corpus/idioms/constants.cu for the interval.
    constants: { bytes: 2 * KB, addressLatency: 11, missLatency: 66, missInterval: 33, coldLatency: 500 },
    // l1.cu, and launch.cu for the GPCs.
    network: { requestBytesPerCycle: 32, replyBytesPerCycle: 120, groups: 8 },
    l2: {
      // launch.cu
      bytes: 50 * KB * KB,
      slicesPerChannel: 2,
      // memory.cu: 80 slices serve 65 reads of up to 64 bytes a cycle, and half as many writes.
      latency: 275,
      farLatency: 185,
      portBytes: 64,
      bytesPerCycle: 52,
      writeCost: 2,
      // atomic.cu: 0.69 lanes a cycle on one address, 0.29 of floats, and 6.4 on 32 adjacent words.
      atomicCycles: 1.45,
      floatAtomicCycles: 3.45,
      atomicSectorCycles: 1.23,
      // replies.cu
      coalescedReads: 4,
      coalescingCycles: 50,
      // Assumed.
      ways: 16,
      mshrs: 512,
      filledByCopies: true,
    },
    dram: {
      // launch.cu. Of the 2619 MHz, memory.cu's streams get the use of 94.5%.
      channels: 40,
      clockMHz: 2475,
      bytesPerClock: 32,
      // atomic.cu: 256 adjacent words have the throughput of two slices.
      interleaveBytes: 512,
      // memory.cu: a miss fetches 64 bytes, 16 scattered ones are served a cycle, and a near one takes 550 cycles.
      burstBytes: 64,
      tRRD: 3,
      latency: 188,
      // Fitted to memory.cu's rate of scattered reads and of copies, and to its and sharing.cu's latency under load.
      queue: 256,
      tWTR: 30,
      tRTW: 15,
      rowBytes: 256,
      loadedLatency: 300,
      // sharing.cu: about one load in nine meets a pause of up to 450 cycles.
      tRFC: 560,
      tREFI: 4830,
      // Assumed: 14 ns each for tCL, tRCD and tRP, as in most DRAM.
      hashed: true,
      banks: 64,
      tCL: 35,
      tRCD: 35,
      tRP: 35,
      tRAS: 76,
      tWR: 40,
    },
  },
};

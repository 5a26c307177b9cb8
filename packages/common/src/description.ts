import { z } from "zod";
import { INSTRUCTION_CLASSES } from "./program.js";

/** A whole number of a GPU's description, with its meaning. */
export function wholeNumber(meaning: string, least = 1, most = 2 ** 30): z.ZodInt {
  return z.int().min(least).max(most).describe(meaning);
}

const MAX_QUANTUM = 256;
/** A scheduler keeps a unit's number in a byte. */
const MAX_UNITS = 256;

const instructionTiming = z.strictObject({
  unit: z.string().describe("The unit that runs it"),
  latency: wholeNumber("Cycles until a dependent instruction can issue"),
  interval: wholeNumber("Cycles until the unit takes another instruction", 0),
  slots: wholeNumber("Issue slots that it takes: the machine instructions that it stands for").default(1),
  blocks: z.boolean().optional().describe("Its warp issues nothing else until it is done"),
});
export type InstructionTiming = z.output<typeof instructionTiming>;

/** The keys of a GPU's description that the core reads. */
export const coreDescription = z.strictObject({
  sms: wholeNumber("Streaming multiprocessors", 1, 1024),
  clockMHz: z.number().positive().describe("The SM clock, which all cycles are counted in"),
  quantum: wholeNumber("Cycles that each SM runs before the others catch up", 1, MAX_QUANTUM),
  launchLatency: wholeNumber("Cycles from a launch to its first block", 0),
  dispatchInterval: z.number().min(0).describe("Cycles between two blocks leaving the dispatcher"),
  blockStartLatency: wholeNumber("Cycles from an SM having room for a block to its first instruction", 0),
  maxThreadsPerBlock: wholeNumber("Threads in a block, at most", 1, 1024),
  maxRegistersPerThread: wholeNumber("Registers that a thread may have; the rest are spilled", 8, 255),
  sm: z.strictObject({
    warps: wholeNumber("Warp slots", 1, 1024),
    blocks: wholeNumber("Block slots", 1, 1024),
    registers: wholeNumber("32-bit registers"),
    registerUnit: wholeNumber("A thread's registers are rounded up to a multiple of this"),
    sharedBytes: wholeNumber("Shared memory", 0),
    sharedUnit: wholeNumber("A block's shared memory is rounded up to a multiple of this"),
    sharedReserved: wholeNumber("Shared memory that the system adds to each block", 0),
    schedulers: wholeNumber("Warp schedulers; each issues one instruction a cycle", 1, 32),
    freesWarpsEarly: z
      .boolean()
      .default(false)
      .describe("A warp's slot and registers are free when it ends, not when its block does"),
    fmaOperands: wholeNumber("New registers that a multiply-add can read in one cycle", 1, 3).default(3),
    scoreboard: z.boolean().describe("False allows each warp only one instruction in flight"),
    independentThreads: z.boolean().describe("A diverged warp soon switches away from a path that spins"),
    divergenceLatency: wholeNumber("Cycles added to a branch at which a warp diverges", 0),
    barrierLatencyPerWarp: wholeNumber("Cycles added to a barrier for each warp that waits at it", 0),
    sharedLatency: wholeNumber("Cycles from a shared load without bank conflicts to its use"),
    sharedPassCycles: wholeNumber(
      "Cycles for which each pass through shared memory holds the load/store unit",
      0,
    ),
    sharedBytesPerLane: wholeNumber("The most that one pass gives a lane", 4).default(128),
    sharedConflictLatency: wholeNumber("Latency added by each further pass", 0),
  }),
  tensor: z
    .strictObject({
      rate: wholeNumber(
        "Multiply-adds of halves that a scheduler's tensor core does in a cycle. With 0, every mma takes the time of instructions.tensor",
        0,
      ).default(0),
      mostMHz: wholeNumber(
        "The highest core clock while a kernel with products runs, or 0 for any",
        0,
      ).default(0),
      doubleRate: wholeNumber("Those of doubles, or 0 for a quarter as many", 0).default(0),
      emulatedCycles: wholeNumber("The time of an mma on 4-bit integers, or of m8n8k4 on halves").default(32),
      asyncLatency: wholeNumber(
        "Cycles from a wgmma leaving the tensor core to the end of its wait",
        0,
      ).default(0),
      leastCycles: wholeNumber("The least for which a wgmma holds the tensor core", 0).default(0),
      queue: wholeNumber("Unfinished wgmmas at which the next one holds up its warp").default(8),
      registerShare: z
        .number()
        .min(0)
        .max(1)
        .default(0)
        .describe(
          "The share of a wgmma's arithmetic for which its accumulators take the register ports from other instructions",
        ),
    })
    .prefault({}),
  units: z
    .record(z.string(), z.enum(["scheduler", "sm"]))
    .refine((units) => Object.keys(units).length <= MAX_UNITS, `A GPU may have ${MAX_UNITS} units at most.`)
    .describe("The execution units, and whether each scheduler has its own or the SM shares one"),
  instructions: z.record(z.enum(INSTRUCTION_CLASSES), instructionTiming),
});
export type CoreDescription = z.output<typeof coreDescription>;

/** How many of an execution unit one SM has. */
export function copiesOfUnit({ units, sm }: CoreDescription, unit: string): number {
  return units[unit] === "sm" ? 1 : sm.schedulers;
}

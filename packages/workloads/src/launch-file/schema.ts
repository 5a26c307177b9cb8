import { z } from "@warplab/core";
import { CACHE_CONFIGS, FILLS, L2_PROMOTIONS, SWIZZLES, TENSOR_TYPES } from "@warplab/device";
import { ELEMENT_TYPES } from "../files/npy.js";
import { NARROW_TYPES } from "../narrow-floats.js";

const MOST_BUFFERS = 4096;
const MOST_MODULES = 1024;
const MOST_LAUNCHES = 100_000;

/** A function, so that runs of bundled workloads do not pay for building it. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the format's types are inferred from it
export function launchFileSchema() {
  const path = z.string().regex(/^[^\0]+$/, "Expected the path of a file.");
  const notNumber = 'Expected a number, a whole number in quotes, "NaN" or "Infinity".';
  const spelledNumber = z.string().regex(/^(-?\d{1,20}|NaN|-?Infinity)$/, notNumber);
  const scalar = z.union([z.number(), spelledNumber], notNumber);

  // Only the first fault is reported, and zod takes seconds to describe a million of them.
  const scalars = z.preprocess((list) => {
    const fault = Array.isArray(list) ? list.findIndex((item) => !z.validate(scalar, item)) : -1;
    return fault < 0 ? list : (list as unknown[]).slice(0, fault + 1);
  }, z.array(scalar));

  const rule = z.strictObject({
    start: z.number().optional().describe("With step: element i is start + i * step"),
    step: z.number().optional(),
    random: z.tuple([z.number(), z.number()]).optional().describe("With seed: uniform values in [low, high)"),
    seed: z.int().optional(),
  });
  const array = z.strictObject({
    file: path.optional().describe("A .npy file, flattened in C order"),
    type: z.enum([...ELEMENT_TYPES, ...NARROW_TYPES]).optional(),
    values: scalars.optional(),
    length: z.int().min(0).optional().describe("The number of elements"),
    fill: z
      .union(
        [z.number(), spelledNumber, rule],
        'Expected a number, { "start", "step" } or { "random", "seed" }.',
      )
      .optional()
      .describe("A constant, a sequence or random values. Zeros without it"),
  });
  // A buffer's name is also the name of its dump.
  const name = z.string().regex(/^[^/\\\0]+$/, "A name cannot be empty or hold a slash.");
  const arrays = z
    .record(name, array)
    .refine((all) => Object.keys(all).length <= MOST_BUFFERS, `The limit is ${MOST_BUFFERS} arrays.`);

  const notExtent = "Expected a whole number from 1 up, or a list of one to three of them.";
  const count = z.int(notExtent).min(1, notExtent);
  const extent = z.union([count, z.array(count).min(1, notExtent).max(3, notExtent)], notExtent);
  const typedValue = z.strictObject(
    Object.fromEntries(ELEMENT_TYPES.map((type) => [type, scalar.optional()])),
  );
  const within = z.strictObject({ buffer: z.string(), offset: z.int().min(0).describe("In bytes") });
  const sizes = z.array(z.int().min(0)).max(5);
  const tensorMap = z.strictObject({
    tensorMap: z
      .strictObject({
        buffer: z.string(),
        offset: z.int().min(0).optional().describe("In bytes"),
        type: z
          .enum([...TENSOR_TYPES, "s8", "s16", "e4m3", "e5m2"])
          .optional()
          .describe("By default the buffer's"),
        dims: sizes.describe("The array's sizes, innermost first"),
        strides: sizes
          .optional()
          .describe("In bytes, from the second dimension on. By default the array is dense"),
        box: sizes.describe("The sizes of what one copy moves"),
        elementStrides: sizes.optional(),
        swizzle: z.literal(SWIZZLES).optional().describe("In bytes"),
        l2Promotion: z.literal(L2_PROMOTIONS).optional().describe("In bytes"),
        fill: z.enum(FILLS).optional().describe("What a load gives outside the array"),
      })
      .describe("A CUtensorMap, from the arguments of cuTensorMapEncodeTiled"),
  });
  const field = z.union(
    [z.string(), typedValue, within, tensorMap],
    'Expected a buffer\'s name or a typed value such as { "f32": 2.5 }.',
  );
  const argument = z.union(
    [z.number(), z.string(), typedValue, within, tensorMap, z.array(field)],
    "Expected a number, a buffer's name, a typed value or a list of a struct's fields.",
  );
  const registers = z.int().min(1).max(255);
  const launch = z.strictObject({
    kernel: z.string(),
    grid: extent.describe("Blocks in the grid"),
    block: extent.describe("Threads in a block"),
    cluster: extent.optional().describe("Blocks in a cluster"),
    cooperative: z.boolean().optional().describe("All blocks run at once, and may wait for one another"),
    heapBytes: z.int().min(0).optional().describe("Room for malloc within kernels"),
    args: z.array(argument).optional(),
    sharedBytes: z.int().min(0).optional().describe("Dynamic shared memory"),
    carveOut: z
      .int()
      .min(0)
      .max(100)
      .optional()
      .describe("The preferred shared memory, as a percentage of the most"),
    cacheConfig: z.enum(CACHE_CONFIGS).optional().describe("The preference of cudaFuncSetCacheConfig"),
    stream: z.int().min(0).optional().describe("Launches of different streams may overlap"),
    maxRegisters: registers.optional().describe("A cap on a thread's registers; the rest are spilled"),
    stackBytes: z.int().min(0).optional().describe("CUDA's stack limit, for a kernel that recurses deeply"),
    independentTasks: z.boolean().optional().describe("Any thread may take any other's place in the grid"),
  });

  const expectation = z.strictObject({
    sha256: z
      .string()
      .regex(/^[0-9a-fA-F]{64}$/, "Expected 64 hexadecimal digits.")
      .optional()
      .describe("The hash of the buffer's little-endian bytes"),
    file: path.optional().describe("A .npy file of the right values"),
    rtol: z.number().min(0).optional().describe("Allows abs(got - want) <= atol + rtol * abs(want)"),
    atol: z.number().min(0).optional(),
    every: z.int().min(1).optional().describe("The file holds only elements 0, every, 2 * every…"),
  });

  return z
    .strictObject({
      $schema: z.string().optional(),
      description: z.string().optional(),
      ptx: z
        .union(
          [
            path,
            z
              .array(path)
              .min(1, "Give at least one module.")
              .max(MOST_MODULES, `The limit is ${MOST_MODULES} modules.`),
          ],
          "Expected the path of a file, or a list of them.",
        )
        .describe("A PTX module or a .cu file to compile, or a list of them"),
      buffers: arrays.optional().describe("Arrays in global memory"),
      symbols: arrays
        .optional()
        .describe("Arrays copied to the module's __constant__ and __device__ variables"),
      launches: z
        .array(launch)
        .min(1, "Give at least one launch.")
        .max(MOST_LAUNCHES, `The limit is ${MOST_LAUNCHES} launches.`)
        .describe("Run in order"),
      registers: z.record(z.string(), registers).optional().describe("By kernel, as ptxas -v reports them"),
      spills: z
        .record(z.string(), z.int().min(0))
        .optional()
        .describe("Bytes of spill stores by kernel, as ptxas -v reports them"),
      ptxasOptions: z.string().optional().describe("As in -maxrregcount=32 -dlcm=cg"),
      expect: z
        .record(z.string(), expectation)
        .optional()
        .describe("Contents of buffers after the last launch"),
    })
    .meta({ title: "warplab launch file" });
}

export type LaunchFileSpec = z.output<ReturnType<typeof launchFileSchema>>;
export type ArraySpec = NonNullable<LaunchFileSpec["buffers"]>[string];
export type LaunchSpec = LaunchFileSpec["launches"][number];
export type ExpectationSpec = NonNullable<LaunchFileSpec["expect"]>[string];

// Everything that a program does to the GPU comes down to these. A capture is a list of them.
import { z } from "@warplab/core";
import { CACHE_CONFIGS } from "@warplab/device";

const whole = z.int().min(0);
const stream = whole;
/** A copy without a stream keeps a mirror up to date. */
const route = { stream: stream.optional(), pinned: z.boolean().optional() };
const region = z.strictObject({ address: whole, width: z.int().min(1), rows: z.int().min(1), pitch: whole });
const dim3 = z.tuple([whole, whole, whole]).readonly();

function operation<Name extends string, Shape extends z.ZodRawShape>(
  name: Name,
  shape: Shape,
): z.ZodObject<{ op: z.ZodLiteral<Name> } & Shape> {
  return z.strictObject({ op: z.literal(name), ...shape });
}

export const operationSchema = z.discriminatedUnion("op", [
  /** Modules count from 0, in the order in which they are loaded. */
  operation("load", {
    file: z.string().regex(/^[\w.+-]+$/),
    registers: z.record(z.string(), whole).optional(),
    /** Bytes of spill stores, by kernel. */
    spills: z.record(z.string(), whole).optional(),
    ptxasOptions: z.string().optional(),
  }),
  operation("allocate", { name: z.string(), bytes: whole, address: whole }),
  operation("free", { address: whole }),
  /** Room at `place` for pinned memory that kernels know by `address`. It has `data` if one of them used it. */
  operation("place", {
    name: z.string(),
    address: whole,
    bytes: whole,
    place: whole,
    data: whole.optional(),
  }),
  operation("unplace", { address: whole }),
  operation("launch", {
    module: whole,
    kernel: z.string(),
    grid: dim3,
    block: dim3,
    cluster: dim3.optional(),
    cooperative: z.boolean().optional(),
    sharedBytes: whole,
    heapBytes: whole.optional(),
    stackBytes: whole.optional(),
    carveOut: whole.max(100).optional(),
    cacheConfig: z.enum(CACHE_CONFIGS).optional(),
    stream,
    /** Each argument's bytes, in hexadecimal. */
    args: z.array(z.string().regex(/^([0-9a-f]{2})*$/)),
  }),
  /** Without a stream, data moves at once and takes no time: that keeps managed memory up to date. */
  operation("upload", { to: region, ...route, data: whole }),
  /** The same while kernels are under way: only the bytes in which `data` differs from `before` are stored. */
  operation("patch", { to: region, before: whole, data: whole }),
  /** `into` is the place of the pinned memory that it goes to, if kernels use that too. */
  operation("download", { from: region, ...route, into: region.optional(), sha256: z.string() }),
  operation("copy", { to: region, from: region, stream }),
  operation("fill", { to: region, value: whole, size: z.int().min(1).max(4).optional(), stream }),
  /** Events count from 0, in the order in which they are recorded. */
  operation("record", { stream }),
  operation("wait", { event: whole, stream }),
  /** A stream waits for the host. Holds count from 0. */
  operation("hold", { stream }),
  operation("release", { hold: whole }),
  /** The GPU runs until one of the events has happened, or for so many seconds. */
  operation("run", { events: z.array(whole).readonly(), seconds: z.number().min(0).optional() }),
  /** The GPU runs all that it can. Version 1 also names the event that the program waited for. */
  operation("synchronize", { event: whole.optional() }),
]);

export type Operation = z.output<typeof operationSchema>;
export type OperationOf<Name extends Operation["op"]> = Extract<Operation, { op: Name }>;

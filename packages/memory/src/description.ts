import { LINE_BYTES, wholeNumber, z, type CoreDescription } from "@warplab/core/internal";

const GIB = 2 ** 30;
/** A message in flight keeps only the low bits of its cycle. */
const LONGEST = 2 ** 28;
const MOST_IN_FLIGHT = 2 ** 16;

function powerOfTwoBytes(meaning: string): z.ZodInt {
  return wholeNumber(meaning, LINE_BYTES).refine(
    (bytes) => (bytes & (bytes - 1)) === 0,
    "It must be a power of two.",
  );
}

/** The keys of a GPU's description that the memory system reads. Times are SM cycles unless they say otherwise. */
export const memoryDescription = z.strictObject({
  l1: z.strictObject({
    bytes: wholeNumber("Data cache of each SM; 0 for none", 0, GIB / 64),
    carveOuts: z
      .array(z.int().min(0))
      .max(64)
      .default([])
      .describe(
        "The sizes that shared memory can have, rising, where it is cut from the L1. `bytes` is what the first leaves",
      ),
    optInCarveOuts: z
      .array(z.int().min(0))
      .max(64)
      .default([])
      .describe(
        "Smaller sizes, rising, which only a kernel that asks for one gets. The L1 grows by the difference",
      ),
    ways: wholeNumber("Lines in a set", 1, 1024),
    sectored: z.boolean().describe("A miss fetches only the 32-byte sectors that were asked for"),
    coalescing: z
      .enum(["warp", "halfWarp"])
      .default("warp")
      .describe("halfWarp is the G80's rule: lanes that do not cover an aligned 64 bytes go one by one"),
    setXorBits: z
      .array(z.int().min(7).max(22))
      .max(16)
      .describe("Address bits that are XORed into the set index"),
    latency: wholeNumber("From a load that hits to its use"),
    linesPerCycle: wholeNumber("Lines of one instruction that it looks up in a cycle", 1, 32),
    banked: z.boolean().default(false).describe("Loads have bank conflicts, as in shared memory"),
    queue: wholeNumber("Instructions that can issue and wait while it is busy with another", 0, 64).default(
      0,
    ),
    mshrs: wholeNumber("Misses that can be in flight", 1, MOST_IN_FLIGHT),
    mergesPerMshr: wholeNumber("Requests that can wait on one miss", 1, 4096),
    missQueue: wholeNumber("Flits that can wait to enter the network"),
    mergedStoreLines: wholeNumber(
      "The most lines that a store may touch and still merge with others to the same line; 0 for never",
      0,
      32,
    ).default(0),
    storeMergeCycles: wholeNumber("For how long a store waits for others to join it", 0, 256).default(0),
    writesInFlight: wholeNumber("Stores that can be on their way to the L2", 1, MOST_IN_FLIGHT),
    writes: z
      .enum(["evict", "allocate"])
      .describe("What a global store, which always writes through, does to its line"),
    localWrites: z
      .enum(["back", "through"])
      .default("back")
      .describe(
        "Whether a local store stays in the L1 until its line is evicted, or is treated as a global one",
      ),
  }),
  constants: z
    .strictObject({
      bytes: wholeNumber("Constant cache of each SM; 0 if every load hits", 0, 2 ** 20).default(0),
      addressLatency: wholeNumber("What each further distinct address adds to a load's latency", 0).default(
        0,
      ),
      missLatency: wholeNumber("What a miss adds", 0).default(0),
      missInterval: wholeNumber("Cycles between two misses", 0).default(0),
      coldLatency: wholeNumber("What it adds on top if its 256 bytes have not been read before", 0).default(
        0,
      ),
    })
    .prefault({}),
  network: z.strictObject({
    requestBytesPerCycle: z.number().positive().describe("From each SM towards the L2"),
    replyBytesPerCycle: z.number().positive().describe("From the L2 into each SM"),
    groups: wholeNumber(
      "Groups of adjacent SMs that reach the L2 together, as a GPC does; 0 if each SM is alone",
      0,
      1024,
    ).default(0),
  }),
  l2: z.strictObject({
    bytes: wholeNumber("All slices together; 0 for none", 0, GIB),
    ways: wholeNumber("Lines in a set", 1, 1024),
    slicesPerChannel: wholeNumber("Slices in front of each DRAM channel", 1, 64),
    latency: wholeNumber(
      "From an L1 miss that hits here to its use, transfer and queueing aside",
      1,
      LONGEST,
    ),
    bytesPerCycle: z.number().positive().describe("Through each slice's data port, at the rated clocks"),
    portBytes: z.literal([32, 64, 128]).default(32).describe("The least that the port moves at once"),
    writeCost: wholeNumber("How many times as long as a read a write holds the port", 1, 16).default(1),
    fetchesFirst: z
      .boolean()
      .default(false)
      .describe("A load that misses goes to DRAM at once, and waits for the port when it has its data"),
    bypassSharesPort: z
      .boolean()
      .default(true)
      .describe("The port is also the way to the network, so a load that goes around the slice needs it too"),
    farLatency: wholeNumber(
      "Cycles to reach the other half of an L2 in two halves, and come back; 0 if it is one whole",
      0,
      LONGEST,
    ).default(0),
    coalescedReads: wholeNumber("The most reads from one group of SMs that share a reply", 1, 1024).default(
      1,
    ),
    coalescingCycles: wholeNumber("For how long after a read's turn others can join it", 0, LONGEST).default(
      0,
    ),
    mshrs: wholeNumber("Misses that each slice can have in flight", 1, MOST_IN_FLIGHT),
    atomicCycles: z
      .number()
      .min(0)
      .describe("How long an atomic holds its slice for each further lane on one word, at the rated clocks"),
    floatAtomicCycles: z
      .number()
      .min(0)
      .optional()
      .describe("The same for an atomic on floats, if that differs"),
    atomicSectorCycles: z
      .number()
      .min(0)
      .optional()
      .describe(
        "The same for each further sector, if that differs. Doubles and compare-and-swap then take twice as long",
      ),
    filledByCopies: z.boolean().describe("What the host copies to the GPU is left in the L2"),
  }),
  dram: z.strictObject({
    channels: wholeNumber("Independent channels", 1, 256),
    interleaveBytes: powerOfTwoBytes("Consecutive bytes that go to one channel"),
    hashed: z
      .boolean()
      .describe("Upper address bits scramble the channel, set and bank, so that strides spread out"),
    banks: wholeNumber("Banks in a channel", 1, 1024),
    rowBytes: powerOfTwoBytes("Bytes in a row"),
    clockMHz: z.number().positive().describe("The command clock, in which the timings below are counted"),
    bytesPerClock: z.number().positive().describe("Over each channel's data bus"),
    burstBytes: z.literal([32, 64, 128]).describe("The least that is read or written at once"),
    queue: wholeNumber("Requests that a channel's controller chooses from", 1, 4096),
    backlog: wholeNumber(
      "Requests that can wait in order for room in that queue, before a miss holds up its slice of the L2",
      0,
      4096,
    ).default(0),
    latency: wholeNumber(
      "SM cycles that a read takes on top of the timings below, at the rated clocks",
      0,
      LONGEST,
    ),
    loadedLatency: wholeNumber(
      "SM cycles that it takes beyond those, times the square of the share of time for which the bus has lately been busy",
      0,
      LONGEST,
    ).default(0),
    tCL: wholeNumber("From a read command to its data", 0, 2 ** 16),
    tRCD: wholeNumber("From opening a row to its first command", 0, 2 ** 16),
    tRP: wholeNumber("From closing a row to opening another in its bank", 0, 2 ** 16),
    tRAS: wholeNumber("From opening a row to closing it", 0, 2 ** 16),
    tRRD: wholeNumber("Between opening rows in two banks", 0, 2 ** 16),
    tWR: wholeNumber("From a write to closing its row", 0, 2 ** 16),
    tWTR: wholeNumber("Bus time lost between a write and a read", 0, 2 ** 16),
    tRTW: wholeNumber("Bus time lost between a read and a write", 0, 2 ** 16),
    tREFI: wholeNumber("Between two refreshes of a bank").default(1),
    tRFC: wholeNumber("How long a refresh holds its bank; 0 for none", 0, 2 ** 16).default(0),
  }),
});
export type MemoryDescription = z.output<typeof memoryDescription>;
export type Machine = CoreDescription & MemoryDescription;

/** What is wrong between the values of a description, if anything. */
export function memoryInconsistency({ l1, l2, dram, quantum }: Machine): string | undefined {
  const l1Set = l1.ways * LINE_BYTES;
  const l2Set = l2.ways * LINE_BYTES * l2.slicesPerChannel * dram.channels;
  if (l1.bytes % l1Set !== 0) return `l1.bytes must be a multiple of ${l1Set}, which is l1.ways lines.`;
  if (l1.coalescing === "halfWarp" && l1.bytes > 0) return 'l1.coalescing "halfWarp" needs l1.bytes to be 0.';
  if (l2.bytes > 0 && l2.bytes < l2Set)
    return `l2.bytes must be 0, or at least ${l2Set}: one set in each slice.`;
  if (dram.banks % l2.slicesPerChannel !== 0) return "dram.banks must be a multiple of l2.slicesPerChannel.";
  for (const key of ["carveOuts", "optInCarveOuts"] as const)
    if (l1[key].some((bytes, index) => bytes <= (l1[key][index - 1] ?? -1))) return `l1.${key} must rise.`;
  if (dram.tRFC >= dram.tREFI) return `dram.tRFC (${dram.tRFC}) must be below dram.tREFI (${dram.tREFI}).`;
  if (quantum > l2.latency)
    return `quantum (${quantum}) must not be above l2.latency (${l2.latency}). Lower it too.`;
  return undefined;
}

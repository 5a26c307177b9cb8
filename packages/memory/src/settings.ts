// The values of a description that compiled code reads. description.ts says what each means.
import { HintBit, SECTOR_BYTES } from "@warplab/core/internal";
import { Struct, countBits, type Arena, type Float, type Int, type Long } from "@warplab/structs";
import type { Machine } from "./description.js";
import { HalfWarps } from "./half-warps.js";
import { ALL_SECTORS } from "./sectors.js";
import { SetHash } from "./set-hash.js";

export class L1Settings extends Struct {
  readonly linesPerCycle: Int;
  readonly latency: Long;
  readonly l2Latency: Long;
  readonly missQueue: Long;
  readonly mergesPerMshr: Int;
  /** What a miss fetches whether or not it was asked for. */
  readonly alsoFetched: Int;
  readonly isBanked: boolean;
  readonly allocatesOnWrite: boolean;
  readonly keepsLocalWrites: boolean;
  readonly setHash: SetHash;
  readonly halfWarps: HalfWarps | undefined;

  constructor(arena: Arena, { l1, l2 }: Machine) {
    super(arena);
    this.linesPerCycle = l1.linesPerCycle;
    this.latency = l1.latency;
    this.l2Latency = l2.latency;
    this.missQueue = l1.missQueue;
    this.mergesPerMshr = l1.mergesPerMshr;
    this.alsoFetched = l1.sectored ? 0 : ALL_SECTORS;
    this.isBanked = l1.banked;
    this.allocatesOnWrite = l1.writes === "allocate";
    this.keepsLocalWrites = l1.localWrites === "back";
    this.setHash = new SetHash(arena, l1.setXorBits);
    this.halfWarps = l1.coalescing === "halfWarp" ? new HalfWarps(arena) : undefined;
  }
}

/** The aligned pieces of so many bytes that hold these sectors. */
function inWhole(bytes: 32 | 64 | 128, sectors: number): number {
  const pieces = { 32: [1, 2, 4, 8], 64: [0b0011, 0b1100], 128: [ALL_SECTORS] }[bytes];
  return pieces.reduce((all, piece) => (sectors & piece ? all | piece : all), 0);
}

export class L2Settings extends Struct {
  readonly writeCost: Int;
  readonly fetchesFirst: boolean;
  readonly bypassSharesPort: boolean;
  readonly farLatency: Long;
  /** How long a copy from the other half is taken to be on its way: as long as a read from DRAM. */
  copyLatency: Long = 0;
  atomicCycles: Float = 0;
  floatAtomicCycles: Float = 0;
  sectorCycles: Float = 0;
  /** What a heavy atomic takes more for each sector, and the least that any request takes. */
  heavyCycles: Float = 0;
  turnCycles: Float = 0;
  /** For each mask of sectors: the mask of the whole bursts that hold them, and how many sectors' time it takes at the port. */
  readonly bursts = this.arena.ints(ALL_SECTORS + 1);
  readonly portSectors = this.arena.ints(ALL_SECTORS + 1);
  /** By a hint's prefetch size and, in the bits below, the sectors that missed: those to fetch. */
  readonly widened = this.arena.ints(4 << HintBit.PrefetchSize);

  constructor(arena: Arena, machine: Machine) {
    super(arena);
    const { l2, dram } = machine;
    this.writeCost = l2.writeCost;
    this.fetchesFirst = l2.fetchesFirst;
    this.bypassSharesPort = l2.bypassSharesPort && l2.bytes > 0;
    this.farLatency = l2.farLatency;
    this.setPace(machine, 1);
    const unit = l2.portBytes / SECTOR_BYTES;
    for (let sectors = 0; sectors <= ALL_SECTORS; sectors++) {
      this.bursts[sectors] = inWhole(dram.burstBytes, sectors);
      for (const [size, bytes] of ([32, 64, 128, 128] as const).entries())
        this.widened[(size << HintBit.PrefetchSize) | sectors] = inWhole(bytes, sectors);
      this.portSectors[sectors] = unit * Math.ceil(countBits(sectors) / unit);
    }
  }

  setPace({ l2, dram }: Machine, pace: number): void {
    this.copyLatency = l2.farLatency + Math.round(dram.latency * pace);
    this.atomicCycles = l2.atomicCycles * pace;
    this.floatAtomicCycles = (l2.floatAtomicCycles ?? l2.atomicCycles) * pace;
    const eachSector = l2.atomicSectorCycles ?? l2.atomicCycles + SECTOR_BYTES / l2.bytesPerCycle;
    this.sectorCycles = eachSector * pace;
    this.heavyCycles = (l2.atomicSectorCycles ?? 0) * pace;
    this.turnCycles = (l2.portBytes / l2.bytesPerCycle) * pace;
  }
}

export class DramSettings extends Struct {
  readonly queue!: Int;
  readonly backlog!: Int;
  readonly tCL!: Long;
  readonly tRCD!: Long;
  readonly tRP!: Long;
  readonly tRAS!: Long;
  readonly tRRD!: Long;
  readonly tWR!: Long;
  readonly tWTR!: Long;
  readonly tRTW!: Long;
  readonly tREFI!: Long;
  readonly tRFC!: Long;
  readonly latency!: Long;
  readonly loadedLatency!: Long;

  constructor(arena: Arena, { dram }: Machine) {
    super(arena);
    Object.assign(this, dram);
  }
}

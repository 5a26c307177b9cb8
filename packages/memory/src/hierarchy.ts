import {
  LINE_BYTES,
  mean,
  SECTOR_BYTES,
  share,
  type AccessInFlight,
  type Clocks,
  type MemoryHooks,
  type MemoryPort,
  type MemorySystem,
  type Requester,
  type Tally,
} from "@warplab/core/internal";
import { Region, type Arena } from "@warplab/structs";
import { AddressMap } from "./address-map.js";
import { Calendar, DAYS } from "./calendar.js";
import { ConstantPieces } from "./constant-cache.js";
import { Counts } from "./counts.js";
import { Crossbar } from "./crossbar.js";
import type { Machine } from "./description.js";
import { Channel } from "./dram.js";
import type { Fabric } from "./fabric.js";
import { L1 } from "./l1.js";
import { Slice } from "./l2.js";
import { Post } from "./post.js";
import { Messages } from "./messages.js";
import { Holds } from "./policies/holds.js";
import type { L1Side } from "./policies/l1-side.js";
import { L2Side } from "./policies/l2-side.js";
import { Locations } from "./policies/locations.js";
import { Ports } from "./policies/ports.js";
import { Routes } from "./policies/routes.js";
import { DramSettings, L1Settings, L2Settings } from "./settings.js";

/** A GPU with more is taken not to fit the host's cache. */
const SMALL_L2_BYTES = 2 ** 21;

/** The SMs' L1s, the slices of the L2 and the DRAM channels, and the crossbar that carries messages between them. */
export class MemoryHierarchy implements MemorySystem {
  readonly holds: Holds;
  private readonly fabric: Fabric;
  private readonly l1s: L1[] = [];
  private readonly slices: readonly Slice[];
  private readonly channels: readonly Channel[];
  private readonly crossbar: Crossbar;
  /** The L2's ports and DRAM take so many times the SM cycles that the machine gives them. */
  private pace = 1;

  /**
   * @param machine With the clocks at which its counts of cycles hold. `setClocks` gives those that it runs at.
   * @param isCold Empty the L2 before each launch, as well as the L1s.
   */
  constructor(
    arena: Arena,
    machine: Machine,
    hooks: MemoryHooks,
    private readonly isCold: boolean,
  ) {
    const { l1, l2, dram } = machine;
    const { locate, tagsPerLine = () => 1 } = hooks.gpu;
    this.holds = new Holds(2 * machine.quantum);
    const ports = new Ports(arena);
    const isLarge = l2.bytes > SMALL_L2_BYTES;
    const reach = isLarge ? 0 : DAYS - machine.quantum;
    this.fabric = {
      arena,
      region: new Region(arena),
      machine,
      l1: new L1Settings(arena, machine),
      l2: new L2Settings(arena, machine),
      dram: new DramSettings(arena, machine),
      hooks,
      messages: new Messages(arena),
      isLarge,
      requests: new Post(arena, new Calendar(arena), reach),
      replies: new Post(arena, new Calendar(arena), reach),
      routes: new Routes(arena, dram.channels),
      map: new AddressMap(arena, machine),
      counts: new Counts(arena),
      ports,
      constants: new ConstantPieces(arena, machine.constants.coldLatency),
      holds: this.holds,
      tagsPerSet: { l1: l1.ways * tagsPerLine("l1"), l2: l2.ways * tagsPerLine("l2") },
    };
    const { map } = (ports.fabric = this.fabric);
    if (locate) map.obey(new Locations(map, locate, ports.requestClock));
    this.channels = Array.from({ length: dram.channels }, (_, id) => new Channel(id, this.fabric));
    this.slices = Array.from(
      { length: dram.channels * l2.slicesPerChannel },
      (_, id) => new Slice(id, this.fabric, this.channels[id % dram.channels]),
    );
    this.crossbar = ports.crossbar = new Crossbar(this.fabric, this.slices, this.channels);
    this.slices.forEach((slice, id) => L2Side.attach(id, slice, this.fabric));
  }

  connect(sm: number, requester: Requester): MemoryPort {
    const l1 = (this.l1s[sm] = new L1(sm, this.fabric, requester));
    this.crossbar.connect(sm, l1);
    this.fabric.ports.addL1(sm, l1);
    return l1;
  }

  transfer(access: AccessInFlight, firstLine: number): void {
    this.l1s[access.sm].side.transfer(access, firstLine);
  }

  /** An SM's way into the memory system, for its copy engine. */
  sideOf(sm: number): L1Side {
    return this.l1s[sm].side;
  }

  advance(start: number, end: number): void {
    this.crossbar.advance(start, end);
  }

  deliver(): void {
    this.crossbar.deliver();
  }

  nextEventAt(): number {
    return this.crossbar.nextEventAt();
  }

  prepare(l1Bytes: number): void {
    const sets = Math.max(1, Math.floor(l1Bytes / LINE_BYTES / this.fabric.machine.l1.ways));
    for (const l1 of this.l1s) l1.clear(sets);
    if (this.isCold) for (const cache of [...this.slices, this.fabric.constants]) cache.clear();
  }

  /** The host has copied these bytes to the GPU. */
  copiedFromHost(address: number, bytes: number): void {
    const { machine, tagsPerSet } = this.fabric;
    const { l2 } = machine;
    if (!l2.filledByCopies || this.isCold) return;
    const end = Math.ceil((address + bytes) / LINE_BYTES);
    // Anything before the last cacheful would be evicted again.
    this.crossbar.preload(
      Math.max(
        Math.floor(address / LINE_BYTES),
        end - Math.ceil(l2.bytes / LINE_BYTES) * (tagsPerSet.l2 / l2.ways),
      ),
      end,
    );
  }

  setClocks({ coreMHz, memoryMHz }: Clocks, now: number): void {
    const { machine, l2 } = this.fabric;
    const pace = coreMHz / machine.clockMHz / (memoryMHz / machine.dram.clockMHz);
    if (pace === this.pace) return;
    this.pace = pace;
    l2.setPace(machine, pace);
    for (const slice of this.slices) slice.setPace(pace);
    for (const channel of this.channels) channel.setPace(pace, now);
  }

  /** The prefetched lines that a cache still holds unused. A report counts them as wasted. */
  unusedPrefetches(level: "l1" | "l2"): number {
    return (level === "l1" ? this.l1s : this.slices).reduce((sum, { tags }) => sum + tags.countUnused(), 0);
  }

  /** @param withLinks False leaves out how busy the network and the L2 were, which takes longest to gather. */
  report(stats: Tally, cycles: number, withLinks = true): void {
    const {
      l1s,
      slices,
      channels,
      fabric: { counts },
    } = this;
    counts.l1.report("l1", stats);
    stats["l1.stallCycles"] = counts.l1StallCycles;
    stats["memory.meanLatency"] = mean(counts.replyCycles, counts.replies);
    stats["memory.replyGap"] = mean(counts.replyGapCycles, counts.loadsWithGaps);
    stats["network.bytes"] = counts.networkSectors * SECTOR_BYTES;
    counts.l2.report("l2", stats);
    stats["l2.queueCycles"] = counts.l2QueueCycles;
    stats["l2.crossings"] = counts.l2Crossings;
    if (this.fabric.machine.l2.coalescedReads > 1) stats["l2.coalesced"] = counts.l2Coalesced;
    stats["dram.reads"] = counts.dramReads;
    stats["dram.writes"] = counts.dramWrites;
    stats["dram.bytesRead"] = counts.dramSectorsRead * SECTOR_BYTES;
    stats["dram.bytesWritten"] = counts.dramSectorsWritten * SECTOR_BYTES;
    stats["dram.rowHits"] = counts.rowHits;
    stats["dram.activations"] = counts.activations;
    stats["dram.rowHitRate"] = share(counts.rowHits, counts.dramReads + counts.dramWrites);

    const links = withLinks && {
      "network.requests": l1s.map(({ outbound }) => outbound),
      "network.replies": l1s.map(({ inbound }) => inbound),
      l2: slices.map(({ port }) => port),
    };
    for (const [name, copies] of Object.entries({ ...links, dram: channels })) {
      const busy = copies.map(({ busyCycles }) => busyCycles);
      const total = busy.reduce((sum, each) => sum + each, 0);
      stats[`${name}.utilization`] = share(total, cycles * busy.length);
      stats[`${name}.peakUtilization`] = share(busy, cycles);
    }
  }
}

import { BYTES_WORTH_A_MISS, NEVER, Struct, Structs, type Int, type Long, type Region } from "@warplab/core";
import type { AddressMap } from "./address-map.js";
import type { Calendar } from "./calendar.js";
import type { Channel } from "./dram.js";
import type { Fabric } from "./fabric.js";
import type { L1 } from "./l1.js";
import type { Slice } from "./l2.js";
import type { Mailbag } from "./mailbag.js";
import type { Message } from "./messages.js";

/** The tags of an L2 up to this size stay in the host's cache. */
const CACHED_L2_BYTES = 2 ** 21;
const WARMED_REQUESTS = 64;

/** Carries requests to the L2's slices and replies to the L1s, in order of cycle. */
export class Crossbar extends Struct {
  private now: Long = 0;
  /** An L1 may have been waiting for one of the last quantum's replies. */
  private hasReplied = false;
  private readonly requests: Mailbag;
  private readonly calendar: Calendar;
  private readonly l1s: Structs<L1>;
  private readonly region: Region;
  private readonly stretch: Long;
  private readonly isLarge: boolean;
  private readonly sms: Int;
  private readonly map: AddressMap;
  private readonly slices: Structs<Slice>;
  /**
   * In an L2 of two halves, each has half of the channels and every other SM. A request for a line of the other half
   * first meets the slice opposite that line's, which keeps copies. This is that slice, by `4 * slice + half`.
   */
  private readonly opposites: Structs<Slice | undefined>;
  private readonly channels: Structs<Channel>;
  private readonly channelCount: Int;

  constructor(
    { arena, machine, requests, calendar, map, region }: Fabric,
    slices: readonly Slice[],
    channels: readonly Channel[],
  ) {
    super(arena);
    this.requests = requests;
    this.region = region;
    this.calendar = calendar;
    this.stretch = machine.l2.farLatency || machine.quantum;
    this.isLarge = machine.l2.bytes > CACHED_L2_BYTES;
    this.sms = machine.sms;
    this.l1s = new Structs(arena, machine.sms);
    this.map = map;
    this.slices = Structs.of(arena, slices);
    this.channels = Structs.of(arena, channels);
    this.channelCount = channels.length;
    this.opposites = new Structs(arena, 4 * slices.length);
    const half = channels.length >> 1;
    if (machine.l2.farLatency === 0 || half === 0) return;
    for (const slice of slices.keys()) {
      if (slice % channels.length < half) this.opposites.set(4 * slice + 1, slices[slice + half]);
      else this.opposites.set(4 * slice, slices[slice - half]);
    }
  }

  /** @wasm */
  advance(end: Long): void {
    this.serveRequests(end);
    for (let id = 0; id < this.channelCount; id++) this.channels.get(id).advance(end - 1);
    this.now = end;
  }

  connect(sm: number, l1: L1): void {
    this.l1s.set(sm, l1);
  }

  /** @wasm */
  deliver(): void {
    this.hasReplied = false;
    for (let sm = 0; sm < this.sms; sm++) if (this.l1s.get(sm).takeReplies(this.now)) this.hasReplied = true;
  }

  /** @wasm */
  nextEventAt(): Long {
    const { now } = this;
    if (this.hasReplied) return now;
    let next = NEVER;
    for (let id = 0; id < this.channelCount; id++) next = Math.min(next, this.channels.get(id).nextEventAt());
    for (let sm = 0; sm < this.sms; sm++) next = Math.min(next, this.l1s.get(sm).inbox.earliest);
    return Math.min(next, this.requests.earliest);
  }

  /**
   * Leaves the lines from `first` up to `end` in the L2.
   * @wasm
   */
  preload(first: Int, end: Int): void {
    const { map } = this;
    for (let line = first; line < end; line++) {
      map.locate(line);
      this.slices.get(map.slice).preload(line, map.sliceLine, this.now);
    }
  }

  private serveRequests(end: Long): void {
    const { requests, calendar } = this;
    const { earliest, length } = requests;
    if (earliest >= end) return;
    requests.takeDue(end, calendar);
    if (this.isLarge && (length - requests.length) * BYTES_WORTH_A_MISS > this.region.bytes)
      this.region.warm();
    // A request that is sent on reaches the other half in a later stretch.
    for (let from = earliest; from < end; from += this.stretch) {
      let request = calendar.take(from, Math.min(from + this.stretch, end));
      let cold = this.isLarge ? request : undefined;
      while (request !== undefined) {
        if (request === cold) cold = this.warmSets(request);
        const { next, cycle }: Message = request;
        const opposite = this.oppositeFor(request);
        if (opposite === undefined) this.slices.get(request.slice).receive(request, cycle);
        else this.sendOn(request, opposite.receiveForeign(request, cycle), end);
        request = next;
      }
    }
  }

  private oppositeFor(request: Message): Slice | undefined {
    return this.opposites.get(4 * request.slice + request.half);
  }

  private sendOn(request: Message, cycle: Long, end: Long): void {
    if (cycle < end) this.calendar.add(request, cycle);
    else if (cycle !== NEVER) this.requests.add(request, cycle);
  }

  /** Warms the tags of a batch of requests, and returns the request after it. */
  private warmSets(first: Message): Message | undefined {
    let request: Message | undefined = first;
    for (let left = WARMED_REQUESTS; left > 0 && request !== undefined; left--, request = request.next) {
      const opposite = this.oppositeFor(request);
      const home = this.slices.get(request.slice);
      (opposite === undefined ? home : opposite).warm(request);
    }
    return request;
  }
}

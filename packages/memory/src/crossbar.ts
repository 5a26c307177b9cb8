import {
  BYTES_WORTH_A_MISS,
  NEVER,
  Struct,
  Structs,
  type Int,
  type Long,
  type Region,
} from "@warplab/structs";
import { NO_SLICE, type AddressMap } from "./address-map.js";
import type { Channel } from "./dram.js";
import type { Fabric } from "./fabric.js";
import { deliver, type L1 } from "./l1.js";
import type { Slice } from "./l2.js";
import type { Message } from "./messages.js";
import type { Ports } from "./policies/ports.js";
import type { Post } from "./post.js";

const PREFETCHED_REQUESTS = 64;

/** Carries requests to the L2's slices and replies to the L1s, in order of cycle. */
export class Crossbar extends Struct {
  /** The end of the quantum that it last caught up with. */
  private end: Long = 0;
  /** An L1 may have been waiting for one of that quantum's replies. */
  private hasReplied = false;
  private readonly requests: Post;
  private readonly replies: Post | undefined;
  private readonly isLarge: boolean;
  private readonly region: Region;
  private readonly map: AddressMap;
  private readonly ports: Ports;
  readonly l1s: Structs<L1>;
  private readonly sms: Int;
  private readonly slices: Structs<Slice>;
  /**
   * In an L2 of two halves, each has half of the channels and every other group of SMs. A request for a line of the other half
   * first meets the slice opposite that line's, which keeps copies. This is that slice, by `4 * slice + half`.
   */
  private readonly opposites: Structs<Slice | undefined>;
  /** A request that is sent on takes at least so long to reach the other half. */
  private readonly stretch: Long;
  private readonly channels: Structs<Channel>;
  private readonly channelCount: Int;

  constructor(fabric: Fabric, slices: readonly Slice[], channels: readonly Channel[]) {
    const { arena, machine } = fabric;
    super(arena);
    this.requests = fabric.requests;
    this.replies = fabric.isLarge ? undefined : fabric.replies;
    this.isLarge = fabric.isLarge;
    this.region = fabric.region;
    this.map = fabric.map;
    this.ports = fabric.ports;
    this.l1s = new Structs(arena, machine.sms);
    this.sms = machine.sms;
    this.slices = Structs.of(arena, slices);
    this.opposites = new Structs(arena, 4 * slices.length);
    this.stretch = machine.l2.farLatency || machine.quantum;
    this.channels = Structs.of(arena, channels);
    this.channelCount = channels.length;
    const half = channels.length >> 1;
    if (machine.l2.farLatency === 0 || half === 0) return;
    for (const slice of slices.keys()) {
      if (slice % channels.length < half) this.opposites.set(4 * slice + 1, slices[slice + half]);
      else this.opposites.set(4 * slice, slices[slice - half]);
    }
  }

  connect(sm: number, l1: L1): void {
    this.l1s.set(sm, l1);
  }

  /** A slice, and the one that keeps copies of its lines, if any does. */
  slicesHolding(slice: number): Slice[] {
    const opposite = this.opposites.get(4 * slice) ?? this.opposites.get(4 * slice + 1);
    return [this.slices.get(slice), ...(opposite ? [opposite] : [])];
  }

  /** @wasm */
  advance(start: Long, end: Long): void {
    const { replies, ports } = this;
    const clock = ports.requestClock;
    this.end = end;
    if (replies !== undefined) replies.sortUntil(end);
    clock.start(start);
    this.serveRequests(start, end);
    for (let id = 0; id < this.channelCount; id++) this.channels.get(id).advance(end - 1);
    clock.stop(end);
    this.hasReplied = replies !== undefined && deliver(replies, start, end);
    if (ports.stopsReplies && ports.passReplies(start, end)) this.hasReplied = true;
  }

  /**
   * Hands on a request that has been through its port.
   * @wasm
   */
  pass(request: Message, now: Long): void {
    this.handOver(request, now);
  }

  /** @wasm */
  deliver(): void {
    if (!this.isLarge) return;
    for (let sm = 0; sm < this.sms; sm++) if (this.l1s.get(sm).takeReplies(this.end)) this.hasReplied = true;
  }

  /** @wasm */
  nextEventAt(): Long {
    const { end, replies } = this;
    if (this.hasReplied) return end;
    let next = Math.min(this.requests.nextAt(end), Math.max(this.ports.timerAt, end));
    for (let id = 0; id < this.channelCount; id++) next = Math.min(next, this.channels.get(id).nextEventAt());
    if (replies !== undefined) return Math.min(next, replies.nextAt(end));
    for (let sm = 0; sm < this.sms; sm++) next = Math.min(next, this.l1s.get(sm).replies.nextAt(end));
    return next;
  }

  /**
   * Leaves the lines from `first` up to `end` in the L2.
   * @wasm
   */
  preload(first: Int, end: Int): void {
    const { map } = this;
    for (let line = first; line < end; line++) {
      map.locate(line, undefined);
      if (map.slice !== NO_SLICE) this.slices.get(map.slice).preload(line, map.sliceLine, this.end);
    }
  }

  private serveRequests(start: Long, end: Long): void {
    const { requests, ports } = this;
    const { waiting } = requests;
    const clock = ports.requestClock;
    if (!requests.sortUntil(end) && clock.timerAt >= end) return;
    if (this.isLarge && (waiting - requests.waiting) * BYTES_WORTH_A_MISS > this.region.bytes)
      this.region.prefetch();
    for (let from = start; from < end; from += this.stretch) {
      const to = Math.min(from + this.stretch, end);
      let request = requests.calendar.take(from, to);
      let cold = this.isLarge ? request : undefined;
      while (request !== undefined) {
        if (request === cold) cold = this.prefetchSets(request);
        const { next, cycle }: Message = request;
        clock.moveTo(cycle);
        if (ports.stopsRequests) ports.takeRequest(request, this.firstSliceFor(request));
        else this.handOver(request, cycle);
        request = next;
      }
      clock.fireBefore(to);
    }
  }

  /** @inline */
  private handOver(request: Message, now: Long): void {
    const opposite = this.oppositeFor(request);
    if (opposite === undefined) this.slices.get(request.slice).receive(request, now);
    else this.sendAcross(request, opposite, now);
  }

  private firstSliceFor(request: Message): Slice {
    const opposite = this.oppositeFor(request);
    const home = this.slices.get(request.slice);
    return opposite === undefined ? home : opposite;
  }

  private oppositeFor(request: Message): Slice | undefined {
    return this.opposites.get(4 * request.slice + request.half);
  }

  /** @apart */
  private sendAcross(request: Message, opposite: Slice, now: Long): void {
    const arrivesAt = opposite.receiveForeign(request, now);
    if (arrivesAt !== NEVER) this.requests.add(request, arrivesAt);
  }

  /**
   * Prefetches the tags of a batch of requests, and returns the request after it.
   * @apart
   */
  private prefetchSets(first: Message): Message | undefined {
    let request: Message | undefined = first;
    for (let left = PREFETCHED_REQUESTS; left > 0 && request !== undefined; left--, request = request.next)
      this.firstSliceFor(request).prefetch(request);
    return request;
  }
}

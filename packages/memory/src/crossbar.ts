import { NEVER, Struct, Structs, type Int, type Long } from "@warplab/core";
import type { AddressMap } from "./address-map.js";
import type { Calendar } from "./calendar.js";
import type { Channel } from "./dram.js";
import type { Fabric } from "./fabric.js";
import type { Slice } from "./l2.js";
import type { Message } from "./messages.js";

/** Carries requests to the L2's slices and replies to the L1s, in order of cycle. */
export class Crossbar extends Struct {
  private now: Long = 0;
  /** An L1 may have been waiting for one of the last quantum's replies. */
  private hasReplied = false;
  private readonly requests: Calendar;
  private readonly replies: Calendar;
  private readonly map: AddressMap;
  private readonly slices: Structs<Slice>;
  /**
   * In an L2 of two halves, each has half of the channels and every other SM. A request for a line of the other half
   * first meets the slice opposite that line's, which keeps copies. This is that slice, by `2 * slice + half`.
   */
  private readonly opposites: Structs<Slice | undefined>;
  private readonly channels: Structs<Channel>;
  private readonly channelCount: Int;

  constructor(
    { arena, machine, requests, replies, map }: Fabric,
    slices: readonly Slice[],
    channels: readonly Channel[],
  ) {
    super(arena);
    this.requests = requests;
    this.replies = replies;
    this.map = map;
    this.slices = Structs.of(arena, slices);
    this.channels = Structs.of(arena, channels);
    this.channelCount = channels.length;
    this.opposites = new Structs(arena, 2 * slices.length);
    const half = channels.length >> 1;
    if (machine.l2.farLatency === 0 || half === 0) return;
    for (const slice of slices.keys()) {
      if (slice % channels.length < half) this.opposites.set(2 * slice + 1, slices[slice + half]);
      else this.opposites.set(2 * slice, slices[slice - half]);
    }
  }

  /** @wasm */
  advance(start: Long, end: Long): void {
    this.serveRequests(start, end);
    for (let id = 0; id < this.channelCount; id++) this.channels.get(id).advance(end - 1);
    this.deliverReplies(start, end);
    this.now = end;
  }

  /** @wasm */
  nextEventAt(): Long {
    const { now } = this;
    if (this.hasReplied) return now;
    let next = NEVER;
    for (let id = 0; id < this.channelCount; id++) next = Math.min(next, this.channels.get(id).nextEventAt());
    return Math.min(next, Math.min(this.requests.nextAt(now), this.replies.nextAt(now)));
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

  private serveRequests(start: Long, end: Long): void {
    const { requests } = this;
    for (let cycle = requests.nextDay(start, end); cycle < end; cycle = requests.nextDay(cycle + 1, end)) {
      for (let request = requests.takeDue(cycle); request !== undefined;) {
        const next: Message | undefined = request.next;
        const opposite = this.opposites.get(2 * request.slice + (request.access.sm & 1));
        if (opposite === undefined || request.hasCrossed)
          this.slices.get(request.slice).receive(request, cycle);
        else opposite.receiveForeign(request, cycle);
        request = next;
      }
    }
  }

  private deliverReplies(start: Long, end: Long): void {
    const { replies } = this;
    const before = replies.count;
    for (let cycle = replies.nextDay(start, end); cycle < end; cycle = replies.nextDay(cycle + 1, end)) {
      for (let reply = replies.takeDue(cycle); reply !== undefined;) {
        const next: Message | undefined = reply.next;
        reply.sender.receive(reply, cycle);
        reply = next;
      }
    }
    this.hasReplied = replies.count !== before;
  }
}

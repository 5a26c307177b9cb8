// An SM's L1 data cache, with its MSHRs and its two ends of the network.
// Replies are known a quantum before they arrive, so the cache needs no events: it works through an access at once,
// keeping a clock of its own, and where it must stall it moves that clock on to the reply that ends the stall.
import {
  Intent,
  LINE_BYTES,
  LOCAL_LINES,
  MemoryPort,
  NOT_KNOWN,
  type AccessInFlight,
  type Requester,
  type Unit,
} from "@warplab/core/internal";
import { countBits, Longs, type Int, type Long } from "@warplab/structs";
import type { AddressMap } from "./address-map.js";
import { Backlog } from "./backlog.js";
import { bankPasses } from "./bank-passes.js";
import { ConstantCache } from "./constant-cache.js";
import type { CacheCounts, Counts } from "./counts.js";
import { Credits } from "./credits.js";
import type { Fabric } from "./fabric.js";
import { L1Hints } from "./l1-hints.js";
import { Link } from "./link.js";
import { Post } from "./post.js";
import { carriesData, Command, isWrite, NO_TAG, type Message, type Messages } from "./messages.js";
import { L1Side } from "./policies/l1-side.js";
import type { Routes } from "./policies/routes.js";
import { ALL_SECTORS } from "./sectors.js";
import type { L1Settings } from "./settings.js";
import { StoreBuffer } from "./store-buffer.js";
import { State, Tags } from "./tags.js";

/**
 * Hands each L1 its replies of these cycles, and says whether there were any.
 * @apart
 */
export function deliver(replies: Post, start: Long, end: Long): boolean {
  const first = replies.calendar.take(start, end);
  for (let reply = first; reply !== undefined;) {
    const next: Message | undefined = reply.next;
    reply.sender.receive(reply);
    reply = next;
  }
  return first !== undefined;
}

export class L1 extends MemoryPort {
  /** How many lookups its clock's cycle has had. */
  private lookups: Int = 0;
  /** The cycle of the next lookup. */
  clock: Long = 0;
  private quantumEnd: Long = 0;
  readonly backlog = new Backlog(this.arena);
  readonly replies: Post;
  private readonly hasOwnPost: boolean;
  readonly outbound: Link;
  readonly inbound: Link;
  readonly tags: Tags;
  readonly mshrs: Credits;
  private readonly writes: Credits;
  private readonly config: L1Settings;
  private readonly messages: Messages;
  private readonly requests: Post;
  readonly group: Int;
  private readonly half: Int;
  private readonly map: AddressMap;
  private readonly counts: Counts;
  readonly seen: CacheCounts;
  private readonly routes: Routes | undefined;
  /** When each of the last few accesses left the queue, as a ring. */
  private readonly leftAt: Longs;
  private readonly ringSize: Int;
  private nextLeft: Int = 0;
  /** The unit that it holds while its queue is full. */
  unit: Unit;
  readonly side: L1Side;
  private readonly constants: ConstantCache;
  private readonly storeBuffer: StoreBuffer;
  private readonly hinted: L1Hints;
  /** Policies hold or order its requests. */
  hasStop = false;

  constructor(sm: number, fabric: Fabric, requester: Requester) {
    const { arena } = requester.unit;
    const { machine, counts, routes } = fabric;
    const { l1, network } = machine;
    super(arena);
    this.outbound = new Link(arena, network.requestBytesPerCycle);
    this.inbound = new Link(arena, network.replyBytesPerCycle);
    this.ringSize = l1.queue + 1;
    this.leftAt = new Longs(arena, this.ringSize);
    this.tags = new Tags(arena, l1.bytes / LINE_BYTES / l1.ways, fabric.tagsPerSet.l1);
    this.unit = requester.unit;
    this.mshrs = new Credits(arena, l1.mshrs, fabric.arena);
    this.writes = new Credits(arena, l1.writesInFlight, fabric.arena);
    this.config = fabric.l1;
    this.messages = fabric.messages;
    this.requests = fabric.requests;
    this.hasOwnPost = fabric.isLarge;
    this.replies = fabric.isLarge ? new Post(arena, fabric.replies.calendar, 0) : fabric.replies;
    this.group = Math.floor((sm * (network.groups || machine.sms)) / machine.sms);
    this.half = this.group & 1;
    this.map = fabric.map;
    this.counts = counts;
    this.seen = counts.l1;
    this.routes = routes.isKept ? routes : undefined;
    this.constants = new ConstantCache(arena, machine, fabric.constants);
    this.storeBuffer = new StoreBuffer(arena, l1.mergedStoreLines, l1.storeMergeCycles);
    this.hinted = new L1Hints(this, l1.ways);
    this.side = new L1Side(this, requester, l1.linesPerCycle);
    this.side.attach(sm, fabric);
  }

  /** The first cycle in which it might look up another line. */
  get freeAt(): Long {
    return this.backlog.count === 0 ? this.clock : Math.max(this.clock, this.quantumEnd);
  }

  /** Empties it, and gives it so many sets. Nothing may be in flight. */
  clear(sets: number): void {
    const { tags } = this;
    this.constants.clear();
    tags.clear();
    if (tags.sets > 0) tags.useSets(sets);
  }

  send(access: AccessInFlight, lines: Int32Array, offset: Int, now: Long): void {
    const { config } = this;
    let end = offset + 2 * access.lineCount;
    if (config.halfWarps !== undefined) {
      end = config.halfWarps.split(access, lines, offset, end);
      lines = config.halfWarps.transactions;
      offset = 0;
    }
    access.outstanding = 1;
    access.replies = 0;
    this.routes?.setInL1(access, true);
    this.catchUp(now);
    if (config.isBanked && access.intent === Intent.load) this.passBanks(access, lines, offset, end);
    if (this.hasStop) this.side.intercept(access, lines, offset, end);
    else this.enter(access, lines, offset, end);
  }

  readConstants(outcome: Int32Array, interval: Long, now: Long): Long {
    return this.constants.read(outcome, interval, now);
  }

  /** @wasm */
  sendAt(access: AccessInFlight, lines: Int32Array, now: Long): void {
    this.send(access, lines, 0, now);
  }

  /**
   * Takes lines that have been through its stop.
   * @wasm
   */
  enterAt(access: AccessInFlight, lines: Int32Array, end: Int, now: Long): void {
    this.catchUp(now);
    this.enter(access, lines, 0, end);
  }

  /** @wasm */
  receiveAt(reply: Message, cycle: Long): void {
    reply.cycle = cycle;
    this.receive(reply);
  }

  startQuantum(start: Long, end: Long): void {
    const { backlog } = this;
    if (this.hasOwnPost) this.takeReplies(start);
    this.quantumEnd = end;
    if (backlog.count === 0) return;
    this.stallUntil(start);
    for (let waiting = backlog.first; waiting !== undefined; waiting = backlog.first) {
      const { access } = waiting;
      waiting.start = this.serve(access, waiting.lines, waiting.start, waiting.end);
      if (waiting.start < waiting.end) break;
      backlog.shift();
      this.leaveQueue(access);
    }
    this.holdUnit();
  }

  /**
   * Takes the replies in its own post that have left the L2 before that cycle, and says whether there were any.
   * @apart
   */
  takeReplies(end: Long): boolean {
    const { replies } = this;
    const earliest = replies.nextAt(end);
    if (!replies.sortUntil(end)) return false;
    this.mshrs.prefetch();
    this.writes.prefetch();
    return deliver(replies, earliest, end);
  }

  /**
   * Takes a reply as it leaves the L2, works out when it arrives, and tells the accesses that wait for it.
   * @inline
   */
  receive(reply: Message): void {
    const { counts, inbound, messages } = this;
    const { access, command, sectors, tag } = reply;
    const dataSectors = isWrite(command) ? 0 : countBits(sectors);
    // The whole fixed delay of the round trip is taken here, which is what lets the L2 run a quantum behind.
    inbound.carry(reply.cycle + this.config.l2Latency, dataSectors);
    const arrivesAt = inbound.freeAt;
    if (dataSectors > 0) {
      this.mshrs.giveBack(arrivesAt);
      counts.networkSectors += dataSectors;
      counts.replies++;
      counts.replyCycles += arrivesAt - reply.sentAt;
      const earlier = access.replies++;
      counts.loadsWithGaps += +(earlier === 1);
      counts.replyGapCycles += Math.min(earlier, 1) * (arrivesAt - access.repliedAt);
      access.repliedAt = arrivesAt;
      this.routes?.arrive(reply);
      this.tags.watch?.fill(reply.line, arrivesAt);
    } else if (command === Command.Write) {
      this.writes.giveBack(arrivesAt);
    }
    messages.discard(reply);
    this.settle(access, arrivesAt);
    if (tag === NO_TAG) return;
    for (let waiter = this.tags.arrive(tag, sectors, arrivesAt, this.quantumEnd); waiter !== undefined;) {
      const next: Message | undefined = waiter.next;
      this.settle(waiter.access, arrivesAt);
      messages.discard(waiter);
      waiter = next;
    }
  }

  /** @inline */
  private catchUp(now: Long): void {
    if (this.backlog.count > 0) this.stallUntil(now);
    else this.clock = Math.max(this.clock, now);
  }

  /** @inline */
  private enter(access: AccessInFlight, lines: Int32Array, offset: Int, end: Int): void {
    const reached = this.backlog.count === 0 ? this.serve(access, lines, offset, end) : offset;
    if (reached === end) this.leaveQueue(access);
    else this.backlog.push(access, lines, reached, end);
    this.holdUnit();
  }

  /** Takes the cycles that a load needs beyond those of its lookups. A pass gives each lane one word. */
  private passBanks(access: AccessInFlight, lines: Int32Array, offset: Int, end: Int): void {
    const passes = Math.max(bankPasses(lines, offset, end), (access.laneBytes + 3) >> 2);
    if (passes === 1) return;
    const lookupCycles = 1 + (((access.lineCount - 1) / this.config.linesPerCycle) | 0);
    this.clock += Math.max(0, passes - lookupCycles);
  }

  /** An access has had its last lookup. */
  private leaveQueue(access: AccessInFlight): void {
    this.routes?.setInL1(access, false);
    if (this.lookups > 0) {
      this.lookups = 0;
      this.clock++;
    }
    this.leftAt.set(this.nextLeft, this.clock);
    if (++this.nextLeft === this.ringSize) this.nextLeft = 0;
    this.settle(access, this.clock - 1 + this.config.latency);
  }

  /** Ends a turn of lookups. It keeps the load/store unit from taking an instruction until the queue has room. */
  private holdUnit(): void {
    const { leftAt, nextLeft, ringSize } = this;
    const backlogged = this.backlog.count;
    let freeAt = leftAt.get(nextLeft);
    if (backlogged >= ringSize) freeAt = Math.max(this.clock, this.quantumEnd);
    else if (backlogged > 0) freeAt = leftAt.get((nextLeft + backlogged) % ringSize);
    this.unit.freeAt = Math.max(this.unit.freeAt, freeAt);
    this.tags.watch?.end();
  }

  /** One thing that an access waited for is known to be done in that cycle. */
  private settle(access: AccessInFlight, cycle: Long): void {
    access.doneAt = Math.max(access.doneAt, cycle);
    if (--access.outstanding === 0) access.finish();
  }

  /** False, with nothing done, if the cycle is `NOT_KNOWN`. */
  private stallUntil(cycle: Long): boolean {
    const { clock } = this;
    const stall = Math.max(cycle - clock, 0);
    this.counts.l1StallCycles += stall;
    this.clock = clock + stall;
    this.lookups &= -+(stall === 0);
    return cycle !== NOT_KNOWN;
  }

  /** @inline */
  private serve(access: AccessInFlight, lines: Int32Array, from: Int, to: Int): Int {
    if ((access.hints | +(access.intent === Intent.prefetch)) !== 0)
      return this.hinted.serve(access, lines, from, to);
    return this.lookUp(access, lines, from, to, false);
  }

  /**
   * Looks up lines until one must wait for a reply whose time is not known yet. Returns where it stopped.
   * @param isKeptOut They go around the cache.
   * @apart
   */
  lookUp(access: AccessInFlight, lines: Int32Array, from: Int, to: Int, isKeptOut: boolean): Int {
    const { tags } = this;
    const { watch } = tags;
    const command =
      access.intent === Intent.load
        ? Command.Read
        : access.intent === Intent.store
          ? Command.Write
          : Command.Atomic;
    const skipsTags = isKeptOut || tags.sets === 0;
    const goesAround = command === Command.Atomic || access.bypassesL1 || skipsTags;
    for (let at = from; at < to; at += 2) {
      const line = lines[at];
      const sectors = lines[at + 1];
      watch?.begin(access, line, sectors, this.clock);
      if (command === Command.Write) {
        if (!this.write(access, line, sectors, skipsTags)) return at;
      } else if (goesAround || (watch !== undefined && watch.bypasses())) {
        if (!this.readAround(access, command, line, sectors)) return at;
      } else {
        const set = this.setOf(line);
        const tag = tags.find(set, line);
        const isServed =
          tag === NO_TAG ? this.readNewLine(access, set, line, sectors) : this.read(access, tag, sectors);
        if (!isServed) return at;
      }
      this.countLookup();
    }
    return to;
  }

  /** @inline */
  countLookup(): void {
    if (++this.lookups < this.config.linesPerCycle) return;
    this.lookups = 0;
    this.clock++;
  }

  /** @wasm */
  setOf(line: Int): Int {
    return this.tags.setOf(line, this.config.setHash.indexOf(line));
  }

  /** @inline */
  private read(access: AccessInFlight, tag: Int, sectors: Int): boolean {
    const { tags, seen } = this;
    const state = tags.stateAt(tag, this.clock);
    const late = sectors & ((state >> State.Requested) | (state >> State.Arriving));
    const missing = sectors & ~(state | (state >> State.Requested));
    if (late !== 0 && state >> State.Merges >= this.config.mergesPerMshr - 1) {
      return this.readOnceSettled(access, tag, sectors);
    }
    if (missing !== 0 && !this.stallUntil(this.mshrs.nextAt())) return false;

    seen.accesses++;
    seen.loadSectors += countBits(sectors);
    tags.touch(tag);
    tags.countUse(tag, state, late, seen);
    if (late !== 0) this.merge(access, tag, sectors & (state >> State.Requested));
    if (missing !== 0) {
      const fetched = missing | (this.config.alsoFetched & ~(state >> State.Requested));
      seen.misses++;
      seen.loadSectorMisses += countBits(missing);
      tags.watch?.missData();
      tags.mark(tag, fetched << State.Requested);
      this.fetch(access, tags.lineAt(tag), fetched, tag);
    } else {
      if (late === 0) seen.hits++;
      else seen.merged++;
      if (tags.watch !== undefined) tags.tellOfHit(tags.watch, tag);
    }
    return true;
  }

  /** @apart */
  private readOnceSettled(access: AccessInFlight, tag: Int, sectors: Int): boolean {
    return this.stallUntil(this.tags.settledAt(tag, this.clock)) && this.read(access, tag, sectors);
  }

  /** @inline */
  private readNewLine(access: AccessInFlight, set: Int, line: Int, sectors: Int): boolean {
    const { tags, seen } = this;
    const mshrAt = this.mshrs.nextAt();
    if (mshrAt === NOT_KNOWN) return false;
    const now = Math.max(this.clock, mshrAt);
    const victim = tags.victim(set, now);
    this.stallUntil(victim === NO_TAG ? now : tags.arrivalAt(victim, now));
    if (victim === NO_TAG) return false;
    const count = countBits(sectors);
    seen.accesses++;
    seen.misses++;
    seen.loadSectors += count;
    seen.loadSectorMisses += count;
    tags.watch?.missData();
    const fetched = sectors | this.config.alsoFetched;
    const tag = this.evict(access, set, victim);
    tags.put(tag, line, fetched << State.Requested);
    this.fetch(access, line, fetched, tag);
    return true;
  }

  /** @inline */
  private fetch(access: AccessInFlight, line: Int, sectors: Int, tag: Int): void {
    const { tags } = this;
    const { watch } = tags;
    const suppliedAt =
      watch !== undefined && watch.supplies ? tags.supply(watch, tag, sectors, this.clock) : NOT_KNOWN;
    if (suppliedAt === NOT_KNOWN) {
      this.mshrs.take();
      this.transmit(access, Command.Read, line, sectors, tag);
    } else {
      access.doneAt = Math.max(access.doneAt, suppliedAt + this.config.latency);
    }
  }

  /** @apart */
  private readAround(access: AccessInFlight, command: Command, line: Int, sectors: Int): boolean {
    if (!this.stallUntil(this.mshrs.nextAt())) return false;
    this.seen.bypassed++;
    this.mshrs.take();
    this.transmit(access, command, line, sectors, NO_TAG);
    return true;
  }

  /** Has an access wait for sectors that an earlier miss is bringing. */
  private merge(access: AccessInFlight, tag: Int, requested: Int): void {
    const { tags } = this;
    tags.countMerge(tag);
    access.outstanding++;
    if (requested === 0) this.settle(access, tags.arrivalAt(tag, this.clock));
    else tags.wait(tag, this.messages.create(access, Command.Read, tags.lineAt(tag), requested, tag));
  }

  /** @apart */
  private write(access: AccessInFlight, line: Int, sectors: Int, skipsTags: boolean): boolean {
    if (!this.stallUntil(this.writes.nextAt())) return false;
    if (skipsTags) this.seen.bypassed++;
    else if (this.keepsWrite(access, line, sectors)) return true;
    const { storeBuffer } = this;
    const mayMerge = access.lineCount <= storeBuffer.mostLines && access.hints === 0 && access.laneBytes > 0;
    const earlier = mayMerge ? storeBuffer.find(line, this.clock) : undefined;
    if (earlier !== undefined) {
      // It takes as long to leave the L1 as any other store.
      this.leave(countBits(sectors));
      this.counts.networkSectors += countBits(sectors & ~earlier.sectors);
      earlier.sectors |= sectors;
      return true;
    }
    this.writes.take();
    const store = this.transmit(access, Command.Write, line, sectors, NO_TAG);
    if (mayMerge) storeBuffer.keep(store, this.quantumEnd);
    return true;
  }

  /** Does what a store does to the tags, and says whether the L2 need not be told. */
  private keepsWrite(access: AccessInFlight, line: Int, sectors: Int): boolean {
    const { tags, seen } = this;
    const set = this.setOf(line);
    let tag = tags.find(set, line);
    const allocates = this.config.allocatesOnWrite;
    seen.accesses++;
    if (tag === NO_TAG) {
      seen.misses++;
      tags.watch?.miss();
      const victim = allocates ? tags.idleVictim(set, this.clock) : NO_TAG;
      if (victim === NO_TAG) return false;
      tag = this.evict(access, set, victim);
      tags.put(tag, line, 0);
    } else {
      seen.hits++;
      tags.touch(tag);
      if (tags.watch !== undefined) tags.tellOfHit(tags.watch, tag);
    }
    // No other SM can see local memory, so it need not be written back until it is evicted.
    const isKept = line >= LOCAL_LINES && this.config.keepsLocalWrites;
    if (isKept) tags.mark(tag, sectors | (sectors << State.Dirty));
    else if (allocates) tags.mark(tag, sectors);
    else if (tags.settledAt(tag, this.clock) === this.clock) tags.invalidate(tag);
    return isKept;
  }

  /**
   * Frees a tag for a new line, and returns it.
   * @inline
   */
  evict(access: AccessInFlight, set: Int, victim: Int): Int {
    const { tags } = this;
    const tag = tags.watch === undefined ? victim : tags.consult(tags.watch, set, victim, this.clock);
    const dirty = tags.dirtySectors(tag);
    if (dirty !== 0) this.writeBack(access, tags.lineAt(tag), dirty);
    return tag;
  }

  /**
   * @apart
   * @wasm
   */
  writeBack(access: AccessInFlight, line: Int, sectors: Int): void {
    this.transmit(access, Command.WriteBack, line, sectors, NO_TAG);
  }

  /** @inline */
  private leave(flits: Int): Long {
    const leavesAt = this.outbound.carry(this.clock, flits);
    if (leavesAt > this.clock + this.config.missQueue) this.stallUntil(leavesAt - this.config.missQueue);
    return leavesAt;
  }

  /** Sends a request to the L2. One with no data still takes a flit. */
  transmit(access: AccessInFlight, command: Command, line: Int, sectors: Int, tag: Int): Message {
    const { map } = this;
    let flits = 1;
    if (carriesData(command)) this.counts.networkSectors += flits = countBits(sectors & ALL_SECTORS);
    const leavesAt = this.leave(flits);
    access.outstanding++;
    const message = this.messages.create(access, command, line, sectors, tag);
    map.locate(line, access);
    message.slice = map.slice;
    message.sliceLine = map.sliceLine;
    message.half = this.half;
    message.sender = this;
    message.sentAt = leavesAt;
    if (!isWrite(command)) this.routes?.depart(message);
    this.requests.add(message, leavesAt);
    return message;
  }
}

// One slice of the L2: write-back, sectored, and allocating on a write without fetching.
// Requests are served in order, so one that must wait for DRAM's queue, an MSHR or a line holds up all behind it.
import { AtomicForm, HintBit, LINE_BYTES, NOT_KNOWN, SECTOR_BYTES } from "@warplab/core/internal";
import { countBits, NEVER, Struct, type Float, type Int, type Long } from "@warplab/structs";
import type { AddressMap } from "./address-map.js";
import type { CacheWatch } from "./policies/cache-watch.js";
import { Coalescer } from "./coalescer.js";
import type { CacheCounts, Counts } from "./counts.js";
import { Credits } from "./credits.js";
import type { Channel } from "./dram.js";
import { Transfer } from "./dram-bank.js";
import type { Fabric } from "./fabric.js";
import { L2Hints } from "./l2-hints.js";
import { Link } from "./link.js";
import { Command, Half, isWrite, MessageQueue, NO_TAG, type Message } from "./messages.js";
import type { Ports } from "./policies/ports.js";
import type { Routes } from "./policies/routes.js";
import type { L2Settings } from "./settings.js";
import { State, Tags } from "./tags.js";

const SECTOR_WORDS = (SECTOR_BYTES / 4) | 0;

/** The lanes of an atomic that must wait for another on their word. More than one sector holds are taken to share a single word. */
function repeatsAmong(lanes: Int, sectors: Int): Int {
  return sectors === 1 && lanes > SECTOR_WORDS ? lanes - 1 : Math.max(0, lanes - SECTOR_WORDS * sectors);
}

export class Slice extends Struct {
  readonly tags: Tags;
  readonly port: Link;
  readonly stalled = new MessageQueue(this.arena);
  readonly mshrs: Credits;
  private readonly map: AddressMap;
  readonly counts: Counts;
  private readonly coalescer: Coalescer | undefined;
  readonly seen: CacheCounts;
  private readonly config: L2Settings;
  readonly routes: Routes | undefined;
  private readonly ports: Ports;
  readonly hinted: L2Hints;
  /** Which of its channel's slices it is. */
  private readonly rank: Int;
  private lastAtomic: Int = 0;
  private firstFree: Transfer | undefined = undefined;

  constructor(
    id: number,
    fabric: Fabric,
    readonly channel: Channel,
  ) {
    const { arena } = channel;
    const { machine, counts } = fabric;
    const { l2, dram } = machine;
    super(arena);
    const sets = Math.floor(l2.bytes / (dram.channels * l2.slicesPerChannel * LINE_BYTES * l2.ways));
    this.port = new Link(arena, l2.bytesPerCycle);
    this.tags = new Tags(fabric.arena, sets, fabric.tagsPerSet.l2);
    this.ports = fabric.ports;
    this.mshrs = new Credits(arena, l2.mshrs, arena);
    this.map = fabric.map;
    this.counts = counts;
    this.seen = counts.l2;
    this.config = fabric.l2;
    this.routes = channel.watch.picks ? fabric.routes : undefined;
    this.rank = Math.floor(id / dram.channels);
    this.hinted = new L2Hints(this, l2.ways);
    const coalesces = l2.coalescedReads > 1 && sets > 0;
    this.coalescer = coalesces
      ? new Coalescer(this, machine.network.groups || machine.sms, l2.coalescingCycles, l2.coalescedReads)
      : undefined;
    channel.clients.set(this.rank, this);
  }

  /** @inline */
  receive(message: Message, now: Long): void {
    this.channel.advance(now);
    if (message.hints !== 0) this.hinted.take(message, now);
    else if (!this.isCoalesced(message, now)) this.take(message, now);
  }

  /**
   * Says whether the cache has served the request, which may also wait or go around it.
   * @inline
   */
  take(message: Message, now: Long): boolean {
    const { tags } = this;
    if (tags.sets === 0 || (tags.watch !== undefined && this.isSentAround(tags.watch, message, now)))
      this.sendAround(message, now);
    else if (this.stalled.first === undefined && this.serve(message, now)) return true;
    else this.stalled.push(message);
    return false;
  }

  /** Takes a request for a line of the other half. It answers a read from its copy, or returns when the request gets there. */
  receiveForeign(message: Message, now: Long): Long {
    this.channel.advance(now);
    if (message.hints !== 0) return this.hinted.takeForeign(message, now);
    return this.isCoalesced(message, now) ? NEVER : this.takeForeign(message, now);
  }

  /** @inline */
  private isCoalesced(message: Message, now: Long): boolean {
    return this.coalescer !== undefined && this.coalescer.takes(message, now);
  }

  /** @inline */
  takeForeign(message: Message, now: Long): Long {
    const { tags } = this;
    const { command, sectors } = message;
    const servedAt = isWrite(command) ? now : this.port.carry(now, this.config.portSectors[sectors]);
    const isCopied =
      (command === Command.Read || isWrite(command)) &&
      tags.sets > 0 &&
      (tags.watch === undefined || !this.isSentAround(tags.watch, message, now));
    this.counts.l2QueueCycles += servedAt - now;
    if (isCopied && this.useCopy(message, servedAt, now)) {
      this.answer(message, servedAt);
      return NEVER;
    }
    return this.sendAcross(message, servedAt);
  }

  /** @inline */
  sendAcross(message: Message, cycle: Long): Long {
    this.counts.l2Crossings++;
    message.half = Half.Crossed;
    return cycle + this.config.farLatency;
  }

  prefetch(message: Message): void {
    const { tags } = this;
    if (tags.watch === undefined && tags.sets > 0) tags.prefetch(this.setOf(message.line, message.sliceLine));
  }

  resume(now: Long): void {
    if (this.stalled.first !== undefined) this.serveStalled(now);
  }

  /** @apart */
  private serveStalled(now: Long): void {
    const { stalled } = this;
    for (let message = stalled.first; message !== undefined; message = stalled.first) {
      const { next } = message;
      if (!(message.hints === 0 ? this.serve(message, now) : this.hinted.serve(message, now))) return;
      stalled.first = next;
    }
  }

  /** @inline */
  complete(transfer: Transfer, doneAt: Long, now: Long): void {
    const { tag, message } = transfer;
    if (message !== undefined)
      this.answer(message, transfer.needsPort ? doneAt + this.passPort(message, tag, now) : doneAt);
    if (tag !== NO_TAG) {
      this.mshrs.giveBack(doneAt);
      this.tags.watch?.fill(transfer.line, doneAt);
      for (let waiter = this.tags.arrive(tag, transfer.sectors, doneAt, now); waiter !== undefined;) {
        const next: Message | undefined = waiter.next;
        this.answer(waiter, Math.max(doneAt, waiter.cycle));
        waiter = next;
      }
    }
    transfer.next = this.firstFree;
    this.firstFree = transfer;
  }

  /**
   * The first cycle in which it might take another request.
   * @param mayAdvance No request is being served, so DRAM may catch up and end a stall.
   * @wasm
   */
  freeAt(now: Long, mayAdvance: boolean): Long {
    if (mayAdvance) this.channel.advance(now);
    return this.stalled.first === undefined
      ? this.port.freeAt
      : Math.max(now + 1, this.channel.nextEventAt());
  }

  /**
   * Writes back a line that a policy has evicted.
   * @wasm
   */
  flush(line: Int, sectors: Int, now: Long): void {
    this.channel.advance(now);
    this.writeBack(line, sectors, now, now);
  }

  setPace(pace: number): void {
    this.port.setPace(pace);
  }

  /** @apart */
  preload(line: Int, sliceLine: Int, now: Long): void {
    if (this.tags.sets > 0) this.tags.preload(this.setOf(line, sliceLine), line, now);
  }

  /** Nothing may be on its way. */
  clear(): void {
    this.tags.clear();
  }

  /** @inline */
  answer(message: Message, cycle: Long): void {
    if (this.ports.stopsReplies || message.half === Half.Within) this.ports.takeReply(message, cycle);
    else message.sender.replies.add(message, cycle);
  }

  /** @apart */
  private sendAround(message: Message, now: Long): void {
    const transfer = this.composeFor(message, message.sectors, now);
    transfer.needsPort = this.config.bypassSharesPort;
    this.seen.bypassed++;
    this.routes?.arrive(message);
    this.channel.enqueue(transfer, now);
  }

  /**
   * How long a read that DRAM has just served waits for the port. The rest of DRAM's latency is counted after that.
   * @apart
   */
  private passPort(message: Message, tag: Int, now: Long): Long {
    const wait = this.port.carry(now, this.config.portSectors[message.sectors]) - now;
    if (tag !== NO_TAG) this.counts.l2QueueCycles += wait;
    return wait;
  }

  /** @wasm */
  setOf(line: Int, sliceLine: Int): Int {
    return this.tags.setOf(line, this.map.setIndexOf(sliceLine, this.tags.sets));
  }

  /** @apart */
  private isSentAround(watch: CacheWatch, message: Message, now: Long): boolean {
    const { tags } = this;
    const { line, sliceLine } = message;
    watch.begin(message.access, line, message.sectors, now);
    if (message.command !== Command.Read || !watch.bypasses()) return false;
    // DRAM's copy of a written line is stale.
    const tag = tags.find(this.setOf(line, sliceLine), line);
    return tag === NO_TAG || (tags.dirtySectors(tag) & message.sectors) === 0;
  }

  /**
   * False if it must wait until DRAM has served something.
   * @inline
   */
  serve(message: Message, now: Long): boolean {
    const { tags, seen } = this;
    const { line, sectors } = message;
    const set = this.setOf(line, message.sliceLine);
    const tag = tags.find(set, line);
    const servedAt = Math.max(now, this.port.freeAt);
    tags.watch?.begin(message.access, line, sectors, message.cycle);
    if (tag === NO_TAG) return this.miss(message, set, NO_TAG, 0, now);
    const state = tags.stateAt(tag, servedAt);
    const wanted = isWrite(message.command) ? 0 : sectors;
    if ((wanted & ~(state | (state >> State.Requested))) !== 0)
      return this.miss(message, set, tag, state, now);

    const requested = wanted & (state >> State.Requested);
    const arriving = wanted & (state >> State.Arriving);
    if ((requested | arriving) === 0) seen.hits++;
    else seen.merged++;
    tags.countUse(tag, state, requested | arriving, seen);
    if (tags.watch !== undefined) tags.tellOfHit(tags.watch, tag);
    tags.touch(tag);
    this.usePort(message, tag, servedAt);
    if (requested !== 0) this.awaitEarlierRead(message, tag, servedAt);
    else this.answer(message, arriving === 0 ? servedAt : tags.arrivalAt(tag, servedAt));
    return true;
  }

  /**
   * `serve`, for a request whose line is not here, or lacks some of its sectors.
   * @apart
   */
  private miss(message: Message, set: Int, found: Int, state: Int, now: Long): boolean {
    const { tags, channel } = this;
    const wanted = isWrite(message.command) ? 0 : message.sectors;
    const requested = wanted & (state >> State.Requested);
    const missing = wanted & ~(state | requested);
    const isPortLast = this.config.fetchesFirst && this.onlyFetches(message, requested);
    let servedAt = isPortLast ? now : Math.max(now, this.port.freeAt);
    if (missing !== 0) {
      const mshrAt = this.mshrs.nextAt();
      if (channel.isFull || mshrAt === NOT_KNOWN) return false;
      servedAt = Math.max(servedAt, mshrAt);
    }
    let tag = found;
    if (found === NO_TAG) {
      tag = tags.victim(set, servedAt);
      if (tag === NO_TAG || (channel.isFull && tags.dirtySectors(tag) !== 0)) return false;
      servedAt = tags.arrivalAt(tag, servedAt);
    }

    this.seen.misses++;
    if (missing === 0) tags.watch?.miss();
    else tags.watch?.missData();
    if (found === NO_TAG) tag = this.replace(set, tag, message.line, servedAt, now);
    else tags.touch(tag);
    if (isPortLast) this.count(message, servedAt);
    else this.usePort(message, tag, servedAt);
    const { watch } = tags;
    let doneAt = servedAt;
    if (missing !== 0)
      doneAt = watch !== undefined && watch.supplies ? tags.supply(watch, tag, missing, servedAt) : NOT_KNOWN;
    if (requested !== 0) this.awaitEarlierRead(message, tag, Math.max(servedAt, doneAt));
    if (doneAt === NOT_KNOWN) {
      const transfer = this.composeFor(message, this.widen(message, missing, state), servedAt);
      transfer.needsPort = isPortLast;
      this.fetch(transfer, tag, missing, requested, now);
    } else if (requested === 0) this.answer(message, doneAt);
    return true;
  }

  /** It is a read whose own fetch will answer it: it waits for no earlier one, and no policy can supply it. */
  private onlyFetches(message: Message, requested: Int): boolean {
    const { watch } = this.tags;
    return message.command === Command.Read && requested === 0 && (watch === undefined || !watch.supplies);
  }

  /**
   * The sectors that a miss fetches for a line in that state, which its prefetch size may make more.
   * @inline
   */
  private widen(message: Message, missing: Int, state: Int): Int {
    const size = message.hints & (3 << HintBit.PrefetchSize);
    return this.config.widened[size | missing] & ~(state | (state >> State.Requested));
  }

  /** @inline */
  private count(message: Message, servedAt: Long): void {
    const { seen } = this;
    this.routes?.arrive(message);
    seen.accesses++;
    if (message.command === Command.Read) seen.loadSectors += countBits(message.sectors);
    this.counts.l2QueueCycles += servedAt - message.cycle;
  }

  /** @inline */
  private usePort(message: Message, tag: Int, servedAt: Long): void {
    const { port, config } = this;
    const { command, sectors } = message;
    this.count(message, servedAt);
    if (command === Command.Read) {
      port.carry(servedAt, config.portSectors[sectors]);
    } else if (command === Command.Atomic) {
      port.carry(servedAt, config.portSectors[1]);
      port.extend(this.furtherCycles(message));
      this.tags.mark(tag, sectors << State.Dirty);
    } else {
      port.carry(servedAt, config.portSectors[sectors] * config.writeCost);
      this.tags.mark(tag, (sectors << State.Dirty) | sectors);
    }
  }

  /**
   * How long an atomic holds the port after its first sector.
   * @apart
   */
  private furtherCycles(message: Message): Float {
    const { config } = this;
    const form = message.access.atomicForm;
    const sectors = countBits(message.sectors);
    const eachLane = (form & AtomicForm.Float) === 0 ? config.atomicCycles : config.floatAtomicCycles;
    const place = (message.line << 4) | message.sectors;
    // One on the sector of the last is taken to be on its word, and waits for its sum.
    const wait = place === this.lastAtomic ? Math.max(0, eachLane - config.turnCycles) : 0;
    const heavy = (form & AtomicForm.Heavy) === 0 ? 0 : sectors * config.heavyCycles;
    this.lastAtomic = place;
    const repeats = repeatsAmong(message.lanes, sectors) * eachLane;
    return repeats + (sectors === 1 ? wait : (sectors - 1) * config.sectorCycles + heavy);
  }

  /** @apart */
  awaitEarlierRead(message: Message, tag: Int, servedAt: Long): void {
    message.cycle = servedAt;
    this.tags.wait(tag, message);
  }

  /** Says whether a read finds its copy here. If it does not, or for a write, makes one where there is room at once. */
  private useCopy(message: Message, servedAt: Long, now: Long): boolean {
    const { tags, seen } = this;
    const { line, sliceLine, sectors } = message;
    const isRead = message.command === Command.Read;
    const set = this.setOf(line, sliceLine);
    let tag = tags.find(set, line);
    let state = 0;
    if (tag !== NO_TAG) {
      state = tags.stateAt(tag, servedAt);
      tags.touch(tag);
    } else {
      tag = tags.idleVictim(set, servedAt);
      if (tag === NO_TAG || (this.channel.isFull && tags.dirtySectors(tag) !== 0)) return false;
      tag = this.replace(set, tag, line, servedAt, now);
    }
    if (!isRead) {
      tags.mark(tag, sectors);
    } else if ((sectors & ~state) !== 0) {
      const missing = sectors & ~state;
      tags.arrive(
        tag,
        this.config.bursts[missing | this.widen(message, missing, state)],
        servedAt + this.config.copyLatency,
        servedAt,
      );
    } else if ((sectors & (state >> State.Arriving)) === 0) {
      seen.accesses++;
      seen.hits++;
      seen.loadSectors += countBits(sectors);
      if (tags.watch !== undefined) tags.tellOfHit(tags.watch, tag);
      return true;
    }
    return false;
  }

  /**
   * Gives a line a tag, and returns it.
   * @inline
   */
  replace(set: Int, victim: Int, line: Int, servedAt: Long, now: Long): Int {
    const { tags } = this;
    const tag = tags.watch === undefined ? victim : tags.consult(tags.watch, set, victim, servedAt);
    const dirty = tags.dirtySectors(tag);
    if (dirty !== 0) this.writeBack(tags.lineAt(tag), dirty, servedAt, now);
    tags.put(tag, line, 0);
    return tag;
  }

  /**
   * @apart
   * @wasm
   */
  writeBack(line: Int, sectors: Int, servedAt: Long, now: Long): void {
    const { map } = this;
    map.locate(line, undefined);
    this.channel.enqueue(this.compose(line, map.sliceLine, sectors, true, servedAt), now);
  }

  fetch(transfer: Transfer, tag: Int, missing: Int, requested: Int, now: Long): void {
    if (transfer.message!.command === Command.Read) this.seen.loadSectorMisses += countBits(missing);
    // A message that waits for an earlier read too is answered with that line's waiters.
    if (requested !== 0) transfer.message = undefined;
    transfer.tag = tag;
    this.tags.mark(tag, transfer.sectors << State.Requested);
    this.mshrs.take();
    this.channel.enqueue(transfer, now);
  }

  /** @inline */
  composeFor(message: Message, sectors: Int, cycle: Long): Transfer {
    const transfer = this.compose(message.line, message.sliceLine, sectors, isWrite(message.command), cycle);
    transfer.message = message;
    transfer.access = message.access;
    return transfer;
  }

  /** @inline */
  private compose(line: Int, sliceLine: Int, sectors: Int, isWrite: boolean, cycle: Long): Transfer {
    const transfer = this.firstFree ?? this.newTransfer();
    this.firstFree = transfer.next;
    transfer.line = line;
    this.map.address(transfer, this.rank, sliceLine);
    transfer.sectors = this.config.bursts[sectors];
    transfer.busSectors = countBits(transfer.sectors);
    transfer.isWrite = isWrite;
    transfer.cycle = cycle;
    transfer.needsPort = false;
    transfer.message = undefined;
    transfer.access = undefined;
    transfer.tag = NO_TAG;
    return transfer;
  }

  /** @javascript */
  private newTransfer(): Transfer {
    return new Transfer(this);
  }
}

// The tags of a sectored, set-associative cache with LRU replacement.
// When a line will arrive is known well before it does, so a line carries that time, and filling it takes no event.
// All is in one table, set by set. A set, and a place in it, are known by where they start in the table.
import {
  addressIn,
  HOST_LINE_BYTES,
  lowestBit,
  NOT_KNOWN,
  Struct,
  Structs,
  warm,
  type Arena,
  type Cache,
  type Int,
  type Long,
} from "@warplab/core";
import type { CacheWatch } from "./cache-watch.js";
import { NO_PLACE, type Message } from "./messages.js";
import { ALL_SECTORS } from "./sectors.js";

/** A line's state holds four masks of its sectors, each at one of these shifts, and then a count. */
export const enum State {
  /** They hold data, or will at a known time. */
  Present = 0,
  /** They were asked for, and when they come is not known yet. */
  Requested = 4,
  /** Those of the present ones that may be still to arrive. */
  Arriving = 8,
  Dirty = 12,
  /** Requests that have merged with a miss. */
  Merges = 17,
}

const enum Mask {
  Requested = 0b1111 << State.Requested,
  Arriving = 0b1111 << State.Arriving,
  HasWaiters = 1 << 16,
}

/** What the table holds for each place. A set's places are followed by their signatures. */
const enum Tag {
  /** Inverted, so that an empty place holds 0. */
  Line,
  State,
  LastUse,
  /** The low 32 bits of the cycle. */
  ArrivesAt,
  Count,
}

const MOST_USES = 2 ** 30;

/** A byte that stands for a line, so that four ways are searched at once. It is never 0. */
function signatureOf(line: Int): Int {
  return (Math.imul(line, 0x9e3779b1) >>> 24) | 0x80;
}

export class Tags extends Struct implements Cache {
  watch: CacheWatch | undefined = undefined;
  private readonly table: Int32Array;
  /** The words that a set's places take, and the whole set. */
  private readonly placesSize: Int;
  private readonly setSize: Int;
  private setMask: Int = 0;
  private usableSets: Int = 0;
  private uses: Int = 0;
  private lastArrival: Long = 0;
  /** For a place, the messages that wait to know when their sectors arrive. */
  private readonly waiters: Structs<Message | undefined>;

  constructor(
    arena: Arena,
    readonly id: number,
    readonly sets: Int,
    readonly ways: Int,
  ) {
    super(arena);
    this.placesSize = ways * Tag.Count;
    this.setSize = this.placesSize + ((ways + 15) >> 4) * Tag.Count;
    this.table = arena.ints(sets * this.setSize);
    this.waiters = new Structs(arena, this.table.length / Tag.Count);
    this.useSets(sets);
  }

  /** Gives up all but the first so many sets. The cache must be empty. */
  useSets(count: Int): void {
    this.usableSets = count;
    this.setMask = (count & (count - 1)) === 0 ? count - 1 : 0;
  }

  /** @param index The hardware's choice, before it is cut to the number of sets. */
  setOf(line: Int, index: Int): Int {
    if (this.watch !== undefined && this.watch.choosesSets)
      return (this.watch.setOf(line) % this.usableSets) * this.setSize;
    return Math.imul(this.setMask !== 0 ? index & this.setMask : index % this.usableSets, this.setSize);
  }

  find(set: Int, line: Int): Int {
    const { table } = this;
    const wanted = Math.imul(signatureOf(line), 0x01010101);
    const end = (set + this.placesSize) | 0;
    for (let word = end, first = set; first < end; word++, first += 4 * Tag.Count) {
      const differences = table[word] ^ wanted;
      // Marks each byte that is zero, and now and then the one above it.
      for (
        let alike = (differences - 0x01010101) & ~differences & 0x80808080;
        alike !== 0;
        alike &= alike - 1
      ) {
        const place = first + (lowestBit(alike) >> 3) * Tag.Count;
        if (table[place + Tag.Line] === ~line) return place;
      }
    }
    return NO_PLACE;
  }

  warm(set: Int): void {
    warm(addressIn(this.table, set), 4 * this.setSize + HOST_LINE_BYTES - 16);
  }

  lineAt(place: Int): Int {
    return ~this.table[place + Tag.Line];
  }

  dirtySectors(place: Int): Int {
    return (this.table[place + Tag.State] >> State.Dirty) & ALL_SECTORS;
  }

  /** When the sectors that are arriving do, or `now` if that is later. */
  arrivalAt(place: Int, now: Long): Long {
    const wait = (this.table[place + Tag.ArrivesAt] - now) | 0;
    return wait > 0 && now + wait <= this.lastArrival ? now + wait : now;
  }

  /** The first cycle from `now` on in which all that was asked for at a place has arrived, or `NOT_KNOWN`. */
  settledAt(place: Int, now: Long): Long {
    return (this.table[place + Tag.State] & Mask.Requested) === 0 ? this.arrivalAt(place, now) : NOT_KNOWN;
  }

  /** A line's state in that cycle, which must not be before an earlier call's. */
  stateAt(place: Int, now: Long): Int {
    const state = this.table[place + Tag.State];
    if ((state & Mask.Arriving) === 0 || this.arrivalAt(place, now) > now) return state;
    const merges = (state & Mask.Requested) === 0 ? -1 << State.Merges : 0;
    return (this.table[place + Tag.State] = state & ~(Mask.Arriving | merges));
  }

  mark(place: Int, bits: Int): void {
    this.table[place + Tag.State] |= bits;
  }

  countMerge(place: Int): void {
    this.table[place + Tag.State] += 1 << State.Merges;
  }

  touch(place: Int): void {
    this.table[place + Tag.LastUse] = ++this.uses;
    if (this.uses === MOST_USES) this.age();
  }

  /** The least recently used place that waits for no data in that cycle; failing that, the first that will not. */
  victim(set: Int, now: Long): Int {
    const { table } = this;
    let oldest = set;
    let oldestUse = table[set + Tag.LastUse];
    // Which way is oldest is too irregular for the host to predict, so this has no branch.
    for (let place = set + Tag.Count, end = set + this.placesSize; place < end; place += Tag.Count) {
      const lead = (table[place + Tag.LastUse] - oldestUse) | 0;
      oldest ^= (oldest ^ place) & (lead >> 31);
      oldestUse = (oldestUse + (lead & (lead >> 31))) | 0;
    }
    return this.settledAt(oldest, now) === now ? oldest : this.firstSettled(set, now);
  }

  /** Tells the policies that a line is about to be replaced, and returns its place: they may choose another. */
  consult(watch: CacheWatch, set: Int, victim: Int, now: Long): Int {
    const place =
      watch.choosesVictims && this.lineAt(victim) >= 0 ? this.askForVictim(watch, set, now) : victim;
    if (watch.seesReplacements) watch.replace(this.lineAt(place), this.numberOf(place));
    return place;
  }

  /** What policies know a place as: `set * ways + way`. */
  numberOf(place: Int): Int {
    const set = (place / this.setSize) | 0;
    return set * this.ways + ((place - set * this.setSize) >> 2);
  }

  /** Puts a line in place of whatever was there. */
  put(set: Int, place: Int, line: Int, state: Int): void {
    const { table } = this;
    const word = set + this.placesSize + ((place - set) >> 4);
    const shift = (place - set) << 1;
    table[word] = (table[word] & ~(0xff << shift)) | (signatureOf(line) << shift);
    table[place + Tag.Line] = ~line;
    table[place + Tag.State] = state;
    this.touch(place);
  }

  invalidate(place: Int): void {
    const { table } = this;
    table[place + Tag.Line] = table[place + Tag.State] = table[place + Tag.LastUse] = 0;
  }

  /** Has a message wait until it is known when its sectors arrive. */
  wait(place: Int, message: Message): void {
    message.next = this.waiters.get(place >> 2);
    this.waiters.set(place >> 2, message);
    this.mark(place, Mask.HasWaiters);
  }

  /** Requested sectors will arrive in that cycle. Returns the messages that waited for nothing else, linked. */
  arrive(place: Int, sectors: Int, cycle: Long, now: Long): Message | undefined {
    const { table } = this;
    const state =
      (this.stateAt(place, now) & ~(sectors << State.Requested)) | sectors | (sectors << State.Arriving);
    table[place + Tag.State] = state & ~Mask.HasWaiters;
    table[place + Tag.ArrivesAt] = cycle | 0;
    this.lastArrival = Math.max(this.lastArrival, cycle);
    return (state & Mask.HasWaiters) === 0 ? undefined : this.takeWaiters(place, state >> State.Requested);
  }

  /** Leaves a whole line in the cache, with no request behind it and so unseen by policies. */
  preload(set: Int, line: Int, now: Long): void {
    const place = this.find(set, line);
    if (place !== NO_PLACE) {
      this.touch(place);
      this.mark(place, ALL_SECTORS);
    } else {
      const victim = this.victim(set, now);
      if (victim !== NO_PLACE) this.put(set, victim, line, ALL_SECTORS);
    }
  }

  /** Nothing may be on its way. */
  clear(): void {
    if (this.uses > 0) this.arena.clear(this.table);
    this.uses = 0;
  }

  private firstSettled(set: Int, now: Long): Int {
    const { table } = this;
    let first = NO_PLACE;
    let firstAt: Long = 0;
    for (let place = set, end = set + this.placesSize; place < end; place += Tag.Count) {
      const at = this.settledAt(place, now);
      if (at === NOT_KNOWN) continue;
      if (
        first === NO_PLACE ||
        at < firstAt ||
        (at === firstAt && table[place + Tag.LastUse] < table[first + Tag.LastUse])
      ) {
        first = place;
        firstAt = at;
      }
    }
    return first;
  }

  /** @javascript */
  private askForVictim(watch: CacheWatch, set: Int, now: Long): Int {
    return set + (watch.victim(this.choices(set, now)) % this.ways) * Tag.Count;
  }

  /** The places that a policy may evict, least recently used first. */
  private choices(set: Int, now: Long): Int[] {
    const { table } = this;
    const places: Int[] = [];
    for (let place = set; place < set + this.placesSize; place += Tag.Count) {
      if (this.settledAt(place, now) !== now) continue;
      let at = places.length;
      for (; at > 0 && table[places[at - 1] + Tag.LastUse] > table[place + Tag.LastUse]; at--)
        places[at] = places[at - 1];
      places[at] = place;
    }
    const firstNumber = this.numberOf(set);
    for (let at = 0; at < places.length; at++) places[at] = firstNumber + ((places[at] - set) >> 2);
    return places;
  }

  /**
   * Keeps the count of uses small. Lines unused for half a billion accesses become equally old.
   * @javascript
   */
  private age(): void {
    const { table } = this;
    this.uses = MOST_USES / 2;
    for (let set = 0; set < table.length; set += this.setSize) {
      for (let at = set + Tag.LastUse; at < set + this.placesSize; at += Tag.Count) {
        if (table[at] > 0) table[at] = Math.max(1, table[at] - MOST_USES / 2);
      }
    }
  }

  private takeWaiters(place: Int, stillRequested: Int): Message | undefined {
    let served: Message | undefined = undefined;
    let message = this.waiters.get(place >> 2);
    this.waiters.set(place >> 2, undefined);
    while (message !== undefined) {
      const next: Message | undefined = message.next;
      if ((message.sectors & stillRequested) !== 0) {
        this.wait(place, message);
      } else {
        message.next = served;
        served = message;
      }
      message = next;
    }
    return served;
  }
}

// What a scheduler knows of 32 of its warps: a byte for the unit that each needs, and one for the first cycle in which
// it might issue. A few SIMD instructions then find the warps that are due, or when the next one is.
// A byte counts from the start of a stretch, so an SM runs a quantum in stretches.
import {
  atMost,
  bitsOf,
  byteAt,
  bytesAt,
  equal,
  greater,
  least,
  lesser,
  setByte,
  setBytes,
  sixteen,
} from "../structs/bytes.js";
import { Struct, Structs, type Int } from "../structs/struct.js";
import type { RunningWarp } from "../threads/warp.js";
import type { Scheduler } from "./scheduler.js";

export const BANK_SIZE = 32;
export const STRETCH = 128;
/** The time of a warp whose unit is busy until a later stretch. */
export const HELD_UP = 254;
/** The time of a place whose warp is not ready in this stretch, or that has none. */
export const NOT_READY = 255;

const HALF = BANK_SIZE >> 1;
const UNITS = BANK_SIZE;

/** Most schedulers need one bank; regrouping may need many. */
export class Bank extends Struct {
  /** The places' times, and then from `UNITS` on their units. */
  private readonly bytes = this.arena.ints((2 * BANK_SIZE) / 4);
  readonly warps = new Structs<RunningWarp>(this.arena, BANK_SIZE);
  next: Bank | undefined = undefined;
  /** Masks of places: those that hold a warp, those whose warp is ready in a later stretch, and those that a policy may pick. */
  seated: Int = 0;
  later: Int = 0;
  issuable: Int = 0;

  constructor(readonly scheduler: Scheduler) {
    super(scheduler.arena);
    this.bytes.fill(-1);
  }

  timeOf(place: Int): Int {
    return byteAt(this.bytes, place);
  }

  unitOf(place: Int): Int {
    return byteAt(this.bytes, place + UNITS);
  }

  setTime(place: Int, time: Int): void {
    setByte(this.bytes, place, time);
  }

  list(place: Int, time: Int, unit: Int): void {
    const { bytes } = this;
    setByte(bytes, place, time);
    setByte(bytes, place + UNITS, unit);
  }

  /** The places whose time has come. */
  dueAt(time: Int): Int {
    const { bytes } = this;
    const limit = sixteen(time);
    return bitsOf(atMost(bytesAt(bytes, 0), limit)) | (bitsOf(atMost(bytesAt(bytes, HALF), limit)) << HALF);
  }

  /** The earliest time of the other places. */
  soonestAfter(time: Int): Int {
    const { bytes } = this;
    const limit = sixteen(time);
    const low = bytesAt(bytes, 0);
    const high = bytesAt(bytes, HALF);
    return least(lesser(greater(low, atMost(low, limit)), greater(high, atMost(high, limit))));
  }

  placesNeeding(unit: Int): Int {
    const { bytes } = this;
    const wanted = sixteen(unit);
    return (
      bitsOf(equal(bytesAt(bytes, UNITS), wanted)) |
      (bitsOf(equal(bytesAt(bytes, UNITS + HALF), wanted)) << HALF)
    );
  }

  /** Puts off the warps that need a unit until a time, and returns the earliest time of any warp. */
  holdUp(unit: Int, time: Int): Int {
    const { bytes } = this;
    const busy = sixteen(unit);
    const until = sixteen(time);
    const low = greater(bytesAt(bytes, 0), lesser(until, equal(bytesAt(bytes, UNITS), busy)));
    const high = greater(bytesAt(bytes, HALF), lesser(until, equal(bytesAt(bytes, UNITS + HALF), busy)));
    setBytes(bytes, 0, low);
    setBytes(bytes, HALF, high);
    return least(lesser(low, high));
  }

  /** Warps that were ready in the last stretch are due from the start of this one. */
  startStretch(): void {
    const { bytes } = this;
    setBytes(bytes, 0, equal(bytesAt(bytes, 0), sixteen(NOT_READY)));
    setBytes(bytes, HALF, equal(bytesAt(bytes, HALF), sixteen(NOT_READY)));
  }
}

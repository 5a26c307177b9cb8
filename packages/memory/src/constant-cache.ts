// An SM's constant cache. It serves one address at a time, so a warp pays for each distinct one.
import { WARP_SIZE, Outcome } from "@warplab/core/internal";
import { Longs, Struct, type Arena, type Int, type Long } from "@warplab/structs";
import type { Machine } from "./description.js";

const LINE_BITS = 6;
const WAYS = 4;
const PIECE_BITS = 8;
const PIECES = 256;

/** The cache behind those of the SMs. It fetches pieces of 256 bytes, and keeps all that one module can have. */
export class ConstantPieces extends Struct {
  private readonly pieces = this.arena.ints(PIECES);
  private readonly fetchedAt = new Longs(this.arena, PIECES);

  constructor(
    arena: Arena,
    private readonly latency: Long,
  ) {
    super(arena);
  }

  clear(): void {
    this.pieces.fill(0);
  }

  /** When it has a line that is asked for now. */
  holdsAt(line: Int, now: Long): Long {
    const piece = line >> (PIECE_BITS - LINE_BITS);
    const at = piece % PIECES;
    if (this.pieces[at] !== piece) this.fetchedAt.set(at, now + this.latency);
    this.pieces[at] = piece;
    return Math.max(now, this.fetchedAt.get(at));
  }
}

export class ConstantCache extends Struct {
  private freeAt: Long = 0;
  private fillsFreeAt: Long = 0;
  private readonly sets: Int;
  /** Each set's lines, oldest first, and when each is there. */
  private readonly lines: Int32Array;
  private readonly filledAt: Longs;
  private readonly addressLatency: Long;
  private readonly missLatency: Long;
  private readonly missInterval: Long;

  constructor(
    arena: Arena,
    { constants }: Machine,
    private readonly behind: ConstantPieces,
  ) {
    super(arena);
    this.sets = Math.floor(constants.bytes / WAYS) >> LINE_BITS;
    this.lines = arena.ints(this.sets * WAYS);
    this.filledAt = new Longs(arena, this.sets * WAYS);
    this.addressLatency = constants.addressLatency;
    this.missLatency = constants.missLatency;
    this.missInterval = constants.missInterval;
  }

  clear(): void {
    this.lines.fill(0);
  }

  /**
   * The cycles that a load takes beyond its usual latency.
   * @param interval How long each of its addresses holds the cache.
   * @apart
   */
  read(outcome: Int32Array, interval: Long, now: Long): Long {
    const addresses = outcome[Outcome.Passes];
    let at = now;
    // A load of one address takes no more than its unit's turn.
    if (addresses > 1) {
      at = Math.max(now, this.freeAt);
      this.freeAt = at + addresses * interval;
    }
    for (let lane = 0; lane < (addresses === 1 ? 1 : WARP_SIZE) && this.sets > 0; lane++)
      at = this.lookUp(outcome[Outcome.Addresses + lane] >>> LINE_BITS, at, now);
    return at - now + (addresses - 1) * Math.max(interval, this.addressLatency);
  }

  /** When a lookup that starts at `at` has its line. A load's misses follow one another. */
  private lookUp(line: Int, at: Long, now: Long): Long {
    const { lines, filledAt } = this;
    const first = ((line + (line >> 3)) % this.sets) * WAYS;
    const last = first + WAYS - 1;
    for (let way = first; way <= last; way++) if (lines[way] === line) return Math.max(at, filledAt.get(way));
    for (let way = first; way < last; way++) {
      lines[way] = lines[way + 1];
      filledAt.set(way, filledAt.get(way + 1));
    }
    const turn = Math.max(now, this.fillsFreeAt);
    this.fillsFreeAt = turn + this.missInterval;
    const doneAt = Math.max(at, this.behind.holdsAt(line, turn)) + this.missLatency;
    lines[last] = line;
    filledAt.set(last, doneAt);
    return doneAt;
  }
}

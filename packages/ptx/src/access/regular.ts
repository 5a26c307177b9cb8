// The commonest patterns, each with one bounds check and whole-vector moves: every lane at the same
// address, consecutive lanes at consecutive words, and either of those in each half of the warp.

import { LINE_BYTES, LOCAL_LINES, Outcome, WARP_SIZE } from "@warplab/core/internal";
import { lastLane, QUAD_BYTES, quadOf, QUADS, storeLanes, wordOf } from "../codegen/rows.js";
import * as L from "../lanes/lanes.js";
import { GRANULE_BITS, Header, outcomeAddress, ROW_BYTES } from "../runtime/layout.js";
import type { FunctionBuilder } from "../wasm/function.js";
import { i32, i32x4, v128 } from "../wasm/ops.js";
import type { I32, V128 } from "../wasm/value.js";
import { isAligned, isWithinOneBuffer, isZeroIn } from "./bounds.js";
import { addLine, addPasses, addRange } from "./cost.js";
import { loadScalar, storeScalar } from "./move.js";
import type { AccessArguments, AccessShape } from "./shape.js";

const int = i32.const;
const HALF = WARP_SIZE / 2;

/** The eight quads of a row whose lanes rise by `stride` from `start`. */
function rising(start: I32, stride: number): V128[] {
  const quads = [L.add(i32x4.splat(start), v128.const(0, stride, 2 * stride, 3 * stride))];
  const step = L.constant(4 * stride);
  while (quads.length < QUADS.length) quads.push(L.add(quads.at(-1)!, step));
  return quads;
}

export function mayBeRegular({
  space,
  action,
  bytes,
  addresses,
  isRepeat,
  regrouping,
}: AccessShape): boolean {
  if (action === "atomic" || addresses || isRepeat) return false;
  return space === "local" ? bytes >= 4 && !regrouping : !(space === "shared" && regrouping);
}

/**
 * Emits code that makes the access and returns, if it is of such a pattern and within bounds.
 * @param isWhole All lanes are known to be active.
 */
export function tryRegularAccess(
  f: FunctionBuilder,
  shape: AccessShape,
  args: AccessArguments,
  isWhole: boolean,
): void {
  const { space, bytes, action } = shape;
  const access = new RegularAccess(f, shape, args, isWhole ? undefined : args.lanes);
  if (space === "local") return access.tryUniformLocal();
  access.tryUniform();
  if (bytes !== 4 || (space !== "global" && space !== "shared")) return;
  access.tryConsecutive();
  if (isWhole) for (const stride of action === "load" ? [0, 4] : [4]) access.tryHalves(stride);
}

class RegularAccess {
  private readonly firstLane: I32;
  private readonly lastLane: I32;
  /** The first active lane's address without the offset, and with it. */
  private readonly start: I32;
  private readonly address: I32;
  /** From there to the last active lane's. */
  private readonly spread: I32;

  constructor(
    private readonly f: FunctionBuilder,
    private readonly shape: AccessShape,
    private readonly args: AccessArguments,
    /** The active lanes, unless all are. */
    private readonly some: I32 | undefined,
  ) {
    this.firstLane = some ? f.let(i32.ctz(some)) : int(0);
    this.lastLane = some ? f.let(lastLane(some)) : int(WARP_SIZE - 1);
    this.start = f.let(i32.load(wordOf(args.low, this.firstLane)));
    this.address = f.let(i32.add(this.start, args.offset));
    this.spread = f.let(i32.sub(i32.load(wordOf(args.low, this.lastLane)), this.start));
  }

  tryUniform(): void {
    const { f, shape, args, address } = this;
    this.attempt(i32.eqz(this.spread), 0, [isWithinOneBuffer(shape, args, address, address)], () => {
      const place = f.let(this.placeOf(address));
      this.reportCost(address);
      args.operands.forEach((row, word) =>
        f.do(storeScalar(shape, place, i32.load(wordOf(row, this.lastLane)), 4 * word)),
      );
      args.results.forEach((row, word) => {
        const value = f.let(i32x4.splat(loadScalar(shape, place, 4 * word)));
        storeLanes(f, row, this.some, () => value);
      });
    });
  }

  /** One address in every lane's own stack is a row of memory. */
  tryUniformLocal(): void {
    const { f, shape, args, address } = this;
    const top = i32.add(i32.load(wordOf(args.limit!, this.firstLane)), args.frameBytes!);
    const fits = [i32.ltU(address, top), i32.leU(i32.add(address, int(shape.bytes)), top)];
    this.attempt(i32.eqz(this.spread), 0, fits, () => {
      const rowOf = (base: number, word: number): I32 =>
        i32.add(i32.load(args.frame, base), i32.add(i32.shl(address, int(5)), int(ROW_BYTES * word)));
      const hasLanes = (sector: number): I32 =>
        i32.shl(i32.ne(i32.and(args.lanes, int(0xff << (8 * sector))), int(0)), int(sector));
      [...args.operands, ...args.results].forEach((row, word) => {
        if (shape.timing) {
          const line = i32.add(i32.shrU(rowOf(Header.CachedLocalBase, word), int(7)), int(LOCAL_LINES));
          addLine(f, line, [0, 1, 2, 3].map(hasLanes).reduce(i32.or));
        }
        this.moveRow(row, f.let(rowOf(Header.LocalBase, word)));
      });
    });
  }

  tryConsecutive(): void {
    const { f, shape, args, address, spread, firstLane } = this;
    const count = this.some ? i32.popcnt(this.some) : int(WARP_SIZE);
    const isUnbroken = i32.eq(spread, i32.shl(i32.sub(count, int(1)), int(2)));
    const last = i32.add(address, spread);
    const fits = [isWithinOneBuffer(shape, args, address, last), i32.leU(address, last)];
    this.attempt(isUnbroken, 4, fits, () => {
      this.reportCost(last);
      this.moveRow(
        args.operands[0] ?? args.results[0],
        f.let(i32.sub(this.placeOf(address), i32.shl(firstLane, int(2)))),
      );
      if (shape.space === "global") this.prefetchGranule();
    });
  }

  /** What blocks that are 16 threads wide give. All lanes must be active. */
  tryHalves(stride: number): void {
    const { f, shape, args } = this;
    const reach = int(stride * (HALF - 1));
    f.if(i32.eq(i32.sub(i32.load(args.low, 4 * (HALF - 1)), this.start), reach), () => {
      const starts = [this.start, f.let(i32.load(args.low, 4 * HALF))];
      const [a, b] = starts.map((start) => f.let(i32.add(start, args.offset)));
      const lowest = f.let(i32.select(a, b, i32.ltU(a, b)));
      const apart = f.let(i32.sub(i32.add(a, b), i32.shl(lowest, int(1))));
      const highest = i32.add(i32.add(lowest, apart), reach);
      const expected = starts.flatMap((start) => rising(start, stride).slice(0, QUADS.length / 2));
      const conditions = [
        this.hasAddresses(expected),
        isAligned(shape, i32.or(a, b)),
        isWithinOneBuffer(shape, args, lowest, highest),
        i32.leU(reach, highest),
        // Halves that might share only some of their lines are left to the coalescer.
        shape.timing && shape.space === "global"
          ? i32.geU(i32.sub(apart, int(1)), int(2 * LINE_BYTES - 1))
          : int(1),
      ];
      f.ifAll(conditions, () => {
        if (shape.timing) this.reportHalves([a, b], apart, stride);
        [a, b].forEach((address, half) => this.moveHalf(f.let(this.placeOf(address)), half, stride));
        f.return();
      });
    });
  }

  /** The next warps will want the rest of the granule, and the host fetches it in about the time of one line. */
  private prefetchGranule(): void {
    const { f, address } = this;
    const granule = 2 ** GRANULE_BITS;
    f.if(i32.eqz(i32.and(address, int(granule - ROW_BYTES))), () => {
      const start = f.let(i32.and(address, int(-granule)));
      f.prefetch(start, ROW_BYTES, granule - ROW_BYTES);
    });
  }

  private reportHalves([a, b]: readonly I32[], apart: I32, stride: number): void {
    const { f } = this;
    if (this.shape.space === "shared") {
      const inBanks = i32.and(apart, int(ROW_BYTES - 1));
      const clashes = stride === 0 ? i32.eqz(inBanks) : i32.ne(inBanks, int(4 * HALF));
      return addPasses(f, i32.add(int(1), i32.and(clashes, i32.gtU(apart, int(stride * HALF)))));
    }
    const addHalf = (start: I32) => (): void => addRange(f, start, i32.add(start, int(stride * (HALF - 1))));
    addHalf(a)();
    f.if(apart, addHalf(b));
  }

  private moveHalf(place: I32, half: number, stride: number): void {
    const { f, args } = this;
    const same = stride === 0 ? f.let(v128.load32Splat(place)) : undefined;
    for (let quad = 0; quad < 4; quad++) {
      if (args.operands[0])
        f.do(v128.store(place, quadOf(args.operands[0], 4 * half + quad), QUAD_BYTES * quad));
      else f.do(v128.store(args.results[0], same ?? quadOf(place, quad), QUAD_BYTES * (4 * half + quad)));
    }
  }

  private hasAddresses(expected: readonly V128[]): I32 {
    const { low, high } = this.args;
    return isZeroIn(this.some, (quad) =>
      L.or(L.xor(quadOf(low, quad), expected[quad]), high ? quadOf(high, quad) : L.ZERO),
    );
  }

  private attempt(isLikely: I32, stride: number, fits: readonly I32[], perform: () => void): void {
    const expected = rising(i32.sub(this.start, i32.mul(this.firstLane, int(stride))), stride);
    this.f.ifAll(
      [isLikely, this.hasAddresses(expected), ...fits, isAligned(this.shape, this.address)],
      () => {
        perform();
        this.f.return();
      },
    );
  }

  private placeOf(address: I32): I32 {
    return this.shape.space === "shared"
      ? i32.add(address, i32.load(this.args.frame, Header.SharedBase))
      : address;
  }

  private reportCost(last: I32): void {
    if (!this.shape.timing) return;
    if (this.shape.space === "global") addRange(this.f, this.address, last);
    else addPasses(this.f, int(1));
    if (this.shape.space === "constant")
      this.f.do(i32.store(outcomeAddress(Outcome.Addresses), this.address));
  }

  private moveRow(register: I32, memory: I32): void {
    const [to, from] = this.shape.action === "load" ? [register, memory] : [memory, register];
    storeLanes(this.f, to, this.some, (quad) => quadOf(from, quad));
  }
}

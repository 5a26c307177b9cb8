// The wasm routine behind every load, store and atomic: it checks the addresses, reports what they cost, and moves the data.

import { LOCAL_LINES, Outcome } from "@warplab/core/internal";
import {
  acrossLanes,
  COPY_ROW,
  FILL_ROW,
  isFull,
  laneBits,
  QUAD_BYTES,
  quadMask,
  quadOf,
  QUADS,
  storeRow,
  wordOf,
} from "../codegen/rows.js";
import * as L from "../lanes/lanes.js";
import { checkLanes } from "../runtime/faults.js";
import { HostWarp } from "../runtime/host-warp.js";
import type { LoadedKernel } from "../runtime/launch.js";
import { type Base, BASE_ROWS, Header, outcomeAddress, Scratch, Window } from "../runtime/layout.js";
import type { FunctionBuilder } from "../wasm/function.js";
import { type Routine, routine } from "../wasm/module.js";
import { i32, i32x4, v128 } from "../wasm/ops.js";
import type { I32, V128 } from "../wasm/value.js";
import { isAligned, isWithinOneBuffer, isZeroIn } from "./bounds.js";
import { bankPasses, coalesce, coalesceGlobal } from "./cost.js";
import { moveData } from "./move.js";
import { mayBeRegular, tryRegularAccess } from "./regular.js";
import {
  type AccessArguments,
  type AccessShape,
  fromList,
  parameterCount,
  toList,
  wordsMoved,
} from "./shape.js";

const int = i32.const;
const PLACES = int(Scratch.Places);

export function accessRoutine(shape: AccessShape, kernel: LoadedKernel): Routine {
  const { action, update, space, bytes, isPartial, isRepeat, isAggregated } = shape;
  const name = [action, update?.name, space, bytes, isPartial, isRepeat, isAggregated].join(" ");
  const part = (
    role: string,
    emit: (f: FunctionBuilder, args: AccessArguments, list: I32[]) => void,
  ): Routine =>
    routine(`${name} ${role}`, parameterCount(shape), (f, ...list) => emit(f, fromList(shape, list), list));

  if (space === "generic") return part("by space", (f, args) => splitBySpace(f, shape, args, kernel));
  if (action === "prefetch") return part("of lines", (f, args) => nameLines(f, shape, args, kernel));
  // The cases are kept apart, so that the common one is short and V8 compiles only those that occur.
  const scattered = part("scattered", (f, args) => new ScatteredAccess(f, shape, args, kernel).emit());
  if (!mayBeRegular(shape)) return scattered;
  const ofSomeLanes = part("of some lanes", (f, args, list) => {
    tryRegularAccess(f, shape, args, false);
    f.call(scattered, ...list);
  });
  return part("of a warp", (f, args, list) =>
    f.if(
      isFull(args.lanes),
      () => {
        tryRegularAccess(f, shape, args, true);
        f.call(scattered, ...list);
      },
      () => f.call(ofSomeLanes, ...list),
    ),
  );
}

/** A generic address may lie just below the window until its offset is added. */
export function lanesInWindow(space: keyof typeof Window, { high }: AccessArguments): I32 {
  return laneBits((quad) => L.eq(L.or(L.add(quadOf(high!, quad), 1), 1), Window[space] + 1));
}

function splitBySpace(
  f: FunctionBuilder,
  shape: AccessShape,
  args: AccessArguments,
  kernel: LoadedKernel,
): void {
  const rest = f.let(args.lanes);
  const access = (space: AccessShape["space"], lanes: I32): void => {
    const narrowed = { ...shape, space, windows: [] };
    f.if(lanes, () => f.call(accessRoutine(narrowed, kernel), ...toList(narrowed, { ...args, lanes })));
  };
  for (const space of shape.windows.toReversed()) {
    const inside = f.let(i32.and(rest, lanesInWindow(space, args)));
    access(space, inside);
    f.set(rest, i32.xor(rest, inside));
    f.if(i32.eqz(rest), () => f.return());
  }
  access("global", rest);
}

/** A prefetch never faults. Lanes whose address is in no buffer and not on the stack are left out. */
function nameLines(
  f: FunctionBuilder,
  shape: AccessShape,
  args: AccessArguments,
  kernel: LoadedKernel,
): void {
  const { low, high, offset, limit, frameBytes } = args;
  if (shape.addresses)
    storeRow(f, outcomeAddress(Outcome.Addresses), args.lanes, (quad) =>
      L.add(quadOf(low, quad), i32x4.splat(offset)),
    );
  if (!shape.timing || shape.space === "shared") return;
  const lanes = f.let(int(0));
  f.forEachBit(args.lanes, (lane) => {
    const valueIn = (row: I32): I32 => i32.load(wordOf(row, lane));
    const address = f.let(i32.add(valueIn(low), offset));
    const isValid =
      shape.space === "local"
        ? i32.ltU(address, i32.add(valueIn(limit!), frameBytes!))
        : i32.and(i32.eqz(valueIn(high!)), isWithinOneBuffer(shape, args, address, address));
    f.if(isValid, () => f.set(lanes, i32.or(lanes, i32.shl(int(1), lane))));
  });
  f.if(lanes, () => new ScatteredAccess(f, shape, { ...args, lanes }, kernel).reportLines());
}

/** Any addresses at all. Idle lanes are aimed where the first active one is, so that little else needs a mask. */
class ScatteredAccess {
  private readonly firstLane: I32;

  constructor(
    private readonly f: FunctionBuilder,
    private readonly shape: AccessShape,
    private readonly args: AccessArguments,
    private readonly kernel: LoadedKernel,
  ) {
    this.firstLane = f.let(i32.ctz(args.lanes));
  }

  emit(): void {
    const { f, shape, args } = this;
    const addresses = this.addresses();
    if (shape.addresses)
      storeRow(f, outcomeAddress(Outcome.Addresses), args.lanes, (quad) => addresses[quad]);
    const [lowest, highest] = [i32x4.minU, i32x4.maxU].map((pick) =>
      f.let(acrossLanes(addresses.reduce(pick), pick)),
    );
    const isWellFormed = f.let(isAligned(shape, acrossLanes(addresses.reduce(v128.or), v128.or)));
    const { high } = args;
    if (high)
      f.set(
        isWellFormed,
        i32.and(
          isWellFormed,
          isZeroIn(args.lanes, (quad) => quadOf(high, quad)),
        ),
      );
    const isInBounds = f.let(
      shape.space === "local"
        ? this.isWithinStack(addresses)
        : isWithinOneBuffer(shape, args, lowest, highest),
    );
    this.place(
      PLACES,
      addresses,
      shape.space === "local" ? "LocalBase" : shape.space === "shared" ? "SharedBase" : undefined,
    );
    if (shape.timing && shape.space === "local")
      this.place(int(Scratch.CachedPlaces), addresses, "CachedLocalBase");
    if (shape.space !== "local")
      f.if(i32.eqz(isInBounds), () => f.set(isInBounds, this.isWithinSeveralBuffers()));
    f.if(i32.eqz(i32.and(isWellFormed, isInBounds)), () => this.checkEachLane());
    if (shape.timing) this.reportCost(i32.sub(highest, lowest));
    moveData(f, shape, args);
  }

  /** Of a global or local access that is known to be legal, and moves no data. */
  reportLines(): void {
    const isLocal = this.shape.space === "local";
    this.place(
      isLocal ? int(Scratch.CachedPlaces) : PLACES,
      this.addresses(),
      isLocal ? "CachedLocalBase" : undefined,
    );
    this.reportCost(int(0));
  }

  private addresses(): V128[] {
    const { f, args } = this;
    const row = f.let(args.low);
    f.if(i32.eqz(isFull(args.lanes)), () => {
      const first = f.let(v128.load32Splat(wordOf(args.low, this.firstLane)));
      for (const quad of QUADS) {
        f.do(
          v128.store(
            PLACES,
            v128.bitselect(quadOf(args.low, quad), first, quadMask(args.lanes, int(4 * quad))),
            QUAD_BYTES * quad,
          ),
        );
      }
      f.set(row, PLACES);
    });
    const offset = f.let(i32x4.splat(args.offset));
    return QUADS.map((quad) => f.let(i32x4.add(quadOf(row, quad), offset)));
  }

  private isWithinSeveralBuffers(): I32 {
    const { f, shape, args } = this;
    const allAre = f.let(int(1));
    f.forEachBit(args.lanes, (lane) => {
      const address = f.let(i32.add(i32.load(wordOf(args.low, lane)), args.offset));
      f.set(allAre, i32.and(allAre, isWithinOneBuffer(shape, args, address, address)));
    });
    return allAre;
  }

  private isWithinStack(addresses: readonly V128[]): I32 {
    const { limit, frameBytes, lanes } = this.args;
    const isBeyond = (quad: number): V128 => {
      const top = L.add(quadOf(limit!, quad), i32x4.splat(frameBytes!));
      return L.ltU(top, L.maxU(addresses[quad], L.add(addresses[quad], this.shape.bytes)));
    };
    return i32.eqz(i32.and(lanes, laneBits(isBeyond)));
  }

  /** Local memory is interleaved by lane, a word at a time, as in hardware. */
  private place(row: I32, addresses: readonly V128[], base: Base | undefined): void {
    const { f, shape, args } = this;
    const isLocal = shape.space === "local";
    const common = base && !shape.regrouping ? f.let(v128.load32Splat(args.frame, Header[base])) : L.ZERO;
    addresses.forEach((address, quad) => {
      const within = isLocal ? L.or(L.shl(L.and(address, ~3), 5), L.and(address, 3)) : address;
      const column = isLocal ? v128.const(16 * quad, 16 * quad + 4, 16 * quad + 8, 16 * quad + 12) : L.ZERO;
      const start =
        base && shape.regrouping
          ? v128.load(args.frame, BASE_ROWS[base] + QUAD_BYTES * quad)
          : L.add(common, column);
      f.do(v128.store(row, L.add(within, start), QUAD_BYTES * quad));
    });
    if (isLocal || (base && shape.regrouping)) {
      const idle = i32.xor(args.lanes, int(-1));
      f.if(idle, () => f.call(FILL_ROW, row, i32.load(wordOf(row, this.firstLane)), idle));
    }
  }

  /** JavaScript throws the fault, or finds a rare case that is legal after all. */
  private checkEachLane(): void {
    const { f, shape, args } = this;
    [args.low, args.high, args.offset, args.limit, args.frameBytes].forEach((value, index) => {
      f.do(i32.store(int(Scratch.Access + 4 * index), value ?? int(0)));
    });
    const warp = new HostWarp(this.kernel);
    f.callHost(
      f.module.host((frame, lanes) => checkLanes(warp.at(frame, lanes), shape)),
      args.frame,
      args.lanes,
    );
  }

  private reportCost(spread: I32): void {
    const { f, shape, args } = this;
    if (shape.space === "constant") f.call(COPY_ROW, outcomeAddress(Outcome.Addresses), PLACES, int(-1));
    if (shape.space === "shared" || shape.space === "constant") bankPasses(f, shape, args.lanes, spread);
    else if (shape.space === "global") coalesceGlobal(f, shape, args.lanes);
    else
      for (let word = 0; word < wordsMoved(shape); word++)
        coalesce(f, shape, int(Scratch.CachedPlaces), args.lanes, LOCAL_LINES + word);
  }
}

// What an access costs: the cache lines that it touches, or its passes through the banks.

import { LINE_BYTES, Outcome, SECTOR_BYTES, WARP_SIZE } from "@warplab/core/internal";
import { acrossLanes, laneBits, QUAD_BYTES, quadOf, QUADS, wordOf } from "../codegen/rows.js";
import { powerOfTwo } from "../lanes/integer.js";
import * as L from "../lanes/lanes.js";
import { outcomeAddress, Scratch } from "../runtime/layout.js";
import type { FunctionBuilder } from "../wasm/function.js";
import { type Routine, routine } from "../wasm/module.js";
import { i32, i32x4, v128 } from "../wasm/ops.js";
import type { I32, Local, V128 } from "../wasm/value.js";
import { ANSWER, answerByPattern } from "./patterns.js";
import type { AccessShape } from "./shape.js";

const int = i32.const;
const LINE_BITS = Math.log2(LINE_BYTES);
const SECTOR_BITS = Math.log2(SECTOR_BYTES);
const LINES = Scratch.Outcome + 4 * Outcome.Lines;
const LINE_COUNT = outcomeAddress(Outcome.LineCount);
const PASSES = outcomeAddress(Outcome.Passes);
const PLACES = int(Scratch.Places);
const ONE_LANE = 16;

function servesEachLane({ action, isAggregated }: AccessShape): boolean {
  return action === "atomic" && !isAggregated;
}

export function addPasses(f: FunctionBuilder, passes: I32): void {
  f.do(i32.store(PASSES, i32.add(i32.load(PASSES), passes)));
}

export function addLine(f: FunctionBuilder, line: I32, sectors: I32): void {
  const count = f.let(i32.load(LINE_COUNT));
  f.do(i32.store(i32.shl(count, int(3)), line, LINES));
  f.do(i32.store(i32.shl(count, int(3)), sectors, LINES + 4));
  f.do(i32.store(LINE_COUNT, i32.add(count, int(1))));
}

/** Every sector from one address to another, less than a line further on. */
export function addRange(f: FunctionBuilder, first: I32, last: I32): void {
  const line = f.let(i32.shrU(first, int(LINE_BITS)));
  const sectorBit = (address: I32): I32 =>
    i32.shl(int(1), i32.shrU(i32.sub(address, i32.shl(line, int(LINE_BITS))), int(SECTOR_BITS)));
  const sectors = f.let(i32.sub(i32.shl(sectorBit(last), int(1)), sectorBit(first)));
  addLine(f, line, i32.and(sectors, int(15)));
  f.if(i32.gtU(sectors, int(15)), () => addLine(f, i32.add(line, int(1)), i32.shrU(sectors, int(4))));
}

/** The first lane, and those whose key differs from that of the lane before. */
function changes(keys: readonly V128[]): I32 {
  const repeats = laneBits((quad) =>
    i32x4.eq(keys[quad], i32x4.shuffle(keys[quad - 1] ?? keys[0], keys[quad], [3, 4, 5, 6])),
  );
  return i32.or(i32.xor(repeats, int(-1)), int(1));
}

/** A list of distinct keys, 8 bytes apart. Its hash table is never cleared: an entry counts only if the list bears it out. */
class KeyList {
  constructor(
    private readonly f: FunctionBuilder,
    private readonly address: number,
    readonly count: Local<"i32">,
  ) {}

  /** Sets `entry` to the key's offset in the list. A key that is not there is added, and `onNew` runs. */
  find(key: I32, entry: Local<"i32">, onNew: () => void): void {
    const { f, count, address } = this;
    const hash = (value: I32): I32 => i32.shrU(i32.mul(value, int(0x9e3779b1)), int(21));
    const bucket = f.let(hash(key));
    const end = f.let(i32.shl(count, int(3)));
    const isOther = i32.ne(i32.load(entry, address), key);
    f.set(entry, i32.shl(i32.load8U(bucket, Scratch.Seen), int(3)));
    f.if(
      i32.and(i32.ltU(entry, end), i32.eq(hash(i32.load(entry, address)), bucket)),
      // The bucket holds the first key with this hash, so any other comes later in the list.
      () =>
        f.if(isOther, () =>
          f.repeat(() => {
            f.set(entry, i32.add(entry, int(8)));
            return i32.and(i32.ltU(entry, end), isOther);
          }),
        ),
      () => {
        f.do(i32.store8(bucket, count, Scratch.Seen));
        f.set(entry, end);
      },
    );
    f.if(i32.eq(entry, end), () => {
      f.do(i32.store(entry, key, address));
      f.set(count, i32.add(count, int(1)));
      onNew();
    });
  }
}

/** @param leastLanes What a line counts as if lanes are not counted. */
function coalescer(countsLanes: boolean, leastLanes: number): Routine {
  return routine(`coalesce ${countsLanes} ${leastLanes}`, 3, (f, row, lanes, firstLine) => {
    const lines = new KeyList(f, LINES, f.let(i32.load(LINE_COUNT)));
    const [entry, previous] = [f.local("i32"), f.let(int(-1))];
    f.forEachBit(
      countsLanes ? lanes : changes(QUADS.map((quad) => L.shrU(quadOf(row, quad), SECTOR_BITS))),
      (lane) => {
        const place = f.let(i32.load(wordOf(row, lane)));
        const line = f.let(i32.add(i32.shrU(place, int(LINE_BITS)), firstLine));
        f.if(i32.ne(line, previous), () =>
          lines.find(line, entry, () => f.do(i32.store(entry, int(ONE_LANE * leastLanes), LINES + 4))),
        );
        f.set(previous, line);
        const sectors = i32.or(
          i32.load(entry, LINES + 4),
          i32.shl(int(1), i32.and(i32.shrU(place, int(SECTOR_BITS)), int(3))),
        );
        f.do(i32.store(entry, countsLanes ? i32.add(sectors, int(ONE_LANE)) : sectors, LINES + 4));
      },
    );
    f.do(i32.store(LINE_COUNT, lines.count));
  });
}

export function coalesce(
  f: FunctionBuilder,
  shape: AccessShape,
  row: I32,
  lanes: I32,
  firstLine: number,
): void {
  f.call(coalescer(servesEachLane(shape), Number(shape.isAggregated)), row, lanes, int(firstLine));
}

/** Each lane's place, in units of so many bits, counted from `origin`. */
function placesFrom(f: FunctionBuilder, origin: I32, unitBits: number): V128[] {
  const start = i32x4.splat(origin);
  return f.letAll(QUADS.map((quad) => L.sub(L.shrU(quadOf(PLACES, quad), unitBits), start)));
}

/** Copies a list of lines, two at a time, and moves each of them by `shift`. */
function copyLines(f: FunctionBuilder, to: I32, from: I32, count: I32, shift: I32): void {
  const [at, shifts] = [f.let(int(0)), f.let(v128.and(i32x4.splat(shift), v128.const(-1, 0, -1, 0)))];
  f.repeat(() => {
    f.do(v128.store(i32.add(to, at), i32x4.add(v128.load(i32.add(from, at)), shifts)));
    f.set(at, i32.add(at, int(QUAD_BYTES)));
    return i32.ltU(at, i32.shl(count, int(3)));
  });
}

const COALESCE_BY_PATTERN = routine("coalesce by pattern", 1, (f, lanes) => {
  const firstLine = f.let(i32.shrU(i32.load(PLACES), int(LINE_BITS)));
  const earlier = f.let(i32.load(LINE_COUNT));
  const list = i32.add(i32.shl(earlier, int(3)), int(LINES));
  const savedList = (entry: I32): I32 => i32.add(entry, int(ANSWER + 4));
  answerByPattern(f, {
    // The first lane is then from 4 to 7, which no question about banks starts with.
    pattern: placesFrom(f, i32.shl(i32.sub(firstLine, int(1)), int(LINE_BITS - SECTOR_BITS)), SECTOR_BITS),
    workOut: () => f.call(coalescer(false, 0), PLACES, lanes, int(0)),
    save(entry) {
      const count = f.let(i32.sub(i32.load(LINE_COUNT), earlier));
      f.do(i32.store(entry, count, ANSWER));
      copyLines(f, savedList(entry), list, count, i32.sub(int(0), firstLine));
    },
    recall(entry) {
      const count = f.let(i32.load(entry, ANSWER));
      f.do(i32.store(LINE_COUNT, i32.add(earlier, count)));
      copyLines(f, list, savedList(entry), count, firstLine);
    },
  });
});

/** Of the access in `Scratch.Places`. */
export function coalesceGlobal(f: FunctionBuilder, shape: AccessShape, lanes: I32): void {
  if (shape.action === "atomic" || shape.isRepeat) coalesce(f, shape, PLACES, lanes, 0);
  else f.call(COALESCE_BY_PATTERN, lanes);
}

/** The most that any bank must serve. Lanes that want the same unit are served together, unless they are atomic. */
function bankCounter(unitBytes: number, banks: number, isAtomic: boolean): Routine {
  const shift = Math.log2(unitBytes);
  return routine(
    `banks ${unitBytes} ${banks} ${isAtomic}`,
    1,
    (f, lanes) => {
      const units = f.letAll(QUADS.map((quad) => L.shrU(quadOf(PLACES, quad), shift)));
      const candidates = f.let(isAtomic ? lanes : changes(units));
      const banksUsed = acrossLanes(
        units.map((unit) => powerOfTwo(L.and(unit, banks - 1))).reduce(v128.or),
        v128.or,
      );
      const most = f.let(int(1));
      f.if(i32.ne(i32.popcnt(banksUsed), i32.popcnt(candidates)), () => {
        for (const half of [0, 16]) f.do(v128.store(int(Scratch.BankCounts + half), L.ZERO));
        const seen = new KeyList(f, Scratch.BankWords, f.let(int(0)));
        f.forEachBit(candidates, (lane) => {
          const unit = f.let(i32.shrU(i32.load(wordOf(PLACES, lane)), int(shift)));
          const serve = (): void => {
            const bank = f.let(i32.and(unit, int(banks - 1)));
            const served = f.let(i32.add(i32.load8U(bank, Scratch.BankCounts), int(1)));
            f.do(i32.store8(bank, served, Scratch.BankCounts));
            f.set(most, i32.select(served, most, i32.gtU(served, most)));
          };
          if (isAtomic) serve();
          else seen.find(unit, f.local("i32"), serve);
        });
      });
      f.return(most);
    },
    ["i32"],
  );
}

/** Moving all lanes along only turns the banks round, so their distances decide. */
function bankCounterByPattern(unitBytes: number, banks: number): Routine {
  const shift = Math.log2(unitBytes);
  return routine(`banks ${unitBytes} ${banks} by pattern`, 1, (f, lanes) => {
    const passes = f.local("i32");
    answerByPattern(f, {
      pattern: placesFrom(f, i32.add(i32.shrU(i32.load(PLACES), int(shift)), int(banks)), shift),
      workOut() {
        f.set(passes, f.call(bankCounter(unitBytes, banks, false), lanes)[0] as I32);
        addPasses(f, passes);
      },
      save: (entry) => f.do(i32.store(entry, passes, ANSWER)),
      recall: (entry) => addPasses(f, i32.load(entry, ANSWER)),
    });
  });
}

/** Constant memory is like a single bank. */
export function bankPasses(f: FunctionBuilder, shape: AccessShape, lanes: I32, spread: I32): void {
  const unitBytes = Math.max(4, shape.bytes);
  const banks = shape.space === "constant" ? 1 : (4 * WARP_SIZE) / unitBytes;
  if (servesEachLane(shape))
    return addPasses(f, f.call(bankCounter(unitBytes, banks, true), lanes)[0] as I32);
  const count = (): unknown => f.call(bankCounterByPattern(unitBytes, banks), lanes);
  if (shape.regrouping) count();
  else f.if(i32.leU(spread, int(unitBytes * (banks - 1))), () => addPasses(f, int(1)), count);
}

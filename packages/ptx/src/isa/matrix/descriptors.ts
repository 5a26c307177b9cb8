// Fetches core matrices from shared memory, where a `wgmma` descriptor says that they lie.

import { isWithinOneBuffer } from "../../access/bounds.js";
import { readChecker } from "../../access/copy-marks.js";
import { QUAD_BYTES, QUADS } from "../../codegen/rows.js";
import { locate } from "../../runtime/faults.js";
import { HostWarp } from "../../runtime/host-warp.js";
import type { LoadedKernel } from "../../runtime/launch.js";
import { Header } from "../../runtime/layout.js";
import { type Routine, routine } from "../../wasm/module.js";
import { i32, v128 } from "../../wasm/ops.js";
import type { I32, V128 } from "../../wasm/value.js";
import { interleave } from "./factors.js";

const int = i32.const;
const ROW_ACCESS = { space: "shared", action: "load", bytes: QUAD_BYTES } as const;

function bitsAt(word: I32, first: number, count: number): I32 {
  return i32.and(i32.shrU(word, int(first)), int(2 ** count - 1));
}

function bytesAt(word: I32, first: number): I32 {
  return i32.shl(bitsAt(word, first, 14), int(4));
}

/** Eight rows of eight halves. Each round interleaves rows that are four apart. */
function transposeHalves(rows: readonly V128[]): readonly V128[] {
  const round = (all: readonly V128[]): V128[] =>
    QUADS.map((index) => interleave(all[index >> 1], all[4 + (index >> 1)], index & 1));
  return round(round(round(rows)));
}

/**
 * It takes the row to fill, the frame, the descriptor's two words, and the core's place along m or n and along k.
 * @param isTransposed The rows in memory run along m or n, and not along k.
 */
export function fetchCore(isTransposed: boolean, kernel: LoadedKernel): Routine {
  return routine(`fetch core ${isTransposed}`, 6, (f, to, frame, low, high, across, deep) => {
    // A swizzle of 128, 64 or 32 bytes puts so many cores side by side, and shuffles their rows among them.
    const widthBits = f.let(i32.and(i32.sub(int(4), bitsAt(high, 30, 2)), int(3)));
    const mask = f.let(i32.sub(i32.shl(int(1), widthBits), int(1)));
    const [along, down] = isTransposed
      ? [i32.select(across, deep, mask), i32.select(deep, across, mask)]
      : [deep, across];
    const first = f.let(
      [
        bytesAt(low, 0),
        i32.shl(i32.and(along, mask), int(4)),
        i32.mul(i32.shrU(along, widthBits), bytesAt(low, 16)),
        i32.mul(down, bytesAt(high, 0)),
      ].reduce(i32.add),
    );
    const addresses = f.letAll(
      QUADS.map((row) => {
        const plain = i32.add(first, i32.shl(int(QUAD_BYTES * row), widthBits));
        const turn = i32.sub(i32.shrU(plain, int(7)), bitsAt(high, 17, 3));
        return i32.xor(plain, i32.shl(i32.and(turn, mask), int(4)));
      }),
    );
    const warp = new HostWarp(kernel);
    const check = f.module.host((inFrame, address) => {
      locate(warp.at(inFrame, -1), {
        ...ROW_ACCESS,
        lane: 0,
        address: BigInt(address),
        alignment: QUAD_BYTES,
        stackTop: 0,
      });
    });
    f.if(i32.eqz(isWithinOneBuffer(ROW_ACCESS, { frame }, addresses[0], addresses[7])), () =>
      addresses.forEach((address) => f.callHost(check, frame, address)),
    );
    if (kernel.copyBytes) {
      const checkRead = readChecker(f, frame, QUAD_BYTES, kernel);
      for (const address of addresses) checkRead(address, int(0));
    }
    const base = f.let(i32.load(frame, Header.SharedBase));
    const rows = addresses.map((address) => v128.load(i32.add(base, address)));
    f.letAll(isTransposed ? transposeHalves(rows) : rows).forEach((row, index) =>
      f.do(v128.store(to, row, QUAD_BYTES * index)),
    );
  });
}

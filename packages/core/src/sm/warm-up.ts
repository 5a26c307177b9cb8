// Brings an SM into the host's cache before its turn. See structs/warm.ts.
import { lowestBit } from "../bits.js";
import type { Long } from "../structs/struct.js";
import { addressIn, addressOf, HOST_LINE_BYTES, warmBytes } from "../structs/warm.js";
import { Status } from "../threads/warp.js";
import { Size, type Bank } from "./bank.js";

/** Of a warp's record, what an issue may read. */
const WARP_BYTES = 2 * HOST_LINE_BYTES;

export function warmWarps(bank: Bank): void {
  warmBytes(addressIn(bank.wheel, 0), 4 * Size.Wheel);
  for (let rest = bank.seated; rest !== 0; rest &= rest - 1) {
    const warp = bank.warps.get(lowestBit(rest));
    warmBytes(addressOf(warp), WARP_BYTES);
    warmBytes(addressOf(warp.scoreboard), 2 * HOST_LINE_BYTES);
  }
}

/** Warms the registers of the warps that are ready before `end`. */
export function warmFrames(bank: Bank, end: Long): void {
  for (let rest = bank.seated; rest !== 0; rest &= rest - 1) {
    const warp = bank.warps.get(lowestBit(rest));
    if (warp.status === Status.Listed && warp.readyAt < end) warmBytes(warp.frame, warp.launch.frameBytes);
  }
}

// A large GPU does not fit the host's caches, and waiting for one miss after another would take most of the time.
// These read memory that is about to be used, in loops so tight that the host overlaps the misses. They change nothing.
import type { Int, Struct } from "./struct.js";

export const HOST_LINE_BYTES = 64;

/** @wasm-instruction (drop (i32.load $_address)) */
function warmLine(_address: Int): void {}

export function warmBytes(address: Int, bytes: Int): void {
  for (let offset = 0; offset < bytes; offset += HOST_LINE_BYTES) warmLine(address + offset);
}

/** @wasm-instruction (block (result i32) $struct) */
export function addressOf(struct: Struct): Int {
  return struct.$address;
}

/** @wasm-instruction (i32.add $ints (i32.shl $index (i32.const 2))) */
export function addressIn(ints: Int32Array, index: Int): Int {
  return ints.byteOffset + 4 * index;
}

/** Reads the start of a record. */
export function warm(struct: Struct): void {
  warmLine(addressOf(struct));
}

// The trie on the device. A node has a slot for each value of one byte of the address, and a slot is two words:
// the longest route that ends in this node and covers the slot, and the next node, or 0.
import type { Kernel } from "@warplab/kernel";
import { kernel } from "../compiler.js";

const FANOUT = 256;
export const NODE_WORDS = 2 * FANOUT;
export const PORTS = 2 ** 16;

/** A route as a slot holds it. A longer one is a larger number, and 0 is none. */
export const entryOf = (length: number, port: number): number => (length + 1) * PORTS + port;

/** Four words: the first slot's word, how many slots, the entry to replace or 0 for any shorter one, and the new entry. */
export const PAINT_WORDS = 4;

const LOOKUP = { count: "s32", trie: "s32[]", addresses: "u32[]", ports: "s32[]" } as const;
const UPDATE = { count: "s32", trie: "s32[]", work: "s32[]" } as const;

export interface RouteKernels {
  readonly lookup: Kernel<typeof LOOKUP>;
  /** A warp for each route, which writes it over its slots. */
  readonly paint: Kernel<typeof UPDATE>;
  /** A thread for each pair of a word and the node to put there. */
  readonly link: Kernel<typeof UPDATE>;
}

export const routeKernels = (): RouteKernels => ({
  lookup: kernel({
    name: "route_lookup",
    params: LOOKUP,
    uses: () => [NODE_WORDS, PORTS],
    body({ count, trie, addresses, ports }, { globalIdx: { x: packet } }) {
      if (packet >= count) return;
      const address = addresses[packet];
      let [node, best, shift] = [0, 0, 24];
      do {
        const slot = trie.subarray(node * NODE_WORDS + 2 * ((address >> shift) & 255));
        best = Math.max(best, slot[0]);
        node = slot[1];
        shift -= 8;
      } while (node > 0);
      ports[packet] = best > 0 ? best & (PORTS - 1) : -1;
    },
  }),
  paint: kernel({
    name: "route_paint",
    params: UPDATE,
    uses: () => [PAINT_WORDS],
    body({ count, trie, work }, { globalIdx, lane, atomicMax, atomicCompareExchange }) {
      const route = globalIdx.x >> 5;
      if (route >= count) return;
      const own = work.subarray(route * PAINT_WORDS);
      const [first, slots, replaced, entry] = [own[0], own[1], own[2], own[3]];
      for (let slot = lane; slot < slots; slot += 32) {
        if (replaced > 0) atomicCompareExchange(trie, first + 2 * slot, replaced, entry);
        else atomicMax(trie, first + 2 * slot, entry);
      }
    },
  }),
  link: kernel({
    name: "route_link",
    params: UPDATE,
    body({ count, trie, work }, { globalIdx: { x: pair } }) {
      if (pair < count) trie[work[2 * pair]] = work[2 * pair + 1];
    },
  }),
});

import { asynchronous } from "./asynchronous.js";
import { atomics } from "./atomics.js";
import { barriers } from "./barriers.js";
import { bits } from "./bits.js";
import { bulkCopies } from "./bulk.js";
import { clusters } from "./clusters.js";
import { comparisons } from "./comparisons.js";
import { control } from "./control.js";
import { conversions } from "./conversions.js";
import { singles } from "./float32.js";
import { doubles } from "./float64.js";
import { halves } from "./halves.js";
import { hints } from "./hints.js";
import { carries, integers } from "./integer.js";
import { matrices } from "./matrix/forms.js";
import { mbarriers } from "./mbarriers.js";
import { memory } from "./memory.js";
import { moves } from "./moves.js";
import { type Form, InstructionTable } from "./table.js";
import { tensorMaps } from "./tensor-maps.js";
import { textures } from "./textures.js";
import { video } from "./video.js";
import { warpLevel } from "./warp.js";

/** By the headings under which @warplab/core/docs/ptx.md lists them. */
const FAMILIES: Record<string, readonly Form[]> = {
  "Integer arithmetic": integers,
  "Extended precision": carries,
  "Logic and bits": bits,
  "Comparison and selection": comparisons,
  "Single precision": singles,
  "Double precision": doubles,
  "Half precision": halves,
  Conversions: conversions,
  Video: video,
  "Moves and addresses": moves,
  "Loads and stores": memory,
  "Hints to the caches": hints,
  "Textures and surfaces": textures,
  Atomics: atomics,
  "Asynchronous copies and barriers in memory": [...asynchronous, ...mbarriers],
  "Bulk copies and tensor maps": [...bulkCopies, ...tensorMaps],
  Clusters: clusters,
  "Control flow": control,
  "Barriers and fences": barriers,
  "Warp-level": warpLevel,
  Matrices: matrices,
};

export const TABLE = new InstructionTable(Object.values(FAMILIES).flat());

/** Every form that can be run, by family. `a|b` are alternatives, and `[a]` is optional. */
export function supportedInstructions(): Record<string, string[]> {
  return Object.fromEntries(
    Object.entries(FAMILIES).map(([family, forms]) => [family, forms.map(({ pattern }) => pattern)]),
  );
}

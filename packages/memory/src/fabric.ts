import type { MemoryHooks } from "@warplab/core/internal";
import type { Arena, Region } from "@warplab/structs";
import type { AddressMap } from "./address-map.js";
import type { ConstantPieces } from "./constant-cache.js";
import type { Counts } from "./counts.js";
import type { Machine } from "./description.js";
import type { Post } from "./post.js";
import type { Messages } from "./messages.js";
import type { Holds } from "./policies/holds.js";
import type { Ports } from "./policies/ports.js";
import type { Routes } from "./policies/routes.js";
import type { DramSettings, L1Settings, L2Settings } from "./settings.js";

/** What all the parts of one memory system share. */
export interface Fabric {
  readonly arena: Arena;
  /** Holds the slices and the channels, but for tags. */
  readonly region: Region;
  readonly machine: Machine;
  readonly l1: L1Settings;
  readonly l2: L2Settings;
  readonly dram: DramSettings;
  readonly hooks: MemoryHooks;
  readonly map: AddressMap;
  readonly messages: Messages;
  /**
   * It does not fit the host's cache. Messages are then sorted only in the quantum in which they arrive, and each L1
   * has a post of its own, like `replies`, which it empties in its SM's turn.
   */
  readonly isLarge: boolean;
  readonly requests: Post;
  readonly replies: Post;
  readonly counts: Counts;
  readonly routes: Routes;
  readonly ports: Ports;
  readonly constants: ConstantPieces;
  readonly holds: Holds;
  /** The tags in a set of each cache. */
  readonly tagsPerSet: Readonly<Record<"l1" | "l2", number>>;
}

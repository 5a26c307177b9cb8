import type { Arena, MemoryHooks, Region } from "@warplab/core";
import type { AddressMap } from "./address-map.js";
import type { Calendar } from "./calendar.js";
import type { Counts } from "./counts.js";
import type { Machine } from "./description.js";
import type { MessageList } from "./message-list.js";
import type { Messages } from "./messages.js";
import type { Routes } from "./routes.js";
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
  /** By the cycle in which they leave an L1, and as they were sent in this quantum. */
  readonly requests: Calendar;
  readonly sent: MessageList | undefined;
  /** Sorts the replies of whichever L1 is taking them. */
  readonly replies: Calendar;
  readonly counts: Counts;
  readonly routes: Routes;
}

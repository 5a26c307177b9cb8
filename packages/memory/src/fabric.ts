import type { Arena, MemoryHooks, Region } from "@warplab/core";
import type { AddressMap } from "./address-map.js";
import type { Calendar } from "./calendar.js";
import type { Counts } from "./counts.js";
import type { Machine } from "./description.js";
import type { Mailbag } from "./mailbag.js";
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
  /** On their way to the L2. */
  readonly requests: Mailbag;
  /** Sorts the requests, and then the replies of each L1 in turn. It is empty in between. */
  readonly calendar: Calendar;
  readonly counts: Counts;
  readonly routes: Routes;
}

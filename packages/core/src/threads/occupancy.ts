// How many blocks of a launch fit an SM.
import type { CoreDescription } from "../description.js";
import { InputError } from "../errors.js";
import { RESOURCES, type Resource, type Resources } from "../hardware.js";
import { WARP_SIZE } from "../program.js";

const roundUp = (amount: number, unit: number): number => Math.ceil(amount / unit) * unit;

export function capacityOf({ sm }: CoreDescription): Resources {
  return { blocks: sm.blocks, warps: sm.warps, registers: sm.registers, sharedBytes: sm.sharedBytes };
}

export interface Occupancy {
  readonly needs: Resources;
  readonly blocksPerSm: number;
  readonly limitedBy: Resource;
}

/** `registers` is per thread. */
export interface BlockSize {
  readonly threads: number;
  readonly registers: number;
  readonly sharedBytes: number;
}

export function occupancyOf(
  description: CoreDescription,
  { threads, registers, sharedBytes }: BlockSize,
): Occupancy {
  const { sm } = description;
  const warps = Math.ceil(threads / WARP_SIZE);
  const needs = {
    blocks: 1,
    warps,
    registers: warps * WARP_SIZE * roundUp(registers, sm.registerUnit),
    sharedBytes: roundUp(sharedBytes + sm.sharedReserved, sm.sharedUnit),
  };
  const capacity = capacityOf(description);
  const room = (resource: Resource): number =>
    needs[resource] === 0 ? Infinity : Math.floor(capacity[resource] / needs[resource]);
  // A tie goes to the warp slots: when they are full, nothing else is worth freeing.
  const limitedBy = RESOURCES.reduce<Resource>(
    (least, other) => (room(other) < room(least) ? other : least),
    "warps",
  );
  return { needs, blocksPerSm: room(limitedBy), limitedBy };
}

const REMEDIES: Record<Resource, [what: string, remedy: string]> = {
  blocks: ["block slots", "Raise sm.blocks"],
  warps: ["warp slots", "Use a smaller block, or raise sm.warps"],
  registers: ["registers", "Use a smaller block or fewer registers a thread, or raise sm.registers"],
  sharedBytes: ["bytes of shared memory", "Use less shared memory, or raise sm.sharedBytes"],
};

/** Throws an `InputError` if not even one block fits. */
export function checkFit(description: CoreDescription, kernel: string, size: BlockSize): void {
  const { needs, blocksPerSm, limitedBy } = occupancyOf(description, size);
  if (blocksPerSm > 0) return;
  const [what, remedy] = REMEDIES[limitedBy];
  throw new InputError(
    `Kernel ${kernel}: a block of ${size.threads} threads fits no SM. It needs ` +
      `${needs[limitedBy]} ${what}, and an SM has ${capacityOf(description)[limitedBy]}. ${remedy}.`,
  );
}

// Whether the hardware can give an instruction the timing that a policy asks for. These throw if it cannot.
import type { InstructionTiming } from "./description.js";
import { unknownName } from "./errors.js";
import type { Issue, IssueTiming } from "./views/issue.js";

/** Each figure must be one of the timing's, and a whole number of cycles. Only a unit can be held for none. */
export function checkCycles(change: Partial<IssueTiming>, timing: Partial<InstructionTiming>): void {
  for (const [key, count] of Object.entries(change)) {
    if (!Object.hasOwn(timing, key)) throw new Error(unknownName("timing", key, Object.keys(timing)));
    const least = key === "interval" ? 0 : 1;
    if (!Number.isSafeInteger(count) || Number(count) < least)
      throw new Error(`${key} must be a whole number from ${least} up, not ${count}.`);
  }
}

/** Returns the timing as changed. An access has been through the load/store unit by now, which cannot be undone. */
export function retimed(
  { instruction, lineCount, timing }: Issue,
  change: Partial<IssueTiming>,
): IssueTiming {
  checkCycles(change, timing);
  const changed = { ...timing, ...change };
  const { kind, space, opcode } = instruction;
  if (changed.latency !== timing.latency && (kind === "asyncWait" || (lineCount > 0 && kind !== "store")))
    throw new Error(`the caches decide when this ${opcode} is done, so its latency cannot change.`);
  if (space !== undefined && (changed.latency < timing.latency || changed.interval < timing.interval))
    throw new Error(`${opcode} accesses memory, so its latency and interval can only grow.`);
  return changed;
}

// What each instruction of a kernel means to the sanitizer.
import { type Instruction, type Launch, WARP_SIZE } from "@warplab/core";

/** `otherWrite` is a store whose lanes' addresses are not shown, as for a matrix or a surface. */
export type Role = "access" | "strongAccess" | "otherWrite" | "barrier" | "warpSync" | "otherWait";

const PLAIN_ACCESS = /^(ldu?|st|atom|red)\.(?!async|bulk)/;
const STRONG = /^(atom|red)\.|\.(volatile|relaxed|acquire|release|mmio)\b/;
const FENCE = /^(membar|fence)\b|\.(release|acq_rel)\b/;
const HEAP_CALL = /^call.*\b(malloc|free)\b/s;

export function roleOf({ opcode, text, kind, space }: Instruction): Role | undefined {
  if (opcode.startsWith("bar.warp.sync")) return "warpSync";
  if (/^(mbarrier|barrier\.cluster)\./.test(opcode) || HEAP_CALL.test(text)) return "otherWait";
  if (/^bar(rier)?\./.test(opcode)) return "barrier";
  if (space === undefined || space === "local" || space === "constant") return undefined;
  if (PLAIN_ACCESS.test(opcode)) return STRONG.test(opcode) ? "strongAccess" : "access";
  return kind === "store" ? "otherWrite" : undefined;
}

export function isOfWholeBlock({ barrier }: Instruction, { warpsPerBlock }: Launch): boolean {
  return barrier!.waits && (barrier!.threads === 0 || barrier!.threads === WARP_SIZE * warpsPerBlock);
}

export interface KernelTraits {
  readonly roles: readonly (Role | undefined)[];
  readonly hasFence: boolean;
  /** Copies, matrices or other blocks may write its shared memory unseen. */
  readonly hidesSharedWrites: boolean;
  readonly hidesGlobalWrites: boolean;
}

export function traitsOf(instructions: readonly Instruction[]): KernelTraits {
  const has = (pattern: RegExp): boolean => instructions.some(({ opcode }) => pattern.test(opcode));
  return {
    roles: instructions.map(roleOf),
    hasFence: has(FENCE),
    hidesSharedWrites: has(/^(cp|mapa|stmatrix|wmma\.store|mbarrier|st\.bulk|tensormap)\./),
    hidesGlobalWrites: has(/^cp\..*bulk.*\.global\.shared|^tensormap\./),
  };
}

// Memory accesses as effects of operations.

import { Outcome } from "@warplab/core/internal";
import type { EffectSite } from "../codegen/effect-site.js";
import { bitsOfRow, wordOf } from "../codegen/rows.js";
import { type Lanes, type Mask, type Wide, ZERO } from "../lanes/lanes.js";
import {
  type Effect,
  EffectResult,
  type Operation,
  type Origin,
  synthetic,
  type Word,
} from "../program/operation.js";
import { outcomeAddress } from "../runtime/layout.js";
import { i32 } from "../wasm/ops.js";
import type { I32 } from "../wasm/value.js";
import { checkRead, markCopy } from "./copy-marks.js";
import { accessRoutine, lanesInWindow } from "./routine.js";
import {
  type AccessArguments,
  type AccessShape,
  type AccessSpace,
  toList,
  type Update,
  wordsReturned,
} from "./shape.js";

export interface Address {
  readonly words: Wide;
  readonly offset: number;
}

export interface Access {
  readonly space: AccessSpace;
  /** A power of two up to 32, to which the address must be aligned. */
  readonly bytes: number;
  readonly address: Address;
  /** Where the running function's part of the stack starts. */
  readonly frameBase: Lanes;
  /** Lanes where this is clear make no access. */
  readonly onlyIf?: Mask;
  /** For a global load of which only so many bytes are wanted. */
  readonly wantedBytes?: Lanes;
  /** The operand of `.L2::cache_hint`. The first active lane's holds for all. */
  readonly policy?: Wide;
  readonly isSpill?: boolean;
  /** Each four lanes read one aligned row of 16 bytes. */
  readonly isByRows?: boolean;
}

export type Action =
  | { readonly kind: "load" | "prefetch"; readonly data?: undefined }
  | { readonly kind: "store"; readonly data: readonly Lanes[] }
  | { readonly kind: "atomic"; readonly data: readonly Lanes[]; readonly update: Update };

function shapeOf(site: EffectSite, access: Access, action: Action, isRepeat: boolean): AccessShape {
  const { options, kernel, linker } = site.context;
  const { space, bytes, isAggregated = false } = site.effect.access!;
  const windows: ("shared" | "local")[] = [];
  if (space === "generic" && kernel.shared.isUsed) windows.push("shared");
  if (space === "generic" && linker.stackBytes > 0 && action.kind !== "atomic") windows.push("local");
  return {
    space,
    action: action.kind,
    bytes,
    update: action.kind === "atomic" ? action.update : undefined,
    operandCount: action.data?.length ?? 0,
    isPartial: access.wantedBytes !== undefined,
    isRepeat,
    isAggregated,
    windows,
    timing: options.timing && space !== "parameter",
    regrouping: options.regrouping,
    addresses: options.addresses,
  };
}

const FIRST_OF_FOUR = 0x11111111;

function trackCopies(
  site: EffectSite,
  { space, action, bytes, windows }: AccessShape,
  args: AccessArguments,
  isByRows = false,
): void {
  const { f, context, operation } = site;
  const isCopy = operation.kind === "asyncCopy";
  const isShared = space === "shared" || windows.includes("shared");
  if (!context.kernel.copyBytes || !isShared || !(isCopy || action === "load" || action === "atomic")) return;
  const lanes = f.let(i32.and(args.lanes, i32.const(isByRows ? FIRST_OF_FOUR : -1)));
  if (space === "generic") f.set(lanes, i32.and(lanes, lanesInWindow("shared", args)));
  const track = (isCopy ? markCopy : checkRead)(isByRows ? 4 * bytes : bytes, context.kernel);
  f.if(lanes, () => f.call(track, args.frame, lanes, args.low, args.offset));
}

/** Its results are the words loaded, or an atomic's old value. A narrow one is extended with zeros. */
export function accessEffect(access: Access, action: Action): Effect {
  const { space, address, onlyIf } = access;
  const data = action.data ?? [];
  const policy = access.policy ?? [];
  const high = space === "global" || space === "generic" ? address.words[1] : ZERO;
  const limit = access.wantedBytes ?? (space === "local" || space === "generic" ? access.frameBase : ZERO);
  const fixedInputs = [address.words[0], high, limit, onlyIf ?? ZERO];
  const results = Array.from({ length: wordsReturned(action.kind, access) }, () => new EffectResult());
  const emit = (site: EffectSite): void => {
    const { f, frame, operation, emitter } = site;
    const { variableBytes, spillBytes } = emitter.run.within;
    const isRepeat = operation.effects.filter((each) => each.access?.space === space).length > 1;
    const shape = shapeOf(site, access, action, isRepeat);
    const call = (lanes: I32): void => {
      const args = {
        frame,
        lanes,
        low: site.input(0),
        high: site.input(1),
        limit: site.input(2),
        offset: i32.const(site.effect.access!.offset),
        frameBytes: i32.const(variableBytes + (access.isSpill ? spillBytes : 0)),
        operands: data.map((_, index) => site.input(fixedInputs.length + index)),
        results: site.effect.results.map((_, index) => site.result(index)),
      };
      trackCopies(site, shape, args, access.isByRows);
      f.call(accessRoutine(shape, site.context.kernel), ...toList(shape, args));
    };
    site.markPc();
    if (shape.timing)
      policy.forEach((_, half) => {
        const word = wordOf(site.input(fixedInputs.length + data.length + half), i32.ctz(site.lanes));
        f.do(i32.store(outcomeAddress(Outcome.CachePolicy + half), i32.load(word)));
      });
    if (!onlyIf) return call(site.lanes);
    const lanes = f.let(i32.and(site.lanes, bitsOfRow(f, site.input(3))));
    f.if(lanes, () => call(lanes));
  };
  return {
    inputs: [...fixedInputs, ...data, ...policy],
    results,
    access: { space, bytes: access.bytes, offset: address.offset },
    emit,
  };
}

/** Moves a word to or from the running function's part of the stack. */
export function spillOperation(
  kind: "load" | "store",
  word: Word,
  frameBase: Lanes,
  offset: number,
  near: Origin,
): Operation {
  const access: Access = {
    space: "local",
    bytes: 4,
    address: { words: [frameBase, ZERO], offset },
    frameBase,
    isSpill: true,
  };
  const effect = accessEffect(access, kind === "load" ? { kind } : { kind, data: [word] });
  return synthetic(near, kind === "load" ? "ld.local.b32" : "st.local.b32", `spilled ${word.register.name}`, {
    kind,
    class: "memory",
    traits: { space: "local", accessBytes: 4 },
    effects: [effect],
    assignments: effect.results.map((value) => ({ word, value })),
  });
}

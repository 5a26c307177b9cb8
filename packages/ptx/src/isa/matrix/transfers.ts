// Moving fragments between memory, lanes and registers.

import { addWords, mulWide, shiftRight, type Words } from "../../lanes/integer.js";
import * as L from "../../lanes/lanes.js";
import type { Decoder } from "../../program/decoder.js";
import { bitsOf } from "../../syntax/types.js";
import { i32 } from "../../wasm/ops.js";
import { access, readAddress, type Request, spaceOf } from "../addressing.js";
import { meet, PERMUTE_ROW, readFromLane } from "../collective.js";
import { field, pack } from "../packing.js";
import { type Fragment, fragment, registerCount, type Role } from "./fragments.js";

type Fetch = (sourceLane: L.Lanes) => L.Lanes;

function laneOf(op: Decoder): L.Lanes {
  return op.scope.owner.kernel.thread.special("%laneid");
}

/** An 8 by 8 matrix of halves, in one register. */
function transposed(op: Decoder, fetch: Fetch): L.Lanes {
  const lane = laneOf(op);
  const holder = L.or(L.shl(L.and(lane, 3), 3), L.shrU(lane, 3));
  return pack(
    [0, 4].map((below) => [shiftRight(fetch(L.or(holder, below)), L.shl(L.and(lane, 4), 2), false)]),
    16,
  )[0];
}

export function moveMatrix(op: Decoder): void {
  const [exchanged] = meet(op, { members: L.ALL, published: [op.read(1, "b32")] });
  op.write(
    0,
    transposed(op, (lane) => readFromLane(op, exchanged, lane)),
  );
}

/** A load or store has one phase, so the lanes that it looks across must be converged. */
export function requireWholeWarp(op: Decoder): void {
  op.operation.observesConvergence = true;
  op.effect([], 0, (site) =>
    site.f.if(i32.ne(site.lanes, i32.const(-1)), () =>
      site.inJavaScript((warp) =>
        warp.fault(warp.firstLane, "executes an .aligned instruction without the rest of a full warp."),
      ),
    ),
  );
}

function fetching(op: Decoder, value: L.Lanes): Fetch {
  if (value.constant !== undefined) return () => value;
  return (lane) =>
    op.effect([value, lane], 1, (site) =>
      site.f.call(PERMUTE_ROW, site.result(0), site.input(0), site.input(1), site.lanes),
    )[0];
}

/** `ldmatrix` and `stmatrix`: eight lanes give the addresses of each matrix's rows. */
export function transferRows(op: Decoder, isLoad: boolean): void {
  requireWholeWarp(op);
  const [space, lane] = [spaceOf(op), laneOf(op)];
  const { words, offset } = readAddress(op, Number(isLoad));
  const oriented = (value: L.Lanes): L.Lanes =>
    op.has("trans") ? transposed(op, fetching(op, value)) : value;
  op.parts(Number(!isLoad), Number(op.oneOf(["x1", "x2", "x4"])![1])).forEach((part, matrix) => {
    const giver = L.or(L.shrU(lane, 2), 8 * matrix);
    const [low, high] = [words[0], space === "shared" ? L.ZERO : words[1]].map((word) =>
      fetching(op, word)(giver),
    );
    const request = {
      space,
      bytes: 4,
      isByRows: true,
      address: { words: [L.add(low, L.shl(L.and(lane, 3), 2)), high] as const, offset },
    };
    if (isLoad) op.write(part, oriented(access(op, request, { kind: "load" })[0]));
    else access(op, request, { kind: "store", data: [oriented(op.read(part, "b32"))] });
  });
}

/** The accesses that cover a lane's part of a `wmma` fragment, in the order of its elements. */
function pieces(op: Decoder, role: Role, held: Fragment, addressAt: number): Request[] {
  const runsAlongRows = op.has("row") !== (role === "b");
  const [bits, lane, { words, offset }] = [bitsOf(held.type), laneOf(op), readAddress(op, addressAt)];
  if (!runsAlongRows && bits < 8) op.refuse(`a matrix of .${held.type} cannot have this layout.`);
  const stride =
    op.operandCount > 2 ? op.read(2, "u32") : L.constant(runsAlongRows ? held.columns : held.rows);
  const together = runsAlongRows ? held.run : 1;
  const bytes = (together * bits) / 8;
  return Array.from({ length: held.length / together }, (_, index) => {
    const first = held.cellOf(0, index * together);
    const [row, column] = [
      L.add(L.shrU(lane, 2), first.row),
      L.add(L.mul(L.and(lane, 3), held.run), first.column),
    ];
    const element = runsAlongRows ? L.add(L.mul(row, stride), column) : L.add(L.mul(column, stride), row);
    const distance =
      bits < 8
        ? [L.shrU(element, Math.log2(8 / bits)), L.ZERO]
        : mulWide(element, L.constant(bits / 8), false);
    return { space: spaceOf(op), bytes, address: { words: addWords(words, distance) as L.Wide, offset } };
  });
}

function wordsPerRegister({ type }: Fragment): number {
  return type === "f64" ? 2 : 1;
}

export function loadFragment(op: Decoder): void {
  const role = op.oneOf(["a", "b", "c"] as const)!;
  const held = fragment(op, role, op.type);
  const all = pieces(op, role, held, 1);
  const words = pack(
    all.map((request) => access(op, request, { kind: "load" })),
    8 * all[0].bytes,
  );
  // Fragments of f16 factors always have 8 registers, and repeat their elements to fill them.
  const [count, size] = [registerCount(held), wordsPerRegister(held)];
  op.parts(0, op.type === "f16" && role !== "c" ? 8 : count).forEach((part, index) =>
    op.write(part, field(words, 32 * size * (index % count), 32 * size)),
  );
}

export function storeFragment(op: Decoder): void {
  const held = fragment(op, "c", op.type);
  const words: Words = op
    .parts(1, registerCount(held))
    .flatMap((part) => op.readWords(part, `b${32 * wordsPerRegister(held)}`));
  pieces(op, "c", held, 0).forEach((request, index) =>
    access(op, request, { kind: "store", data: field(words, 8 * request.bytes * index, 8 * request.bytes) }),
  );
}

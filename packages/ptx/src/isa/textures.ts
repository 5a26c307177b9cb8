// Textures and surfaces. Lanes are served one by one, and the lines that they touch are timed as a global access's are.

import { LINE_BYTES, MAX_LINES, Outcome, SECTOR_BYTES } from "@warplab/core/internal";
import { type Lanes, ZERO } from "../lanes/lanes.js";
import type { Decoder } from "../program/decoder.js";
import type { HostWarp } from "../runtime/host-warp.js";
import type { Operand } from "../syntax/tree.js";
import { floatOf, onCube, Sampler } from "../textures/sampler.js";
import { decodeTexture, levelOf, rowBytes, type Texture, TEXTURE_BYTES } from "../textures/texture.js";
import { bytesMoved, readPacked, writeUnpacked } from "./addressing.js";
import { form } from "./table.js";

/** The coordinates of each geometry, without its layer. */
const AXES = { "1d": 1, "2d": 2, "3d": 3, a1d: 1, a2d: 2, cube: 3, acube: 3 };
type Geometry = keyof typeof AXES;
const FACES = 6;

/** What an instruction does in one lane, with the words of its operands. */
type Serve = (
  sampler: Sampler,
  words: readonly number[],
  fault: (problem: string) => never,
) => Int32Array | void;

function textureAt(warp: HostWarp, lane: number, handle: number): Texture {
  const { memory } = warp.kernel;
  const texture =
    memory.find(handle) &&
    decodeTexture(warp.machine.words.subarray(handle >>> 2, (handle + TEXTURE_BYTES) >>> 2));
  if (!texture)
    return warp.fault(
      lane,
      "uses a texture or surface that has not been made or bound, or has been destroyed.",
    );
  const holder = memory.find(texture.address);
  const end =
    levelOf(texture, texture.levels).address -
    rowBytes(texture) +
    texture.width * texture.channels * texture.channelBytes;
  if (!holder || end > holder.address + holder.bytes)
    warp.fault(lane, "uses a texture or surface whose texels do not lie within one buffer.");
  return texture;
}

function noteLine({ machine: { outcome } }: HostWarp, address: number): void {
  const line = Math.floor(address / LINE_BYTES);
  const end = Outcome.Lines + 2 * outcome[Outcome.LineCount];
  let at = end - 2;
  while (at >= Outcome.Lines && outcome[at] !== line) at -= 2;
  if (at < Outcome.Lines) {
    if (outcome[Outcome.LineCount] === MAX_LINES) return;
    outcome[Outcome.LineCount]++;
    outcome.set([line, 0], (at = end));
  }
  outcome[at + 1] |= 1 << ((address % LINE_BYTES) / SECTOR_BYTES);
}

function inEachLane(
  op: Decoder,
  handle: Operand,
  inputs: readonly Lanes[],
  resultCount: number,
  serve: Serve,
): Lanes[] {
  const words = inputs.map(() => 0);
  const run = (warp: HostWarp): void => {
    const memory = new DataView(warp.machine.memory.buffer);
    const touch = (address: number): void => (warp.kernel.timing ? noteLine(warp, address) : undefined);
    let [last, sampler] = [NaN, undefined as Sampler | undefined];
    warp.forEachLane((lane) => {
      const own = warp.input(inputs.length, lane) >>> 0;
      if (own !== last) sampler = new Sampler(memory, textureAt(warp, lane, (last = own)), touch);
      for (let index = 0; index < words.length; index++) words[index] = warp.input(index, lane);
      const result = serve(sampler!, words, (problem) => warp.fault(lane, problem));
      for (let index = 0; index < resultCount; index++) warp.setResult(index, lane, result![index]);
    });
  };
  return op.effect([...inputs, op.readWords(handle, "b64")[0]], resultCount, (site) =>
    site.inJavaScript(run),
  );
}

/** `[handle, {coordinates}]`, as the layer and three coordinates. */
function readPlace(op: Decoder, position: number, geometry: Geometry): [handle: Operand, place: Lanes[]] {
  const operand = op.operand(position);
  if (operand.kind !== "address" || operand.parts.length !== 2)
    op.refuse("expected [texture, {coordinates}]. Separate samplers are not supported.");
  const given = op
    .parts(operand.parts[1])
    .map((part) => op.readWords(part, part.kind === "float" ? "f32" : "b32")[0]);
  const [layer, ...rest] = geometry.startsWith("a") ? given : [ZERO, ...given];
  if (rest.length < AXES[geometry]) op.refuse(`.${geometry} needs ${AXES[geometry]} coordinates.`);
  return [operand.parts[0], [layer, ...[0, 1, 2].map((axis) => (axis < AXES[geometry] ? rest[axis] : ZERO))]];
}

const geometryOf = (op: Decoder): Geometry => op.oneOf(Object.keys(AXES) as Geometry[])!;

/** The level at which a pixel's step is one texel long. */
function levelFor({ width, height, depth, isNormalized }: Texture, gradients: readonly number[]): number {
  const length = (first: number): number =>
    Math.hypot(
      ...[width, height, depth].map(
        (size, axis) => floatOf(gradients[first + axis]) * (isNormalized ? size : 1),
      ),
    );
  return Math.log2(Math.max(length(0), length(3)));
}

function fetch(op: Decoder, isGather: boolean): void {
  const geometry = geometryOf(op);
  const [isCube, axes, isWhole] = [geometry.endsWith("cube"), AXES[geometry], op.types[1] === "s32"];
  const [handle, place] = readPlace(op, 1, geometry);
  let next = 2;
  const vector = (type: string): Lanes[] => {
    const parts = op.parts(next++);
    return [0, 1, 2].map((axis) => (axis < Math.min(axes, parts.length) ? op.read(parts[axis], type) : ZERO));
  };
  const [hasLevel, hasGradients, channel] = [
    op.has("level"),
    op.has("grad"),
    "rgba".indexOf(op.modifiers[0]),
  ];
  if (hasLevel && isWhole) op.refuse("a level needs coordinates that are floats.");
  const detail = hasLevel
    ? [op.read(next++, "f32")]
    : hasGradients
      ? [...vector("f32"), ...vector("f32")]
      : [];
  const offsets = op.operandCount > next ? vector("s32") : [ZERO, ZERO, ZERO];
  op.is("load", { space: "global", accessBytes: 4 });
  const results = inEachLane(op, handle, [...place, ...offsets, ...detail], 4, (sampler, words) => {
    const layer = words[0] & 0xffff;
    const at = isWhole ? words.slice(1, 4) : [floatOf(words[1]), floatOf(words[2]), floatOf(words[3])];
    for (let axis = 0; axis < 3; axis++) sampler.offsets[axis] = words[4 + axis];
    if (isCube) at.splice(0, 3, ...onCube(at[0], at[1], at[2]));
    if (isCube) at[2] += FACES * Math.min(layer, sampler.texture.depth / FACES - 1);
    else if (axes < 3) at[2] = layer;
    const level = hasLevel ? floatOf(words[7]) : hasGradients ? levelFor(sampler.texture, words.slice(7)) : 0;
    if (isWhole) sampler.fetch(at.map((each, axis) => each + sampler.offsets[axis]));
    else if (isGather) sampler.gather(at, channel);
    else sampler.sample(at, isCube ? 2 : axes, level);
    return sampler.result;
  });
  op.parts(0, 4).forEach((part, index) => op.write(part, results[index]));
}

/** A surface's x counts bytes. */
function accessSurface(op: Decoder, isLoad: boolean): void {
  const [geometry, bytes, mode] = [geometryOf(op), bytesMoved(op), op.oneOf(["trap", "clamp", "zero"])];
  const [handle, place] = readPlace(op, Number(isLoad), geometry);
  const moved = new Int32Array(Math.ceil(bytes / 4));
  const movedBytes = new Uint8Array(moved.buffer, 0, bytes);
  op.is(isLoad ? "load" : "store", { space: "global", accessBytes: bytes });
  const results = inEachLane(
    op,
    handle,
    [...place, ...(isLoad ? [] : readPacked(op, 1))],
    isLoad ? moved.length : 0,
    (sampler, words, fault) => {
      const { texture } = sampler;
      const given = [words[1], words[2], geometry === "3d" ? words[3] : words[0]];
      const ends = [
        texture.width * texture.channels * texture.channelBytes - bytes,
        texture.height - 1,
        texture.depth - 1,
      ];
      const [x, y, z] = given.map((each, axis) => Math.max(0, Math.min(ends[axis], each)));
      if (given[0] % bytes !== 0)
        fault(`uses byte ${given[0]} of a surface's row, which is not a multiple of ${bytes}.`);
      if (mode !== "clamp" && (x !== given[0] || y !== given[1] || z !== given[2]))
        return mode === "trap"
          ? fault(`uses (${given.join(", ")}) of a surface. That is out of bounds.`)
          : moved.fill(0);
      const held = sampler.bytesAt(texture.address + (z * texture.height + y) * rowBytes(texture) + x, bytes);
      moved.set(isLoad ? [0] : words.slice(4));
      if (isLoad) movedBytes.set(held);
      else held.set(movedBytes);
      return moved;
    },
  );
  if (isLoad) writeUnpacked(op, 0, results);
}

function query(op: Decoder): void {
  const [operand, size] = [op.operand(1), op.oneOf(["width", "height", "depth"] as const)!];
  if (operand.kind !== "address") op.refuse("expected [texture].");
  op.write(
    0,
    inEachLane(op, operand.parts[0], [], 1, ({ texture }) => Int32Array.of(texture[size])),
  );
}

const SURFACE = "b 1d|2d|3d|a1d|a2d [ca|cg|cs|cv|wb|wt] [v2|v4] b8|b16|b32|b64 trap|clamp|zero";

export const textures = [
  form(`tex [base|level|grad] ${Object.keys(AXES).join("|")} v4 u32|s32|f32 s32|f32`, "memory", (op) =>
    fetch(op, false),
  ),
  form("tld4 r|g|b|a 2d|a2d|cube|acube v4 u32|s32|f32 f32", "memory", (op) => fetch(op, true)),
  form(`suld ${SURFACE}`, "memory", (op) => accessSurface(op, true)),
  form(`sust ${SURFACE}`, "memory", (op) => accessSurface(op, false)),
  ...["txq", "suq"].map((name) => form(`${name} width|height|depth b32`, "move", query)),
];

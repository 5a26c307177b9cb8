import { Outcome } from "@warplab/core/internal";
import { add, constant, eachLane, type Lanes, ltU, mul, not, or, select, sub, ZERO } from "../lanes/lanes.js";
import { LaunchRecord, outcomeAddress } from "../runtime/layout.js";
import { i32 } from "../wasm/ops.js";
import type { Decoder } from "./decoder.js";
import { LaunchWord } from "./operation.js";
import { RESERVED_BYTES } from "./shared-layout.js";
import type { ThreadSpecial } from "./thread-state.js";

type Reader = (op: Decoder) => readonly Lanes[];

const ofThread = (name: ThreadSpecial) => (op: Decoder) => [op.scope.owner.kernel.thread.special(name)];
const ofLaunch = (offset: number) => () => [new LaunchWord(offset)];
const inReserved = (offset: number) => (op: Decoder) => [
  constant(op.scope.owner.kernel.shared.reservedAddress() + offset),
];
const always = (value: number) => () => [constant(value), ZERO];

function laneMask(define: (own: Lanes, lower: Lanes) => Lanes): Reader {
  return (op) => ofThread("%lanemask_eq")(op).map((own) => define(own, sub(own, 1)));
}

function readCounter(op: Decoder, at: number): Lanes[] {
  op.is("compute", { readsClock: true });
  op.operation.mayPoll = true;
  return op.effect([], 2, (site) => {
    for (const half of [0, 1]) site.fill(site.result(half), i32.load(outcomeAddress(at + half)));
  });
}

const clock: Reader = (op) => readCounter(op, Outcome.Clock);
const timer: Reader = (op) => readCounter(op, Outcome.Nanoseconds);

const AXES = ["x", "y", "z"] as const;
const clusterSize = (axis: number): Lanes => new LaunchWord(LaunchRecord.ClusterSize + 4 * axis);

function inClusters(blocks: Lanes, axis: number, divide = i32.divU): Lanes {
  return eachLane([blocks, clusterSize(axis)], divide);
}

function placeInCluster(op: Decoder, axis: number): Lanes {
  return inClusters(ofThread(`%ctaid.${AXES[axis]}`)(op)[0], axis, i32.remU);
}

export function rankInCluster(op: Decoder): Lanes {
  return [2, 1, 0].reduce((rank, axis) => add(mul(rank, clusterSize(axis)), placeInCluster(op, axis)), ZERO);
}

function dimensionsUsed(): Lanes[] {
  const isUsed = (axis: number): Lanes =>
    ltU(
      1,
      or(new LaunchWord(LaunchRecord.GridSize + 4 * axis), new LaunchWord(LaunchRecord.BlockSize + 4 * axis)),
    );
  return [select(isUsed(2), 3, select(isUsed(1), 2, 1))];
}

/**
 * The driver fills these. NVIDIA's OpenCL reads offsets from 0 to 5, the grid from 6 to 8, and its dimensions from 9.
 * CUDA puts an address in 1 and 2, but only for a cooperative launch.
 */
function environment(index: number): Reader {
  if (index >= 6 && index <= 8) return ofLaunch(LaunchRecord.GridSize + 4 * (index - 6));
  if (index === 2) return ofLaunch(LaunchRecord.GridBarrierAddress);
  return index === 9 ? dimensionsUsed : always(0);
}

const SPECIAL_REGISTERS = new Map<string, Reader>([
  ...AXES.flatMap((axis, index): [string, Reader][] => [
    [`%tid.${axis}`, ofThread(`%tid.${axis}`)],
    [`%ntid.${axis}`, ofLaunch(LaunchRecord.BlockSize + 4 * index)],
    [`%ctaid.${axis}`, ofThread(`%ctaid.${axis}`)],
    [`%nctaid.${axis}`, ofLaunch(LaunchRecord.GridSize + 4 * index)],
    [`%clusterid.${axis}`, (op) => [inClusters(ofThread(`%ctaid.${axis}`)(op)[0], index)]],
    [`%nclusterid.${axis}`, () => [inClusters(new LaunchWord(LaunchRecord.GridSize + 4 * index), index)]],
    [`%cluster_ctaid.${axis}`, (op) => [placeInCluster(op, index)]],
    [`%cluster_nctaid.${axis}`, () => [clusterSize(index)]],
  ]),
  ["%cluster_ctarank", (op) => [rankInCluster(op)]],
  ["%cluster_nctarank", () => [[0, 1, 2].map(clusterSize).reduce((a, b) => mul(a, b))]],
  ["%is_explicit_cluster", ofLaunch(LaunchRecord.IsExplicitCluster)],
  ["%current_graph_exec", always(0)],
  ["%laneid", ofThread("%laneid")],
  ["%warpid", ofThread("%warpid")],
  ["%nwarpid", ofLaunch(LaunchRecord.WarpSlots)],
  ["%smid", ofThread("%smid")],
  ["%nsmid", ofLaunch(LaunchRecord.SmCount)],
  ["%gridid", () => [new LaunchWord(LaunchRecord.GridId), ZERO]],
  ["%lanemask_eq", laneMask((own) => own)],
  ["%lanemask_lt", laneMask((_, lower) => lower)],
  ["%lanemask_le", laneMask(or)],
  ["%lanemask_ge", laneMask((_, lower) => not(lower))],
  ["%lanemask_gt", laneMask((own, lower) => not(or(own, lower)))],
  ["%dynamic_smem_size", ofLaunch(LaunchRecord.DynamicSharedBytes)],
  ["%total_smem_size", ofLaunch(LaunchRecord.TotalSharedBytes)],
  ["%reserved_smem_offset_begin", inReserved(0)],
  ["%reserved_smem_offset_0", inReserved(0)],
  ["%reserved_smem_offset_1", inReserved(64)],
  ["%reserved_smem_offset_end", inReserved(RESERVED_BYTES)],
  ...Array.from({ length: 32 }, (_, index): [string, Reader] => [`%envreg${index}`, environment(index)]),
  ["%clock", clock],
  ["%clock64", clock],
  ["%clock_hi", (op) => clock(op).slice(1)],
  ["%globaltimer", timer],
  ["%globaltimer_lo", timer],
  ["%globaltimer_hi", (op) => timer(op).slice(1)],
]);

export function isSpecialVector(name: string): boolean {
  return SPECIAL_REGISTERS.has(`${name}.x`);
}

/** A vector such as `%tid` has a fourth element, which is 0. Its elements also go by `r`, `g`, `b` and `a`. */
export function specialRegister(name: string): Reader | undefined {
  const [vector, element] = name.split(".");
  if (!element || !isSpecialVector(vector)) return SPECIAL_REGISTERS.get(name);
  const axis = { r: "x", g: "y", b: "z", a: "w" }[element] ?? element;
  return axis === "w" ? always(0) : SPECIAL_REGISTERS.get(`${vector}.${axis}`);
}

export function supportedSpecialRegisters(): string[] {
  return [...SPECIAL_REGISTERS.keys()];
}

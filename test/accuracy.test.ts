// A guard against drift in the timing model: a quick sample of what `npm run validate` compares in full.
import { run } from "@warplab/harness";
import { describe, expect, it } from "vitest";
import { errorOf, hardwareCases, peerRuns, total } from "../scripts/validate/cases.js";

describe("h100", () => {
  // Bound by the L2, by arithmetic, by latency, by divergence and by shared memory.
  it.each([
    ["ip-lookup", 0.09],
    ["nbody", 0.16],
    ["needleman-wunsch", 0.08],
    ["nqueens", 0.07],
    ["transpose", 0.07],
  ])("takes the hardware's cycles for the small %s, within %f", async (name, tolerance) => {
    const measured = hardwareCases("apps", "small").find((one) => one.name === name);
    const result = await run(measured.request);
    expect(Math.abs(errorOf(result, measured))).toBeLessThan(tolerance);
    const sectors = total(measured.launches, "globalLoadSectors");
    expect(Math.abs(result.stats["l1.loadSectors"] - sectors)).toBeLessThanOrEqual(sectors / 100);
  });
});

describe("gtx480", () => {
  const peer = (name, scheduler) =>
    peerRuns().find((one) => one.name === name && one.scheduler === scheduler);

  it.each([
    ["bfs", 0.1],
    ["ip-lookup", 0.05],
    ["bitonic-sort", 0.05],
    ["stencil", 0.15],
  ])("runs %s's instructions in GPGPU-Sim's cycles, within %f", async (name, tolerance) => {
    const recorded = peer(name, "gto");
    const result = await run(recorded.request);
    expect(result.warpInstructions / recorded.warpInstructions).toBeCloseTo(1, 2);
    expect(Math.abs(errorOf(result, recorded))).toBeLessThan(tolerance);
  });

  it("finds gto faster than lrr on matmul-tiled, as GPGPU-Sim does by 15%", async () => {
    const [gto, lrr] = await Promise.all(
      ["gto", "lrr"].map((policy) => run(peer("matmul-tiled", policy).request)),
    );
    expect(lrr.cycles / gto.cycles).toBeGreaterThan(1.08);
    expect(lrr.cycles / gto.cycles).toBeLessThan(1.22);
  });
});

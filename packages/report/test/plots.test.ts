import { expect, it } from "vitest";
import {
  accuracyChart,
  barChart,
  speedupChart,
  statChart,
  tuningChart,
  warpTimeChart,
} from "../src/index.js";
import { row, texts, tips } from "./rows.js";

const rows = [row("a", "lrr", 100), row("a", "gto", 50), row("b", "lrr", 800), row("b", "gto", 100)];

it("draws speedups with their mean and a legend", () => {
  const svg = speedupChart(rows);
  expect(tips(svg)).toEqual(expect.arrayContaining(["a, gto: 2", "b, gto: 8", "geomean, gto: 4"]));
  expect(texts(svg, "text")).toEqual(expect.arrayContaining(["lrr", "gto", "Speedup over lrr"]));
});

it("draws any statistic, and names the nearest to an unknown one", () => {
  expect(tips(statChart(rows, "ipc"))).toEqual(["a, lrr: 10", "a, gto: 20", "b, lrr: 1.25", "b, gto: 10"]);
  expect(() => statChart(rows, "icp")).toThrow('Did you mean "ipc"?');
});

it("splits warp time into shares", () => {
  expect(tips(warpTimeChart(rows.slice(0, 1)))).toEqual(["issuing: 25.0%", "global memory: 75.0%"]);
  expect(() => warpTimeChart([row("a", "lrr", 0)])).toThrow("needs a timed run");
});

it("keeps long names apart that differ only in the middle", () => {
  const bars = ["small", "large"].map((size) => ({
    group: `${"folder/".repeat(8)}${size}${"/folder".repeat(8)}`,
    series: "gto",
    value: 1,
  }));
  const labels = texts(barChart(bars, { label: "IPC" }), "text").join(" ");
  expect(labels).toMatch(/small.*large/);
});

it("states the mean error and names only points outside the band", () => {
  const svg = accuracyChart([
    { name: "near", measured: 1000, simulated: 1050 },
    { name: "far", measured: 100000, simulated: 75000 },
  ]);
  expect(texts(svg, "text")).toEqual(
    expect.arrayContaining(["Mean absolute error 15.0%", "far", "within 10%"]),
  );
  expect(texts(svg, "text")).not.toContain("near");
  expect(() => accuracyChart([{ name: "k", measured: 5, simulated: 0 }])).toThrow('"k" needs');
});

it("maps tuning points as multiples of the best", () => {
  const svg = tuningChart([
    { blockSize: 64, registers: 16, cycles: 300 },
    { blockSize: 128, registers: 16, cycles: 200 },
    { blockSize: 128, registers: 32 },
  ]);
  expect(texts(svg, "text")).toEqual(expect.arrayContaining(["1.50", "1.00", "not run"]));
});

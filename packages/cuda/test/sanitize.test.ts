import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { hasNvcc, source, workspace } from "./support.js";

const { nvcc, warplab } = workspace();
const lines = readFileSync(source("races.cu"), "utf8").split("\n");
const linesMarked = (name) =>
  lines.flatMap((line, at) => (line.split(" // ")[1]?.split(" ").includes(name) ? [at + 1] : []));

describe.skipIf(!hasNvcc)("--sanitize", () => {
  beforeAll(
    () => nvcc("-arch=compute_75", "-lineinfo", "-cudart", "shared", source("races.cu"), "-o", "races"),
    120_000,
  );

  test("finds nothing in the kernels without their mistakes", () => {
    expect(warplab("exec --sanitize --gpu h100 ./races all")).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("No race was found"),
    });
  });

  test.each([
    ["barrier", "race for shared"],
    ["lanes", "race for shared"],
    ["blocks", "race for global"],
    ["streams", "race for global"],
    ["bytes", "race for global"],
    ["fence", "race for global"],
    ["grid", "race for global"],
    ["unfilled", "Nothing has written shared"],
  ])("names the lines of the mistake in %s", (name, kind) => {
    const { status, stdout, stderr } = warplab(`exec --sanitize --json --gpu h100 ./races ${name} wrong`);
    const { hazards } = JSON.parse(stdout);
    expect(status).toBe(1);
    for (const hazard of hazards) expect(hazard).toContain(kind);
    const named = Array.from(hazards.join().matchAll(/races\.cu:(\d+)/g), ([, line]) => Number(line));
    expect(new Set(named)).toEqual(new Set(linesMarked(name)));
    expect(stderr).not.toContain("_Z");
  });

  test("finds a counter that was never cleared", () => {
    expect(warplab("exec --sanitize ./races uncleared wrong").stderr).toMatch(
      /Nothing has written global address .*\n.*Kernel count, .* updates it/,
    );
  });

  test.each(["--functional", "--launch-skip 1"])(
    "refuses %s, under which it would miss launches",
    (option) => {
      expect(warplab(`exec --sanitize ${option} ./races all`)).toMatchObject({
        status: 2,
        stderr: expect.stringContaining("--sanitize"),
      });
    },
  );

  test("a run that stops at its limit says where its warps are", () => {
    expect(warplab("exec --max-instructions 5 ./races barrier").stderr).toMatch(
      /Where the warps were\n +kernel reverse, .*races\.cu/,
    );
  });
});

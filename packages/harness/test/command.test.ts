import { expect, test, vi } from "vitest";
import { launchFile, policyModule, sandbox, WORKLOAD_MODULE } from "./helpers.js";

test("run explains a kernel's time", async () => {
  const { status, stdout } = await sandbox().warplab("run a.json --set launchLatency=100000");
  expect(status).toBe(0);
  expect(stdout).toMatch(/count +1 +2 +128 .* 4 of 48 +grid size/);
  expect(stdout).toMatch(
    /Where warp time went[^]*Costliest lines[^]*st\.global\.u32[^]*Bottleneck\n +Launch overhead/,
  );
});

test("with --json, standard output holds one value; a GPU file, --set and --dump take effect", async () => {
  const { warplab, read } = sandbox({
    "slow.json": '\uFEFF{ "extends": "gtx480", "launchLatency": 50000, /* a comment */ }',
    "mine.ts": policyModule({ mark: "(console.log('hello'), arguments[0].gpu.sms.length)" }),
  });
  const { stdout, stderr } = await warplab(
    "run a.json --gpu slow.json --set sms=3 --policy mine.ts --dump out --json",
  );
  const result = JSON.parse(stdout);
  expect(result).toMatchObject({ version: 1, gpu: "slow", policy: "mine.ts", stats: { "mine.mark": 3 } });
  expect(result.cycles).toBeGreaterThan(50000);
  expect(stderr).toBe("hello\n");
  expect(read("out/out.npy")).toContain("NUMPY");
});

test.each([
  ["rnu", 2, /Did you mean run/],
  ["run a.json --gpu bad.json", 2, /bad\.json:2: .*Did you mean "sms"/],
  ["run a.json --gpu value.json", 2, /value\.json:3: key "l1.ways" is -1/],
  ["run a.json --gpu sets.json", 2, /sets\.json:3: l1.bytes must be a multiple/],
  ["run a.json --gpu preset.json", 2, /preset\.json:2: .*Did you mean "h100"/],
  ["run short.json", 1, /kernels\.ptx:11/],
])("%s has status %i and no stack trace", async (args, status, message) => {
  const { warplab } = sandbox({
    "short.json": launchFile({ length: 8 }),
    "bad.json": '{ "extends": "gtx480",\n "smz": 1 }',
    "value.json": '{ "extends": "gtx480",\n "l1": {\n "ways": -1 } }',
    "sets.json": '{ "extends": "gtx480",\n "l1": {\n "bytes": 1000 } }',
    "preset.json": '{\n "extends": "H100" }',
  });
  const result = await warplab(args);
  expect(result).toMatchObject({ status, stdout: "", stderr: expect.stringMatching(message) });
  expect(result.stderr).not.toMatch(/^\s+at .*:\d+:\d+/m);
});

test("compare runs plugins in workers, and a wrong result fails it without hiding the others", async () => {
  const { warplab, read } = sandbox({ "work.ts": WORKLOAD_MODULE, "mine.js": policyModule() });
  const { status, stdout, stderr } = await warplab(
    "compare work.ts:last={63,0} --policy lrr --policy mine.js -j 1 --report page.html",
  );
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /last=63 +[\d,]+ +1\.00× +\d\.\d\d×\n.*last=0 .* wrong +wrong\n +geometric mean of 1/,
  );
  expect(stderr).toContain("The last is not 0.");
  expect(read("page.html")).toContain("<svg");
});

test("Ctrl-C says where the warps are", async () => {
  const { start } = sandbox({
    "spin.json": launchFile({ kernel: "spin" }),
    "tell.js": `import { definePolicy } from "@warplab/core";
      export default definePolicy({ name: "tell", description: "",
        gpu({ gpu }) { gpu.at(20_000_000, () => console.error("under way")); return {}; } });`,
  });
  const { child, output, ended } = start(["run", "spin.json", "--policy", "tell.js"]);
  await vi.waitUntil(() => output.stderr.includes("under way"), 60_000);
  child.kill("SIGINT");
  expect(await ended).toMatchObject({
    status: 130,
    stderr: expect.stringMatching(/Interrupted in spin[^]*(ld\.global|setp|bra)/),
  });
});

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, test } from "vitest";
import { hasNvcc, source, WARPLAB, workspace } from "./support.js";

const { folder, env, nvcc, warplab } = workspace();
const exec = (line, options) => warplab(`exec ${line}`, options);
const says = (status, pattern) => ({ status, stderr: expect.stringMatching(pattern) });

describe.skipIf(!hasNvcc)("a running program", () => {
  beforeAll(() => {
    nvcc("-arch=sm_75", "--default-stream", "per-thread", "-c", source("conduct.cu"), "-o", "conduct.o");
    nvcc("-cudart", "shared", "-nodlink", "conduct.o", "-o", "conduct");
  }, 120_000);

  test("keeps its input, arguments, output and exit status, and statistics follow", () => {
    const run = exec("-- ./conduct echo --json", { input: "7\n" });
    expect(run).toMatchObject({
      ...says(7, /greet +2 /),
      stdout: "before\nkernel 7\nafter --json\nkernel 8\n",
    });
  });

  test("times pageable and pinned copies, which overlap on two engines", () => {
    // 10 µs, and 600 kB at 3 or 6 GB/s.
    expect(exec("--gpu gtx480 --set bus.copyEngines=2 -- ./conduct copies").stdout).toContain("210 110 110 ");
  });

  test("reads simulated time from events, also when it loads at a fixed address", () => {
    nvcc("-cudart", "shared", "-nodlink", "-Xcompiler", "-no-pie", "conduct.o", "-o", "fixed");
    const { stdout, stderr } = exec("--set clockMHz=500 --launch-skip 1 --json -- ./fixed time");
    const { cycles, launches } = JSON.parse(stdout);
    const [milliseconds, value] = stderr.split(/\s/).slice(1).map(Number);
    expect(launches.map((launch) => launch.cycles > 0)).toEqual([false, true, true, true]);
    expect(value).toBe(4);
    expect((milliseconds * 500_000) / cycles).toBeCloseTo(1, 0.9);
  });

  test("shares the simulator with no process that it starts", () => {
    expect(exec("--functional -- ./conduct children").status).toBe(0);
  });

  test("is stopped by a read past a buffer, unless the option that the message names is given", () => {
    const stopped = exec("--capture unfinished -- ./conduct overrun");
    expect(stopped).toMatchObject({ ...says(1, /past the end[^]*--read-slack 4096/), stdout: "before\n" });
    expect(existsSync(join(folder, "unfinished/capture.json"))).toBe(false);
    expect(exec("--read-slack 4096 -- ./conduct overrun").status).toBe(0);
  });

  test("is stopped at the instruction limit, with the figures so far", () => {
    const { status, stdout } = exec("--max-instructions 20 --json -- ./conduct time");
    expect([status, JSON.parse(stdout)]).toMatchObject([0, { cutShort: true, warpInstructions: 20 }]);
  });

  test("is stopped after a launch, and its capture ends there", () => {
    const whole = JSON.parse(exec("--json -- ./conduct time").stdout);
    const { status, stdout } = exec("--stop-after 1 --capture first --json -- ./conduct time");
    expect(whole.launches.length).toBeGreaterThan(1);
    const [first] = whole.launches;
    expect([status, JSON.parse(stdout)]).toMatchObject([0, { stoppedAfter: 1, launches: [first] }]);
    expect(JSON.parse(warplab("run first --json").stdout).launches).toEqual([first]);
  });

  test("is stopped by a call that we lack", () => {
    expect(exec("-- ./conduct share")).toMatchObject(says(2, /uses cudaIpcGetMemHandle/));
  });

  test("ends the simulator when it crashes, or is killed during a kernel", () => {
    expect(exec("-- ./conduct bad-pointer")).toMatchObject(says(139, /SIGSEGV/));
    expect(exec("-- ./conduct killed")).toMatchObject(says(142, /SIGALRM/));
  });

  test("ends when the simulator is killed", async () => {
    const simulator = spawn(process.execPath, [WARPLAB, "exec", "./conduct", "orphaned"], {
      cwd: folder,
      env,
    });
    await once(simulator.stdout, "data");
    simulator.kill("SIGKILL");
    // The program holds standard error open for as long as it lives.
    expect(await text(simulator.stderr)).toContain("the simulator has ended");
  });

  test("may hold the static runtime, unless its symbols are stripped", () => {
    nvcc("-nodlink", "conduct.o", "-o", "static");
    nvcc("-nodlink", "conduct.o", "-Xlinker", "-s", "-o", "stripped");
    expect(exec("-- ./static time").stdout).toBe(exec("-- ./conduct time").stdout);
    expect(exec("-- ./stripped time")).toMatchObject(says(2, /stripped.*-cudart shared/));
  });

  test("may be one of several that a script starts", () => {
    const script = "#!/bin/sh\nexport LD_LIBRARY_PATH=\n./conduct time && ./fixed time\nexit 5\n";
    writeFileSync(join(folder, "script"), script, { mode: 0o755 });
    const { status, stdout } = exec("--capture both --json -- ./script");
    expect([status, JSON.parse(stdout).launches.length]).toEqual([5, 8]);
    expect(JSON.parse(warplab("run both --json").stdout).verified).toBe(true);
  });

  test("must exist, and is told on if it makes no CUDA call", () => {
    expect(exec("-- ./absent")).toMatchObject(says(2, /no such executable/));
    expect(exec("-- true")).toMatchObject(says(0, /true made no CUDA call/));
  });

  test("is refused, with the remedy, if it has no PTX", () => {
    nvcc(
      "-cudart",
      "shared",
      "-nodlink",
      "-gencode",
      "arch=compute_75,code=sm_75",
      source("conduct.cu"),
      "-o",
      "sass",
    );
    expect(exec("-- ./sass time")).toMatchObject(says(2, /no PTX.*code=compute_75/));
  });

  test("may have been compiled in separate parts", () => {
    nvcc("-arch=sm_75", "-rdc=true", source("linked-main.cu"), source("linked-part.cu"), "-o", "linked");
    expect(exec("-- ./linked")).toMatchObject({ status: 0, stdout: "part 101\nmain 181\n" });
  });
});

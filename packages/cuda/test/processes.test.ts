import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll, describe, expect, test } from "vitest";
import { hasNvcc, source, WARPLAB, workspace } from "./support.js";

const { folder, env, nvcc, warplab } = workspace();
const exec = (steps, options = "--functional") => warplab(`exec ${options} -- ./processes ${steps}`);
const refused = (pattern) => ({ status: 2, stderr: expect.stringMatching(pattern) });

describe.skipIf(!hasNvcc)("kernels outside the program's own process and file", () => {
  beforeAll(() => {
    const link = (runtime, ...args) => nvcc("-cudart", runtime, "-nodlink", ...args);
    nvcc("-arch=sm_75", "-Xcompiler", "-fPIC", "-c", source("processes.cu"), source("library.cu"));
    for (const runtime of ["static", "shared"]) link(runtime, "-shared", "library.o", "-o", `${runtime}.so`);
    link("shared", "processes.o", "-o", "processes");
    link("shared", "processes.o", "-Xlinker", "--no-as-needed,./static.so", "-o", "linked");
    link("static", "processes.o", "-o", "other");
  }, 120_000);

  test.each([
    ["child", "c 41\n"],
    ["version child", "c 41\n"],
    ["idle-child parent", "p 41\n"],
    ["daemon parent", "p 41\n"],
    ["open ./shared.so opened", "library\n"],
    ["open ./static.so parent", "p 41\n"],
  ])("run with the steps %s", (steps, stdout) => {
    expect(exec(steps)).toMatchObject({ status: 0, stdout });
  });

  test("fail in a child that was forked after the first call, as on hardware", () => {
    expect(exec("parent child")).toMatchObject({ status: 0, stdout: "p 41\n" });
  });

  test("are refused in a second process, which leaves no capture", () => {
    expect(exec("child parent", "--capture half")).toMatchObject(refused(/uses CUDA in a second process/));
    expect(existsSync(join(folder, "half/capture.json"))).toBe(false);
    expect(exec("child child")).toMatchObject(refused(/second process/));
  });

  test("run in a library with the static runtime, whether it is linked or opened", () => {
    expect(warplab("exec ./linked parent linked")).toMatchObject({ status: 0, stdout: "p 41\nlibrary\n" });
    expect(exec("open ./static.so opened")).toMatchObject({ status: 0, stdout: "library\n" });
  });

  test("are refused in a program that it starts while it has the GPU itself", () => {
    expect(exec("parent start ./other\tparent")).toMatchObject(
      refused(/other uses CUDA in a second process/),
    );
  });

  test.each([
    ["both processes", -1],
    ["the simulator alone", 1],
  ])("Ctrl-C in host code ends the run quietly when it reaches %s", async (_, sign) => {
    const args = [WARPLAB, "exec", "--functional", "./processes", "toil", "sleep"];
    const simulator = spawn(process.execPath, args, { cwd: folder, env, detached: true });
    for await (const chunk of simulator.stdout.iterator({ destroyOnReturn: false }))
      if (chunk.includes("asleep")) break;
    process.kill(sign * simulator.pid, "SIGINT");
    const [[status], stderr] = await Promise.all([once(simulator, "exit"), text(simulator.stderr)]);
    expect(status).toBe(130);
    // Either process may be the first to act on it.
    expect(stderr).toMatch(/^\nInterrupted\.\n(warplab: .*\n)?$|The program was ended by SIGINT/);
  });
});

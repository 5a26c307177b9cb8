import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hasNvcc, source, workspace } from "./support.js";

const { folder, nvcc, warplab, expectToPass } = workspace();
const replays = (capture) => JSON.parse(warplab(`run ${capture} --gpu gtx480 --json`).stdout).verified;
const gcc = (input, ...args) => execFileSync("gcc", ["-w", "-xc", "-", "-xnone", ...args], { cwd: folder, input });
/** Its functions all fail. */
const buildLibrary = (file, names) => gcc(names.map((name) => `int ${name}() { return 1; }`).join(""), "-shared", "-O2", "-o", file);

describe.skipIf(!hasNvcc)("the rest of CUDA", () => {
  test("the driver API serves a program that links it, and its capture replays on another GPU", () => {
    nvcc("-arch=compute_75", "-c", source("driver.cu"));
    // Not every toolkit has a libcuda to link with.
    const imports = execFileSync("nm", ["-u", "driver.o"], { cwd: folder, encoding: "utf8" }).match(/\bcu[A-Z]\w+/g);
    buildLibrary("libcuda.so.1", imports);
    nvcc("-nodlink", "driver.o", "-Xlinker", "./libcuda.so.1", "-o", "driver");
    expectToPass("--gpu h100 --capture driven", "./driver", "contexts modules memory");
    expect(replays("driven")).toBe(true);
  });

  test("graphs, cooperative launches and the heap work from a source file, and replay", () => {
    expectToPass("--gpu h100 --capture graphs", source("graphs.cu"), "heap captured misused built cooperative");
    expect(replays("graphs")).toBe(true);
  });

  test("a closed library may be set up, and is stopped by the name of the call that computes", () => {
    buildLibrary("libcublas.so.13", ["cublasCreate_v2", "cublasSgemm_v2"]);
    const main = 'int puts(), cublasCreate_v2(), cublasSgemm_v2(); int main() { long h; if (!cublasCreate_v2(&h)) puts("ready"); cublasSgemm_v2(h); }';
    gcc(main, "./libcublas.so.13", "-o", "blas");
    expect(warplab("exec ./blas")).toMatchObject({ status: 2, stdout: "ready\n", stderr: expect.stringMatching(/calls cublasSgemm\./) });
  });

  test("a source file with a mistake gets nvcc's message", () => {
    writeFileSync(join(folder, "wrong.cu"), "int main() { return missing; }");
    expect(warplab("exec wrong.cu")).toMatchObject({ status: 2, stderr: expect.stringMatching(/wrong.cu\(1\).*missing/) });
  });
});

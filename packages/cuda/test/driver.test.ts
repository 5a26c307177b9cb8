import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hasNvcc, source, workspace } from "./support.js";

const { folder, nvcc, warplab, expectToPass } = workspace();
const replays = (capture) => JSON.parse(warplab(`run ${capture} --gpu gtx480 --json`).stdout).verified;
const gcc = (input, ...args) =>
  execFileSync("gcc", ["-w", "-xc", "-", "-xnone", ...args], { cwd: folder, input });
/** Its functions all fail. */
const buildLibrary = (file, names) =>
  gcc(names.map((name) => `int ${name}() { return 1; }`).join(""), "-shared", "-O2", "-o", file);

describe.skipIf(!hasNvcc)("the rest of CUDA", () => {
  test("the driver API serves a program that links it, and its capture replays on another GPU", () => {
    nvcc("-arch=compute_75", "-c", source("driver.cu"));
    // Not every toolkit has a libcuda to link with.
    const imports = execFileSync("nm", ["-u", "driver.o"], { cwd: folder, encoding: "utf8" }).match(
      /\bcu[A-Z]\w+/g,
    );
    buildLibrary("libcuda.so.1", imports);
    nvcc("-nodlink", "driver.o", "-Xlinker", "./libcuda.so.1", "-o", "driver");
    expectToPass("--gpu h100 --capture driven", "./driver", "contexts modules memory");
    expect(replays("driven")).toBe(true);
  });

  test("graphs, cooperative launches and the heap work from a source file, and replay", () => {
    expectToPass(
      "--gpu h100 --capture graphs",
      source("graphs.cu"),
      "heap captured misused built cooperative",
    );
    expect(replays("graphs")).toBe(true);
  });

  test("textures and surfaces give an H200's values, go through the caches, and replay", () => {
    const parse = (text) =>
      text
        .trim()
        .split("\n")
        .map((line) => {
          const [name, words] = line.split(": ");
          const bits = Uint32Array.from(words.split(" "), (word) => parseInt(word, 16));
          return { name, bits, floats: new Float32Array(bits.buffer) };
        });
    const recorded = parse(readFileSync(source("textures.h200.txt"), "utf8"));
    const simulated = parse(
      warplab(`exec --gpu h100 --stats textures.json --capture fetches ${source("textures.cu")} 16`).stdout,
    );
    expect(simulated.map(({ name }) => name)).toEqual(recorded.map(({ name }) => name));
    recorded.forEach(({ name, bits, floats }, at) => {
      if (!/ linear /.test(name)) return expect(simulated[at].bits, name).toEqual(bits);
      // Values lie within 7.2 of zero. A weight may be off by 1/256 in three dimensions, and a narrow result by its last bit.
      const tolerance = /^(3d|levels|gradients)/.test(name)
        ? 0.1
        : /f16/.test(name)
          ? 0.004
          : /norm\d/.test(name)
            ? 4e-5
            : 5e-7;
      floats.forEach((value, index) =>
        expect(Math.abs(simulated[at].floats[index] - value), name).toBeLessThan(tolerance),
      );
    });
    const { launches } = JSON.parse(readFileSync(join(folder, "textures.json"), "utf8"));
    // The first fetches from 23 texels of 16 bytes, which are three lines, and stores two.
    expect(launches[0].stats["l1.accesses"]).toBe(5);
    expect(replays("fetches")).toBe(true);
  });

  test("a closed library may be set up, and is stopped by the name of the call that computes", () => {
    buildLibrary("libcublas.so.13", ["cublasCreate_v2", "cublasSgemm_v2"]);
    const main =
      'int puts(), cublasCreate_v2(), cublasSgemm_v2(); int main() { long h; if (!cublasCreate_v2(&h)) puts("ready"); cublasSgemm_v2(h); }';
    gcc(main, "./libcublas.so.13", "-o", "blas");
    expect(warplab("exec ./blas")).toMatchObject({
      status: 2,
      stdout: "ready\n",
      stderr: expect.stringMatching(/calls cublasSgemm\./),
    });
  });

  test("a source file with a mistake gets nvcc's message", () => {
    writeFileSync(join(folder, "wrong.cu"), "int main() { return missing; }");
    expect(warplab("exec wrong.cu")).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/wrong.cu\(1\).*missing/),
    });
  });
});

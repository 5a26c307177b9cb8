import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { hasNvcc, source, workspace } from "./support.js";

const { nvcc, warplab } = workspace();

test.skipIf(!hasNvcc).each(["codes", "clusters"])(
  "the calls of %s.cu get the answers that an H100 gives",
  (name) => {
    nvcc("-cudart", "shared", "-arch=sm_90", source(`${name}.cu`), "-o", name);
    const { stdout } = warplab(`exec --gpu h100 --capture ${name}-run -- ./${name}`);
    expect(stdout).toBe(readFileSync(source(`${name}.h100.txt`), "utf8"));
    expect(JSON.parse(warplab(`run ${name}-run --gpu h100 --json`).stdout).verified).not.toBe(false);
  },
);

#!/usr/bin/env python3
"""Writes the PTX and the launch file of the cases named (default: all) of copies.cu. Needs nvcc and no GPU."""

import json
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def random(kind, length, seed, low=-1, high=1):
    return {"type": kind, "length": length, "fill": {"random": [low, high], "seed": seed}}


def zeros(kind, length):
    return {"type": kind, "length": length}


def tiles(buffer, dims, box, **options):
    return {"tensorMap": {"buffer": buffer, "dims": dims, "box": box, **options}}


def case(macros, buffers, kernel, grid, block, args, **options):
    return macros.split(), buffers, {"kernel": kernel, "grid": grid, "block": block, **options, "args": args}


def product(m, n, k, width, stages, specialised, cluster=1, grid=None):
    maps = [("a", [k, m], [64, 128]), ("b", [k, n], [64, width // cluster]), ("out", [n, m], [64, 64])]
    return case(
        f"PRODUCT COLUMNS={width} STAGES={stages} SPECIALISED={specialised} CLUSTER={cluster}",
        {"a": random("f16", m * k, 1), "b": random("f16", n * k, 2), "out": zeros("f16", m * n)},
        "product", grid or m * n // 128 // width, 256 + 128 * specialised, [*(tiles(*each, swizzle=128) for each in maps), m, n, k],
        sharedBytes=stages * (128 + width) * 128 + 16384 + 1024, **({"cluster": cluster} if cluster > 1 else {}),
    )  # fmt: skip


def floats(length, out=None):
    return {"in": random("f32", length, 1), "out": out or zeros("f32", length)}


CASES = {
    "seen/tma-gemm": product(2048, 2048, 2048, 128, 4, 0),
    "seen/tma-gemm-multicast": product(2048, 2048, 2048, 256, 4, 1, cluster=2),
    "seen/tma-gemm-specialised": product(4096, 2048, 1024, 128, 5, 1, grid=132),
    "seen/tma-transpose": case(
        "TRANSPOSE", floats(4096 * 2048), "transpose", [128, 32], 128,
        [tiles("in", [4096, 2048], [32, 64], swizzle=128), tiles("out", [2048, 4096], [64, 32])], sharedBytes=17408,
    ),
    "seen/bulk-accumulate": case(
        "ACCUMULATE", floats(264 * 16 * 2048, random("f32", 264 * 16 * 2048, 2)), "accumulate", 264, 256, ["in", "out", 0.75, 16], sharedBytes=33792
    ),
    "seen/tma-stencil": case(
        "STENCIL", floats(3000 * 3000), "stencil", [47, 94], 256,
        [tiles("in", [3000, 3000], [72, 34]), tiles("out", [3000, 3000], [64, 32])], sharedBytes=19008,
    ),
    "seen/cluster-histogram": case(
        "HISTOGRAM", {"in": random("u32", 2**22, 1, 0, 32768), "out": zeros("u32", 32768)}, "histogram", 240, 512, ["in", "out", 2**22], cluster=4
    ),
    "seen/cluster-norm": case("NORM", floats(2**23), "normalise", 2048, 256, ["in", "out"], cluster=4),
    "seen/cluster-partial-sums": case(
        "PARTIAL_SUMS", floats(2**23, zeros("f32", 2**21)), "partial_sums", 2048, 256, ["in", "out", 2**21], cluster=4, sharedBytes=17408
    ),
    "held-out/tma-gemm-pairs": product(3072, 2048, 1024, 128, 4, 1, cluster=2),
    "held-out/tma-gemm-persistent": product(4096, 3072, 512, 256, 3, 1, grid=132),
    "held-out/tma-stencil-strip": case(
        "STENCIL", floats(8192 * 1280), "stencil", [128, 40], 256,
        [tiles("in", [8192, 1280], [72, 34]), tiles("out", [8192, 1280], [64, 32])], sharedBytes=19008,
    ),
}  # fmt: skip


def write(name, macros, buffers, launch):
    ptx = HERE / name / "kernel.ptx"
    ptx.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["nvcc", "-ptx", "-arch=sm_90a", "-std=c++17", *(f"-D{each}" for each in macros), "-o", ptx, HERE / "copies.cu"], check=True)
    ptx.write_text(re.sub(r"\n\s*\n", "\n", re.sub(r"[ \t]*//.*", "", ptx.read_text())).lstrip())
    spec = {"ptx": ptx.name, "buffers": buffers, "launches": [launch], "expect": {"out": {"sha256": ""}}}
    (HERE / name / "large.launch.json").write_text(json.dumps(spec, indent=2) + "\n")


if __name__ == "__main__":
    for each in sys.argv[1:] or CASES:
        write(each, *CASES[each])

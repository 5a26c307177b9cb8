#!/usr/bin/env python3
"""Writes the PTX and the launch file of the cases named (default: all). Needs Triton 3.6 and no GPU."""

import json
import os
import re
import sys
from pathlib import Path

os.environ["TRITON_DISABLE_LINE_INFO"] = "1"

import kernels
import triton
from triton.backends.compiler import GPUTarget

TRITON_TYPES = {"f16": "fp16", "bf16": "bf16", "f32": "fp32", "e4m3": "fp8e4nv", "s8": "i8", "u8": "u8", "s32": "i32"}
SAMPLES = 1000


def random(kind, length, low=-1, high=1):
    return {"type": kind, "length": length, "fill": {"random": [low, high]}}


def zeros(kind, length):
    return {"type": kind, "length": length}


def case(kernel, grid, arguments, constants, warps=4, stages=3, target=90, exact=False):
    return dict(locals())


def product(m, n, k, tile, kind="f16", along_k=True, kernel=kernels.gemm, constants=None, **options):
    limits = (-128, 128) if kind == "s8" else (-1, 1)
    arguments = [random(kind, m * k, *limits), random(kind, n * k, *limits), zeros("s32" if kind == "s8" else "f16", m * n)]
    return case(kernel, [m // tile[0], n // tile[1]], [*arguments, m, n, k], [*tile, *(constants or [along_k])], exact=True, **options)


def quantised(m, n, k, tile, bits):
    weights, scales = random("u8", n * k * bits // 8, 0, 256), random("f16", n * k // tile[2], 0, 2**-bits)
    arguments = [random("f16", m * k), weights, scales, zeros("f16", m * n), m, n, k]
    return case(kernels.gemm_quantised, [m // tile[0], n // tile[1]], arguments, [*tile, bits])


def attention(heads, tokens, width, tile, causal, kind="f16", **options):
    size = heads * tokens * width
    arguments = [*(random(kind, size) for _ in "qkv"), zeros("f16", size), tokens]
    return case(kernels.attention, [tokens // tile[0], heads], arguments, [width, *tile, causal], **options)


def backward(kernel, outputs, tile, heads=16, tokens=1024, width=64):
    size = heads * tokens * width
    rows = [random("f32", heads * tokens, 8, 9), random("f32", heads * tokens)]
    arguments = [*(random("f16", size) for _ in "qkvg"), *rows, *(zeros("f16", size) for _ in range(outputs)), tokens]
    return case(kernel, [tokens // max(tile), heads], arguments, [width, *tile])


def decode(sequences, pages, page, heads, cache=2**24, width=128):
    table = random("s32", sequences * pages, 0, cache // page // width)
    size = sequences * heads * width
    arguments = [random("f16", size), random("f16", cache), random("f16", cache), table, zeros("f16", size), pages]
    return case(kernels.decode, [sequences], arguments, [width, page, heads])


def norm(rows, width, centred, **options):
    arguments = [random("f16", rows * width), random("f16", rows * width), random("f32", width), zeros("f16", rows * width)]
    return case(kernels.norm, [rows], arguments, [width, centred], **options)


def experts(tokens, count, routed, n, k, tile, **options):
    tables = [random("s32", routed, 0, tokens), random("s32", routed // tile[0], 0, count)]
    arguments = [random("f16", tokens * k), random("f16", count * n * k), *tables, zeros("f16", routed * n), n, k]
    return case(kernels.expert_gemm, [routed // tile[0], n // tile[1]], arguments, tile, exact=True, **options)


def routing(tokens, count, top, tile):
    arguments = [random("f32", tokens * count, -4, 4), zeros("f32", tokens * top), zeros("s32", tokens * top), zeros("s32", count * 32)]
    return case(kernels.expert_routing, [tokens // tile], arguments, [count, top, tile])


def gated(m, n, k, tile, **options):
    arguments = [*(random("f16", rows * k, -0.25, 0.25) for rows in (m, n, n)), zeros("f16", m * n), m, n, k]
    return case(kernels.gated_mlp, [m // tile[0], n // tile[1]], arguments, tile, **options)


CUBE = (2048, 2048, 2048)
OBLONG = (3072, 1536, 1024)
SEEN = {
    "attention-64": attention(16, 2048, 64, (128, 64), False),
    "attention-bf16": attention(16, 1024, 128, (64, 64), False, "bf16", stages=2),
    "attention-long": attention(8, 2048, 128, (128, 128), False, warps=8, stages=2),
    "attention-sm80": attention(32, 1024, 64, (128, 64), True, target=80),
    "backward-keys": backward(kernels.attention_keys_gradient, 2, (32, 64)),
    "backward-queries": backward(kernels.attention_queries_gradient, 1, (128, 32)),
    "decode-grouped": decode(256, 8, 64, 16),
    "decode-paged": decode(1024, 8, 16, 1),
    "expert-gemm": experts(1024, 8, 2048, 1024, 2048, (64, 128, 64)),
    "expert-routing": routing(65536, 64, 4, 16),
    "gated-mlp": gated(1024, 2048, 1024, (128, 64, 64)),
    "gemm-128x128": product(*CUBE, (128, 128, 64)),
    "gemm-128x256": product(*CUBE, (128, 256, 64), warps=8),
    "gemm-128x64": product(*CUBE, (128, 64, 32), stages=4),
    "gemm-256x128": product(*CUBE, (256, 128, 32), warps=8, stages=4),
    "gemm-64x128": product(*CUBE, (64, 128, 128)),
    "gemm-64x64": product(*CUBE, (64, 64, 64), stages=4),
    "gemm-bf16": product(4096, 1024, 1024, (128, 128, 32), "bf16", along_k=False, stages=4),
    "gemm-fp8": product(2048, 2048, 4096, (128, 128, 128), "e4m3", warps=8),
    "gemm-int8": product(2048, 2048, 2048, (128, 128, 128), "s8"),
    "gemm-sm80": product(*CUBE, (128, 128, 32), target=80, stages=4),
    "gemm-sm80-tf32": product(1024, 1024, 2048, (64, 128, 32), "f32", target=80),
    "gemm-tiles": product(*CUBE, (128, 128, 64), kernel=kernels.gemm_tiles, constants=[False]),
    "gemm-tiles-specialised": product(*CUBE, (128, 256, 64), kernel=kernels.gemm_tiles, constants=[True]),
    "layer-norm": norm(8192, 1024, True),
    "quantised-4": quantised(64, 8192, 4096, (64, 64, 128), 4),
    "quantised-8": quantised(16, 8192, 4096, (16, 32, 128), 8),
    "rms-norm": norm(2048, 4096, False, warps=8),
    "rotary": case(
        kernels.rotary, [4096], [random("f16", 4096 * 4096), random("f32", 4096 * 128), zeros("f16", 4096 * 4096)], [32, 128]
    ),
    "skinny-gemm": product(16, 8192, 4096, (16, 64, 128), stages=4),
}  # fmt: skip
HELD_OUT = {
    "attention-causal": attention(24, 1024, 128, (128, 64), True, warps=8),
    "attention-short": attention(96, 512, 64, (64, 128), False, stages=2),
    "backward-keys-wide": backward(kernels.attention_keys_gradient, 2, (64, 128), heads=24, tokens=768),
    "decode-long": decode(192, 24, 32, 16),
    "expert-gemm-many": experts(2048, 16, 4096, 768, 1024, (128, 64, 64), stages=4),
    "expert-routing-wide": routing(32768, 128, 2, 8),
    "gated-mlp-wide": gated(512, 5632, 1024, (64, 128, 32), stages=4),
    "gemm-fp8-oblong": product(1024, 4096, 3072, (128, 64, 128), "e4m3", stages=4),
    "gemm-sm80-bf16": product(1536, 2048, 1024, (64, 128, 64), "bf16", along_k=False, target=80),
    "gemm-tiles-deep": product(1024, 2048, 4096, (64, 256, 64), kernel=kernels.gemm_tiles, constants=[False], stages=4),
    "oblong-128x128": product(*OBLONG, (128, 128, 32), stages=5),
    "oblong-128x256": product(*OBLONG, (128, 256, 64), warps=8, stages=4),
    "oblong-128x64": product(*OBLONG, (128, 64, 64)),
    "oblong-256x64": product(*OBLONG, (256, 64, 64), warps=8),
    "oblong-64x256": product(*OBLONG, (64, 256, 32), stages=4),
    "oblong-64x64": product(*OBLONG, (64, 64, 128)),
    "quantised-4-batch": quantised(128, 4096, 2048, (64, 128, 64), 4),
    "rms-norm-wide": norm(1024, 8192, False, warps=16),
}  # fmt: skip
CASES = SEEN | HELD_OUT


def write(name, kernel, grid, arguments, constants, warps, stages, target, exact):
    given = dict(zip(kernel.arg_names, arguments))
    fixed = dict(zip(kernel.arg_names[len(arguments) :], constants, strict=True))
    buffers = {key: value for key, value in given.items() if isinstance(value, dict)}
    signature = {key: f"*{TRITON_TYPES[value['type']]}" if key in buffers else "i32" for key, value in given.items()}
    # As at a launch, Triton is told which arguments are multiples of 16.
    aligned = {(at,): [["tt.divisibility", 16]] for at, value in enumerate(arguments) if isinstance(value, dict) or value % 16 == 0}
    source = triton.compiler.ASTSource(kernel, signature | dict.fromkeys(fixed, "constexpr"), fixed, aligned)
    compiled = triton.compile(source, GPUTarget("cuda", target, 32), {"num_warps": warps, "num_stages": stages})
    for seed, buffer in enumerate(buffers.values(), 1):
        if "fill" in buffer:
            buffer["fill"]["seed"] = seed
    if scratch := compiled.metadata.global_scratch_size:
        buffers["scratch"] = zeros("u8", scratch * grid[0] * grid[1])
    launch = {
        "kernel": compiled.name,
        "grid": grid,
        "block": 32 * compiled.metadata.num_warps,
        "sharedBytes": compiled.metadata.shared,
        "args": [*(key if key in buffers else value for key, value in given.items()), "scratch" if scratch else 0, 0],
    }
    sample = {"file": "out.npy", "every": buffers["out"]["length"] // SAMPLES | 1, "rtol": 0.005, "atol": 0.002}
    spec = {"ptx": "kernel.ptx", "buffers": buffers, "launches": [launch], "expect": {"out": {"sha256": ""} if exact else sample}}
    folder = Path(__file__).parent / ("held-out" if name in HELD_OUT else "seen") / name
    folder.mkdir(parents=True, exist_ok=True)
    code = re.sub(r"[ \t]*//.*", "", compiled.asm["ptx"])
    # Triton asks for the newest PTX that its ptxas knows, which an older driver refuses.
    code = re.sub(r"\.version 9\.\d+", ".version 8.7", code)
    (folder / "kernel.ptx").write_text(re.sub(r"\n\s*\n", "\n", code).lstrip())
    (folder / "large.launch.json").write_text(json.dumps(spec, indent=2) + "\n")
    print(name, flush=True)


if __name__ == "__main__":
    for each in sys.argv[1:] or CASES:
        write(each, **CASES[each])

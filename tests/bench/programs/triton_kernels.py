"""Compiles one kernel for sm_80, with no GPU: KERNEL=NAME triton_kernels.py [PTX]."""

import os
import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def matmul(a, b, out, columns, depth):
    i = tl.program_id(0) * 64 + tl.arange(0, 64)[:, None]
    j = tl.program_id(1) * 64 + tl.arange(0, 64)[None, :]
    k = tl.arange(0, 32)
    left = a + i * depth + k[None, :]
    right = b + k[:, None] * columns + j
    total = tl.zeros((64, 64), tl.float32)
    for _ in range(0, depth, 32):
        total = tl.dot(tl.load(left), tl.load(right), total)
        left += 32
        right += 32 * columns
    tl.store(out + i * columns + j, tl.where(total > 0, total, total * 0.125).to(tl.float16))


@triton.jit
def attention(queries, keys, values, out, length):
    i = tl.program_id(0) * 64 + tl.arange(0, 64)
    d = tl.arange(0, 32)
    query = tl.load(queries + i[:, None] * 32 + d[None, :])
    highest = tl.full((64,), -1e30, tl.float32)
    weight = tl.zeros((64,), tl.float32)
    total = tl.zeros((64, 32), tl.float32)
    for start in range(0, length, 32):
        j = start + d
        scores = tl.dot(query, tl.load(keys + j[None, :] * 32 + d[:, None])) * 0.125
        scores = tl.where(j[None, :] <= i[:, None], scores, -1e30)
        now = tl.maximum(highest, tl.max(scores, 1))
        shares = tl.exp2(scores - now[:, None])
        decay = tl.exp2(highest - now)
        weight = weight * decay + tl.sum(shares, 1)
        value = tl.load(values + j[:, None] * 32 + d[None, :])
        total = tl.dot(shares.to(tl.float16), value, total * decay[:, None])
        highest = now
    tl.store(out + i[:, None] * 32 + d[None, :], (total / weight[:, None]).to(tl.float16))


kernel = globals()[os.environ["KERNEL"]]
types = {name: "i32" if name in ("columns", "depth", "length") else "*fp16" for name in kernel.arg_names}
source = ASTSource(kernel, types, attrs={(i,): [["tt.divisibility", 16]] for i in range(len(types))})
compiled = triton.compile(source, target=GPUTarget("cuda", 80, 32))
for path in sys.argv[1:]:
    Path(path).write_text(compiled.asm["ptx"])
    print(compiled.metadata.shared)

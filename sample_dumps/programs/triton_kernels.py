"""Compiles one kernel for sm_80, with no GPU: triton_kernels.py add|softmax|matmul|column_sums."""

import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def add(x: tl.tensor, y: tl.tensor, out: tl.tensor, count: tl.tensor) -> None:
    at = tl.program_id(0) * 256 + tl.arange(0, 256)
    inside = at < count
    tl.store(out + at, tl.load(x + at, mask=inside) + tl.load(y + at, mask=inside), mask=inside)


@triton.jit
def softmax(x: tl.tensor, out: tl.tensor, columns: tl.tensor) -> None:
    """Of one row of up to 256 columns in each program."""
    j = tl.arange(0, 256)
    at = tl.program_id(0) * columns + j
    row = tl.load(x + at, mask=j < columns, other=-float("inf"))
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, powers / tl.sum(powers, 0), mask=j < columns)


@triton.jit
def matmul(a: tl.tensor, b: tl.tensor, out: tl.tensor, depth: tl.tensor) -> None:
    """Each program multiplies 32 rows of `a` by the 32 columns of `b`."""
    j = tl.arange(0, 32)
    rows = tl.program_id(0) * 32 + j
    total = tl.zeros((32, 32), tl.float32)
    for k in range(0, depth, 32):
        left = tl.load(a + rows[:, None] * depth + k + j[None, :])
        right = tl.load(b + (k + j[:, None]) * 32 + j[None, :])
        total += tl.dot(left, right)
    tl.store(out + rows[:, None] * 32 + j[None, :], total)


@triton.jit
def column_sums(x: tl.tensor, sums: tl.tensor) -> None:
    """Each program adds 16 rows of 64 columns to `sums`."""
    rows = tl.program_id(0) * 16 + tl.arange(0, 16)
    j = tl.arange(0, 64)
    tl.atomic_add(sums + j, tl.sum(tl.load(x + rows[:, None] * 64 + j[None, :]), 0))


# The kernel, the types of its arguments, and how many of the first are multiples of 16.
KERNELS = {
    "add": (add, ["*fp32", "*fp32", "*fp32", "i32"], 3),
    "softmax": (softmax, ["*fp32", "*fp32", "i32"], 2),
    "matmul": (matmul, ["*fp16", "*fp16", "*fp32", "i32"], 4),
    "column_sums": (column_sums, ["*i32", "*i32"], 2),
}

kernel, types, aligned = KERNELS[sys.argv[1]]
source = ASTSource(
    kernel,
    dict(zip(kernel.arg_names, types, strict=True)),
    attrs={(i,): [["tt.divisibility", 16]] for i in range(aligned)},
)
triton.compile(source, target=GPUTarget("cuda", 80, 32))

"""Compiles one kernel, with no GPU: triton_tensor_cores.py NAME CAPABILITY."""

import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def attention(q: tl.tensor, k: tl.tensor, v: tl.tensor, out: tl.tensor, scale: tl.tensor) -> None:
    """Causal flash attention, for 64 queries of 32 features in each program."""
    rows = tl.program_id(0) * 64 + tl.arange(0, 64)
    j = tl.arange(0, 32)
    query = tl.load(q + rows[:, None] * 32 + j[None, :])
    greatest = tl.full([64], float("-inf"), tl.float32)
    weight = tl.zeros([64], tl.float32)
    total = tl.zeros([64, 32], tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * 64, 32):
        key = tl.load(k + (start + j)[None, :] * 32 + j[:, None])
        scores = tl.dot(query, key) * (scale * 1.44269504)
        scores = tl.where(rows[:, None] >= (start + j)[None, :], scores, -1.0e6)
        bound = tl.maximum(greatest, tl.max(scores, 1))
        powers = tl.math.exp2(scores - bound[:, None])
        decay = tl.math.exp2(greatest - bound)
        weight = weight * decay + tl.sum(powers, 1)
        value = tl.load(v + (start + j)[:, None] * 32 + j[None, :])
        total = tl.dot(powers.to(value.dtype), value, total * decay[:, None])
        greatest = bound
    tl.store(out + rows[:, None] * 32 + j[None, :], total / weight[:, None])


@triton.jit
def matmul(a: tl.tensor, b: tl.tensor, out: tl.tensor, depth: tl.tensor) -> None:
    """Each program multiplies 64 rows of `a` by the 32 columns of `b`."""
    rows = tl.program_id(0) * 64 + tl.arange(0, 64)
    j = tl.arange(0, 32)
    total = tl.zeros((64, 32), tl.float32)
    for k in range(0, depth, 32):
        left = tl.load(a + rows[:, None] * depth + k + j[None, :])
        right = tl.load(b + (k + j[:, None]) * 32 + j[None, :])
        total = tl.dot(left, right, total)
    tl.store(out + rows[:, None] * 32 + j[None, :], total)


@triton.jit
def given(a: tl.tensor, b: tl.tensor, out: tl.tensor) -> None:
    """A product through descriptors from the host, with one block of rows in each program."""
    row = tl.program_id(0) * a.block_shape[0]
    total = tl.zeros(out.block_shape, tl.float32)
    for k in range(0, a.shape[1], a.block_shape[1]):
        total = tl.dot(a.load([row, k]), b.load([k, 0]), total)
    out.store([row, 0], total)


@triton.jit
def made(a: tl.tensor, b: tl.tensor, out: tl.tensor, depth: tl.tensor, rows: tl.constexpr) -> None:
    """The same with descriptors of its own, for two programs and 64 columns."""
    left = tl.make_tensor_descriptor(a, [2 * rows, depth], [depth, 1], [rows, 32])
    right = tl.make_tensor_descriptor(b, [depth, 64], [64, 1], [32, 64])
    result = tl.make_tensor_descriptor(out, [2 * rows, 64], [64, 1], [rows, 64])
    total = tl.zeros((rows, 64), tl.float32)
    for k in range(0, depth, 32):
        total = tl.dot(left.load([tl.program_id(0) * rows, k]), right.load([k, 0]), total)
    result.store([tl.program_id(0) * rows, 0], total)


@triton.jit
def specialized(a: tl.tensor, b: tl.tensor, out: tl.tensor, depth: tl.tensor) -> None:
    """The same, where some warps load and others multiply."""
    left = tl.make_tensor_descriptor(a, [256, depth], [depth, 1], [128, 32])
    right = tl.make_tensor_descriptor(b, [depth, 64], [64, 1], [32, 64])
    result = tl.make_tensor_descriptor(out, [256, 64], [64, 1], [128, 64])
    total = tl.zeros((128, 64), tl.float32)
    for k in tl.range(0, depth, 32, warp_specialize=True):
        total = tl.dot(left.load([tl.program_id(0) * 128, k]), right.load([k, 0]), total)
    result.store([tl.program_id(0) * 128, 0], total)


@triton.jit
def doubled(x: tl.tensor, out: tl.tensor, count: tl.tensor) -> None:
    """Doubles `count` tiles of 32 by 32, and makes a descriptor for each result."""
    source = tl.make_tensor_descriptor(x, [count * 32, 32], [32, 1], [32, 32])
    for tile in tl.range(0, count, num_stages=2):
        target = tl.make_tensor_descriptor(out + tile * 1024, [32, 32], [32, 1], [32, 32])
        target.store([0, 0], 2 * source.load([tile * 32, 0]))


@triton.jit
def softmax(x: tl.tensor, out: tl.tensor) -> None:
    """Of one row of 1,024 columns in each program."""
    at = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    row = tl.load(x + at)
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, powers / tl.sum(powers, 0))


HALVES = ["*fp16", "*fp16", "*fp32", "i32"]
DESCRIPTORS = ["tensordesc<fp16[64,32]>", "tensordesc<fp16[32,64]>", "tensordesc<fp32[64,64]>"]
# The kernel, the types of its arguments and the values of its constants, and its num_ctas.
KERNELS: dict[str, tuple[triton.JITFunction, list[str], dict[str, int], int]] = {
    "attention": (attention, ["*fp16", "*fp16", "*fp16", "*fp32", "fp32"], {}, 1),
    "matmul-f16": (matmul, HALVES, {}, 1),
    "matmul-bf16": (matmul, ["*bf16", "*bf16", "*fp32", "i32"], {}, 1),
    "matmul-fp8": (matmul, ["*fp8e4nv", "*fp8e4nv", "*fp32", "i32"], {}, 1),
    "host-descriptors": (given, DESCRIPTORS, {}, 1),
    "kernel-descriptors": (made, HALVES, {"rows": 64}, 1),
    "doubled": (doubled, ["*fp32", "*fp32", "i32"], {}, 1),
    "softmax": (softmax, ["*fp32", "*fp32"], {}, 1),
    "specialized": (specialized, HALVES, {}, 1),
    "cluster": (made, HALVES, {"rows": 128}, 2),
}

kernel, types, constants, blocks = KERNELS[sys.argv[1]]
aligned = [i for i, each in enumerate(types) if each.startswith(("*", "i"))]
source = ASTSource(
    kernel,
    dict(zip(kernel.arg_names, types + ["constexpr"] * len(constants), strict=True)),
    constants,
    {(i,): [["tt.divisibility", 16]] for i in aligned},
)
triton.compile(source, GPUTarget("cuda", int(sys.argv[2]), 32), {"num_ctas": blocks})

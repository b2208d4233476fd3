"""Compiles one kernel for sm_80, with no GPU: triton_kernels.py NAME TYPE..."""

import sys

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def leaky_axpy(x, y, out, count):
    at = tl.program_id(0) * 128 + tl.arange(0, 128)
    inside = at < count
    value = 3 * tl.load(x + at, mask=inside) - tl.load(y + at, mask=inside)
    tl.store(out + at, tl.where(value > 0, value, value * 0.25), mask=inside)


@triton.jit
def row_norms(x, out, columns):
    j = tl.arange(0, 64)
    row = x + tl.program_id(0) * columns
    total = tl.zeros((64,), tl.float32)
    for start in range(0, columns, 64):
        value = tl.load(row + start + j, mask=start + j < columns, other=0.0)
        total += value * value
    tl.store(out + tl.program_id(0), tl.sqrt(tl.sum(total, 0) / columns))


@triton.jit
def transpose(x, out, rows, columns):
    i = tl.program_id(0) * 8 + tl.arange(0, 8)[:, None]
    j = tl.arange(0, 16)[None, :]
    inside = (i < rows) & (j < columns)
    tl.store(out + j * rows + i, tl.load(x + i * columns + j, mask=inside) + 1, mask=inside)


@triton.jit
def product(a, b, out, depth):
    j = tl.arange(0, 16)
    rows = tl.program_id(0) * 16 + j
    total = tl.zeros((16, 16), tl.float32)
    for k in range(0, depth, 16):
        left = tl.load(a + rows[:, None] * depth + k + j[None, :])
        right = tl.load(b + (k + j[:, None]) * 16 + j[None, :])
        total += tl.dot(left, right)
    tl.store(out + rows[:, None] * 16 + j[None, :], total)


@triton.jit
def quantize(x, out, count, zero):
    at = tl.program_id(0) * 128 + tl.arange(0, 128)
    value = tl.load(x + at, mask=at < count, other=0)
    scaled = ((value * 5 + 4) >> 3) - zero
    tl.store(out + at, tl.minimum(tl.maximum(scaled, -20), 20), mask=(at < count) & (value != 3))


@triton.jit
def layer_norm(x, weight, out, columns):
    j = tl.arange(0, 128)
    at = tl.program_id(0) * columns + j
    inside = j < columns
    row = tl.load(x + at, mask=inside, other=0.0)
    centered = tl.where(inside, row - tl.sum(row, 0) / columns, 0.0)
    spread = tl.sqrt(tl.sum(centered * centered, 0) / columns + 0.5)
    tl.store(out + at, centered / spread * tl.load(weight + j, mask=inside), mask=inside)


@triton.jit
def column_maxima(x, out, rows, columns):
    i = tl.arange(0, 4)[:, None]
    j = tl.program_id(0) * 32 + tl.arange(0, 32)
    best = tl.full((4, 32), -2.0, tl.float32)
    for start in range(0, rows, 4):
        inside = (start + i < rows) & (j[None, :] < columns)
        tile = tl.load(x + (start + i) * columns + j[None, :], mask=inside, other=-2.0)
        best = tl.maximum(best, tile)
    tl.store(out + j, tl.max(best, 0), mask=j < columns)


@triton.jit
def running_sums(x, out, count):
    j = tl.arange(0, 64)
    carried = 0.0
    for start in tl.range(0, count, 64, num_stages=3):
        at = tl.program_id(0) * count + start + j
        value = tl.load(x + at, mask=start + j < count, other=0.0)
        tl.store(out + at, tl.cumsum(value, 0) + carried, mask=start + j < count)
        carried += tl.sum(value, 0)


@triton.jit
def linear_relu(x, weight, out, depth, rows):
    i = tl.program_id(0) * 16 + tl.arange(0, 16)
    j = tl.arange(0, 16)
    left = x + i[:, None] * depth + j[None, :]
    right = weight + j[None, :] * depth + j[:, None]
    total = tl.zeros((16, 16), tl.float32)
    for _ in range(depth // 16):
        total += tl.dot(tl.load(left, mask=i[:, None] < rows, other=0.0), tl.load(right))
        left += 16
        right += 16
    tl.store(out + i[:, None] * 16 + j[None, :], tl.maximum(total, 0.0), mask=i[:, None] < rows)


@triton.jit
def dropout(x, out, count, seed):
    at = tl.program_id(0) * 128 + tl.arange(0, 128)
    inside = at < count
    mixed = (at + seed) * 40503
    kept = ((mixed ^ (mixed >> 7)) & 7) > 1
    tl.store(out + at, tl.where(kept, tl.load(x + at, mask=inside) / 0.75, 0.0), mask=inside)


@triton.jit
def log_softmax(x, out, columns):
    j = tl.arange(0, 128)
    start = tl.program_id(0) * columns
    logits = tl.load(x + start + j, mask=j < columns, other=-100.0)
    shifted = logits - tl.max(logits, 0)
    tl.store(out + start + j, shifted - tl.log(tl.sum(tl.exp(shifted), 0)), mask=j < columns)


@triton.jit
def weighted_rows(x, weights, out, rows, columns):
    i = tl.program_id(0) * 8 + tl.arange(0, 8)
    total = tl.zeros((8, 16), tl.float32)
    for start in range(0, columns, 16):
        j = start + tl.arange(0, 16)
        inside = (i[:, None] < rows) & (j[None, :] < columns)
        tile = tl.load(x + i[:, None] * columns + j[None, :], mask=inside, other=0.0)
        total += tile * tl.load(weights + j, mask=j < columns, other=0.0)[None, :]
    tl.store(out + i, tl.sum(total, 1) / columns, mask=i < rows)


@triton.jit
def rotary_embedding(x, cosines, sines, out, half):
    row = tl.program_id(0) * 2 * half
    for start in tl.range(0, half, 64, num_stages=2):
        j = start + tl.arange(0, 64)
        inside = j < half
        cosine, sine = tl.load(cosines + j, mask=inside), tl.load(sines + j, mask=inside)
        first = tl.load(x + row + j, mask=inside)
        second = tl.load(x + row + half + j, mask=inside)
        tl.store(out + row + j, first * cosine - second * sine, mask=inside)
        tl.store(out + row + half + j, second * cosine + first * sine, mask=inside)


@triton.jit
def projection(x, weight, bias, out, depth, columns):
    i = tl.arange(0, 16)
    j = tl.program_id(0) * 16 + i
    inside = j[None, :] < columns
    total = tl.zeros((16, 16), tl.float32)
    for start in range(0, depth, 16):
        k = start + i
        left = tl.load(x + i[:, None] * depth + k[None, :])
        right = tl.load(weight + k[:, None] * columns + j[None, :], mask=inside, other=0.0)
        total = tl.dot(left, right, total)
    total = total * 0.5 + tl.load(bias + j[None, :], mask=inside)
    tl.store(out + i[:, None] * columns + j[None, :], total, mask=inside)


@triton.jit
def adam_step(weights, gradients, moments, count):
    at = tl.program_id(0) * 64 + tl.arange(0, 64)
    inside = at < count
    gradient = tl.load(gradients + at, mask=inside)
    moment = tl.load(moments + at, mask=inside) * 0.75 + gradient * 0.25
    step = moment / (tl.abs(gradient) + 0.5)
    tl.store(moments + at, moment, mask=inside)
    tl.store(weights + at, tl.load(weights + at, mask=inside) - step, mask=inside)


@triton.jit
def row_ranges(x, out, columns):
    j = tl.arange(0, 128)
    row = tl.load(x + tl.program_id(0) * columns + j, mask=j < columns, other=0.0)
    low = tl.min(row, 0)
    tl.store(out + tl.program_id(0) * columns + j, (row - low) / (tl.max(row, 0) - low), mask=j < columns)


@triton.jit
def pair_distances(a, b, out, rows, depth):
    i = tl.program_id(0) * 8 + tl.arange(0, 8)
    j = tl.arange(0, 8)
    total = tl.zeros((8, 8), tl.float32)
    for k in range(depth):
        left = tl.load(a + i * depth + k, mask=i < rows, other=0.0)
        total += tl.abs(left[:, None] - tl.load(b + j * depth + k)[None, :])
    tl.store(out + i[:, None] * 8 + j[None, :], total, mask=i[:, None] < rows)


@triton.jit
def causal_filter(x, out, length):
    row = tl.program_id(0) * length
    for start in tl.range(0, length, 64, num_stages=3):
        t = start + tl.arange(0, 64)
        now = tl.load(x + row + t, mask=t < length, other=0.0)
        before = tl.load(x + row + t - 2, mask=(t >= 2) & (t < length), other=0.0)
        tl.store(out + row + t, now * 0.625 - before * 0.375, mask=t < length)


@triton.jit
def masked_scores(queries, keys, out, depth, rows):
    j = tl.arange(0, 16)
    i = tl.program_id(0) * 16 + j
    total = tl.zeros((16, 16), tl.float32)
    for start in range(0, depth, 16):
        left = tl.load(queries + i[:, None] * depth + start + j[None, :], mask=i[:, None] < rows, other=0.0)
        total += tl.dot(left, tl.load(keys + j[None, :] * depth + start + j[:, None]))
    scores = tl.where(j[None, :] <= i[:, None], total * 0.25, -9.0)
    tl.store(out + i[:, None] * 16 + j[None, :], scores, mask=i[:, None] < rows)


# A type that ends in :16 is that of a multiple of 16, as every pointer is.
name, *types = sys.argv[1:]
kernel = globals()[name]
aligned = [i for i, each in enumerate(types) if each.startswith("*") or each.endswith(":16")]
source = ASTSource(
    kernel,
    {name: each.removesuffix(":16") for name, each in zip(kernel.arg_names, types, strict=True)},
    attrs={(i,): [["tt.divisibility", 16]] for i in aligned},
)
triton.compile(source, target=GPUTarget("cuda", 80, 32), options={"num_warps": 2})

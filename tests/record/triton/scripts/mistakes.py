"""mistakes.py mask|view|ring: a store that lacks its mask, twice, and a load that Triton gets wrong."""

import sys

import torch
import triton
import triton.language as tl


@triton.jit
def fill(target):
    tl.store(target + tl.arange(0, 512), 1.0)


@triton.jit
def ring(source, target):
    at = tl.arange(0, 512)
    tl.store(target + at, tl.load(source + 32 + (at - 64) % 32))


if sys.argv[1] == "ring":
    ring[(1,)](torch.arange(128.0, device="cuda"), torch.empty(512, device="cuda"))
else:
    fill[(1,)](torch.zeros(2 if sys.argv[1] == "view" else 1, 500, device="cuda")[0])

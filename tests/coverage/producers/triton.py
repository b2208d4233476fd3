"""The kernels in sample_dumps/programs/triton_kernels.py, against numpy."""

import os
from collections.abc import Iterator, Sequence

import numpy as np

from coverage_model import ROOT, Array, Program, random, remade


def kernel(name: str, inputs: Sequence[Array | int], number: int, out: Array, grid: int) -> Program:
    log = remade("remake-triton", name)
    expected = {f"arg{number}": out}
    return Program("Triton", name, log, dict(enumerate(inputs)), expected, [f"--grid={grid}"], 1e-4)


def programs() -> Iterator[Program]:
    os.environ.setdefault("TRITON_PYTHON", str(ROOT / "build/producers/bin/python"))
    x, y = random(700), random(700, seed=1)
    yield kernel("add", [x, y, np.zeros_like(x), 700], 2, x + y, grid=3)
    x = random(3, 150)
    softmax = np.exp(x) / np.exp(x).sum(1, keepdims=True)
    yield kernel("softmax", [x, np.zeros_like(x), 150], 1, softmax, grid=3)
    a, b = random(64, 160, dtype=np.float16), random(160, 32, dtype=np.float16)
    yield kernel("matmul", [a, b, random(64, 32), 160], 2, a.astype(float) @ b, grid=2)
    x, start = (100 * random(48, 64)).astype(np.int32), np.arange(64, dtype=np.int32)
    yield kernel("column_sums", [x, start], 1, start + x.sum(0), grid=3)

"""The MLIR programs in sample_dumps/programs, against numpy."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from coverage_model import Array, Program, random, remade


def program(
    name: str, inputs: Sequence[Array | float], expected: Mapping[str, Array], *options: str
) -> Program:
    log = remade("remake", name)
    return Program("Upstream MLIR", name, log, dict(enumerate(inputs)), expected, options)


def softmax(name: str, x: Array) -> Program:
    return program(name, [x], {"result0": np.exp(x) / np.exp(x).sum(1, keepdims=True)})


def elementwise() -> Program:
    x, y = random(301), random(301, seed=1)
    return program("elementwise", [x, y], {"result0": np.exp(x) * y + 1})


def matmul() -> Program:
    a, b = random(37, 24), random(24, 19)
    return program("matmul", [a, b], {"result0": a @ b})


def hostmix() -> Program:
    x = random(8) + 2
    weighted = x * np.arange(1, 9)
    return program("hostmix", [x], {"result0": weighted / weighted.sum()})


def staged() -> Program:
    x = random(64)
    return program("staged", [x], {"arg1": 2 * x.sum(keepdims=True)})


def dense_layer() -> Program:
    x, w, bias = random(1, 6, 10), 4 * random(1, 10, 5), random(5)
    return program("dense-layer", [x, w, bias], {"result0": np.clip(x @ w + bias, 0, 6).sum(2)})


def convolution() -> Program:
    image, weights = random(1, 6, 6, 2), random(3, 3, 2, 4)
    padded = np.pad(image[0], ((1, 1), (1, 1), (0, 0)))
    taps = [padded[i : i + 6, j : j + 6] @ weights[i, j] for i in range(3) for j in range(3)]
    pooled = np.sum(taps, 0).reshape(3, 2, 3, 2, 4).max((1, 3))
    return program("convolution", [image, weights], {"result0": pooled})


def stencil() -> Program:
    x = random(13, 18)
    return program("stencil", [x], {"arg1": (x[:-1, :-2] + x[:-1, 2:] - x[1:, 1:-1]).cumsum(0)})


def vector_tiles() -> Program:
    a, b = random(10, 4), random(4, 8)
    return program("vector-tiles", [a, b], {"arg2": (a @ b).sum(1)})


def reduction() -> Program:
    x = random(9, 40)
    return program("reduction", [x], {"result0": (x * x).sum(), "result1": x.max()})


def transpose() -> Program:
    x = random(16, 24)
    launch = ("--grid=3,2", "--block=8,8")
    return program("transpose", [x, random(24, 16), 3], {"arg1": 3 * x.T}, *launch)


def mma() -> Program:
    a, bt = random(16, 16, dtype=np.float16), random(8, 16, dtype=np.float16)
    return program("mma", [a, bt], {"arg2": a.astype(np.float64) @ bt.T}, "--block=32")


def wmma() -> Program:
    a, b = random(16, 16, dtype=np.float16), random(16, 16, seed=1, dtype=np.float16)
    c = random(16, 16, seed=2)
    return program("wmma", [a, b, c], {"arg2": a.astype(np.float64) @ b + c})


def older(current: Program) -> Program:
    return replace(current, producer="MLIR 16", make_log=remade("remake-older", current.name))


def programs() -> list[Program]:
    return [
        elementwise(),
        matmul(),
        softmax("softmax", random(20, 33)),
        hostmix(),
        staged(),
        dense_layer(),
        convolution(),
        softmax("named-softmax", random(3, 7, 5)),
        stencil(),
        vector_tiles(),
        reduction(),
        transpose(),
        mma(),
        wmma(),
        *map(older, [staged(), transpose(), mma(), wmma()]),
    ]

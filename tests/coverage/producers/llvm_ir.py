"""The CUDA and C programs in sample_dumps/programs, as clang compiles them, against numpy."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from coverage_model import Array, Program, random, remade


def is_llvm_ir(stage: dict[str, Any], text: str) -> bool:
    """The same log goes on into Machine IR, which cannot be replayed."""
    return bool(stage["language"] == "llvm")


def forms(
    name: str, inputs: Sequence[Array | float], expected: Mapping[str, Array], *options: str
) -> Iterator[Program]:
    """The log of whole modules, the default log of functions and loops, and a kernel's PTX."""
    log = remade("remake-clang", name)
    program = Program("PTX", name, log, dict(enumerate(inputs)), expected, options)
    modules = remade("remake-clang", name, "-mllvm", "-print-module-scope")
    yield replace(program, producer="LLVM IR, module scope", make_log=modules, can_run=is_llvm_ir)
    yield replace(program, producer="LLVM IR, default scope", can_run=is_llvm_ir)

    def ptx(folder: Path) -> Path:
        return log(folder).with_suffix(".ptx")

    if options:
        yield replace(program, make_log=ptx)


def rowsum() -> Iterator[Program]:
    x = random(3, 150)
    sums = (np.exp(x * 0.5) * (np.arange(150) % 4 + 1)).sum(1)
    inputs: list[Array | float] = [x, random(3), np.zeros(1, np.float32), 150, 0.5]
    return forms("rowsum", inputs, {"arg1": sums, "arg2": sums.sum()}, "--grid=3", "--block=64")


def saxpy() -> Iterator[Program]:
    x, y = random(301), random(301, seed=1)
    launch = ("--entry=saxpy", "--grid=2", "--block=32")
    return forms("saxpy", [301, 2.5, x, y], {"arg3": 2.5 * x + y}, *launch)


def tiled_matmul() -> Iterator[Program]:
    a, b = random(11, 20), random(20, 13)
    inputs: list[Array | float] = [a, b, random(11, 13), 11, 13, 20]
    return forms("tiled-matmul", inputs, {"arg2": a @ b}, "--grid=2,2", "--block=8,8")


def histogram() -> Iterator[Program]:
    data = (random(500) * 127 + 128).astype(np.uint8)
    inputs: list[Array | float] = [data, 500, np.zeros(10, np.uint32), 10]
    launch = ("--grid=3", "--block=64", "--shared-bytes=40")
    return forms("histogram", inputs, {"arg2": np.bincount(data % 10)}, *launch)


def smooth() -> Iterator[Program]:
    x = random(39)
    means = (x[:-2] + x[1:-1] + x[2:]) / 3
    expected = {"arg1": np.sqrt(np.abs(means)), "result0": (means < 0).sum()}
    return forms("smooth", [x, random(37), 37], expected)


def programs() -> list[Program]:
    return [*rowsum(), *saxpy(), *tiled_matmul(), *histogram(), *smooth()]

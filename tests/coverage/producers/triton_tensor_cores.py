"""The kernels in sample_dumps/programs/triton_tensor_cores.py, recorded, against numpy."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from coverage_model import ROOT, SAMPLES, Array, Program, random
from sweep_model import must, producer

CAPABILITIES = (90, 100, 120)
# A descriptor of two dimensions has so many argument numbers.
DESCRIPTOR = 11


def recorded(name: str, capability: int) -> Callable[[Path], Path]:
    def make_log(folder: Path) -> Path:
        python = producer("python")
        os.environ.setdefault("TRITON_PYTHON", str(python))
        trace = folder / "recorded.irdb"
        script = SAMPLES / "programs/triton_tensor_cores.py"
        command = [ROOT / "build/bin/irscope", "record", "-o", trace, "--", python, "-B", script]
        must(*command, name, capability, env=os.environ | {"XDG_CACHE_HOME": str(folder)})
        return trace

    return make_log


def eighths(*shape: int, seed: int = 0) -> Array:
    """Every float type holds these, and every tensor core adds their products exactly."""
    return (np.round(8 * random(*shape, seed=seed)) / 8).astype(np.float32)


def programs_for(capability: int) -> Iterator[Program]:
    def program(
        name: str, inputs: Sequence[Array | float], out: Array, step: int = 1, error: float = 1e-5
    ) -> Program:
        """The last array among the inputs is the output."""
        last = max(i for i, each in enumerate(inputs) if isinstance(each, np.ndarray))
        numbered = {step * i: each for i, each in enumerate(inputs)}
        log = recorded(name, capability)
        expected = {f"arg{step * last}": out}
        title = f"{name}-{capability}"
        return Program(
            f"Triton, sm_{capability}", title, log, numbered, expected, ["--grid=2"], error
        )

    def product(name: str, rows: int, columns: int, dtype: type, step: int = 1) -> Program:
        a, b = eighths(rows, 160), eighths(160, columns, seed=1)
        arrays: list[Array | float] = [a.astype(dtype), b.astype(dtype), random(rows, columns)]
        return program(name, arrays if step > 1 else [*arrays, 160], a.astype(float) @ b, step)

    q, k, v = (random(128, 32, seed=seed, dtype=np.float16) for seed in range(3))
    powers = np.tril(np.exp(q.astype(float) @ k.T * 0.25))
    attended = powers / powers.sum(1, keepdims=True) @ v
    # The kernel rounds its weights to f16.
    yield program("attention", [q, k, v, random(128, 32), 0.25], attended, error=1e-3)
    yield product("matmul-f16", 128, 32, np.float16)
    yield product("matmul-bf16", 128, 32, np.float32)
    yield product("matmul-fp8", 128, 32, np.float32)
    yield product("host-descriptors", 120, 56, np.float16, DESCRIPTOR)
    yield product("kernel-descriptors", 128, 64, np.float16)
    x = 4 * random(2, 1024)
    yield program("softmax", [x, random(2, 1024)], np.exp(x) / np.exp(x).sum(1, keepdims=True))
    yield product("specialized", 256, 64, np.float16)
    yield product("cluster", 256, 64, np.float16)


def programs() -> Iterator[Program]:
    for capability in CAPABILITIES:
        yield from programs_for(capability)

"""The shared Triton cases, as Triton compiles them for sm_80."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from coverage_model import Skipped
from sweep_model import Case, Made, producer, run, shared_cases
from triton_cases import KERNELS, generate

# Further types and configurations of the same kernels.
VARIANTS = ("mmbf", "autotune", "scale16", "dot_tf32", "dot_tf32x3")
# Those of small_kernels.py that need no 8-bit floats, which sm_80 lacks.
SMALL_KERNELS = ("add", "softmax", "atom", "atombf", "addbf", "mm16", "tma")

# The file ends in a loop over newer GPUs, so this takes only what comes before it.
COMPILE_SMALL = """
import sys
path, name = sys.argv[1:]
exec(compile(open(path).read().split("\\nfor cap in")[0], path, "exec"))
kernel, *types = C[name]
signature = {argument: "*" + type for argument, type in zip(kernel.arg_names, types)}
aligned = {(number,): [["tt.divisibility", 16]] for number in range(3)}
triton.compile(ASTSource(kernel, signature, attrs=aligned), target=GPUTarget("cuda", 80, 32))
"""


def make(name: str, folder: Path) -> Made:
    return Made(generate(name, folder).name, groups=["Triton"])


def make_small(name: str, folder: Path) -> Made:
    source = shared_cases("triton") / "small_kernels.py"
    settings = os.environ | {"MLIR_ENABLE_DUMP": "1", "TRITON_ALWAYS_COMPILE": "1"}
    compiled = run(producer("python"), "-c", COMPILE_SMALL, source, name, env=settings)
    if compiled.returncode != 0:
        raise Skipped(f"it does not compile for sm_80: {compiled.stderr.splitlines()[-1]}")
    (folder / "compile.log").write_text(compiled.stderr)
    return Made("compile.log", groups=["Triton"])


def cases() -> Iterator[Case]:
    for name in (*KERNELS, *VARIANTS):
        yield Case(f"triton-{name}", partial(make, name))
    for name in SMALL_KERNELS:
        yield Case(f"triton-small-{name}", partial(make_small, name))

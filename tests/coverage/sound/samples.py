"""The programs in sample_dumps/programs that scripts/replay-coverage checks."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from coverage_model import Program
from producers import iree, llvm_ir, triton, upstream
from sweep_model import Case, Made

# The other producers repeat one of these logs, or have no log of their own making.
PREFIXES = {
    "Upstream MLIR": "mlir",
    "MLIR 16": "mlir16",
    "LLVM IR, module scope": "llvm-modules",
    "LLVM IR, default scope": "llvm",
    "IREE, dispatches": "iree",
    "Triton": "triton",
}


def make(program: Program, folder: Path) -> Made:
    return Made(program.make_log(folder).name, groups=["Samples"])


def cases() -> Iterator[Case]:
    for module in (upstream, llvm_ir, iree, triton):
        for program in module.programs():
            if prefix := PREFIXES.get(program.producer):
                yield Case(f"sample-{prefix}-{program.name}", partial(make, program))

"""The first compile of each of MLIR's integration tests that scripts/integration-sweep takes."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from coverage_model import Skipped
from integration_sweep import compile_test, find_tests, prints_otherwise
from lit_test import LitTest, read_test
from sweep_model import Case, Made

GROUP = "MLIR's integration tests"


def make(test: LitTest, folder: Path) -> Made:
    compiles = compile_test(test, folder)
    if not compiles:
        raise Skipped("it runs no pass")
    log, source, result = compiles[0]
    shutil.copyfile(test.path, folder / "test.mlir")
    shutil.copyfile(source, folder / "input.mlir")
    result.rename(folder / "output.mlir")
    return Made(log.name, "input.mlir", groups=[GROUP])


def changes_natively(folder: Path, made: Made) -> bool:
    """Some tests have passes that are meant to change what the program does."""
    test = read_test(folder / "test.mlir") if GROUP in made.groups else None
    return bool(test and prints_otherwise(test, folder / "input.mlir", folder / "output.mlir"))


def missing(folder: Path) -> Made:
    raise Skipped("--mlir-tests does not name MLIR's integration tests")


def cases(root: Path | None) -> Iterator[Case]:
    if root is None:
        yield Case("mlir-tests", missing)
        return
    for test in find_tests([root]):
        parts = test.path.relative_to(root).with_suffix("").parts
        yield Case("-".join(("mlir", *parts)), partial(make, test))

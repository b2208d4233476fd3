"""What a file in producers/ gives to scripts/replay-coverage: `programs() -> list[Program]`."""

import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "sample_dumps"

Array = NDArray[Any]


class Skipped(Exception):
    """A tool or a log that a program needs is missing. The message says which."""


@dataclass(frozen=True)
class Program:
    """A program, and what it must compute at every stage."""

    producer: str
    name: str
    # Runs the real compiler, in a scratch folder that it may fill, and gives the path of the log,
    # or of a recording.
    make_log: Callable[[Path], Path]
    # By argument number.
    inputs: Mapping[int, Array | int | float]
    # By the names that `--output` gives, worked out without irscope.
    expected: Mapping[str, Array]
    # Further options for `irscope replay`.
    options: Sequence[str] = ()
    # Both the relative and the absolute error allowed.
    tolerance: float = 1e-5
    # False for a stage that no replay could run, such as Machine IR. It gets the stage's entry in
    # `passes --json` and the whole module after it.
    can_run: Callable[[dict[str, Any], str], bool] = lambda stage, text: True


def random(*shape: int, seed: int = 0, dtype: Any = np.float32) -> Array:
    """Values from -1 to 1 that depend only on the arguments."""
    return np.random.default_rng([seed, *shape]).uniform(-1, 1, shape).astype(dtype)


def remade(script: str, name: str, *options: str) -> Callable[[Path], Path]:
    """A `make_log` that calls one of the scripts in sample_dumps/."""

    def make_log(folder: Path) -> Path:
        command = [str(SAMPLES / script), str(folder), name, *options]
        made = subprocess.run(command, capture_output=True, text=True, check=False)
        # By the custom of test harnesses, 77 says that a tool is missing.
        if made.returncode == 77:
            raise Skipped(made.stderr.strip())
        if made.returncode != 0:
            raise RuntimeError(made.stderr)
        return folder / f"{name}.log"

    return make_log

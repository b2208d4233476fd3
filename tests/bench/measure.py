"""What the benchmarks share: timing a command beside its baseline, and a row of the report."""

import os
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
IRSCOPE = ROOT / "build/bin/irscope"
PRODUCERS = ROOT / "build/producers/bin"
PROGRAMS = Path(__file__).with_name("programs")

Command = Sequence[str | Path]
TRITON: Command = ["env", "TRITON_ALWAYS_COMPILE=1", PRODUCERS / "python", "-BWignore", PROGRAMS / "triton_kernels.py"]


@dataclass
class Row:
    measure: str
    subject: str
    figure: str
    baseline: str
    ratio: float | None
    target: str
    met: bool


@dataclass
class Cost:
    seconds: float
    peak_mib: float
    cpu_seconds: float


def run(command: Command, statuses: Sequence[int] = (0,), cpu_limit: int | None = None, source: Path | str = os.devnull) -> Cost:
    """Runs a command once. Its output goes to a file, since grep does no work for /dev/null."""
    with open(source, "rb") as given, tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=given, stdout=output, stderr=errors)
        if cpu_limit:
            resource.prlimit(child.pid, resource.RLIMIT_CPU, (cpu_limit, cpu_limit))
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        cpu_seconds = usage.ru_utime + usage.ru_stime
        stopped = cpu_limit and child.returncode == -signal.SIGKILL and cpu_seconds > cpu_limit - 1
        if child.returncode not in statuses and not stopped:
            errors.seek(0)
            raise SystemExit(f"{' '.join(map(str, command))}: {errors.read().decode()}")
    return Cost(seconds, usage.ru_maxrss / 1024, cpu_seconds)


def output_of(command: Command, source: str = "") -> str:
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def best_of(times: int, *jobs: Callable[[], Cost]) -> list[Cost]:
    """The fastest run of each job. They take turns, so that other load slows all alike."""
    rounds = [[job() for job in jobs] for _ in range(times)]
    return [min(costs, key=lambda cost: cost.seconds) for costs in zip(*rounds, strict=True)]


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def time_row(measure: str, subject: str, ours: Cost, name: str, theirs: Cost, limit: float) -> Row:
    """A time that should be at most `limit` times that of the baseline called `name`."""
    ratio = ours.seconds / theirs.seconds
    baseline = f"{name}: {duration(theirs.seconds)}"
    return Row(measure, subject, duration(ours.seconds), baseline, ratio, f"{limit:g}x", ratio <= limit)

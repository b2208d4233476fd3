"""Reading a log, and asking its trace, against zstd, grep and git."""

import shutil
import sqlite3
import subprocess
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import inputs
from measure import IRSCOPE, Cost, Row, best_of, duration, run, time_row

MAX_MIB = 256
MAX_QUERY_SECONDS = 0.05
SAMPLED_STAGES = 40


def subject_of(log: Path) -> str:
    return f"{log.stem}, {log.stat().st_size / 1e6:.0f} MB"


def ingest(log: Path, work: Path) -> Cost:
    return run([IRSCOPE, "ingest", log, "-o", work / "trace.irdb"])


def memory_row(log: Path, cost: Cost) -> Row:
    figure, met = f"{cost.peak_mib:.0f} MiB", cost.peak_mib <= MAX_MIB
    return Row("peak memory", subject_of(log), figure, "", None, f"{MAX_MIB} MiB", met)


def query_row(command: str, log: Path, trace: Path) -> Row:
    """The slowest of stages from all over the trace, and of those that ran on a whole module."""
    with closing(sqlite3.connect(trace)) as database:
        known = "SELECT stage FROM stages WHERE verdict = 'changed'"
        groups = [database.execute(known + only).fetchall() for only in ["", " AND symbol IS NULL"]]
    stages = [stage for group in groups for (stage,) in group[:: len(group) // SAMPLED_STAGES + 1]]
    jobs = [partial(run, [IRSCOPE, command, trace, str(stage)]) for stage in stages]
    times = sorted(cost.seconds for cost in best_of(2, *jobs))
    figure = f"{duration(times[len(times) // 2])}; slowest {duration(times[-1])}"
    return Row(command, subject_of(log), figure, "", None, "50 ms", times[-1] <= MAX_QUERY_SECONDS)


def rows_of(log: Path, work: Path) -> Iterator[Row]:
    subject, trace, packed = subject_of(log), work / "trace.irdb", work / "packed.zst"
    zstd = partial(run, ["zstd", "-3", "-qf", log, "-o", packed])
    ours, theirs = best_of(3, partial(ingest, log, work), zstd)
    yield time_row("ingest", subject, ours, "zstd -3", theirs, 3)
    yield memory_row(log, ours)
    size, least = trace.stat().st_size / 1e6, packed.stat().st_size / 1e6
    baseline = f"zstd -3: {least:.2f} MB"
    yield Row("trace size", subject, f"{size:.2f} MB", baseline, size / least, "3x", size <= 3 * least)
    yield query_row("show", log, trace)
    yield query_row("diff", log, trace)
    for pattern in ["unreachable", "load .*[0-9]"]:
        find = partial(run, [IRSCOPE, "find", trace, pattern])
        ours, theirs = best_of(3, find, partial(run, ["grep", "-nE", pattern, log], [0, 1]))
        yield time_row(f"find '{pattern}'", subject, ours, "grep", theirs, 1)


def unpacked(log: Path, work: Path) -> Path:
    if log.suffix != ".zst":
        return log
    subprocess.run(["zstd", "-dqf", log, "-o", work / log.stem], check=True)
    return work / log.stem


def rows(work: Path, further: list[Path]) -> Iterator[Row]:
    functions = [inputs.mlir_functions(work, count) for count in (130, 240)]
    made = [inputs.llvm_compile(work), *functions, inputs.mlir_constants(work)]
    for log in made + [unpacked(log, work) for log in further]:
        yield from rows_of(log, work)


def scale_rows(work: Path, further: list[Path]) -> Iterator[Row]:
    for small in [inputs.llvm_compile(work), *(unpacked(log, work) for log in further)]:
        large = inputs.tenfold(small, work)
        once, tenfold = best_of(2, partial(ingest, small, work), partial(ingest, large, work))
        yield time_row("ten times the log", subject_of(large), tenfold, "a tenth", once, 11)
        yield memory_row(large, tenfold)


def diff_rows(work: Path) -> Iterator[Row]:
    files = inputs.renumbered_modules(work)
    git = partial(run, ["git", "diff", "--no-index", *files], [1])
    again = partial(run, [IRSCOPE, "diff", *files])

    def cold() -> Cost:
        shutil.rmtree(work / "cache", ignore_errors=True)
        return again()

    first, repeat, theirs = best_of(3, cold, again, git)
    lines = files[0].read_bytes().count(b"\n")
    for measure, ours in [("diff", first), ("diff, both files read before", repeat)]:
        yield time_row(measure, f"renumbered, {lines:,} lines", ours, "git diff", theirs, 1)

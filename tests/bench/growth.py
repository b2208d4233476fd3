"""How each reading command's cost grows with the log, for each shape of log."""

import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import shapes
from measure import IRSCOPE, Cost, Row, duration, run

MAX_RATIO = 12
MAX_MIB = 1e9 / 2**20
MAX_REFUSAL_SECONDS = 3
LINE_BYTES = 100_000_000
OVERSIZED_BYTES = 600 << 20
# A command that is quadratic is stopped here.
CPU_LIMIT_SECONDS = 20
TRIES = 3

# LAST is the last stage and NESTED the one before, which in most shapes dumps only a part.
COMMANDS = [
    "ingest LOG -o TRACE",
    "passes TRACE",
    "show TRACE LAST",
    "show TRACE NESTED --whole",
    "show TRACE LAST --before",
    "outline TRACE NESTED",
    "diff TRACE LAST",
    "diff TRACE 1 NESTED",
    "diff TRACE NESTED --whole",
    "diff TRACE LAST -y",
    "diff TRACE LAST --text",
    "noops TRACE",
    "explain TRACE",
    "blame TRACE LAST",
    "blame TRACE NESTED --whole",
    "find TRACE mul|1",
    "stats TRACE",
    "compare TRACE TRACE",
    "export TRACE --log",
    "export TRACE --html",
    "export TRACE --stages FOLDER",
    "export TRACE --reproducer NESTED",
    "export TRACE --pipeline",
]


@dataclass
class Subject:
    """A log on disk, and the trace made from it."""

    log: Path

    @classmethod
    def write(cls, path: Path, log: shapes.Log) -> "Subject":
        with path.open("w") as file:
            file.writelines(log)
        return cls(path)

    def last_stage(self) -> int:
        trace = self.log.with_suffix(".irdb")
        if not trace.exists():
            run([IRSCOPE, "ingest", self.log, "-o", trace])
        with closing(sqlite3.connect(trace)) as database:
            return int(database.execute("SELECT max(stage) FROM stages").fetchone()[0])

    def cost(self, command: str) -> Cost:
        folder = self.log.with_suffix(".stages")
        shutil.rmtree(folder, ignore_errors=True)
        places: dict[str, str | Path] = {"LOG": self.log, "TRACE": self.log.with_suffix(".irdb")}
        if "LOG" not in command:
            last = self.last_stage()
            places |= {"LAST": str(last), "NESTED": str(max(last - 1, 2)), "FOLDER": folder}
        words = [places.get(word, word) for word in command.split()]
        # Status 3 says that the log does not show what was asked for.
        return run([IRSCOPE, *words], [0, 1, 3], CPU_LIMIT_SECONDS)


def title_of(command: str) -> str:
    return command.replace(" TRACE", "").replace(" LOG -o", "").replace("|", "\\|")


def ratio_row(shape: str, command: str, small: Subject, large: Subject) -> Row:
    """Noise only adds time, so a miss is measured again, and the least time of each size counts."""
    once = tenfold = float("inf")
    for _ in range(TRIES):
        once = min(once, small.cost(command).cpu_seconds)
        tenfold = min(tenfold, large.cost(command).cpu_seconds)
        stopped = tenfold >= CPU_LIMIT_SECONDS - 1
        if stopped or tenfold <= MAX_RATIO * once:
            break
    figure = ("stopped at " if stopped else "") + duration(tenfold)
    met = not stopped and tenfold <= MAX_RATIO * once
    baseline = f"a tenth: {duration(once)}"
    return Row(title_of(command), shape, figure, baseline, tenfold / once, f"{MAX_RATIO}x", met)


def memory_row(shape: str, command: str, subject: Subject) -> Row:
    cost = subject.cost(command)
    figure = f"{cost.peak_mib:.0f} MiB, {duration(cost.cpu_seconds)}"
    met = cost.peak_mib <= MAX_MIB and cost.cpu_seconds < CPU_LIMIT_SECONDS - 1
    return Row(title_of(command), f"{shape}, 100 MB", figure, "", None, "1 GB", met)


def refusal_row(shape: str, subject: Subject) -> Row:
    cost = run([IRSCOPE, "ingest", subject.log, "-o", subject.log.with_suffix(".irdb")], [0, 2])
    met = cost.seconds <= MAX_REFUSAL_SECONDS and cost.peak_mib <= MAX_MIB
    figure = f"{cost.peak_mib:.0f} MiB, {duration(cost.seconds)}"
    return Row("ingest", shape, figure, "", None, f"1 GB, {MAX_REFUSAL_SECONDS} s", met)


def rows(work: Path, shape_pattern: str, command_pattern: str) -> Iterator[Row]:
    folder = work / "growth"
    commands = [command for command in COMMANDS if re.match(command_pattern, title_of(command))]
    wanted = partial(re.fullmatch, shape_pattern)

    def fresh(*logs: shapes.Log) -> list[Subject]:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        return [Subject.write(folder / f"{number}.log", log) for number, log in enumerate(logs)]

    for shape, (write, size) in shapes.SHAPES.items():
        if wanted(shape):
            small, large = fresh(write(size), write(10 * size))
            yield from (ratio_row(shape, command, small, large) for command in commands)
    for shape, write in shapes.LINES.items():
        if wanted(f"{shape}-100MB"):
            (subject,) = fresh(write(LINE_BYTES))
            yield from (memory_row(shape, command, subject) for command in commands)
    for shape, separator in [("oversized-dump", "\n"), ("oversized-line", " ")]:
        if wanted(shape) and COMMANDS[0] in commands:
            yield refusal_row(shape, *fresh(shapes.oversized_dump(OVERSIZED_BYTES, separator)))
    shutil.rmtree(folder, ignore_errors=True)

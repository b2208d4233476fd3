"""What the sweeps of bisect share: their cases, options, folders and report."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from coverage_model import ROOT, Skipped

PRODUCERS = ROOT / "build/producers/bin"

Report = dict[str, Any]
# An outcome, and what more there is to say.
Finding = tuple[str, str]


@dataclass
class Made:
    """A log, and what is known of it. Paths may be relative to the case's folder."""

    log: str
    input: str | None = None
    # The stage that holds a fault, and what the fault is.
    stage: int | None = None
    fault: str = ""
    # The rows of the summary that it counts in.
    groups: list[str] = field(default_factory=list)
    # Further words for the bisection.
    options: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Case:
    name: str
    # Fills an empty folder. Raises Skipped.
    make: Callable[[Path], Made]


Judge = Callable[[Path, Made, Report], Finding]


def run(
    *words: object, text: str | None = None, **options: Any
) -> subprocess.CompletedProcess[str]:
    command = [str(word) for word in words]
    # Compilers write their dumps a word at a time, which is slow through a pipe.
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        options |= {"input": text, "stdout": subprocess.PIPE, "stderr": errors}
        ran = subprocess.run(command, errors="replace", check=False, **options)
        errors.seek(0)
        ran.stderr = errors.read()
    return ran


def must(*words: object, **options: Any) -> subprocess.CompletedProcess[str]:
    """As run(), for a tool that fails only where the sweep is broken."""
    ran = run(*words, **options)
    if ran.returncode != 0:
        raise RuntimeError(f"{' '.join(map(str, words))} failed:\n{ran.stderr[-2000:]}")
    return ran


def ask(irscope: Path, *words: object, **options: Any) -> Report:
    answer = run(irscope, *words, "--json", **options)
    return json.loads(answer.stdout or "{}") or {"reason": answer.stderr.strip()}


def producer(name: str) -> Path:
    if not (PRODUCERS / name).exists():
        raise Skipped(f"{name} is not installed; scripts/setup-producers installs it")
    return PRODUCERS / name


def shared_cases(name: str) -> Path:
    folder = Path(os.environ.get("IRSCOPE_SHARED_CASES", ROOT.parent / "shared/cases"), name)
    if not folder.is_dir():
        raise Skipped(f"{folder} is absent; IRSCOPE_SHARED_CASES names its parent")
    return folder.resolve()


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", help="only the cases that match, as in 'csmith-*'")
    parser.add_argument("--irscope", type=Path, default=ROOT / "build/bin/irscope")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave and find the logs")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth case")
    parser.add_argument("--jobs", type=int, default=1, help="cases to run at once")
    parser.add_argument("--limit", type=float, default=600, help="seconds for one bisection")
    parser.add_argument("--make-only", action="store_true", help="make the logs and bisect none")
    return parser


def made_in(folder: Path, case: Case) -> Made:
    record = folder / "case.json"
    if not record.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        record.write_text(json.dumps(asdict(case.make(folder)), indent=1))
    return Made(**json.loads(record.read_text()))


def bisect(options: argparse.Namespace, folder: Path, made: Made) -> Report:
    words = [folder / made.log, *(["--input", folder / made.input] if made.input else [])]
    words += [*made.options, "--no-cache"]
    try:
        report = ask(options.irscope, "bisect", *words, timeout=options.limit)
    except subprocess.TimeoutExpired:
        report = {"reason": f"no answer in {options.limit:g} s"}
    (folder / "report.json").write_text(json.dumps(report, indent=1))
    return report


def has_answer(report: Report) -> bool:
    return "outcome" in report and report.get("status") != "error"


def summary_of(report: Report) -> str:
    return " ".join(str(report.get("summary") or report.get("reason")).split())[:300]


def print_table(rows: dict[str, Counter[str]], outcomes: Sequence[str]) -> None:
    print("\n| | Cases | " + " | ".join(outcomes) + " |")
    print("|---" * (len(outcomes) + 2) + "|")
    for name, counts in rows.items():
        print(f"| {name} | {counts.total()} | {' | '.join(str(counts[o]) for o in outcomes)} |")


def sweep(
    options: argparse.Namespace, cases: Iterable[Case], judge: Judge, outcomes: Sequence[str]
) -> Counter[str]:
    """Prints a line for each case, then a table. Gives the outcomes of those not skipped."""
    patterns = options.names or ["*"]
    chosen = [case for case in cases if any(fnmatch(case.name, each) for each in patterns)]
    os.environ.setdefault("TRITON_PYTHON", str(PRODUCERS / "python"))
    os.environ.setdefault("IREE_OPT", str(PRODUCERS / "iree-opt"))

    def check(folder: Path, case: Case) -> tuple[str, list[str]]:
        groups = []
        seconds = 0.0
        try:
            made = made_in(folder, case)
            groups = made.groups
            if options.make_only:
                outcome, detail = "made", made.fault
            else:
                start = time.monotonic()
                report = bisect(options, folder, made)
                seconds = time.monotonic() - start
                outcome, detail = judge(folder, made, report)
        except Skipped as why:
            outcome, detail = "skipped", " ".join(str(why).split())
        print(f"{outcome:13}{case.name:36}{seconds:6.1f} s  {detail}".rstrip(), flush=True)
        return outcome, groups

    rows: dict[str, Counter[str]] = {}
    total: Counter[str] = Counter()
    skipped = 0
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        os.environ["XDG_CACHE_HOME"] = os.environ["TRITON_CACHE_DIR"] = f"{scratch}/cache"
        root = (options.keep or Path(scratch)).resolve()
        if options.seed != 0:
            root /= f"seed-{options.seed}"
        for outcome, groups in pool.map(
            lambda case: check(root / case.name, case), chosen[:: options.every]
        ):
            if outcome == "skipped":
                skipped += 1
                continue
            total[outcome] += 1
            for group in groups:
                rows.setdefault(group, Counter())[outcome] += 1

    print_table(
        dict(sorted(rows.items())) | {"all": total}, ["made"] if options.make_only else outcomes
    )
    print(f"{total.total()} cases, and {skipped} skipped")
    return total

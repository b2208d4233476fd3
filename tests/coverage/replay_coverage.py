"""Replays every distinct stage of each program in producers/ and checks it against a reference."""

import argparse
import importlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import numpy as np

from coverage_model import ROOT, Program, Skipped
from sweep_model import PRODUCERS

# A stage that is `unsupported` says why. Any other way of not matching fails the script.
OUTCOMES = ("match", "unsupported", "wrong", "failed")


def irscope(*arguments: object) -> str:
    command = [str(word) for word in (ROOT / "build/bin/irscope", *arguments)]
    return subprocess.run(command, capture_output=True, errors="replace", check=False).stdout


def distinct_stages(program: Program, trace: Path) -> Iterator[tuple[dict[str, Any], bool]]:
    """Each comes with whether a replay could run it."""
    seen: set[int] = set()
    for stage in json.loads(irscope("passes", trace, "--json"))["stages"]:
        if stage["verdict"] == "no-op" and seen:
            continue
        text = irscope("show", trace, stage["index"], "--whole")
        # Without a text, nothing shows that the stage repeats another.
        if not text or hash(text) not in seen:
            seen.add(hash(text))
            yield stage, program.can_run(stage, text)


def argument_options(program: Program, folder: Path) -> list[str]:
    options = []
    for number, value in program.inputs.items():
        if isinstance(value, np.ndarray):
            np.save(folder / f"input{number}.npy", value)
            options.append(f"--arg={number}=@{folder}/input{number}.npy")
        else:
            options.append(f"--arg={number}={value}")
    return options


def judge(program: Program, report: dict[str, Any], outputs: Path) -> tuple[str, str]:
    """One of OUTCOMES, and its reason."""
    if report["status"] != "ok":
        return "unsupported" if report["status"] == "unsupported" else "failed", report["reason"]
    # A replay shows its kernels to ptxas, where that is installed.
    for warning in report["warnings"]:
        if "ptxas" in warning:
            return "failed", warning
    for name, expected in program.expected.items():
        if not (outputs / f"{name}.npy").exists():
            return "wrong", f"{name} is missing"
        found = np.load(outputs / f"{name}.npy").ravel()
        if found.size != expected.size:
            return "wrong", f"{name} has {found.size} elements, not {expected.size}"
        close = np.isclose(found, expected.ravel(), program.tolerance, program.tolerance)
        if not close.all():
            at = int(close.argmin())
            return "wrong", f"{name}[{at}] is {found[at]}, not {expected.ravel()[at]}"
    return "match", ""


def cover(program: Program, device: str, every: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        trace = program.make_log(folder)
        if trace.suffix != ".irdb":
            log, trace = trace, folder / "trace.irdb"
            irscope("ingest", log, "-o", trace)
        options = [*argument_options(program, folder), *program.options, f"--device={device}"]
        distinct = list(distinct_stages(program, trace))
        runnable = [stage for stage, can_run in distinct if can_run]
        counts.update(distinct=len(distinct), never=len(distinct) - len(runnable))

        def replay(stage: dict[str, Any]) -> str:
            outputs = folder / f"stage{stage['index']}"
            report = irscope("replay", trace, stage["index"], *options, "--json", "-o", outputs)
            outcome, reason = judge(program, json.loads(report), outputs)
            if outcome != "match":
                print(f"  stage {stage['index']} {stage['pass']}: {outcome}: {reason}", flush=True)
            return outcome

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            outcomes = list(pool.map(replay, runnable[::-every][::-1]))
        counts.update(outcomes, replayed=len(outcomes))
    return counts


def all_programs() -> Iterator[Program]:
    for path in sorted(Path(__file__).with_name("producers").glob("*.py")):
        try:
            yield from importlib.import_module(f"producers.{path.stem}").programs()
        except Skipped as why:
            print(f"{path.stem}: skipped: {why}")


def print_table(results: dict[str, list[Counter[str]]]) -> None:
    columns = ("distinct", "never", "replayed", *OUTCOMES)
    print("\n| Producer | Programs | " + " | ".join(map(str.title, columns)) + " | Share |")
    print("|---" * (len(columns) + 3) + "|")
    for producer, programs in results.items():
        counts = sum(programs, Counter[str]())
        share = f"{100 * counts['match'] // max(counts['replayed'], 1)}%"
        cells = [producer, len(programs), *(counts[column] for column in columns), share]
        print("| " + " | ".join(map(str, cells)) + " |")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/replay-coverage", description=__doc__)
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="only these producers or programs, as in '*-90'"
    )
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth stage")
    arguments = parser.parse_args()
    os.environ.setdefault("IREE_OPT", str(PRODUCERS / "iree-opt"))

    results: dict[str, list[Counter[str]]] = {}
    for program in all_programs():
        names = (program.producer, program.name)
        if not any(fnmatch(name, each) for name in names for each in arguments.names or ["*"]):
            continue
        print(f"{program.producer}: {program.name}", flush=True)
        try:
            counts = cover(program, arguments.device, arguments.every)
        except Skipped as why:
            print(f"  skipped: {why}")
            continue
        print(f"  {counts['match']} of {counts['replayed']} match", flush=True)
        results.setdefault(program.producer, []).append(counts)
    print_table(results)
    ran = [counts for programs in results.values() for counts in programs]
    if not ran:
        return 77
    return 0 if not any(c["wrong"] or c["failed"] or not c["replayed"] for c in ran) else 1


if __name__ == "__main__":
    sys.exit(main())

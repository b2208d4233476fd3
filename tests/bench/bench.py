"""Measures each target beside its baseline in the same run, and prints a Markdown table."""

import argparse
import os
from pathlib import Path

import bisection
import emulator
import growth
import logs
import operation
import record
from measure import ROOT


def main() -> None:
    work = ROOT / "build/bench"
    parts = {
        "logs": lambda: logs.rows(work, options.log),
        "scale": lambda: logs.scale_rows(work, options.log),
        "diff": lambda: logs.diff_rows(work),
        "growth": lambda: growth.rows(work, options.shape, options.command),
        "record": lambda: record.rows(work),
        "emulator": lambda: emulator.rows(work),
        "bisect": lambda: bisection.rows(work),
        "operation": lambda: operation.rows(work),
    }
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("log", nargs="*", type=Path, help="further logs, plain or .zst")
    parser.add_argument("--only", action="append", choices=parts, help="measure just this part")
    parser.add_argument("--shape", default=".*", help="for growth: a pattern for a shape's whole name")
    parser.add_argument("--command", default="", help="for growth: a pattern for how a command starts")
    options = parser.parse_args()

    work.mkdir(parents=True, exist_ok=True)
    os.environ["XDG_CACHE_HOME"] = str(work / "cache")
    print("| Measure | Input | irscope | Baseline | Ratio | Target | Met |\n" + "|---" * 7 + "|")
    for part in options.only or parts:
        for row in parts[part]():
            ratio = "" if row.ratio is None else f"{row.ratio:.2f}"
            cells = [row.measure, row.subject, row.figure, row.baseline, ratio, row.target]
            print("|", " | ".join(cells), "| yes |" if row.met else "| **no** |", flush=True)


main()

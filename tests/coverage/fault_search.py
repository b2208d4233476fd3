"""Scores bisections of logs in which a known stage holds a fault."""

import argparse
from collections.abc import Iterable
from pathlib import Path

from sweep_model import Case, Finding, Made, Report, has_answer, summary_of, sweep

# Only the first counts as found. A `range` holds the stage among others.
OUTCOMES = ("found", "range", "permitted", "wrong-stage", "missed", "error")


def judge(folder: Path, made: Made, report: Report) -> Finding:
    detail = f"stage {made.stage}, {made.fault}"
    if not has_answer(report):
        outcome = "error"
    elif report["outcome"] != "culprit":
        outcome = "missed"
    elif not report["first"] <= made.stage <= report["last"]:
        outcome = "wrong-stage"
    elif report["culprit"].get("permitted") is not None:
        outcome = "permitted"
    elif report["first"] != report["last"]:
        outcome = "range"
    else:
        return "found", detail
    return outcome, f"{detail} | {summary_of(report)}"


def search(options: argparse.Namespace, cases: Iterable[Case], least_share: float) -> int:
    """Gives the exit status: 1 where too few are found, and 77 where all are skipped."""
    total = sweep(options, cases, judge, OUTCOMES)
    if not total:
        return 77
    if options.make_only:
        return 0
    share = total["found"] / total.total()
    print(f"{total['found']} of {total.total()} found: {share:.1%}")
    return 0 if share >= least_share else 1

"""Checks that bisect, with no options, blames no pass of a sound compile."""

import sys
from pathlib import Path

from sound import csmith, integration, iree, samples, triton
from sweep_model import Finding, Made, Report, has_answer, parser_for, summary_of, sweep

# Worst first. `changed` is a culprit that a native run bears out.
OUTCOMES = ("culprit", "error", "changed", "permitted", "inconclusive", "partial", "agree")


def judge(folder: Path, made: Made, report: Report) -> Finding:
    outcome = report["outcome"] if has_answer(report) else "error"
    if outcome == "culprit" and report["culprit"].get("permitted") is not None:
        outcome = "permitted"
    elif outcome == "culprit" and integration.changes_natively(folder, made):
        outcome = "changed"
    return outcome, "" if outcome == "agree" else summary_of(report)


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--csmith", type=int, default=80, metavar="N", help="Csmith programs")
    parser.add_argument("--mlir-tests", type=Path, help="mlir/test/Integration of LLVM 22")
    options = parser.parse_args()
    cases = [
        *csmith.cases(options.seed, options.csmith),
        *triton.cases(),
        *iree.cases(),
        *samples.cases(),
        *integration.cases(options.mlir_tests),
    ]
    total = sweep(options, cases, judge, OUTCOMES)
    if not total:
        return 77
    return 1 if total["culprit"] else 0


if __name__ == "__main__":
    sys.exit(main())

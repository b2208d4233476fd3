"""Plants a fault in one operation that a real pass wrote, and checks that bisect names that one."""

import argparse
import json
import math
import sys
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from operation.compilers import PRODUCERS, SETS
from operation.dataflow import code_of
from operation.faults import KINDS
from operation.planting import Request, plant
from sweep_model import Case, Finding, Made, Report, must, parser_for, summary_of, sweep

OUTCOMES = ("exact", "among-three", "missed", "none")
LEAST_EXACT, LEAST_AMONG_THREE = 0.8, 0.95
CASES_OF_A_PRODUCER = {"tuning": 20, "held-out": 30}


def cases(options: argparse.Namespace) -> Iterator[Case]:
    """The kinds take turns. Each begins at another program, and goes on to the next if need be."""
    count = CASES_OF_A_PRODUCER[options.set]
    turn_count = math.ceil(count / len(KINDS))
    for offset, producer in enumerate(PRODUCERS):
        programs = SETS[options.set][producer]
        for number in range(count):
            turn, place = divmod(number, len(KINDS))
            kind = KINDS[(place + 2 * offset) % len(KINDS)]
            first = (turn + place * (len(programs) // 2)) % len(programs)
            name = f"{options.set}-{producer}-{kind}-{turn}"
            order = programs[first:] + programs[:first]
            request = Request(producer, order, kind, turn, turn_count, f"{options.seed} {name}")
            yield Case(name, partial(plant, options.irscope, request))


class Judge:
    def __init__(self, irscope: Path) -> None:
        self.irscope = irscope
        # For each answer that was sure, whether it was right.
        self.sure: list[bool] = []
        self.not_counted: list[str] = []

    def __call__(self, folder: Path, made: Made, report: Report) -> Finding:
        planted = json.loads((folder / "planted.json").read_text())
        self.not_counted += [each["reason"] for each in planted["notCounted"]]
        where = f"{planted['program']}, {planted['pass']}, {planted['edit']}"
        operation = (report.get("culprit") or {}).get("operation")
        named = []
        if operation and report["last"] == made.stage:
            named = [operation["line"], *(each["line"] for each in operation["candidates"][1:3])]
            is_exact = named[0] == planted["line"]
            if operation["sure"]:
                self.sure.append(is_exact)
                where += ", sure"
            if is_exact:
                return "exact", where

        rows = [("was", "", planted["old"]), ("planted", planted["line"], planted["new"])]
        if named:
            shown = must(self.irscope, "show", folder / made.log, made.stage).stdout.split("\n")
            text = dict(enumerate(shown, 1))
            rows += [("named", line, text.get(line, "(no such line)")) for line in named]
        else:
            rows.append(("bisect", "", summary_of(report)))
        lines = (f"    {a:8}{b:>5}  {code_of(c).strip()[:200]}" for a, b, c in rows)
        outcome = "among-three" if planted["line"] in named else "missed" if named else "none"
        return outcome, "\n".join((where, *lines))


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--set", choices=SETS, default="held-out", help="whose programs to use")
    options = parser.parse_args()
    judge = Judge(options.irscope)
    total = sweep(options, cases(options), judge, OUTCOMES)
    if not total:
        return 77
    if options.make_only:
        return 0

    reasons = ", ".join(f"{n} {reason}" for reason, n in Counter(judge.not_counted).most_common())
    print(f"{len(judge.not_counted)} other mutants were not counted: {reasons}".rstrip(": "))
    print(f"{sum(judge.sure)} of {len(judge.sure)} sure answers were right")
    count, exact, among = total.total(), total["exact"], total["exact"] + total["among-three"]
    print(f"{exact} of {count} named exactly: {exact / count:.1%}")
    print(f"{among} of {count} among the first three: {among / count:.1%}")
    return 0 if exact / count >= LEAST_EXACT and among / count >= LEAST_AMONG_THREE else 1


if __name__ == "__main__":
    sys.exit(main())

"""Holds irscope's verdicts to the compilers' own Before and After text. See docs/internals/verdict-rules.md."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from compiles import Logged, compiles_of, log_of

HERE = Path(__file__).resolve().parent
COLUMNS = (
    "runs",
    "false no-op",
    "no-op with a caveat",
    "false change",
    "change with a caveat",
    "unknown",
)


def stages_of(irscope: str, log: bytes, scratch: Path) -> list[dict]:
    trace = str(scratch / "trace.irdb")
    subprocess.run([irscope, "ingest", "-", "-o", trace], input=log, check=True, capture_output=True)
    listed = subprocess.run([irscope, "passes", trace, "--json"], check=True, capture_output=True)
    return json.loads(listed.stdout)["stages"]


def fault_of(stage: dict, changed: bool) -> str | None:
    if stage["verdict"] == "unknown":
        return "unknown"
    if stage["verdict"] == "changed":
        return None if changed else "change with a caveat" if stage["reason"] else "false change"
    if not changed:
        return None
    # A loop's verdict leaves out the code around it, and a wrapper's its children. Each says so.
    is_partial = (stage["operation"] == "loop" or stage["wrapper"]) and stage["reason"]
    return "no-op with a caveat" if is_partial else "false no-op"


def judge(name: str, stages: list[dict], logged: Logged, verbose: bool) -> Counter[str]:
    if len(stages) != len(logged.changes):
        sys.exit(f"{name}: {len(stages)} stages for {len(logged.changes)} runs")
    tally = Counter(runs=len(stages))
    tally["unit alone"] = 0 if logged.sees_all else len(stages)
    tally["extra compilations"] = max(stage["compilation"] for stage in stages) - 1
    for stage, changed in zip(stages, logged.changes):
        if fault := fault_of(stage, changed):
            tally[fault] += 1
            if verbose or fault == "false no-op":
                where = f"stage {stage['index']}, {stage['pass']} on {stage['symbol']}"
                print(f"{name}: {where}: {fault}: {stage['reason']}")
    return tally


def print_table(tallies: dict[str, Counter[str]]) -> None:
    print("| Programs | " + " | ".join(COLUMNS) + " |")
    for group, tally in tallies.items():
        counts = " | ".join(f"{tally[column]:,}" for column in COLUMNS)
        print(f"| {group} | {counts} ({tally['unknown'] / tally['runs']:.1%}) |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", type=Path, help="the default is all in programs/")
    parser.add_argument("--irscope", default=str(HERE.parents[1] / "build/bin/irscope"))
    parser.add_argument("--dumps", choices=("after", "before"), default="after")
    parser.add_argument("--max-unknown", type=float, default=2, help="in percent of all runs")
    parser.add_argument("--verbose", action="store_true", help="list each verdict that is not right")
    options = parser.parse_args()

    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    with tempfile.TemporaryDirectory() as folder:
        for program in options.programs or sorted((HERE / "programs").iterdir()):
            for each in compiles_of(program, Path(folder)):
                if not shutil.which(each.command[0]):
                    print(f"{each.name}: skipped, for want of {each.command[0]}")
                    continue
                logged = log_of(each, options.dumps)
                stages = stages_of(options.irscope, logged.log, Path(folder))
                tallies[each.group] += judge(each.name, stages, logged, options.verbose)
    total = sum(tallies.values(), Counter[str]())
    print_table({**tallies, "All": total})
    print(f"Runs checked against their unit's text alone: {total['unit alone']:,}")
    print(f"Compiles read as several: {total['extra compilations']}")
    is_sure_enough = 100 * total["unknown"] <= options.max_unknown * total["runs"]
    return int(total["false no-op"] + total["extra compilations"] > 0 or not is_sure_enough)


if __name__ == "__main__":
    sys.exit(main())

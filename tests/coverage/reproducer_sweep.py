"""Exports a reproducer for each distinct pass of some IREE logs, and runs it in iree-opt."""

import argparse
import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from coverage_model import ROOT, Skipped
from sweep_model import Finding, Report, ask, must, print_table, producer, run

OUTCOMES = ("same", "warned", "unnamed", "refused", "differs", "fails")
HEADER = re.compile(r"^// -----// IR Dump .*\n", re.MULTILINE)
ERROR = re.compile(r"error: (.*)")


def sampled(stages: list[Report], seen: set[tuple[object, ...]]) -> Iterator[Report]:
    """One run of each pass on each kind of unit within each wrapper, and every failure."""
    # A run that did nothing says less.
    for stage in sorted(stages, key=lambda each: each["verdict"] == "no-op"):
        wrapper = stages[stage["parent"] - 1]["argument"] if stage["parent"] else None
        kind = (stage["argument"], stage["operation"], wrapper)
        if stage["failed"] or kind not in seen:
            seen.add(kind)
            yield stage


def first_error(text: str) -> str:
    found = ERROR.search(text)
    return found[1] if found else ""


def check(irscope: Path, opt: Path, trace: Path, stage: Report) -> Finding:
    number = stage["index"]
    reproducer = ask(irscope, "export", trace, "--reproducer", number)
    if "text" not in reproducer:
        return "refused", str(reproducer.get("reason") or reproducer.get("message"))
    dumping = ("--mlir-print-ir-after-all", "--mlir-disable-threading", "-o", os.devnull)
    ran = run(opt, *reproducer["command"][1:], *dumping, text=reproducer["text"])
    error = first_error(ran.stderr)
    if "does not refer to a registered pass" in error:
        return "unnamed", ""

    if stage["failed"]:
        logged = ask(irscope, "explain", trace)["diagnostics"]
        is_same = any(each["message"].partition("\n")[0] == error for each in logged)
    else:
        dumps = [dump.split() for dump in HEADER.split(ran.stderr)[1:]]
        wanted = must(irscope, "show", trace, number).stdout.split()
        # Remarks follow a dump.
        is_same = ran.returncode == 0 and any(dump[: len(wanted)] == wanted for dump in dumps)
    if is_same:
        return "same", ""
    if reproducer["warnings"]:
        return "warned", reproducer["warnings"][-1]
    return ("differs", "") if ran.returncode == 0 else ("fails", error or ran.stderr[:200])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", nargs="*", type=Path, help="logs or traces; else one is made")
    parser.add_argument("--irscope", type=Path, default=ROOT / "build/bin/irscope")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only each Nth pass")
    options = parser.parse_args()
    try:
        opt = Path(os.environ.get("IREE_OPT") or producer("iree-opt"))
    except Skipped as why:
        print(why)
        return 77

    rows: dict[str, Counter[str]] = {}
    seen: set[tuple[object, ...]] = set()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        if not options.logs:
            must(ROOT / "sample_dumps/remake-iree", scratch, "layers")
        for log in options.logs or [Path(scratch, "layers.log")]:
            stages = ask(options.irscope, "passes", log)["stages"]
            counts = rows.setdefault(log.name, Counter())
            for stage in list(sampled(stages, seen))[:: options.every]:
                outcome, detail = check(options.irscope, opt, log, stage)
                counts[outcome] += 1
                if outcome != "same":
                    place = f"{log.name} {stage['index']} {stage['argument']}"
                    print(f"{outcome:9}{place}  {detail:.200}".rstrip(), flush=True)
    total = sum(rows.values(), Counter[str]())
    print_table(rows | {"all": total}, OUTCOMES)
    return 1 if total["differs"] or total["fails"] or not total["same"] else 0


if __name__ == "__main__":
    sys.exit(main())

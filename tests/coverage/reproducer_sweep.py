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

OUTCOMES = ("same", "warned", "refused", "differs", "fails")
HEADER = re.compile(r"^// -----// IR Dump .*\n", re.MULTILINE)
ALIAS = re.compile(r"^[#!]\w+ = |^\{-#", re.MULTILINE)
# The loop around a pass counts its rounds on the module, and prints no dump before the first.
ROUND = re.compile(r"iree\.fixedpoint\.(iteration = \d+ : index|modified)(, )?")
ERROR = re.compile(r"error: (.*)")


def sampled(stages: list[Report], seen: set[tuple[object, ...]]) -> Iterator[Report]:
    """One run of each pass on each kind of unit, in and out of a wrapper, and every failure."""
    # A run that did nothing says less.
    for stage in sorted(stages, key=lambda each: each["verdict"] != "changed"):
        kind = (stage["argument"], stage["operation"], bool(stage["parent"]))
        if stage["failed"] or kind not in seen:
            seen.add(kind)
            yield stage


def plain(dump: str) -> str:
    text = ROUND.sub("", dump).replace(", }", "}").replace("attributes {}", "")
    return " ".join(text.split())


def first_error(text: str) -> str:
    found = ERROR.search(text)
    return found[1] if found else ""


def check(irscope: Path, opt: Path, trace: Path, stage: Report) -> Finding:
    number = stage["index"]
    reproducer = ask(irscope, "export", trace, "--reproducer", number)
    if "text" not in reproducer:
        return "refused", str(reproducer.get("reason") or reproducer.get("message"))
    wanted = must(irscope, "show", trace, number).stdout
    dumping = [f"--mlir-print-ir-after={stage['argument']}", "--mlir-disable-threading"]
    # The modules of a nested compile are printed without aliases.
    dumping += ["-o", os.devnull] + ([] if ALIAS.search(wanted) else ["--mlir-print-local-scope"])
    ran = run(opt, *reproducer["command"][1:], *dumping, text=reproducer["text"])
    error = first_error(ran.stderr)

    if stage["failed"]:
        logged = ask(irscope, "explain", trace)["diagnostics"]
        is_same = any(each["message"].partition("\n")[0] == error for each in logged)
    else:
        dumps = map(plain, HEADER.split(ran.stderr)[1:])
        # Remarks may follow a dump.
        is_same = ran.returncode == 0 and any(dump.startswith(plain(wanted)) for dump in dumps)
    if is_same:
        return "same", ""
    complaint = (error or ran.stderr.partition("\n")[0] or "it crashes") if ran.returncode else ""
    if reproducer["warnings"]:
        return "warned", f"{reproducer['warnings'][-1]:.80}; {complaint or 'it runs'}"
    return ("fails", complaint) if complaint else ("differs", "")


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

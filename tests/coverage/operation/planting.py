"""Plants one fault among the lines that a real pass wrote, and keeps it if bisect blames that pass."""

import json
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from itertools import islice
from pathlib import Path
from zlib import crc32

from coverage_model import Skipped
from mutation.operators import Mutation
from operation.compilers import PRODUCERS, Program, Stage
from operation.dataflow import NAME, Dump, code_of
from operation.faults import Fault, faults_in
from sweep_model import Made, Report, ask, must

# A pass that writes fewer lines leaves little to search.
LEAST_LINES = 6
ATTEMPTS, ATTEMPTS_IN_A_PASS = 48, 4
# Of all the programs. Each time, two passes of each are drawn.
ROUNDS = 4
HANG_SECONDS = 5


@dataclass(frozen=True)
class Site:
    stage: Stage
    written_count: int
    faults: list[Fault]


def shapes_of(text: str) -> list[str]:
    """The lines, but for what a printer may change: names, aliases, locations and indentation."""
    aliases = dict(re.findall(r"^(#(?!loc)\w+) = (.*)", text, re.MULTILINE))
    shapes = []
    for line in text.split("\n"):
        shape = "" if line.startswith(("#", "!", ";")) else code_of(line).strip()
        for _ in range(3):
            shape = re.sub(r"#\w+", lambda alias: aliases.get(alias[0], alias[0]), shape)
        shapes.append(re.sub(rf"{NAME}|\^bb\d+|!\d+", "%", shape))
    return shapes


def written_by(stage: Stage) -> set[int]:
    """The indexes of the lines that the pass added or rewrote."""
    after = shapes_of(stage.after)
    edits = SequenceMatcher(None, shapes_of(stage.before), after, autojunk=False).get_opcodes()
    spans = (range(start, end) for tag, _, _, start, end in edits if tag != "equal")
    return {index for span in spans for index in span if after[index].strip("}")}


@cache
def sites_of(program: Program) -> list[Site]:
    sites = []
    for stage in program.compile():
        if len(written := written_by(stage)) >= LEAST_LINES:
            faults = faults_in(Dump(stage.after, stage.is_llvm), written)
            sites.append(Site(stage, len(written), list(faults)))
    return sites


@dataclass(frozen=True)
class Request:
    producer: str
    # In the order in which to try them.
    programs: Sequence[Program]
    kind: str
    # The cases of one kind each draw from a share of the faults, so that none repeats another.
    share: int
    share_count: int
    seed: str

    def admits(self, fault: Fault) -> bool:
        text = code_of(fault.mutation.new).encode()
        return fault.kind == self.kind and crc32(text) % self.share_count == self.share


def mutants(request: Request) -> Iterator[tuple[Program, Site, Mutation]]:
    """Draws a pass, then a sort of edit and then a line, so that no sort crowds out the others."""
    choices = random.Random(request.seed)
    for program in [*request.programs] * ROUNDS:
        fitting = [site for site in sites_of(program) if any(map(request.admits, site.faults))]
        for site in choices.sample(fitting, min(2, len(fitting))):
            left = [each.mutation for each in site.faults if request.admits(each)]
            for _ in range(min(ATTEMPTS_IN_A_PASS, len(left))):
                edit = choices.choice(sorted({each.kind for each in left}))
                mutation = choices.choice([each for each in left if each.kind == edit])
                left.remove(mutation)
                yield program, site, mutation


def why_not_counted(report: Report, stage: Stage, kind: str) -> str | None:
    if report.get("outcome") != "culprit":
        statuses = {each["index"]: each["status"] for each in report.get("stages", [])}
        return "same results" if statuses.get(stage.number) == "ok" else "does not run"
    culprit = report["culprit"]
    if report["last"] != stage.number or culprit["permitted"]:
        return "not blamed"
    if culprit["status"] == "timeout":
        return "hangs"
    outputs = (culprit["comparison"] or {}).get("outputs", [])
    if kind == "store" and not any(each["unwritten"] for each in outputs):
        return "loses no store"
    return None


def shown_line(irscope: Path, log: Path, stage: Stage, mutation: Mutation) -> int:
    """`show` may print less than the dump. The line is found as the Nth with its text."""
    earlier = stage.after.split("\n")[: mutation.line_index]
    shown = must(irscope, "show", log, stage.number).stdout.split("\n")
    numbers = [number for number, line in enumerate(shown, 1) if line == mutation.new]
    return numbers[earlier.count(mutation.new)]


def plant(irscope: Path, request: Request, folder: Path) -> Made:
    producer, kind = request.producer, request.kind
    log = folder / "compile.log"
    not_counted = []
    for program, site, mutation in islice(mutants(request), ATTEMPTS):
        stage = site.stage
        log.write_text(stage.log_start + mutation.applied_to(stage.after))
        options = [*stage.options, *program.arguments, "--search-time", "0", "--device", "cpu"]
        report = ask(irscope, "bisect", log, *options, "--timeout", HANG_SECONDS)
        fault = f"{program.name}, {stage.pass_name}, {mutation}"
        if reason := why_not_counted(report, stage, kind):
            not_counted.append({"reason": reason, "fault": fault})
            continue
        planted = {
            "producer": PRODUCERS[producer],
            "program": program.name,
            "pass": stage.pass_name,
            "linesWritten": site.written_count,
            "kind": kind,
            "edit": mutation.kind,
            "stage": stage.number,
            "line": shown_line(irscope, log, stage, mutation),
            "old": mutation.old.strip(),
            "new": mutation.new.strip(),
            "status": report["culprit"]["status"],
            "notCounted": not_counted,
        }
        (folder / "planted.json").write_text(json.dumps(planted, indent=1))
        groups = [f"producer: {PRODUCERS[producer]}", f"kind: {kind}"]
        return Made(log.name, None, stage.number, fault, groups, options)
    reasons = ", ".join(sorted({each["reason"] for each in not_counted}))
    raise Skipped(f"none of {len(not_counted)} mutants counts: {reasons}")

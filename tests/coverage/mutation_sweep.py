"""Mutates one operation in one stage of a compile, and checks that bisect names that stage."""

import random
import re
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from coverage_model import Skipped
from fault_search import search
from mutation.languages import Language, Llvm, Mlir, Program
from mutation.native import Oracle
from mutation.operators import KINDS, mutations_of
from sweep_model import Case, Made, parser_for

LEAST_SHARE = 0.9
PASSES_BEFORE, PASSES_AFTER = 1, 3
ATTEMPTS = 30


def make(
    oracle: Oracle, language: Language, program: Program, turn: int, seed: int, folder: Path
) -> Made:
    """Edits the dump of one real pass, and runs the next passes on the edit."""
    choices = random.Random(f"{seed} {language.name} {program.name} {turn}")
    source = language.first_form(program)
    # The mutants of one program begin their search at different kinds.
    kinds = random.Random(f"{seed} {program.name}").sample(KINDS, len(KINDS))
    for attempt in range(ATTEMPTS):
        count = choices.randint(PASSES_BEFORE + 1, len(language.pipeline) - PASSES_AFTER)
        before = language.compile(source, language.pipeline[:count])
        if before is None:
            raise RuntimeError(f"{program.name} does not compile")
        headers = list(re.finditer(language.header, before.log, re.MULTILINE))
        earlier, dump = before.log[: headers[-1].end()], before.log[headers[-1].end() :]

        mutations = mutations_of(dump, language.rules, choices)
        present = [kind for kind in kinds if any(each.kind == kind for each in mutations)]
        if not present:
            continue
        kind = present[(turn + attempt // 2) % len(present)]
        mutation = next(each for each in mutations if each.kind == kind)
        mutated = mutation.applied_to(dump)
        after = language.compile(mutated, language.pipeline[count : count + PASSES_AFTER])
        # The last stage decides, since a fault that later passes remove is no miscompile.
        if after and (shown := oracle.difference(language, program, after.output, folder)):
            (folder / "compile.log").write_text(earlier + mutated + after.log)
            (folder / f"input{language.suffix}").write_text(source)
            groups = [language.title, f"{language.title}, {kind}"]
            fault = f"{mutation}, {shown}"
            return Made("compile.log", f"input{language.suffix}", len(headers), fault, groups)
    raise Skipped(f"none of {ATTEMPTS} mutants changes behaviour")


def cases(oracle: Oracle, seed: int, count: int) -> Iterator[Case]:
    languages: tuple[Language, ...] = (Llvm(), Mlir())
    for language in languages:
        programs = language.programs()
        for number in range(count // len(languages)):
            turn, index = divmod(number, len(programs))
            name = f"{language.name}-{programs[index].name}-{turn}"
            yield Case(name, partial(make, oracle, language, programs[index], turn, seed))


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--mutants", type=int, default=240, metavar="N")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        return search(
            options, cases(Oracle(Path(folder)), options.seed, options.mutants), LEAST_SHARE
        )


if __name__ == "__main__":
    sys.exit(main())

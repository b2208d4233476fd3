"""Decides without irscope whether a mutant changes behaviour, by running it beside the original."""

import re
from pathlib import Path
from threading import Lock

from mutation.languages import HERE, Language, Program
from sweep_model import must

INPUTS = 10000


def caller_of(program: Program) -> str:
    """The function `call` that oracle.c needs. MLIR's C interface passes descriptors by address."""
    types = [each.c_type.replace("descriptor", "void *") for each in program.arguments]
    values = [
        f"arguments[{index}]"
        if each.c_type == "descriptor"
        else f"*({each.c_type} *)arguments[{index}]"
        for index, each in enumerate(program.arguments)
    ]
    returned = program.result.c_type
    if returned == "descriptor":
        returned, types, values = "void", ["void *", *types], ["result", *values]
    store = "" if returned == "void" else f"*({returned} *)result = "
    call = f"(({returned} (*)({', '.join(types)}))function)({', '.join(values)})"
    return f"#include <stdint.h>\nvoid call(void *function, void **arguments, void *result) {{ {store}{call}; }}\n"


class Oracle:
    """Keeps its program and the originals in `folder`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.building = Lock()

    def build(self, language: Language, program: Program) -> tuple[Path, Path]:
        oracle = self.folder / "oracle"
        original = self.folder / f"{language.name}-{program.name}.so"
        with self.building:
            if not oracle.exists():
                must("clang-22", "-O2", HERE / "oracle.c", "-lm", "-o", oracle)
            if not original.exists():
                caller = original.with_suffix(".c")
                caller.write_text(caller_of(program))
                language.link_original(program, caller, original)
        return oracle, original

    def difference(
        self, language: Language, program: Program, text: str, folder: Path
    ) -> str | None:
        """Describes an input that shows it, where `text` does not do what `program` does."""
        oracle, original = self.build(language, program)
        mutant = folder / "mutant.so"
        language.link_mutant(text, mutant)
        values = [each.spelling for each in (program.result, *program.arguments)]
        constants = sorted({f"={number}" for number in re.findall(r"(?<= )-?\d+\b", text)})
        said = must(oracle, original, mutant, program.symbol, INPUTS, *values, *constants).stdout
        mutant.unlink()
        return None if said.startswith("same") else said.strip()

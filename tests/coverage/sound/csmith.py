"""Small random C programs, which Csmith keeps free of undefined behaviour."""

import random
import re
import shutil
import subprocess
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from coverage_model import Skipped
from sweep_model import Case, Made, must, run

SMALL = (
    "--no-argc",
    "--concise",
    "--max-funcs", "3",
    "--max-block-depth", "3",
    "--max-block-size", "3",
    "--max-expr-complexity", "5",
    "--max-array-dim", "2",
    "--max-array-len-per-dim", "4",
    "--max-struct-fields", "4",
)  # fmt: skip
CLANG = ("clang-22", "-w", "-I/usr/include/csmith")
# Below this many bytes of source, a program does next to nothing.
LEAST_BYTES, MOST_BYTES = 4000, 12000
NATIVE_SECONDS = 0.5

# Csmith's own CRC is inlined for each global, and would be most of every log and every run.
PRELUDE = """\
#include <float.h>
#include <math.h>
#include "random_inc.h"
static uint32_t crc32_context;
#define crc32_gentab()
#define transparent_crc(value, name, prints) \\
  (crc32_context = crc32_context * 31 + (uint32_t)((uint64_t)(value) % 4294967291U))
"""


def with_arguments(program: str, choices: random.Random) -> str | None:
    """Turns `main` into a function whose arguments set some of the program's globals."""
    scalars = re.findall(r"^static (u?int\d+_t) (g_\d+) = ", program, re.MULTILINE)
    if not scalars:
        return None
    chosen = choices.sample(scalars, min(len(scalars), 4))
    parameters = ", ".join(f"{kind} new_{name}" for kind, name in chosen)
    stores = " ".join(f"{name} = new_{name};" for _, name in chosen)
    return program.replace("int main (void)\n{", f"int entry ({parameters})\n{{\n    {stores}")


def ends_natively(program: str, folder: str) -> bool:
    must(*CLANG, "-xc", "-", "-o", "program", text=program, cwd=folder)
    try:
        return run(f"{folder}/program", timeout=NATIVE_SECONDS).returncode == 0
    except subprocess.TimeoutExpired:
        return False


@cache
def generate(seed: int, number: int, takes_arguments: bool) -> str:
    if not shutil.which("csmith"):
        raise Skipped("csmith is not installed; scripts/setup installs it")
    choices = random.Random(f"{seed} {number}")
    # Csmith leaves a file where it runs.
    with TemporaryDirectory() as folder:
        while True:
            program = must("csmith", *SMALL, "--seed", choices.getrandbits(31), cwd=folder).stdout
            if not LEAST_BYTES <= len(program) <= MOST_BYTES:
                continue
            program = program.replace('#include "csmith.h"\n', PRELUDE)
            wanted = with_arguments(program, choices) if takes_arguments else program
            if wanted and ends_natively(program, folder):
                return wanted


def make(seed: int, number: int, level: str, folder: Path) -> Made:
    """Programs take turns at having arguments, and at the two forms of log."""
    takes_arguments = number % 2 == 1
    (folder / "program.c").write_text(generate(seed, number, takes_arguments))
    dumps = ["-print-after-all"] if number % 4 < 2 else ["-print-changed", "-print-module-scope"]
    flags = [word for flag in dumps for word in ("-mllvm", flag)]
    compiled = must(*CLANG, f"-{level}", "-S", "-emit-llvm", "program.c", *flags, cwd=folder)
    (folder / "compile.log").write_text(compiled.stderr)
    return Made("compile.log", groups=["Csmith, with arguments" if takes_arguments else "Csmith"])


def cases(seed: int, count: int) -> Iterator[Case]:
    for number in range(count):
        for level in ("O2", "O3"):
            yield Case(f"csmith-{number:03}-{level}", partial(make, seed, number, level))

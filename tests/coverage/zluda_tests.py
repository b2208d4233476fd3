"""Reads the inputs and expected outputs that ZLUDA's `mod.rs` gives for its PTX tests."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from coverage_model import Array

FOLDER = "ptx/src/test/spirv_run"
CALL = re.compile(r"^test_ptx(\w*)!\(\s*(\w+),\s*(\[.*?\]),?\s*\);", re.MULTILINE | re.DOTALL)
TYPE = r"[iu](?:8|16|32|64)|f(?:16|32|64)"
# `f32` is two more digits to a hexadecimal number.
LITERAL = re.compile(rf"(-?0x[0-9a-f_]+|-?0b[01_]+|-?[\d_.]+(?:e-?\d+)?)({TYPE})?", re.IGNORECASE)
MEMBER = re.compile(rf"(?:\w+::)?({TYPE})::(?:consts::)?(\w+)(?:\((.*?)\))?(\.to_bits\(\))?")
CONSTANTS = {"NAN": math.nan, "INFINITY": math.inf, "NEG_INFINITY": -math.inf, "PI": math.pi}
LIMITS = {"MIN": "min", "MAX": "max", "max_value": "max"}


@dataclass(frozen=True)
class PtxTest:
    """One block runs the kernel `name`, on the input if there is one and a zeroed output."""

    name: str
    file: Path
    threads: int
    input: Array | None
    expected: Array

    def parameter_count(self) -> int:
        """The output is the last. A kernel may declare an input that its test does not give."""
        after_name = re.split(rf"\.entry\s+{self.name}\s*\(", self.file.read_text())[1]
        return after_name.partition(")")[0].count(".param")


def dtype_of(rust_type: str) -> np.dtype[Any]:
    return np.dtype(f"{rust_type[0]}{int(rust_type[1:]) // 8}")


def value_of(text: str) -> tuple[Any, str | None]:
    """The value of a Rust expression, and its type if it names one."""
    if "/" in text:
        (dividend, kind), (divisor, _) = (value_of(side.strip()) for side in text.split("/"))
        return dividend / divisor, kind
    if literal := LITERAL.fullmatch(text):
        digits = literal[1].replace("_", "")
        return float(digits) if "." in digits else int(digits, 0), literal[2]
    member = MEMBER.fullmatch(text)
    if not member:
        raise ValueError(f"cannot read the Rust expression `{text}`")
    kind, name, argument, to_bits = member.groups()
    bits = f"u{kind[1:]}"
    if name in LIMITS:
        value = getattr(np.iinfo(dtype_of(kind)), LIMITS[name])
    elif name == "from_bits":
        value = np.array(value_of(argument)[0], dtype_of(bits)).view(dtype_of(kind))
    else:
        value = value_of(argument)[0] if name.startswith("from_f") else CONSTANTS[name]
    typed = np.array(value, dtype_of(kind))
    return (typed.view(dtype_of(bits)), bits) if to_bits else (typed, kind)


def array_of(text: str) -> Array:
    values, kinds = zip(*(value_of(each.strip()) for each in text.split(",") if each.strip()))
    unsuffixed = "f64" if isinstance(values[0], float) else "i32"
    return np.array(values, dtype_of(next(filter(None, kinds), unsuffixed)))


def tests_in(checkout: Path) -> list[PtxTest]:
    """Leaves out those that ZLUDA only compiles."""
    folder = checkout / FOLDER
    tests = []
    for macro, name, lists in CALL.findall(re.sub(r"//.*", "", (folder / "mod.rs").read_text())):
        *given, expected = (array_of(each) for each in re.findall(r"\[(.*?)\]", lists, re.DOTALL))
        threads = 64 if macro == "_warp" else 1
        file = folder / f"{name}.ptx"
        tests.append(PtxTest(name, file, threads, given[0] if given else None, expected))
    return tests

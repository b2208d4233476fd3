"""Keeps Triton's lowering from folding constants and deleting unused values, for a tapped compile.

A mutant can change only what reaches LLVM IR. InstrumentedKernel.cpp takes the barriers out again.
"""

import re
from collections import defaultdict
from typing import Any

from add_checks import Code, Type
from stage_text import VALUE, Stage

SCALAR = re.compile(r"[if]\d+|bf16|!tt\.ptr<\w+>|!llvm\.ptr(?:<\d>)?")
# In a lowered stage, these may need to see that an operand is constant.
TAKES_IMMEDIATES = re.compile(r"llvm\.(?:inline_asm|call_intrinsic|alloca|intr\.assume)|(?!llvm|nvvm\.shfl)")
REPEATED = re.compile(rf"= arith\..*?({VALUE}), \1 ")


def users_by_line(stage: Stage) -> dict[int, list[str]]:
    """For the line that defines a value, the names of the operations that use it."""
    users: dict[int, list[str]] = defaultdict(list)
    latest: dict[str, int] = {}
    for number in range(len(stage.lines)):
        for operand in re.findall(VALUE, stage.after_results(number)):
            if (name := operand.partition("#")[0]) in latest:
                users[latest[name]].append(stage.name_of(number))
        latest |= {each.partition("#")[0]: number for each in stage.results_of(number)}
    return users


def freeze(stage: Stage, code: Code, value: str) -> str:
    if stage.has_tiles:
        return code.call(f"irscope.freeze {code.type.element}", True, (value, code.type))
    return code.add(f"llvm.freeze {value} : {code.type}")


def freeze_constant(stage: Stage, number: int, type: Type) -> None:
    code = Code(number, type)
    name, _, constant = stage.code[number].partition(" = ")
    freeze(stage, code, code.add(constant))
    frozen = code.lines[1].partition(" = ")[2]
    # An access becomes a vector only if its address is known to be aligned.
    if whole := re.match(r"arith.constant (-?\d+) : i", constant):
        factor = int(whole[1]) & -int(whole[1]) or 1 << 30
        frozen = frozen.replace("{", f"{{tt.divisibility = {factor} : i64, ")
    stage.lines[number] = f"{code.lines[0]} {name} = {frozen}"


def freeze_repeated(stage: Stage, number: int) -> None:
    repeated = REPEATED.search(stage.code[number])
    if repeated and (spelling := stage.type_of(repeated[1], number - 1)):
        code = Code(-number, Type.read(spelling))
        line, (start, end) = stage.code[number], repeated.span(1)
        stage.code[number] = stage.lines[number] = line[:start] + freeze(stage, code, repeated[1]) + line[end:]
        stage.before[number] = code.lines


def keep(stage: Stage, number: int, type: Type) -> None:
    code = Code(number, type)
    value = stage.results_of(number)[0]
    if stage.has_tiles:
        code.call(f"irscope.keep {type.element}", False, (value, type))
    else:
        code.lines.append(f'llvm.inline_asm has_side_effects "irscope.keep", "r" {value} : ({type}) -> ()')
    stage.after[stage.last_line_of(number)] = code.lines


def add_barriers(module: Any, text: str, level: str) -> str:
    """`module` is parsed from `text`."""
    stage = Stage(module, text, level)
    users = users_by_line(stage)
    for number, (name, (type, *others)) in stage.operations.items():
        if others or not SCALAR.fullmatch(type.element) or name.startswith("builtin."):
            continue
        if not name.endswith(".constant"):
            freeze_repeated(stage, number)
            if not users[number]:
                keep(stage, number, type)
        elif not type.shape and (stage.has_tiles or not any(map(TAKES_IMMEDIATES.match, users[number]))):
            freeze_constant(stage, number, type)
    return stage.text()

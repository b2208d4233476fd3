"""Adds probes to a stage: inline assembly that holds the emulator's pseudo-instructions.

compile_stage.py runs this. New operations go on the line of the one that they belong to, so every
line keeps its number. Each thread gives its elements of a tile with their positions, which Triton
works out in the tile's own layout.
"""

import re
from collections.abc import Iterator
from typing import Any

from add_checks import Code, Type, bits_of
from stage_text import VALUE, Stage, split_list

FUNCTION = re.compile(r"\s*\w+\.func ")
ELEMENTS = {"i1", "i8", "i16", "i32", "i64", "f16", "bf16", "f32", "f64", "f8E4M3FN", "f8E5M2"}
# A conversion would be one more reader of a product, which the emulator could then not fuse. So
# only what fits none of these is widened.
REGISTERS = {"i16": "h", "i32": "r", "i64": "l"}


def members_of(type: str) -> list[str]:
    """Of a type in the LLVM dialect; none for a scalar."""
    if repeated := re.fullmatch(r"(?:vector|!llvm\.array)<(\d+) ?x ?(.*)>", type):
        members = [repeated[2]] * int(repeated[1])
    else:
        members = list(split_list(type.partition("(")[2])) if "struct<" in type else []
    return [re.sub("^(ptr|struct|array)", r"!llvm.\1", each) for each in members if each]


def integers_for(element: str) -> tuple[str, str]:
    """That of the same width, and that of the register which holds it."""
    integer = "i64" if element.startswith("!") else f"i{bits_of(element)}"
    return integer, integer if integer in REGISTERS else "i32"


class Prober:
    """For the operation on one line."""

    def __init__(self, stage: Stage, number: int) -> None:
        self.stage = stage
        self.number = number
        self.form = "registers" if stage.is_in_threads(number) else "tile"

    def add_site(self, role: str, **fields: Any) -> int:
        self.stage.sites.append(
            {"line": self.number + 1, "role": role, "number": 0, "member": "", "form": self.form}
            | {"type": "i64", "isPointer": False, "shape": [], "startsFunction": False}
            | {"refusal": "", **fields}
        )
        return len(self.stage.sites) - 1

    def emit(self, code: Code, text: str, *operands: tuple[str, Type]) -> None:
        """`{}` in the text stands for an operand, which is one of REGISTERS."""
        values, types = (", ".join(str(each[part]) for each in operands) for part in (0, 1))
        constraints = [REGISTERS[type.element] for _, type in operands]
        text = text.format(*(f"${self.stage.has_tiles + at}" for at in range(len(operands))))
        if not self.stage.has_tiles:
            code.lines.append(
                f'llvm.inline_asm has_side_effects "{text};", "{",".join(constraints)}" '
                f"{values} : ({types}) -> ()"
            )
            return
        code.add(
            f'tt.elementwise_inline_asm "{text};" {{constraints = '
            f'"{",".join(["=r", *constraints])}", packed_element = 1 : i32, pure = false}} '
            + (f"{values} : {types} -> {code.type}" if operands else "-> i32")
        )

    def count(self) -> None:
        if self.form == "registers" and self.stage.has_tiles:
            return
        is_first = bool(FUNCTION.match(self.stage.code[self.stage.line_above(self.number)]))
        site = self.add_site("counter", startsFunction=is_first)
        code = Code(site, Type("i32"))
        self.emit(code, f"probe.count {site}")
        self.stage.before.setdefault(self.number, []).extend(code.lines)

    def probe_arguments(self, declaration: int) -> None:
        added = self.probe_all(self.stage.arguments_on(declaration), "argument", declaration)
        self.stage.after.setdefault(declaration, []).extend(added)

    def probe_operation(self) -> None:
        stage, number = self.stage, self.number
        name, results = stage.name_of(number), stage.results_of(number)
        count = len(stage.sites)
        if results and stage.type_of(results[0], number) == "!llvm.void":
            results = []
        added = self.probe_all(results, "result", number)
        stage.after.setdefault(stage.last_line_of(number), []).extend(added)
        operands = re.findall(VALUE, stage.after_results(number))
        if name in ("scf.for", "scf.while"):
            self.probe_arguments(number)
        elif not added and (stored := self.stored_by(name, operands)):
            del stage.sites[count:]
            stage.before[number] = self.probe_all(stored, "stored", number)
        elif not results:
            stage.before[number] = self.probe_all(operands, "operand", number)
        if len(stage.sites) == count:
            self.add_site("result", refusal=f"`{name}` has no value")

    def stored_by(self, name: str, operands: list[str]) -> list[str]:
        if name in ("tt.store", "llvm.store"):
            return [operands[name == "tt.store"]]
        tiles = [each for each in operands if Type.read(self.stage.type_of(each, self.number)).shape]
        return tiles[:1] if name.endswith(("_store", "_alloc")) else []

    def probe_all(self, values: list[str], role: str, line: int) -> list[str]:
        code = Code(len(self.stage.sites), Type("i32"))
        for number, value in enumerate(values):
            probe = self.probe_tile if self.stage.has_tiles else self.probe_registers
            probe(code, value, self.stage.type_of(value, line), role=role, number=number)
        return code.lines

    def start(self, code: Code, element: str, shape: list[int], **fields: Any) -> int | None:
        is_pointer = bool(re.fullmatch(r"!tt\.ptr<\w+(, \d)?>|!llvm\.ptr(<\d>)?", element))
        if not is_pointer and element not in ELEMENTS:
            self.add_site(**fields, refusal=f"irscope cannot show a value of {element[:120]}")
            return None
        type = "i64" if is_pointer else element
        site = self.add_site(**fields, type=type, isPointer=is_pointer, shape=shape)
        self.emit(code, f"probe.start {site}")
        return site

    def probe_tile(self, code: Code, value: str, spelling: str, **fields: Any) -> None:
        type = Type.read(spelling)
        site = self.start(code, type.element, list(type.shape), **fields)
        if site is None:
            return
        code.type = type.of("i32")
        position = code.constant(0)
        for axis, size in enumerate(type.shape):
            position = code.compute("muli", position, code.constant(size))
            position = code.compute("addi", position, code.positions(axis))
        integer, word = map(type.of, integers_for(type.element))
        if type.element.startswith("!"):
            value = code.add(f"tt.ptr_to_int {value} : {type} -> {word}")
        elif integer != type:
            value = code.add(f"tt.bitcast {value} : {type} -> {integer}")
        if integer != word:
            value = code.add(f"arith.extui {value} : {integer} to {word}")
        self.emit(code, f"probe.element {site}, {{}}, {{}}", (position, code.type), (value, word))

    def probe_registers(self, code: Code, value: str, type: str, **fields: Any) -> None:
        element = type
        shape: list[int] = []
        while len(set(members := members_of(element))) == 1:
            element, shape = members[0], [*shape, len(members)]
        if members:
            for index, (part, kind) in enumerate(take_apart(code, value, type)):
                member = f"{fields.get('member', '')}.{index}"
                self.probe_registers(code, part, kind, **fields | {"member": member})
            return
        site = self.start(code, element, shape, **fields)
        if site is None:
            return
        parts = [(value, type)]
        for _ in shape:
            parts = [each for part in parts for each in take_apart(code, *part)]
        for position, (part, _) in enumerate(parts):
            word = as_word(code, part, element), Type(integers_for(element)[1])
            self.emit(code, f"probe.element {site}, {position}, {{}}", word)


def take_apart(code: Code, value: str, type: str) -> Iterator[tuple[str, str]]:
    for index, member in enumerate(members_of(type)):
        if type.startswith("vector"):
            place = code.add(f"llvm.mlir.constant({index} : i32) : i32")
            yield code.add(f"llvm.extractelement {value}[{place} : i32] : {type}"), member
        else:
            yield code.add(f"llvm.extractvalue {value}[{index}] : {type}"), member


def as_word(code: Code, value: str, type: str) -> str:
    if type.startswith("!"):
        if type != "!llvm.ptr":
            value = code.add(f"llvm.addrspacecast {value} : {type} to !llvm.ptr")
        return code.add(f"llvm.ptrtoint {value} : !llvm.ptr to i64")
    integer, word = integers_for(type)
    if integer != type:
        value = code.add(f"llvm.bitcast {value} : {type} to {integer}")
    return value if integer == word else code.add(f"llvm.zext {value} : {integer} to {word}")


def add_probes(
    module: Any, text: str, level: str, requests: list[dict[str, Any]]
) -> tuple[str, list[dict[str, Any]]]:
    """The new text and its sites, as Probes.h has them. `module` is parsed from `text`."""
    stage = Stage(module, text, level)
    for request in requests:
        number = request["line"] - 1
        is_code = 0 <= number < len(stage.lines) and stage.name_of(number)
        if not is_code or re.match(r"\s*(default \{|partition\d)", stage.code[number]):
            continue
        if not any(FUNCTION.match(stage.code[line]) for line in stage.openers_of(number)):
            continue
        prober = Prober(stage, number)
        if request["kind"] == "counter":
            prober.count()
        elif request["kind"] == "arguments":
            prober.probe_arguments(stage.line_above(number))
        else:
            prober.probe_operation()
    return stage.text(), stage.sites

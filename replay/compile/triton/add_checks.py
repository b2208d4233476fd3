"""Makes a TTIR or TTGIR stage show the undefined behaviour that its lowering would erase.

compile_stage.py runs this for an instrumented Source. The checks are calls of external functions,
which InstrumentedKernel.cpp replaces. They go into the text, since Triton's builder can neither
read the hints nor give a new tensor a layout.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

HINT = re.compile(r"tt\.(divisibility|contiguity|constancy) = (?:dense<\[?)?(\d+(?:, \d+)*)")
LOOP = re.compile(r"scf\.for (unsigned )?\S+ = (\S+) to (\S+) step (\S+).*?(?: : (i\d+))? \{$")
LOCATION = re.compile(r" loc\(#loc\d*\)$")
MASKED_LOAD = re.compile(r"\s*(%\S+) = tt\.load %[^\s,]+, (%[^\s,]+) ")


@dataclass(frozen=True)
class Type:
    """A scalar has no shape, and a tensor of TTIR no layout."""

    element: str
    shape: tuple[int, ...] = ()
    layout: str = ""

    @staticmethod
    def read(text: str) -> "Type":
        tensor = re.fullmatch(r"tensor<((?:\d+x)+)(!tt\.ptr<.*?>|\w+)(?:, (.*))?>", text)
        if not tensor:
            return Type(text)
        return Type(tensor[2], tuple(map(int, tensor[1].split("x")[:-1])), tensor[3] or "")

    def of(self, element: str) -> "Type":
        return Type(element, self.shape, self.layout)

    def __str__(self) -> str:
        if not self.shape:
            return self.element
        sizes = "".join(f"{size}x" for size in self.shape)
        return f"tensor<{sizes}{self.element}{', ' if self.layout else ''}{self.layout}>"


def bits_of(element: str) -> int:
    number = re.search(r"\d+", element)
    return int(number[0]) if number else 64


class Code:
    """New lines for one place in the stage. Their integers have the type `type`."""

    def __init__(self, place: int, type: Type) -> None:
        self.place = place
        self.type = type
        self.lines: list[str] = []

    def add(self, operation: str) -> str:
        name = f"%irscope_{self.place}_{len(self.lines)}"
        self.lines.append(f"{name} = {operation}")
        return name

    def constant(self, number: int, element: str = "") -> str:
        literal = f"dense<{number}>" if self.type.shape else str(number)
        return self.add(f"arith.constant {literal} : {self.type.of(element or self.type.element)}")

    def compute(self, operation: str, left: str, right: str, element: str = "") -> str:
        type = self.type.of(element or self.type.element)
        return self.add(f"arith.{operation} {left}, {right} : {type}")

    def either(self, left: str, right: str) -> str:
        return self.compute("ori", left, right, "i1")

    def has_rest(self, predicate: str, value: str, divisor: int, element: str = "") -> str:
        rest = self.compute("remsi", value, self.constant(divisor, element), element)
        return self.compute(f"cmpi {predicate},", rest, self.constant(0, element), element)

    def call(self, symbol: str, pure: bool, *arguments: tuple[str, Type]) -> str:
        values, types = (", ".join(map(str, each)) for each in zip(*arguments, strict=True))
        return self.add(
            f'tt.extern_elementwise {values} {{libname = "", libpath = "", '
            f'pure = {str(pure).lower()}, symbol = "{symbol}"}} : ({types}) -> {arguments[0][1]}'
        )

    def require(self, condition: str, complaint: str) -> None:
        self.call(f"irscope.require {complaint}", False, (condition, self.type.of("i1")))

    def positions(self, axis: int) -> str:
        """The index of each element along `axis`, as an i32."""
        others = [other for other in range(len(self.type.shape)) if other != axis]
        layouts = [self.type.layout]
        for other in reversed(others):
            parent = layouts[0]
            layouts.insert(0, parent and f"#ttg.slice<{{dim = {other}, parent = {parent}}}>")
        size = self.type.shape[axis]
        type = Type("i32", (size,), layouts[0])
        value = self.add(f"tt.make_range {{start = 0 : i32, end = {size} : i32}} : {type}")
        for other, layout in zip(others, layouts[1:], strict=True):
            wider = Type("i32", (*type.shape[:other], 1, *type.shape[other:]), layout)
            value = self.add(f"tt.expand_dims {value} {{axis = {other} : i32}} : {type} -> {wider}")
            type = wider
        return self.add(f"tt.broadcast {value} : {type} -> {self.type.of('i32')}")

    def previous(self, value: str, positions: str, axis: int) -> str:
        """The element before each along `axis`; the first stands for itself."""
        before = self.compute("subi", positions, self.constant(1, "i32"), "i32")
        before = self.compute("maxsi", before, self.constant(0, "i32"), "i32")
        return self.add(
            f"tt.gather {value}[{before}] {{axis = {axis} : i32}} : "
            f"({self.type}, {self.type.of('i32')}) -> {self.type}"
        )


def check_loop(code: Code, unsigned: bool, lower: str, upper: str, step: str) -> None:
    sign = "u" if unsigned else "s"
    advances = code.compute(f"cmpi {sign}gt,", step, code.constant(0))
    code.require(advances, "`scf.for` has a step that is not positive")
    room = code.compute("subi", code.compute("subi", upper, lower), code.constant(1))
    rest = code.compute("remui", room, step)
    last = code.compute("addi", lower, code.compute("subi", room, rest))
    grows = code.compute(f"cmpi {sign}lt,", last, code.compute("addi", last, step))
    is_empty = code.compute(f"cmpi {sign}ge,", lower, upper)
    code.require(code.either(is_empty, grows), "`scf.for` overflows its induction variable")


def as_integer(code: Code, value: str, type: Type) -> str:
    if type.element.startswith("!tt.ptr"):
        return code.add(f"tt.ptr_to_int {value} : {type} -> {code.type}")
    integer = type.of(f"i{bits_of(type.element)}")
    if integer != type:
        value = code.add(f"tt.bitcast {value} : {type} -> {integer}")
    if integer != code.type:
        value = code.add(f"arith.extsi {value} : {integer} to {code.type}")
    return value


def check_hints(code: Code, value: str, type: Type, hints: dict[str, list[int]], name: str) -> None:
    def hint(kind: str, axis: int) -> int:
        numbers = hints.get(kind, [1])
        return numbers[min(axis, len(numbers) - 1)]

    def require(condition: str, kind: str) -> None:
        code.require(condition, f"`{name}` breaks its hint `tt.{kind}`")

    unit = max(bits_of(type.element) // 8, 1) if type.element.startswith("!tt.ptr") else 1
    value = as_integer(code, value, type)
    # Only the first of a run of consecutive values need be divisible.
    continues = code.constant(0, "i1")
    for axis in (axis for axis, size in enumerate(type.shape) if size > 1):
        positions = code.positions(axis)
        rise = code.compute("subi", value, code.previous(value, positions, axis))
        follows = code.compute("cmpi eq,", rise, code.constant(unit))
        repeats = code.compute("cmpi eq,", rise, code.constant(0))
        for kind, holds in (("contiguity", follows), ("constancy", repeats)):
            if hint(kind, axis) > 1:
                starts = code.has_rest("eq", positions, hint(kind, axis), "i32")
                require(code.either(starts, holds), kind)
        if "contiguity" in hints:
            follows = code.has_rest("ne", positions, hint("contiguity", axis), "i32")
        continues = code.either(continues, follows)
    for divisor in set(hints.get("divisibility", [])) - {0, 1}:
        require(code.either(continues, code.has_rest("eq", value, divisor)), "divisibility")


def first_line_of(lines: list[str], last: int) -> int:
    """An operation with regions has its attributes after them."""
    indent = len(lines[last]) - len(lines[last].lstrip())
    while last > 0 and lines[last][indent] in " }^":
        last -= 1
    return last


def results_in(line: str) -> list[str]:
    groups = re.findall(r"(%[^\s,:]+)(?::(\d+))?", line.partition(" = ")[0])
    return [f"{name}#{index}" for name, count in groups for index in range(int(count or 1))]


def defining_lines(lines: list[str]) -> Iterator[int]:
    """The first lines of the operations with results, each after those in its regions."""
    unfinished: list[tuple[int, int]] = []
    for number, line in enumerate([*lines, ""]):
        indent = len(line) - len(line.lstrip())
        if not line.lstrip().startswith(("}", "^", "default {", "partition")):
            while unfinished and unfinished[-1][0] >= indent:
                yield unfinished.pop()[1]
            if line.lstrip().startswith("%"):
                unfinished.append((indent, number))


def operations_by_line(module: Any, lines: list[str]) -> dict[int, tuple[str, list[Type]]]:
    """The name and the result types of each operation, for a module parsed from `lines`."""
    found = {}
    walked = defining_lines(lines)

    def line_of(value: Any) -> int | None:
        # Older releases do not give a value's location.
        if not hasattr(value, "get_loc"):
            return next(walked)
        place = re.search(r":(\d+):\d+\)$", str(value.get_loc()))
        return int(place[1]) - 1 if place else None

    def note(operation: Any) -> None:
        results = [operation.get_result(index) for index in range(operation.get_num_results())]
        if results and (line := line_of(results[0])) is not None:
            types = [Type.read(str(result.get_type())) for result in results]
            found[line] = operation.get_name(), types

    module.walk(note)
    return found


def locations_of(module: Any, lines: list[str]) -> tuple[list[str], list[str]]:
    """The ` loc(...)` that ends each of `lines` where the module is printed with them, and the
    definitions that those refer to."""
    printed = str(module).split("\n")
    aliases = [line for line in printed if line.startswith("#loc")]
    located = [line for line in printed if not line.startswith("#loc")]
    if len(located) != len(lines):
        return [""] * len(lines), []
    return [found[0] if (found := LOCATION.search(line)) else "" for line in located], aliases


def last_line_of(lines: list[str], first: int) -> int:
    """Of an operation with one region."""
    end = lines[first][: len(lines[first]) - len(lines[first].lstrip())] + "}"
    return next(last for last in range(first, len(lines)) if lines[last].startswith(end))


def add_checks(module: Any, text: str, parse: Callable[[str], Any]) -> Any:
    lines = text.split("\n")
    operations = operations_by_line(parse(text), lines)
    locations, aliases = locations_of(module, lines)
    checked: list[str] = []
    for number, line in enumerate(lines):
        start = len(checked)
        if loop := LOOP.search(line):
            code = Code(-number, Type(loop[5] or "index"))
            check_loop(code, bool(loop[1]), loop[2], loop[3], loop[4])
            checked += [each + locations[last_line_of(lines, number)] for each in code.lines]
        checked.append(line)
        if load := MASKED_LOAD.match(line):
            code = Code(-number, operations[number][1][0])
            loaded = code.add(line.partition(" = ")[2])
            mask = load[2], code.type.of("i1")
            code.call(f"irscope.masked {code.type.element}", True, (loaded, code.type), mask)
            checked[-1:] = code.lines[0], f"{load[1]} = {code.lines[1].partition(' = ')[2]}"
        hints = {kind: list(map(int, each.split(","))) for kind, each in HINT.findall(line)}
        if hints and (first := first_line_of(lines, number)) in operations:
            name, types = operations[first]
            code = Code(number, types[0])
            for value, type in zip(results_in(lines[first]), types, strict=True):
                if type.shape and module.get_int_attr("ttg.shared") is not None:
                    raise SystemExit("error: no shared memory is left for checking a hint")
                code.type = type.of("i64")
                check_hints(code, value, type, hints, name)
            checked += code.lines
        checked[start:] = [each + locations[number] for each in checked[start:]]
    return parse("\n".join(checked + aliases)) if len(checked) != len(lines) else module

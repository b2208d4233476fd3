"""Reads a stage line by line, and adds operations to it without moving any line."""

import re
from collections.abc import Iterator
from typing import Any

from add_checks import operations_by_line

VALUE = r"%[\w$.-]+(?:#\d+)?"
OPERATION = re.compile(r'\s*(?:(%[^=]*) = )?"?([\w.]+)')
# The regions of these run in each thread, on single elements.
ON_ELEMENTS = {"tt.reduce", "tt.scan", "tt.map_elementwise"}


def bare(line: str) -> str:
    """Without the contents of strings, and without a comment."""
    blanked = re.sub(r'"[^"]*"', lambda text: f'"{"_" * (len(text[0]) - 2)}"', line)
    return blanked.partition("//")[0].rstrip()


def split_list(text: str) -> Iterator[str]:
    """The items up to the bracket that closes the list."""
    depth = start = 0
    for index, character in enumerate(text + ")"):
        depth += (character in "<([{") - (character in ">)]}")
        if depth < 0 or (depth == 0 and character == ","):
            yield text[start:index].strip()
            start = index + 1
        if depth < 0:
            return


class Stage:
    def __init__(self, module: Any, text: str, level: str) -> None:
        self.lines = text.split("\n")
        self.code = [bare(line) for line in self.lines]
        self.operations = operations_by_line(module, self.lines)
        self.has_tiles = level != "llvm"
        self.sites: list[dict[str, Any]] = []
        self.before: dict[int, list[str]] = {}
        self.after: dict[int, list[str]] = {}

    def text(self) -> str:
        def join(number: int, line: str) -> str:
            if number in self.after:
                line = " ".join([line[: len(self.code[number])], *self.after[number]])
            return " ".join([*self.before.get(number, []), line])

        return "\n".join(join(number, line) for number, line in enumerate(self.lines))

    def name_of(self, number: int) -> str:
        found = OPERATION.match(self.lines[number])
        return found[2] if found else ""

    def results_of(self, number: int) -> list[str]:
        found = OPERATION.match(self.code[number])
        groups = re.findall(rf"({VALUE})(?::(\d+))?", found[1] or "") if found else []
        return [f"{name}#{index}" for name, count in groups for index in range(int(count or 1))]

    def after_results(self, number: int) -> str:
        line = self.code[number]
        return line.partition(" = ")[2] if self.results_of(number) else line

    def arguments_on(self, number: int) -> list[str]:
        return re.findall(rf"({VALUE})(?=: | = )", self.after_results(number))

    def type_of(self, value: str, number: int) -> str:
        """Of a value that the line may use; empty where no line up to it defines that."""
        for line in range(number, -1, -1):
            if value.partition("#")[0] not in self.code[line]:
                continue
            results = self.results_of(line)
            if (result := value if "#" in value else f"{value}#0") in results:
                return str(self.operations[line][1][results.index(result)])
            if value in self.arguments_on(line):
                rest = re.split(rf"{re.escape(value)}(?::| =) ", self.code[line])[1]
                if first := re.match(VALUE, rest):
                    return self.type_of(first[0], line - 1)
                return re.sub(r" +\{[^<>]*\}$", "", next(split_list(rest)))
        return ""

    def last_line_of(self, first: int) -> int:
        depth = 0
        for number in range(first, len(self.code) - 1):
            depth += self.code[number].count("{") - self.code[number].count("}")
            if depth <= 0 and not re.match(r"\s*(default \{|partition\d)", self.code[number + 1]):
                return number
        return first

    def openers_of(self, number: int) -> Iterator[int]:
        """The lines that open the regions around a line, from the innermost on."""
        depth = 0
        for line in range(number - 1, -1, -1):
            depth += self.code[line].count("}") - self.code[line].count("{")
            if depth < 0:
                depth = 0
                yield line

    def is_in_threads(self, number: int) -> bool:
        around = {self.name_of(line) for line in self.openers_of(number)}
        return not self.has_tiles or bool(around & ON_ELEMENTS)

    def line_above(self, number: int) -> int:
        return next((line for line in range(number - 1, 0, -1) if self.code[line]), 0)

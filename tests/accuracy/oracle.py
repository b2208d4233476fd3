"""What each pass really did, from the text that the compiler prints before and after it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

MLIR_HEADER = re.compile(rb"^// -----// IR Dump (Before|After) ([^ :]+).*//----- //\n", re.M)
LLVM_HEADER = re.compile(rb"\*\*\* IR Dump (Before|After) (.+?) \*\*\*.*\n")
MLIR_DEFINITION = re.compile(rb"^ *\S*(?:func|module|executable)\b[^@\n{]*(@[\w$.]+)", re.M)
# Slot indexes come and go with an analysis, and use-list order is no part of the program.
LLVM_NOISE = re.compile(rb"^(?:\d+B)?\t| +; preds = .*$", re.M)
MACHINE_END = b"\n# End machine code"


@dataclass
class Dump:
    is_before: bool
    pass_name: bytes
    header: bytes
    body: bytes


@dataclass
class Run:
    before: Dump
    after: Dump
    # Among all the runs, by when they start.
    start: int


def dumps_of(chunks: Iterable[bytes], header: re.Pattern[bytes]) -> Iterator[Dump]:
    """Streams, as a log at module scope can take gigabytes."""

    def dump(match: re.Match[bytes], end: int) -> Dump:
        return Dump(match[1] == b"Before", match[2], match[0], text[match.end() : end])

    text = b""
    for chunk in chunks:
        text += chunk
        found = list(header.finditer(text))
        yield from (dump(each, then.start()) for each, then in zip(found, found[1:]))
        text = text[found[-1].start() :] if found else text
    if last := header.search(text):
        yield dump(last, len(text))


def likeness(a: Dump, b: Dump) -> tuple[float, float]:
    """By their symbols, and then by their lines."""

    def shared(x: set[bytes], y: set[bytes]) -> float:
        return len(x & y) / len(x | y) if x or y else 1

    return (
        shared(set(MLIR_DEFINITION.findall(a.body)), set(MLIR_DEFINITION.findall(b.body))),
        shared(set(a.body.splitlines()), set(b.body.splitlines())),
    )


def mlir_runs(dumps: Iterable[Dump]) -> Iterator[Run]:
    waiting: list[tuple[int, Dump]] = []
    for number, dump in enumerate(dumps):
        if dump.is_before:
            waiting.append((number, dump))
            continue
        # Threads interleave the runs of one pass on several units.
        same_pass = [each for each in reversed(waiting) if each[1].pass_name == dump.pass_name]
        start, before = max(same_pass, key=lambda each: likeness(each[1], dump))
        waiting.remove((start, before))
        yield Run(before, dump, start)


def llvm_runs(dumps: Iterable[Dump]) -> Iterator[Run]:
    waiting: list[tuple[int, Dump]] = []
    for number, dump in enumerate(dumps):
        if dump.is_before:
            waiting.append((number, dump))
        else:
            start, before = waiting.pop()
            yield Run(before, dump, start)


def mlir_changed(run: Run) -> bool:
    # A diagnostic may follow the operation's closing brace.
    def operation(body: bytes) -> bytes:
        return re.split(rb"^\S+: (?:warning|remark|note|error): ", body, flags=re.M)[0].strip()

    return operation(run.before.body) != operation(run.after.body)


def llvm_changed(run: Run) -> bool:
    def code(body: bytes) -> bytes:
        # The `;` or `#` at its end opens the next header.
        return LLVM_NOISE.sub(b"", body.partition(MACHINE_END)[0]).rstrip(b";# ").strip()

    before, after = run.before.body, run.after.body
    return b"(invalidated)" in run.after.header or (before != after and code(before) != code(after))

"""Has Triton's pass managers print to a file, through MLIR_DUMP_PATH.

That is many times faster than standard error, which has no buffer. But Triton opens the file once
in a process and never flushes it. So its descriptor is pointed at a new file for each run, and a
dump of padding pushes the last real dump out of the buffer.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from triton._C.libtriton import ir, passes

from . import spool

HEADER = re.compile(rb"// -----// IR Dump (?:Before|After) [^\n]*\('([\w.]+)' operation[^\n]*\n")
PADDING = "irscope.padding"

# Triton's own, from before any patch.
PassManager = ir.pass_manager
enable_debug = PassManager.enable_debug
run_passes = PassManager.run
add_harmless_pass = passes.common.add_symbol_dce


class Dump(NamedTuple):
    header: bytes
    operation: str
    body: memoryview


@contextmanager
def native_environment(**variables: str) -> Iterator[None]:
    """Sets variables for C++ alone: os.environ goes on showing the user's."""
    for name, value in variables.items():
        os.putenv(name, value)
    try:
        yield
    finally:
        for name in variables:
            if name in os.environ:
                os.putenv(name, os.environ[name])
            else:
                os.unsetenv(name)


def find_descriptor(path: Path) -> int:
    for entry in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if entry.samefile(path):
                return int(entry.name)
    raise RuntimeError("this Triton does not heed MLIR_DUMP_PATH")


class DumpStream:
    """Triton's one stream of dumps. Not thread-safe."""

    def __init__(self) -> None:
        # The stream outlives a recording, and this module does not.
        self.descriptor: int | None = getattr(ir, "irscope_dump_descriptor", None)

    def attach(self, manager: Any, path: Path) -> None:
        """Has `manager` print to `path`, which is replaced."""
        with native_environment(MLIR_ENABLE_DUMP="1", MLIR_DUMP_PATH=str(path)):
            enable_debug(manager)
        if self.descriptor is None:
            self.descriptor = ir.irscope_dump_descriptor = find_descriptor(path)
        self.point_at(path)

    def point_at(self, path: Path | str) -> None:
        assert self.descriptor is not None
        with open(path, "wb") as file:
            os.dup2(file.fileno(), self.descriptor, inheritable=False)

    def collect(self, path: Path) -> list[Dump]:
        """Gives the dumps that were printed to `path`, and removes it."""
        context = ir.context()
        builder = ir.builder(context)
        padding = builder.create_module()
        buffer_bytes = max(path.stat().st_blksize, 1 << 14)
        padding.set_attr(PADDING + "x" * 2 * buffer_bytes, builder.get_bool_attr(True))
        manager = PassManager(context)
        with native_environment(MLIR_ENABLE_DUMP="1", MLIR_DUMP_PATH=str(path)):
            enable_debug(manager)
        add_harmless_pass(manager)
        run_pass_manager(run_passes, manager, padding)
        self.point_at(os.devnull)

        text = path.read_bytes()
        path.unlink()
        headers = list(HEADER.finditer(text))
        if not headers or PADDING.encode() not in text[headers[-1].end() :]:
            raise RuntimeError(f"the dumps could not be written to {spool.FOLDER.parent}")
        return [
            Dump(header[0], header[1].decode(), memoryview(text)[header.end() : following.start()])
            for header, following in zip(headers, headers[1:])
        ]


def run_pass_manager(run: Callable[..., None], manager: Any, module: Any) -> None:
    """Later releases take a name for the run, under which they write a reproducer if asked to."""
    with native_environment(TRITON_REPRODUCER_PATH=""):
        try:
            run(manager, module, "")
        except TypeError:
            run(manager, module)


def text_after(last: Dump, module: Any) -> bytes:
    """The module as the pass of that dump has left it."""
    # This pass edits only locations. Releases that cannot show a value's location crash or hang
    # when they print the new ones, so there its input stands for its result.
    if b"(enable-line-info)" in last.header and not hasattr(ir.value, "get_loc"):
        return bytes(last.body)
    return str(module).encode() + b"\n"


def without_inner_runs(dumps: list[Dump], pipeline: str) -> list[Dump]:
    """Leaves out the passes that the inliner runs on functions, so that it is one stage.

    Triton prints only before a pass, so their edits cannot be told from the inliner's own. Where
    the dumps end among them, as in a failure, they stay.
    """

    def is_listed(dump: Dump) -> bool:
        return dump.operation == "builtin.module" or f"{dump.operation}(" in pipeline

    end = max((number for number, dump in enumerate(dumps) if is_listed(dump)), default=0)
    return [dump for dump in dumps[:end] if is_listed(dump)] + dumps[end:]

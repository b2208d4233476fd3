"""Makes a trace of a command, or of a block of this process."""

from __future__ import annotations

import functools
import importlib
import json
import subprocess
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import overload

from ._command import Error, IrscopeWarning, Option, PathLike, finish, lasting_folder, start, words_of
from ._trace import Trace

# The package that the command line puts on disk for each recording, and that patches Triton.
HOOK = "irscope_record"


class Recording:
    """What `with record()` gives."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._has_ended = False

    @functools.cached_property
    def trace(self) -> Trace:
        """It is there once the block has ended, even by an exception."""
        if not self._has_ended:
            raise Error("the trace is written when the `with` block ends")
        return Trace(self.path)


@overload
def record(
    command: Sequence[PathLike], output: PathLike | None = None, **options: Option
) -> Trace: ...
@overload
def record(
    command: None = None, output: PathLike | None = None, **options: Option
) -> AbstractContextManager[Recording]: ...
def record(
    command: Sequence[PathLike] | None = None, output: PathLike | None = None, **options: Option
) -> Trace | AbstractContextManager[Recording]:
    """Records a compile or a script. With no command, it records the Triton kernels of a `with`.

    Without `output`, the trace lasts until this process ends.
    """
    if isinstance(command, (str, Path)):
        raise TypeError("give the command as a list of words, and the trace's name as output=")
    path = Path(output).absolute() if output is not None else lasting_folder() / "run.irdb"
    if command is None:
        return record_block(path, options)
    words = ["record", "--json", *words_of({"output": path, **options}), "--", *command]
    # With --json, all that the command prints comes on standard error.
    with start(words) as process:
        assert process.stdout and process.stderr
        try:
            last = ""
            for last in process.stderr:
                sys.stderr.write(last)
        except BaseException:
            process.terminate()
            raise
        answer = process.stdout.read()
    if process.returncode != 0:
        raise Error(last.removeprefix("irscope: error: ").strip(), process.returncode)
    if status := json.loads(answer)["commandStatus"]:
        warnings.warn(f"the command ended with status {status}", IrscopeWarning, stacklevel=2)
    return Trace(path)


@contextmanager
def record_block(path: Path, options: Mapping[str, Option]) -> Iterator[Recording]:
    if HOOK in sys.modules:
        raise Error("this process is being recorded already")
    words = ["record", "--attach", *words_of({"output": path, **options})]
    # Ctrl-C is for the block, whose trace is then written as after any other exception.
    process = start(words, stdin=subprocess.PIPE, start_new_session=True)
    assert process.stdout
    recording = Recording(path)
    try:
        # There is no line where it has failed, which finish() then reports.
        if folder := process.stdout.readline().rstrip("\n"):
            with hook_from(folder):
                yield recording
    finally:
        finish(process, "\n")
        recording._has_ended = True


@contextmanager
def hook_from(folder: str) -> Iterator[None]:
    sys.path.insert(0, folder)
    try:
        with importlib.import_module(f"{HOOK}.attach").attached():
            yield
    finally:
        sys.path.remove(folder)
        for name in [name for name in sys.modules if name.partition(".")[0] == HOOK]:
            del sys.modules[name]

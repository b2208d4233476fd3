"""Runs the command line, which holds all of irscope's logic."""

from __future__ import annotations

import atexit
import os
import re
import shutil
import subprocess
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Union

from _irscope_programs import environment, path_of

PathLike = Union[str, "os.PathLike[str]"]
# True gives a flag, a list repeats the option, a tuple is X,Y,Z, and None leaves it out.
Option = Union[PathLike, float, bool, None, list[Any], tuple[int, ...]]

# The exit statuses that come with an answer, where the command gives one.
ANSWERED = (0, 1, 3)


class Error(RuntimeError):
    """irscope has no answer. `status` is the command's exit status."""

    def __init__(self, message: str, status: int = 2) -> None:
        super().__init__(message)
        self.status = status


class IrscopeWarning(UserWarning):
    """What the command line prints as a warning, such as that a log is damaged."""


def lasting_folder() -> Path:
    """It is removed when this process ends."""
    folder = tempfile.mkdtemp(prefix="irscope-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def words_of(options: Mapping[str, Option]) -> Iterator[str]:
    for keyword, given in options.items():
        name = "--" + keyword.rstrip("_").replace("_", "-")
        for value in given if isinstance(given, list) else [given]:
            if value is True:
                yield name
            elif isinstance(value, tuple):
                yield f"{name}={','.join(map(str, value))}"
            elif value is not None and value is not False:
                yield f"{name}={value}"


def start(words: Sequence[PathLike], **streams: Any) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [path_of("irscope"), *words],
        env=environment(),
        encoding="utf-8",
        errors="replace",
        **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        | streams,
    )


def finish(process: subprocess.Popen[str], text: str | None = None) -> str:
    """Gives what it printed, and turns its messages into warnings or an Error."""
    with process:
        try:
            output, errors = process.communicate(text)
        except BaseException:
            process.terminate()
            raise
    parts = re.split(r"^irscope: (\w+):? ", errors, flags=re.MULTILINE)
    messages = [(kind, message.strip()) for kind, message in zip(parts[1::2], parts[2::2])]
    for kind, message in messages:
        if kind == "warning":
            # From here, Python shows each once, though every command repeats those of the log.
            warnings.warn(message, IrscopeWarning, stacklevel=1)
    failures = [message for kind, message in messages if kind == "error"]
    if failures or process.returncode not in ANSWERED:
        cause = "\n".join(failures) or output or f"irscope ended with {process.returncode}"
        raise Error(cause, process.returncode)
    return output


def run(*words: PathLike, **options: Option) -> str:
    return finish(start([*words, *words_of(options)]))

"""The questions that can be asked of a log."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy

from ._arrays import Arguments, spell_arguments, spell_expected
from ._command import Option, PathLike, lasting_folder, run
from ._results import Bisection, Diff, Listing, Replay, Shown, Stage, Stages


class Trace(Shown):
    """A log, or a recording. Stages are numbered from 1."""

    def __init__(self, path: PathLike, input: PathLike | None = None) -> None:
        self.path = Path(path).absolute()
        self._input = input and Path(input).absolute()
        self.text = self._run("passes", outline=True)

    def _run(self, command: str, /, *stages: int | Stage, **options: Option) -> str:
        numbers = (str(each.index if isinstance(each, Stage) else each) for each in stages)
        return run(command, self.path, *numbers, input=self._input, **options)

    def command(self, name: str, /, *stages: int | Stage, **options: Option) -> Any:
        """The JSON of any other command, as in `command("values", 3, line=12)`."""
        return json.loads(self._run(name, *stages, **options | {"json": True}))

    def stages(self, **filters: Option) -> Stages:
        """The filters are `pass_`, `symbol`, `verdict`, `from_` and `to`."""
        return Stages(map(Stage.of, self.command("passes", **filters)["stages"]))

    def show(self, stage: int | Stage, **options: Option) -> str:
        """The IR that the stage left."""
        return Listing(self._run("show", stage, **options))

    def diff(self, stage: int | Stage, other: int | Stage | None = None, **options: Option) -> Diff:
        """What the stage changed, or else how the module differs after two stages."""
        stages = [stage] if other is None else [stage, other]
        return Diff(self.command("diff", *stages, **options), self._run("diff", *stages, **options))

    def replay(self, stage: int | Stage, args: Arguments = (), **options: Option) -> Replay:
        """Compiles the stage and runs it on copies of `args`. A fault is a status, and no Error."""
        with TemporaryDirectory(prefix="irscope-") as scratch:
            folder = Path(scratch, "outputs")
            given = spell_arguments(args, Path(scratch))
            answer = self.command("replay", stage, arg=given, output=folder, **options)
            names = [each["name"] for each in answer["outputs"] if answer["status"] == "ok"]
            return Replay(answer, {name: numpy.load(folder / f"{name}.npy") for name in names})

    def bisect(
        self, args: Arguments = (), expect: Mapping[str, Any] | None = None, **options: Option
    ) -> Bisection:
        """Finds the pass that changed the results. `expect` maps outputs to their right values."""
        # The commands in the answer name these files.
        folder = lasting_folder()
        reports = [folder / "report.txt", folder / "report.html"]
        answer = self.command(
            "bisect",
            arg=spell_arguments(args, folder),
            expect=spell_expected({} if expect is None else expect, folder),
            report=reports,
            **options,
        )
        return Bisection(answer, *(each.read_text("utf-8", "replace") for each in reports))


def open(path: PathLike, input: PathLike | None = None) -> Trace:
    """Reads a log, a folder of dumps or a trace. `input` is the IR that the compiler started from."""
    return Trace(path, input)

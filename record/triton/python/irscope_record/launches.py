"""Stands between each compiled kernel and its launcher, and spools the launches worth keeping."""

from __future__ import annotations

import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from . import emulator, spool
from .launch import Launch
from .patches import replace

LIMIT: int = spool.SETTINGS["launchesPerKernel"]
FAILURE = "a launch was not recorded"
# A launcher takes the grid, the stream, the function, two kinds of metadata and two hooks first.
FIRST_ARGUMENT = 9


class Selection:
    """The launches that are kept of one compiled kernel. A new form displaces a repeated one."""

    def __init__(self) -> None:
        self.forms: set[Hashable] = set()
        self.distinct: list[Path] = []
        self.repeats: list[Path] = []
        self.has_failure = False

    def is_settled(self) -> bool:
        return len(self.distinct) >= LIMIT

    def admit(self, launch: Launch, failed: bool = False) -> Path | None:
        """Gives the folder for the launch, if it is to be kept."""
        form = launch.form()
        with lock:
            # The first launch that fails is the one that the user will ask about.
            is_urgent = failed and not self.has_failure
            is_new = is_urgent or form not in self.forms
            if len(self.distinct) + len(self.repeats) >= LIMIT:
                warn_of_limit(launch.kernel)
                displaced = self.repeats or (self.distinct if is_urgent else [])
                if not is_new or not displaced:
                    return None
                spool.remove_launch(displaced.pop())
            self.has_failure |= failed
            self.forms.add(form)
            folder = spool.FOLDER / "launches" / spool.new_name()
            folder.mkdir()
            (self.distinct if is_new else self.repeats).append(folder)
            return folder


lock = threading.Lock()
selections: defaultdict[str, Selection] = defaultdict(Selection)


def start_afresh() -> None:
    """After a fork, the parent's launches are not this process's to displace."""
    global lock
    lock = threading.Lock()
    selections.clear()


def warn_of_limit(kernel: Any) -> None:
    spool.warn(spool.SETTINGS["launchLimitWarning"], kernel.name)


class SpooledLaunch:
    """Each step is on disk before the next, in case that ends the process."""

    def __init__(self, launch: Launch, folder: Path) -> None:
        self.launch = launch
        self.folder = folder
        self.facts = launch.to_json()
        self.facts["compile"] = getattr(launch.kernel, "irscope_compile", "")
        self.facts["hash"] = launch.kernel.hash
        self.is_whole = True
        self.save()

    def save(self) -> None:
        spool.write_json(self.folder / "launch.json", self.facts)

    def add_contents(self, role: str, contents: Iterable[bytes | bytearray | None]) -> None:
        for buffer, data in zip(self.facts["buffers"], contents):
            if data is not None and (name := spool.add_tensor(self.folder, data)):
                buffer[role] = name
            else:
                self.is_whole = False
                spool.warn(
                    "past the limit of --tensor-limit, launches of these kernels lack tensors",
                    self.launch.kernel.name,
                )
        self.save()

    def read_buffers(self) -> Iterable[bytes | bytearray | None]:
        for buffer in self.launch.buffers:
            yield buffer.read() if buffer.size <= spool.SETTINGS["tensorBytes"] else None

    def add_inputs(self, contents: Iterable[bytes | bytearray | None]) -> None:
        self.add_contents("before", contents)

    def add_outputs(self, device: str, contents: Iterable[bytes | bytearray | None]) -> None:
        self.facts["device"] = device
        # Outputs are of no use without all the inputs.
        has_inputs = self.is_whole
        self.add_contents("after", contents if has_inputs else [])
        if has_inputs and spool.SETTINGS["interprets"]:
            from .interpreter import interpret

            inputs = [self.folder / f"{each['before']}.tensor" for each in self.facts["buffers"]]
            self.add_contents("reference", interpret(self.launch, inputs))


def selection_of(kernel: Any) -> Selection:
    return selections[getattr(kernel, "irscope_compile", "") or kernel.hash]


def without_torch_modes() -> AbstractContextManager[Any]:
    """Keeps irscope's own use of tensors from the script's modes and subclasses."""
    torch = sys.modules.get("torch")
    return nullcontext() if torch is None else torch._C.DisableTorchFunction()


def run_on_emulator(kernel: Any, call: tuple[Any, ...]) -> None:
    with without_torch_modes():
        launch = Launch(kernel, call[:3], call[FIRST_ARGUMENT:])
    run = emulator.Run(launch)
    try:
        run.start()
    finally:
        with spool.warning_on_failure(FAILURE), without_torch_modes():
            if folder := selection_of(kernel).admit(launch, failed=run.outputs is None):
                spooled = SpooledLaunch(launch, folder)
                spooled.add_inputs(run.inputs)
                if run.outputs is not None:
                    spooled.add_outputs("cpu", run.outputs)


def run_on_gpu(kernel: Any, launcher: Callable[..., Any], call: tuple[Any, ...]) -> Any:
    selection = selection_of(kernel)
    if selection.is_settled():
        warn_of_limit(kernel)
        return launcher(*call)
    spooled = None
    with spool.warning_on_failure(FAILURE), without_torch_modes():
        device = sys.modules["triton"].runtime.driver.active.get_device_interface()
        if device.is_current_stream_capturing():
            # Nothing runs yet, and to wait for the device would spoil the capture.
            spool.warn("launches into a CUDA graph are not recorded", kernel.name)
        elif folder := selection.admit(launch := Launch(kernel, call[:3], call[FIRST_ARGUMENT:])):
            device.synchronize()
            spooled = SpooledLaunch(launch, folder)
            spooled.add_inputs(spooled.read_buffers())
    result = launcher(*call)
    if spooled is not None:
        # A fault of the kernel's stays with the device, which reports it to the script too.
        with spool.warning_on_failure("a launch has no outputs"), without_torch_modes():
            device.synchronize()
            spooled.add_outputs("cuda", spooled.read_buffers())
    return result


class RecordingLauncher:
    def __init__(self, kernel: Any, launcher: Any) -> None:
        self.kernel = kernel
        self.launcher = launcher

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("launcher"), name)

    def __call__(self, *call: Any) -> Any:
        # Triton launches nothing on an empty grid.
        if 0 in call[:3]:
            return None if self.launcher is emulator.LAUNCHER else self.launcher(*call)
        if self.launcher is not emulator.LAUNCHER:
            return run_on_gpu(self.kernel, self.launcher, call)
        metadata, on_enter, on_exit = call[FIRST_ARGUMENT - 3 : FIRST_ARGUMENT]
        if on_enter is not None:
            on_enter(metadata)
        run_on_emulator(self.kernel, call)
        if on_exit is not None:
            on_exit(metadata)
        return None


def capture_launches(compiler: Any) -> None:
    # In older releases it is no property, but an attribute of each kernel.
    real = getattr(compiler.CompiledKernel, "run", None) or property(
        lambda kernel: vars(kernel)["run"], lambda kernel, to: vars(kernel).update(run=to)
    )
    run = real.getter(lambda kernel: RecordingLauncher(kernel, real.__get__(kernel)))
    replace(compiler.CompiledKernel, "run", run)
    os.register_at_fork(after_in_child=start_afresh)

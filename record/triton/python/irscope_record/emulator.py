"""Runs a kernel's PTX on irscope's emulator. EmulatorServer.h gives the protocol."""

from __future__ import annotations

import json
import math
import os
import socket
import threading
from contextlib import suppress
from typing import Any

from . import FIRST_STDERR, identify_stderr, spool
from .launch import Launch

NOTICE = (
    "irscope: there is no GPU, so kernels for sm_{architecture} run on the PTX emulator, with CPU "
    "tensors; timings say nothing about a GPU\n"
).format(**spool.SETTINGS)
OUTSIDE_VIEW = (
    "a kernel reaches outside a view that it was given, into the rest of that tensor; "
    "unless that is meant, it lacks a mask"
)
# What the emulator's driver gives Triton as the launcher of every kernel.
LAUNCHER = object()
# What its own launcher reads of a kernel's metadata.
LAUNCH_FACTS = (
    "shared",
    "num_ctas",
    "global_scratch_size",
    "profile_scratch_size",
    "tensordesc_meta",
)

# Of this thread: `instructions`, the count of those that it has had emulated.
counters = threading.local()


class EmulatorError(RuntimeError):
    """The kernel did something illegal, or the emulator cannot run it."""


def instruction_count() -> int:
    return int(getattr(counters, "instructions", 0))


def give_notice() -> None:
    if identify_stderr() == FIRST_STDERR:
        os.write(2, NOTICE.encode())
    else:
        # A capture such as pytest's would hide it, or take it for the script's output. When the
        # command ends, irscope shows what any compile has held back.
        folder = spool.FOLDER / "compiles" / spool.new_name()
        folder.mkdir()
        (folder / "errors").write_text(NOTICE)


def ask(request: dict[str, Any], inputs: list[bytes]) -> tuple[dict[str, Any], list[bytes]]:
    folder = os.open(spool.FOLDER, os.O_PATH)
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(None)
            # The folder's own path may be too long for a socket's address.
            connection.connect(f"/proc/self/fd/{folder}/emulator")
            for part in (json.dumps(request).encode() + b"\n", *inputs):
                connection.sendall(part)
            with connection.makefile("rb") as stream:
                reply = json.loads(stream.readline())
                outputs = [] if "error" in reply else [stream.read(len(each)) for each in inputs]
    except (OSError, ValueError) as error:
        raise EmulatorError(
            "irscope's emulator does not answer; has the recording ended?"
        ) from error
    finally:
        os.close(folder)
    if outputs and list(map(len, outputs)) != list(map(len, inputs)):
        raise EmulatorError("irscope's emulator was stopped")
    return reply, outputs


class Run:
    """Holds the contents of the launch's buffers before it, and after it once it has ended."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.inputs: list[bytes] = []
        self.outputs: list[bytes] | None = None

    def start(self) -> None:
        if spool.is_first("told-of-emulator"):
            with suppress(OSError):
                give_notice()
        reply, outputs = self.attempt()
        # A view may be only the base from which the kernel reaches the rest of its storage.
        if reply.get("isFault") and self.launch.widen():
            fault = reply["error"]
            reply, outputs = self.attempt()
            if "error" not in reply:
                spool.warn(OUTSIDE_VIEW, fault)
        with suppress(OSError), open(1, "w", closefd=False) as stdout:
            stdout.write(reply.get("printed", ""))
        if "error" in reply:
            raise EmulatorError(f"on irscope's emulator: {reply['error']}")
        for buffer, data in zip(self.launch.buffers, outputs):
            buffer.write(data)
        self.outputs = outputs
        counters.instructions = instruction_count() + reply["instructions"]

    def attempt(self) -> tuple[dict[str, Any], list[bytes]]:
        launch, kernel = self.launch, self.launch.kernel
        self.inputs = [bytes(buffer.read()) for buffer in launch.buffers]
        if "ptx" not in kernel.asm:
            raise EmulatorError(f"Triton has kept no PTX of {kernel.name} for irscope's emulator")
        metadata = {
            key: getattr(kernel.metadata, key)
            for key in LAUNCH_FACTS
            if hasattr(kernel.metadata, key)
        }
        blocks = math.prod(launch.grid) * kernel.metadata.num_ctas
        if size := blocks * (metadata.get("global_scratch_size") or 0):
            allocate_scratch(size, kernel.metadata.global_scratch_align)
        return ask(launch.to_json() | {"ptx": kernel.asm["ptx"], "metadata": metadata}, self.inputs)


def allocate_scratch(size: int, alignment: int) -> None:
    """The script's allocator is called as on a GPU, so that a missing one is an error here too."""
    from triton.runtime import _allocation

    # Newer releases keep it in a context variable.
    held = _allocation._allocator
    (held if callable(held) else held.get())(size, alignment, 0)

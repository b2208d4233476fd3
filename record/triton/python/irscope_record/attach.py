"""Records a process that is running already, as `with irscope.record()` asks."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from . import FINDER, HOOKS, patch, patches, spool


def instances_of(kind: type) -> list[Any]:
    # isinstance() would ask each object for its class, and wake up lazy ones.
    return [each for each in gc.get_objects() if issubclass(type(each), kind)]


def forget_kernels() -> None:
    """One from before the recording has no log, and one from within it loses its files."""
    if jit := sys.modules.get("triton.runtime.jit"):
        for function in instances_of(jit.JITFunction):
            getattr(function, "device_caches", {}).clear()
    if "torch._inductor.utils" in sys.modules:
        with spool.warning_on_failure("kernels that torch.compile has kept are not recorded"):
            sys.modules["torch"].compiler.reset()
            sys.modules["torch._inductor.utils"].clear_caches()


def unload_emulated_kernels() -> None:
    """Each would ask for a driver when it is deleted, and by then there is none."""
    if compiler := sys.modules.get("triton.compiler.compiler"):
        for kernel in instances_of(compiler.CompiledKernel):
            # The emulator's driver gives a kernel's name as its module.
            if isinstance(vars(kernel).get("module"), str):
                kernel.module = None


def set_variable(name: str, value: str | None) -> None:
    if value is None:
        os.environ.pop(name, None)
    else:
        os.environ[name] = value


def set_environment() -> None:
    """As for a command, so that the Pythons which this one starts are recorded too."""
    path = filter(None, [str(spool.FOLDER / "python"), os.environ.get("PYTHONPATH")])
    variables = {
        "PYTHONPATH": os.pathsep.join(path),
        "TORCHINDUCTOR_CACHE_DIR": str(spool.FOLDER / "inductor"),
        # Inductor points it into its own cache.
        "TRITON_CACHE_DIR": os.environ.get("TRITON_CACHE_DIR"),
    }
    for name, value in variables.items():
        patches.undo.callback(set_variable, name, os.environ.get(name))
        set_variable(name, value)


@contextmanager
def attached() -> Iterator[None]:
    patches.is_late = True
    with patches.undo:
        patches.undo.callback(sys.meta_path.remove, FINDER)  # type: ignore[arg-type]
        patches.undo.callback(forget_kernels)
        patches.undo.callback(unload_emulated_kernels)
        set_environment()
        for name in [name for name in HOOKS if name in sys.modules]:
            patch(sys.modules[name])
        forget_kernels()
        yield

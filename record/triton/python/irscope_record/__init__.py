"""Captures Triton's compiles and launches. Importing it only waits for the modules below."""

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# A module, and the function of ours that patches it. Each is patched as soon as it has run, before
# other modules copy names from it, and so that the user's own patches go on top.
HOOKS: "dict[str, list[str]]" = {
    "triton": [],
    "triton.runtime.cache": ["compiles.use_private_cache"],
    "triton.runtime.driver": ["driver.fall_back_on_emulator"],
    "triton.runtime.autotuner": ["benchmarks.tune_by_instructions"],
    "triton.compiler.compiler": ["compiles.capture_compiles", "launches.capture_launches"],
    "triton.testing": ["benchmarks.run_benchmarks_once"],
    "torch": ["torch_cuda.stand_in_for_cuda"],
    "torch._dynamo.device_interface": ["inductor.allow_triton_on_cpu"],
    "torch.utils._triton": ["inductor.find_triton"],
    "torch._inductor.config": ["inductor.configure"],
    "torch._inductor.runtime.triton_heuristics": ["inductor.adapt_autotuner"],
}


def identify_stderr() -> "tuple[int, int] | None":
    try:
        status = os.fstat(2)
    except OSError:
        return None
    return status.st_dev, status.st_ino


FIRST_STDERR = identify_stderr()


def can_record_triton() -> bool:
    """Goes by its files, since PyTorch may be imported first."""
    from importlib.util import find_spec

    spec = find_spec("triton")
    folders = (spec and spec.submodule_search_locations) or []
    # This module is as old as MLIR_DUMP_PATH and the present form of a launch's arguments.
    return any(os.path.exists(f"{each}/runtime/_allocation.py") for each in folders)


def patch(module: ModuleType) -> None:
    from . import spool

    name = module.__name__
    package = name.partition(".")[0]
    release = f"{package} {getattr(sys.modules[package], '__version__', 'of an unknown version')}"
    if not can_record_triton():
        if name == "triton":
            spool.warn(f"{release} is too old to record, so the script ran without irscope's hook")
        return
    for hook in HOOKS[name]:
        file, function = hook.split(".")
        with spool.warning_on_failure(f"irscope cannot hook into {name} of {release}"):
            getattr(import_module(f"{__name__}.{file}"), function)(module)


class PatchingFinder:
    """Finds a module as the other finders do, and has its loader patch it."""

    def find_spec(
        self, name: str, path: "list[str] | None" = None, target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if name not in HOOKS:
            return None
        others = sys.meta_path[sys.meta_path.index(self) + 1 :]  # type: ignore[arg-type]
        specs = (
            each.find_spec(name, path, target) for each in others if hasattr(each, "find_spec")
        )
        spec = next((each for each in specs if each is not None), None)
        if spec is not None and spec.loader is not None:
            spec.loader = PatchingLoader(spec.loader)  # type: ignore[assignment]
        return spec


class PatchingLoader:
    def __init__(self, loader: object) -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> object:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        module.__loader__ = module.__spec__.loader = self.loader  # type: ignore[assignment]
        self.loader.exec_module(module)  # type: ignore[attr-defined]
        patch(module)


FINDER = PatchingFinder()
sys.meta_path.insert(0, FINDER)  # type: ignore[arg-type]

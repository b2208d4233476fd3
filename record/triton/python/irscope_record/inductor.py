"""Has torch.compile launch through Triton, and with no GPU write Triton kernels at all."""

from __future__ import annotations

import functools
from types import SimpleNamespace
from typing import Any

from . import patches, torch_cuda
from .benchmarks import count_instructions
from .driver import EmulatorDriver
from .patches import replace, replace_function


def configure(config: Any) -> None:
    # The static launcher goes around Triton's, where launches are captured.
    if hasattr(config, "use_static_cuda_launcher"):
        replace(config, "use_static_cuda_launcher", False)
    if torch_cuda.is_standing_in:
        replace(config, "cpu_backend", "triton")
    # Workers that were started before the recording would compile out of its sight.
    if patches.is_late:
        replace(config, "compile_threads", 1)


def adapt_autotuner(heuristics: Any) -> None:
    """Its kernels for CPU tensors are then compiled for a GPU, and run on the emulator."""
    if not torch_cuda.is_standing_in:
        return

    def benchmark(fn: Any, *ignored: Any, **also_ignored: Any) -> Any:
        return count_instructions(fn)

    replace(heuristics, "GPUTarget", lambda *_: EmulatorDriver().get_current_target())
    benchmarker = SimpleNamespace(benchmark=benchmark, benchmark_gpu=benchmark)
    replace(heuristics, "benchmarker", benchmarker)
    replace(heuristics.triton_helpers, "set_driver_to_cpu", lambda: None)
    replace(heuristics.triton_helpers, "set_driver_to_gpu", lambda: None)


def allow_triton_on_cpu(interfaces: Any) -> None:
    if torch_cuda.is_standing_in:
        allow = staticmethod(lambda *_: None)
        replace(interfaces.CpuInterface, "raise_if_triton_unavailable", allow)


def find_triton(utilities: Any) -> None:
    """Dynamo follows a script into its own kernels only where it believes that they can run."""
    if torch_cuda.is_standing_in:
        replace_function(utilities, "has_triton", functools.cache(lambda: True))

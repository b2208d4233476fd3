"""The driver that Triton gets where there is no GPU."""

from __future__ import annotations

import sys
from typing import Any

from . import spool
from .patches import keep_state, replace

ARCHITECTURE: int = spool.SETTINGS["architecture"]
# What one block may have, by NVIDIA's table of compute capabilities. The others have 99 KiB.
SHARED_KIB = {70: 96, 72: 96, 75: 64, 80: 163, 87: 163, 90: 227, 100: 227, 103: 227, 110: 227}
SHARED_BYTES = SHARED_KIB.get(ARCHITECTURE, 99) * 1024
# Few, since persistent kernels launch a block for each.
MULTIPROCESSORS = 4
REGISTERS = 65536
MAX_THREADS = 1024
WARP_SIZE = 32


class Utilities:
    def get_device_properties(self, device: int) -> dict[str, int]:
        return {
            "max_shared_mem": SHARED_BYTES,
            "max_num_regs": REGISTERS,
            "multiprocessor_count": MULTIPROCESSORS,
            "warpSize": WARP_SIZE,
        }

    def load_binary(self, name: str, *rest: Any) -> tuple[Any, ...]:
        """A module, a function, its registers and spills, and the most threads."""
        # No registers are allocated. Scripts divide by their number, so it is the greatest.
        loaded = name, name, 255, 0
        # Older releases unpack only those four.
        loader = sys.modules["triton.compiler"].CompiledKernel._init_handles
        return (*loaded, MAX_THREADS) if "n_max_threads" in loader.__code__.co_names else loaded

    def unload_module(self, module: str) -> None:
        pass


class EmulatorDriver:
    utils = Utilities()

    @staticmethod
    def is_active() -> bool:
        return True

    def launcher_cls(self, src: Any, metadata: Any) -> object:
        from .emulator import LAUNCHER

        return LAUNCHER

    def get_current_target(self) -> Any:
        from triton.backends.compiler import GPUTarget

        return GPUTarget("cuda", ARCHITECTURE, WARP_SIZE)

    def get_current_device(self) -> int:
        return 0

    def set_current_device(self, device: int) -> None:
        pass

    def get_current_stream(self, device: int | None = None) -> int:
        return 0

    def get_device_capability(self, device: Any = None) -> tuple[int, int]:
        return divmod(ARCHITECTURE, 10)

    def get_active_torch_device(self) -> Any:
        import torch

        return torch.device("cuda", 0)

    def get_device_interface(self) -> Any:
        import torch

        return torch.cuda

    def get_benchmarker(self) -> Any:
        from .benchmarks import count_instructions

        return count_instructions

    def map_python_to_cpp_type(self, type: str) -> Any:
        from triton.backends.nvidia.driver import ty_to_cpp

        return ty_to_cpp(type)


def is_emulating() -> bool:
    # The active driver may be behind a proxy.
    return isinstance(getattr(sys.modules["triton"].runtime.driver.active, "utils", 0), Utilities)


def fall_back_on_emulator(module: Any) -> None:
    create_real_driver = module._create_driver

    def create_driver() -> Any:
        from . import torch_cuda

        # Asking a backend may import PyTorch, which only then starts to stand in.
        active = [each.driver.is_active() for each in module.backends.values()]
        if torch_cuda.is_standing_in or not any(active):
            return EmulatorDriver()
        return create_real_driver()

    replace(module, "_create_driver", create_driver)
    keep_state(module.driver)
    # Older releases have already handed the function to a lazy proxy.
    if (proxy := vars(module.driver).get("default")) is not None:
        keep_state(proxy)
        proxy._init_fn = create_driver

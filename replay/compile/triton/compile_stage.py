"""Takes one stage of a Triton log to PTX: compile_stage.py STAGE LEVEL CAPABILITY WARPS.

irscope-compile holds this text and gives it to the user's Python. LEVEL is ttir, ttgir or llvm.
It prints the bytes of shared memory on one line, and then the PTX. Status 77 says that Triton is
missing.
"""

import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

# Triton's own functions list the passes, so that their order and options fit its version. Of the
# two optimizing phases only these run: a replay must not repeat the pass under suspicion.
FROM_TTIR = {
    "inliner",
    "symbol_dce",
    "rewrite_tensor_pointer",
    "rewrite_tensor_descriptor_to_pointer",
    "convert_to_ttgpuir",
}
FROM_TTGIR = {
    "f32_dot_tc",
    "accelerate_matmul",
    "check_matmul_two_cta",
    "optimize_descriptor_encoding",
    "tma_lowering",
    "fence_insertion",
    "lower_mma",
}
FROM_LLVM = {"warp_specialize_to_llvm", "nvgpu_to_llvm", "nvvm_to_llvm"}
# Triton would name the version of its own ptxas, which may be newer than the GPU's driver.
PTX_UP_TO_HOPPER = 84


class PassFilter:
    """Makes Triton's `add_NAME` functions do nothing unless NAME is allowed."""

    def __init__(self, *packages: ModuleType) -> None:
        # None allows all.
        self.allowed: set[str] | None = None
        for package in packages:
            for module in list(vars(package).values()):
                if isinstance(module, ModuleType):
                    for name in dir(module):
                        if name.startswith("add_"):
                            self.guard(module, name)

    def guard(self, module: ModuleType, name: str) -> None:
        add = getattr(module, name)

        def add_if_allowed(*arguments: Any, **keywords: Any) -> None:
            if self.allowed is None or name.removeprefix("add_") in self.allowed:
                add(*arguments, **keywords)

        setattr(module, name, add_if_allowed)


def main(stage: Path, level: str, capability: int, warps: int) -> int:
    # The user may still have the settings that made the log.
    for name in ("MLIR_ENABLE_DUMP", "LLVM_IR_ENABLE_DUMP", "NVPTX_ENABLE_DUMP"):
        os.environ.pop(name, None)
    os.environ["TRITON_DISABLE_LINE_INFO"] = "1"
    try:
        from triton._C.libtriton import ir, nvidia, passes
        from triton.backends.compiler import GPUTarget
        from triton.compiler.compiler import make_backend
    except ImportError:
        return 77

    backend = make_backend(GPUTarget("cuda", capability, 32))
    ptx_version = PTX_UP_TO_HOPPER if capability <= 90 else None
    # With fused products the lanes of a reduction round differently, and all then store their
    # sum in one place: a race, whose winner would be chosen by the device.
    options = backend.parse_options(
        {"num_warps": warps, "ptx_version": ptx_version, "enable_fp_fusion": False}
    )
    context = ir.context()
    ir.load_dialects(context)
    backend.load_dialects(context)
    module = ir.parse_mlir_module(str(stage), context)
    module.context = context

    only = PassFilter(passes, nvidia.passes)
    metadata: dict[str, Any] = {}
    if level == "ttir":
        only.allowed = FROM_TTIR
        backend.make_ttir(module, metadata, options, capability)
    if level != "llvm":
        only.allowed = FROM_TTGIR | (FROM_TTIR if level == "ttir" else set())
        backend.make_ttgir(module, metadata, options, capability)
    only.allowed = FROM_LLVM if level == "llvm" else None
    llvm_ir = backend.make_llir(module, metadata, options, capability)
    print(metadata["shared"])
    print(backend.make_ptx(llvm_ir, metadata, options, capability))
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]), int(sys.argv[4])))

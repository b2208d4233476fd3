"""Lowers one stage of a Triton log: compile_stage.py STAGE REQUEST DESCRIPTORS MODULES.

irscope-compile holds this text and gives it to the user's Python. REQUEST is JSON, and the others
are files. DESCRIPTORS is TTGIR that shows those of a lowered stage, or empty. MODULES is JSON: the
name and text of each script beside this one, each after those that it imports.
The last line that it prints is JSON: the `code`, Triton's
`metadata` for the launch, the `passes` that changed the stage, what they have `redone`, each with
the passes and operations concerned, and the `sites` of the probes. Status 77 says that Triton is
missing, and 78 that it cannot read the stage. With no arguments it is a ForkServer.
"""

import fcntl
import importlib
import inspect
import json
import os
import re
import resource
import signal
import socket
import struct
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

# Triton's own functions list the passes, so that their order and options fit its version. Passes go
# by the NAME of their `add_NAME`. Of the two optimizing phases only these run: a replay must not
# repeat the pass under suspicion.
FROM_TTIR = {
    "inliner",
    "symbol_dce",
    "rewrite_tensor_pointer",
    "rewrite_tensor_descriptor_to_pointer",
    "convert_to_ttgpuir",
}
FROM_TTGIR = {
    "f32_dot_tc",
    "assign_cga_layouts",
    "accelerate_matmul",
    "check_matmul_two_cta",
    "optimize_descriptor_encoding",
    "tma_lowering",
    "remove_tmem_tokens",
    "lower_clc",
    "fence_insertion",
    "lower_mma",
}
# One pass runs these among others, so Triton's functions do not list them.
WITHIN_WARP_SPECIALIZATION = ("insert_tmem_aref", "lower_aref", "lower_warp_group")
FROM_LLVM = {"warp_specialize_to_llvm", "nvgpu_to_llvm", "nvvm_to_llvm", "di_scope"}
# The phase that lowers to LLVM can do without these.
OPTIMIZERS = {
    "canonicalize_llvm_ir",
    "canonicalizer",
    "combine_tensor_select_and_if",
    "cse",
    "symbol_dce",
}
# These fold or canonicalize whatever they meet, so each runs only where its pattern finds work.
NEEDS = {
    "inliner": r"tt\.func private(?!.*noinline = true)",
    "rewrite_tensor_pointer": r"!tt\.ptr<tensor",
    "rewrite_tensor_descriptor_to_pointer": "tensordesc",
    "optimize_descriptor_encoding": r"tensordesc<[^,>]*>",
    "tma_lowering": "tensordesc",
    "f32_dot_tc": r"inputPrecision = \w+x\d",
    "assign_cga_layouts": r'(?s)\A(?!.*(#ttg\.nvidia_mma|"ttg\.num-ctas" = 1 )).*tt\.dot',
    "accelerate_matmul": r"(?s)\A(?!.*#ttg\.nvidia_mma).*tt\.dot",
    # Lowering makes a product asynchronous, and only then does its reader have to wait.
    "insert_tmem_aref": r"(?s)\A(?!.*nvws\.aref\.create[^\n]*tensor_memory).*nvws\.aref",
    "lower_aref": r"nvws\.aref",
    "lower_warp_group": r"nvws\.warp_group",
    # This one only takes long.
    "initialize_ws_cluster_barriers": r'ttg\.warp_specialize|"ttg\.num-ctas" = (?!1 )',
}
# The attribute that a pass leaves on the module. The replay of a stage that has one
# starts after that pass, so that what the real compile has decided stands, right or wrong.
LEAVES = {
    "allocate_warp_groups": "ttg.total-num-warps",
    "allocate_shared_memory": "ttg.shared",
    "allocate_shared_memory_nv": "ttg.shared",
    "allocate_tensor_memory": "ttg.tensor_memory_size",
    "allocate_global_scratch_memory": "ttg.global_scratch_memory_size",
}
# What a pass decides, and the operations that state it.
DECIDES = {
    "remove_layout_conversions": ("layouts that need less shared memory", []),
    "assign_cga_layouts": ("the shares of a cluster's blocks", []),
    "insert_tmem_aref": ("the owners of tensor memory", []),
    "lower_aref": ("the barriers between warp groups", []),
    "accelerate_matmul": ("the layouts of matrix products", []),
    "optimize_descriptor_encoding": ("the layouts of tensor descriptors", []),
    "allocate_warp_groups": ("the warp groups", []),
    "allocate_shared_memory": ("the offsets in shared memory", []),
    "allocate_shared_memory_nv": ("the offsets in shared memory", []),
    "allocate_tensor_memory": ("the offsets in tensor memory", []),
    "cluster_barrier_mbar_allocator": ("the barriers of clusters", []),
    "fence_insertion": ("fences", ["ttng.fence_async_shared"]),
    "proxy_fence_insertion": ("proxy fences", ["ttng.fence_async_shared"]),
    "membar": ("barriers", ["ttg.barrier", "gpu.barrier"]),
    "tmem_barrier_insertion": ("barriers for tensor memory", ["ttg.barrier"]),
    "tmem_wait_insertion": ("waits for tensor memory", []),
}
# What one block may have, by NVIDIA's table of compute capabilities. The others have 99 KiB.
SHARED_KIB = {70: 96, 72: 96, 75: 64, 80: 163, 87: 163, 90: 227, 100: 227, 103: 227, 110: 227}
# The user may still have the settings that made the log. Some name files to write over.
DUMP_SETTINGS = (
    "MLIR_ENABLE_DUMP",
    "MLIR_DUMP_PATH",
    "LLVM_IR_ENABLE_DUMP",
    "NVPTX_ENABLE_DUMP",
    "TRITON_DUMP_MIR",
    "TRITON_REPRODUCER_PATH",
)
# Either would change the debug information, which carries the lines of the stage into the PTX.
DEBUG_SETTINGS = ("TRITON_DISABLE_LINE_INFO", "LLVM_EXTRACT_DI_LOCAL_VARIABLES")


class Request(NamedTuple):
    # ttir, ttgir or llvm.
    level: str
    capability: int
    warps: int
    # Triton's num_ctas.
    blocks: int
    # The lowering uses no later version's instructions.
    newest_ptx: int
    # ptx, llir, or unfolded-llir, which no pass of LLVM's has seen.
    goal: str
    # It is to show its undefined behaviour.
    checks: bool
    # What the debug information is to call the stage.
    file_name: str
    # As Probes.h spells its requests.
    probes: list[dict[str, Any]]


class TooMuchSharedMemory(Exception):
    """The replay's own allocation is over the limit."""


def text_of(module: Any) -> str:
    """Without locations, where the release can leave them out."""
    return str(module.str_nodebug() if hasattr(module, "str_nodebug") else module)


def code_of(text: str) -> str:
    """Leaves out the module's attributes, where passes state even that they had nothing to do."""
    return re.sub(r"(?m)^module .*", "", text, count=1)


class PassRunner:
    """Makes each of Triton's `add_NAME` functions run its pass at once, if at all, and notes which
    passes change the module."""

    def __init__(self, ir: Any, *packages: ModuleType) -> None:
        self.ir = ir
        for package in packages:
            for group in list(vars(package).values()):
                if isinstance(group, ModuleType):
                    for name in dir(group):
                        if name.startswith("add_"):
                            self.intercept(group, name)

    def start(self, module: Any, shared_kib: int) -> None:
        self.module = module
        self.shared_kib = shared_kib
        self.text = text_of(module)
        self.allows: Callable[[str], bool] = lambda _: False
        # No pass runs until those that left these attributes have gone by.
        self.ahead: set[str] = set()
        self.passes: list[str] = []
        self.redone: dict[str, list[str]] = {}

    def intercept(self, group: ModuleType, function: str) -> None:
        add = getattr(group, function)
        name = function.removeprefix("add_")

        def run_if_needed(_manager: Any, *arguments: Any, **keywords: Any) -> None:
            if self.ahead:
                self.ahead.discard(LEAVES.get(name, ""))
            elif self.allows(name) and re.search(NEEDS.get(name, ""), self.text):
                manager = self.ir.pass_manager(self.module.context)
                add(manager, *arguments, **keywords)
                self.run(name, manager)

        setattr(group, function, run_if_needed)

    def run(self, name: str, manager: Any) -> None:
        try:
            manager.run(self.module, name)
        except TypeError:  # Older releases take no name for the run.
            manager.run(self.module)
        if LEAVES.get(name) == "ttg.shared":
            needed = self.module.get_int_attr("ttg.shared") or 0
            if needed > self.shared_kib * 1024:
                raise TooMuchSharedMemory(needed)
        if name == "di_scope":
            return
        before, self.text = self.text, text_of(self.module)
        if self.text == before:
            return
        # As in `builtin.module(llvm.func(cse),inline{default-pipeline=canonicalize})`.
        pipeline = manager.get_pipeline_str()
        names = re.findall(r"([\w-]+)(?=[,)])", re.sub(r"\{[^{}]*\}", "", pipeline))
        self.passes += names + re.findall(r"default-pipeline=([\w-]+)", pipeline)
        if name in DECIDES and code_of(self.text) != code_of(before):
            what, operations = DECIDES[name]
            self.redone[what] = names + operations


def main(stage: Path, request: Request, descriptors: Path, modules: Path) -> int:
    level, capability = request.level, request.capability
    try:
        from triton._C.libtriton import ir, llvm, nvidia, passes
        from triton.backends.compiler import GPUTarget
        from triton.backends.nvidia import compiler
        from triton.compiler.compiler import make_backend
    except ImportError:
        return 77

    backend = make_backend(GPUTarget("cuda", capability, 32))
    version_of = compiler.ptx_get_version
    compiler.ptx_get_version = lambda release: min(version_of(release), request.newest_ptx)
    # With fused products the lanes of a reduction round differently, and all then store their
    # sum in one place: a race, whose winner would be chosen by the device.
    options = backend.parse_options(
        {"num_warps": request.warps, "num_ctas": request.blocks, "enable_fp_fusion": False}
    )
    context = ir.context()
    ir.load_dialects(context)
    backend.load_dialects(context)

    def parse(text: str) -> Any:
        with tempfile.TemporaryFile("w") as file:
            file.write(text)
            file.flush()
            return ir.parse_mlir_module(f"/proc/self/fd/{file.fileno()}", context)

    runner = PassRunner(ir, passes, nvidia.passes)
    metadata: dict[str, Any] = {"num_ctas": request.blocks}
    if descriptors.read_text():
        metadata["tensordesc_meta"] = parse(descriptors.read_text()).get_tensordesc_metadata()
    # That level still inlines and links what the back end needs.
    llvm.OPTIMIZE_O3 = llvm.OPTIMIZE_O0
    if request.goal == "unfolded-llir":
        llvm.optimize_module = lambda *_arguments, **_keywords: None

    def parse_stage(text: bytes) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            named = Path(folder, request.file_name)
            named.write_bytes(text)
            return ir.parse_mlir_module(str(named), context)

    sites: list[dict[str, Any]] = []

    def instrumented(module: Any) -> Any:
        for name, source in json.loads(modules.read_text()):
            sys.modules[name] = ModuleType(name)
            exec(source, vars(sys.modules[name]))  # noqa: S102
        text = stage.read_bytes().decode(errors="replace")
        if request.probes:
            text, sites[:] = sys.modules["add_probes"].add_probes(module, text, level, request.probes)
        elif request.goal == "unfolded-llir":
            text = sys.modules["add_barriers"].add_barriers(module, text, level)
        else:
            return sys.modules["add_checks"].add_checks(module, text_of(module), parse)
        return parse_stage(text.encode())

    def lower(shared_kib: int, further: set[str]) -> Any:
        try:
            module = parse_stage(stage.read_bytes())
        except RuntimeError:
            sys.exit(78)
        if request.probes or request.goal == "unfolded-llir" or (request.checks and level != "llvm"):
            module = instrumented(module)
        module.context = context
        runner.start(module, shared_kib)
        if level == "ttgir" and "nvws." in runner.text:
            runner.allows = WITHIN_WARP_SPECIALIZATION.__contains__
            for name in WITHIN_WARP_SPECIALIZATION:
                getattr(nvidia.passes.nvws, f"add_{name}")(None)
        if level == "ttgir":
            runner.ahead = {key for key in LEAVES.values() if module.get_int_attr(key) is not None}
        if level == "ttir":
            runner.allows = FROM_TTIR.__contains__
            further = further | FROM_TTIR
            # Older releases take no capability here.
            count = len(inspect.signature(backend.make_ttir).parameters)
            backend.make_ttir(*(module, metadata, options, capability)[:count])
        if level == "llvm":
            runner.allows = FROM_LLVM.__contains__
        else:
            runner.allows = (FROM_TTGIR | further).__contains__
            backend.make_ttgir(module, metadata, options, capability)
            runner.allows = lambda name: name not in OPTIMIZERS
        return backend.make_llir(module, metadata, options, capability)

    try:
        code = lower(SHARED_KIB.get(capability, 99), set())
    except TooMuchSharedMemory:
        # Each conversion of a layout passes through it, even one of a tile of pointers.
        try:
            code = lower(max(SHARED_KIB.values()), {"remove_layout_conversions"})
        except TooMuchSharedMemory as needed:
            sys.exit(f"error: it needs {needed} bytes of shared memory, which no GPU has")
    if request.goal == "ptx":
        code = backend.make_ptx(code, metadata, options, capability)
    answer = {
        "code": code,
        "metadata": metadata,
        "passes": list(dict.fromkeys(runner.passes)),
        # No pass on TTIR has a say in these things.
        "redone": {} if level == "ttir" else runner.redone,
        "sites": json.dumps(sites),
    }
    print("\n" + json.dumps(answer))
    return 0


def serve_forks() -> list[str]:
    """As serveForks() in ForkServer.h."""
    importlib.import_module("triton.backends.nvidia.compiler")
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    requests = socket.socket(fileno=os.dup(0))
    while True:
        words, descriptors, _, _ = socket.recv_fds(requests, 1 << 16, 64)
        if not words:
            sys.exit(0)
        if os.fork() == 0:
            break
        for descriptor in descriptors:
            os.close(descriptor)
    requests.close()
    replies, *files = descriptors
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if run := os.fork():
        os.write(replies, struct.pack("i", os.waitpid(run, 0)[1]))
        os._exit(0)
    fcntl.fcntl(replies, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(replies, fcntl.F_SETFL, os.O_ASYNC)
    os.write(replies, struct.pack("i", os.getpid()))
    for stream in range(3):
        os.dup2(files.pop(0), stream)
    return [f"/dev/fd/{files.pop(0)}" if word == "F" else word[1:] for word in words.decode().split("\0")[:-1]]


if __name__ == "__main__":
    for setting in DUMP_SETTINGS + DEBUG_SETTINGS:
        os.environ.pop(setting, None)
    stage, request, *files = sys.argv[1:] or serve_forks()
    status = main(Path(stage), Request(**json.loads(request)), *map(Path, files))
    # Tearing Triton down takes longer than some compiles.
    sys.stdout.flush()
    os._exit(status)

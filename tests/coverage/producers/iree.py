"""The programs in sample_dumps/programs/iree, and two real logs of IREE's, against numpy."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coverage_model import ROOT, SAMPLES, Array, Program, Skipped, random, remade

TOLERANCE = 1e-4


def precedes_vm(stage: dict[str, Any], text: str) -> bool:
    """From there on, passes change only code for IREE's virtual machine."""
    return "vm.module" not in text


def run_on_cpu(name: str, inputs: Sequence[Array], folder: Path) -> Array:
    """What IREE's own CPU back end and runtime make of the program."""
    path = f"{ROOT}/build/producers/bin:{os.environ['PATH']}"

    def run(tool: str, *arguments: object) -> None:
        if not (found := shutil.which(tool, path=path)):
            raise Skipped(f"{tool} is not installed; scripts/setup-producers installs it")
        subprocess.run([found, *map(str, arguments)], cwd=folder, check=True, capture_output=True)

    for number, array in enumerate(inputs):
        np.save(folder / f"cpu{number}.npy", array)
    source = SAMPLES / f"programs/iree/{name}.mlir"
    target = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"]
    run("iree-compile", source, *target, "-o", "cpu.vmfb")
    given = [f"--input=@cpu{number}.npy" for number in range(len(inputs))]
    run("iree-run-module", "--module=cpu.vmfb", "--device=local-sync", *given, "--output=@out.npy")
    result: Array = np.load(folder / "out.npy")
    return result


def fresh(name: str, inputs: Sequence[Array], out: Array) -> Program:
    def make_log(folder: Path) -> Path:
        np.testing.assert_allclose(run_on_cpu(name, inputs, folder), out, TOLERANCE, TOLERANCE)
        return remade("remake-iree", name)(folder)

    given, options = dict(enumerate(inputs)), [f"--entry={name.replace('-', '_')}"]
    return Program(
        "IREE, samples", name, make_log, given, {"result0": out}, options, TOLERANCE, precedes_vm
    )


def real_log(name: str) -> Callable[[Path], Path]:
    def find(folder: Path) -> Path:
        log = Path(os.environ.get("IRSCOPE_REAL_LOGS", ""), name)
        if not log.exists():
            raise Skipped("IRSCOPE_REAL_LOGS does not name the folder of real logs")
        return log

    return find


def real(name: str, entry: str, inputs: Sequence[Array], out: Array, error: float) -> Program:
    log = real_log(f"iree-cuda-{name}.log")
    given, options = dict(enumerate(inputs)), ["--timeout=300", f"--entry={entry}"]
    return Program(
        "IREE, real logs", name, log, given, {"result0": out}, options, error, precedes_vm
    )


def programs() -> Iterator[Program]:
    a, b = random(12, 50), random(12, 50, seed=1)
    yield fresh("elementwise", [a, b], np.exp(a) * b + 1)
    a = random(6, 512)
    yield fresh("reduction", [a], a.sum(1))
    a = random(5, 256)
    yield fresh("softmax", [a], np.exp(a) / np.exp(a).sum(1, keepdims=True))
    a, b = random(64, 48), random(48, 96)
    yield fresh("matmul", [a, b], a @ b)
    a, b = random(64, 64, dtype=np.float16), random(64, 128, dtype=np.float16)
    yield fresh("matmul-f16", [a, b], a.astype(float) @ b)
    a, b = random(1, 10, 10, 4), random(3, 3, 4, 8)
    windows = sliding_window_view(a, (3, 3), (1, 2))
    yield fresh("convolution", [a, b], np.einsum("nhwcij,ijcf->nhwf", windows, b))

    a, b, c = (random(512, 256, seed=seed) for seed in range(3))
    yield real("2023-two-add", "twoadd_static", [a, b, c], a + b + c, TOLERANCE)
    # This one keeps its sums in halves, in which small whole numbers are exact.
    shapes = [(512, 128), (128, 512), (512, 512)]
    a, b, c = (np.round(3 * random(*shape, dtype=np.float16)) for shape in shapes)
    entry = (
        "matmul_accumulate_512x128xf16_times_128x512xf16_into_512x512xf16"
        "_for_LLVMGPUMatmulTensorCore_32_32_16_64_2_1"
    )
    yield real("2025-sm86-tensorcore", entry, [a, b, c], a.astype(float) @ b + c, 0)

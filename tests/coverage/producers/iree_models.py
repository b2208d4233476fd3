"""The shared ONNX models, as IREE compiles them for each target, against onnxruntime."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from coverage_model import Program
from producers.iree import TOLERANCE, precedes_vm
from sweep_model import must, producer, shared_cases

CPU = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-triple=x86_64-unknown-unknown-eabi-elf",
    "--iree-llvmcpu-target-cpu=x86-64-v3",
)
TARGETS = {
    "cuda": ("--iree-hal-target-device=cuda", "--iree-cuda-target=sm_80"),
    "llvm-cpu": CPU,
    "hip": ("--iree-hal-target-device=hip", "--iree-rocm-target=gfx942"),
}
# The model, and the dimension of its input and its output that is left open.
MODELS = {
    "mlp": ("mlp", None),
    "mlp-dynamic": ("mlp", 0),
    "cnn": ("cnn", None),
    "cnn-dynamic": ("cnn", 0),
    "transformer": ("tf", None),
    "transformer-dynamic": ("tf", 1),
}
OPEN_DIMENSION = """import onnx, sys
model = onnx.load(sys.argv[1])
for value in (*model.graph.input, *model.graph.output):
    value.type.tensor_type.shape.dim[int(sys.argv[2])].dim_param = "n"
onnx.save(model, sys.argv[1])"""


def make_log(model: bytes, dimension: int | None, target: Sequence[str], folder: Path) -> Path:
    (folder / "model.onnx").write_bytes(model)
    python = producer("python")
    if dimension is not None:
        must(python, "-c", OPEN_DIMENSION, "model.onnx", dimension, cwd=folder)
    importer = (python, "-m", "iree.compiler.tools.import_onnx")
    must(*importer, "model.onnx", "-o", "model.mlir", cwd=folder)
    dumps = ("--mlir-disable-threading", "--mlir-print-ir-after-all")
    options = (*target, "--iree-opt-level=O3", *dumps, "-o", "/dev/null")
    log = folder / "model.log"
    log.write_text(must(producer("iree-compile"), "model.mlir", *options, cwd=folder).stderr)
    return log


def programs() -> Iterator[Program]:
    with TemporaryDirectory() as made:
        must(producer("python"), "-B", shared_cases("iree") / "gen_onnx.py", cwd=made)
        for target, options in TARGETS.items():
            for name, (source, dimension) in MODELS.items():
                model = Path(made, f"{source}.onnx").read_bytes()
                yield Program(
                    f"IREE, models for {target}",
                    f"{name}-{target}",
                    partial(make_log, model, dimension, options),
                    {0: np.load(f"{made}/{source}_x.npy")},
                    {"result0": np.load(f"{made}/{source}_y.npy")},
                    ["--entry=main", "--timeout=300"],
                    TOLERANCE,
                    precedes_vm,
                )

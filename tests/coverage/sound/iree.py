"""The shared IREE cases, as IREE compiles them for sm_80."""

import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from coverage_model import Skipped
from sweep_model import Case, Made, must, producer, run, shared_cases

PROGRAMS = ("attn", "consteval", "dyn", "jmlp", "powi", "q8")
ONNX_MODELS = ("mlp", "cnn", "tf", "tfdyn", "q8")
OPTIONS = (
    "--iree-hal-target-device=cuda",
    "--iree-cuda-target=sm_80",
    "--iree-opt-level=O3",
    "--mlir-disable-threading",
    "--mlir-print-ir-after-all",
)
ELIDING = ("--mlir-elide-elementsattrs-if-larger=8", "--mlir-elide-resource-strings-if-larger=8")


def compile_in(folder: Path, options: Sequence[str] = ()) -> Made:
    """A compile that fails still has sound passes before the failure."""
    compiler = producer("iree-compile")
    compiled = run(compiler, "input.mlir", "-o", "/dev/null", *OPTIONS, *options, cwd=folder)
    if "IR Dump" not in compiled.stderr:
        raise RuntimeError(compiled.stderr)
    (folder / "compile.log").write_text(compiled.stderr)
    return Made("compile.log", groups=["IREE"])


def make(name: str, options: Sequence[str], folder: Path) -> Made:
    shutil.copyfile(shared_cases("iree") / f"{name}.mlir", folder / "input.mlir")
    return compile_in(folder, options)


def make_onnx(name: str, folder: Path) -> Made:
    python = producer("python")
    if run(python, "-c", "import onnx, onnxruntime").returncode != 0:
        raise Skipped("onnx is not installed; scripts/setup-producers installs it")
    with TemporaryDirectory() as models:
        must(python, "-B", shared_cases("iree") / "gen_onnx.py", cwd=models)
        importer = (python, "-m", "iree.compiler.tools.import_onnx")
        must(*importer, f"{models}/{name}.onnx", "-o", folder / "input.mlir")
    return compile_in(folder)


def cases() -> Iterator[Case]:
    for name in PROGRAMS:
        yield Case(f"iree-{name}", partial(make, name, ()))
    yield Case("iree-consteval-elided", partial(make, "consteval", ELIDING))
    for name in ONNX_MODELS:
        yield Case(f"iree-onnx-{name}", partial(make_onnx, name))

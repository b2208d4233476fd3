"""Makes the benchmark's logs with real compilers, and keeps them for the next run."""

import random
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from measure import PROGRAMS, Command

LOWERING = (
    "func.func(convert-linalg-to-loops,canonicalize,cse,loop-invariant-code-motion),"
    "convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts,canonicalize"
)


def kept(path: Path, write: Callable[[BinaryIO], object]) -> Path:
    if not path.exists():
        partial = path.with_suffix(".partial")
        with partial.open("wb") as file:
            write(file)
        partial.rename(path)
    return path


def log_of(command: Command, log: BinaryIO, source: str = "") -> None:
    subprocess.run(command, input=source.encode(), stdout=subprocess.DEVNULL, stderr=log, check=True)


def llvm_compile(work: Path) -> Path:
    source = PROGRAMS / "containers.cc"
    command: Command = ["clang++-22", "-O2", "-mllvm", "-print-after-all", "-S", source, "-o", "-"]
    return kept(work / "llvm.log", lambda log: log_of(command, log))


def tenfold(original: Path, work: Path) -> Path:
    """Each copy has other names for its C++ symbols, so that few of its dumps recur."""

    def join(log: BinaryIO) -> None:
        for number in range(10):
            with original.open("rb") as part:
                while lines := part.readlines(1 << 20):
                    log.write(b"".join(lines).replace(b"_Z", b"_%d" % number))

    return kept(work / f"{original.stem}-tenfold.log", join)


def layer(number: int, extra: str = "") -> str:
    rows, columns = 8 + number % 61, 16 + number // 61
    a, b, c = (f"memref<{m}x{n}xf32>" for m, n in [(rows, 32), (32, columns), (rows, columns)])
    return f"""func.func @layer{number}(%a: {a}, %b: {b}, %c: {c}) {{
  {extra}
  %bias = arith.constant {number}.5 : f32
  linalg.fill ins(%bias : f32) outs(%c : {c})
  linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c})
  linalg.add ins(%c, %c : {c}, {c}) outs(%c : {c})
  return
}}
"""


def mlir_log(path: Path, module: str, pipeline: str) -> Path:
    flags = ["--mlir-print-ir-after-all", "--mlir-print-ir-module-scope", "--mlir-disable-threading"]
    command = ["mlir-opt-22", f"--pass-pipeline=builtin.module({pipeline})", *flags]
    return kept(path, lambda log: log_of(command, log, module))


def mlir_functions(work: Path, count: int) -> Path:
    return mlir_log(work / f"mlir-{count}-functions.log", "".join(map(layer, range(count))), LOWERING)


def mlir_constants(work: Path) -> Path:
    """Eight layers, and 4 MB of weights in each dump."""
    numbers = random.Random(1)
    module = "".join(map(layer, range(8)))
    for number in range(8):
        weights = struct.pack("65536f", *(numbers.gauss(0, 1) for _ in range(65536))).hex().upper()
        module += f'memref.global constant @w{number} : memref<65536xf32> = dense<"0x{weights}">\n'
    return mlir_log(work / "mlir-constants.log", module, LOWERING)


def renumbered_modules(work: Path) -> tuple[Path, Path]:
    """200,000 lines each. In the second, every function has a new first value."""

    def lowered(extra: str) -> Callable[[BinaryIO], object]:
        module = "".join(layer(number, extra) for number in range(1430))
        pipeline = "func.func(convert-linalg-to-loops),convert-scf-to-cf,convert-to-llvm"
        command = ["mlir-opt-22", f"--pass-pipeline=builtin.module({pipeline})"]
        return lambda file: subprocess.run(command, input=module.encode(), stdout=file, check=True)

    return (
        kept(work / "before.mlir", lowered("")),
        kept(work / "after.mlir", lowered('%0 = llvm.inline_asm has_side_effects "", "=r" : () -> i8')),
    )

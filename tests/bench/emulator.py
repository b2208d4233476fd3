"""The speed of the emulator, with all its checks, against native code."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from measure import IRSCOPE, TRITON, Command, Row, best_of, output_of, run, time_row

SIZE = 512
TENSOR_SIZE = 1024

EACH_ROW = """
float a[n * n], b[n * n], c[n * n];
int main(void) {
  for (int i = 0; i < n * n; ++i)
    a[i] = b[i] = i % 9 - 4;
  for (int row = 0; row < n; ++row)
"""

SCALAR_C = EACH_ROW + """\
    for (int column = 0; column < n; ++column) {
      float sum = 0;
      for (int k = 0; k < n; ++k)
        sum += a[row * n + k] * b[k * n + column];
      c[row * n + column] = sum;
    }
}
"""

# In the order that a compiler can vectorize.
PLAIN_C = EACH_ROW + """\
    for (int k = 0; k < n; ++k)
      for (int column = 0; column < n; ++column)
        c[row * n + column] += a[row * n + k] * b[k * n + column];
}
"""

INTEGER_LOOP = """
unsigned mix(unsigned count) {
  unsigned state = 1, sum = 0;
  for (unsigned i = 0; i < count; ++i) {
    state = state * 1664525 + 1013904223;
    sum += (state >> 16) ^ i;
  }
  return sum;
}
"""
ROUNDS = 100_000_000

NAIVE_CUDA = f"""
#include <__clang_cuda_builtin_vars.h>
enum {{ n = {SIZE} }};
extern "C" __attribute__((global)) void matmul(const float *a, const float *b, float *c) {{
  int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < n; ++k)
    sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}}
"""

MATRIX = f"memref<{SIZE}x{SIZE}xf32>"
LINALG = f"""
func.func @matmul(%a: {MATRIX}, %b: {MATRIX}, %c: {MATRIX}) {{
  linalg.matmul ins(%a, %b : {MATRIX}, {MATRIX}) outs(%c : {MATRIX})
  return
}}
"""

SCALAR = ("-O2", "-fno-vectorize", "-fno-slp-vectorize")


def row_of(work: Path, subject: str, stage: Command, name: str, flags: Command, source: str, limit: float) -> Row:
    """In processor time, on one core."""
    job, native = work / "emulated.job", work / "native"
    run([IRSCOPE, "bundle", *stage, "-o", job])
    output_of(["clang-22", *flags, "-xc", "-", "-o", native], source)
    one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    costs = best_of(
        3,
        lambda: run([*one_core, IRSCOPE.with_name("irscope-run"), "--device", "cpu"], source=job),
        lambda: run([*one_core, native]),
    )
    ours, theirs = (replace(cost, seconds=cost.cpu_seconds) for cost in costs)
    return time_row("emulator", subject, ours, name, theirs, limit)


def naive_rows(work: Path) -> Iterator[Row]:
    cuda = work / "naive-matmul.ptx"
    device_only = ["--cuda-device-only", "--cuda-gpu-arch=sm_80", "-nocudainc", "-nocudalib", "-w"]
    device_only.append("--cuda-feature=+ptx80")
    output_of(["clang++-22", "-O2", *device_only, "-S", "-xcuda", "-", "-o", cuda], NAIVE_CUDA)
    linalg = work / "linalg-matmul.mlir"
    linalg.write_text(LINALG)
    matrices = [f"--arg={index}={SIZE}x{SIZE}xf32" for index in range(3)]
    kernels: dict[str, Command] = {
        "naive matmul in CUDA": [cuda, "1", *matrices, f"--grid={SIZE // 16},{SIZE // 16}", "--block=16,16"],
        "linalg.matmul": [linalg, "1"],
    }
    # The second also loads and stores its sum in each step.
    for (name, stage), limit in zip(kernels.items(), (2, 15), strict=True):
        yield row_of(work, f"{name}, {SIZE} cubed", stage, "scalar C", [*SCALAR, f"-Dn={SIZE}"], SCALAR_C, limit)


def tensor_core_row(work: Path) -> Row:
    ptx, n = work / "triton-matmul.ptx", TENSOR_SIZE
    shared = output_of(["env", "KERNEL=matmul", *TRITON, ptx]).strip()
    # Triton adds two pointers to scratch memory.
    values = [*[f"{n}x{n}xf16"] * 3, n, n, "1xi8", "1xi8"]
    stage: Command = [ptx, "1", f"--grid={n // 64},{n // 64}", f"--shared-bytes={shared}"]
    stage += [f"--arg={index}={value}" for index, value in enumerate(values)]
    flags = ["-O3", "-march=native", f"-Dn={n}"]
    return row_of(work, f"f16 tensor-core matmul, {n} cubed", stage, "clang -O3 -march=native", flags, PLAIN_C, 10)


def host_row(work: Path) -> Row:
    loop = work / "integer-loop.ll"
    flags = [*SCALAR, "-fno-unroll-loops"]
    output_of(["clang-22", *flags, "-S", "-emit-llvm", "-xc", "-", "-o", loop], INTEGER_LOOP)
    main = f"volatile unsigned rounds = {ROUNDS};\nint main(void) {{ rounds = mix(rounds); }}"
    stage: Command = [loop, "1", f"--arg=0={ROUNDS}"]
    return row_of(work, "host code, an integer loop", stage, "native", flags, INTEGER_LOOP + main, 15)


def rows(work: Path) -> Iterator[Row]:
    yield tensor_core_row(work)
    yield from naive_rows(work)
    yield host_row(work)

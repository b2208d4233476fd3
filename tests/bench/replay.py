"""The speed of the emulator and of `bisect`."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import IRSCOPE, ROOT, Command, Cost, Row, best_of, duration, run, time_row

SIZE = 512

SCALAR_C = f"""
enum {{ n = {SIZE} }};
float a[n * n], b[n * n], c[n * n];
int main(void) {{
  for (int i = 0; i < n * n; ++i)
    a[i] = b[i] = i % 9 - 4;
  for (int row = 0; row < n; ++row)
    for (int column = 0; column < n; ++column) {{
      float sum = 0;
      for (int k = 0; k < n; ++k)
        sum += a[row * n + k] * b[k * n + column];
      c[row * n + column] = sum;
    }}
}}
"""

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

# One for each stage of the tiling sample, as sample_dumps/remake runs them.
TILING_PASSES = [
    "canonicalize",
    "func.func(scf-parallel-loop-tiling{parallel-loop-tile-sizes=4 no-min-max-bounds=true})",
    "func.func(gpu-map-parallel-loops)",
    "func.func(convert-parallel-loops-to-gpu)",
    "gpu-launch-sink-index-computations",
    "gpu-kernel-outlining",
    "expand-strided-metadata",
    "lower-affine",
    "convert-scf-to-cf",
    "nvvm-attach-target{chip=sm_80 features=+ptx80 O=3}",
    "gpu.module(convert-gpu-to-nvvm)",
    "gpu.module(canonicalize)",
    "gpu.module(cse)",
    "gpu-to-llvm",
    "reconcile-unrealized-casts",
    "gpu-module-to-binary{format=isa}",
    "canonicalize",
]


def output_of(command: Command, source: str = "") -> str:
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def emulator_rows(work: Path) -> Iterator[Row]:
    scalar = work / "scalar-matmul"
    output_of(["clang-22", "-O2", "-fno-vectorize", "-fno-slp-vectorize", "-xc", "-", "-o", scalar], SCALAR_C)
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
    one_core = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0)))]
    job = work / "matmul.job"
    for name, stage in kernels.items():
        run([IRSCOPE, "bundle", *stage, "-o", job])
        ours, theirs = best_of(
            3,
            lambda: run([*one_core, IRSCOPE.with_name("irscope-run"), job, "--device", "cpu"]),
            lambda: run([*one_core, scalar]),
        )
        yield time_row("emulator on one core", f"{name}, {SIZE} cubed", ours, "scalar C", theirs, 15)


def bisect_rows(work: Path) -> Iterator[Row]:
    log = ROOT / "sample_dumps/tiling-bug.log"
    lowerings: list[Command] = []
    for stage in json.loads(output_of([IRSCOPE, "passes", log, "--json"]))["stages"]:
        if stage["verdict"] != "no-op":
            module = work / f"tiling-{stage['index']}.mlir"
            module.write_text(output_of([IRSCOPE, "show", log, str(stage["index"]), "--whole"]))
            rest = ",".join(TILING_PASSES[stage["index"] :])
            lowerings.append(["mlir-opt-22", module, f"--pass-pipeline=builtin.module({rest})"])

    def lower_each() -> Cost:
        costs = [run(command) for command in lowerings]
        seconds, peak = sum(cost.seconds for cost in costs), max(cost.peak_mib for cost in costs)
        return Cost(seconds, peak, sum(cost.cpu_seconds for cost in costs))

    cache = work / "bisect-cache"
    bisect: Command = ["env", f"XDG_CACHE_HOME={cache}", IRSCOPE, "bisect", log, "--device=cpu"]

    def cold() -> Cost:
        run(["rm", "-rf", cache])
        return run(bisect, statuses=[1])

    first, repeat, theirs = best_of(5, cold, lambda: run(bisect, statuses=[1]), lower_each)
    yield time_row("bisect, cold", log.name, first, f"mlir-opt on {len(lowerings)} stages", theirs, 3)
    runs = json.loads(subprocess.run([*bisect, "--json"], stdout=subprocess.PIPE, check=False).stdout)["runCount"]
    figure = f"{duration(repeat.seconds)}, {runs} runs"
    baseline = f"cold: {duration(first.seconds)}"
    yield Row("bisect, repeated", log.name, figure, baseline, repeat.seconds / first.seconds, "no run", runs == 0)


def rows(work: Path) -> Iterator[Row]:
    yield from emulator_rows(work)
    yield from bisect_rows(work)

"""A whole `bisect`, against the compile whose log it reads."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import IRSCOPE, PRODUCERS, PROGRAMS, ROOT, TRITON, Command, Cost, Row, best_of, duration, output_of, run, time_row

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


def tiling_rows(work: Path) -> Iterator[Row]:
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


def planted_row(work: Path, subject: str, compile: Command, guilty: str, options: Command, limit: float) -> Row:
    """`compile` ends with its source. From the first dump whose header has `guilty` on, the log is
    that of a program with 0.25 in place of 0.125."""
    *tool, source = compile
    wrong = work / source.name
    wrong.write_text(source.read_text().replace("0.125", "0.25"))
    halves = []
    for each in (source, wrong):
        text = subprocess.run([*tool, each], capture_output=True, text=True, check=True).stderr
        halves.append(re.split(f"(?=// -----// IR Dump .*{guilty})", text.replace(str(each), source.name), maxsplit=1))
    log = work / "planted.log"
    log.write_text(halves[0][0] + halves[1][1])
    cache = work / "bisect-cache"
    bisect: Command = ["env", f"XDG_CACHE_HOME={cache}", IRSCOPE, "bisect", log, "--device=cpu", *options]

    def cold() -> Cost:
        run(["rm", "-rf", cache])
        return run(bisect, statuses=[1])

    ours, theirs = best_of(3, cold, lambda: run(compile))
    return time_row("bisect of a fault, cold", subject, ours, "the compile with its log", theirs, limit)


def rows(work: Path) -> Iterator[Row]:
    yield from tiling_rows(work)
    os.environ |= {"TRITON_PYTHON": str(PRODUCERS / "python"), "IREE_OPT": str(PRODUCERS / "iree-opt")}
    kernels = {
        "matmul": ("1,1", "64x128xf16 128x64xf16 64x64xf16 64 128"),
        "attention": ("2", "128x32xf16 128x32xf16 128x32xf16 128x32xf16 128"),
    }
    for name, (grid, arguments) in kernels.items():
        options = [f"--grid={grid}", *(f"--arg={i}={each}" for i, each in enumerate(arguments.split()))]
        compile: Command = ["env", "MLIR_ENABLE_DUMP=1", f"KERNEL={name}", *TRITON]
        yield planted_row(work, f"Triton {name}", compile, "tritongpu-prefetch", options, 2)
    iree: Command = [
        *(PRODUCERS / "iree-compile", "-o", os.devnull),
        *("--iree-hal-target-device=cuda", "--iree-cuda-target=sm_80"),
        *("--mlir-print-ir-after-all", "--mlir-disable-threading", PROGRAMS / "two_layers.mlir"),
    ]
    yield planted_row(work, "IREE, two layers", iree, "iree-codegen-generic-vectorization", [], 1)

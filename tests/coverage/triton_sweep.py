"""Plants a fault in the pipeline of each shared Triton kernel, and checks that bisect names it."""

import random
import re
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from coverage_model import Array, Skipped
from fault_search import search
from mutation.operators import MLIR_RULES, MLIR_VALUE, Mutation, Rule, mutations_of
from sweep_model import Case, Made, ask, parser_for
from triton_cases import KERNELS, generate, generate_for_tensor_cores

LEAST_SHARE = 0.8
ATTEMPTS = 8
# A smaller change may be rounding.
LEAST_ERROR = 0.02

# TTGIR passes that nest no other, as gen.py and the log name them. Gluon has none of the first.
PASSES = {
    "coalesce": "tritongpu-coalesce",
    "remove_layout_conversions": "tritongpu-remove-layout-conversions",
    "optimize_thread_locality": "tritongpu-optimize-thread-locality",
    "accelerate_matmul": "tritongpu-accelerate-matmul",
}
GLUON_PASSES = {"allocate_warp_groups": "tritongpu-allocate-warp-groups"}
RULES = (
    *MLIR_RULES,
    Rule("dropped", rf"(tt\.store {MLIR_VALUE}, {MLIR_VALUE}), {MLIR_VALUE}", r"\1"),
)

# Faults in how the pipeliner orders asynchronous work: the kernel, a pattern and its replacement.
WAIT_COUNT = ("matmul-f16", r"(async_wait %[^{]*\{num = )2", r"\g<1>4")
PRODUCT_WAIT = ("matmul-f16", r"(warp_group_dot_wait[^{]*\{pendings = )1", r"\g<1>3")
FENCE = ("doubled", r"\n *ttng.tensormap_fenceproxy_acquire[^\n]*", "")
BYTE_COUNT = ("kernel-descriptors", r"(barrier_expect \S+ )8192", r"\g<1>4096")
PIPELINER_FAULTS = {
    "wait-count-90": WAIT_COUNT,
    "wait-count-100": WAIT_COUNT,
    "product-wait-90": PRODUCT_WAIT,
    "fence-90": FENCE,
    "fence-100": FENCE,
    "byte-count-90": BYTE_COUNT,
    "byte-count-100": BYTE_COUNT,
}


def choose_pass(log: str, choices: random.Random) -> tuple[str, int, str]:
    """Gives its name for gen.py, the stage of its first run, and the IR after that."""
    # Each dump comes before its pass, so the next one shows the result.
    parts = re.split(r"^// -----// IR Dump Before \w+: ([\w-]+).*\n", log, flags=re.MULTILINE)
    arguments, dumps = parts[1::2], parts[2::2]
    passes = PASSES if set(PASSES.values()) <= set(arguments) else GLUON_PASSES
    name = choices.choice(list(passes))
    index = arguments.index(passes[name])
    return name, index + 1, dumps[index + 1]


def plant_for(name: str, mutation: Mutation) -> str:
    """Locations are numbered anew each time that the IR is printed."""
    old, new = (
        re.sub(r" loc\([^()]*\)$", "", line.strip()) for line in (mutation.old, mutation.new)
    )
    return f"{name}#1|(?<= ){re.escape(old)}|{new}"


def outputs_of(irscope: Path, log: Path, stage: int, options: list[str]) -> dict[str, Array] | str:
    """Gives the status instead, where that is not `ok`."""
    saved = log.with_suffix(".outputs")
    report = ask(irscope, "replay", log, stage, *options, "--timeout=20", "--output", saved)
    if report.get("status") != "ok":
        return f"{report.get('status')}: {report.get('reason')}"
    outputs = {path.stem: np.load(path) for path in sorted(saved.glob("*.npy"))}
    shutil.rmtree(saved)
    return outputs


def difference(right: dict[str, Array], planted: dict[str, Array] | str) -> str | None:
    if isinstance(planted, str):
        status = planted.partition(":")[0]
        return f"a {status}" if status in ("fault", "timeout") else None
    for name, values in right.items():
        share = LEAST_ERROR if values.dtype.kind == "f" else 0
        margin = share * np.abs(values.astype(float)).mean()
        wrong = ~np.isclose(planted[name], values, share, margin, equal_nan=True)
        if wrong.any():
            return f"{wrong.sum()} wrong in {name}"
    return None


def make(irscope: Path, kernel: str, seed: int, folder: Path) -> Made:
    choices = random.Random(f"{seed} {kernel}")
    sound = generate(kernel, folder)
    options = (folder / f"{kernel}.args").read_text().split()
    name, stage, dump = choose_pass(sound.read_text(), choices)
    right = outputs_of(irscope, sound, stage, options)
    if isinstance(right, str):
        raise Skipped(f"the sound kernel does not replay with the case's arguments: {right[:200]}")

    for mutation in mutations_of(dump, RULES, choices)[:ATTEMPTS]:
        try:
            planted = generate(kernel, folder, plant_for(name, mutation))
        except Skipped:
            continue
        if shown := difference(right, outputs_of(irscope, planted, stage, options)):
            fault = f"{name}, {mutation}, gives {shown}"
            return Made(planted.name, stage=stage, fault=fault, groups=[mutation.kind])
    raise Skipped(f"none of {ATTEMPTS} faults changes the results")


def make_pipelined(name: str, folder: Path) -> Made:
    kernel, pattern, replacement = PIPELINER_FAULTS[name]
    capability = name.rpartition("-")[2]
    plant = f"pipeline#1|{pattern}|{replacement}"
    log = generate_for_tensor_cores(kernel, capability, folder, plant)
    passes = re.findall(r"^// -----// IR Dump Before .*", log.read_text(), flags=re.MULTILINE)
    stage = next(i for i, header in enumerate(passes, 1) if "tritongpu-pipeline" in header)
    return Made(log.name, stage=stage, fault=f"{name} in {kernel}", groups=["pipeliner"])


def cases(irscope: Path, seed: int) -> Iterator[Case]:
    for kernel in KERNELS:
        yield Case(kernel, partial(make, irscope, kernel, seed))
    for name in PIPELINER_FAULTS:
        yield Case(f"pipeliner-{name}", partial(make_pipelined, name))


def main() -> int:
    options = parser_for(__doc__).parse_args()
    return search(options, cases(options.irscope, options.seed), LEAST_SHARE)


if __name__ == "__main__":
    sys.exit(main())

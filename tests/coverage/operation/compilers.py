"""The programs of each set, and the real pipelines that compile them with dumps."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from mutation.languages import Llvm, Mlir
from sweep_model import must, producer

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Stage:
    """A pass that lowers or restructures, and a log that ends with its result."""

    pass_name: str
    before: str
    after: str
    # The log is this and then `after`.
    log_start: str
    number: int
    # What keeps a bisection to this pass.
    options: list[str]
    is_llvm: bool = False


@dataclass(frozen=True, eq=False)
class Program:
    name: str
    compile: Callable[[], list[Stage]]
    arguments: Sequence[str] = ()


def dumps_of(log: str) -> list[tuple[str, str]]:
    """Each header with its text."""
    pieces = re.split(r"^((?:// -----// |; \*\*\* ).*IR Dump .*\n)", log, flags=re.MULTILINE)
    return list(zip(pieces[1::2], pieces[2::2]))


def pass_of(header: str) -> str:
    """Its name in a pipeline, where the header has that."""
    named = re.search(r"IR Dump \w+ \S+(?:: | \()([\w-]+)", header)
    return named[1] if named else header.split("IR Dump ")[1].split()[1]


def stages_after(
    dumps: Sequence[tuple[str, str]], passes: str, earliest: Callable[[int], int], *options: str
) -> list[Stage]:
    """Of After dumps. The log of the stage at an index begins at the index `earliest` gives."""
    stages = []
    for index, (header, text) in enumerate(dumps):
        if index > 0 and re.search(passes, pass_of(header)):
            kept = dumps[earliest(index) : index]
            start = "".join(map("".join, kept)) + header
            only = [*options, "--from", str(len(kept))]
            is_llvm = header.startswith(";")
            before = kept[-1][1]
            stages.append(Stage(pass_of(header), before, text, start, len(kept) + 1, only, is_llvm))
    return stages


def source_of(name: str, suffix: str) -> str:
    """The function of that name, among this sweep's programs or the mutation sweep's."""
    paths = (folder / f"programs{suffix}" for folder in (HERE, HERE.parent / "mutation"))
    sections = (each for path in paths for each in path.read_text().split("// -----\n")[1:])
    return next(each for each in sections if re.search(rf"[@ ]{name}\(", each))


# Upstream MLIR

BUFFERS = ("convert-elementwise-to-linalg", Mlir.BUFFERIZE, "canonicalize")
BRANCHES = ("expand-strided-metadata", "lower-affine", "convert-scf-to-cf")
TO_LLVM = (*BRANCHES, "convert-vector-to-llvm", "convert-to-llvm")
MLIR_PIPELINES = {
    "loops": (*BUFFERS, "convert-linalg-to-loops", "scf-for-loop-peeling", *TO_LLVM),
    "tiled": (
        f"transform-preload-library{{transform-library-paths={HERE / 'tile.mlir'}}}",
        "transform-interpreter",
        *BUFFERS,
        "cse",
        "canonicalize",
        "convert-linalg-to-loops",
        *TO_LLVM,
    ),
    "affine": (
        *BUFFERS,
        "convert-linalg-to-affine-loops",
        "func.func(affine-loop-tile{tile-size=4},affine-loop-unroll{unroll-factor=2})",
        *TO_LLVM,
    ),
    "vector": (
        *BUFFERS,
        "convert-linalg-to-affine-loops",
        "func.func(affine-super-vectorize{virtual-vector-size=4})",
        "convert-vector-to-scf",
        *TO_LLVM,
    ),
    "gpu": (
        *BUFFERS,
        "convert-linalg-to-parallel-loops",
        "scf-parallel-loop-tiling{parallel-loop-tile-sizes=4,4 no-min-max-bounds=true}",
        "func.func(gpu-map-parallel-loops,convert-parallel-loops-to-gpu)",
        "gpu-launch-sink-index-computations",
        "gpu-kernel-outlining",
        *BRANCHES,
        "gpu.module(convert-gpu-to-nvvm)",
    ),
}
MLIR_PASSES = "^convert-|lower-|bufferize|til(?:e|ing)|unroll|peeling|vectorize|outlining|interpreter"


def compile_mlir(name: str, pipeline: str) -> list[Stage]:
    passes = f"-pass-pipeline=builtin.module(cse,{','.join(MLIR_PIPELINES[pipeline])})"
    # Local scope spells each affine map within its operation.
    scope = ("--mlir-print-ir-module-scope", "--mlir-print-local-scope", "--mlir-disable-threading")
    log = must(
        "mlir-opt-22", passes, "--mlir-print-ir-after-all", *scope, text=source_of(name, ".mlir")
    )
    # The first stages give the shapes of the arguments.
    return stages_after(dumps_of(log.stderr), MLIR_PASSES, lambda _: 0, "--entry", name)


def mlir(listed: str) -> list[Program]:
    pairs = (each.split("/") for each in listed.split())
    return [Program("-".join(pair), partial(compile_mlir, *pair)) for pair in pairs]


# LLVM

COMBINE = "instcombine<no-verify-fixpoint>"
LLVM_PIPELINE = (
    "lower-expect", "sroa", "lower-switch", "simplifycfg", COMBINE, "loop(loop-rotate)",
    "loop(indvars)", "simplifycfg", "loop-vectorize", COMBINE, "simplifycfg",
    "loop-unroll<runtime>", "slp-vectorizer", COMBINE, "loop(loop-reduce)",
)  # fmt: skip
LLVM_PASSES = "SROA|LowerSwitch|InstCombine|Rotate|IndVar|Vectorize|Unroll|StrengthReduce"
# Enough for a vector loop, its unrolled copies and a remainder to run.
SIZES = {"n": 23, "length": 23, "width": 23, "words": 23, "rows": 5, "columns": 11}


def compile_llvm(name: str) -> list[Stage]:
    source = Llvm.unoptimized("#include <stdint.h>\n" + source_of(name, ".c"))
    # At -O1 clang marks each loop as not to be unrolled.
    source = source.replace("llvm.loop.unroll.disable", "llvm.loop.mustprogress")
    forced = ("-force-vector-width=4", "-force-vector-interleave=1", "-unroll-count=2")
    dumps = ("-print-after-all", "-print-module-scope", "-disable-output")
    log = must("opt-22", f"-passes={','.join(LLVM_PIPELINE)}", *forced, *dumps, text=source).stderr
    return stages_after(dumps_of(log), LLVM_PASSES, lambda index: index - 1, "--entry", name)


def llvm(listed: str) -> list[Program]:
    programs = []
    for name in listed.split():
        parameters = re.findall(r"(\*?\w+)[,)]", source_of(name, ".c").split("{")[0])
        sizes = [f"--arg={i}={SIZES[each]}" for i, each in enumerate(parameters) if each in SIZES]
        programs.append(Program(name, partial(compile_llvm, name), sizes))
    return programs


# IREE

IREE_TARGETS = {
    "cuda": ("--iree-hal-target-device=cuda", "--iree-cuda-target=sm_80"),
    "cpu": (
        "--iree-hal-target-device=local",
        "--iree-hal-local-target-device-backends=llvm-cpu",
        "--iree-llvmcpu-target-cpu=x86-64-v3",
        "--iree-llvmcpu-enable-ukernels=none",
    ),
}
IREE_PASSES = (
    "til(?:e|ing)|distribut|vectoriz|comprehensive-bufferize|lowering$|lower-affine|peel|"
    "forall-to-for|expand-|int-arithmetic|convert-(?:scf|vector|to-)|-to-loops"
)


def compile_iree(name: str, target: str) -> list[Stage]:
    dumps = (
        "--mlir-print-ir-after-all",
        "--mlir-print-ir-after-change",
        "--mlir-disable-threading",
    )
    words = ("-", "-o", os.devnull, "--compile-to=executable-targets", *IREE_TARGETS[target])
    log = must(producer("iree-compile"), *words, *dumps, text=source_of(name, ".mlir")).stderr
    every = dumps_of(log)
    first = [pass_of(header) for header, _ in every].index("iree-hal-materialize-interfaces")
    dispatch = re.findall(r"func\.func @(\w+_dispatch_\w+)", every[first][1])[0]
    return stages_after(every[first:], IREE_PASSES, lambda _: 0, "--entry", dispatch)


def iree(listed: str) -> list[Program]:
    pairs = (each.split("/") for each in listed.split())
    return [Program("-".join(pair), partial(compile_iree, *pair)) for pair in pairs]


# Triton

TRITON_PASSES = (
    "convert-triton-|coalesce$|remove-layout|accelerate-matmul|pipeline|prefetch|scf-to-cf"
)
TRITON_TYPES = {"f16": "*fp16", "f32": "*fp32", "i32": "*i32"}


def compile_triton(name: str, arguments: Sequence[str]) -> list[Stage]:
    types = [
        TRITON_TYPES[each.split("x")[-1]] if "x" in each else "i32" if int(each) % 16 else "i32:16"
        for each in arguments
    ]
    settings = os.environ | {"MLIR_ENABLE_DUMP": "1", "TRITON_ALWAYS_COMPILE": "1"}
    log = must(producer("python"), "-B", HERE / "triton_kernels.py", name, *types, env=settings)
    dumps = [each for each in dumps_of(log.stderr) if "IR Dump Before" in each[0]]
    # The dump before the next pass shows this one's result.
    return [
        Stage(pass_of(header), before, after, header + before + next_header, 1, ["--to", "1"])
        for (header, before), (next_header, after) in zip(dumps, dumps[1:])
        if re.search(TRITON_PASSES, pass_of(header))
    ]


def triton(name: str, grid: int, listed: str) -> Program:
    arguments = listed.split()
    words = [f"--grid={grid}", *(f"--arg={i}={each}" for i, each in enumerate(arguments))]
    return Program(name, partial(compile_triton, name, arguments), words)


PRODUCERS = {"mlir": "Upstream MLIR", "llvm": "LLVM", "iree": "IREE", "triton": "Triton"}

# No function or kernel is in both.
SETS = {
    "tuning": {
        "mlir": mlir(
            "scale_rows/gpu blur/affine lower_triangle/gpu causal_mask/loops small_product/affine "
            "dense_layer/gpu relax/affine transposed_difference/loops scale_rows/vector "
            "threshold_grid/gpu batched_product/gpu masked_scale/loops dequantize/vector "
            "smooth_signal/vector row_maxima/loops squared_distances/gpu unpack_nibbles/affine "
            "matrix_times_vector/affine integer_matmul/loops blur/gpu "
            "attention_scores/gpu max_pool/affine cross_fade/gpu rank_one_update/tiled "
            "relu_gradient/vector absolute_errors/gpu pack_colors/affine shortest_paths/tiled "
            "descend/loops depthwise_filter/loops rank_one_update/gpu"
        ),
        "llvm": llvm(
            "scaled_add to_upper_case blur_row keep_above adler_checksum dot_in_fours "
            "add_where_larger matrix_vector requantize clip_in_place gather_rows sum_in_tiles "
            "add_long_numbers histogram cyclic_redundancy find_largest copy_positive "
            "insertion_sort rotate_pairs mix_audio reflect_at_wall rgb_to_gray image_moment "
            "hash_bytes make_heap haar_step decode_deltas evaluate_cubic count_crossings "
            "rising_slopes"
        ),
        "iree": iree(
            "scale_rows/cpu small_product/cuda row_energies/cuda transposed_difference/cuda "
            "small_product/cpu lower_triangle/cuda batched_product/cuda lower_triangle/cpu "
            "matrix_times_vector/cuda blur/cpu batched_product/cpu blur/cuda "
            "attention_scores/cuda cross_fade/cpu absolute_errors/cuda depthwise_filter/cpu "
            "cross_fade/cuda attention_scores/cpu depthwise_filter/cuda"
        ),
        "triton": [
            triton("leaky_axpy", 2, "200xf32 200xf32 200xf32 200"),
            triton("row_norms", 3, "3x150xf32 3xf32 150"),
            triton("transpose", 2, "13x11xf32 11x13xf32 13 11"),
            triton("product", 2, "32x64xf16 64x16xf16 32x16xf32 64"),
            triton("quantize", 2, "210xi32 210xi32 210 2"),
            triton("layer_norm", 3, "3x100xf32 100xf32 3x100xf32 100"),
            triton("column_maxima", 2, "10x45xf32 45xf32 10 45"),
            triton("running_sums", 2, "2x210xf32 2x210xf32 210"),
            triton("linear_relu", 2, "27x64xf16 16x64xf16 27x16xf32 64 27"),
            triton("dropout", 2, "190xf32 190xf32 190 5"),
            triton("log_softmax", 3, "3x90xf32 3x90xf32 90"),
            triton("weighted_rows", 2, "13x42xf32 42xf32 13xf32 13 42"),
            triton("rotary_embedding", 2, "2x300xf32 150xf32 150xf32 2x300xf32 150"),
            triton("projection", 2, "16x48xf16 48x26xf16 26xf32 16x26xf32 48 26"),
        ],
    },
    "held-out": {
        "mlir": mlir(
            "gram_matrix/gpu dilated_filter/affine band_matrix/gpu huber_loss/tiled "
            "hard_swish/vector weighted_means/gpu upsample/affine hamming_distances/tiled "
            "moving_average/loops dilated_filter/loops huber_loss/gpu"
        ),
        "llvm": llvm(
            "blend_pixels soft_threshold second_differences fletcher_sum column_sums "
            "count_inversions complex_squares keep_peaks gray_codes best_run update_minima"
        ),
        "iree": iree(
            "gram_matrix/cuda band_matrix/cpu weighted_means/cuda dilated_filter/cpu "
            "huber_loss/cuda gram_matrix/cpu dilated_filter/cuda"
        ),
        "triton": [
            triton("adam_step", 3, "170xf32 170xf32 170xf32 170"),
            triton("row_ranges", 3, "3x110xf32 3x110xf32 110"),
            triton("pair_distances", 2, "13x6xf32 8x6xf32 13x8xf32 13 6"),
            triton("causal_filter", 2, "2x230xf32 2x230xf32 230"),
            triton("masked_scores", 2, "29x48xf16 16x48xf16 29x16xf32 48 29"),
        ],
    },
}

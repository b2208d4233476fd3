"""Runs the inner products that Khattak and Mikaitis measured on GPUs through PTX on the emulator,
and counts the results that are equal bit for bit. Exits 1 unless all are."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import tensor_core_kernels as kernels
from coverage_model import ROOT, Array
from sweep_model import run

TARGETS = {
    "V100": "sm_70",
    "A100": "sm_80",
    "A2": "sm_86",
    "Ada": "sm_89",
    "L40S": "sm_89",
    "H100": "sm_90",
    "H200": "sm_90",
    "B200": "sm_100",
}
# As the measurements and as PTX spell them.
TYPES = {"fp16": "f16", "bf16": "bf16", "tf32": "tf32", "E4M3": "e4m3", "E5M2": "e5m2"}
SUM_TYPES = {"fp16": "f16", "fp32": "f32"}
# The products of a tile, which lie on its diagonal.
PER_TILE = 8


@dataclass(frozen=True)
class Measured:
    """The files of one card, one type of factors and one of sums."""

    folder: Path
    sums: str

    @property
    def card(self) -> str:
        return self.folder.parent.name

    @property
    def factors(self) -> str:
        return TYPES[self.folder.name]

    def path(self, matrix: str) -> Path:
        kind = {"c": "fp32", "d": self.sums}.get(matrix, self.folder.name)
        return self.folder / f"{matrix}_{self.card}_{kind}.txt"

    def read(self, matrix: str) -> Array:
        """Each number is the bits of an f32."""
        base = 16 if matrix in "ab" else 2
        lines = self.path(matrix).read_text().splitlines()
        words = [[int(word, base) for word in line.split()] for line in lines if line.strip()]
        return np.array(words, np.uint32).view(np.float32)

    def instruction(self) -> Callable[[str, str, str], str]:
        """The one that measured them."""
        if self.factors not in ("e4m3", "e5m2"):
            return kernels.wmma
        is_hopper = TARGETS[self.card] == "sm_90"
        return kernels.wgmma if is_hopper and self.sums == "fp32" else kernels.mma


def find(root: Path) -> Iterator[Measured]:
    for card in TARGETS:
        for factors in TYPES:
            for sums in SUM_TYPES:
                measured = Measured(root / "model_validation" / card / factors, sums)
                if measured.path("d").exists():
                    yield measured


def encode(values: Array, factors: str) -> Array:
    """Each value must be one of that type."""
    if factors == "tf32":
        return values
    if factors == "bf16":
        return (values.view(np.uint32) >> 16).astype(np.uint16)
    if factors == "f16":
        return values.astype(np.float16)
    if factors == "e5m2":
        return (values.astype(np.float16).view(np.uint16) >> 8).astype(np.uint8)
    # An f16 that is 2^8 times smaller has the same exponent field, subnormals included.
    bits = (values / 256).astype(np.float16).view(np.uint16)
    return (bits >> 8 & 0x80 | bits >> 7 & 0x7F).astype(np.uint8)


def tiles_of(lines: Array) -> Array:
    data = lines.view(np.uint8)
    tiles = np.zeros((-(-len(data) // PER_TILE), 16, 32), np.uint8)
    tile, line = np.divmod(np.arange(len(data)), PER_TILE)
    tiles[tile, line, : data.shape[1]] = data
    return tiles


def count_equal(irscope: Path, measured: Measured, folder: Path) -> tuple[int, int, str]:
    """Gives the equal results, all of them, and why there are none."""
    sum_type = np.float16 if measured.sums == "fp16" else np.float32
    wanted = measured.read("d")[:, 0]
    a, b = (tiles_of(encode(measured.read(matrix), measured.factors)) for matrix in "ab")
    tile, line = np.divmod(np.arange(len(wanted)), PER_TILE)
    sums: Array = np.zeros((len(a), 16, 16), sum_type)
    sums[tile, line, line] = measured.read("c")[:, 0]

    ptx = folder / "product.ptx"
    write = measured.instruction()
    ptx.write_text(write(TARGETS[measured.card], measured.factors, SUM_TYPES[measured.sums]))
    options: list[object] = ["--device", "cpu", "--grid", len(a), "-o", folder / "out"]
    for number, array in enumerate((a, b, sums)):
        np.save(folder / f"{number}.npy", array.ravel())
        options += ["--arg", f"{number}=@{folder}/{number}.npy"]
    ran = run(irscope, "replay", ptx, 1, *options)
    if ran.returncode != 0:
        return 0, len(wanted), " ".join((ran.stdout + ran.stderr).split())[-300:]
    found = np.load(folder / "out/arg2.npy").reshape(sums.shape)[tile, line, line]
    equal = found.astype(np.float32).view(np.uint32) == wanted.view(np.uint32)
    return int(equal.sum()), len(wanted), ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "checkout", type=Path, help="of github.com/north-numerical-computing/MATLAB-tensor-core"
    )
    parser.add_argument("--irscope", type=Path, default=ROOT / "build/bin/irscope")
    options = parser.parse_args()
    sets = list(find(options.checkout))
    if not sets:
        parser.error(f"{options.checkout} has no measurements in model_validation/")

    all_equal = all_count = 0
    for measured in sets:
        with tempfile.TemporaryDirectory() as folder:
            equal, count, problem = count_equal(options.irscope, measured, Path(folder))
        types = f"{measured.factors} to {SUM_TYPES[measured.sums]}"
        row = f"{measured.card:5} {types:12} {measured.instruction().__name__:6}"
        print(f"{row} {equal:5} of {count}  {problem}".rstrip(), flush=True)
        all_equal += equal
        all_count += count
    print(f"{all_equal} of {all_count} results in {len(sets)} sets are equal bit for bit")
    return int(all_equal != all_count)


if __name__ == "__main__":
    sys.exit(main())

"""What it costs `bisect` to go on from the guilty pass to the operation."""

from collections.abc import Iterator
from pathlib import Path

from measure import IRSCOPE, Command, Cost, Row, best_of, output_of, run, time_row

MOST_REPLAYS = 5
MOST_MIB = 1024


def matmul_log(work: Path, size: int, lowering: str) -> Path:
    """A matmul before and after a real lowering, in whose result the sum has become a difference."""
    matrix = f"memref<{size}x{size}xf32>"
    source = f"""func.func @matmul(%a: {matrix}, %b: {matrix}, %c: {matrix}) {{
      linalg.matmul ins(%a, %b : {matrix}, {matrix}) outs(%c : {matrix})
      return
    }}"""
    before = output_of(["mlir-opt-22"], source)
    after = output_of(["mlir-opt-22", f"--{lowering}"], source).replace("arith.addf", "arith.subf")
    log = work / f"matmul-{size}-{lowering}.log"
    dumps = (("cse", before), (lowering, after))
    log.write_text("".join(f"// -----// IR Dump After {name} ({name}) //----- //\n{ir}" for name, ir in dumps))
    return log


def rows_of(work: Path, log: Path) -> Iterator[Row]:
    cache = work / "operation-cache"
    bisect: Command = ["env", f"XDG_CACHE_HOME={cache}", IRSCOPE, "bisect", log, "--device=cpu", "--search-time=0"]
    run(["rm", "-rf", cache, work / "pass-cache"])
    run([*bisect, "--no-operation"], statuses=[1])
    run(["mv", cache, work / "pass-cache"])

    def find() -> Cost:
        # With the search for the pass in the cache, all new work is for the operation.
        run(["rm", "-rf", cache])
        run(["cp", "-a", work / "pass-cache", cache])
        return run(bisect, statuses=[1])

    ours, theirs = best_of(3, find, lambda: run([IRSCOPE, "replay", log, "2", "--device=cpu"]))
    yield time_row("first wrong operation", log.stem, ours, "one replay", theirs, MOST_REPLAYS)
    # The driver and the two runs that it waits for are each no larger than this.
    figure = f"3 x {ours.peak_mib:.0f} MiB"
    yield Row("its memory, at most", log.stem, figure, "", None, "1 GiB", 3 * ours.peak_mib <= MOST_MIB)


def rows(work: Path) -> Iterator[Row]:
    for size, lowering in ((8, "parallel-loops"), (64, "parallel-loops"), (512, "parallel-loops"), (256, "loops")):
        yield from rows_of(work, matmul_log(work, size, f"convert-linalg-to-{lowering}"))

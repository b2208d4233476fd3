"""Compiles an ONNX model with IREE and elided constants, and bisects its log: first as it is, and
then with a fault planted in one dispatch. Each bisection gets only --input, and reads the log anew.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from coverage_model import ROOT, Skipped
from sound.iree import ELIDING, OPTIONS
from sweep_model import Report, must, producer, summary_of

HEADER = "// -----// IR Dump"
FUNCTION = re.compile(r"\s*(?:func|llvm|util)\.func (?:public |private )?@(\S+?)\(")
FAULT = {"arith.addf": "arith.subf", "llvm.fadd": "llvm.fsub"}
FIX_SIZES = """
import onnx, sys
model = onnx.load(sys.argv[1])
for tensor in model.graph.input:
    for axis, size in zip(tensor.type.tensor_type.shape.dim, sys.argv[3].split("x")):
        axis.dim_value = int(size)
onnx.save(model, sys.argv[2])
"""


def make_log(model: Path, shape: str | None, folder: Path) -> None:
    python = producer("python")
    if shape:
        must(python, "-c", FIX_SIZES, model, folder / "fixed.onnx", shape)
        model = folder / "fixed.onnx"
    importer = (python, "-m", "iree.compiler.tools.import_onnx", "--opset-version", 17)
    must(*importer, model, "-o", folder / "model.mlir")
    compiler = (producer("iree-compile"), "model.mlir", "-o", os.devnull, *OPTIONS, *ELIDING)
    with (folder / "sound.log").open("w") as log:
        subprocess.run(compiler, stderr=log, cwd=folder, check=True)


def lines_of(log: Path) -> Iterator[tuple[int, str, str, str]]:
    """Each line, after the number and the header of its dump and the name of its function."""
    dump, header, function = 0, "", ""
    with log.open() as lines:
        for line in lines:
            if line.startswith(HEADER):
                dump, header, function = dump + 1, line, ""
            elif found := FUNCTION.match(line):
                function = found[1]
            yield dump, header, function, line


def starts_in(log: Path, after: str) -> dict[str, int]:
    """For each dispatch that adds, the dump after the given pass."""
    starts: dict[str, int] = {}
    for dump, header, function, line in lines_of(log):
        if after in header and "_dispatch_" in function and "arith.addf" in line:
            starts.setdefault(function, dump)
    return starts


def plant(sound: Path, faulty: Path, dispatch: str, start: int) -> None:
    with faulty.open("w") as out:
        for dump, _, function, line in lines_of(sound):
            edited = line
            for old, new in FAULT.items() if dump >= start and function == dispatch else ():
                edited = edited.replace(old, new)
            out.write(edited)


def memory_of(process: int) -> int:
    """The resident bytes of a process and all that it has started."""
    try:
        pages = int(Path(f"/proc/{process}/statm").read_text().split()[1])
        lists = [each.read_text() for each in Path(f"/proc/{process}/task").glob("*/children")]
    except OSError:
        return 0
    children = " ".join(lists).split()
    return pages * os.sysconf("SC_PAGE_SIZE") + sum(memory_of(int(each)) for each in children)


def bisect(irscope: Path, log: Path) -> tuple[Report, str]:
    """Gives the report, and what it cost."""
    with tempfile.TemporaryDirectory(dir=log.parent) as cache, tempfile.TemporaryFile() as out:
        words = (irscope, "bisect", log, "--input", log.parent / "model.mlir", "--json")
        tools = {"XDG_CACHE_HOME": cache, "IREE_OPT": str(producer("iree-opt"))}
        start, before = time.monotonic(), os.times()
        child = subprocess.Popen(words, stdout=out, env=os.environ | tools)
        waiter = threading.Thread(target=child.wait)
        waiter.start()
        peak = 0
        while waiter.is_alive():
            peak = max(peak, memory_of(child.pid))
            waiter.join(0.1)
        after = os.times()
        work = after.children_user + after.children_system
        work -= before.children_user + before.children_system
        out.seek(0)
        cost = f"{time.monotonic() - start:.0f} s, {work:.0f} s of CPU, {peak / 1e9:.1f} GB"
        return json.load(out), cost


def sweep(options: argparse.Namespace, folder: Path) -> bool:
    sound = folder / "sound.log"
    if not sound.exists():
        make_log(options.model.resolve(), options.shape, folder)
    cases: dict[str, int | None] = {"sound": None}
    cases |= starts_in(sound, options.after)
    names = [name for name in cases if re.search(options.only, name)]
    right = 0
    for name in names:
        log, start = sound, cases[name]
        if start is not None:
            log = folder / "faulty.log"
            plant(sound, log, name, start)
        report, cost = bisect(options.irscope, log)
        is_right = report["first"] == report["last"] == start and "status" not in report
        right += is_right
        print(f"{'right' if is_right else 'WRONG':7}{name}: {cost}. {summary_of(report)}", flush=True)
    print(f"{right} of {len(names)} right")
    return right == len(names) > 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="an .onnx file")
    parser.add_argument("--shape", help="fixes the sizes of its inputs, as in 1x128")
    parser.add_argument("--only", default="", help="a pattern for `sound` or a dispatch's name")
    parser.add_argument("--after", default="comprehensive-bufferize", help="the pass to be blamed")
    parser.add_argument("--irscope", type=Path, default=ROOT / "build/bin/irscope")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave and find the logs")
    options = parser.parse_args()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            folder = (options.keep or Path(scratch)).resolve()
            folder.mkdir(parents=True, exist_ok=True)
            return 0 if sweep(options, folder) else 1
    except Skipped as why:
        print(why)
        return 77


if __name__ == "__main__":
    sys.exit(main())

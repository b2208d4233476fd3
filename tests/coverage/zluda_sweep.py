"""Runs ZLUDA's PTX tests on the emulator, and compares with the outputs that they expect."""

import argparse
import shutil
import sys
import tempfile
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

import numpy as np

from coverage_model import ROOT
from sweep_model import Finding, ask, run
from zluda_tests import FOLDER, PtxTest, tests_in

OUTCOMES = ("right", "wrong", "unsupported", "invalid", "fault")
# As ZLUDA's harness launches them.
SHARED_BYTES = 1024


def refusal_of(ptxas: str, test: PtxTest, scratch: Path) -> str | None:
    """The newest target that ZLUDA's tests name runs the PTX of all the others."""
    assembled = run(ptxas, "-arch=sm_120", "-O0", "-o", scratch / "cubin", test.file)
    errors = [line for line in assembled.stderr.splitlines() if "warning" not in line]
    return errors[0].partition(";")[2] if assembled.returncode != 0 else None


def check(options: argparse.Namespace, test: PtxTest, scratch: Path) -> Finding:
    buffers = [np.zeros_like(test.expected)] * test.parameter_count()
    if test.input is not None:
        buffers[0] = test.input
    words = [f"--entry={test.name}", "--grid=1", f"--block={test.threads}"]
    words += [f"--shared-bytes={SHARED_BYTES}", "--device=cpu", f"--output={scratch}/outputs"]
    for index, buffer in enumerate(buffers):
        np.save(scratch / f"{index}.npy", buffer.view(np.int8))
        words.append(f"--arg={index}=@{scratch}/{index}.npy")
    report = ask(options.irscope, "replay", test.file, 1, *words)

    if report.get("status") == "fault":
        return "fault", report["reason"]
    if report.get("status") != "ok":
        refusal = refusal_of(options.ptxas, test, scratch)
        return ("invalid", f"ptxas: {refusal}") if refusal else ("unsupported", report["reason"])
    found = np.load(scratch / f"outputs/arg{len(buffers) - 1}.npy").view(test.expected.dtype)
    for at in np.flatnonzero(found != test.expected):
        return "wrong", f"element {at} is {found[at]}, not {test.expected[at]}"
    return "right", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="of https://github.com/vosen/ZLUDA")
    parser.add_argument("names", nargs="*", help="only the tests that match, as in 'cvt_*'")
    parser.add_argument("--irscope", type=Path, default=ROOT / "build/bin/irscope")
    parser.add_argument("--ptxas", default=shutil.which("ptxas") or "/usr/local/cuda/bin/ptxas")
    options = parser.parse_args()
    if not (options.checkout / FOLDER / "mod.rs").exists():
        parser.error(f"{options.checkout} has no {FOLDER}/mod.rs")
    if not shutil.which(options.ptxas):
        parser.error(f"{options.ptxas} is absent; --ptxas names another")

    counts: Counter[str] = Counter()
    for test in tests_in(options.checkout):
        if not any(fnmatch(test.name, each) for each in options.names or ["*"]):
            continue
        with tempfile.TemporaryDirectory() as scratch:
            outcome, detail = check(options, test, Path(scratch))
        counts[outcome] += 1
        if outcome != "right":
            print(f"{outcome:13}{test.name:27} {' '.join(detail.split())}", flush=True)
    print(f"{counts.total()} tests: " + ", ".join(f"{counts[each]} {each}" for each in OUTCOMES))
    return 1 if counts["wrong"] or counts["unsupported"] else 0


if __name__ == "__main__":
    sys.exit(main())

"""Checks that irscope blames no pass of MLIR's integration tests, and prints what they expect."""

import argparse
import os
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

from coverage_model import Skipped
from lit_test import LitTest, read_test
from sweep_model import Finding, Report, ask, run

# Worst first. A test counts under the worst that any of its checks gives.
# A `faulty` test has a race or the like of its own, and prints the right text in lockstep.
OUTCOMES = (
    "culprit", "wrong", "changed", "failed", "faulty", "rounded", "right", "unsupported", "skipped",
)  # fmt: skip
# The tests in such folders need other hardware, or the sparsifier's library.
LEFT_OUT = ("AMX", "Arm", "LevelZero", "ROCM", "SPIRV", "SYCL", "Sparse", "Vulkan", "X86", "Xe")
LOWERING = (
    "--test-transform-dialect-erase-schedule",
    "--one-shot-bufferize=bufferize-function-boundaries",
    "--convert-vector-to-scf",
    "--test-lower-to-llvm",
)


def printed_natively(program: Path, entry: str) -> str | None:
    """What mlir-runner prints, for where a test's own passes change what the program prints."""
    # Bufferization rejects some programs that have no tensor.
    passes = [
        each for each in LOWERING if "bufferize" not in each or "tensor<" in program.read_text()
    ]
    lowered = run("mlir-opt-22", program, *passes, "--mlir-print-op-generic")
    folder = run("llvm-config-22", "--libdir").stdout.strip()
    libraries = [f"--shared-libs={folder}/libmlir_{kind}runner_utils.so" for kind in ("", "c_")]
    ran = run(
        "mlir-runner-22", "-e", entry, "--entry-point-result=void", *libraries, text=lowered.stdout
    )
    return re.sub(r"0x[0-9a-f]+", "0x?", ran.stdout) if ran.returncode == 0 else None


def prints_otherwise(test: LitTest, source: Path, result: Path) -> bool:
    before, after = (printed_natively(each, test.entry) for each in (source, result))
    return None not in (before, after) and before != after


def compile_test(test: LitTest, folder: Path) -> list[tuple[Path, Path, Path]]:
    """Gives the log, the input and the output of each compile that runs a pass."""
    logs = []
    source = test.path
    for number, options in enumerate(test.compiles, 1):
        log, result = (folder / f"{test.path.stem}.{number}.{end}" for end in ("log", "mlir"))
        dumps = ("--mlir-print-ir-after-all", "--mlir-disable-threading")
        compiled = run("mlir-opt-22", source, *options, *dumps, "-o", result)
        if compiled.returncode != 0:
            raise Skipped(f"mlir-opt fails: {compiled.stderr.strip()[-200:]}")
        if "IR Dump" in compiled.stderr:
            log.write_text(compiled.stderr)
            logs.append((log, source, result))
        source = result
    return logs


class Sweep:
    def __init__(self, irscope: Path, folder: Path, timeout: float) -> None:
        self.irscope = irscope
        self.folder = folder
        self.options = ["--device=cpu", f"--timeout={timeout}"]

    def ask(self, *words: object) -> Report:
        return ask(self.irscope, *words)

    def replay(self, test: LitTest, log: Path, stage: int) -> Finding:
        report = self.ask("replay", log, stage, "--entry", test.entry, *self.options)
        place = f"stage {stage} of {log.name}"
        # irscope masks addresses.
        printed = (report.get("printed") or "").replace("0x?", "0x0")
        if report.get("status") != "ok":
            # A pipeline on kernel modules never dumps the host code.
            lacks_entry = "has no entry named" in str(report.get("reason"))
            outcome = (
                "unsupported" if report.get("status") == "unsupported" or lacks_entry else "failed"
            )
            if report.get("status") == "fault" and printed:
                check = run("FileCheck-22", test.path, *test.check_options, text=printed)
                outcome = "faulty" if check.returncode == 0 else outcome
            return outcome, f"{place}: {report.get('reason')}"
        # mlir-runner prints the entry's result last.
        for output in report["outputs"]:
            value = output["min"]
            printed += f"{value:e}\n" if output["type"].startswith("f") else f"{value}\n"
        check = run("FileCheck-22", test.path, *test.check_options, text=printed)
        if check.returncode == 0:
            return "right", ""
        if log == test.path and (report["printed"] or "") == printed_natively(log, test.entry):
            return "right", ""
        # A clock stands still in a replay, and the replay says so.
        kinds = {caveat["kind"] for caveat in report["caveats"]}
        outcome = "wrong" if kinds <= {"bounded", "note"} else "unsupported"
        return outcome, f"{place}: {check.stderr.splitlines()[0]}"

    def check(self, test: LitTest) -> list[Finding]:
        """Bisects each compile, and replays the program, and each log's middle and end."""
        try:
            logs = compile_test(test, self.folder)
        except Skipped as why:
            return [("skipped", str(why))]

        findings = [self.replay(test, test.path, 1)]
        for log, source, result in logs:
            count = len(self.ask("passes", log)["stages"])
            stages = sorted({(count + 1) // 2, count})
            findings += [self.replay(test, log, stage) for stage in stages]
            report = self.ask(
                "bisect", log, "--input", source, "--entry", test.entry, *self.options
            )
            if report.get("outcome") == "culprit":
                outcome = "changed" if prints_otherwise(test, source, result) else "culprit"
                findings.append((outcome, f"{log.name}: {report['summary']}"))
            elif findings[-1][0] == "right" and any(
                caveat["kind"] == "rounding" for caveat in report.get("caveats", [])
            ):
                # CHECK lines give the compiled program's values to the last digit.
                findings = [("rounded" if kind == "wrong" else kind, why) for kind, why in findings]
            elif "outcome" not in report:
                findings.append(("unsupported", f"bisect of {log.name}: {report.get('reason')}"))
        return findings


def find_tests(paths: list[Path]) -> list[LitTest]:
    files = [path for path in paths if path.is_file()]
    for folder in paths:
        for path in sorted(folder.rglob("*.mlir")):
            if not any(part.startswith(LEFT_OUT) for part in path.relative_to(folder).parts[:-1]):
                files.append(path)
    return [test for path in files if (test := read_test(path))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="tests, or folders of them")
    parser.add_argument(
        "--irscope", type=Path, default=Path(__file__).parents[2] / "build/bin/irscope"
    )
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the logs")
    parser.add_argument("--timeout", type=float, default=20, help="seconds for one run")
    arguments = parser.parse_args()

    tests: Counter[str] = Counter()
    replays: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        sweep = Sweep(arguments.irscope, folder, arguments.timeout)
        for test in find_tests(arguments.paths):
            findings = sweep.check(test)
            worst = min((outcome for outcome, _ in findings), key=OUTCOMES.index)
            tests[worst] += 1
            replays.update(outcome for outcome, _ in findings)
            print(f"{worst:12}{test.path}", flush=True)
            for outcome, detail in findings:
                if detail:
                    print(f"{'':14}{outcome}: {detail}", flush=True)

    for title, counts in (("tests", tests), ("checks", replays)):
        shares = ", ".join(f"{counts[outcome]} {outcome}" for outcome in OUTCOMES)
        print(f"{counts.total()} {title}: {shares}")
    return 1 if tests["culprit"] or tests["wrong"] or not tests["right"] else 0


if __name__ == "__main__":
    sys.exit(main())

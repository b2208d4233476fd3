"""Compiles a program twice over: into the log that irscope reads, and into the truth about it."""

import shlex
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import oracle

PRODUCERS = Path(__file__).resolve().parents[2] / "build/producers/bin"
MAX_ORACLE_BYTES = 400 << 20


@dataclass
class Compile:
    group: str
    name: str
    # With `{}` in each option that hands a flag on to LLVM. None for MLIR.
    llvm_flag: str | None
    command: list[str]


@dataclass
class Logged:
    log: bytes
    # For each stage of the log, whether its pass changed the IR.
    changes: list[bool]
    # False where that is known only of the text of each pass's own unit.
    sees_all: bool = True


def compiles_of(program: Path, scratch: Path) -> Iterator[Compile]:
    """A folder holds the C and C++ files of one link."""
    source, output = str(program), ["-o", str(scratch / "output")]
    if program.is_dir():
        files = sorted(str(file) for file in program.glob("*.c*"))
        link = ["clang-22", "-O2", "-flto", "-fuse-ld=lld-22", "-nostdlib", "-shared", "-fPIC"]
        yield Compile("LTO", program.name, "-Wl,-mllvm,{}", link + files + output)
    elif program.suffix in (".c", ".cc"):
        is_parallel = "#pragma omp" in program.read_text()
        flags = ["-fopenmp=libomp"] * is_parallel + ["-std=c++20"] * (program.suffix == ".cc")
        group = "OpenMP" if is_parallel else "C++" if program.suffix == ".cc" else "C"
        # The debug information of C++'s library is too large to print at every run.
        for level in (["-O2"], ["-O3", "-g"] if program.suffix == ".c" else ["-Os"]):
            command = ["clang-22", "-c", "-w", source, *level, *flags, *output]
            yield Compile(group, f"{program.name} {level[0]}", "-mllvm={}", command)
    elif program.suffix == ".rs":
        command = ["rustc", "-O", "--crate-type=lib", "--emit=obj", "-Ccodegen-units=1", source]
        yield Compile("Rust", program.name, "-Cllvm-args={}", command + ["-Awarnings"] + output)
    elif program.suffix == ".ll":
        yield Compile("opt", program.name, "{}", ["opt-22", "-O2", source, *output])
    elif program.suffix == ".mlir":
        # Its first lines give only options, and say which of the two compilers takes them.
        for line in program.read_text().splitlines():
            tool, _, options = line.removeprefix("// ").partition(": ")
            if tool in ("mlir-opt", "iree-compile"):
                path = "mlir-opt-22" if tool == "mlir-opt" else str(PRODUCERS / tool)
                command = [path, source, *shlex.split(options), *output]
                yield Compile(f"{tool}, threads", program.name, None, command)


def printed_by(command: list[str]) -> Iterator[bytes]:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        while chunk := process.stderr.read(1 << 22):
            yield chunk
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)


def changes_of(
    runs: Iterator[oracle.Run], changed: Callable[[oracle.Run], bool], phase: str
) -> list[bool]:
    found = [(run.start, changed(run)) for run in runs]
    return [change for _, change in (sorted(found) if phase == "before" else found)]


def mlir_dumps_of(command: list[str]) -> list[oracle.Dump]:
    flags = ["--mlir-print-ir-before-all", "--mlir-print-ir-after-all"]
    # In the newest MLIR one thread can print between another's header and body. No truth can be
    # read from such a log, so the last attempt has no threads.
    for extra in [[]] * 8 + [["--mlir-disable-threading"]]:
        dumps = list(oracle.dumps_of(printed_by(command + flags + extra), oracle.MLIR_HEADER))
        if all(dump.body for dump in dumps):
            break
    return dumps


def log_of(each: Compile, phase: str) -> Logged:
    """`phase` is the kind of dump that the log is to have: `after` or `before`."""
    if each.llvm_flag is None:
        # No two runs interleave their threads alike, so the log is cut from the oracle's own.
        dumps = mlir_dumps_of(each.command)
        kept = (dump for dump in dumps if dump.is_before == (phase == "before"))
        log = b"".join(dump.header + dump.body for dump in kept)
        return Logged(log, changes_of(oracle.mlir_runs(dumps), oracle.mlir_changed, phase))

    def printed_with(*flags: str) -> Iterator[bytes]:
        return printed_by(each.command + [str(each.llvm_flag).format(flag) for flag in flags])

    log = b"".join(printed_with(f"-print-{phase}-all"))
    sizes = [len(dump.body) for dump in oracle.dumps_of([log], oracle.LLVM_HEADER)]
    # The whole module also shows what a function's dump hides, such as what `#3` stands for.
    is_whole = 2 * len(sizes) * max(sizes, default=0) <= MAX_ORACLE_BYTES
    scope = ["-print-module-scope"] * is_whole
    both = printed_with("-print-before-all", "-print-after-all", *scope)
    runs = oracle.llvm_runs(oracle.dumps_of(both, oracle.LLVM_HEADER))
    return Logged(log, changes_of(runs, oracle.llvm_changed, phase), is_whole)

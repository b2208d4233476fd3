"""How each language's programs are read, put through real passes, and made native."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mutation.operators import LLVM_RULES, MLIR_RULES, Rule
from sweep_model import must, run

HERE = Path(__file__).parent
SHARED_LIBRARY = ("clang-22", "-w", "-O0", "-fPIC", "-shared", "-fuse-ld=lld", "-ffp-contract=off")


@dataclass(frozen=True)
class Value:
    # As oracle.c spells it.
    spelling: str
    c_type: str


@dataclass(frozen=True)
class Program:
    name: str
    source: str
    # What the native library calls it.
    symbol: str
    result: Value
    arguments: Sequence[Value]


@dataclass(frozen=True)
class Compiled:
    log: str
    output: str


def sections_of(name: str) -> list[str]:
    return (HERE / name).read_text().split("// -----\n")[1:]


class Llvm:
    name = "llvm"
    title = "LLVM IR"
    suffix = ".ll"
    rules: Sequence[Rule] = LLVM_RULES
    header = r"^; \*\*\* IR Dump .*\n"
    pipeline: Sequence[str] = (
        "lower-expect", "sroa", "early-cse", "simplifycfg", "instcombine<no-verify-fixpoint>",
        "reassociate", "jump-threading", "gvn", "correlated-propagation", "simplifycfg",
        "instcombine<no-verify-fixpoint>", "dse", "sccp", "adce",
    )  # fmt: skip

    @staticmethod
    def value(c_type: str) -> Value:
        element = c_type.replace("const", "").strip(" *")
        if element == "void":
            return Value("v:i8", element)
        named = {"float": "f32", "double": "f64", "int": "i32"}
        spelling = named.get(element) or "i" + element.lstrip("uint").removesuffix("_t")
        return (
            Value(f"p:{spelling}", "void *") if "*" in c_type else Value(f"s:{spelling}", element)
        )

    def programs(self) -> list[Program]:
        programs = []
        for section in sections_of("programs.c"):
            result, name, parameters = re.findall(r"^(\w+) (\w+)\((.*)\) \{", section)[0]
            arguments = [self.value(re.sub(r"\w+$", "", each)) for each in parameters.split(",")]
            source = "#include <stdint.h>\n" + section
            programs.append(Program(name, source, name, self.value(result), arguments))
        return programs

    def first_form(self, program: Program) -> str:
        return self.unoptimized(program.source)

    @staticmethod
    def unoptimized(source: str) -> str:
        front_end = ("-O1", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names")
        words = ("-xc", "-", "-S", "-emit-llvm", "-ffp-contract=off", "-o", "-")
        return must("clang-22", *front_end, *words, text=source).stdout

    def compile(self, text: str, passes: Sequence[str]) -> Compiled | None:
        dumps = ("-print-after-all", "-print-module-scope")
        ran = run("opt-22", "-S", f"-passes={','.join(passes)}", *dumps, text=text)
        return Compiled(ran.stderr, ran.stdout) if ran.returncode == 0 else None

    def link_original(self, program: Program, caller: Path, library: Path) -> None:
        checks = ("-fsanitize=undefined", "-fno-sanitize=function", "-fsanitize-trap=all")
        must(*SHARED_LIBRARY, *checks, caller, "-xc", "-", "-o", library, text=program.source)

    def link_mutant(self, text: str, library: Path) -> None:
        must(*SHARED_LIBRARY, "-xir", "-", "-o", library, text=text)


class Mlir:
    name = "mlir"
    title = "MLIR"
    suffix = ".mlir"
    rules: Sequence[Rule] = MLIR_RULES
    header = r"^// -----// IR Dump .*\n"
    BUFFERIZE = (
        "one-shot-bufferize{bufferize-function-boundaries "
        "function-boundary-type-conversion=identity-layout-map}"
    )
    pipeline: Sequence[str] = (
        "cse", "canonicalize", "convert-elementwise-to-linalg", "linalg-generalize-named-ops",
        BUFFERIZE, "convert-linalg-to-loops", "lower-affine", "canonicalize",
        "loop-invariant-code-motion", "convert-scf-to-cf", "cse", "sccp",
    )  # fmt: skip
    LOWERING = (
        "convert-elementwise-to-linalg", BUFFERIZE, "convert-linalg-to-loops", "lower-affine",
        "convert-scf-to-cf", "func.func(llvm-request-c-wrappers)", "convert-vector-to-llvm",
        "convert-to-llvm", "reconcile-unrealized-casts",
    )  # fmt: skip

    @staticmethod
    def value(mlir_type: str) -> Value:
        if not mlir_type:
            return Value("v:i8", "void")
        if shaped := re.fullmatch(r"(\w+)<(.*)x(\w+)>", mlir_type):
            sizes = shaped[2].replace("?", "-1").replace("x", ":")
            return Value(f"{shaped[1][0]}:{shaped[3]}:{sizes}", "descriptor")
        element = mlir_type.replace("index", "i64")
        c_type = {"f32": "float", "f64": "double"}.get(element, f"int{element[1:]}_t")
        return Value(f"s:{element}", c_type)

    def programs(self) -> list[Program]:
        programs = []
        for section in sections_of("programs.mlir"):
            name, parameters, result = re.findall(r"@(\w+)\((.*)\)(?: -> (\S+))? \{", section)[0]
            arguments = [self.value(each.split(": ")[1]) for each in parameters.split(", ")]
            symbol = f"_mlir_ciface_{name}"
            programs.append(Program(name, section, symbol, self.value(result), arguments))
        return programs

    def first_form(self, program: Program) -> str:
        return program.source

    def compile(self, text: str, passes: Sequence[str]) -> Compiled | None:
        dumps = ("--mlir-print-ir-after-all", "--mlir-disable-threading")
        ran = run(
            "mlir-opt-22", f"-pass-pipeline=builtin.module({','.join(passes)})", *dumps, text=text
        )
        return Compiled(ran.stderr, ran.stdout) if ran.returncode == 0 else None

    def link_original(self, program: Program, caller: Path, library: Path) -> None:
        self.link_mutant(program.source, library, caller)

    def link_mutant(self, text: str, library: Path, *sources: Path) -> None:
        pipeline = f"-pass-pipeline=builtin.module({','.join(self.LOWERING)})"
        lowered = must("mlir-opt-22", pipeline, "--mlir-disable-threading", text=text).stdout
        llvm_ir = must("mlir-translate-22", "--mlir-to-llvmir", text=lowered).stdout
        must(*SHARED_LIBRARY, *sources, "-xir", "-", "-o", library, text=llvm_ir)


Language = Llvm | Mlir

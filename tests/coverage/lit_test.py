"""Reads the RUN lines of an MLIR integration test. It takes only options from them, no program."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class LitTest:
    """The first pipeline of a test that ends in mlir-runner."""

    path: Path
    # The options of each call of mlir-opt. Each call reads what the one before it prints.
    compiles: list[list[str]] = field(default_factory=list)
    entry: str = "main"
    check_options: list[str] = field(default_factory=list)


def script_of(text: str) -> str:
    """The RUN lines as one line, with the test's own substitutions made."""
    definitions: dict[str, str] = {}
    commands = []
    joined = re.sub(r"\\[ \t]*\n\s*//\s*(?:RUN|DEFINE|REDEFINE):", " ", text)
    for keyword, rest in re.findall(r"//\s*(RUN|DEFINE|REDEFINE):(.*)", joined):
        if keyword != "RUN":
            name, _, value = rest.partition("=")
            definitions[name.strip()] = value.strip()
            continue
        for name, value in reversed(definitions.items()):
            rest = rest.replace(name, value)
        commands.append(rest)
    return " && ".join(commands)


def commands_of(script: str) -> list[list[str]]:
    lexer = shlex.shlex(script, posix=True, punctuation_chars="|&")
    lexer.whitespace_split = True
    commands: list[list[str]] = [[]]
    for word in lexer:
        if word in ("|", "&&"):
            commands.append([])
        else:
            commands[-1].append(word)
    return [command for command in commands if command]


def compile_options(words: list[str], path: Path) -> list[str]:
    options = []
    for word in words:
        if word in ("-o", ">") or word.startswith(("%s", "%t")):
            continue
        # A replay runs PTX, which is not the format that the tests ask for.
        word = re.sub(r"cubin-format=\S+", "", word)
        if word.lstrip("-").startswith("gpu-lower-to-nvvm-pipeline"):
            word += " cubin-format=isa" if "=" in word else "=cubin-format=isa"
        word = word.replace("%gpu_compilation_format", "isa")
        options.append(re.sub(r"%[Sp]\b", lambda _: str(path.parent), word))
    return options


def read_test(path: Path) -> LitTest | None:
    """None for a file with no such pipeline, or whose output nothing checks."""
    test = LitTest(path)
    runs = False
    for program, *words in commands_of(script_of(path.read_text())):
        if program == "mlir-opt" and not runs:
            if "%s" in words:
                test.compiles.clear()
            test.compiles.append(compile_options(words, path))
        elif program == "mlir-runner" and test.compiles:
            # That option changes what the IR means, and no log shows it.
            if any("matrix-default-layout=row-major" in word for word in words):
                return None
            runs = True
            if entry := re.search(r"(?:^| )--?e[ =](\S+)", " ".join(words)):
                test.entry = entry[1]
        elif program == "FileCheck" and runs:
            test.check_options = [word for word in words if word != "%s"]
            return test
    return None

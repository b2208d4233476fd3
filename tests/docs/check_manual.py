"""Checks one page of the manual against the built programs: check_manual.py BUILD PAGE.

A block of commands that names a sample is run, and what it shows after a `$ ` prompt must be
printed. In the guide, all blocks with prompts are run, in order, and so is the Python. Other blocks
need a user's own files, so only their options are looked up.
"""

import os
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD, PAGE = map(Path, sys.argv[1:])
TEXT = PAGE.read_text()
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
SKIPPED = 77
IS_GUIDE = PAGE.parent in (ROOT, ROOT / "docs")
# Triton, PyTorch and IREE, from scripts/setup-producers.
PYTHON = BUILD / "producers/torch/bin/python"
skipped = []


def shell(command, folder):
    folders = [BUILD / "bin", PYTHON.parent, BUILD / "producers/bin", "/usr/lib/llvm-22/bin"]
    environment = os.environ | {
        "PATH": ":".join(map(str, [*folders, os.environ["PATH"]])),
        "PYTHONPATH": f"{BUILD}/python" if command.startswith("python") else "",
        "TRITON_PYTHON": f"{BUILD}/producers/bin/python",
        "XDG_CACHE_HOME": f"{folder}/cache",
        "CUDA_VISIBLE_DEVICES": "",
    }
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.run(["bash", "-c", command], cwd=folder, env=environment, check=False, **streams)


def pattern_of(line):
    """`...` stands for any text. Times vary, registers go by the ptxas at hand, sizes by the libraries."""
    line = re.sub(r"[\d.]+ (ms|bytes with)|  \d+ registers.*", "...", line)
    return r"\s*" + ".*".join(r"\s*".join(map(re.escape, part.split())) for part in line.split("...")) + r"\s*"


def check_session(block, folder):
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n|\n)*)", block, re.MULTILINE):
        if skipped or (re.search(" -- (python|iree-compile) ", command) and not PYTHON.exists()):
            skipped.append(command)
            continue
        output = shell(command, folder).stdout
        printed = iter(output.splitlines())
        for line in shown.splitlines():
            if line.strip(" .") and not any(re.fullmatch(pattern_of(line), each) for each in printed):
                yield f"{command}\nshould print: {line}\nbut printed:\n{output}"
                break


def check_python(folder):
    code = "".join(block for language, block in BLOCK.findall(TEXT) if language == "python")
    if code and not PYTHON.exists():
        skipped.append("the page's Python")
    elif code:
        Path(folder, "page.py").write_text(code)
        if (finished := shell("python -B page.py", folder)).returncode != 0:
            yield finished.stdout


def lacks_producer(command, finished):
    return finished.returncode != 0 and "triton" in command and not (BUILD / "producers").exists()


def check_commands(block, folder):
    for command in re.findall(r"^(?:irscope|sqlite3) .*", block, re.MULTILINE):
        if "--device cuda" in command:
            continue
        finished = shell(command, folder)
        if lacks_producer(command, finished):
            skipped.append(command)
        elif finished.returncode != 0:
            yield f"{command}\nended with {finished.returncode}:\n{finished.stdout}"


def check_queries(block, folder):
    shell("irscope ingest sample_dumps/matmul.log -o queried.irdb", folder).check_returncode()
    with closing(sqlite3.connect(f"{folder}/queried.irdb")) as trace:
        trace.executescript(block)


def check_options(folder):
    for command, rest in re.findall(r"(?:^|`|\$ )irscope ([a-z]+) ([^`'|\n]*)", TEXT, re.MULTILINE):
        if not re.search(r"TRACE|LOG|\.log|\.irdb| -", " " + rest):
            continue
        usage = shell(f"irscope {command} --help", folder).stdout
        own = f" {rest}".split(" -- ")[0]
        for word in [f"irscope {command}", *re.findall(r"(?<!\S)--?[a-zA-Z][\w-]*", own)]:
            if not re.search(re.escape(word) + r"(?![\w-])", usage):
                yield f"irscope {command} --help does not know {word}"


def check_links():
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", TEXT)):
        file = PAGE.parent / target if target else PAGE
        if not file.exists():
            yield f"a link leads to {target}, which is missing"
        elif anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text().lower(), re.MULTILINE)
            if anchor not in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]:
                yield f"{file.name} has no heading for #{anchor}"


def check_page(folder):
    Path(folder, "sample_dumps").symlink_to(ROOT / "sample_dumps")
    for language, block in BLOCK.findall(TEXT):
        if language == "sql":
            check_queries(block, folder)
        elif " sample_dumps/" in block or (IS_GUIDE and block.startswith("$ ")):
            yield from (check_session if block.startswith("$ ") else check_commands)(block, folder)
    yield from check_python(folder)
    yield from check_options(folder)
    yield from check_links()


with tempfile.TemporaryDirectory() as scratch:
    faults = "\n\n".join(check_page(scratch))
for each in skipped:
    print(f"Skipped, as scripts/setup-producers has not installed what it needs: {each}")
sys.exit(faults or (SKIPPED if skipped else 0))

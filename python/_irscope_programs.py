"""Starts the programs that the wheel carries. It stands apart so that it imports in no time."""

from __future__ import annotations

import os
import signal
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
TREE = os.path.join(HERE, "irscope")


def path_of(program: str) -> str:
    return os.path.join(TREE, "bin", program)


def environment() -> dict[str, str]:
    """Tells the programs where this environment has its Triton, IREE and NVIDIA's wheels."""
    # The rest of sys.path may be the current folder, with whatever came with a log.
    packages = [each for each in sys.path if each.endswith(("/site-packages", "/dist-packages"))]
    path = os.environ.get("PATH", os.defpath)
    return {
        **os.environ,
        "IRSCOPE_PYTHON": sys.executable,
        "IRSCOPE_PACKAGES": os.pathsep.join([HERE, *packages]),
        # A command to record finds the environment's compilers even where that is not activated.
        "PATH": os.pathsep.join([path, os.path.dirname(sys.executable)]),
    }


def become(program: str, **defaults: str) -> None:
    # Python ignores these, and a program that it starts would go on doing so.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execve(path_of(program), [path_of(program), *sys.argv[1:]], defaults | environment())


def run_irscope() -> None:
    become("irscope")


def run_window() -> None:
    become("irscope-gui", FONTCONFIG_FILE=os.path.join(TREE, "share/fonts/fonts.conf"))


def run_runner() -> None:
    become("irscope-run")

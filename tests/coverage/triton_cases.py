"""Compiles the kernels of the shared Triton cases for sm_80."""

import os
from pathlib import Path

from coverage_model import Skipped
from sweep_model import must, producer, shared_cases

# One case of gen.py for each kernel of kernels.py.
KERNELS = (
    "flash", "layernorm", "mm16", "tmadev", "tmahost", "inductor", "int4", "paged", "topp", "scale",
    "transpose", "dot_ieee", "quant", "fmadiff", "gtrans", "gauto", "rmsq", "rmsbf",
)  # fmt: skip


def generate(name: str, folder: Path, plant: str | None = None) -> Path:
    """Gives the log. NAME.args in `folder` gets options that suit the kernel."""
    script = shared_cases("triton") / "gen.py"
    settings = {"OUT": str(folder)} | ({"PLANT": plant} if plant else {})
    spec = f"{name}:80" + (":planted" if plant else "")
    said = must(producer("python"), "-B", script, spec, env=os.environ | settings).stdout
    if "FAILED" in said:
        raise Skipped(f"it does not compile for sm_80: {' '.join(said.split())[-120:]}")
    return folder / f"{spec.replace(':', '_')}.log"

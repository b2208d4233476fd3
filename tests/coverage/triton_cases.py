"""Compiles Triton kernels through the shared cases' gen.py, which can plant a fault."""

import os
from pathlib import Path

from coverage_model import SAMPLES, Skipped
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


def generate_for_tensor_cores(name: str, capability: str, folder: Path, plant: str) -> Path:
    """Gives the log of a kernel of triton_tensor_cores.py, with the fault wherever it matches."""
    cases = shared_cases("triton")
    settings = {"OUT": str(folder), "PLANT": plant, "COUNT": "0", "PYTHONPATH": str(cases)}
    # With no case to compile, gen.py only patches Triton.
    code = (
        "import runpy, sys; words, sys.argv = sys.argv[1:], ['']; import gen; "
        "sys.argv = words; runpy.run_path(words[0])"
    )
    script = SAMPLES / "programs/triton_tensor_cores.py"
    python = producer("python")
    ran = must(python, "-B", "-c", code, script, name, capability, env=os.environ | settings)
    log = folder / f"{name}.log"
    log.write_text(ran.stderr)
    return log

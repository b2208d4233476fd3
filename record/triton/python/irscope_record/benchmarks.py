"""Keeps benchmarks from running a kernel hundreds of times on the emulator."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Sequence
from typing import Any

from .driver import is_emulating
from .patches import replace, replace_function


def as_statistics(value: float, quantiles: Sequence[float] | None, mode: str = "mean") -> Any:
    if quantiles is not None:
        return [value] * len(quantiles) if len(quantiles) > 1 else value
    return [value] if mode == "all" else value


def count_instructions(
    run: Callable[[], Any], quantiles: Sequence[float] | None = None, **ignored: Any
) -> Any:
    """Stands for a time, and is the same on every machine."""
    from .emulator import instruction_count

    before = instruction_count()
    run()
    return as_statistics(float(instruction_count() - before), quantiles)


def tune_by_instructions(autotuner: Any) -> None:
    """Even where the script has given the autotuner a benchmark of its own."""
    real = autotuner.Autotuner._bench

    @functools.wraps(real)
    def bench(tuner: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if is_emulating():
            tuner.do_bench = count_instructions
        return real(tuner, *arguments, **keywords)

    replace(autotuner.Autotuner, "_bench", bench)


def run_benchmarks_once(testing: Any) -> None:
    def once(real: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(real)
        def bench(*arguments: Any, **keywords: Any) -> Any:
            if not is_emulating():
                return real(*arguments, **keywords)
            import inspect

            given = inspect.signature(real).bind(*arguments, **keywords).arguments
            start = time.perf_counter()
            given["fn"]()
            milliseconds = (time.perf_counter() - start) * 1000
            return as_statistics(milliseconds, given.get("quantiles"), given.get("return_mode", ""))

        return bench

    for name in dir(testing):
        if name.startswith("do_bench"):
            replace_function(testing, name, once(getattr(testing, name)))

"""Hands NumPy's and PyTorch's arrays to the command line, as .npy files."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Union

import numpy

# By position or by name: an array, a tensor, a number, a text as for --arg, or None for the default.
Arguments = Union[Sequence[Any], Mapping[str, Any], Mapping[int, Any]]


def as_array(value: Any) -> Any:
    """A .npy file has no bf16 or fp8, and float32 holds them exactly."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
        if str(value.dtype).startswith(("torch.bfloat", "torch.float8")):
            value = value.float()
        return value.numpy()
    array = numpy.asarray(value)
    return array.astype(numpy.float32) if array.dtype.name.startswith(("bfloat", "float8")) else array


def saved(value: Any, file: Path) -> str:
    numpy.save(file, as_array(value), allow_pickle=False)
    return f"@{file}"


def spell_arguments(arguments: Arguments, folder: Path) -> list[str]:
    if not isinstance(arguments, (Mapping, list, tuple)):
        raise TypeError("give the arguments as a list, or as a dict by name or number")
    words = []
    for key, given in arguments.items() if isinstance(arguments, Mapping) else enumerate(arguments):
        value = given.item() if getattr(given, "shape", None) == () else given
        if isinstance(value, bool):
            words.append(f"{key}={str(value).lower()}")
        elif isinstance(value, (str, int, float)):
            words.append(f"{key}={value}")
        elif value is not None:
            words.append(f"{key}={saved(value, folder / f'argument-{len(words)}.npy')}")
    return words


def spell_expected(outputs: Mapping[str, Any], folder: Path) -> list[str]:
    if not isinstance(outputs, Mapping):
        raise TypeError('give the expected values as a dict, as in {"result0": array}')
    return [
        f"{name}={saved(value, folder / f'expected-{number}.npy')}"
        for number, (name, value) in enumerate(outputs.items())
    ]

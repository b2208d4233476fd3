"""One launch of a compiled kernel."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from .arguments import describe, place


class Launch:
    def __init__(self, kernel: Any, grid: Sequence[int], values: Sequence[Any]) -> None:
        self.kernel = kernel
        self.grid = tuple(map(int, grid))
        self.values = values
        self.arguments = describe(kernel, values)
        self.buffers = place(self.arguments)

    def widen(self) -> bool:
        """Takes in the whole storage of each view. False where that adds nothing."""
        before = sum(buffer.size for buffer in self.buffers)
        if sum(buffer.size for buffer in place(self.arguments, whole_storage=True)) == before:
            self.buffers = place(self.arguments)
            return False
        self.buffers = place(self.arguments, whole_storage=True)
        return True

    def form(self) -> Hashable:
        """All but the contents of its tensors."""
        return self.grid, tuple(
            (each.bits, each.shape, each.strides, each.buffer, each.byte_offset)
            for each in self.arguments
        )

    def configuration(self) -> str:
        src, metadata = self.kernel.src, self.kernel.metadata
        parameters = src.fn.params if hasattr(src, "fn") else []
        settings = {
            each.name: src.constants[each.num,]
            for each in parameters
            if each.is_constexpr and (each.num,) in src.constants
        }
        settings |= {"num_warps": metadata.num_warps, "num_stages": metadata.num_stages}
        return ", ".join(f"{name}={getattr(to, 'value', to)}" for name, to in settings.items())

    def to_json(self) -> dict[str, Any]:
        """As RecordedLaunch in C++."""
        metadata = self.kernel.metadata
        architecture = metadata.target.arch
        return {
            "kernel": self.kernel.name,
            "grid": self.grid,
            "block": [metadata.num_warps * metadata.target.warp_size, 1, 1],
            "sharedBytes": metadata.shared,
            "architecture": architecture if isinstance(architecture, int) else 0,
            "configuration": self.configuration(),
            "device": "",
            "arguments": [each.to_json() for each in self.arguments],
            "buffers": [
                {"byteCount": each.size, "misalignment": each.misalignment} for each in self.buffers
            ],
        }

"""Describes the arguments of a launch, and the memory that they lie in."""

from __future__ import annotations

import ctypes
import math
import re
import struct
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

MLIR_FLOATS = {
    "fp16": "f16",
    "bf16": "bf16",
    "fp32": "f32",
    "f32": "f32",
    "fp64": "f64",
    "fp8e4nv": "f8E4M3FN",
    "fp8e5": "f8E5M2",
    "fp8e4b8": "f8E4M3FNUZ",
    "fp8e5b16": "f8E5M2FNUZ",
    "fp8e4b15": "i8",
}


def mlir_type(name: str) -> str:
    """`name` is Triton's, as in a signature."""
    if name in MLIR_FLOATS:
        return MLIR_FLOATS[name]
    if re.fullmatch(r"[iu]\d+", name):
        return "i" + name[1:]
    raise TypeError(f"irscope does not know the type {name}")


def width_of(type: str) -> int:
    return int(re.findall(r"\d+", type)[0])


def bits_of(value: Any, type: str) -> int:
    if type.startswith("i"):
        return int(value) % (1 << width_of(type))
    if type == "bf16":
        return bits_of(value, "f32") >> 16  # Triton's launcher cuts it off too.
    code = {"f16": "<e", "f32": "<f", "f64": "<d"}[type]
    try:
        return int.from_bytes(struct.pack(code, value), "little")
    except OverflowError:
        return bits_of(math.copysign(math.inf, value), type)


def unwrapped(value: Any) -> Any:
    """The tensor within what triton.reinterpret gives."""
    return value.base if type(value).__name__ == "TensorWrapper" else value


def storage_of(tensor: Any) -> Any:
    return tensor.untyped_storage() if hasattr(tensor, "untyped_storage") else None


@dataclass
class Argument:
    """As LaunchArgument in C++."""

    name: str
    kind: str
    type: str
    bits: int = 0
    shape: Sequence[int] = ()
    strides: Sequence[int] = ()
    block_shape: Sequence[int] = ()
    # What the script passed, and the tensor in that.
    value: Any = None
    tensor: Any = None
    buffer: int = 0
    byte_offset: int = 0

    def extent(self, whole_storage: bool) -> tuple[int, int]:
        """The addresses from its lowest byte to past its highest."""
        if whole_storage and (storage := storage_of(self.tensor)) is not None:
            return storage.data_ptr(), storage.data_ptr() + storage.nbytes()
        start = self.tensor.data_ptr()
        if 0 in self.shape:
            return start, start
        element_bytes = (width_of(self.type) + 7) // 8
        reaches = [
            (size - 1) * step * element_bytes for size, step in zip(self.shape, self.strides)
        ]
        end = start + sum(reach for reach in reaches if reach > 0) + element_bytes
        # A descriptor may claim more than there is.
        if (storage := storage_of(self.tensor)) is not None:
            end = min(end, storage.data_ptr() + storage.nbytes())
        return start + sum(reach for reach in reaches if reach < 0), end

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind,
            "type": self.type,
            "bits": self.bits,
            "buffer": self.buffer,
            "byteOffset": self.byte_offset,
            "shape": list(self.shape),
            "strides": list(self.strides),
            "blockShape": list(self.block_shape),
        }


def scalar(name: str, type: str, value: Any) -> Argument:
    return Argument(name, "scalar", type, bits_of(value, type), value=value)


def pointer(name: str, type: str, value: Any) -> Argument:
    if value is None or (isinstance(value, int) and value == 0):
        return Argument(name, "null", type)
    tensor = unwrapped(value)
    if not hasattr(tensor, "data_ptr") or not hasattr(tensor, "shape"):
        raise TypeError(f"{name} is a bare address, and nothing says how much memory follows it")
    shape = tuple(map(int, tensor.shape))
    if hasattr(tensor, "stride"):
        strides = tuple(tensor.stride())
    else:
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
    # Reinterpreted as elements of another size, it is as many of those as its bytes hold.
    element_bytes = (width_of(type) + 7) // 8
    if hasattr(tensor, "element_size") and tensor.element_size() != element_bytes:
        span = 0 if 0 in shape else 1 + sum((n - 1) * step for n, step in zip(shape, strides))
        shape, strides = (span * tensor.element_size() // element_bytes,), (1,)
    return Argument(name, "tensor", type, 0, shape, strides, value=value, tensor=tensor)


def descriptor(name: str, type: str, value: Any) -> Argument:
    element = mlir_type(re.findall(r"<(\w+)", type)[0])
    sizes = (tuple(map(int, each)) for each in (value.shape, value.strides, value.block_shape))
    pads_with_nan = getattr(value, "padding", "zero") == "nan"
    bits = pads_with_nan + 2 * getattr(value, "round_f32_to_tf32", False)
    shape, strides, block = sizes
    tensor = unwrapped(value.base)
    return Argument(name, "descriptor", element, bits, shape, strides, block, value, tensor)


def spelled_out(whole: Argument) -> Iterator[Argument]:
    """A descriptor as its kernel takes it, for releases that pass fewer flags than irscope does."""
    yield replace(whole, kind="tensor", bits=0, block_shape=())
    fields = [
        ("size", "i64", whole.shape),
        ("step", "i64", whole.strides),
        ("padding", "i1", [whole.bits] if hasattr(whole.value, "padding") else []),
        ("shape", "i32", whole.shape),
        ("stride", "i64", whole.strides),
    ]
    for member, type, numbers in fields:
        for axis, number in enumerate(numbers):
            yield scalar(f"{whole.name}.{member}.{axis}", type, number)


def flatten(
    name: str, type: Any, value: Any, path: tuple[int, ...], kernel: Any
) -> Iterator[Argument]:
    if type == "constexpr" or path in getattr(kernel.src, "constants", ()):
        return
    if isinstance(type, tuple):
        for number, (each_type, each) in enumerate(zip(type, value)):
            member = getattr(type, "_fields", range(len(type)))[number]
            yield from flatten(f"{name}.{member}", each_type, each, (*path, number), kernel)
    elif type.startswith("*"):
        yield pointer(name, mlir_type(type[1:].removeprefix("k")), value)
    elif type.startswith("tensordesc"):
        whole = descriptor(name, type, value)
        is_tensor_map = getattr(kernel.metadata, "tensordesc_meta", None)
        yield from (
            [whole] if is_tensor_map or hasattr(value, "round_f32_to_tf32") else spelled_out(whole)
        )
    else:
        yield scalar(name, mlir_type(type), value)


def describe(kernel: Any, values: Sequence[Any]) -> list[Argument]:
    """`values` go with the kernel's signature. Gives those that are not compiled in."""
    src = kernel.src
    if len(values) != len(src.signature):
        raise TypeError(f"{len(values)} arguments were passed for {len(src.signature)} parameters")
    names = src.fn.arg_names if hasattr(src, "fn") else list(src.signature)
    return [
        argument
        for (name, type), value in zip(src.signature.items(), values)
        for argument in flatten(str(name), type, value, (names.index(name),), kernel)
    ]


def is_on_host(tensor: Any) -> bool:
    """What is not PyTorch's is taken to be where the kernels run."""
    if (storage := storage_of(tensor)) is not None:
        return bool(storage.device.type == "cpu")
    from .driver import is_emulating

    return is_emulating()


@dataclass
class Buffer:
    """A stretch of memory that holds tensors which overlap."""

    start: int
    end: int
    members: list[tuple[Any, int, int]] = field(default_factory=list)

    @property
    def size(self) -> int:
        return self.end - self.start

    @property
    def misalignment(self) -> int:
        tensor = self.members[0][0]
        storage = storage_of(tensor)
        # A GPU would have aligned the storage, and the host's addresses vary from run to run.
        if storage is not None and is_on_host(tensor) and storage.data_ptr() % 16 == 0:
            return int(self.start - storage.data_ptr()) % 256
        return self.start % 256

    def read(self) -> bytes | bytearray:
        if is_on_host(self.members[0][0]):
            return bytes((ctypes.c_char * self.size).from_address(self.start))
        data = bytearray(self.size)
        for tensor, start, end in self.members:
            data[start - self.start : end - self.start] = read_device(tensor, start, end)
        return data

    def write(self, data: bytes) -> None:
        """Only on the host. Memory that the kernel has left alone may be read-only."""
        if data != self.read():
            ctypes.memmove(self.start, data, self.size)


def read_device(tensor: Any, start: int, end: int) -> bytes:
    storage = storage_of(tensor)
    if storage is None:
        raise TypeError(f"a {type(tensor).__name__} cannot be copied from the GPU")
    torch = sys.modules["torch"]
    view = torch.empty(0, dtype=torch.uint8, device=storage.device)
    copy = view.set_(storage, start - storage.data_ptr(), (end - start,)).cpu()
    return bytes((ctypes.c_char * (end - start)).from_address(copy.data_ptr()))


def place(arguments: list[Argument], whole_storage: bool = False) -> list[Buffer]:
    """Gives each tensor its buffer and offset. Buffers are in the order of their first use."""
    tensors = [each for each in arguments if each.tensor is not None]
    extents = {id(each): each.extent(whole_storage) for each in tensors}
    found: dict[int, Buffer] = {}
    last = None
    for each in sorted(tensors, key=lambda each: extents[id(each)]):
        start, end = extents[id(each)]
        if last is None or start >= last.end:
            last = Buffer(start, end)
        last.end = max(last.end, end)
        last.members.append((each.tensor, start, end))
        found[id(each)] = last
    buffers = list({id(found[id(each)]): found[id(each)] for each in tensors}.values())
    numbers = {id(buffer): number for number, buffer in enumerate(buffers)}
    for each in tensors:
        each.buffer = numbers[id(found[id(each)])]
        each.byte_offset = each.tensor.data_ptr() - found[id(each)].start
    return buffers

"""Lets a script that asks for `cuda` run on CPU tensors, where PyTorch finds no GPU.

The script sees a device `cuda:0`, and PyTorch itself sees the truth.
"""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import Any

from .cuda_module import CudaModule, is_called_by_script
from .patches import replace, undo

is_standing_in = False


def tensors_in(torch: Any, values: Any) -> Iterator[Any]:
    for value in values:
        if isinstance(value, torch.Tensor):
            yield value
        elif isinstance(value, (list, tuple)) and value and not isinstance(value[0], (int, float)):
            yield from tensors_in(torch, value)


def make_mode(torch: Any) -> Any:
    from torch.utils import _device as defaults

    tensor = torch.Tensor
    cpu, cuda = torch.device("cpu"), torch.device("cuda", 0)
    # For each question about a tensor's place, the answer of one that stands for a GPU's.
    answers = {
        tensor.is_cuda.__get__: True,
        tensor.is_cpu.__get__: False,
        tensor.device.__get__: cuda,
        tensor.get_device: 0,
    }

    def kind_of(device: Any) -> str | None:
        if isinstance(device, (str, torch.device)):
            return str(device).partition(":")[0]
        return "cuda" if type(device) is int else None

    def storage_of(value: Any) -> Any:
        try:
            with torch._C.DisableTorchFunction():
                return value.untyped_storage() if value.is_cpu else None
        except (RuntimeError, NotImplementedError):
            return None

    def is_on_host(value: Any) -> bool:
        """Unmarked memory counts as the GPU's, since autograd makes tensors out of sight."""
        storage = storage_of(value)
        # What cannot be resized is borrowed, as from NumPy.
        return storage is None or getattr(storage, "is_on_host", not storage.resizable())

    def move(func: Any, value: Any, rest: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Tensor.to, .cuda and .cpu copy exactly where they would with a GPU."""
        if func is not tensor.to:
            kind = func.__name__
            rest, keywords = (cpu,), {k: v for k, v in keywords.items() if k == "memory_format"}
        elif rest and isinstance(rest[0], tensor):
            kind = "cpu" if is_on_host(rest[0]) else "cuda"
        else:
            kind = kind_of(keywords.get("device", rest[0] if rest else None))
            if kind == "cuda" and "device" in keywords:
                keywords["device"] = cpu
            elif kind == "cuda":
                rest = (cpu, *rest[1:])
        result = value.to(*rest, **keywords)
        was_on_host = is_on_host(value)
        if result is value and kind in ("cpu", "cuda") and was_on_host != (kind == "cpu"):
            result = value.clone()
        if result is not value:
            mark(result, kind == "cpu" if kind else was_on_host)
        return result

    def mark(result: Any, on_host: bool) -> None:
        if (storage := storage_of(result)) is not None:
            storage.is_on_host = on_host

    class CpuAsCuda(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(
            self, func: Any, types: Any, args: tuple[Any, ...] = (), kwargs: Any = None
        ) -> Any:
            kwargs = dict(kwargs or {})
            kind = kind_of(kwargs.get("device"))
            if torch.compiler.is_compiling():
                if kind == "cuda":
                    kwargs["device"] = cpu
                if func is tensor.cuda:
                    return args[0]
                if func is tensor.to and args[1:] and kind_of(args[1]) == "cuda":
                    args = (args[0], cpu, *args[2:])
                return func(*args, **kwargs)
            if func in answers and is_called_by_script() and not is_on_host(args[0]):
                return answers[func]
            if func in (tensor.to, tensor.cuda, tensor.cpu):
                return move(func, args[0], args[1:], kwargs)
            if func is tensor.pin_memory:
                return args[0]
            if func is tensor.record_stream:
                return None
            if func is torch._C._nn._parse_to:
                return func(*args, **kwargs)
            if kind == "cuda":
                kwargs["device"] = cpu
            if kwargs.get("pin_memory"):
                kwargs["pin_memory"] = False
            # PyTorch's own mode for the default device lies below this one.
            defaults_to_cuda = kind is None and kind_of(defaults.CURRENT_DEVICE) == "cuda"
            if defaults_to_cuda and func in defaults._device_constructors():
                kind, kwargs["device"] = "cuda", cpu
            result = func(*args, **kwargs)
            if results := list(tensors_in(torch, [result])):
                inputs = list(tensors_in(torch, [*args, *kwargs.values()]))
                on_host = kind == "cpu" if kind else all(map(is_on_host, inputs))
                if func in (torch.as_tensor, torch.asarray) and kind == "cuda":
                    result = results[0] = result.clone() if is_on_host(result) else result
                for each in results:
                    storage = storage_of(each)
                    # A view, or the result of an operation in place, stays where it is.
                    if not any(storage is storage_of(source) for source in inputs):
                        mark(each, on_host)
            return result

    return CpuAsCuda()


def keep_active(torch: Any, mode: Any) -> None:
    """A mode holds for one thread, and not within the calls that it handles."""
    undo.enter_context(mode)

    def with_mode(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            is_active = mode in torch.overrides._get_current_function_mode_stack()
            with nullcontext() if is_active else mode:
                return function(*arguments, **keywords)

        return call

    thread: Any = threading.Thread
    replace(thread, "_bootstrap_inner", with_mode(thread._bootstrap_inner))
    backward = torch.autograd.function.BackwardCFunction
    for name in ("apply", "apply_boxed"):
        if hasattr(backward, name):
            replace(backward, name, with_mode(getattr(backward, name)))
    register = torch.library.CustomOpDef.register_kernel

    @functools.wraps(register)
    def register_kernel(operator: Any, device_types: Any, fn: Any = None) -> Any:
        def decorate(kernel: Any) -> Any:
            register(operator, device_types)(with_mode(kernel))
            return kernel

        return decorate if fn is None else decorate(fn)

    replace(torch.library.CustomOpDef, "register_kernel", register_kernel)


def make_generator_class(real: Any) -> Any:
    """No mode sees a generator being made."""

    class Kind(type(real)):  # type: ignore[misc]
        def __instancecheck__(cls, value: Any) -> bool:
            return isinstance(value, real)

    class Generator(real, metaclass=Kind):  # type: ignore[misc]
        def __new__(cls, device: Any = "cpu") -> Any:
            return real("cpu" if str(device).startswith("cuda") else device)

    return Generator


def stand_in_for_cuda(torch: Any) -> None:
    global is_standing_in
    # Unlike is_available(), these do not start CUDA, which would break the script's forks.
    if torch.cuda.device_count() > 0 or (hasattr(torch, "xpu") and torch.xpu.device_count() > 0):
        return
    is_standing_in = True
    replace(torch.cuda, "__class__", CudaModule)
    replace(torch, "Generator", make_generator_class(torch.Generator))
    keep_active(torch, make_mode(torch))

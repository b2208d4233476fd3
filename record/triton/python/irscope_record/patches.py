"""Changes to Triton and PyTorch, which are taken back where a recording ends before its process."""

from __future__ import annotations

import sys
from contextlib import ExitStack
from types import ModuleType
from typing import Any

MISSING = object()

undo = ExitStack()
# The process ran before the recording, so its modules may have copied what is replaced.
is_late = False


def replace(owner: Any, name: str, value: Any) -> None:
    # Asking a class would unwrap its static methods, and find those that it inherits.
    is_class = isinstance(owner, type)
    old = vars(owner).get(name, MISSING) if is_class else getattr(owner, name, MISSING)
    setattr(owner, name, value)
    if old is MISSING:
        undo.callback(delattr, owner, name)
    else:
        undo.callback(setattr, owner, name, old)


def replace_function(module: ModuleType, name: str, function: Any) -> None:
    """Also in the modules that have imported it."""
    old = getattr(module, name)
    replace(module, name, function)
    if is_late:
        rebind(old, function)
        undo.callback(rebind, function, old)


def rebind(old: Any, new: Any) -> None:
    for module in list(sys.modules.values()):
        if issubclass(type(module), ModuleType):
            # Unlike vars(), this loads no lazy module.
            names = object.__getattribute__(module, "__dict__")
            names.update({name: new for name, value in list(names.items()) if value is old})


def keep_state(owner: Any) -> None:
    """For an object that will fill in its own attributes from what is replaced."""
    undo.callback(vars(owner).update, dict(vars(owner)))

"""Spools a log for each call of triton.compile."""

from __future__ import annotations

import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import ModuleType
from typing import Any

from . import spool
from .patches import replace, replace_function

# The variables that bear on the code. None holds a path or a secret.
COMPILER_SETTINGS = (
    "DISABLE_LLVM_OPT",
    "DISABLE_MMA_V3",
    "DISABLE_MMA_V5",
    "DISABLE_PTXAS_OPT",
    "MLIR_ENABLE_DIAGNOSTICS",
    "TRITON_DEBUG",
    "TRITON_DEFAULT_FP_FUSION",
    "TRITON_DISABLE_LINE_INFO",
    "TRITON_F32_DEFAULT",
    "TRITON_INSTRUMENTATION_MODE",
    "TRITON_KERNEL_OVERRIDE",
    "TRITON_OVERRIDE_ARCH",
)
LOG_FAILURE = "the log of a compile is incomplete"
STDERR = 2


def use_private_cache(cache: Any) -> None:
    """A hit in the user's cache would hide a compile, and emulated timings must stay out of it."""

    def get_cache_manager(key: str) -> Any:
        # Its constructor would make a folder in the user's cache.
        manager = cache.FileCacheManager.__new__(cache.FileCacheManager)
        manager.key = key
        manager.cache_dir = str(spool.FOLDER / "cache" / key)
        manager.lock_path = os.path.join(manager.cache_dir, "lock")
        os.makedirs(manager.cache_dir, exist_ok=True)
        return manager

    replace_function(cache, "get_cache_manager", get_cache_manager)


def show(text: bytes | memoryview, descriptor: int = STDERR) -> None:
    with suppress(OSError), open(descriptor, "wb", closefd=False) as file:
        file.write(text)


class Compile:
    """The log of one compile, and the standard error that it holds back meanwhile."""

    def __init__(self, kernel: str) -> None:
        self.name = spool.new_name()
        self.kernel = kernel
        self.thread = threading.get_ident()
        self.folder = spool.FOLDER / "compiles" / self.name
        self.folder.mkdir()
        spool.write_json(self.folder / "compile.json", {"kernel": kernel, "end": ""})
        self.log = open(self.folder / "log", "ab", buffering=0)  # noqa: SIM115
        self.errors = open(self.folder / "errors", "a+b", buffering=0)  # noqa: SIM115
        self.real_stderr = os.dup(STDERR)
        self.last_dump: Any = None
        # Where the dump of the last pass's result starts, while nothing follows it.
        self.result_start: int | None = None
        self.has_failed_pass = False

    def take_errors(self) -> bytes:
        """Also passes them on to the user."""
        with suppress(Exception):
            sys.stderr.flush()
        self.errors.seek(0)
        text = self.errors.read()
        self.errors.truncate(0)
        show(text, self.real_stderr)
        return text

    def show_wanted_dumps(self, printed: list[Any]) -> None:
        """The user may have asked Triton for dumps too."""
        wanted = os.environ.get("MLIR_ENABLE_DUMP", "")
        if wanted.lower() in ("1", "on", "true") or wanted == self.kernel:
            text = b"".join(part for dump in printed for part in (dump.header, dump.body))
            if path := os.environ.get("MLIR_DUMP_PATH"):
                with open(path, "ab" if path in opened_dump_paths else "wb") as file:
                    file.write(text)
                opened_dump_paths.add(path)
            else:
                show(text, self.real_stderr)

    @contextmanager
    def logging(self, manager: Any, module: Any) -> Iterator[None]:
        """Around one run of a pass manager."""
        from . import dumps

        path = self.folder / "running"
        with spool.warning_on_failure(LOG_FAILURE):
            # The next dump shows that result again, with whatever Python has done to it since.
            if self.result_start is not None:
                self.log.truncate(self.result_start)
            self.result_start = None
            self.log.write(self.take_errors())
            dump_stream().attach(manager, path)
        self.has_failed_pass = True
        try:
            yield
            self.has_failed_pass = False
        except KeyboardInterrupt:
            self.has_failed_pass = False
            raise
        finally:
            with spool.warning_on_failure(LOG_FAILURE):
                printed = dump_stream().collect(path)
                self.show_wanted_dumps(printed)
                self.add_run(dumps.without_inner_runs(printed, manager.get_pipeline_str()), module)

    def add_run(self, printed: list[Any], module: Any) -> None:
        from . import dumps

        errors = self.take_errors()
        for dump in printed:
            # The dumps that follow a failure come after its diagnostics.
            if b"IR Dump After" in dump.header:
                self.log.write(errors)
                errors = b""
            else:
                self.last_dump = dump
            self.log.write(dump.header)
            self.log.write(dump.body)
        self.log.write(errors)
        if self.last_dump and not self.has_failed_pass:
            self.result_start = os.fstat(self.log.fileno()).st_size
            self.log.write(self.last_dump.header.replace(b"Dump Before", b"Dump After", 1))
            self.log.write(dumps.text_after(self.last_dump, module))

    def finish(self, compiled: Any, error: BaseException | None) -> None:
        self.log.write(self.take_errors())
        facts = {"kernel": self.kernel, "end": "compiled", "ranPasses": bool(self.last_dump)}
        if error is None:
            facts["hash"] = compiled.hash
            if "ptx" in compiled.asm:
                (self.folder / "ptx").write_text(compiled.asm["ptx"])
        elif isinstance(error, Exception):
            facts["end"] = "failed"
            if not self.has_failed_pass:
                # A CompilationError quotes the source first, and gives its cause last.
                cause = getattr(error, "error_message", None) or error
                facts["error"] = f"{self.kernel} does not compile: {type(error).__name__}: {cause}"
        else:
            facts["end"] = "interrupted"
        spool.write_json(self.folder / "compile.json", facts)

    def close(self) -> None:
        os.dup2(self.real_stderr, STDERR)
        os.close(self.real_stderr)
        self.log.close()
        self.errors.close()


# Standard error and the stream of dumps are the whole process's, so compiles take turns.
lock = threading.RLock()
running: list[Compile] = []
opened_dump_paths: set[str] = set()


@functools.cache
def dump_stream() -> Any:
    from . import dumps

    return dumps.DumpStream()


def current_compile() -> Compile | None:
    return next((each for each in running[::-1] if each.thread == threading.get_ident()), None)


def leave_compiles_to_parent() -> None:
    global lock
    lock = threading.RLock()
    if running:
        os.dup2(running[0].real_stderr, STDERR)
    running.clear()


def describe_compiler() -> None:
    settings = [f"{name}={os.environ[name]}" for name in COMPILER_SETTINGS if name in os.environ]
    version = f"Triton {sys.modules['triton'].__version__}"
    facts = {"version": version, "settings": " ".join(settings), "python": sys.executable}
    spool.write_json(spool.FOLDER / "compiler.json", facts)


def capture_pass_managers() -> None:
    from . import dumps

    def enable_debug(manager: Any) -> Any:
        # True would have some passes print their own steps to standard error.
        return False if current_compile() else dumps.enable_debug(manager)

    def run(manager: Any, module: Any, *arguments: Any) -> Any:
        with ExitStack() as stack:
            if record := current_compile():
                stack.enter_context(record.logging(manager, module))
            return dumps.run_passes(manager, module, *arguments)

    replace(dumps.PassManager, "enable_debug", enable_debug)
    replace(dumps.PassManager, "run", run)


def capture_compiles(compiler: ModuleType) -> None:
    real: Callable[..., Any] = compiler.compile

    @functools.wraps(real)
    def compile(src: Any, *arguments: Any, **keywords: Any) -> Any:
        with lock:
            record = None
            with spool.warning_on_failure("a compile was not recorded"):
                describe_compiler()
                record = Compile(getattr(src, "name", None) or os.path.basename(src))
            if record is None:
                return real(src, *arguments, **keywords)
            compiled = error = None
            try:
                running.append(record)
                with suppress(Exception):
                    sys.stderr.flush()
                os.dup2(record.errors.fileno(), STDERR)
                compiled = real(src, *arguments, **keywords)
                # A hit in the cache has no log, and its launches go by the hash instead.
                compiled.irscope_compile = record.name if record.last_dump else ""
                return compiled
            except BaseException as raised:
                error = raised
                raise
            finally:
                if record in running:
                    running.remove(record)
                    with spool.warning_on_failure(LOG_FAILURE):
                        record.finish(compiled, error)
                    record.close()

    capture_pass_managers()
    os.register_at_fork(after_in_child=leave_compiles_to_parent)
    replace_function(compiler, "compile", compile)
    if os.environ.get("TRITON_INTERPRET", "0") == "1":
        spool.warn("TRITON_INTERPRET is set, so Triton compiles no kernel that it launches")

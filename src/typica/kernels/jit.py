"""How kernels are compiled: cached where a folder is writable, and free of the interpreter lock."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

from typica import progress

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile a function on first use. The options are those of `numba.njit`."""

    def compile_lazily(function: Function) -> Function:
        dispatcher = njit(nogil=True, error_model="numpy", **options)(function)
        with suppress(RuntimeError):  # No writable folder: compile in each process instead.
            dispatcher.enable_caching()
        return cast(Function, dispatcher)

    return compile_lazily


class _CompileNotice(event.Listener):
    told = False

    def on_start(self, started: Any) -> None:
        if not self.told and started.data["dispatcher"].py_func.__module__.startswith("typica."):
            self.told = True
            progress.notice("Compiling Typica's kernels for this machine. Later runs skip this step.")

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())

"""Keeping NumPy's linear algebra on one thread.

Density peaks makes thousands of small matrix products. BLAS threads gain nothing on them, and where other
work shares the cores they spin while waiting for each other, which makes a fit ten times slower.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

# The limit is the whole process's, so the first thread in sets it and the last one out lifts it.
_lock, _limit, _users = Lock(), ExitStack(), 0


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def serial_blas() -> Iterator[None]:
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_libraries().limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()

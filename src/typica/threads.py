"""The thread pool that kernels run on. Numba's own is unsafe under concurrent calls and after a fork."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")

_limit: ContextVar[int | None] = ContextVar("threads", default=None)


def thread_count() -> int:
    """The threads that work may use: the limit in force, or else the CPUs open to this process."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _limit.get() or usable or 1


@contextmanager
def use_threads(count: int | None) -> Iterator[None]:
    """Limit the threads within a block. None keeps the limit in force."""
    token = _limit.set(count or _limit.get())
    try:
        yield
    finally:
        _limit.reset(token)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(256, thread_name_prefix="typica")  # Threads start only when needed.


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def parallel_map(work: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
    """Run `work` on each item, and return the answers in order. Calls nested inside it run serially."""
    workers = min(thread_count(), len(items))
    if workers <= 1:
        return [work(item) for item in items]
    answers: dict[int, Answer] = {}
    waiting = iter(range(len(items)))

    def drain() -> None:
        with use_threads(1):
            for index in waiting:
                answers[index] = work(items[index])

    others = [_pool().submit(drain) for _ in range(workers - 1)]
    drain()
    for other in others:
        other.result()
    return [answers[index] for index in range(len(items))]

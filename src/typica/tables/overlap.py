"""Working on several blocks at once, while the next are read and the last are written."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from typica.threads import use_threads

Item = TypeVar("Item")
Answer = TypeVar("Answer")

MOST_WORKERS = 4  # Each holds about 100 MB, and reading, labelling and writing each have their own.


def overlapped(work: Callable[[Item], Answer], items: Iterable[Item], threads: int) -> Iterator[Answer]:
    """The answers in order. Items are taken only as fast as answers are."""

    def alone(item: Item) -> Answer:
        with use_threads(1):
            return work(item)

    workers = min(threads, MOST_WORKERS)
    if workers == 1:
        yield from map(alone, items)
        return
    pool = ThreadPoolExecutor(workers, thread_name_prefix="typica-block")
    running: deque[Future[Answer]] = deque()
    try:
        for item in items:
            running.append(pool.submit(alone, item))
            if len(running) > workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    except GeneratorExit:
        # Polars raises Ctrl-C, and then Python raises it again. Here the second would print a traceback.
        try:  # noqa: SIM105 - entering `suppress` would itself be interrupted.
            pool.shutdown(cancel_futures=True)
        except KeyboardInterrupt:
            pass
        raise
    finally:
        pool.shutdown(cancel_futures=True)

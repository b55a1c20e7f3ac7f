"""Repeats in a streamed table. Hashes name the suspects, and then the suspects' own cells decide."""

import threading
from collections import deque
from collections.abc import Callable, Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from typica.engines.buckets import HASH, Buckets, HashBuckets
from typica.tables.marks import REPEAT, ROW
from typica.tables.overlap import overlapped
from typica.tables.raw import by_name

_HASH_BYTES = 16  # With the row's position.
_SIEVE_BITS = 22  # A table of the shared hashes' low bits, which fits the cache and rules out most rows.


class RowSet:
    """Rows of a table, at one bit each."""

    def __init__(self, total: int) -> None:
        self._bits = np.zeros(total // 8 + 1, np.uint8)
        self._lock = threading.Lock()
        self.count = 0

    def add(self, rows: pl.Series) -> None:
        positions = rows.to_numpy()
        with self._lock:
            np.bitwise_or.at(self._bits, positions >> 3, (128 >> (positions & 7)).astype(np.uint8))
            self.count += len(positions)

    def holds(self, rows: pl.Series) -> NDArray[np.bool_]:
        """Which of these rows, in rising order, are in the set."""
        if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
            start = rows[0]
            bits = np.unpackbits(self._bits[start >> 3 : (rows[-1] >> 3) + 1])
            return bits[start & 7 :][: len(rows)].view(np.bool_)
        positions = rows.to_numpy()
        held: NDArray[np.bool_] = self._bits[positions >> 3] & (128 >> (positions & 7)) != 0
        return held


def row_hashes(block: pl.DataFrame) -> pl.Series:
    return block.drop(ROW).hash_rows()


class Hashes:
    """The hash of every row, on disk."""

    def __init__(self, total: int) -> None:
        self._total = total
        self._buckets = HashBuckets(total * _HASH_BYTES)

    def add(self, block: pl.DataFrame) -> None:
        hashes = row_hashes(block)
        self._buckets.add_by_hash(pl.DataFrame({ROW: block[ROW], HASH: hashes}), hashes)

    def shared(self, threads: int) -> tuple[RowSet, RowSet]:
        """The rows whose hash another has, and those of them that are not the first to have it."""
        suspects, later = RowSet(self._total), RowSet(self._total)

        def search(bucket: int) -> None:
            for alike, is_later in _with_earlier(self._buckets.chunks(bucket), _sharing_a_hash):
                suspects.add(alike[ROW])
                later.add(alike[ROW].filter(is_later))

        deque(overlapped(search, self._buckets.filled(), threads), maxlen=0)
        return suspects, later


class Repeats:
    """Marks blocks: by their hashes until a pass has shown it the suspects, and exactly from then on."""

    def __init__(self, suspects: RowSet, later: RowSet, key: str | None, total: int, row_bytes: int) -> None:
        self._suspects, self._later, self._key = suspects, later, key
        self._total, self._row_bytes = total, row_bytes
        self.is_exact = False

    def mark(self, block: pl.DataFrame) -> pl.DataFrame:
        """Until the marks are exact, the block must hold the key."""
        repeat = pl.Series(REPEAT, self._later.holds(block[ROW]))
        if self._key and not self.is_exact:
            repeat &= block.get_column(self._key).is_not_null()
        return block.hstack([repeat])

    def start_check(self) -> Buckets:
        return Buckets(self._suspects.count * self._row_bytes)

    def show(self, block: pl.DataFrame, check: Buckets) -> None:
        """Put aside the suspects of a block that has every column."""
        rows = block[np.flatnonzero(self._suspects.holds(block[ROW]))]
        check.add_by_hash(rows, row_hashes(rows))

    def finish_check(self, check: Buckets, threads: int) -> bool:
        """Compare the suspects, and say whether the hashes had been right."""
        exact, equal = RowSet(self._total), []

        def compare(bucket: int) -> None:
            for alike, is_later in _with_earlier(check.chunks(bucket), lambda rows: rows):
                copies = alike.filter(is_later)
                equal.append(len(copies))
                keyed = copies.get_column(self._key).is_not_null() if self._key else None
                exact.add(copies[ROW] if keyed is None else copies[ROW].filter(keyed))

        deque(overlapped(compare, check.filled(), threads), maxlen=0)
        # Equal rows have equal hashes, so the hashes can only have marked too many.
        was_right = sum(equal) == self._later.count
        self._later, self.is_exact = exact, True
        return was_right


def _with_earlier(
    chunks: Iterator[pl.DataFrame], narrow: Callable[[pl.DataFrame], pl.DataFrame]
) -> Iterator[tuple[pl.DataFrame, pl.Series]]:
    """Rows that may have a twin, and whether each has an earlier one. Only distinct rows are held."""
    rows = next(chunks)
    while True:
        alike = narrow(rows)
        cells = by_name(alike, [name for name in alike.columns if name != ROW])
        is_later = ~cells.to_struct().is_first_distinct()
        yield alike, is_later
        if (following := next(chunks, None)) is None:
            return
        copies = alike[ROW].filter(is_later).implode()
        rows = pl.concat([rows.filter(~rows[ROW].is_in(copies)), following], rechunk=True)


def _sharing_a_hash(rows: pl.DataFrame) -> pl.DataFrame:
    """Sorting the bare hashes is several times quicker than grouping the rows by them."""
    hashes = rows[HASH].to_numpy()
    ranked = np.sort(hashes)
    shared = ranked[1:][ranked[1:] == ranked[:-1]]
    if not len(shared):
        return rows.clear()
    sieve, low = np.zeros(1 << _SIEVE_BITS, bool), (1 << _SIEVE_BITS) - 1
    sieve[shared & low] = True
    near = rows[np.flatnonzero(sieve.take((hashes & low).view(np.int64)))]
    return near.filter(near[HASH].is_duplicated())

"""A group-by for more rows than fit: they are dealt into buckets on disk, and each bucket is read alone."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from typica.tables.marks import ROW
from typica.tables.spill import Span, Spill

BUCKET_BYTES = 32 << 20  # Grouping takes several times this, on each thread.
MOST_BUCKETS = 256  # Each block is cut into as many pieces. Past 8 GB, it is the buckets that grow.
HASH = "hash"
_HASHED = np.dtype([(ROW, np.int64), (HASH, np.uint64)])


class Buckets:
    """Any thread may add blocks, in any order. A bucket gives its rows back in the order of the blocks."""

    def __init__(self, expected_bytes: int) -> None:
        self.count = min(expected_bytes // BUCKET_BYTES + 1, MOST_BUCKETS)
        self._spill = Spill()
        self._pieces: list[list[tuple[int, Span]]] = [[] for _ in range(self.count)]

    def add_by_hash(self, block: pl.DataFrame, hashes: pl.Series) -> None:
        # The high bits, scaled: quicker than a remainder.
        self.add(block, (hashes.to_numpy() >> 40) * self.count >> 24)

    def add(self, block: pl.DataFrame, buckets: NDArray[np.integer]) -> None:
        if block.is_empty():
            return
        first_row, small = block[ROW][0], buckets.astype(np.uint8)
        order = np.argsort(small, kind="stable")
        edges = [
            *small.searchsorted(np.arange(self.count, dtype=np.uint8), sorter=order).tolist(),
            len(block),
        ]
        for pieces, span in zip(self._pieces, self._put(block, order, edges), strict=True):
            if span:
                pieces.append((first_row, span))

    def chunks(self, bucket: int) -> Iterator[pl.DataFrame]:
        """The bucket's rows: in one frame, unless a common value has overfilled it."""
        held, size = [], 0
        for _, span in sorted(self._pieces[bucket]):
            held.append(span)
            size += span[1]
            if size > 2 * BUCKET_BYTES:
                yield self._get(held)
                held, size = [], 0
        if held:
            yield self._get(held)

    def filled(self) -> list[int]:
        return [bucket for bucket, pieces in enumerate(self._pieces) if pieces]

    def _put(self, block: pl.DataFrame, order: NDArray[np.intp], edges: list[int]) -> list[Span | None]:
        dealt = block[order]
        return [self._spill.put_whole(dealt[a:b]) if b > a else None for a, b in pairwise(edges)]

    def _get(self, spans: list[Span]) -> pl.DataFrame:
        return pl.concat(map(self._spill.get_whole, spans), rechunk=True)


class HashBuckets(Buckets):
    """For blocks of ROW and HASH alone. Every row passes through them, so they lie as bare arrays."""

    def _put(self, block: pl.DataFrame, order: NDArray[np.intp], edges: list[int]) -> list[Span | None]:
        dealt = np.empty(len(block), _HASHED)
        for name in (ROW, HASH):
            dealt[name] = block[name].to_numpy().take(order)
        offset, size = self._spill.put_array(dealt)[0], _HASHED.itemsize
        return [(offset + a * size, (b - a) * size) if b > a else None for a, b in pairwise(edges)]

    def _get(self, spans: list[Span]) -> pl.DataFrame:
        pieces = [self._spill.get_array(span, _HASHED) for span in spans]
        return pl.DataFrame({name: np.concatenate([piece[name] for piece in pieces]) for name in (ROW, HASH)})

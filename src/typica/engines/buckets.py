"""A group-by for more rows than fit: they are dealt into buckets on disk, and each bucket is read alone."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray

from typica.tables.marks import ROW
from typica.tables.spill import Spill, to_bytes

BUCKET_BYTES = 64 << 20  # Grouping takes a few times this, on each thread.
MOST_BUCKETS = 256  # Each block is cut into as many pieces. Past 16 GB, it is the buckets that grow.


class Buckets:
    """Any thread may add blocks, in any order. A bucket gives its rows back in the order of the blocks."""

    def __init__(self, expected_bytes: int) -> None:
        self.count = min(expected_bytes // BUCKET_BYTES + 1, MOST_BUCKETS)
        self._spill = Spill()
        self._pieces: list[list[tuple[int, int, int]]] = [[] for _ in range(self.count)]

    def add_by_hash(self, block: pl.DataFrame, hashes: pl.Series) -> None:
        # The high bits, scaled: quicker than a remainder.
        self.add(block, (hashes.to_numpy() >> 40) * self.count >> 24)

    def add(self, block: pl.DataFrame, buckets: NDArray[np.integer]) -> None:
        if block.is_empty():
            return
        first_row, small = block[ROW][0], buckets.astype(np.uint8)
        order = np.argsort(small, kind="stable").astype(np.uint32)
        edges = [*small[order].searchsorted(np.arange(self.count, dtype=np.uint8)).tolist(), len(block)]
        dealt = block[order]
        for bucket, pieces in enumerate(self._pieces):
            if length := edges[bucket + 1] - edges[bucket]:
                pieces.append((first_row, *self._spill.write(to_bytes(dealt.slice(edges[bucket], length)))))

    def chunks(self, bucket: int) -> Iterator[pl.DataFrame]:
        """The bucket's rows: in one frame, unless a common value has overfilled it."""
        held, size = [], 0
        for _, offset, length in sorted(self._pieces[bucket]):
            held.append(pl.read_ipc(self._spill.read(offset, length)))
            size += length
            if size > 2 * BUCKET_BYTES:
                yield pl.concat(held, rechunk=True)
                held, size = [], 0
        if held:
            yield pl.concat(held, rechunk=True)

    def filled(self) -> list[int]:
        return [bucket for bucket, pieces in enumerate(self._pieces) if pieces]

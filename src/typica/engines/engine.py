"""What the pipeline asks of a whole table, whatever its size and wherever it is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import polars as pl

Total = TypeVar("Total")

BLOCK_CELLS = 4_000_000  # A block's points then stay within the processor's cache, or near it.


@dataclass(frozen=True)
class Sample:
    rows: pl.DataFrame
    total: int  # Rows in the whole table.


class Engine(Protocol):
    """A table in blocks. Each block is a typed frame with the marks of `tables.marks`."""

    @property
    def columns(self) -> list[str]:
        """The user's columns, without the marks."""

    def sample(self, size: int, seed: int, systematic: bool = False) -> Sample:
        """At most `size` rows, spread over the table and in its order."""

    def reduce(
        self,
        measure: Callable[[pl.DataFrame], Total],
        add: Callable[[Total, Total], Total],
        columns: Sequence[str] | None = None,
    ) -> Total:
        """Measure each block, and add the results up in order. Only `columns` and the marks need be read."""

    def map(self, change: Callable[[pl.DataFrame], pl.DataFrame]) -> "Engine":
        """The table with each block changed. The rows stay the same rows."""

    def mark_repeats(self, key: str | None) -> "Engine":
        """The table with the REPEAT mark on each row that equals an earlier one. Such rows share any key."""

    def blocks(self) -> Iterator[pl.DataFrame]:
        """Every block in order, and at least one."""


def block_rows(columns: int) -> int:
    return max(BLOCK_CELLS // max(columns, 16), 1024)

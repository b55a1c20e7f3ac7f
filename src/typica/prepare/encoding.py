"""How rows become points. An encoding is plain data, so a model can store it and repeat it."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

Level: TypeAlias = bool | int | float | str | None
Points: TypeAlias = NDArray[np.float32]

FARTHEST = 1e15  # Squares of coordinates up to here still add up within float32.


@dataclass(frozen=True)
class NumberCode:
    """One coordinate: fill, clip, take the logarithm if `log_unit` is set, then centre and scale."""

    column: str
    fill: float
    low: float | None
    high: float | None
    log_unit: float | None
    centre: float
    spread: float
    weight: float = 1.0
    order: tuple[Level, ...] = ()  # For an ordered category: its values, which count as 0, 1, 2, ...


@dataclass(frozen=True)
class CategoryCode:
    """One coordinate a level, and one for all other values if `pooled`. Two levels share a single one."""

    column: str
    levels: tuple[Level, ...]
    pooled: bool
    spread: float
    weight: float = 1.0

    @cached_property
    def vectors(self) -> Points:
        """The point of each level, and last that of any other value."""
        size = len(self.levels)
        vectors = np.eye(size + 1, size + self.pooled)
        if vectors.shape[1] == 2:
            vectors = (vectors[:, :1] - vectors[:, 1:]) / np.sqrt(2)
        return (vectors * np.sqrt(self.weight) / self.spread).astype(np.float32)


@dataclass(frozen=True)
class Encoding:
    numbers: tuple[NumberCode, ...]
    categories: tuple[CategoryCode, ...]

    @property
    def codes(self) -> tuple[NumberCode | CategoryCode, ...]:
        return self.numbers + self.categories

    @property
    def columns(self) -> list[str]:
        return [code.column for code in self.codes]

    @cached_property
    def owners(self) -> NDArray[np.intp]:
        """For each coordinate, the position of its column in `columns`."""
        widths = [1] * len(self.numbers) + [code.vectors.shape[1] for code in self.categories]
        return np.repeat(np.arange(len(widths)), widths)

    def encode(self, table: pl.DataFrame) -> Points:
        by_coordinate = np.empty((len(self.owners), len(table)), np.float32)
        for at, number in enumerate(self.numbers):
            by_coordinate[at] = _coordinate(table.get_column(number.column), number)
        at = len(self.numbers)
        for category in self.categories:
            positions = level_positions(table.get_column(category.column), category.levels)
            for coordinate in category.vectors.T:
                coordinate.take(positions, out=by_coordinate[at], mode="clip")
                at += 1
        return np.ascontiguousarray(by_coordinate.T)

    def split(self, points: Points) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """Points as their scaled numbers and the positions of their categories."""
        positions = np.empty((len(points), len(self.categories)), np.int64)
        for at, code in enumerate(self.categories):
            own = points[:, self.owners == len(self.numbers) + at]
            positions[:, at] = (2 * own @ code.vectors.T - (code.vectors**2).sum(1)).argmax(1)
        return points[:, : len(self.numbers)].astype(np.float64), positions

    def keeping(self, columns: Container[str]) -> "Encoding":
        return Encoding(
            tuple(code for code in self.numbers if code.column in columns),
            tuple(code for code in self.categories if code.column in columns),
        )


def level_positions(values: pl.Series, levels: tuple[Level, ...]) -> NDArray[np.intp]:
    """Each value's position among the levels, or their number for any other value."""
    if len(values) <= len(levels) + 64:  # Python is quicker than a query on a request's few rows.
        position = {level: at for at, level in enumerate(levels)}
        return np.array([position.get(value, len(levels)) for value in values.to_list()], np.intp)
    if values.dtype.is_numeric():
        values = values.cast(pl.Float64)
    known = pl.Series(levels, dtype=values.dtype, strict=False)
    positions = values.replace_strict(known, range(len(levels)), default=len(levels), return_dtype=pl.Int64)
    return positions.to_numpy().astype(np.intp, copy=False)


def as_numbers(values: pl.Series, order: tuple[Level, ...] = ()) -> NDArray[np.float64]:
    """A column as floats, with NaN for blanks and for values outside its order."""
    if not order:
        return values.to_numpy().astype(np.float64, copy=False)
    positions = level_positions(values, order)
    return np.where(positions < len(order), positions, np.nan)


def signed_log(values: NDArray[np.float64], unit: float | None) -> NDArray[np.float64]:
    """A logarithm that keeps zero and sign, and does not depend on the unit of measure."""
    if unit is None:
        return values
    return np.copysign(np.log1p(np.abs(values) / unit), values)


def _coordinate(values: pl.Series, code: NumberCode) -> NDArray[np.float64]:
    numbers = as_numbers(values, code.order)
    numbers = np.where(np.isnan(numbers), code.fill, numbers)
    if code.low is not None and code.high is not None:
        return _scaled(np.minimum(np.maximum(numbers, code.low), code.high), code)
    with np.errstate(over="ignore"):
        return _scaled(numbers, code).clip(-FARTHEST, FARTHEST)


def _scaled(numbers: NDArray[np.float64], code: NumberCode) -> NDArray[np.float64]:
    scaled: NDArray[np.float64] = (signed_log(numbers, code.log_unit) - code.centre) / code.spread
    scaled *= code.weight**0.5
    return scaled

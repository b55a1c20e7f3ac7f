"""Fitting an encoding: how each column is scaled, and how much it counts."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from typica.errors import TypicaError, unknown_name
from typica.options import Options
from typica.prepare.encoding import (
    FARTHEST,
    CategoryCode,
    Encoding,
    Level,
    NumberCode,
    as_numbers,
    signed_log,
)
from typica.prepare.roles import RARE_SHARE, Column
from typica.threads import parallel_map

CLIP_SHARE = 0.01  # Of each tail. Unclipped, a few extreme rows win a cluster of their own.
SKEWED = 1.0  # Past this skewness, ratios say more than differences.
LIGHT = 0.25  # Weight of a column with few values, whose gaps would otherwise dictate every cut.
FEW_STEPS = 5  # A number with no more values than this has such gaps.
MOSTLY_CONSTANT = 0.8  # So has one whose commonest value holds this share.


def fit_encoding(sample: pl.DataFrame, columns: dict[str, Column], options: Options) -> Encoding:
    """Scale each used column, as `options.scale` says, and weigh the light ones."""
    orders = dict(options.ordered)

    def fit(name: str) -> NumberCode | CategoryCode:
        if name in orders:
            return _fit_number(sample[name], options.scale, ordered_levels(sample[name], orders[name]))
        if columns[name].role == "number":
            return _fit_number(sample[name], options.scale, ())
        return _fit_category(sample[name], options.scale)

    codes = parallel_map(fit, [name for name, column in columns.items() if column.used])
    return Encoding(
        tuple(code for code in codes if isinstance(code, NumberCode)),
        tuple(code for code in codes if isinstance(code, CategoryCode)),
    )


def ordered_levels(values: pl.Series, typed: tuple[str, ...]) -> tuple[Level, ...]:
    """The column's own values, in the order that the user typed."""
    present = {str(value).casefold().removesuffix(".0"): value for value in values.drop_nulls().unique()}
    order = [value.casefold() for value in typed]
    for folded, value in sorted(present.items()):
        if folded not in order:
            raise unknown_name("value", str(value), typed, f'the order given for "{values.name}"')
    is_text = values.dtype == pl.String
    return tuple(
        present.get(value.casefold(), value) for value in typed if is_text or value.casefold() in present
    )


def log_unit(ranked: NDArray[np.float64]) -> float | None:
    """The unit of a logarithm that evens out sorted values, or None if they need none."""
    clipped = ranked.clip(*tail_values(ranked, CLIP_SHARE))
    centre, spread = _mean_and_deviation(clipped)
    standard = (clipped - centre) / spread
    if (standard * standard * standard).mean() <= SKEWED:
        return None
    return float(np.median(np.abs(clipped[clipped != 0])))


def tail_values(ranked: NDArray[np.float64], share: float) -> tuple[float, float]:
    """The values that cut this share off each end of sorted values, unless they are one and the same."""
    cut = int(share * len(ranked))
    if ranked[cut] == ranked[-1 - cut]:
        cut = 0
    return float(ranked[cut]), float(ranked[-1 - cut])


def commonest(ranked: NDArray[np.float64]) -> tuple[float, float]:
    """The median of sorted values and its share, which is the commonest value's wherever that passes half."""
    middle = ranked[len(ranked) // 2]
    return float(middle), float(ranked.searchsorted(middle, "right") - ranked.searchsorted(middle)) / len(
        ranked
    )


def ranked_numbers(values: pl.Series, order: tuple[Level, ...] = ()) -> NDArray[np.float64]:
    numbers = as_numbers(values, order)
    return np.sort(numbers[~np.isnan(numbers)])


def _mean_and_deviation(values: NDArray[np.float64]) -> tuple[float, float]:
    size = float(np.abs(values).max()) or 1.0  # Divided out first, so that squares cannot overflow.
    shrunk = values / size
    return float(shrunk.mean()) * size, float(shrunk.std()) * size or 1.0


def _fit_number(values: pl.Series, scale: str, order: tuple[Level, ...]) -> NumberCode:
    ranked = ranked_numbers(values, order)
    if not len(ranked):
        return NumberCode(values.name, 0.0, None, None, None, 0.0, 1.0, order=order)
    fill, share = commonest(ranked)
    plain = NumberCode(values.name, fill, None, None, None, *_mean_and_deviation(ranked), order=order)
    if scale == "zscore":
        return plain
    if scale == "minmax":
        return replace(plain, centre=float(ranked[0]), spread=float(ranked[-1] - ranked[0]) or 1.0)
    if scale == "none":
        if not 1 / FARTHEST < plain.spread < FARTHEST:
            raise TypicaError(f'the values of "{values.name}" are too extreme for --scale none; leave it out')
        return replace(plain, spread=1.0)
    low, high = tail_values(ranked, CLIP_SHARE)
    unit = None if order else log_unit(ranked)
    centre, spread = _mean_and_deviation(signed_log(ranked.clip(low, high), unit))
    is_light = not order and (share >= MOSTLY_CONSTANT or np.count_nonzero(np.diff(ranked)) < FEW_STEPS)
    return NumberCode(values.name, fill, low, high, unit, centre, spread, LIGHT if is_light else 1.0, order)


def _fit_category(values: pl.Series, scale: str) -> CategoryCode:
    counted = values.alias("level").value_counts().sort("count", "level", descending=[True, False])
    shares = counted["count"].to_numpy() / len(values)
    common = int((shares >= RARE_SHARE).sum())
    if common < 2:  # Only a column that the user asked for gets here.
        common = min(len(shares), round(1 / RARE_SHARE))
    rest = float(shares[common:].sum())
    pooled = rest >= RARE_SHARE
    levels = tuple(counted["level"][:common])
    if scale != "auto":
        return CategoryCode(values.name, levels, pooled, 1.0)
    variance = float((shares[:common] * (1 - shares[:common])).sum()) + pooled * rest * (1 - rest)
    return CategoryCode(values.name, levels, pooled, variance**0.5 or 1.0, LIGHT)


def unbent(sample: pl.DataFrame, encoding: Encoding, usual: dict[str, tuple[float, float]]) -> Encoding:
    """Plain z-scores within each column's usual range. Clipping and logarithms can hide a gap or a shape."""

    def straighten(code: NumberCode) -> NumberCode:
        centre, spread = _mean_and_deviation(
            np.nan_to_num(as_numbers(sample[code.column], code.order), nan=code.fill)
        )
        low, high = usual.get(code.column, (None, None))
        return replace(code, low=low, high=high, log_unit=None, centre=centre, spread=spread)

    return replace(encoding, numbers=tuple(map(straighten, encoding.numbers)))

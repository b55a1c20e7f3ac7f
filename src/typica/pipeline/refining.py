"""The pass that corrects what the sample said: the centres, and which categories exist."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from typica import progress
from typica.model.clusters import Clusters, stored
from typica.pipeline.grouping import cluster_sums
from typica.pipeline.screening import Screen, Screened
from typica.prepare.review import MOST_KNOWN, Expectations, expectations


@dataclass(frozen=True)
class _Totals:
    sums: NDArray[np.float64]
    counts: NDArray[np.int64]
    levels: dict[str, pl.Series]


def refine(screened: Screened, clusters: Clusters) -> tuple[Clusters, Expectations]:
    """One step of k-means on every row, unless the sample was every row."""
    sample, screen, encoding = screened.sample, screened.screen, clusters.encoding
    categories = [name for name in encoding.columns if screened.columns[name].role == "category"]
    if sample.total == len(sample.rows):
        levels = _levels(sample.rows, categories)
    else:
        progress.stage("Refining on all rows")
        totals = screened.engine.reduce(
            lambda block: _measure(block, screen, clusters, categories),
            _add,
            screen.columns + encoding.columns,
        )
        levels, counts = totals.levels, totals.counts[:, None]
        if clusters.are_centres:
            centres = np.where(counts > 0, totals.sums / np.maximum(counts, 1), clusters.matrix)
            clusters = replace(clusters, points=stored(centres))
    expected = expectations(sample.rows, encoding.columns, levels)
    return clusters, replace(expected, filled=expected.filled + ((screen.per,) if screen.per else ()))


def _levels(block: pl.DataFrame, categories: list[str]) -> dict[str, pl.Series]:
    return {name: block[name].unique().head(MOST_KNOWN + 1) for name in categories}


def _measure(block: pl.DataFrame, screen: Screen, clusters: Clusters, categories: list[str]) -> _Totals:
    if not clusters.are_centres:
        return _Totals(np.zeros(0), np.zeros(0, np.int64), _levels(block, categories))
    points = clusters.encoding.encode(block)
    positions, distances = clusters.locate(points)
    # Rows outside the fit add up in a spare cluster, which is cheaper than copying the others.
    positions = np.where(
        screen.passes(block) & ~clusters.too_far(positions, distances), positions, clusters.k
    )
    counts = np.bincount(positions, minlength=clusters.k + 1)
    return _Totals(
        cluster_sums(points, positions, clusters.k + 1)[:-1], counts[:-1], _levels(block, categories)
    )


def _add(first: _Totals, second: _Totals) -> _Totals:
    levels = {
        name: pl.concat([seen, second.levels[name]]).unique().head(MOST_KNOWN + 1)
        for name, seen in first.levels.items()
    }
    return _Totals(first.sums + second.sums, first.counts + second.counts, levels)

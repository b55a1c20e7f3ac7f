"""How far a row lies from what a model knows. Rules cover every row, so only distance shows a new kind."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from typica.model.learnt import Labelling
from typica.prepare.encoding import Encoding, level_positions

# Rings around the clusters, in units of their reach. Each pattern's own edge lies near one of them.
RINGS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1.0, 1.25, 1.6, 2.2, 3.2)
UNKNOWN = len(RINGS)  # One ring more holds the outliers, and the rows with a category that the fit never saw.


@dataclass(frozen=True)
class Gauge:
    labelling: Labelling
    unclipped: Encoding  # Clipping would put a far value on the edge of the usual ones.
    units: NDArray[np.float64]  # Of the rings, for each stored point.
    edge: int  # The ring that lies at the reach.

    @property
    def columns(self) -> list[str]:
        return self.unclipped.columns

    def rings_passed(self, block: pl.DataFrame) -> NDArray[np.intp]:
        """For each row, how many rings it lies beyond."""
        clusters = self.labelling.clusters
        positions, distances = clusters.locate(self.unclipped.encode(block))
        ratios = distances / self.units[positions]
        passed = np.zeros(len(block), np.uint8)
        for ring in RINGS:
            passed += ratios > ring
        if clusters.casts_out and len(beyond := np.flatnonzero(passed > self.edge)):
            located = clusters.locate(clusters.encoding.encode(block.select(self.columns)[beyond]))
            passed[beyond[clusters.too_far(*located)]] = UNKNOWN + 1
        for fence in self.labelling.fences:
            if fence.column in self.columns:
                passed[fence.outside(block)] = UNKNOWN + 1
        for name, known in self.labelling.expected.known.items():
            passed[level_positions(block[name], (*known, None)) > len(known)] = UNKNOWN + 1
        return passed.astype(np.intp)


def make_gauge(labelling: Labelling) -> Gauge:
    clusters = labelling.clusters
    numbers = tuple(replace(code, low=None, high=None) for code in clusters.encoding.numbers)
    # A row of the fit may be an exemplar, and a later row is not, so there the rings start at the reach.
    edge = RINGS.index(1.0) if clusters.are_centres else 0
    units = np.maximum(clusters.reach, np.finfo(np.float32).tiny)[clusters.id_array - 1] / RINGS[edge]
    return Gauge(labelling, replace(clusters.encoding, numbers=numbers), units, edge)

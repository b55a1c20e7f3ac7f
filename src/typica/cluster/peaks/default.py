"""The default form of density peaks, from a neighbour graph."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from typica.cluster.neighbours import nearest_neighbours
from typica.cluster.peaks.result import Peaks, by_size, follow
from typica.kernels.peaks import join_basins


def fit_peaks(points: NDArray[Any], n_clusters: int | None = None) -> Peaks:
    """Find clusters of any shape."""
    rows, first, back = np.unique(points, axis=0, return_index=True, return_inverse=True)
    own = np.arange(len(rows))
    if len(rows) < 3:
        ones = np.ones(len(points))
        return Peaks(np.zeros(len(points), np.int64), ones == 0, ones, ones, ones, first[:1])
    near, distance = nearest_neighbours(rows, min(16, len(rows) // 8 + 2))
    radius = distance.mean(axis=1, dtype=np.float64)
    denser = (radius[near] < radius[:, None]) & (distance <= radius[:, None])
    basin = follow(np.where(denser.any(axis=1), near[own, denser.argmax(axis=1)], own))
    i, slot = np.nonzero(basin[near] != basin[:, None])
    j = near[i, slot]
    length = np.maximum(np.maximum(radius[i], radius[j]), distance[i, slot])
    order = np.argsort(length, kind="stable")
    delta, parent = np.where(basin == own, length.max(initial=0) + 2 * radius.max(), radius), own.copy()
    join_basins(basin[i][order], basin[j][order], length[order], radius, 1.7, delta, parent)
    centres, labels = np.unique(follow(parent)[basin], return_inverse=True)
    labels, centres = by_size(labels, centres)
    noise = radius > 4 * np.median(radius)
    return Peaks(
        labels[back], noise[back], 1 / radius[back], delta[back], (delta / radius)[back], first[centres]
    )

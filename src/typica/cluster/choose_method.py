"""Whether a table has natural groups, and which method finds them."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from typica.cluster.neighbours import nearest_neighbours
from typica.cluster.peaks import Peaks, fit_peaks


@dataclass(frozen=True)
class Groups:
    method: Literal["kmeans", "peaks"]
    labels: NDArray[np.int64]
    k: int
    centres: NDArray[Any] | None  # For k-means, (k, columns).
    peaks: Peaks | None  # For density peaks.
    separation: float  # The share of rows' nearest neighbours that are in their own group.
    reason: str


def natural_groups(points: NDArray[Any], rng: np.random.Generator) -> Groups | None:
    """The separate groups in a sample of encoded rows, or None where it has no gaps."""
    peaks = fit_peaks(points)
    lattice = any(len(np.unique(column)) < 10 for column in points.T)
    if peaks.k < 2 or lattice:
        return None
    separation = float((peaks.labels[nearest_neighbours(points, 10)[0]] == peaks.labels[:, None]).mean())
    centres = np.stack([points[peaks.labels == label].mean(axis=0) for label in range(peaks.k)])
    labels = nearest_neighbours(centres, 1, points)[0][:, 0]
    if (labels == peaks.labels).mean() > 0.95:
        reason = f"The rows form {peaks.k} separate, compact groups, which k-means finds."
        return Groups("kmeans", labels, peaks.k, centres, None, separation, reason)
    reason = f"The rows form {peaks.k} separate groups that k-means would cut through."
    return Groups("peaks", peaks.labels, peaks.k, None, peaks, separation, reason)

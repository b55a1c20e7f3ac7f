"""Whether a cut of the rows recurs when the rows are resampled."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from typica.threads import parallel_map

Points = NDArray[np.float32]
Labels = NDArray[np.integer]
# Clusters points once for each k.
Cutter = Callable[[Points, list[int], np.random.Generator], Mapping[int, Labels]]

RESAMPLED_SHARE = 0.8


def adjusted_rand_index(first: Labels, second: Labels) -> float:
    """1 for the same partition, and about 0 for unrelated ones. Labels count from 0."""
    width = int(second.max()) + 1
    joint = np.bincount(first.astype(np.int64) * width + second)
    both, one, other, pairs = (
        float((counts * (counts - 1.0)).sum())
        for counts in (joint, np.bincount(first), np.bincount(second), np.array([len(first)]))
    )
    chance = one * other / max(pairs, 1)
    room = (one + other) / 2 - chance
    return (both - chance) / room if room else 1.0


def stabilities(
    points: Points,
    cuts: Mapping[int, Labels],
    cut: Cutter,
    rng: np.random.Generator,
    resamples: int,
    most_rows: int,
) -> dict[int, float]:
    """For each k, the mean agreement between its cut of all the points and fresh cuts of resampled ones."""
    size = min(max(round(RESAMPLED_SHARE * len(points)), max(cuts)), most_rows, len(points))

    def agreements(own: np.random.Generator) -> list[float]:
        rows = np.sort(own.choice(len(points), size, replace=False))
        again = cut(points[rows], list(cuts), own)
        return [adjusted_rand_index(cuts[k][rows], again[k]) for k in cuts]

    means = np.mean(parallel_map(agreements, rng.spawn(resamples)), axis=0)
    return dict(zip(cuts, means.tolist(), strict=True))

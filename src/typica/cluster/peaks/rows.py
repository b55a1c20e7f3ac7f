"""Telling rows apart by value, so that their order in the table never matters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from typica.cluster.peaks.result import Integers

# SplitMix64's constants.
_GOLDEN, _MIX = np.uint64(0x9E3779B97F4A7C15), (np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB))


def fingerprints(points: NDArray[Any]) -> NDArray[np.uint64]:
    """A 64-bit hash of each row's values."""
    state = np.zeros(len(points), np.uint64)
    for column in points.T:
        state += (column.astype(np.float64) + 0.0).view(np.uint64) + _GOLDEN  # Adding 0.0 turns −0 into 0.
        for factor in _MIX:
            state ^= state >> np.uint64(30)
            state *= factor
        state ^= state >> np.uint64(31)
    return state


def scrambled(points: NDArray[Any]) -> Integers:
    """One index for each distinct row, in an order that looks random and depends on the values alone."""
    return np.unique(fingerprints(points), return_index=True)[1]

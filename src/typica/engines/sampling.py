"""Which rows make the sample. The choice depends on positions and the seed alone, so engines agree on it."""

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.int64]


def sample_positions(total: int, size: int, seed: int, systematic: bool = False) -> Positions:
    """One random row from each of `size` stretches of the table or, if systematic, every M-th row."""
    if total <= size:
        return np.arange(total)
    rng = np.random.default_rng(seed)
    if systematic:
        step = total // size
        return int(rng.integers(step)) + np.arange(size) * total // size
    edges = np.arange(size + 1) * total // size
    return rng.integers(edges[:-1], edges[1:])

"""Flooding a neighbour graph from its densest rows outwards."""

import numpy as np
from numpy.typing import NDArray

from typica.kernels.jit import kernel

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


@kernel()
def join_basins(
    first: Integers,
    second: Integers,
    length: Floats,
    radius: Floats,
    limit: float,
    delta: Floats,
    parent: Integers,
) -> None:
    """Kruskal's algorithm on sorted edges between peaks. A peak whose δ/radius reaches `limit` stays apart."""
    for edge in range(len(first)):
        a, b = first[edge], second[edge]
        while parent[a] != a:
            parent[a] = parent[parent[a]]
            a = parent[a]
        while parent[b] != b:
            parent[b] = parent[parent[b]]
            b = parent[b]
        if a == b:
            continue
        if radius[a] < radius[b] or (radius[a] == radius[b] and a < b):
            a, b = b, a
        delta[a] = min(delta[a], length[edge])
        if length[edge] < limit * radius[a]:
            parent[a] = b

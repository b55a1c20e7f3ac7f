"""Ward's hierarchical clustering by the nearest-neighbour chain, in memory linear in the rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from typica.kernels.jit import kernel


@kernel()
def ward_merges(columns: NDArray[Any], sizes: NDArray[Any], pairs: NDArray[Any], rises: NDArray[Any]) -> None:
    """Fill `pairs` and `rises` with the merges of the groups in `columns` (d, n)."""
    d, n = columns.shape
    names = np.arange(n)
    chain = np.empty(n + 1, np.int64)
    cost = np.empty(n, np.float32)
    depth, live = 0, n
    while live > 1:
        if depth == 0:
            chain[0], depth = 0, 1
        a = chain[depth - 1]
        for i in range(live):
            cost[i] = 0
        for f in range(d):
            x = columns[f, a]
            for i in range(live):
                cost[i] += (columns[f, i] - x) ** 2
        for i in range(live):
            cost[i] *= sizes[i] * sizes[a] / (sizes[i] + sizes[a])
        cost[a] = np.inf
        b = chain[depth - 2] if depth > 1 else (a + 1) % live
        for i in range(live):
            if cost[i] < cost[b]:
                b = i
        if depth == 1 or b != chain[depth - 2]:
            chain[depth] = b
            depth += 1
            continue
        depth -= 2
        a, b = min(a, b), max(a, b)
        pairs[n - live, 0], pairs[n - live, 1] = names[a], names[b]
        rises[n - live] = max(cost[a] if cost[a] < np.inf else 0, cost[b] if cost[b] < np.inf else 0)
        live -= 1
        share = sizes[b] / (sizes[a] + sizes[b])
        for f in range(d):
            columns[f, a] += share * (columns[f, b] - columns[f, a])
            columns[f, b] = columns[f, live]
        sizes[a] += sizes[b]
        sizes[b], names[b] = sizes[live], names[live]
        for i in range(depth):
            if chain[i] == live:
                chain[i] = b

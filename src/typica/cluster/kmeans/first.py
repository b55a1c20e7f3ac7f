"""k-means in its plainest form."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from typica.kernels.jit import kernel
from typica.kernels.ward import ward_merges

Array = NDArray[Any]


@dataclass(frozen=True)
class Partition:
    centres: Array
    labels: Array
    cost: float
    counts: Array
    iterations: int


@kernel(fastmath={"reassoc"})
def _pass(x: Array, w: Array, centres: Array, labels: Array, squares: Array, sums: Array) -> None:
    for i in range(len(x)):
        best, label = np.inf, 0
        for j in range(len(centres)):
            s = np.float32(0)
            for f in range(x.shape[1]):
                s += (x[i, f] - centres[j, f]) ** 2
            if s < best:
                best, label = s, j
        labels[i], squares[i] = label, best
        for f in range(x.shape[1]):
            sums[label, f] += w[i] * x[i, f]


def _assign(points: Array, weights: Array, centres: Array) -> tuple[Array, Array, Array]:
    labels, squares, sums = np.empty(len(points), np.int32), np.empty(len(points)), np.zeros(centres.shape)
    points = np.require(points, requirements="CW")
    _pass(points, weights, np.array(centres, points.dtype, order="C"), labels, squares, sums)
    return labels, squares, sums


def nearest(points: Array, centres: Array) -> tuple[Array, Array]:
    return _assign(points, np.ones(len(points)), centres)[:2]


def lloyd(
    points: Array, centres: Array, *, weights: Array | None = None, max_iter: int = 300, tol: float = 1e-4
) -> Partition:
    w = np.ones(len(points)) if weights is None else np.array(weights, float)
    steps, done = 0, False
    while True:
        labels, squares, sums = _assign(points, w, centres)
        if done or steps == max_iter:
            counts = np.bincount(labels, minlength=len(centres))
            return Partition(centres.astype(points.dtype), labels, float(squares @ w), counts, steps)
        mass = np.bincount(labels, w, len(centres))[:, None]
        moved = np.where(mass > 0, sums / np.maximum(mass, 1e-300), centres)
        done = ((moved - centres) ** 2).sum() <= tol * squares.mean() / points.shape[1]
        centres, steps = moved, steps + 1


def sweep(
    points: Array,
    ks: Iterable[int],
    rng: np.random.Generator,
    *,
    weights: Array | None = None,
    init: Any = "hierarchical",
    min_cluster_size: Any = None,
) -> dict[int, Partition]:
    ks = sorted(ks)
    rows, sizes = np.unique(
        points[rng.permutation(len(points))[: 400 + 20 * ks[-1]]], axis=0, return_counts=True
    )
    pairs, rises = np.empty((len(rows) - 1, 2), np.int64), np.empty(len(rows) - 1)
    ward_merges(np.array(rows.T, np.float32, order="C"), sizes.astype(np.float32), pairs, rises)
    found = {}
    for k in ks:
        parent = np.arange(len(rows))
        merges = pairs[np.argsort(rises, kind="stable")[: max(len(rows) - k, 0)]]
        parent[merges[:, 1]] = merges[:, 0]
        while (parent != parent[parent]).any():
            parent = parent[parent]
        seeds = [np.average(rows[parent == g], 0, sizes[parent == g]) for g in np.unique(parent)]
        fitted = lloyd(points, np.array(seeds), weights=weights)
        order = np.lexsort((fitted.centres[:, 0], -fitted.counts))
        found[k] = lloyd(points, fitted.centres[order], weights=weights, max_iter=0)
    return found


def fit_kmeans(points: Array, k: int, rng: np.random.Generator, **options: Any) -> Partition:
    return sweep(points, [k], rng, **options)[k]

"""The default fit against breathing k-means, and the choice of k against a silhouette sweep.

Run through `benchmarks/kmeans.py`.
"""

import time
import tracemalloc

import numpy as np
from kmeans_lloyd import THREADS, noise

from typica.estimators.kmeans import KMeans

HARD_SETS = ["s1", "s2", "s3", "s4", "a1", "a2", "a3", "unbalance", "d31", "birch1", "birch2"]
COUNTED_SETS = [f"sipu/{name}" for name in [*HARD_SETS, "r15"]] + ["fcps/hepta", "fcps/tetra"]
SEEDS, PEER_SEEDS = 20, 3
MOST_K = 60


def labelled_set(data, name):
    points, truth = (np.loadtxt(data / "shapes" / f"{name}.{part}.gz") for part in ("data", "labels0"))
    return points, np.array([points[truth == label].mean(0) for label in np.unique(truth)])


def timed_fit(model, points):
    start = time.perf_counter()
    model.fit(points)
    return time.perf_counter() - start, model


def finds_every_cluster(centres, true_centres):
    """Fränti's centroid index is 0: each centre of either set is the nearest of one in the other."""
    squares = ((centres[:, None] - true_centres) ** 2).sum(2)
    return len(set(squares.argmin(0))) == len(set(squares.argmin(1))) == len(true_centres)


def default_fits(data):
    """For each hard set: the seeds that find every cluster, the worst cost ratio, and both median times."""
    from bkmeans import BKMeans

    sets = {name: labelled_set(data, f"sipu/{name}") for name in HARD_SETS}
    # Ours all come first, since the peer's threads keep spinning after it returns.
    ours = {
        name: [
            timed_fit(KMeans(len(truth), random_state=seed, n_threads=THREADS), points)
            for seed in range(SEEDS)
        ]
        for name, (points, truth) in sets.items()
    }
    for name, (points, truth) in sets.items():
        theirs = [
            timed_fit(BKMeans(n_clusters=len(truth), random_state=s), points) for s in range(PEER_SEEDS)
        ]
        found = sum(finds_every_cluster(model.cluster_centers_, truth) for _, model in ours[name])
        worst = max(model.inertia_ for _, model in ours[name]) / np.median(
            [model.inertia_ for _, model in theirs]
        )
        yield (
            name,
            found,
            worst,
            *(np.median([seconds for seconds, _ in runs]) for runs in (ours[name], theirs)),
        )


def chosen_ks(data):
    for name in COUNTED_SETS:
        points, truth = labelled_set(data, name)
        yield name, len(truth), KMeans(n_threads=THREADS).fit(points).n_clusters_


def mixture(rng):
    """Gaussians whose sizes differ up to sevenfold and spreads twofold, the closest of them overlapping."""
    k, columns = int(rng.integers(2, MOST_K + 1)), int(np.exp(rng.uniform(np.log(2), np.log(51))))
    sizes, spreads = np.exp(rng.uniform(np.log(30), np.log(210), k)).astype(int), rng.uniform(0.7, 1.4, k)
    centres = rng.normal(size=(k, columns))
    neighbours = np.sort(np.linalg.norm(centres[:, None] - centres, axis=2))[:, 1]
    centres *= rng.uniform(5, 12) / np.quantile(neighbours, 0.1)
    truth = np.repeat(np.arange(k), sizes)
    return centres[truth] + rng.normal(size=(len(truth), columns)) * spreads[truth, None], k


def silhouette_sweep(points):
    from sklearn import cluster, metrics

    def silhouette(k):
        return metrics.silhouette_score(points, cluster.KMeans(k, random_state=0).fit_predict(points))

    return max(range(2, min(MOST_K + 1, len(points))), key=silhouette)


def mixture_choices(count):
    """How often "auto" and the sweep are right on fresh mixtures, and their total times."""
    rng = np.random.default_rng()
    mixtures = [mixture(rng) for _ in range(count)]

    def auto(points):
        return KMeans(n_threads=THREADS).fit(points).n_clusters_

    for choose in (auto, silhouette_sweep):
        start = time.perf_counter()
        right = sum(choose(points) == k for points, k in mixtures)
        yield right, time.perf_counter() - start


def extra_memory(dtype, **options):
    """The peak bytes that a fit of 1M x 32 allocates, and the allowance. Kernels' scratch is traced too."""
    points = noise(1_000_000, 32, 0, np.random.default_rng(0)).astype(dtype, copy=False)
    tracemalloc.start()
    KMeans(max_iter=20, n_threads=THREADS, **options).fit(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak, points.nbytes / 2 + 16 * len(points)


def warm_up():
    """Imports and compilation are not timed."""
    for dtype in ("float32", "float64"):
        KMeans().fit(noise(2_000, 40, 0, np.random.default_rng(0)).astype(dtype))

"""Lloyd's iteration from given centres."""

from math import isfinite

import numpy as np

from typica.cluster.kmeans.assign import (
    NOTHING,
    Partition,
    block_count,
    byte_scoring,
    measure,
    partition_by,
    unusable_value,
)
from typica.kernels import lloyd as kernels
from typica.kernels.jit import Array
from typica.kernels.vector import ROW_LANES
from typica.threads import parallel_map, thread_count

# scikit-learn's defaults, with its meaning.
MAX_ITER, TOL = 300, 1e-4
# A tolerance needs the variance only roughly.
_VARIANCE_ROWS = 2**16
# The blocks' sums may take about this share of the memory that the rows take.
_SUMS_SHARE = 1 / 4


def move_tolerance(points: Array, tol: float) -> float:
    """`tol` times the mean variance of the columns."""
    variance = kernels.mean_variance(points, 1 + len(points) // _VARIANCE_ROWS)
    if not isfinite(variance):
        raise unusable_value(points, points[:1])
    return tol * variance


def converge(
    points: Array, weights: Array | None, centres: Array, max_iter: int, tolerance: float
) -> Partition:
    """Iterate until the squares of the centres' moves add up to at most `tolerance`.

    An empty cluster takes the farthest row, and stays empty only if every row is on a centre.
    """
    centres = centres.astype(points.dtype, order="C")
    if max_iter == 0:
        return partition_by(points, weights, centres)
    moves = 0
    while True:
        run = _run(points, weights, centres, max_iter - moves, float(tolerance))
        _, _, more_moves, status = run.counters.tolist()
        moves += more_moves
        if status == kernels.NOT_FINITE:
            raise unusable_value(points, centres)
        if status == kernels.DONE or not _fill_empty_clusters(points, weights, run):
            cost, counts = measure(points, weights, centres, run.labels)
            return Partition(centres, run.labels, cost, counts, max(moves, 1))


def _run(
    points: Array, weights: Array | None, centres: Array, max_moves: int, tolerance: float
) -> kernels.Run:
    """Move `centres` in place until they settle or the run must start afresh."""
    (n, d), k = points.shape, len(centres)
    width = -(-d // ROW_LANES) * ROW_LANES
    blocks = block_count(n, d, k)
    if blocks > 2:
        blocks = max(2, min(blocks, int(points.nbytes * _SUMS_SHARE) // (16 * k * width) * 2))
    run = kernels.Run(
        centres,
        anchors=centres.copy(),
        labels=np.empty(n, np.int32),
        expiries=np.empty(n, np.float32),
        drifts=np.zeros(k, np.float32),
        # The spare rows keep threads from writing to one cache line.
        sums=np.zeros((blocks, k + 2, width)),
        tallies=np.zeros((blocks, k + 8, 3)),
        counters=np.zeros(4, np.int64),
    )
    if max_moves <= 0:
        run.counters[kernels.STATUS] = kernels.LAST_PASS
    threads = min(thread_count(), blocks) if blocks > 1 else 1
    arguments = (points, NOTHING if weights is None else weights, run, max_moves, tolerance)
    while run.counters[kernels.STATUS] <= kernels.LAST_PASS:
        run.counters[kernels.CLAIMED] = run.counters[kernels.FINISHED] = 0
        parallel_map(lambda _: kernels.iterate(*arguments, blocks == 1, byte_scoring(d, k)), range(threads))
    return run


def _fill_empty_clusters(points: Array, weights: Array | None, run: kernels.Run) -> bool:
    """Put empty clusters' centres on the farthest distinct rows. False if every row is on a centre."""
    empty = np.flatnonzero(run.tallies[:, : len(run.centres), kernels.MEMBERS].sum(0) == 0)
    squares = np.empty(len(points))
    measure(points, None, run.centres, run.labels, squares)
    if weights is not None:
        squares[weights == 0] = 0
    for filled, cluster in enumerate(empty):
        row = squares.argmax()
        if squares[row] == 0:
            return filled > 0
        run.centres[cluster] = points[row]
        squares[squares == squares[row]] = 0  # Copies of the row are among these.
    return True

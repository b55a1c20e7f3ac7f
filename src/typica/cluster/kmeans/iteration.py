"""Lloyd's iteration from given centres."""

from typing import Any

import numpy as np

from typica.cluster.kmeans.assign import (
    NOTHING,
    Partition,
    as_points,
    block_count,
    byte_scoring,
    measure,
    partition_by,
    unusable_value,
)
from typica.errors import TypicaError
from typica.kernels import lloyd as kernels
from typica.kernels.jit import Array, kernel_input
from typica.kernels.vector import ROW_LANES
from typica.threads import parallel_map, thread_count

# scikit-learn's defaults, with its meaning.
MAX_ITER, TOL = 300, 1e-4
# A tolerance needs the variance only roughly.
_VARIANCE_ROWS = 2**16
# The blocks' sums may take about this share of the memory that the rows take.
_SUMS_SHARE = 1 / 4


def lloyd(
    points: Array, centres: Any, *, weights: Array | None = None, max_iter: int = MAX_ITER, tol: float = TOL
) -> Partition:
    """Run Lloyd's iteration, keeping the centres' order.

    It stops when the squares of the centres' moves add up to at most `tol` times the mean variance of
    the columns. An empty cluster takes the farthest row, and stays empty only if every row is on a centre.
    """
    points = as_points(points)
    centres = np.array(centres, points.dtype, order="C")
    if points.ndim != 2 or centres.shape[1:] != points.shape[1:] or not centres.size or not points.size:
        raise TypicaError(f"rows of shape {points.shape} do not match centres of shape {centres.shape}")
    weights = None if weights is None else kernel_input(weights, np.float64)
    return converge(points, weights, centres, max_iter, tol and tol * mean_variance(points))


def mean_variance(points: Array) -> float:
    return kernels.mean_variance(points, 1 + len(points) // _VARIANCE_ROWS)


def converge(
    points: Array, weights: Array | None, centres: Array, max_iter: int, tolerance: float
) -> Partition:
    """`lloyd` on arrays that are ready for the kernels, with a tolerance in the rows' squared units."""
    centres = centres.astype(points.dtype)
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
    """Move `centres` in place until they settle or a cluster is empty."""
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
        tallies=np.zeros((blocks, k + 8, 2)),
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
    squares = np.empty(len(points))
    measure(points, None, run.centres, run.labels, squares)
    if weights is not None:
        squares[weights == 0] = 0
    empty = np.flatnonzero(run.tallies[:, : len(run.centres), 1].sum(0) == 0)
    for filled, cluster in enumerate(empty):
        row = squares.argmax()
        if squares[row] == 0:
            return filled > 0
        run.centres[cluster] = points[row]
        squares[squares == squares[row]] = 0  # Copies of the row are among these.
    return True

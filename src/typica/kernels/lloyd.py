"""Lloyd's iteration, doing only the work that can change the answer.

A row is searched again only once the centres have drifted by the gap between its two nearest, and only
rows that change cluster touch the sums. Each fixed block of rows has sums of its own, added in order,
so the result does not depend on which thread takes which block.
"""

from typing import NamedTuple

import numpy as np

from typica.kernels.byte_tile import new_byte_workspace, round_centres
from typica.kernels.jit import Array, kernel, subroutine
from typica.kernels.machine import take_ticket
from typica.kernels.nearest import search, squared_distance
from typica.kernels.tile import BATCH, Workspace, new_workspace, set_centres
from typica.kernels.vector import ROW_LANES, fma, load_padded, load_row, store

# The slots of `Run.counters`.
CLAIMED, FINISHED, MOVES, STATUS = range(4)
# What `Run.counters[STATUS]` holds. After LAST_PASS the centres stay, and the labels catch up with them.
RUNNING, LAST_PASS, DONE, RESTART, NOT_FINITE = range(5)
# The slots of `Run.tallies`: a cluster's weight, its rows that have weight, and all weight that came or went.
MASS, MEMBERS, TURNOVER = range(3)
# Once a cluster's weight is this small a share of its turnover, its sums have lost too many digits.
_WORN = 1e-7
# Bounds are float32, so each is rounded to its safe side by this share.
_ROUNDING = 2.0**-21


class Run(NamedTuple):
    """The state of one run, shared by its threads."""

    centres: Array  # (k, d)
    anchors: Array  # (k, d) the first centres; sums are offsets from these, to keep their digits
    labels: Array  # (n,)
    expiries: Array  # (n,) a label holds until its cluster's drift reaches this
    drifts: Array  # (k,) the most by which gaps can have shrunk since the start
    sums: Array  # (blocks, k, d padded to ROW_LANES)
    tallies: Array  # (blocks, k padded, 3)
    counters: Array


@subroutine(forceinline=True)
def _add_row(points: Array, row: int, weight: float, run: Run, block: int, label: int) -> None:
    f = 0
    while f < points.shape[1]:
        offset = load_row(points, (row, f)) - load_row(run.anchors, (label, f))
        store(run.sums, (block, label, f), fma(offset, weight, load_padded(run.sums, (block, label, f))))
        f += ROW_LANES
    run.tallies[block, label, MASS] += weight
    run.tallies[block, label, MEMBERS] += (weight > 0) - (weight < 0)
    run.tallies[block, label, TURNOVER] += abs(weight)


@subroutine(forceinline=True)
def _list_stale(run: Run, row: int, stop: int, rows: Array) -> tuple[int, int]:
    """List a batch of the rows whose labels may have expired. Return their count and the next row."""
    expiries, drifts, labels = run.expiries, run.drifts, run.labels
    count = 0
    if run.counters[MOVES] == 0:
        count = min(BATCH, stop - row)
        for slot in range(count):
            rows[slot] = row + slot
        return count, row + count
    while row < stop and count < BATCH - 32:
        end = min(stop, row + BATCH - count)
        for at in range(np.uint64(row), np.uint64(end)):
            rows[np.uint64(count)] = at
            count += expiries[at] <= drifts[np.uint32(labels[at])]
        row = end
    return count, row


@subroutine(forceinline=True)
def _record(points: Array, weights: Array, run: Run, block: int, count: int, space: Workspace) -> None:
    """Write a searched batch's labels and expiries, and move the rows that changed between the sums."""
    rows, found, gaps = space.rows, space.found, space.gaps
    labels, expiries, drifts = run.labels, run.expiries, run.drifts
    fresh, changed = run.counters[MOVES] == 0, 0
    for slot in range(count):  # No branch here: which rows change is unpredictable.
        row, label = rows[slot], found[slot]
        expiries[row] = (gaps[slot] + drifts[label]) * np.float32(1 - _ROUNDING)
        rows[np.uint64(changed)], found[np.uint64(changed)] = row, label
        changed += fresh | (np.uint32(labels[row]) != label)
    for slot in range(changed):
        row, label = rows[slot], found[slot]
        weight = weights[row] if len(weights) else 1.0
        if not fresh:
            _add_row(points, row, -weight, run, block, np.uint32(labels[row]))
        _add_row(points, row, weight, run, block, label)
        labels[row] = label


@subroutine()
def _move_centres(run: Run, means: Array, shifts: Array, max_moves: int, tolerance: float) -> int:
    """Finish a pass, and return the run's status."""
    centres, sums, tallies = run.centres, run.sums, run.tallies
    k, d = centres.shape
    for j in range(k):
        mass = members = turnover = 0.0
        for block in range(len(sums)):
            mass, members = mass + tallies[block, j, MASS], members + tallies[block, j, MEMBERS]
            turnover += tallies[block, j, TURNOVER]
        if (members == 0) | (mass < _WORN * turnover):
            return RESTART
        for f in range(0, d, ROW_LANES):
            offsets = load_padded(sums, (0, j, f))
            for block in range(1, len(sums)):
                offsets = offsets + load_padded(sums, (block, j, f))
            store(means, (j, f), offsets / mass + load_row(run.anchors, (j, f)))
    if run.counters[STATUS] == LAST_PASS:
        return DONE
    moved = largest = runner_up = 0.0
    for j in range(k):
        square = 0.0
        for f in range(d):
            before = np.float64(centres[j, f])
            centres[j, f] = means[j, f]
            square += (centres[j, f] - before) * (centres[j, f] - before)
        shifts[j] = np.sqrt(square)
        moved += square
        largest, runner_up = max(largest, shifts[j]), max(runner_up, min(largest, shifts[j]))
    for j in range(k):
        rival = runner_up if shifts[j] == largest else largest
        run.drifts[j] = (run.drifts[j] + shifts[j] + rival) * (1 + _ROUNDING)
    run.counters[MOVES] += 1
    if moved == 0:
        return DONE
    return LAST_PASS if moved <= tolerance or run.counters[MOVES] >= max_moves else RUNNING


@kernel()
def iterate(
    points: Array,
    weights: Array,
    run: Run,
    max_moves: int,
    tolerance: float,
    alone: bool,
    in_bytes: bool | None,
) -> None:
    """Take blocks until the pass is over; whoever finishes the last one moves the centres.

    A thread that is `alone` goes on to the end of the run. `weights` is empty where all are 1.
    """
    counters, blocks, n = run.counters, len(run.sums), len(points)
    space = new_workspace(run.centres)
    means, shifts = np.empty(run.sums.shape[1:], np.float64), np.empty(len(run.centres), np.float64)
    coarse = None
    if in_bytes is not None:
        coarse = new_byte_workspace(space)
    while True:
        set_centres(run.centres, space.origin, space.factors, space.norms)
        if in_bytes is not None:
            round_centres(space.factors, coarse)
        block = take_ticket(counters, CLAIMED)
        while block < blocks:
            row, stop = n * block // blocks, n * (block + 1) // blocks
            while row < stop:
                count, row = _list_stale(run, row, stop, space.rows)
                if not search(points, run.centres, count, space, coarse):
                    counters[STATUS] = NOT_FINITE
                    return
                _record(points, weights, run, block, count, space)
            if take_ticket(counters, FINISHED) == blocks - 1:
                counters[STATUS] = _move_centres(run, means, shifts, max_moves, tolerance)
            block = take_ticket(counters, CLAIMED)
        if not alone or counters[STATUS] > LAST_PASS:
            return
        counters[CLAIMED] = counters[FINISHED] = 0


@kernel()
def mean_variance(points: Array, step: int) -> float:
    """The mean of the columns' variances, over every `step`-th row."""
    n, d = points.shape
    count, squares = (n + step - 1) // step, 0.0
    sums = np.empty((1, d + ROW_LANES), np.float64)
    for f in range(sums.shape[1]):
        sums[0, f] = 0
    for row in range(0, n, step):
        squares += squared_distance(points, row, points, 0)
        for f in range(0, d, ROW_LANES):
            offset = load_row(points, (row, f)) - load_row(points, (0, f))
            store(sums, (0, f), load_padded(sums, (0, f)) + offset)
    for f in range(d):
        squares -= sums[0, f] / count * sums[0, f]
    return squares / count / d

"""Scoring a tile of rows against every centre in float32. Lanes hold rows, so any width vectorises.

A score is |c|^2 - 2 x.c, the squared distance less |x|^2, with both measured from a nearby origin.
"""

from typing import Any, NamedTuple

import numpy as np

from typica.kernels.jit import Array, subroutine
from typica.kernels.machine import transpose_quad
from typica.kernels.vector import LANES, REGISTER_LANES, fma, load, minimum, splat, store, where

# Rows are searched in batches of this many: enough to hide the calls, few enough to stay in the cache.
BATCH = 1024
_LINE_BYTES = 64


class Workspace(NamedTuple):
    """The centres as the scoring loop wants them, and one thread's scratch arrays."""

    origin: Array  # (d,)
    factors: Array  # (k, d) -2 c, both padded to fours
    norms: Array  # (k,) |c|^2, infinite for padding
    tile: Array  # (d * LANES,) one column after another
    scores: Array  # (k * LANES,) one centre after another
    rows: Array  # (BATCH,) the rows to search for
    found: Array  # (BATCH,) their nearest centres
    gaps: Array  # (BATCH,) a lower bound on how much farther the second nearest is
    exact: Array  # (LANES,) float64 squared distances, for close calls


@subroutine(_nrt=True)
def new_workspace(centres: Array) -> Workspace:
    k, d = (len(centres) + 3) // 4 * 4, (centres.shape[1] + 3) // 4 * 4
    floats = np.empty((d + k) * LANES + BATCH + k + _LINE_BYTES, np.float32)
    # A vector that straddles two cache lines takes twice as long to load.
    tile = -np.int64(floats.ctypes.data) % _LINE_BYTES // 4
    scores, gaps, norms = tile + d * LANES, tile + (d + k) * LANES, tile + (d + k) * LANES + BATCH
    for at in range(scores):
        floats[at] = 0
    return Workspace(
        np.empty(d, centres.dtype),
        np.empty((k, d), np.float32),
        floats[norms : norms + k],
        floats[tile:scores],
        floats[scores:gaps],
        np.empty(BATCH, np.uint64),
        np.empty(BATCH, np.uint32),
        floats[gaps:norms],
        np.empty(LANES, np.float64),
    )


@subroutine(fastmath={"reassoc"})
def set_centres(centres: Array, origin: Array, factors: Array, norms: Array) -> None:
    k, d = centres.shape
    # The origin is each column's value nearest its mean, which one far centre cannot drag away.
    step = 1 + k // 32
    for f in range(d):
        mean = 0.0
        for j in range(0, k, step):
            mean += centres[j, f] / ((k + step - 1) // step)
        origin[f] = centres[0, f]
        for j in range(0, k, step):
            if abs(centres[j, f] - mean) < abs(origin[f] - mean):
                origin[f] = centres[j, f]
    for j in range(len(norms)):
        norm, used = 0.0, d if j < k else 0
        for f in range(used):
            offset = np.float32(centres[j, f] - origin[f])
            factors[j, f] = np.float32(-2) * offset
            norm += np.float64(offset) * offset
        for f in range(used, factors.shape[1]):
            factors[j, f] = 0
        norms[j] = norm if j < k else np.inf


@subroutine(forceinline=True)
def fill_tile(points: Array, rows: Array, first: int, origin: Array, tile: Array) -> Any:
    """Transpose `LANES` of the rows into the tile, and return their squared lengths."""
    d = points.shape[1]
    if d < 4:
        for f in range(d):
            shift = origin[f]
            for lane in range(LANES):
                tile[np.uint64(f * LANES + lane)] = points[rows[np.uint64(first + lane)], f] - shift
    else:
        for lane in range(0, LANES, REGISTER_LANES):
            for quad in range(0, d, 4):
                f = quad if quad + 4 < d else d - 4  # The last quad overlaps, to stay inside the row.
                columns = transpose_quad(points, rows, first + lane, f, origin)
                store(tile, f * LANES + lane, columns[0])
                store(tile, (f + 1) * LANES + lane, columns[1])
                store(tile, (f + 2) * LANES + lane, columns[2])
                store(tile, (f + 3) * LANES + lane, columns[3])
    lengths = splat(np.float32(0))
    for f in range(d):
        column = load(tile, f * LANES)
        lengths = fma(column, column, lengths)
    return lengths


@subroutine(forceinline=True)
def no_leaders() -> Any:
    return splat(np.float32(np.inf)), splat(np.float32(np.inf)), splat(np.uint32(0))


@subroutine(forceinline=True)
def rank(leaders: Any, score: Any, centre: int, scores: Array) -> Any:
    """Note a centre's score, and update each lane's lowest, second lowest and best centre."""
    best, second, label = leaders
    store(scores, centre * LANES, score)
    wins = score < best
    return minimum(score, best), minimum(where(wins, best, score), second), where(wins, centre, label)


@subroutine(forceinline=True)
def score_tile(tile: Array, d: int, factors: Array, norms: Array, scores: Array) -> Any:
    """Score four centres at a time, so that each load of the tile feeds four sums."""
    leaders = no_leaders()
    for four in range(len(norms) // 4):
        j = 4 * four
        a, b, c, e = splat(norms[j]), splat(norms[j + 1]), splat(norms[j + 2]), splat(norms[j + 3])
        for f in range(d):
            column = load(tile, f * LANES)
            a, b = fma(column, factors[j, f], a), fma(column, factors[j + 1, f], b)
            c, e = fma(column, factors[j + 2, f], c), fma(column, factors[j + 3, f], e)
        leaders = rank(rank(leaders, a, j, scores), b, j + 1, scores)
        leaders = rank(rank(leaders, c, j + 2, scores), e, j + 3, scores)
    return leaders

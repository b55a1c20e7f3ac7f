"""Loops for the passes over a large table. Small tables never compile them.

Indices are unsigned where it counts: a signed one is tested for being negative, which prevents vector code.
"""

import numpy as np

from typica.kernels.jit import Array, kernel

_TILE = 128  # Points that stay in the nearest cache while each of their coordinates is filled.


@kernel()
def add_rows(points: Array, positions: Array, kept: Array, sums: Array, counts: Array) -> None:
    """Add each kept row to the sum and count of its position."""
    for row in range(len(points)):
        if kept[row]:
            position = np.uint32(positions[row])
            counts[position] += 1
            for at in range(points.shape[1]):
                sums[position, np.uint32(at)] += points[row, np.uint32(at)]


@kernel()
def join_coordinates(numbers: Array, positions: Array, vectors: Array, edges: Array, points: Array) -> None:
    """Fill each point with its numbers, then its categories' vectors.

    `numbers` and `positions` have a line for each column. Category c has the coordinates from `edges[c]` to
    `edges[c + 1]`, and `vectors[position]` holds their values in the same places.
    """
    for start in range(0, len(points), _TILE):
        tile = points[start : start + _TILE]
        for at in range(len(numbers)):
            values = numbers[at, start : start + _TILE]
            for row in range(len(tile)):
                tile[row, at] = values[row]
        for category in range(len(positions)):
            levels = positions[category, start : start + _TILE]
            for at in range(edges[category], edges[category + 1]):
                for row in range(len(tile)):
                    tile[row, at] = vectors[levels[row], at]


@kernel()
def look_up(hashes: Array, known: Array, slots: Array, positions: Array) -> None:
    """Each hash's position among the known ones, or their number. `slots` is scratch, a power of 2 long."""
    absent, mask = len(known), np.uint64(len(slots) - 1)
    slots[:] = absent
    for at in range(absent):
        slot = known[at] & mask
        while slots[slot] != absent:
            slot = (slot + np.uint64(1)) & mask
        slots[slot] = at
    for row in range(len(hashes)):
        slot = hashes[row] & mask
        while slots[slot] != absent and known[slots[slot]] != hashes[row]:
            slot = (slot + np.uint64(1)) & mask
        positions[row] = slots[slot]


@kernel()
def scale_numbers(
    numbers: Array,
    fill: float,
    low: float,
    high: float,
    centre: float,
    spread: float,
    factor: float,
    out: Array,
) -> None:
    """Fill, clip and scale in one sweep, with the operations of `prepare.encoding` in their order."""
    for row in range(len(numbers)):
        number = np.float64(numbers[row])
        number = fill if np.isnan(number) else number
        out[row] = (min(max(number, low), high) - centre) / spread * factor

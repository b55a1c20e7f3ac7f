"""Loops for the passes over a large table. Small tables never compile them."""

from typica.kernels.jit import Array, kernel


@kernel()
def add_rows(points: Array, positions: Array, kept: Array, sums: Array, counts: Array) -> None:
    """Add each kept row to the sum and count of its position."""
    for row in range(len(points)):
        if kept[row]:
            position = positions[row]
            counts[position] += 1
            for at in range(points.shape[1]):
                sums[position, at] += points[row, at]

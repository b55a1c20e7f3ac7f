"""A draft tree over binned columns, what its parts cost, and the best cuts of a set of rows."""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from typica.kernels.splits import MAX_BINS, score_cuts
from typica.rules.bins import Codes, Sample
from typica.rules.columns import Floats, Integers

# Unsigned, so that the kernels need not check for negative indices.
Rows: TypeAlias = NDArray[np.uint32]


class Cut(NamedTuple):
    column: int
    sides: Codes  # 1 for each bin that goes left.
    left: "Draft"
    right: "Draft"


Draft: TypeAlias = Cut | int  # A leaf is its cluster.


@dataclass(frozen=True)
class Prices:
    """What each thing that a reader must take in has to save, in misfit rows."""

    leaf: float
    condition: float
    value: float
    digit: float


def best_cuts(
    sample: Sample,
    rows: Rows,
    labels: Integers,
    totals: Floats,
    owed: NDArray[np.bool_],
    must_part: bool,
    value_price: float,
) -> tuple[Floats, Codes]:
    """The scores (3, columns) and sides (3, columns, bins) of each column's best cuts of these rows."""
    present = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    places = np.empty(len(totals), np.uint32)
    places[present] = np.arange(len(present))
    scores = np.full((3, len(sample.columns)), np.inf)
    sides = np.zeros((3, len(sample.columns), MAX_BINS), np.uint8)
    score_cuts(
        *(sample.codes, sample.sizes, sample.unordered),
        *(rows, places.take(labels), sample.weights.take(rows), totals[present], owed[present]),
        *(must_part, value_price, np.empty((MAX_BINS + 1, len(present))), scores, sides),
        *(np.empty((2, MAX_BINS)), np.empty(MAX_BINS, np.int64)),
    )
    return scores, sides


def draft_clusters(draft: Draft) -> list[int]:
    """The cluster of each leaf, from left to right."""
    return draft_clusters(draft.left) + draft_clusters(draft.right) if isinstance(draft, Cut) else [draft]


def find_leaves(draft: Draft, codes: Codes | list[Codes], rows: Rows) -> Integers:
    """The place, from the left, of the leaf that each row reaches."""

    def descend(node: Draft, first: int) -> tuple[NDArray[np.int32], int]:
        if not isinstance(node, Cut):
            return np.array([first], np.int32), first + 1
        left, middle = descend(node.left, first)
        right, end = descend(node.right, middle)
        return right + (left - right) * node.sides.take(codes[node.column].take(rows)), end

    return np.broadcast_to(descend(draft, 0)[0], len(rows)).astype(np.int64)

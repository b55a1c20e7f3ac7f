"""The search for the tree with the fewest misfits, given what its leaves and conditions cost.

Every node keeps the cheapest subtree found for each number of leaves, so leaves are shared out by dynamic
programming. The first pass is greedy. Each later pass may stray further from the best tree so far, until the
work allowed is done. Each cluster is owed one leaf, and the debt follows most of its rows down the tree.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from typica.kernels.splits import GINI, MISFITS, WHOLENESS, part_rows
from typica.rules.bins import Codes, Sample
from typica.rules.columns import Floats
from typica.rules.cuts import Cut, Draft, Prices, Rows, best_cuts

# Given a node's rows and its columns' scores, the columns that may be cut there.
Shortlist: TypeAlias = Callable[[Rows, Floats], list[int]]

# How far each of a node's best cuts strays from the first. A pass allows a total along any path.
DETOURS = (0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3)
PASSES = 5
# Work is counted in cells read, not timed, so that the tree is the same on a busy machine.
NODE_WORK, CUT_WORK, BIN_WORK = 25_000, 15_000, 2
# A node is left whole if it has under this share of the misfits of an average leaf of the best tree.
WORTHWHILE = 0.125


class Subtree(NamedTuple):
    cost: float
    draft: Draft


@dataclass(eq=False)
class _Node:
    rows: Rows
    totals: Floats
    owed: NDArray[np.bool_]
    debt: int
    spare: int  # The leaves allowed beyond those owed.
    depth: int  # The levels allowed below.
    path: frozenset[tuple[int, bytes, int]]
    misfits: float = 0.0
    best: dict[int, Subtree] = field(default_factory=dict)  # By the number of spare leaves used.
    waiting: Iterator["_Option"] | None = None
    options: list["_Option"] = field(default_factory=list)
    visited: tuple[int, int] = (-1, -1)


@dataclass(eq=False)
class _Option:
    column: int
    sides: Codes
    left: _Node
    right: _Node
    extra: int  # 1 if the cut takes a spare leaf.
    price: float
    cost: float = np.inf


@dataclass
class Search:
    sample: Sample
    prices: Prices
    max_leaves: int
    max_depth: int
    work: float
    shortlist: Shortlist | None = None  # A published way to split, which makes one greedy pass.
    _nodes: dict[object, _Node] = field(default_factory=dict)
    _floor: float = 0.0
    _pass: int = 0

    def run(self) -> list[Subtree]:
        """The best tree under each cut of the root, the cheapest first."""
        sample = self.sample
        totals = np.bincount(sample.labels, sample.weights, sample.k)
        owed = totals > 0
        if owed.sum() > min(self.max_leaves, 2**self.max_depth):
            owed[:] = False
        rows = np.arange(len(sample.labels), dtype=np.uint32)
        debt = int(owed.sum())
        root = self._node(rows, totals, owed, self.max_leaves - max(debt, 1), self.max_depth, frozenset())
        misfits = root.misfits
        for self._pass in range(PASSES):
            self._floor = WORTHWHILE * misfits / self.max_leaves
            self._visit(root, 0 if self.shortlist else self._pass)
            misfits = min(misfits, min(root.best.values(), key=_cost).cost)
        found = [min(self._join(root, option).values(), key=_cost) for option in root.options]
        return sorted([root.best[0], *found], key=_cost)

    def _node(
        self,
        rows: Rows,
        totals: Floats,
        owed: NDArray[np.bool_],
        spare: int,
        depth: int,
        path: frozenset[tuple[int, bytes, int]],
    ) -> _Node:
        key = (path, owed.tobytes(), spare)  # The same tests in another order reach the same node.
        if key not in self._nodes:
            debt = int(np.count_nonzero(owed))
            cluster = int((totals * owed if debt else totals).argmax())
            node = self._nodes[key] = _Node(rows, totals, owed, debt, spare, depth, path)
            node.misfits = float(totals.sum() - totals[cluster])
            unpaid = max(debt - 1, 0) * 2 * len(self.sample.columns[0].codes)
            conditions = len({column for column, _, _ in path})
            node.best[0] = Subtree(node.misfits + unpaid + self.prices.condition * conditions, cluster)
        return self._nodes[key]

    def _visit(self, node: _Node, detour: int) -> None:
        settled = node.debt <= 1 and (not node.spare or node.misfits <= max(self.prices.leaf, self._floor))
        if settled or not node.depth or node.visited >= (self._pass, detour):
            return
        node.visited = (self._pass, detour)
        if node.waiting is None:
            node.waiting = self._options(node)
        for rank, step in enumerate(DETOURS):
            if step > detour or (rank and self.work <= 0):
                break
            if rank == len(node.options):
                if (new := next(node.waiting, None)) is None:
                    break
                node.options.append(new)
            option = node.options[rank]
            self._visit(option.left, detour - step)
            self._visit(option.right, detour - step)
            for used, subtree in self._join(node, option).items():
                option.cost = min(option.cost, subtree.cost)
                if used not in node.best or subtree.cost < node.best[used].cost:
                    node.best[used] = subtree
        node.options.sort(key=_cost)
        least = np.inf
        for used, subtree in sorted(node.best.items()):  # More leaves must buy something.
            if subtree.cost >= least:
                del node.best[used]
            least = min(least, subtree.cost)

    def _join(self, node: _Node, option: _Option) -> dict[int, Subtree]:
        pairs: dict[int, tuple[float, Draft, Draft]] = {}
        for on_left, (left_cost, left) in option.left.best.items():
            for on_right, (right_cost, right) in option.right.best.items():
                used, cost = on_left + on_right + option.extra, left_cost + right_cost + option.price
                if used <= node.spare and (used not in pairs or cost < pairs[used][0]):
                    pairs[used] = (cost, left, right)
        self.work -= 150 * len(option.left.best) * len(option.right.best) + 3000
        return {
            used: Subtree(cost, Cut(option.column, option.sides, left, right))
            for used, (cost, left, right) in pairs.items()
        }

    def _options(self, node: _Node) -> Iterator[_Option]:
        """The node's cuts, by turns the best left by each score."""
        sample = self.sample
        labels = sample.labels.take(node.rows)
        must_part = node.debt > 1 and not node.spare
        scores, sides = best_cuts(
            sample, node.rows, labels, node.totals, node.owed, must_part, self.prices.value
        )
        bins = min(sample.sizes.sum(), len(node.rows) * len(sample.sizes))
        self.work -= NODE_WORK + len(node.rows) * len(sample.sizes)
        self.work -= BIN_WORK * bins * np.count_nonzero(node.totals)
        last = node.depth == 1 or max(node.debt, 1) + node.spare == 2
        ways = (WHOLENESS, GINI, MISFITS) if node.debt > 1 else (GINI, MISFITS)
        if last:
            ways = (WHOLENESS,) if node.debt > 1 else (MISFITS,)
        if self.shortlist:
            columns = self.shortlist(node.rows, scores[ways[0]])
            columns.sort(key=lambda column: scores[MISFITS, column])
            ranked = [(ways[0], column) for column in columns[:1]]
        else:
            ranks = scores.argsort(axis=1, kind="stable")[:, : 2 if last else len(DETOURS)].T.tolist()
            ranked = [(way, columns[way]) for columns in ranks for way in ways]
        # Only the cuts on the list are kept, as a node may wait long for its next visit.
        cuts = [(column, sides[way, column].copy()) for way, column in ranked if scores[way, column] < np.inf]
        del scores, sides, labels
        seen: set[bytes] = set()
        for column, cut in cuts:
            if (option := self._cut(node, column, cut, seen)) is not None:
                yield option

    def _cut(self, node: _Node, column: int, sides: Codes, seen: set[bytes]) -> _Option | None:
        sample, test = self.sample, sides.tobytes()
        if (name := test + column.to_bytes(4)) in seen:
            return None
        parted, totals = np.empty_like(node.rows), np.zeros((2, sample.k))
        count = part_rows(
            sample.codes[column], sides, node.rows, sample.labels, sample.weights, parted, totals
        )
        self.work -= CUT_WORK + 2 * len(parted)
        left, right = totals
        if left.tobytes() in seen:  # Another column parts the clusters in just this way.
            return None
        seen.update((name, left.tobytes(), right.tobytes()))
        owed_left = node.owed & (left > right)
        debt_left = np.count_nonzero(owed_left)
        extra = int(debt_left in (0, node.debt))
        if extra and node.debt > 1 and (not node.spare or node.depth == 1 or not node.options):
            # Every debt leans one way, so move the one that loses least by it.
            losses = np.where(node.owed & (left > 0) & (right > 0), abs(left - right), np.inf)
            if losses.min() < np.inf:
                owed_left[losses.argmin()] ^= True
                extra = 0
        if extra > node.spare:
            return None
        price = extra * self.prices.leaf
        if sample.unordered[column] and sample.sizes[column] > 5:
            listed = np.count_nonzero(sides)
            price += self.prices.value * max(min(listed, sample.sizes[column] - 1 - listed) - 1, 0)
        spare, depth = node.spare - extra, node.depth - 1
        return _Option(
            column,
            sides,
            self._node(parted[:count], left, owed_left, spare, depth, node.path | {(column, test, 1)}),
            self._node(
                parted[count:], right, node.owed ^ owed_left, spare, depth, node.path | {(column, test, 0)}
            ),
            extra,
            price,
        )


def _cost(thing: Subtree | _Option) -> float:
    return thing.cost

"""The second stage: dividing a piece of the graph into groups that touch or overlap.

Counts of neighbours are too noisy to show a shallow valley, a valley among few rows, or any valley in many
dimensions. A mixture pools the rows and shows them. Its components are joined, highest saddle first, as
basins are, and what is not joined is a group.
"""

from dataclasses import dataclass

import numpy as np

from typica.cluster.peaks.graph import CLOSE, Graph
from typica.cluster.peaks.lattice import Smoothed
from typica.cluster.peaks.links import Links, find_links
from typica.cluster.peaks.mixture import fit_mixture, posterior
from typica.cluster.peaks.result import Floats, Integers
from typica.cluster.peaks.subspace import MIXTURE_AXES, principal_axes

LEAST_PIECE = 20  # Fewer rows cannot show two groups.
LEAST_GROUP = 5.0
FITTED_ROWS = 2_500  # Fifty rows for each of the first cells.
ROWS_AN_AXIS = 12  # More axes than rows can support let chance look like a gap.
SURE_VALLEY = 3.0  # Standard errors at which a valley is a gap, whatever else is known.
LEAST_VALLEY = 2.0  # Where the columns are independent, nothing short of a likely valley divides them.
# The spread of log density within Gaussian groups. Lines and flat shapes have about half of it.
BELL_SPREAD = 0.7
# Components that touch two others at most, at least this many and mostly without valleys, trace a curve.
CURVE_COMPONENTS, CURVE_VALLEY, TOUCHING_OVERLAP = 4, 2.5, 0.012


@dataclass(frozen=True)
class Division:
    """Three labellings of a piece's rows, each finer than the one before."""

    gaps: Integers  # Groups with a sure valley between them.
    groups: Integers
    components: Integers


@dataclass(frozen=True)
class _Piece:
    spread: float  # Of the rows' log density.
    share: float  # Of the table's rows.
    axes: int
    components: int
    is_curve: bool


def divide(table: Smoothed, graph: Graph, rows: Integers, independent: bool) -> Division:
    """Divide the piece made of these rows of a table in random order."""
    whole = Division(*[np.zeros(len(rows), np.int64)] * 3)
    points = table.points[rows] - table.points[rows].mean(axis=0)
    if len(rows) < LEAST_PIECE or not points.any():
        return whole
    axes = principal_axes(points, MIXTURE_AXES)[:, : max(3, len(rows) // ROWS_AN_AXIS)]
    points = points @ axes
    fitted, blur = (
        points[:FITTED_ROWS],
        axes.T @ (axes * table.blur[:, None] ** 2) + 1e-7 * np.eye(axes.shape[1]),
    )
    mixture = fit_mixture(fitted, blur)
    if len(mixture.counts) == 1:
        return whole
    shares = posterior(mixture.log_densities(points, blur))
    seen = np.ascontiguousarray(shares[:, :FITTED_ROWS])
    links = find_links(mixture, fitted, seen, lambda lines: table.step_along(lines @ axes.T))
    low, high = np.percentile(np.log(graph.distance[rows, :CLOSE].mean(axis=1)), [20, 80])
    spread = graph.dimension(rows) * float(high - low) / 1.68  # A Gaussian's 20th to 80th percentile.
    is_curve = _is_curve(links, mixture.counts)
    piece = _Piece(spread, len(rows) / len(table.points), axes.shape[1], len(shares), is_curve)
    group, gap = _join(links, piece, independent)
    # Strays that no component took in join the likeliest group.
    shares[np.bincount(group, mixture.counts)[group] < LEAST_GROUP] = 0
    component = shares.argmax(axis=0)
    return Division(gap[component], group[component], component)


def _join(links: Links, piece: _Piece, independent: bool) -> tuple[Integers, Integers]:
    """Each component's group, and its set of groups that no sure valley divides."""
    group, heights = np.arange(piece.components), links.heights.copy()
    unsure = []
    for link, pair in enumerate(links.pairs):
        a, b = group[pair]
        if a == b:
            continue
        valley, depth = links.valley[link], min(heights[a], heights[b]) - links.saddle[link]
        if valley > SURE_VALLEY and not piece.is_curve:
            continue
        if _log_odds(piece, valley, depth, links.unlike[link]) < 0 or (independent and valley < LEAST_VALLEY):
            group[group == b], heights[a] = a, max(heights[a], heights[b])
        elif valley <= SURE_VALLEY:
            unsure.append(pair)
    gap = group.copy()
    for pair in unsure:
        gap[gap == gap[pair[1]]] = gap[pair[0]]
    return group, gap


def _log_odds(piece: _Piece, valley: float, depth: float, unlike: float) -> float:
    """That a link runs between two groups, not within one. The weights are a logistic fit, rounded."""
    return float(
        # Any shape can be tiled with components, but only bell-shaped groups are like them.
        10 * np.log(np.clip(piece.spread / BELL_SPREAD, 0.01, 1))
        - 2 * piece.is_curve
        # The valley, as the rows show it and as the mixture does; and groups that cross, or lie in each other.
        + 0.5 * max(valley, 0)
        + 2.5 * np.log(0.2 + np.clip(depth, 0, 8))
        + 2 * unlike
        # The more the first stage has found, the less is left to find.
        + 6 * piece.share
        # Every axis and component is a chance to overfit.
        - 2.5 * np.log(max(piece.axes, 2) / 2)
        - 1.5 * np.log(piece.components)
        - 1.5
    )


def _is_curve(links: Links, counts: Floats) -> bool:
    touched = np.bincount(links.pairs[links.overlap > TOUCHING_OVERLAP].ravel(), minlength=len(counts))
    if len(counts) < CURVE_COMPONENTS or not len(links.pairs) or np.average(touched, weights=counts) > 2.1:
        return False
    tree, joined = [], np.arange(len(counts))
    for link, (a, b) in enumerate(links.pairs):
        if joined[a] != joined[b]:
            joined[joined == joined[b]] = joined[a]
            tree.append(link)
    return bool(np.average(links.valley[tree], weights=counts[links.pairs[tree]].min(axis=1)) < CURVE_VALLEY)

"""On a sample: find natural groups if there are any, else the most stable cut, and give the verdict."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from typica import progress
from typica.cluster.choose_method import Groups, natural_groups
from typica.cluster.stability import RECURS, Labels, adjusted_rand_index
from typica.model.evidence import Evidence, Verdict
from typica.options import Options
from typica.pipeline.choice import Trials, choose_k, most_clusters
from typica.pipeline.methods import Method, choose_method, kmeans_method
from typica.pipeline.space import Space, without
from typica.prepare.encoding import Points

MUCH_ALIKE = 0.7  # Adjusted Rand index from which two cuts differ only at their borders and in small groups.


@dataclass(frozen=True)
class Grouping:
    space: Space
    points: Points
    labels: Labels
    method: Method
    evidence: Evidence


def group(
    rows: pl.DataFrame, spaces: list[Space], options: Options, table_rows: int, rng: np.random.Generator
) -> Grouping:
    space, points, groups = _look_for_groups(rows, spaces, rng)
    most = most_clusters(points, options)
    trials = Trials(points, choose_method(points, space.encoding, groups, options, table_rows), rng)
    k, k_reason = choose_k(trials, groups and groups.k, most, options)
    if (
        trials.test(k).stability < RECURS
        and trials.method.peaks
        and options.method == options.centres == "auto"
    ):
        trials, k, k_reason = _steadier(trials, k, options, table_rows) or (trials, k, k_reason)
    method, is_kmeans = trials.method, trials.method.name == "kmeans"
    for runner_up in (k - 1, k + 1):
        if is_kmeans and len(options.k) != 1 and 2 <= runner_up <= most:
            trials.test(runner_up)
    if groups and len(options.k) > 1 and groups.k > options.k[-1]:
        progress.notice(f"The best k may lie past the range: the rows form {groups.k} groups. Widen --k.")
    verdict, verdict_reason = _verdict(trials.cut(k), groups, trials.test(k).stability)
    candidates = tuple(each for _, each in sorted(trials.candidates.items()))
    curve = trials.curve(range(max(2, k - 6), max(k + 3, 9)) if is_kmeans else range(0))
    evidence = Evidence(method.name, method.reason, k_reason, verdict, verdict_reason, candidates, curve)
    return Grouping(space, points, trials.cut(k), method, evidence)


def _steadier(shaky: Trials, k: int, options: Options, table_rows: int) -> tuple[Trials, int, str] | None:
    """Where the groups of density peaks do not recur: a k-means cut much like them that does."""
    reason = "Density peaks finds much the same groups, but less steadily."
    trials = Trials(shaky.points, kmeans_method(reason, options, table_rows), shaky.rng)
    near = [each for each in (k, k - 1, k - 2) if each >= 2 and (each in options.k or not options.k)]
    likeness = {each: adjusted_rand_index(trials.cut(each), shaky.cut(k)) for each in near}
    for each in sorted(near, key=likeness.__getitem__, reverse=True):
        if likeness[each] >= MUCH_ALIKE and trials.test(each).stability >= RECURS:
            return trials, each, f"Its clusters recur, and are closest to the {k} groups that the rows show."
    return None


def _look_for_groups(
    rows: pl.DataFrame, spaces: list[Space], rng: np.random.Generator
) -> tuple[Space, Points, Groups | None]:
    """The space that shows the most groups; of equals, the plainest. Without groups, the first."""
    best: tuple[Space, Points, Groups | None] | None = None
    for space in spaces:
        if best and best[2] and space.last_resort:
            break
        points, numbers = space.encoding.encode(rows), len(space.encoding.numbers)
        looked_at = np.ascontiguousarray(points[:, :numbers]) if space.numbers_only else points
        groups = natural_groups(looked_at, rng)
        if groups and groups.method == "peaks" and space.numbers_only:
            unused = [code.column for code in space.encoding.categories]
            space, points = (
                without(space, dict.fromkeys(unused, "no help in telling the groups apart")),
                looked_at,
            )
        if best is None or (groups and groups.k >= (best[2].k if best[2] else 0)):
            best = space, points, groups
    assert best
    return best


def cluster_sums(points: NDArray[np.floating], labels: Labels, k: int) -> NDArray[np.floating]:
    return np.stack([np.bincount(labels, coordinate, k) for coordinate in points.T], axis=1)


def _verdict(labels: Labels, groups: Groups | None, stability: float) -> tuple[Verdict, str]:
    resampled = f"resampled rows give {'the same' if stability >= RECURS else 'other'} clusters"
    resampled += f" (stability {stability:.2f})"
    if groups and stability >= RECURS and adjusted_rand_index(labels, groups.labels) >= RECURS:
        return "natural", f"The rows form separate groups, and {resampled}."
    if groups:
        opening = f"The rows show {groups.k} separate groups"
        opening += ", which these clusters do not follow" if groups.k != labels.max() + 1 else ""
    else:
        opening = "The rows have no natural groups, so the borders are a matter of convenience"
    return "stable" if stability >= RECURS else "unstable", f"{opening}; {resampled}."

"""On a sample: find natural groups if there are any, else the most stable cut, and give the verdict."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from typica import progress
from typica.cluster.choose_k import threshold_k
from typica.cluster.choose_method import Groups, natural_groups
from typica.cluster.stability import Labels, adjusted_rand_index, stabilities
from typica.errors import TypicaError
from typica.model.evidence import Candidate, Evidence, Verdict
from typica.options import Options
from typica.pipeline.methods import Method, choose_method
from typica.pipeline.space import Space, without
from typica.prepare.encoding import Points

PREFERRED_KS = (4, 5, 6, 7, 8, 3)  # Without natural groups: as many segments as people act on.
PUBLISHED_KS = tuple(range(2, 13))
RECURS = 0.85  # Adjusted Rand index from which two cuts tell the same story.
LEAST_SHARE = 0.05  # A smaller cluster with no gap around it is a sliver, not a segment.
RESAMPLES = 6
RESAMPLED_ROWS = 5000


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
    method = choose_method(points, space.encoding, groups, options, table_rows)
    ks, settled = _ks_to_try(points, method, groups, options)
    cuts = _cuts(points, method, ks, rng)
    recurrence = stabilities(points, cuts, method.cut, rng, RESAMPLES, RESAMPLED_ROWS)
    candidates = {
        k: Candidate(k, recurrence[k], float(np.bincount(cuts[k]).min() / len(points))) for k in cuts
    }
    curve = _curve(points, method, cuts, rng)
    k, k_reason = settled or _choose_k(candidates, curve, options)
    verdict, verdict_reason = _verdict(cuts[k], groups, recurrence[k])
    if groups and len(options.k) > 1 and groups.k > options.k[-1]:
        progress.notice(f"The best k may lie past the range: the rows form {groups.k} groups. Widen --k.")
    ordered = tuple(candidates[k] for k in sorted(candidates))
    evidence = Evidence(method.name, method.reason, k_reason, verdict, verdict_reason, ordered, curve)
    return Grouping(space, points, cuts[k], method, evidence)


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


def _ks_to_try(
    points: Points, method: Method, groups: Groups | None, options: Options
) -> tuple[list[int], tuple[int, str] | None]:
    """The candidates in order of preference; and k with its reason, where that is settled already."""
    most = _distinct_rows(points, max(options.k or PUBLISHED_KS) + 1)
    if most < 2:
        raise TypicaError("the rows left to fit are all alike; add rows that differ, or try --outliers none")
    if options.k and options.k[0] > most:
        raise TypicaError(
            f"--k {options.k[0]} is impossible, as only {most} rows differ in the used columns; "
            f"give a k from 2 to {most}"
        )
    if len(options.k) == 1:
        return [options.k[0]], (options.k[0], "It was asked for.")
    if options.k_rule == "threshold":
        return [k for k in options.k or PUBLISHED_KS if k <= most], None
    found = int(method.own.max()) + 1 if method.own is not None else groups.k if groups else 1
    if found > 1 and (found in options.k or not options.k):
        rivals = [k for k in (found - 1, found + 1) if 2 <= k <= most and method.name == "kmeans"]
        return [found, *rivals], (found, f"The rows fall into {found} groups by themselves.")
    asked = options.k or PREFERRED_KS
    ks = [k for k in PREFERRED_KS if k in asked] + [k for k in asked if k not in PREFERRED_KS]
    # Left to choose, keep a few rows to a cluster.
    limit = most if options.k else min(most, len(points) // 3)
    return [k for k in ks if k <= limit] or [2], None


def _distinct_rows(points: Points, enough: int) -> int:
    seen = set()
    for row in points:
        seen.add(row.tobytes())
        if len(seen) >= enough:
            break
    return len(seen)


def _cuts(points: Points, method: Method, ks: list[int], rng: np.random.Generator) -> dict[int, Labels]:
    known = {} if method.own is None else {int(method.own.max()) + 1: method.own}
    missing = [k for k in ks if k not in known]
    found = known | (dict(method.cut(points, missing, rng)) if missing else {})
    return {k: found[k] for k in ks}


def _curve(
    points: Points, method: Method, cuts: dict[int, Labels], rng: np.random.Generator
) -> dict[int, float]:
    """The share of the variance left at each k. For k-means it also covers the k around the candidates."""
    around = range(max(2, min(cuts) - 4), max(cuts) + 3) if method.name == "kmeans" else ()
    extra = [k for k in around if k not in cuts and k <= len(points)]
    cuts = cuts | (dict(method.cut(points, extra, rng)) if extra else {})
    centred = points - points.mean(0, dtype=np.float64)
    total = float(np.square(centred).sum())
    curve = {1: 1.0}
    for k, labels in sorted(cuts.items()):
        sums = cluster_sums(centred, labels, k)
        explained = np.square(sums).sum(1) / np.maximum(np.bincount(labels, minlength=len(sums)), 1)
        curve[k] = max(1 - float(explained.sum()) / total, 0)
    return curve


def cluster_sums(points: np.ndarray, labels: Labels, k: int) -> np.ndarray:
    return np.stack([np.bincount(labels, coordinate, k) for coordinate in points.T], axis=1)


def _choose_k(candidates: dict[int, Candidate], curve: dict[int, float], options: Options) -> tuple[int, str]:
    if options.k_rule == "threshold":
        k, notice = threshold_k(
            {k: curve[k] for k in sorted(candidates)}, options.k_threshold, options.k_variance
        )
        if notice:
            progress.notice(notice)
        return k, notice or "It is where one more step first changes the variance by less than the threshold."
    sizeable = [each for each in candidates.values() if each.smallest >= min(LEAST_SHARE, 0.4 / each.k)]
    for each in sizeable:
        if each.stability >= RECURS:
            tried = ", ".join(map(str, candidates))
            return each.k, f"It is the first of {tried} whose clusters recur and are all of a useful size."
    steadiest = max(sizeable or candidates.values(), key=lambda each: each.stability)
    return steadiest.k, "No k gave clusters that recur and are all of a useful size; this one came closest."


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

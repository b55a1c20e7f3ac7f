"""A new kind of row: noticing that far rows have become common, and describing them with a rule."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from typica.rules.conditions import conditions, describe_domains, rule_text
from typica.rules.tree import route
from typica.tracking.alerts import percents, when
from typica.tracking.counting import Rows
from typica.tracking.coverage import days_so_far, judged_days
from typica.tracking.history import History
from typica.tracking.moves import find_moves
from typica.tracking.periods import Every, Integers, period_numbers, period_start
from typica.tracking.records import Alert
from typica.tracking.seasons import is_seasonal
from typica.tracking.series import day_series
from typica.tracking.strangeness import UNKNOWN, Gauge

FALSE_ALARMS = 0.01
EDGE = 0.01  # A pattern's edge is the first ring that at most this share of its early rows lie beyond.
EARLY = 1 / 3  # Of the pattern's rows.
LEAST_EXCESS, LEAST_FACTOR, LEAST_ROWS = 0.008, 2.5, 10  # Less is a fringe that thickens, and no new kind.
UNHEARD_OF = (
    5  # So many times any earlier rate of outliers needs no days to compare: a batch may come on one.
)
DESCRIBED_ROWS = 10_000  # Of the period, and as many from before it. A kind of 1% then has 100.
LEAST_REFERENCE = 500
MOST_LEAVES = 5  # A box of four conditions.
COVERED = 1 / 3  # A rule must hold this share of the far rows to stand for them.


@dataclass(frozen=True)
class Surge:
    first: int  # The numbers of the periods in which far rows are common.
    last: int
    rings: Integers  # For each pattern, the ring beyond which a row is far.
    before: float
    after: float
    pattern: int  # The position of the pattern with the most new far rows.
    early: bool = False


def find_surges(history: History, every: Every, fit_rate: float) -> list[Surge]:
    """`fit_rate` is the most that the fit's share of outliers could have been."""
    days = judged_days(history, every)
    if days_so_far(history, every):
        numbers = period_numbers(history.days, every)
        days = days.beside(history.take(numbers == numbers[-1]))
    if not len(days.first):
        return []
    numbers, size = period_numbers(days.days, every), days.counts.shape[1]
    periods, surges = days.grouped(numbers), []
    for rings in (_edges(periods), np.full(size, UNKNOWN)):
        series = day_series(numbers, days.rows, days.far[:, np.arange(size), rings].sum(1), every)
        far = periods.far[:, np.arange(size), rings]
        for move in find_moves(series, FALSE_ALARMS / 2):
            now, then = slice(move.start, move.until), slice(move.since, move.start)
            excess = far[now].sum(0) - far[then].sum(0) * periods.rows[now].sum() / periods.rows[then].sum()
            grown = move.after >= max(LEAST_FACTOR * move.before, move.before + LEAST_EXCESS)
            if grown and excess.sum() >= LEAST_ROWS and not is_seasonal(series, move, every):
                first, last = series.numbers[[move.start, move.until - 1]].tolist()
                surges.append(Surge(first, last, rings, move.before, move.after, excess.argmax(), move.early))
    surges += _unheard_of(periods, np.unique(numbers), fit_rate)
    distinct: list[Surge] = []
    for surge in surges:
        if not any(
            surge.first <= other.last and other.first <= surge.last
            for other in distinct
            if other.rings is not surge.rings
        ):
            distinct.append(surge)
    return distinct


def _edges(periods: History) -> Integers:
    """Each pattern has its own edge, so that a change of mix alone makes no more rows far."""
    before = periods.counts.cumsum(0) - periods.counts
    early = before <= EARLY * periods.counts.sum(0)
    far, rows = (periods.far * early[..., None]).sum(0), (periods.counts * early).sum(0)
    return np.minimum((far > EDGE * rows[:, None]).sum(1), UNKNOWN)  # type: ignore[no-any-return]


def _unheard_of(periods: History, numbers: Integers, fit_rate: float) -> list[Surge]:
    unknown = periods.far[:, :, UNKNOWN]
    counts = unknown.sum(1)
    rates = counts / periods.rows
    highest = np.maximum.accumulate(np.r_[fit_rate, rates[:-1]])
    usual = np.r_[fit_rate, counts.cumsum()[:-1] / periods.rows.cumsum()[:-1]]
    found = (rates >= np.maximum(UNHEARD_OF * highest, LEAST_EXCESS)) & (counts >= 2 * LEAST_ROWS)
    rings = np.full(unknown.shape[1], UNKNOWN)
    return [
        Surge(numbers[at], numbers[at], rings, float(usual[at]), float(rates[at]), unknown[at].argmax())
        for at in np.flatnonzero(found)
    ]


def describe(
    surges: Sequence[Surge], rows: Rows, run: History, gauge: Gauge, ids: Sequence[int]
) -> list[str | None]:
    """For each surge, a rule for its newcomers, if this run holds them and they are of one kind."""
    numbers = period_numbers(run.days, rows.every)
    spans = [span for surge in surges for span in ((surge.first, surge.last), (numbers[0], surge.first - 1))]
    if not any(((numbers >= first) & (numbers <= last)).any() for first, last in spans[::2]):
        return [None] * len(surges)
    samples = rows.samples(spans, DESCRIBED_ROWS, run, gauge.columns)
    return [_rule(samples[2 * at], samples[2 * at + 1], surge, gauge, ids) for at, surge in enumerate(surges)]


def _rule(
    now: pl.DataFrame, earlier: pl.DataFrame, surge: Surge, gauge: Gauge, ids: Sequence[int]
) -> str | None:
    from typica.rules.grow import grow_tree

    if now.is_empty():
        return None
    far = gauge.rings_passed(now) > surge.rings[np.searchsorted(ids, route(gauge.labelling.tree, now))]
    # Earlier rows hold no newcomers, so the rule may take in those that are not far as well.
    others = earlier.head(2 * len(now)) if len(earlier) >= LEAST_REFERENCE else now.filter(~far)
    if not far.any() or others.is_empty():
        return None
    table = pl.concat([now.filter(far), others], how="vertical_relaxed")
    labels = np.arange(len(table)) < far.sum()
    encoding = gauge.unclipped
    codes = [
        code.column for code in encoding.codes if code in encoding.categories or getattr(code, "order", ())
    ]
    tree = grow_tree(table, labels, categorical=codes, max_leaves=MOST_LEAVES, min_gain=0.05 * labels.mean())
    leaves = route(tree, table)
    held, size = np.bincount(leaves, labels), np.bincount(leaves)
    best = int((2 * held - size).argmax())
    if 2 * held[best] <= size[best] or held[best] < COVERED * far.sum():
        return None
    return rule_text(conditions(tree, describe_domains(table, codes))[best])


def new_alert(surge: Surge, rule: str | None, ids: Sequence[int], every: Every) -> Alert:
    start = period_start(surge.first, every)
    before, after = percents(surge.before, surge.after)
    change = f"took in a new kind of row {when(start, every)}" + (f": {rule}." if rule else ".")
    change += f" Rows far from their pattern went from {before} to {after} of all rows."
    return Alert(
        start,
        ids[surge.pattern],
        "new",
        surge.before,
        surge.after,
        False,
        start,
        change,
        "",
        rule,
        surge.early,
    )

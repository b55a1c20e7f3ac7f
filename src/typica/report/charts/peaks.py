"""The charts of density peaks: the decision graph, the spread of γ, and the search for the cut-off."""

from collections.abc import Callable, Sequence
from math import log10

import numpy as np

from typica.model.evidence import PeaksFigures
from typica.report.charts.axes import Axis, draw_frame, number_axis, round_values
from typica.report.charts.choice import HEIGHT, mark_choice
from typica.report.charts.drawing import HALF, Drawing
from typica.report.palette import ACCENT, FAINT, INK, MUTED, PAPER
from typica.report.words import figure

BINS = 40
SLOPE = 3  # A published centre lies between the lines of this slope and its inverse.
WIDE_RANGE = 200  # Values whose largest is this many times their median are drawn on a log scale.


def decision_chart(peaks: PeaksFigures) -> Drawing:
    drawing, is_published = Drawing(HALF, HEIGHT + 20), peaks.gamma_threshold is not None
    across, xs = _scaled(peaks.rho, "ρ, density", is_published)
    up, ys = _scaled(peaks.delta, "δ, distance to a denser row", is_published)
    frame = draw_frame(drawing, across, up, top=30)
    if is_published:
        (left, right), (low, high) = ((min(each), max(each)) for each in (xs, ys))
        for end in ((left + (right - left) / SLOPE, high), (right, low + (high - low) / SLOPE)):
            drawing.line([frame.at(left, low), frame.at(*end)], MUTED, dashed=True)
    drawing.dots(map(frame.at, xs, ys), MUTED, 4, 0.5)
    centres = [frame.at(xs[at], ys[at]) for at in peaks.centres] + [(frame.right - 86, 10)]
    for fill, size in ((PAPER, 12), (INK, 9)):
        drawing.dots(centres, fill, size)
    drawing.text(frame.right - 77, 10, "cluster centre", fill=MUTED)
    return drawing


def gamma_chart(peaks: PeaksFigures) -> Drawing:
    """Rows in each stretch of γ. Counts are on a square-root scale, or the few centres would not show."""
    drawing, threshold = Drawing(HALF, HEIGHT + 20), peaks.gamma_threshold
    across, values = _scaled(peaks.gamma, "γ, density times distance", False)
    place = _placing(peaks.gamma, False)
    if threshold is not None and place(threshold) > across.high:
        across = Axis(across.low, place(threshold), across.ticks, across.label)
    counts, edges = np.histogram(values, BINS, (across.low, across.high))
    tallest = int(counts.max())
    ticks = [(each**0.5, figure(each)) for each in round_values(0, tallest, 4, whole=True)]
    frame = draw_frame(drawing, across, Axis(0, tallest**0.5 * 1.05, ticks, "rows"), top=30)
    for count, start, end in zip(counts.tolist(), edges.tolist(), edges[1:].tolist(), strict=False):
        x, y = frame.at(start, count**0.5)
        drawing.box(x, y, max(frame.x(end) - x - 0.7, 0.5), frame.bottom - y, FAINT)
    if threshold is not None and peaks.gamma_mean is not None and peaks.gamma_deviation:
        marks = np.linspace(across.low, across.high, 8 * BINS)
        half = (edges[1] - edges[0]) / 2
        ends = [10**each if place is not float else each for each in (marks - half, marks + half)]
        expected = len(values) * np.diff([_normal_share(each, peaks) for each in ends], axis=0)[0]
        drawing.line(map(frame.at, marks, np.minimum(expected**0.5, frame.up.high)), ACCENT, 1.5)
    if threshold is not None:
        x = min(max(frame.x(place(threshold)), frame.left), frame.right)
        drawing.line([(x, frame.top), (x, frame.bottom)], INK, dashed=True)
        side = 1 if x < frame.right - 70 else -1
        drawing.text(
            x + 5 * side, frame.top + 8, "threshold", anchor="start" if side > 0 else "end", bold=True
        )
    centres = [(frame.x(values[at]), frame.bottom) for at in peaks.centres] + [(frame.right - 86, 10)]
    for fill, size in ((PAPER, 10), (INK, 7)):
        drawing.dots(centres, fill, size)
    drawing.text(frame.right - 77, 10, "cluster centre", fill=MUTED)
    return drawing


def cutoff_chart(peaks: PeaksFigures) -> Drawing:
    drawing, trials = Drawing(HALF, HEIGHT + 20), dict(sorted(peaks.cutoff_trials))
    margin = (max(trials) - min(trials)) * 0.06 or 1
    across = number_axis(min(trials) - margin, max(trials) + margin, "dc, the cut-off distance")
    frame = draw_frame(drawing, across, number_axis(0, max(trials.values()) * 1.1 or 1, "fitness", 5), top=30)
    points = [frame.at(*trial) for trial in trials.items()]
    drawing.line(points, ACCENT, 2)
    drawing.dots(points, ACCENT, 6)
    if peaks.cutoff is not None and peaks.cutoff in trials:
        mark_choice(drawing, frame, peaks.cutoff, trials[peaks.cutoff], f"{figure(peaks.cutoff)} chosen")
    return drawing


def _normal_share(values: np.ndarray, peaks: PeaksFigures) -> list[float]:
    from statistics import NormalDist

    return list(map(NormalDist(peaks.gamma_mean or 0, peaks.gamma_deviation or 1).cdf, values))


def _placing(values: Sequence[float], linear: bool) -> Callable[[float], float]:
    positive = [value for value in values if value > 0]
    if linear or not positive or max(positive) < WIDE_RANGE / 10 * float(np.median(positive)):
        return float
    least = max(min(positive), float(np.median(positive)) / WIDE_RANGE)
    return lambda value: log10(max(value, least))


def _scaled(values: Sequence[float], label: str, linear: bool) -> tuple[Axis, list[float]]:
    place = _placing(values, linear)
    placed = list(map(place, values))
    margin = (max(placed) - min(placed)) * 0.04 or 0.5
    low, high = min(placed) - margin, max(placed) + margin
    if place is float:
        return number_axis(low, high, label, 5), placed
    ticks = [(power, figure(10.0**power)) for power in round_values(low, high, 6, whole=True)]
    return Axis(low, high, ticks, f"{label} (log)"), placed

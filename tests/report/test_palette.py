"""The colours stay apart for colour-blind readers, and carry their text."""

from itertools import combinations

import numpy as np
import pytest

from typica.report.palette import COLOURS, INK, MUTED, PAPER, colours_of, heat, ink_on

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
SIGHT = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def linear(colour):
    parts = np.array(list(bytes.fromhex(colour[1:]))) / 255
    return np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)


def lab(colour, sight):
    ratios = XYZ @ (np.array(SIGHT[sight]) @ linear(colour)).clip(0, 1) / XYZ.sum(1)
    x, y, z = np.where(ratios > 0.008856, np.cbrt(ratios), 7.787 * ratios + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def contrast(first, second):
    dark, light = sorted(XYZ[1] @ linear(each) + 0.05 for each in (first, second))
    return light / dark


@pytest.mark.parametrize("sight", SIGHT)
def test_any_two_colours_differ_plainly(sight):
    # A difference of about 2 is just noticeable.
    for first, second in [*combinations(COLOURS, 2), (heat(-0.5), heat(0.5))]:
        assert np.linalg.norm(lab(first, sight) - lab(second, sight)) > 15, (first, second)


def test_text_has_the_contrast_that_wcag_asks():
    pairs = [(fill, ink_on(fill)) for fill in COLOURS] + [(heat(-1), INK), (heat(1), INK), (PAPER, MUTED)]
    assert min(contrast(*pair) for pair in pairs) >= 4.5


def test_a_pattern_keeps_its_colour_after_a_refit_and_shares_it_with_none():
    before, after = colours_of([1, 2, 3, 4]), colours_of([2, 4, 11, 13, 20])
    assert (after[2], after[4]) == (before[2], before[4])
    assert len(set(after.values())) == 5

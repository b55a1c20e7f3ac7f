import datetime as dt

import numpy as np
import polars as pl
import pytest

from typica.errors import TypicaError
from typica.rules.influence import influence


def naive_indices(cells, labels):
    per_value = []
    for value in np.unique(cells):
        own = labels[cells == value]
        lifts = np.array([np.mean(own == j) - np.mean(labels == j) for j in np.unique(labels)])
        counts = np.array([np.sum(own == j) for j in np.unique(labels)])
        per_value.append([np.sqrt(np.mean(lifts**2)), np.sqrt(np.mean((counts * lifts) ** 2))])
    return np.sqrt(np.mean(np.square(per_value), axis=0))


def test_the_worked_example():
    table = pl.DataFrame({"a": ["yes"] * 20 + ["no"] * 80})
    labels = [0] * 8 + [1] * 12 + [0] * 2 + [1] * 78
    assert influence(table, labels).row(0) == (
        "a",
        pytest.approx(0.2187, abs=5e-5),
        pytest.approx(3.6389, abs=5e-5),
    )
    assert influence(table, labels, per_value=True).select(
        pl.exclude(pl.Float64), pl.col(pl.Float64).round(4)
    ).rows() == [
        ("a", "no", 80, 0.075, 4.1379),
        ("a", "yes", 20, 0.3, 3.0594),
    ]


@pytest.mark.parametrize("levels", [1, 3, 40, 5000])
def test_the_indices_match_a_naive_count(levels):
    random = np.random.default_rng(levels)
    cells, labels = random.integers(levels, size=600), random.choice([-1, 3, 4, 9, 10, 11, 50], 600)
    table = pl.DataFrame({"code": cells, "text": cells.astype(str)})
    for row in influence(table, labels, categorical=["code"]).rows():
        assert row[1:] == pytest.approx(naive_indices(cells, labels), abs=1e-9)


def test_numbers_are_cut_at_their_deciles_and_blanks_are_a_value():
    x = np.random.default_rng(0).permutation(1000)
    labels = np.where(x < 230, "low", "high")
    assert influence(pl.DataFrame({"x": x}), labels).row(0)[1:] == pytest.approx(
        naive_indices(x // 100, labels)
    )
    table = pl.DataFrame({"x": pl.Series([*x, np.nan, None], dtype=pl.Float32, strict=False)})
    values = influence(table, [*labels, "low", "low"], per_value=True).select("value", "count").rows()
    assert values[:3] == [(None, 2), ("under 100", 100), ("100 to under 200", 100)]
    assert values[-1] == ("900 or more", 100)


def test_dates_booleans_categories_and_empty_columns_are_measured():
    columns = {"day": [dt.date(2024, 1, 1), dt.date(2024, 5, 1)], "flag": [True, False], "none": [None, None]}
    table = pl.DataFrame(columns | {"kind": pl.Series(["a", "b"], dtype=pl.Categorical)})
    assert influence(table, [0, 1])["discernibility"].to_list() == [0.5, 0.5, 0, 0.5]


@pytest.mark.parametrize(
    ("labels", "message"), [([0], "2 rows but the labels"), ([0, None], "blank"), ([0.0, np.nan], "blank")]
)
def test_bad_labels_are_named(labels, message):
    with pytest.raises(TypicaError, match=message):
        influence(pl.DataFrame({"x": [1, 2]}), labels)

from datetime import date

import polars as pl
import pytest
from dated_rows import CENTRES, monthly_rows

import typica

PLACES = pl.DataFrame(CENTRES.astype(float), ["spend", "visits"], orient="row")


def fit(mix, seed=0, **options):
    return typica.find(monthly_rows([mix], 1500, seed), **{"k": sum(map(bool, mix))} | options)


def ids(result):
    """The pattern at the centre of each kind."""
    return result.model.apply(PLACES)["pattern"].to_list()


def changes(result):
    return {
        (change.kind, change.old, change.new) for change in result.lineage.changes if change.kind != "kept"
    }


@pytest.fixture(scope="module")
def first():
    return fit([4, 3, 2]).rename({1: "Core"})


def test_survivors_keep_ids_and_names_whatever_their_size(first):
    later = fit([2, 3, 4], 1, previous=first)
    assert ids(later)[:3] == ids(first)[:3] == [1, 2, 3]
    assert [pattern.name for pattern in later.patterns] == [pattern.name for pattern in first.patterns]
    assert not changes(later)
    assert later.rows.equals(later.model.apply(later.rows.select("day", "spend", "visits")))


def test_a_new_kind_appears_though_an_old_rule_covers_it(first):
    later = fit([4, 3, 2, 0, 5], 1, previous=first)
    assert changes(later) == {("appeared", (), (4,))}
    assert ids(later)[:3] == [1, 2, 3]


def test_a_vanished_id_is_never_used_again(first, tmp_path):
    second = fit([4, 3, 0], 1, previous=first)
    assert changes(second) == {("vanished", (3,), ())}
    second.save(tmp_path)
    assert typica.load(tmp_path).lineage == second.lineage
    third = fit([4, 3, 2], 2, previous=tmp_path / "patterns.json")
    assert [pattern.id for pattern in third.patterns] == [1, 2, 4]
    assert set(third.rows["pattern"]) == {1, 2, 4}


def test_splits_and_merges():
    four = fit([1, 1, 1, 1])
    two = fit([1, 1, 1, 1], 1, k=2, previous=four)
    assert sorted((kind, len(old), new) for kind, old, new in changes(two)) == [
        ("merged", 2, (5,)),
        ("merged", 2, (6,)),
    ]
    again = fit([1, 1, 1, 1], 2, previous=two)
    assert sorted((kind, old, len(new)) for kind, old, new in changes(again)) == [
        ("split", (5,), 2),
        ("split", (6,), 2),
    ]


def test_an_earlier_model_of_other_columns_is_refused(first):
    with pytest.raises(typica.TypicaError, match='needs the column "visits"'):
        typica.find(monthly_rows([[1, 1]]).drop("visits"), previous=first)


def test_a_given_name_outlasts_a_rerun_into_its_folder(first, tmp_path):
    first.save(tmp_path)
    fit([2, 3, 4], 1).save(tmp_path)
    assert typica.load(tmp_path).apply(PLACES)["pattern_name"][0] == "Core"
    assert "Core" in pl.read_parquet(tmp_path / "rows.parquet")["pattern_name"]
    fit([0, 3, 4], 1).save(tmp_path)
    assert "Core" in [pattern.name for pattern in typica.load(tmp_path / "earlier-1").patterns]


def test_refitting_each_period_follows_the_survivors():
    rows = monthly_rows([[4, 3, 2]] * 2 + [[4, 3, 2, 0, 2]] * 2 + [[4, 3, 0, 0, 2]] * 2)
    tracking = typica.find(rows.head(600)).model.track(rows, time="day", every="month", refit=True)
    turnover = [(a.kind, a.pattern, a.period) for a in tracking.alerts if a.kind in ("appeared", "vanished")]
    assert turnover == [("appeared", 4, date(2021, 3, 1)), ("vanished", 3, date(2021, 5, 1))]
    assert len(tracking.lineages) == 6
    assert tracking.shares.group_by("period").agg(pl.col("count").sum())["count"].to_list() == [600] * 6

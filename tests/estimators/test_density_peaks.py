import numpy as np
import polars as pl
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

from typica import DensityPeaks
from typica.errors import TypicaError

FORMS = pytest.mark.parametrize("centres", ["auto", "residual"])


def customers(seed, rows=300):
    rng = np.random.default_rng(seed)
    group = rng.integers(3, size=rows)
    table = pl.DataFrame({name: rng.normal(size=rows) + 8 * (group == at) for at, name in enumerate("xyz")})
    return table.with_columns(plan=np.array(["basic", "plus", "pro"])[group], paid=group > 0), group


@FORMS
def test_it_is_a_scikit_learn_estimator(centres):
    check_estimator(DensityPeaks(centres=centres), on_skip=None)
    check_dataframe_column_names_consistency("DensityPeaks", DensityPeaks(centres=centres))


@FORMS
@pytest.mark.parametrize("convert", [lambda table: table, pl.DataFrame.to_pandas, pl.DataFrame.to_arrow])
def test_it_clusters_a_mixed_frame_and_labels_new_rows(centres, convert):
    (table, truth), (new, new_truth) = customers(0), customers(1)
    fitted = DensityPeaks(centres=centres).fit(convert(table))
    np.testing.assert_array_equal(fitted.predict(convert(table)), fitted.labels_)
    assert adjusted_rand_score([*truth, *new_truth], [*fitted.labels_, *fitted.predict(convert(new))]) == 1
    assert fitted.feature_names_in_.tolist() == table.columns


@FORMS
def test_blanks_and_unseen_levels_are_labelled(centres):
    table, _ = customers(0)
    table[0, "x"], table[1, "plan"] = None, None
    fitted = DensityPeaks(centres=centres).fit(table)
    np.testing.assert_array_equal(fitted.predict(table.with_columns(plan=pl.lit("trial"))), fitted.labels_)


def test_a_frame_of_numbers_is_taken_as_its_array():
    table = customers(0)[0].select("x", "y", pl.col("z") * 3)
    np.testing.assert_array_equal(DensityPeaks().fit(table).rho_, DensityPeaks().fit(table.to_numpy()).rho_)


def test_too_few_distinct_rows_give_a_warning():
    with pytest.warns(ConvergenceWarning, match="3 clusters, not 5"):
        assert DensityPeaks(5).fit(np.repeat(np.eye(3), 10, axis=0)).n_clusters_ == 3


@pytest.mark.parametrize(
    "parameters", [{"n_clusters": 0}, {"n_clusters": 2.5}, {"n_clusters": 9}, {"centres": "x"}]
)
def test_a_bad_parameter_is_named(parameters):
    with pytest.raises(TypicaError, match=next(iter(parameters))):
        DensityPeaks(**parameters).fit(np.eye(4))


def test_a_bad_column_is_named():
    table, _ = customers(0)
    with pytest.raises(TypicaError, match='"y" holds an infinite'):
        DensityPeaks().fit(table.with_columns(y=np.inf))
    with pytest.raises(TypicaError, match='"y" held numbers'):
        DensityPeaks().fit(table).predict(table.with_columns(y=pl.lit("a")))


def test_huge_numbers_beside_categories_still_count():
    table, truth = customers(0)
    table = table.select(pl.col("x", "y", "z") * 1e160, plan=pl.lit("basic"))
    assert adjusted_rand_score(truth, DensityPeaks().fit_predict(table)) == 1


@pytest.mark.parametrize("columns", [["x", "y", "z"], ["x", "y", "z", "plan"]])
def test_blanks_form_no_cluster_of_their_own(columns):
    table, truth = customers(0, 900)
    table = table.select(columns).with_columns(x=pl.when(pl.int_range(900) % 10 > 0).then("x"))
    fitted = DensityPeaks().fit(table)
    assert adjusted_rand_score(truth, fitted.labels_) == 1
    np.testing.assert_array_equal(fitted.predict(table), fitted.labels_)
    np.testing.assert_array_equal(DensityPeaks().fit(table.reverse()).rho_[::-1], fitted.rho_)

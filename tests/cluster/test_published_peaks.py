import tracemalloc

import numpy as np
import pytest

from typica.cluster.peaks import fit_published_peaks
from typica.errors import TypicaError


def naive_distances(numbers, codes, euclidean):
    differences = np.abs(numbers[:, None] - numbers)
    numeric = (
        np.sqrt((differences**2).sum(2)) if euclidean else (differences / np.ptp(numbers, axis=0)).sum(2)
    )
    return numeric + (codes[:, None] != codes).sum(2)


def naive_clusters(matrix, values, cutoff):
    rows = len(matrix)
    rho = (matrix < cutoff).sum(1) - 1.0
    order = sorted(range(rows), key=lambda row: (-rho[row], *values[row]))
    delta, parent = np.zeros(rows), {}
    for rank, row in enumerate(order[1:], 1):
        parent[row] = min(order[:rank], key=lambda other: matrix[row, other])
        delta[row] = matrix[row, parent[row]]
    delta[order[0]] = delta.max()
    gamma = rho * delta
    ordinary = gamma[gamma <= 2 * gamma.mean()]
    threshold = ordinary.mean() + 5 * ordinary.std()
    high, far = ((each - each.min()) / np.ptp(each) for each in (rho, delta))
    owner = np.arange(rows)
    for row in order[1:]:
        if not (gamma[row] > threshold and 1 / 3 < high[row] / far[row] < 3):
            owner[row] = owner[parent[row]]
    centres = np.unique(owner)
    within = np.mean([matrix[centre, owner == centre].mean() for centre in centres])
    between = matrix[np.ix_(centres, centres)].sum() / max(len(centres) * (len(centres) - 1), 1)
    return {"fitness": between / within, "owner": owner, "rho": rho, "delta": delta, "threshold": threshold}


def naive_peaks(matrix, values):
    apart = matrix[np.triu_indices(len(matrix), 1)]

    def at(percent):
        return naive_clusters(matrix, values, apart.min() + np.ptp(apart) * percent / 100)

    percent = 10
    for step in (3, 2.5, 2, 1.5, 1, 0.5):
        around = [p for p in (percent, percent - step, percent + step) if 1 <= p <= 20]
        percent = max(around, key=lambda p: at(p)["fitness"])
    return percent, at(percent)


def mixed_table(seed, numeric, categorical, rows=120):
    rng = np.random.default_rng(seed)
    group = rng.integers(3, size=(rows, 1))
    codes = np.where(rng.random((rows, categorical)) < 0.85, group, rng.integers(3, size=(rows, categorical)))
    return rng.normal(size=(rows, numeric)) + 5 * group, codes


@pytest.mark.parametrize(("numeric", "categorical"), [(2, 0), (3, 1), (1, 3), (2, 5), (0, 12)])
@pytest.mark.parametrize("seed", range(3))
def test_it_matches_the_method_written_out_on_a_full_matrix(seed, numeric, categorical):
    numbers, codes = mixed_table(seed, numeric, categorical)
    matrix = naive_distances(numbers, codes, numeric > categorical)
    percent, expected = naive_peaks(matrix, np.c_[numbers, codes])
    peaks = fit_published_peaks(numbers, codes)
    np.testing.assert_array_equal(peaks.rho, expected["rho"])
    np.testing.assert_allclose(peaks.delta, expected["delta"])
    np.testing.assert_array_equal(peaks.centres[peaks.labels], expected["owner"])
    assert peaks.gamma_threshold == pytest.approx(expected["threshold"])
    chosen = next(trial for trial in peaks.trace if trial.percent == percent)
    assert (chosen.cutoff, chosen.fitness) == (peaks.cutoff, pytest.approx(expected["fitness"]))


def test_with_as_many_numbers_as_categories_the_more_varied_kind_decides():
    spread = np.linspace(0, 1, 100)[:, None]
    assert fit_published_peaks(spread, spread > 0.95).distance.euclidean
    assert not fit_published_peaks(spread, np.arange(100)[:, None] % 5).distance.euclidean


def test_row_order_does_not_matter_among_ties():
    numbers, codes = mixed_table(0, 2, 1)
    order = np.random.default_rng(1).permutation(len(codes))
    first, second = (fit_published_peaks(numbers.round()[rows], codes[rows]) for rows in (slice(None), order))
    np.testing.assert_array_equal(first.labels[order], second.labels)


def test_a_new_row_finds_its_nearest_under_the_mixed_distance():
    numbers, codes = mixed_table(0, 2, 5)
    distance = fit_published_peaks(numbers, codes).distance
    index, apart = distance.nearest(numbers[:80], codes[:80], numbers[80:], codes[80:])
    matrix = naive_distances(numbers, codes, False)[80:, :80]
    np.testing.assert_array_equal(index, matrix.argmin(1))
    np.testing.assert_allclose(apart, matrix.min(1))


@pytest.mark.parametrize("count", [1, 2, 7])
def test_a_given_number_of_clusters_takes_the_largest_gammas(count):
    peaks = fit_published_peaks(*mixed_table(0, 2, 0), n_clusters=count)
    assert set(peaks.centres) == set(np.argsort(-peaks.gamma)[:count])


@pytest.mark.parametrize("rows", [1, 2, 30])
def test_equal_rows_are_one_cluster(rows):
    assert fit_published_peaks(np.ones((rows, 2))).k == 1


def test_a_huge_value_is_refused_with_its_column():
    with pytest.raises(TypicaError, match="column 1"):
        fit_published_peaks([[0, 1e200], [1, 0]])


def test_no_matrix_is_stored():
    numbers, codes = mixed_table(0, 2, 1, rows=5000)
    fit_published_peaks(numbers[:50], codes[:50])
    tracemalloc.start()
    fit_published_peaks(numbers, codes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5000**2 / 4

import kmeans_oracle as oracle
import numpy as np
import pytest

from typica.cluster.kmeans import lloyd
from typica.errors import TypicaError
from typica.threads import use_threads


@pytest.mark.parametrize("seed", range(12))
def test_skipping_rows_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    n, d, k = rng.integers([100, 1, 1], [6000, 20, 24])
    points = (rng.normal(size=(n, d)) + 3 * rng.integers(3, size=(n, 1))).astype(["f4", "f8"][seed % 2])
    weights = rng.integers(4, size=n) + (np.arange(n) < k) if seed % 3 == 0 else None
    fit = lloyd(points, points[:k], weights=weights, max_iter=15, tol=0)
    centres, labels = oracle.lloyd(points, points[:k], 15, np.ones(n) if weights is None else weights)
    assert np.array_equal(fit.labels, labels)
    assert np.allclose(fit.centres, centres, rtol=0, atol=1000 * np.finfo(points.dtype).eps)
    assert np.array_equal(fit.counts, np.bincount(labels))
    squares = oracle.nearest(points, fit.centres)[1]
    assert fit.cost == pytest.approx((squares * (1 if weights is None else weights)).sum(), rel=1e-12)


def test_many_blocks_give_the_same_bits_on_any_number_of_threads():
    points = np.random.default_rng(0).normal(size=(30_011, 6))
    fits = []
    for threads in (1, 2, 7):
        with use_threads(threads):
            fits.append(lloyd(points, points[:20], max_iter=25, tol=0))
    assert len({(fit.centres.tobytes(), fit.labels.tobytes(), fit.cost) for fit in fits}) == 1
    assert np.array_equal(fits[0].labels, oracle.nearest(points, fits[0].centres)[0])


def test_an_empty_cluster_takes_the_farthest_row():
    fit = lloyd(np.array([[0.0], [1], [2], [50]]), [[1.0], [-1000]])
    assert fit.centres.ravel().tolist() == [1, 50]


def test_a_centre_that_no_row_needs_keeps_its_place():
    fit = lloyd(np.array([[0.0], [0], [4]]), [[0.0], [9], [4]])
    assert (fit.centres.ravel().tolist(), fit.counts.tolist(), fit.cost) == ([0, 9, 4], [2, 0, 1], 0)


def test_light_rows_keep_their_mean_when_a_heavy_one_leaves():
    # The rows at -10 and 10 start in the middle cluster, and outweigh the rest of it past float64's digits.
    points = np.array([[-11.0], [-10], [0], [1], [10], [11]])
    fit = lloyd(points, [[-21.0], [0], [21]], weights=np.array([1, 1, 1e-20, 3e-20, 1, 1]), tol=0)
    assert fit.centres.ravel() == pytest.approx([-10.5, 0.75, 10.5])


def test_a_large_offset_costs_float64_no_digits():
    points = np.random.default_rng(0).normal(size=(20_000, 2)).round(2) + 2.0**40
    mean = (points - 2.0**40).mean(0) + 2.0**40
    assert np.array_equal(lloyd(points, points[:1]).centres[0], mean)


@pytest.mark.parametrize("centres", [[[0, np.nan]], [[0, 0, 0]], np.empty((0, 2))])
def test_unusable_centres_are_refused(centres):
    with pytest.raises(TypicaError, match="initial centres"):
        lloyd(np.eye(2), centres)

import numpy as np
import pytest

from typica.cluster import neighbours
from typica.cluster.neighbours import nearest_neighbours
from typica.errors import TypicaError
from typica.threads import use_threads


def all_distances(queries, points):
    return np.sqrt(np.square(queries[:, None].astype(float) - points).sum(axis=2))


@pytest.mark.parametrize("seed", range(30))
def test_it_finds_what_a_full_search_finds(seed):
    rng = np.random.default_rng(seed)
    rows, columns, count = (
        rng.choice([2, 63, 64, 65, 300, 700]),
        rng.choice([1, 2, 3, 9, 40]),
        rng.integers(1, 70),
    )
    points, queries = (rng.normal(size=(size, columns)).round(seed % 3 * 3) for size in (rows, 50))
    for asked in (None, queries):
        indices, distances = nearest_neighbours(points, count, asked)
        matrix = all_distances(points if asked is None else asked, points)
        if asked is None:
            np.fill_diagonal(matrix, np.inf)
        expected = np.sort(matrix, axis=1)[:, : min(count, rows - (asked is None))]
        np.testing.assert_allclose(distances, expected, atol=1e-5)
        np.testing.assert_allclose(np.take_along_axis(matrix, indices, 1), expected, atol=1e-5)
        assert (np.diff(np.sort(indices, axis=1)) > 0).all()


@pytest.mark.parametrize(("scale", "shift"), [(1, 1e12), (1e160, 0), (1e-160, 0)])
def test_neither_offset_nor_unit_changes_the_neighbours(scale, shift):
    points = np.random.default_rng(0).integers(0, 5000, (300, 3)).astype(float)
    _, expected = nearest_neighbours(points, 5)
    np.testing.assert_allclose(nearest_neighbours(points * scale + shift, 5)[1] / scale, expected, rtol=1e-4)


def test_a_pile_of_equal_rows_has_neighbours_at_no_distance():
    indices, distances = nearest_neighbours(np.ones((20_000, 2), np.float32), 3)
    assert not distances.any()
    assert (indices != np.arange(20_000)[:, None]).all()


def test_a_query_at_infinity_still_gets_a_row():
    indices, _ = nearest_neighbours(np.eye(3), 2, np.array([[np.inf, 0, 1e300]]))
    assert set(indices[0]) <= {0, 1, 2}


def test_a_blank_is_refused_with_its_column():
    with pytest.raises(TypicaError, match="column 1"):
        nearest_neighbours(np.array([[0, 1], [1, np.nan]]), 1)
    with pytest.raises(TypicaError, match="column 1"):
        nearest_neighbours(np.eye(2), 1, np.array([[0, np.nan]]))


def test_the_input_is_unchanged_and_threads_do_not_matter():
    points = np.asfortranarray(np.random.default_rng(0).normal(size=(3000, 4)).round(1), np.float32)
    points.flags.writeable = False
    with use_threads(1):
        serial = nearest_neighbours(points, 8)
    with use_threads(4):
        np.testing.assert_array_equal(nearest_neighbours(points, 8), serial)


def test_a_wide_table_is_searched_well_within_its_budget(monkeypatch):
    monkeypatch.setattr(neighbours, "SCANNED_ROWS", 512)
    rng = np.random.default_rng(0)
    points = rng.normal(size=(4000, 5)) @ rng.normal(size=(5, 40)) + rng.normal(0, 0.3, (4000, 40))
    _, distances = nearest_neighbours(points, 10)
    tenth = np.sort(all_distances(points[:100], points), axis=1)[:, 10:11]
    assert (distances[:100] <= tenth * 1.0001).mean() > 0.95

"""Charts from Python: of results, models, trackings and estimators, as SVG and PNG."""

import io
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from PIL import Image, ImageColor

import typica
from typica.report.palette import COLOURS


def texts(chart):
    root = ElementTree.fromstring(chart.svg)
    return [each.text for each in root.iter("{http://www.w3.org/2000/svg}text")]


@pytest.fixture(scope="module")
def blobs():
    rng = np.random.default_rng(0)
    return np.repeat([[0, 0], [9, 0], [0, 9], [9, 9]], 60, axis=0) + rng.normal(size=(240, 2))


@pytest.mark.parametrize("name", ["tree", "heatmap", "map", "shares", "lineage"])
def test_a_png_shows_every_pattern_in_its_colour(result, name, tmp_path):
    chart = result.chart(name)
    image = Image.open(chart.save(tmp_path / "chart.png")).convert("RGB")
    assert image.width == 2 * int(ElementTree.fromstring(chart.svg).get("width"))
    drawn = {colour for count, colour in image.getcolors(1 << 20) if count > 400}
    assert {ImageColor.getrgb(COLOURS[pattern.id - 1]) for pattern in result.patterns} <= drawn


def test_a_png_has_its_lettering(result):
    title = Image.open(io.BytesIO(result.chart("elbow").png(1))).convert("L").crop((0, 0, 400, 36))
    assert (np.array(title) < 100).sum() > 200


def test_the_saved_svg_is_the_one_that_jupyter_shows(result, tmp_path):
    chart = typica.chart(result, "elbow")
    assert chart.save(tmp_path / "elbow.SVG").read_text("utf-8") == chart._repr_svg_()
    assert "3 chosen" in texts(chart)


def test_a_tracking_and_a_lineage_draw_themselves(result):
    assert typica.chart(result.tracking) == result.chart("shares")
    assert typica.chart(result.lineage) == result.chart("lineage")


def test_distributions_give_the_true_shares(result):
    pattern = result.patterns[0]
    own = result.rows.filter(pl.col("pattern") == pattern.id)["channel"].value_counts(normalize=True)
    shown = texts(result.chart("distributions", pattern=pattern.id))
    assert f"{own['proportion'].max():.0%}" in shown
    assert f"{(result.rows['channel'] == 'phone').mean():.0%}" in shown


def test_published_density_peaks_has_its_three_charts(blobs):
    result = typica.find(pl.DataFrame(blobs, ["x", "y"]), method="peaks", centres="residual")
    assert "cluster centre" in texts(result.chart("decision"))
    assert "threshold" in texts(result.chart("gamma"))
    assert f"{result.evidence.peaks.cutoff:.3g} chosen" in texts(result.chart("cutoff"))
    assert all(f'data-chart="{name}"' in result.html() for name in ("decision", "gamma", "cutoff"))


def test_kmeans_has_its_elbow_and_a_rule_tree_its_tree(blobs):
    kmeans = typica.KMeans(random_state=0).fit(blobs)
    assert "4 chosen" in texts(typica.chart(kmeans))
    tree = typica.RuleTree().fit(blobs, kmeans.labels_)
    shown = texts(typica.chart(tree))
    assert all(condition.text in shown for pattern in tree.patterns_ for condition in pattern.conditions)


def test_density_peaks_has_its_decision_graph(blobs):
    peaks = typica.DensityPeaks().fit(blobs)
    assert "ρ, density" in " ".join(texts(typica.chart(peaks)))
    assert "rows" in texts(typica.chart(peaks, "gamma"))


def test_the_tree_words_dates_and_blanks_as_the_rules_do(make_shoppers):
    table = make_shoppers().select("day", spend=pl.when(pl.row_index() % 9 > 0).then("spend"))
    labels = table.select(2 * (pl.col("day").dt.month() > 6) + (pl.col("spend") > 100).fill_null(True))
    tree = typica.RuleTree().fit(table, labels.to_series())
    tests = {condition.text for pattern in tree.patterns_ for condition in pattern.conditions}
    assert any("2024-" in test for test in tests)
    assert any("or blank" in test for test in tests)
    assert tests <= set(texts(typica.chart(tree)))


def test_control_characters_leave_the_svg_well_formed(make_shoppers):
    result = typica.find(make_shoppers().rename({"age": "a\x00\x1b<&\u202e"}), k=3)
    assert "a\ufffd\ufffd<&\ufffd" in texts(result.chart("heatmap"))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda result: result.chart("elbo"), 'did you mean "elbow"'),
        (lambda result: result.chart("decision"), "--method peaks"),
        (lambda result: result.chart("distributions"), "needs pattern="),
        (lambda result: result.chart("tree", pattern=1), "only .distributions. takes"),
        (lambda result: result.model.chart("map"), "report.html"),
        (lambda result: result.chart("tree").save("tree.jpg"), ".svg or .png"),
        (lambda result: result.chart("tree").png(0), "scale cannot be"),
        (lambda result: typica.chart(typica.KMeans()), "after its fit"),
    ],
)
def test_a_wrong_call_says_what_to_do(result, call, message):
    with pytest.raises(typica.TypicaError, match=message):
        call(result)

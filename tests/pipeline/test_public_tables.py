import duckdb
import pytest

import typica


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["business", "labelled", "large", "time", "awkward"])
def test_python_a_saved_model_and_sql_agree_on_every_row(folder, shared_data, tmp_path):
    paths = sorted((shared_data / folder).iterdir())
    assert paths
    for path in paths:
        result, typed = typica.find(path), typica.read(path)
        assert result.rows.select(typed.columns).equals(typed), path.name
        assert min(pattern.share for pattern in result.patterns) > 0, path.name
        tested = {condition.column for pattern in result.patterns for condition in pattern.conditions}
        assert {result.columns[name].role for name in tested} <= {"number", "category"}, path.name

        result.save(tmp_path / path.stem)
        model = typica.load(tmp_path / path.stem)
        assert model.apply(path).equals(result.rows), path.name
        in_sql = duckdb.sql(model.sql(table="typed", dialect="duckdb")).pl()["pattern"]
        assert (in_sql == result.rows["pattern"]).all(), path.name

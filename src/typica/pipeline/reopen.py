"""Opening labelled rows that an earlier run saved."""

from pathlib import Path

import polars as pl

from typica.engines.engine import Engine
from typica.errors import TypicaError
from typica.model.learnt import Learnt
from typica.options import Options
from typica.pipeline.source import open_rows
from typica.tables.cleaning import Cleaning
from typica.tables.marks import label_names

_LABEL_TYPES = {
    "cluster": pl.Int32,
    "pattern": pl.Int32,
    "pattern_name": pl.String,
    "outlier": pl.Boolean,
    "review": pl.String,
}


def reopen_rows(learnt: Learnt, path: Path) -> Engine:
    """The saved rows, with the five labels as their last columns."""
    names = label_names(learnt.columns)
    # The cells were cleaned before they were saved, so only their kind is needed.
    like = {name: Cleaning(each.kind) for name, each in learnt.cleaning.items() if not learnt.rollup}
    opened = open_rows(path, Options(), like | {names["pattern_name"]: Cleaning("text")})
    engine = opened.engine
    # Spark's parts are read as a collection, which would add each row's file.
    added = [name for name in [opened.source_column] if name and name not in learnt.columns]
    if not set(names.values()) <= set(engine.columns):
        raise TypicaError(f"{path} lacks the labels that Typica wrote; run `typica find` again")
    labels = [pl.col(own).cast(_LABEL_TYPES[name], strict=False) for name, own in names.items()]
    return engine.map(lambda block: block.select(pl.exclude(*names.values(), *added), *labels))

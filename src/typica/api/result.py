"""What `find` returns."""

import os
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import polars as pl

from typica.api.model import Findings, Model
from typica.model.learnt import renamed
from typica.outputs.folder import save_folder
from typica.pipeline.find import Found
from typica.pipeline.labels import labels_of, with_names
from typica.tables.marks import unmarked


class Result(Findings):
    def __init__(self, found: Found) -> None:
        self.found = found
        self.learnt = found.learnt

    @property
    def model(self) -> Model:
        return Model(self.learnt)

    @property
    def notices(self) -> list[str]:
        return list(self.found.notices)

    @cached_property
    def rows(self) -> pl.DataFrame:
        """Every input row in order, plus cluster, pattern, pattern_name, outlier and review."""
        return unmarked(pl.concat(self.found.labelled.blocks()))

    @property
    def misfits(self) -> pl.DataFrame:
        """The rows whose pattern stands for another cluster than their own."""
        stands_for = pl.col("pattern").replace_strict({each.id: each.cluster for each in self.patterns})
        return pl.concat(
            unmarked(block).filter(labels_of(block).select(stands_for != pl.col("cluster")).to_series())
            for block in self.found.labelled.blocks()
        )

    def rename(self, names: dict[int, str]) -> "Result":
        """Give patterns your own names, by id."""
        self.learnt = learnt = renamed(self.learnt, names)
        labelled = self.found.labelled.map(lambda block: with_names(block, learnt.names))
        self.found = replace(self.found, learnt=learnt, labelled=labelled)
        vars(self).pop("rows", None)
        return self

    def save(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Write the model, its SQL, the report and the rows, whole or not at all, and return their paths.

        Files that Typica did not write, or that were edited since, are replaced only with `overwrite`.
        """
        return save_folder(self.found, Path(folder), overwrite)

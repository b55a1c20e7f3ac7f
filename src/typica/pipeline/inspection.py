"""What `find` would read and decide, short of clustering."""

import operator
from collections import Counter
from dataclasses import dataclass
from typing import Any

import polars as pl

from typica import progress
from typica.options import Options
from typica.pipeline.screening import give_roles
from typica.pipeline.source import open_for_fit
from typica.prepare import review
from typica.prepare.columns import used_columns
from typica.prepare.outliers import fit_fences
from typica.prepare.roles import Column
from typica.tables.marks import ROW, unmarked

LISTED_ROWS = 1000


@dataclass(frozen=True)
class Inspection:
    source: str
    format: str
    details: tuple[str, ...]
    rows: int
    key: str | None
    types: dict[str, str]
    columns: dict[str, Column]
    blanks: dict[str, int]
    for_review: dict[str, int]  # Rows with each reason.
    review: pl.DataFrame  # The first of those rows: row (from 1) and review.
    notices: tuple[str, ...]


def inspect(source: Any, options: Options) -> Inspection:
    with progress.collecting_notices() as notices:
        opened = open_for_fit(source, options)
        engine, sample, columns, key = give_roles(opened)
    expected = review.expectations(sample.rows, used_columns(columns), {})
    fences = fit_fences(sample.rows, used_columns(columns, "number"), opened.options)

    def examine(block: pl.DataFrame) -> list[tuple[Counter[str], Counter[str], pl.DataFrame]]:
        findings = [
            *review.faults(block, expected),
            *review.beyond_fences(block, fences),
            *review.decided(block),
        ]
        texts = review.review_texts(findings, len(block))
        listed = pl.DataFrame({"row": block[ROW].cast(pl.Int64) + 1, "review": texts}).drop_nulls()
        blanks = Counter(unmarked(block).null_count().row(0, named=True))
        return [(blanks, review.count_reasons(texts), listed.head(LISTED_ROWS))]

    blanks, reasons, listed = zip(*engine.reduce(examine, operator.add), strict=True)
    return Inspection(
        source=opened.table.name,
        format=opened.table.format,
        details=tuple(opened.table.details),
        rows=sample.total,
        key=key,
        types={name: _type_name(sample.rows.schema[name]) for name in columns},
        columns=columns,
        blanks=dict(sum(blanks, Counter())),
        for_review=dict(sum(reasons, Counter())),
        review=pl.concat(listed).head(LISTED_ROWS),
        notices=tuple(notices),
    )


def _type_name(dtype: pl.DataType) -> str:
    if dtype.is_numeric():
        return "whole number" if dtype.is_integer() else "number"
    return "text" if dtype == pl.String else dtype.base_type().__name__.lower()

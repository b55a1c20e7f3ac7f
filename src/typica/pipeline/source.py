"""From a source to an engine over its typed rows, rolled up if that was asked for."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from typica import progress
from typica.engines.engine import Engine, Sample
from typica.engines.memory import MemoryEngine
from typica.errors import TypicaError
from typica.options import Options
from typica.prepare.column_names import match_column
from typica.prepare.columns import choose_columns, rename_in_options, resolve_names, used_columns
from typica.prepare.rollup import Rollup, plan_rollup, roll_up
from typica.tables.cleaning import UNPARSED, Cleaning
from typica.tables.marks import unmarked
from typica.tables.source import Table, open_table

SAMPLE_ROWS = 100_000  # Shares are then good to 0.3 points, and a group of 1% has 1,000 rows.
SAMPLE_CELLS = 10_000_000  # A wide table gets fewer rows.
LEAST_SAMPLE = 5000


@dataclass(frozen=True)
class Opened:
    table: Table
    engine: Engine
    options: Options  # With each column named as the engine names it.
    rollup: Rollup | None = None

    @property
    def source_column(self) -> str | None:
        return None if self.rollup else self.table.source_column


def open_rows(source: Any, options: Options, like: Mapping[str, Cleaning] | None = None) -> Opened:
    progress.stage("Reading")
    table = open_table(
        source,
        sheet=options.sheet,
        table=options.table,
        query=options.query,
        missing=options.missing,
        like=like,
    )
    engine = MemoryEngine.of(table.collect())
    for text in table.notices:
        progress.notice(text)
    return Opened(table, engine, options)


def open_for_fit(source: Any, options: Options) -> Opened:
    opened = open_rows(source, options)
    if options.per:
        opened = _rolled_up(opened, match_column(options.per, opened.engine.columns, opened.table.name))
    place = opened.table.name + (" once it is rolled up" if options.per else "")
    return replace(opened, options=resolve_names(opened.options, opened.engine.columns, place))


def draw_sample(engine: Engine, options: Options) -> Sample:
    size = max(min(SAMPLE_ROWS, SAMPLE_CELLS // len(engine.columns)), LEAST_SAMPLE)
    return engine.sample(options.sample_size or size, options.seed, options.sampling == "systematic")


def require_rows(sample: Sample, place: str) -> None:
    if sample.total < 2:
        held = "a single row" if sample.total else "no rows"
        raise TypicaError(f"{place} has {held}, and patterns need at least 2; check the source, or add rows")


def roll_up_engine(engine: Engine, rollup: Rollup) -> Engine:
    def lines() -> Iterator[pl.DataFrame]:
        unparsed: list[pl.Series] = []
        for block in engine.blocks():
            unparsed.append(block.get_column(UNPARSED, default=pl.Series(dtype=pl.String)).drop_nulls())
            yield block
        if len(quoted := pl.concat(unparsed)):
            progress.notice(f"{len(quoted):,} lines have a cell that counts as blank, such as: {quoted[0]}.")

    progress.stage("Rolling up")
    return MemoryEngine.of(roll_up(lines(), rollup))


def _rolled_up(opened: Opened, per: str) -> Opened:
    """Options may name columns of the lines or of the rolled-up table; the former are translated."""
    names = {name.casefold(): name for name in opened.engine.columns}
    of_lines = rename_in_options(
        opened.options, lambda name: [names[name.casefold()]] if name.casefold() in names else []
    )
    drawn = draw_sample(opened.engine, replace(opened.options, sample_size=None))
    require_rows(drawn, opened.table.name)
    sample = unmarked(drawn.rows)
    kept = replace(of_lines, describe=(), columns=(), key=None)
    columns = choose_columns(sample, kept, opened.table.source_column)
    dates = [name for name in sample.columns if sample.schema[name] in (pl.Date, pl.Datetime)]
    rollup = plan_rollup(
        sample,
        per,
        numbers=used_columns(columns, "number"),
        categories=used_columns(columns, "category"),
        time=next(iter(of_lines.time or [name for name in dates if name not in of_lines.exclude]), None),
        keys=[name for name, column in columns.items() if column.role == "key"],
    )
    options = rename_in_options(
        replace(opened.options, key=per, time=()),
        lambda name: rollup.made_from(names[name.casefold()]) if name.casefold() in names else [name],
    )
    return Opened(opened.table, roll_up_engine(opened.engine, rollup), options, rollup)

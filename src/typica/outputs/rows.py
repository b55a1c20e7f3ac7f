"""Writing labelled rows to one file."""

import functools
import operator
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from typica import progress
from typica.engines.engine import Engine
from typica.errors import TypicaError
from typica.pipeline.labels import Tally, tally
from typica.tables.marks import LABELS, unmarked
from typica.tables.source import open_table
from typica.tables.write import table_format, write_table


def require_replaceable(path: Path, inputs: Iterable[Path], overwrite: bool) -> None:
    """Refuse to write over an input or, unless told to, over anything but labelled rows."""
    table_format(path)
    require_not_input(path, inputs)
    if path.is_file() and path.stat().st_size and not overwrite and not _holds_labelled_rows(path):
        raise TypicaError(
            f"{path} exists, and Typica did not write it; choose another name, or pass --overwrite"
        )


def require_not_input(path: Path, inputs: Iterable[Path]) -> None:
    if path.exists() and any(path.samefile(each) for each in inputs):
        raise TypicaError(
            f"{path} is an input of this run, and inputs are never changed; write somewhere else"
        )


def _holds_labelled_rows(path: Path) -> bool:
    try:
        names = list(open_table(path).cleaning)
    except TypicaError:
        return False
    return [name.replace("typica_", "") for name in names[-len(LABELS) :]] == list(LABELS)


def write_labelled(labelled: Engine, path: Path) -> Tally:
    """Write the rows, and count them on the way."""
    tallies: list[Tally] = []

    def blocks() -> Iterator[pl.DataFrame]:
        for block in labelled.blocks():
            tallies[:] = [functools.reduce(operator.add, [*tallies, tally(block)])]
            yield unmarked(block)

    progress.stage("Writing the rows")
    write_table(blocks(), path)
    return tallies[0]

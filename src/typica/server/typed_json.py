"""The short way in: JSON whose cells are already as the model's cleaning would leave them.

One pass in msgspec both parses the rows and shows that they need no examining. Whatever does not fit its
schema goes the usual way, which gives the same labels.
"""

from dataclasses import replace
from typing import Annotated, Any, Literal

import msgspec
import polars as pl

from typica.model.learnt import Learnt
from typica.pipeline.apply import needed_columns
from typica.tables.clean import clean_column
from typica.tables.cleaning import Cleaning
from typica.tables.names import match_names

_WHOLE = Annotated[int, msgspec.Meta(ge=-(2**63), le=2**63 - 1)]


class TypedJson:
    def __init__(self, learnt: Learnt) -> None:
        needed = needed_columns(learnt)
        fenced = [fence.column for fence in learnt.labelling.fences]
        self._key = learnt.key
        read = [name for name in learnt.cleaning if name in (*needed, *fenced, learnt.key)]
        self._cleaning = {name: replace(learnt.cleaning[name], loose=True) for name in read}
        plans = {name: _plan(each, name == learnt.key) for name, each in self._cleaning.items()}
        self._plans = {name: plan for name, plan in plans.items() if plan}
        self._decoder: msgspec.json.Decoder[list[Any]] | None = None
        # Repeats are told by every column, and a roll-up works on many rows at once.
        if learnt.rollup or learnt.options.get("repeats") == "drop" or len(self._plans) < len(plans):
            return
        fields = [
            (f"cell_{at}", kind | None) if name in needed else (f"cell_{at}", kind | None, msgspec.UNSET)
            for at, (name, (kind, _, _)) in enumerate(self._plans.items())
        ]
        names = {field[0]: name for field, name in zip(fields, self._plans, strict=True)}
        try:
            row = msgspec.defstruct("Row", fields, rename=names, kw_only=True, gc=False)
        except ValueError:  # A name with a quote or a backslash in it.
            return
        self._decoder = msgspec.json.Decoder(list[row])  # type: ignore[valid-type]

    def read(self, body: bytes) -> pl.DataFrame | None:
        """The model's columns, typed, or None if the rows must go the usual way."""
        try:
            rows = self._decoder.decode(body) if self._decoder else None
            return self._frame(rows, body) if rows else None
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            return None

    def _frame(self, rows: list[Any], body: bytes) -> pl.DataFrame | None:
        columns = []
        cells_of = zip(*map(msgspec.structs.astuple, rows), strict=True)
        for (name, (_, dtype, is_clean)), cells in zip(self._plans.items(), cells_of, strict=True):
            if cells[0] is msgspec.UNSET:
                if len(set(cells)) > 1 or _is_spelt_otherwise(name, body):
                    return None
                continue
            try:
                values = pl.Series(name, cells, dtype)
            except TypeError:  # Some rows lack the column, and others have it.
                return None
            values = values if is_clean else clean_column(values, self._cleaning[name])[0].alias(name)
            if name == self._key and len(values) > 1 and values.n_unique() < len(values):
                return None
            columns.append(values)
        return pl.DataFrame(columns)


def _is_spelt_otherwise(name: str, body: bytes) -> bool:
    first = msgspec.json.decode(body, type=list[msgspec.Raw])[0]
    names = list(msgspec.json.decode(first, type=dict[str, msgspec.Raw]))
    return bool(match_names(names, [name])) or any(name.startswith(f"{each}.") for each in names)


def _plan(cleaning: Cleaning, is_key: bool) -> tuple[Any, pl.DataType, bool] | None:
    """The JSON values that a column may hold, their type, and whether cleaning leaves them all alone."""
    if cleaning.kind == "number":
        return (
            (_WHOLE, pl.Int64(), not cleaning.stand_ins)
            if is_key
            else (float, pl.Float64(), not cleaning.stand_ins)
        )
    if cleaning.kind == "boolean":
        return bool, pl.Boolean(), True
    if cleaning.kind != "text":
        return None
    seen = pl.Series(list(cleaning.spellings), dtype=pl.String)
    usual = seen.filter(clean_column(seen, cleaning)[0].eq_missing(seen)).to_list()
    if cleaning.spellings and not usual:
        return None
    return (Literal[tuple(usual)], pl.String(), True) if usual else (str, pl.String(), False)

"""Labelling any table with a model."""

from dataclasses import replace
from functools import partial
from typing import Any

from typica import progress
from typica.engines.engine import Engine
from typica.errors import TypicaError, closest_name
from typica.model.learnt import Learnt
from typica.options import Options
from typica.pipeline.labels import label
from typica.pipeline.rolling import roll_up_engine
from typica.pipeline.screening import mark_rows
from typica.pipeline.source import Opened, open_rows


def apply(learnt: Learnt, source: Any, options: Options) -> Engine:
    opened = open_for_model(learnt, source, options)
    engine = mark_rows(opened, learnt.key if learnt.key in opened.engine.columns else None)
    progress.stage("Labelling")
    return engine.map(partial(label, labelling=learnt.labelling, names=learnt.names))


def open_for_model(learnt: Learnt, source: Any, options: Options) -> Opened:
    """The source, typed and rolled up as the model's own table was."""
    options = replace(
        options,
        missing=(*learnt.options.get("missing", ()), *options.missing),
        repeats=learnt.options.get("repeats", "auto"),
    )
    opened = open_rows(source, options, like=learnt.cleaning)
    require_model_columns(learnt, opened.engine.columns, opened.table.name)
    if not learnt.rollup:
        return opened
    return replace(opened, engine=roll_up_engine(opened.engine, learnt.rollup), rollup=learnt.rollup)


def needed_columns(learnt: Learnt) -> list[str]:
    """The columns that a table must have to be labelled."""
    if learnt.rollup:
        return learnt.rollup.columns
    labelling = learnt.labelling
    tested = labelling.density.encoding.columns if labelling.density else []
    return list(dict.fromkeys(labelling.clusters.encoding.columns + tested))


def require_model_columns(learnt: Learnt, present: list[str], place: str) -> None:
    needed = needed_columns(learnt)
    absent = [name for name in needed if name not in present]
    if absent:
        others = [name for name in present if name not in learnt.columns]
        guess = closest_name(absent[0], others)
        shown = ", ".join(f'"{name}"' for name in absent[:8]) + (" and more" if len(absent) > 8 else "")
        remedy = f'rename "{guess}" if that is it' if guess else "add what is missing, or run find again"
        raise TypicaError(f"the model needs the column {shown}, which {place} lacks; {remedy}")

"""The way of the data, from a source to a model and its labelled rows."""

import operator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from typica import progress
from typica.engines.engine import Engine
from typica.model.learnt import Labelling, Learnt
from typica.options import Options
from typica.pipeline.clustering import cluster_sample
from typica.pipeline.labels import label, tally
from typica.pipeline.patterns import draft_patterns, grow_rules
from typica.pipeline.record import record
from typica.pipeline.refining import refine
from typica.pipeline.screening import screen_rows
from typica.pipeline.source import open_for_fit
from typica.tables.source import input_files
from typica.threads import use_threads


@dataclass(frozen=True)
class Found:
    learnt: Learnt
    labelled: Engine
    review_rows: pl.DataFrame  # Labelled and marked.
    notices: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()  # The files that were read, which no output may replace.


def find(source: Any, given: Options) -> Found:
    with use_threads(given.threads), progress.collecting_notices() as notices:
        opened = open_for_fit(source, given)
        options = opened.options
        screened = screen_rows(opened)
        clustering = cluster_sample(screened, options, np.random.default_rng(options.seed))
        clusters, expected = refine(screened, clustering.clusters)
        tree, clusters = grow_rules(screened, clusters, clustering.points, options)
        labelling = Labelling(tree, clusters, screened.screen.fences, screened.screen.density, expected)
        patterns = draft_patterns(screened, tree, clusters.encoding.columns, clustering.points, options)

        progress.stage("Labelling")
        names = {pattern.id: pattern.name for pattern in patterns}
        labelled = screened.engine.map(partial(label, labelling=labelling, names=names))
        totals = labelled.reduce(tally, operator.add)
        learnt = record(given, opened, screened, clustering, labelling, patterns, totals)
    return Found(learnt, labelled, totals.review_rows, tuple(notices), input_files(source))

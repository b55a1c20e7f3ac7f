"""The space in which rows are clustered: which columns span it, and how they are scaled."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from typica.options import Options
from typica.prepare.association import linked_columns
from typica.prepare.columns import insisted_on
from typica.prepare.encoding import Encoding
from typica.prepare.outliers import Fence
from typica.prepare.redundancy import redundant_columns, weigh
from typica.prepare.scaling import unbent

LINK_ROWS = 4000  # A link too weak to show in this many rows makes no pattern.


@dataclass(frozen=True)
class Space:
    encoding: Encoding
    left_out: dict[str, str]  # Usable columns that are not in it, each with the reason.


def candidate_spaces(
    rows: pl.DataFrame, encoding: Encoding, fences: tuple[Fence, ...], options: Options
) -> list[Space]:
    """The spaces in which to look for natural groups, in turn. The first serves where none has any."""
    probe = rows.gather_every(-(-len(rows) // LINK_ROWS))
    space = without(Space(encoding, {}), redundant_columns(rows, encoding, options))
    core = space
    if options.reduce == "auto" and (linked := linked_columns(probe, space.encoding)):
        unlinked = set(space.encoding.columns) - set(linked) - insisted_on(options)
        core = without(space, dict.fromkeys(unlinked, "it varies independently of the other columns"))
    spaces = [replace(core, encoding=weigh(probe, core.encoding, options))]
    if options.scale == "auto" and core.encoding.numbers:
        plain = unbent(rows, core.encoding, {fence.column: (fence.low, fence.high) for fence in fences})
        spaces.append(replace(core, encoding=weigh(probe, plain, replace(options, redundant="none"))))
    return spaces


def without(space: Space, reasons: dict[str, str]) -> Space:
    kept = set(space.encoding.columns) - set(reasons)
    return Space(space.encoding.keeping(kept), space.left_out | reasons)


def ranked_out(indices: pl.DataFrame, options: Options) -> dict[str, str]:
    """The published reduction: the columns that rank below the best, each with the reason."""
    names = ["discernibility", "importance"] if options.reduce == "both" else [options.reduce]
    figures = indices.select(names).to_numpy()
    scores = (figures / np.maximum(figures.max(0), np.finfo(float).tiny)).mean(1)
    keep = options.keep or int((scores >= scores.mean()).sum())
    ranked = indices["column"].gather(np.argsort(-scores, kind="stable"))
    return {
        name: f"it ranks {rank} of {len(ranked)} by {' and '.join(names)}"
        for rank, name in enumerate(ranked, 1)
        if rank > keep and name not in dict(options.weight)
    }

"""The generated tables of the scale benchmark, written a chunk at a time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

CHUNK_ROWS = 1_000_000
SHARES = (0.35, 0.25, 0.2, 0.12, 0.08)
RARE_EVERY = 333_331  # One row in this many belongs to a far group, which a sample seldom meets.
REPEAT_EVERY = 100_003  # One row in this many is a copy of the row before.
CATEGORIES = {
    "plan": ("basic", "standard", "premium"),
    "region": ("north", "south", "east", "west", "central", "overseas"),
    "channel": ("web", "shop", "telephone", "partner marketplace"),
}


def mixed_chunk(number: int) -> pl.DataFrame:
    """Five groups in 12 columns: an unsorted key, a date, six numbers, three categories and a boolean."""
    shape, rng, rows = np.random.default_rng(1), np.random.default_rng([2, number]), CHUNK_ROWS
    position = np.arange(number * rows, (number + 1) * rows)
    group = rng.choice(len(SHARES), rows, p=SHARES)
    numbers = shape.normal(0, 5, (len(SHARES), 6))[group] + rng.standard_normal((rows, 6))
    numbers[position % RARE_EVERY == 7, 2] += 150
    columns = {
        "customer_id": position * 1_000_003 % 9_999_999_967,
        "joined": pl.Series(rng.integers(17_000, 20_000, rows)).cast(pl.Date),
        "age": (50 + 2 * numbers[:, 0]).round().astype(np.int64),
        "spend": np.exp(5 + numbers[:, 1] / 4).round(2),
        "balance": (1000 + 100 * numbers[:, 2]).round(2),
        "visits": (100 + 4 * numbers[:, 3]).round().astype(np.int64),
        "score": pl.Series(numbers[:, 4].round(3)).scatter(np.flatnonzero(rng.random(rows) < 0.002), None),
        "minutes": (300 + 10 * numbers[:, 5]).round(1),
    }
    for name, levels in CATEGORIES.items():
        usual = shape.integers(len(levels), size=len(SHARES))[group]
        chosen = np.where(rng.random(rows) < 0.6, usual, rng.integers(len(levels), size=rows))
        columns[name] = pl.Series(levels).gather(chosen)
    columns["active"] = rng.random(rows) < np.linspace(0.2, 0.8, len(SHARES))[group]
    return pl.DataFrame(columns)[np.maximum(np.arange(rows) - (position % REPEAT_EVERY == 11), 0)]


def blobs_chunk(number: int, clusters: int = 20) -> pl.DataFrame:
    """16 numbers, in clusters that overlap a little."""
    rng = np.random.default_rng([3, number])
    centres = np.random.default_rng(4).normal(0, 1.5, (clusters, 16))
    points = centres[rng.integers(clusters, size=CHUNK_ROWS)] + rng.standard_normal((CHUNK_ROWS, 16))
    return pl.DataFrame(points, schema=[f"x{at}" for at in range(16)])


def table(folder: Path, kind: str, millions: int, suffix: str) -> Path:
    """The file of so many million rows, which is made if it is not there yet."""
    path = folder / f"{kind}_{millions}m.{suffix}"
    if not path.exists():
        make = {"mixed": mixed_chunk, "blobs": blobs_chunk}[kind]
        folder.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")

        def chunks(*_: object) -> Iterator[pl.DataFrame]:
            return map(make, range(millions))

        rows = pl.io.plugins.register_io_source(chunks, schema=make(0).schema)
        (rows.sink_csv if suffix == "csv" else rows.sink_parquet)(draft)
        draft.rename(path)
    return path

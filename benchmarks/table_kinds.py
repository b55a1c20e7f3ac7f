"""Each call on tiny, long, wide, all-categorical and many-valued tables, and on ten times each."""

import argparse
import logging
import tempfile
import time
from collections.abc import Callable
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

import typica

# For each kind: rows, numbers, categories and values in a category; then the same, ten times as large.
KINDS = {
    "tiny": [(30, 3, 1, 3), (300, 3, 1, 3)],
    "long": [(300_000, 8, 3, 6), (3_000_000, 8, 3, 6)],
    "wide": [(500, 1800, 200, 4), (5000, 1800, 200, 4)],
    "categorical": [(20_000, 0, 30, 8), (200_000, 0, 30, 8)],
    "many-valued": [(20_000, 3, 6, 5000), (200_000, 3, 6, 50_000)],
}


def make_table(
    rows: int, numbers: int, categories: int, values: int, rng: np.random.Generator
) -> pl.DataFrame:
    """Five overlapping kinds of row, with a key and a date. A category's values follow Zipf's law."""
    kind = rng.integers(5, size=rows)
    columns = {"id": np.arange(rows), "day": np.datetime64(date(2024, 1, 1)) + rng.integers(720, size=rows)}
    for at in range(numbers):
        column = rng.normal(rng.normal(size=5)[kind])
        columns[f"n{at}x"] = (np.exp(column) if at % 3 == 0 else column).round(3)
    for at in range(categories):
        codes = (rng.zipf(1.5, rows) + rng.integers(values, size=5)[kind]) % values
        columns[f"c{at}x"] = "v" + pl.Series(codes).cast(pl.String)
    return pl.DataFrame(columns)


def timings(source: Path, scratch: Path) -> dict[str, float]:
    seconds = {}

    def timed(name: str, call: Callable[[], object]) -> object:
        start = time.perf_counter()
        answer = call()
        seconds[name] = time.perf_counter() - start
        return answer

    timed("read", lambda: typica.read(source))
    timed("inspect", lambda: typica.inspect(source))
    result = timed("find", lambda: typica.find(source))
    timed("save", lambda: result.save(scratch / "out"))
    model = timed("load", lambda: typica.load(scratch / "out"))
    timed("apply", lambda: model.apply(source))
    timed("track", lambda: model.track(source, time="day"))
    timed("publish", lambda: typica.publish(scratch / "out", to=scratch / "published.db"))
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="not needed: the tables are generated")
    parser.add_argument("--only", nargs="+", choices=list(KINDS), default=list(KINDS))
    kinds = parser.parse_args().only
    logging.getLogger("typica").setLevel(logging.ERROR)
    rng = np.random.default_rng(0)
    # The first table only loads the libraries and kernels.
    for at, (kind, shape) in enumerate(
        [("", KINDS["tiny"][1]), *((k, each) for k in kinds for each in KINDS[k])]
    ):
        with tempfile.TemporaryDirectory() as scratch:
            table = make_table(*shape, rng)
            table.write_csv(Path(scratch, "table.csv"))
            seconds = timings(Path(scratch, "table.csv"), Path(scratch))
        if at == 0:
            print(f"| table | {' | '.join(seconds)} |\n|---|{'---|' * len(seconds)}")
        else:
            cells = " | ".join(f"{each:.2f}" for each in seconds.values())
            print(f"| {kind}, {table.height:,} x {table.width:,} | {cells} |", flush=True)


if __name__ == "__main__":
    main()

"""Keep the batches of a source that can be read only once, or only slowly, so that later passes are quick."""

import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl

from typica import progress
from typica.errors import TypicaError
from typica.tables.limits import check_columns
from typica.tables.raw import BATCH_CELLS, Part, RawTable, probe_slices
from typica.tables.table import conform, widest


class _Spool:
    """Batches in a private temporary folder, which goes when this object does."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="typica-"))
        self.remove = weakref.finalize(self, shutil.rmtree, self.folder, ignore_errors=True)
        self.heights: list[int] = []

    def add(self, frame: pl.DataFrame) -> None:
        with (self.folder / str(len(self.heights))).open("wb") as file:
            frame.write_ipc(file, compression="lz4")
        self.heights.append(frame.height)

    def read(self, number: int, schema: dict[str, pl.DataType]) -> pl.DataFrame:
        return conform(pl.read_ipc((self.folder / str(number)).read_bytes()), schema)


def spooled(batches: Iterable[pl.DataFrame], raw: RawTable, share: float) -> RawTable:
    """Give `raw` these rows. Each column takes the type that holds it in every batch."""
    held: list[pl.DataFrame] = []
    shapes: list[pl.DataFrame] = []
    spool, rows = None, 0
    try:
        for batch in batches:
            held.append(batch)
            shapes = [pl.DataFrame(schema=widest([*shapes, batch]))]
            check_columns(shapes[0].width, raw.name)
            rows += batch.height
            if rows * shapes[0].width > BATCH_CELLS * share:
                progress.stage(f"reading {raw.name}", rows)
                spool = spool or _Spool()
                for frame in held:
                    spool.add(frame)
                held = []
    except BaseException as error:
        if spool:
            spool.remove()
        if isinstance(error, OSError):
            raise TypicaError(
                f"cannot keep the rows of {raw.name}: {error}; set TMPDIR to a roomier disk"
            ) from error
        raise
    schema = widest(shapes)
    if spool is None:
        return replace(
            raw, probe=pl.concat([conform(frame, schema) for frame in held]) if held else pl.DataFrame()
        )
    read, count = spool.read, len(spool.heights)
    wanted = sum(length for _, length in probe_slices(rows, len(schema), int(BATCH_CELLS * share / 4)))
    step = max(1, rows // wanted)
    probe = pl.concat([read(number, schema).gather_every(step) for number in range(count)], rechunk=True)

    def parts(names: Sequence[str], _: object) -> Iterator[Part]:
        return (partial(read, number, {name: schema[name] for name in names}) for number in range(count))

    return replace(raw, probe=probe, parts=parts, rows=rows)

"""Frames put aside in a temporary file. It has no name, so it goes with the process however that ends."""

import io
import tempfile
import threading
import weakref
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from typica.errors import TypicaError

_GLANCE, _FEW_VALUES = 1000, 200  # Text with few values among its first cells is kept as their numbers.


@dataclass(frozen=True)
class Piece:
    """Where one frame lies in a spill."""

    height: int
    spans: dict[str, tuple[int, int]]  # The offset and length of each column.


class Spill:
    """Any thread may put and get. Each column is stored apart, so that a reader pays only for its own."""

    def __init__(self) -> None:
        try:
            self._file = tempfile.TemporaryFile(prefix="typica-", buffering=0)  # noqa: SIM115
        except OSError as error:
            raise _no_room(error) from error
        self._lock = threading.Lock()
        self._size = 0
        weakref.finalize(self, self._file.close)

    def put(self, frame: pl.DataFrame) -> Piece:
        return Piece(frame.height, {cells.name: self.write(_packed(cells)) for cells in frame.get_columns()})

    def get(self, piece: Piece, names: Iterable[str] | None = None) -> pl.DataFrame:
        """Those of the named columns that the frame had."""
        wanted = [name for name in (piece.spans if names is None else names) if name in piece.spans]
        return pl.DataFrame([_unpacked(self.read(*piece.spans[name])).alias(name) for name in wanted])

    def write(self, content: bytes) -> tuple[int, int]:
        with self._lock:
            offset, rest = self._size, memoryview(content)
            try:
                self._file.seek(offset)
                while rest:
                    rest = rest[self._file.write(rest) :]
            except OSError as error:
                raise _no_room(error) from error
            self._size += len(content)
        return offset, len(content)

    def read(self, offset: int, length: int) -> bytes:
        with self._lock:
            self._file.seek(offset)
            return self._file.read(length)


def to_bytes(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.write_ipc(buffer)
    return buffer.getvalue()


def _packed(cells: pl.Series) -> bytes:
    if cells.dtype == pl.String and cells.head(_GLANCE).n_unique() <= _FEW_VALUES:
        return to_bytes(cells.cast(pl.Enum(cells.unique().drop_nulls())).alias("numbered").to_frame())
    return to_bytes(cells.alias("plain").to_frame())


def _unpacked(content: bytes) -> pl.Series:
    cells = pl.read_ipc(content).to_series()
    return cells.cast(pl.String) if cells.name == "numbered" else cells


def _no_room(error: OSError) -> TypicaError:
    return TypicaError(
        f"cannot put rows aside in {tempfile.gettempdir()}: {error.strerror}; set TMPDIR to a roomier disk"
    )

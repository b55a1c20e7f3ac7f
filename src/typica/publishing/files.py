"""Publishing to a file: what each format holds, and which files Typica knows for its own."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath
from typing import IO

import polars as pl

from typica.errors import TypicaError, unknown_name
from typica.model.file import MODEL_FILE, plain
from typica.model.learnt import Learnt
from typica.outputs.folder import ROWS_FILES
from typica.outputs.history_file import history_path, read_tracking
from typica.outputs.manifest import read_manifest
from typica.outputs.rows import require_not_input
from typica.outputs.summary import model_text
from typica.outputs.tracking_summary import tracking_text
from typica.publishing.contents import SCHEMAS, Published, document, small_tables
from typica.publishing.places import LocalPlace, Place, find_place
from typica.publishing.pmml import APPLICATION, pmml_text
from typica.publishing.rows import LABEL_TYPES, open_saved_rows, saved_rows_file
from typica.rules.text import printable
from typica.tables.write import write_table
from typica.tracking.records import Tracking

CONTENTS = ("rows", "patterns", "shares", "alerts")
TABLE_FORMATS = ("parquet", "csv", "tsv", "xlsx", "jsonl", "ndjson")
_TITLE = "Patterns found by Typica in "
_PART = re.compile(r"(typica_)*pattern=\d+/part-\d+\.parquet")
_HEAD_BYTES = 1 << 20  # Holds the header of the widest table.


def _json(learnt: Learnt, tracking: Tracking | None) -> bytes:
    return (
        json.dumps(document(learnt, tracking), default=plain, ensure_ascii=False, indent=2).encode() + b"\n"
    )


def _text(learnt: Learnt, tracking: Tracking | None) -> bytes:
    parts = [_TITLE + printable(learnt.source.name), model_text(learnt)]
    return "\n\n".join([*parts, *([tracking_text(tracking)] if tracking else [])]).encode() + b"\n"


# How each document is made, and how one that Typica wrote begins.
_PMML = (
    lambda learnt, _: pmml_text(learnt),
    rf'<\?xml[^>]*>\s*<PMML[^>]*>\s*<Header[^>]*>\s*<Application name="{APPLICATION}"',
)
_DOCUMENTS: dict[str, tuple[Callable[[Learnt, Tracking | None], bytes], str]] = {
    "json": (_json, r'\{\s*"format": "typica-patterns"'),
    "txt": (_text, _TITLE),
    "xml": _PMML,
    "pmml": _PMML,
}
FORMATS = (*TABLE_FORMATS, *_DOCUMENTS)


def publish_to_file(
    learnt: Learnt,
    model_file: Path,
    to: str,
    *,
    what: str | None,
    all_columns: bool,
    partition: bool,
    overwrite: bool,
) -> Published:
    place = find_place(to)
    suffix = PurePosixPath(place.shown).suffix.lower().lstrip(".")
    form = "parquet" if partition and suffix not in FORMATS else suffix
    what = _contents(place, form, what, all_columns, partition)
    if isinstance(place, LocalPlace):
        beside = [*ROWS_FILES, *read_manifest(model_file.parent)] if model_file.name == MODEL_FILE else []
        inputs = [model_file, history_path(model_file), *(model_file.parent / name for name in beside)]
        require_not_input(place.path, [each for each in inputs if each.exists()])
    _require_replaceable(place, form, partition, overwrite)

    tracking = None if what == "rows" else read_tracking(learnt, model_file)
    if what in ("shares", "alerts") and not tracking:
        raise TypicaError(
            f"publishing {what} needs a history, and this model has none; `typica track` makes one"
        )
    if what is None:
        content = _DOCUMENTS[form][0](learnt, tracking)
        with place.drafting(False) as draft:
            draft.write_bytes(content)
        return Published(place.shown, {"patterns": len(learnt.patterns)})
    if what == "rows":
        path = saved_rows_file(model_file, "this file, unless you pass --what patterns,")
        rows = open_saved_rows(learnt, path, all_columns=all_columns)
        batches: Iterable[pl.DataFrame] = rows.batches
        count = learnt.counts.rows
    else:
        frame = small_tables(learnt, tracking)[what]
        batches, count = [frame], len(frame)
    with place.drafting(partition) as draft:
        (_write_partitions if partition else write_table)(batches, draft)
    return Published(place.shown, {what: count})


def _contents(place: Place, form: str, what: str | None, all_columns: bool, partition: bool) -> str | None:
    """The table that the file is to hold, or None for a document."""
    if form not in FORMATS:
        raise TypicaError(
            f"cannot tell the format of {place.shown}; name a database, or end it in .{', .'.join(FORMATS)}"
        )
    if what is not None and what not in CONTENTS:
        raise unknown_name("table", str(what), CONTENTS, "those that --what takes")
    if form in TABLE_FORMATS or (form == "json" and all_columns):
        what = what or "rows"
    elif form != "json":
        if what not in (None, "patterns"):
            raise TypicaError(
                f"a .{form} file holds the patterns; for {what}, end the name in .csv or .parquet"
            )
        what = None
    if all_columns and what != "rows":
        raise TypicaError("--all-columns applies to the rows, which this file does not hold; leave it out")
    if partition and (form, what) != ("parquet", "rows"):
        raise TypicaError("--partition writes the rows as a folder of Parquet files; name a folder")
    return what


def _write_partitions(batches: Iterable[pl.DataFrame], folder: Path) -> None:
    """Hive's layout, in which the folder's name stands for the column."""
    for number, batch in enumerate(batches):
        column = batch.columns[-len(LABEL_TYPES)]
        for (pattern,), part in batch.partition_by(column, as_dict=True, include_key=False).items():
            write_table(part, folder / f"{column}={pattern}" / f"part-{number:05}.parquet")


def _require_replaceable(place: Place, form: str, partition: bool, overwrite: bool) -> None:
    held = place.held()
    if not held:
        return
    if held != [""]:
        if not partition:
            raise TypicaError(f"cannot write {place.shown}: it is a folder; name a file, or pass --partition")
        # Not even --overwrite empties a folder of other things: a slip of the hand could name any.
        if not all(
            name.endswith((".parquet", ".crc")) or PurePosixPath(name).name in ("_SUCCESS", ".DS_Store")
            for name in held
        ):
            raise TypicaError(f"{place.shown} holds files that are not Parquet; name a new or empty folder")
    if overwrite:
        return
    parts = [name for name in held if PurePosixPath(name).name != ".DS_Store"]
    if held == [""] or (parts and all(map(_PART.fullmatch, parts))):
        with place.open(parts[0]) as file:
            if _is_published(file, form):
                return
    raise TypicaError(
        f"{place.shown} exists, and Typica did not publish it; choose another name, or pass --overwrite"
    )


def _is_published(file: IO[bytes], form: str) -> bool:
    """A document is known by its opening, and a table by its columns."""
    try:
        if form == "parquet":
            from pyarrow.parquet import read_schema  # It reads the footer alone, from any file system.

            return _are_published(read_schema(file).names)
        if form == "xlsx":
            import fastexcel

            book = fastexcel.read_excel(file.read())
            names = [each.name for each in book.load_sheet(0, n_rows=0).available_columns()]
            return book.sheet_names == ["rows"] and _are_published(names)
        head = file.read(_HEAD_BYTES).decode("utf-8-sig", "replace")
        if form in _DOCUMENTS and re.match(_DOCUMENTS[form][1], head):
            return True
        if form in ("csv", "tsv"):
            return _are_published(
                next(csv.reader(io.StringIO(head), delimiter="," if form == "csv" else "\t"))
            )
        if form == "json" and head == "[\n]\n":
            return True  # No alerts.
        return "json" in form and _are_published(list(json.JSONDecoder().raw_decode(head.lstrip("[\n"))[0]))
    except Exception:  # Whatever cannot be read is somebody else's.
        return False


def _are_published(names: list[str]) -> bool:
    labels = list(LABEL_TYPES)[1:]  # A partition's files lack the pattern.
    ending = [name.replace("typica_", "") for name in names[-len(labels) :]]
    return ending == labels or any(names == list(each) for each in SCHEMAS.values())

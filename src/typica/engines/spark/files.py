"""Paths as a Spark DataFrame. Spark reads them, so the executors must see them too."""

import glob
import os
import re
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

from typica.errors import TypicaError
from typica.tables.dialect import find_dialect, split_rows
from typica.tables.layout import HEAD_ROWS, find_layout
from typica.tables.names import distinct_names
from typica.tables.source import input_files

_FORMATS = {
    **dict.fromkeys(("parquet", "pq"), "parquet"),
    **dict.fromkeys(("csv", "tsv", "tab", "psv", "txt"), "csv"),
    **dict.fromkeys(("jsonl", "ndjson", "json"), "json"),
    "orc": "orc",
}
_PACKED = (".gz", ".bz2", ".zst")
_DATABASE = re.compile(r"(?i)(sqlite|postgres|mysql|mariadb|mssql|oracle|jdbc)")
_WITHOUT_SPARK = "leave --spark out, or pass a Spark DataFrame in Python"


def read_paths(session: Any, source: Any) -> tuple[Any, str, str]:
    """The DataFrame, a name that is safe to print, and the format."""
    given = list(source) if isinstance(source, list | tuple) else [source]
    if not given or not all(isinstance(one, str | os.PathLike) for one in given):
        raise TypicaError(f"--spark needs paths as its source; {_WITHOUT_SPARK}")
    names = [os.fspath(one) for one in given]
    if any(name == "-" or ("://" in name and _DATABASE.match(name)) for name in names):
        raise TypicaError(f"--spark reads files, and no database or standard input; {_WITHOUT_SPARK}")
    paths = list(dict.fromkeys(path for name in names for path in _located(name)))
    name = re.sub(r"://[^/]*@", "://", names[0]) + (f" and {len(names) - 1} more" if len(names) > 1 else "")
    form = _format(session, paths, name)
    if form == "csv":
        return _read_delimited(session, paths, name), name, form
    # Left alone, Spark takes the columns of one file for all, and blanks a line of JSON that it cannot parse.
    return session.read.options(mergeSchema=True, mode="FAILFAST").load(paths, form), name, form


def _located(name: str) -> list[str]:
    if "://" in name:
        return [name]
    path = Path(name).expanduser()
    # A folder goes as it is, so that Spark finds the columns in the names of its partitions.
    paths = [path] if path.is_dir() else input_files(name)
    return ["file:" + re.sub(r"([][{}*?\\])", r"\\\1", each.resolve().as_posix()) for each in paths]


def _format(session: Any, paths: list[str], name: str) -> str:
    def of(path: str) -> str | None:
        pure = PurePosixPath(path.lower())
        return _FORMATS.get((pure.with_suffix("") if pure.suffix in _PACKED else pure).suffix[1:])

    forms = set(map(of, paths))
    if None in forms:
        listed = session.read.option("recursiveFileLookup", True).text(paths).inputFiles()
        if not listed and not any(map(glob.has_magic, paths)):
            raise TypicaError(f"{name} holds no files")
        forms = set(map(of, listed))
    form = forms.pop() if len(forms) == 1 else None
    if form is None:
        raise TypicaError(
            f"--spark reads Parquet, ORC, CSV or JSON lines, one kind at a time, and {name} holds something "
            f"else; name the files with a glob, {_WITHOUT_SPARK}"
        )
    return form


def _read_delimited(session: Any, paths: list[str], name: str) -> Any:
    """As text, which Typica types as it does without Spark."""
    lines = session.read.text(paths)
    first = session.read.text(re.sub(r"([][{}*?\\])", r"\\\1", _first_file(lines, name)))
    text = "".join(row[0] + "\n" for row in first.select("value").head(HEAD_ROWS))
    dialect = find_dialect(text)
    head = [[cell.strip() for cell in cells] for cells, _ in islice(split_rows(text, dialect), HEAD_ROWS)]
    if not any(map(any, head)):
        raise TypicaError(f"{name} is empty; check that the export finished")
    layout = find_layout(head)
    if layout.start != 1 or dialect.padded or "\ufffd" in text or "\0" in text:
        raise TypicaError(
            f"Spark reads only CSV in UTF-8 with one line of names at its top, and {name} is not such; "
            "leave --spark out, or convert it to Parquet"
        )
    # Without multiLine a cell with a line break would make two rows. Without enforceSchema=False, a file
    # whose columns are in another order would be read as if they were not.
    options = {"sep": dialect.separator, "escape": '"', "multiLine": True, "enforceSchema": False}
    frame = session.read.options(header=True, **options).csv(paths)
    own = len(layout.header)
    return frame.toDF(*distinct_names([*layout.header, *frame.columns[own:]][: len(frame.columns)]))


def _first_file(lines: Any, name: str) -> str:
    from urllib.parse import unquote

    if not (files := lines.inputFiles()):
        raise TypicaError(f"{name} is empty; check that the export finished")
    return unquote(min(files))

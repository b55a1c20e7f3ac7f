"""Set aside the rows of a sheet or text file that are not data: notes below the table, and totals."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from typica.tables.clean import clean
from typica.tables.cleaning import UNPARSED
from typica.tables.infer import infer_cleaning
from typica.tables.layout import Body, Row, count_filled

_TOTAL = (
    r"(?:grand |sub-? ?|overall )?totals?|sum|summe|gesamt(?:summe|ergebnis)?|insgesamt|zwischensumme|totale|totaal"
    r"|total g[eé]n[eé]ral|total geral|somme|suma|razem|итого|всего|合计|总计|小计|合計|總計|総計|小計|합계"
)
_LABEL = (
    rf"(?i)^\s*(?:(?:.{{1,40}} )?(?:{_TOTAL})|(?:{_TOTAL})[ :(].{{0,40}}|all|average|mean|平均)\s*[:：]?\s*$"
)
_BARE_LABEL = re.compile(rf"(?i)(?:{_TOTAL})\s*[:：]?")
_NOTE = re.compile(
    r"(?i)(?:(?:data )?sources?|notes?|quelle|fuente|注|备注|数据来源|来源)\s*[:：]|[*©†]|# |```|-{3,}|={3,}"
    r"|\(?\d[\d,]* (?:rows?|records?)\b|(?:generated|exported|printed|created|downloaded) (?:on|by|at|from)\b"
    r"|copyright\b|end of\b|page \d|confidential\b"
)
_MOST_NOTES = 30
_LABEL_COLUMNS = 4  # A total's label stands in one of the first columns.
_MOST_TOTALS = 2000
_ROUNDING = 0.005  # The parts of a printed total are rounded.


@dataclass(frozen=True)
class Trimmed:
    rows: list[int]  # The rows that are not data.
    details: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


def _quote(row: Row) -> str:
    text = ", ".join(cell for cell in row if cell)
    return f'"{text[:50]}..."' if len(text) > 53 else f'"{text}"'


def _cells(frame: pl.DataFrame) -> list[Row]:
    frame = frame.drop(UNPARSED, strict=False)
    return [[(cell or "").strip() for cell in row] for row in frame.iter_rows()]


def find_non_data(frame: pl.DataFrame, whole: bool) -> Trimmed:
    """`frame` holds text, blank rows included. If it is not `whole`, only its last rows are judged."""
    tail = _cells(frame.tail(3 * _MOST_NOTES))
    offset = frame.height - len(tail)
    notes = _notes(tail)
    details, notices = [], []
    if notes:
        count = f"{len(notes)} {'note' if len(notes) == 1 else 'notes'} below the table"
        details.append(f"{count} set aside")
        notices.append(f"set aside {count}: {_quote(tail[notes[0]])}")
    kept = [at for at, row in enumerate(tail) if any(row) and at not in notes]
    totals = _totals(frame.head(offset + kept[-1] + 1), [tail[at] for at in kept], whole) if kept else []
    if totals:
        count = f"{len(totals)} total {'row' if len(totals) == 1 else 'rows'}"
        details.append(f"{count} set aside")
        notices.append(f"set aside {count}: {_quote(_cells(frame.slice(totals[-1], 1))[0])}")
    return Trimmed([*totals, *(offset + at for at in notes)], tuple(details), tuple(notices))


def _notes(tail: Sequence[Row]) -> list[int]:
    """The last rows, if they are nearly empty and unlike data. A row with only its key filled in is data."""
    used = [at for at, row in enumerate(tail) if any(row)]
    if len(used) < 2:
        return []
    body = Body([tail[at] for at in used[: max(1, len(used) // 2)]])
    sparse: list[int] = []
    for at in reversed(used[1:][-_MOST_NOTES:]):
        filled = count_filled(tail[at])
        marked = _NOTE.match(next(filter(None, tail[at]))) and not body.tally(tail[at])[0]
        if filled >= body.filled or (2 * filled > body.filled and not marked):
            break
        sparse.insert(0, at)
    for position, at in enumerate(sparse):
        row = tail[at]
        column, cell = next((i, cell) for i, cell in enumerate(row) if cell)
        if re.match(_LABEL, cell) and body.tally(row)[0]:
            continue
        known = body.columns[column] if column < len(body.columns) else []
        prose = " " in cell and cell not in known and not body.tally(row)[0]
        wordier = cell.count(" ") > max((other.count(" ") for other in known), default=0) + 1
        apart = not any(tail[at - 1]) and all(any(other) for other in tail[used[0] : at - 2])
        if (_NOTE.match(cell) and cell not in known) or (
            prose and (column in body.valued or wordier or apart)
        ):
            # What follows the first note is a note too, unless it is plainly a row of data.
            if not any(body.is_data(tail[later]) for later in sparse[position + 1 :]):
                return sparse[position:]
    return []


def _totals(frame: pl.DataFrame, tail: Sequence[Row], whole: bool) -> list[int]:
    """Rows that are labelled as totals, or come last without a label, and that the other rows add up to."""
    columns = [cells for cells in frame.get_columns() if cells.name != UNPARSED]
    labelled: set[int] = set()
    for cells in columns[:_LABEL_COLUMNS]:
        searched = cells if whole else cells.tail(_LABEL_COLUMNS)
        labelled.update(searched.str.contains(_LABEL).arg_true() + (len(cells) - len(searched)))
    last = frame.height - 1
    # Cells that are filled in every other row are blank in the last.
    gaps = [
        i
        for i, cell in enumerate(tail[-1])
        if not cell
        and all(
            row[i]
            for row in tail[:-1]
            if row is not tail[-1] and not any(re.match(_LABEL, c) for c in row[:_LABEL_COLUMNS])
        )
    ]
    suspects = sorted(labelled | ({last} if gaps and whole else set()))
    if not suspects or len(suspects) > min(_MOST_TOTALS, frame.height // 2):
        return []
    others = frame.filter(~pl.int_range(pl.len()).is_in(suspects))
    cleaning = {name: c for name, c in infer_cleaning(others).items() if c.kind == "number"}
    if not cleaning:
        return []
    typed = clean(pl.DataFrame([cells for cells in columns if cells.name in cleaning]), cleaning)
    numbers = pl.DataFrame(
        [typed.get_column(name).cast(pl.Float64).alias(str(i)) for i, name in enumerate(cleaning)]
    )
    parts = numbers.select(pl.when(~pl.int_range(pl.len()).is_in(suspects)).then(pl.all()).name.keep())
    found, previous = [], -1
    for at in suspects:
        row = numbers.row(at)
        spans = [parts, parts.slice(previous + 1, at - previous - 1)] if whole else []
        if any(_adds_up(row, span, labelled=at in labelled) for span in spans):
            found.append(at)
        elif (
            at == last
            and any(_BARE_LABEL.fullmatch(cell) for cell in tail[-1])
            and len(labelled) == len(found) + 1
        ):
            # The sum cannot be checked, or is of more rows than were exported. A firm named Total has no gaps.
            beyond = [v > top for v, top in zip(row, parts.max().row(0), strict=True) if None not in (v, top)]
            misplaced = any(
                _BARE_LABEL.fullmatch(c)
                for c, cells in zip(tail[-1], columns, strict=True)
                if cells.name in cleaning
            )
            if misplaced or (gaps and (any(beyond) or not beyond)) or (not whole and beyond and all(beyond)):
                found.append(at)
        previous = at
    # Where most rows with such a label are not sums, it is a category and the few that match do so by chance.
    return found if 2 * len(found) > len(labelled) else [at for at in found if at == last]


def _adds_up(row: tuple[float | None, ...], parts: pl.DataFrame, labelled: bool) -> bool:
    sums = means = compared = 0
    for value, column in zip(row, parts.get_columns(), strict=True):
        if not value or column.count() < (1 if labelled else 3):
            continue
        total = float(column.sum())
        compared += 1
        if labelled:
            sums += abs(value - total) <= _ROUNDING * abs(total)
            means += abs(value - total / column.count()) <= _ROUNDING * abs(value) and column.n_unique() > 2
        else:
            sums += abs(value - total) <= 1e-9 * abs(total) and (column != 0).sum() >= 3
    if not labelled:
        return sums == compared > 0
    return compared > 0 and (3 * sums >= compared or means == compared)

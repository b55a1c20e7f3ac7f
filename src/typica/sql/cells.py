"""A column's cleaning in SQL: the value that `tables.clean` gives each cell."""

from collections.abc import Mapping
from dataclasses import dataclass

from typica.sql.dialects import DIALECTS, Dialect
from typica.sql.quoting import is_among, literal, quote_name
from typica.tables import cleaning as _cleaning
from typica.tables.cleaning import Cleaning

TRUE_WORDS = getattr(_cleaning, "TRUE_WORDS", ("true",))
FALSE_WORDS = getattr(_cleaning, "FALSE_WORDS", ("false",))

IS_FINITE = " * 0 = 0"  # The one test for NaN and both infinities that every database and type accepts.


@dataclass(frozen=True)
class Cell:
    """A column as a query sees it."""

    sql: str
    cleaning: Cleaning
    dialect: Dialect
    raw: bool  # The table is as its database holds it, not as `typica.read` types it.


@dataclass(frozen=True)
class Cells:
    """The columns of one table, by name."""

    cleaning: Mapping[str, Cleaning]
    dialect: Dialect
    raw: bool
    alias: str | None

    def __getitem__(self, column: str) -> Cell:
        if self.alias:
            name = f"{self.alias}.{quote_name(column, self.dialect)}"
        else:
            # SQLite reads a missing column between double quotes as a string, but not between backticks.
            name = quote_name(column, DIALECTS["mysql"] if self.dialect.name == "sqlite" else self.dialect)
        return Cell(name, self.cleaning[column], self.dialect, self.raw)


def value_of(cell: Cell) -> str:
    """The cleaned number, boolean or category, which is NULL for every kind of blank."""
    if cell.cleaning.kind == "boolean":
        return _boolean(cell)
    if cell.cleaning.kind == "number":
        number = number_of(cell)
        if cell.raw and cell.cleaning.from_text:
            return number
        return f"CASE WHEN {number}{IS_FINITE} THEN {number} END" if may_not_be_finite(cell) else number
    if cell.cleaning.kind != "text":
        return cell.sql
    text = text_of(cell)
    cases = [f"WHEN {is_blank_word(cell)} THEN NULL"] if blank_words(cell) else []
    others: dict[str, list[str]] = {}
    for spelling, usual in cell.cleaning.spellings.items():
        if spelling != usual:
            others.setdefault(usual, []).append(spelling)
    for usual, spellings in others.items():
        cases.append(f"WHEN {is_among(text, spellings, cell.dialect)} THEN {literal(usual, cell.dialect)}")
    if len(cases) == 1 and blank_words(cell) == [""]:
        return f"NULLIF({text}, '')"
    return f"CASE {' '.join(cases)} ELSE {text} END" if cases else text


def text_of(cell: Cell) -> str:
    """The cell's trimmed text, which equals only the very same characters."""
    dialect = cell.dialect
    if cell.raw:
        return dialect.trim.format(dialect.exact.format(dialect.text.format(cell.sql)))
    exact = dialect.exact.format(cell.sql)
    return f"TRIM({exact})" if getattr(cell.cleaning, "padded", False) else exact


def blank_words(cell: Cell) -> list[str]:
    words = list(cell.cleaning.missing)
    # SQLite's LOWER knows only the letters A to Z.
    words += [form.encode().lower().decode() for word in words for form in (word.upper(), word.capitalize())]
    return list(dict.fromkeys(["", *words])) if cell.raw or words else []


def is_blank_word(cell: Cell, *, negated: bool = False) -> str:
    words = blank_words(cell)
    text = text_of(cell) if words == [""] else f"LOWER({text_of(cell)})"
    return is_among(text, words, cell.dialect, negated=negated)


def _boolean(cell: Cell) -> str:
    if not (cell.raw and cell.cleaning.from_text):
        return cell.sql
    text, dialect = f"LOWER({text_of(cell)})", cell.dialect
    return (
        f"CASE WHEN {is_among(text, sorted(TRUE_WORDS), dialect)} THEN {literal(True, dialect)} "
        f"WHEN {is_among(text, sorted(FALSE_WORDS), dialect)} THEN {literal(False, dialect)} END"
    )


def number_of(cell: Cell) -> str:
    """The number, or NULL for a blank other than NaN and infinity."""
    cleaning, dialect, number = cell.cleaning, cell.dialect, cell.sql
    if cell.raw and cleaning.from_text:
        number = dialect.parse_number.format(_plain_digits(cell))
    elif getattr(cleaning, "single", False) and dialect.name != "sqlite":
        # A 4-byte 0.7 is below an 8-byte one, but its text is "0.7".
        text = "CAST({0} AS CHAR)" if dialect.name == "mysql" else dialect.text
        number = f"CAST({text.format(number)} AS {dialect.double})"
    for stand_in in cleaning.stand_ins:
        number = f"NULLIF({number}, {literal(stand_in, dialect)})"
    return number


def _plain_digits(cell: Cell) -> str:
    cleaning, dialect = cell.cleaning, cell.dialect
    changes = [(mark, "") for mark in cleaning.marks]
    changes += [] if cleaning.decimal == "." else [(cleaning.decimal, ".")]
    changes += [("(", "-"), (")", "")] if cleaning.brackets else []
    text = text_of(cell)
    for old, new in changes:
        text = f"REPLACE({text}, {literal(old, dialect)}, {literal(new, dialect)})"
    return text


def may_not_be_finite(cell: Cell) -> bool:
    parsed = cell.raw and cell.cleaning.from_text
    return cell.dialect.non_finite and not parsed and not getattr(cell.cleaning, "whole", False)

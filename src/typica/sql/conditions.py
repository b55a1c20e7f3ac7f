"""A condition on one column, in SQL."""

from collections.abc import Collection

from typica.rules.conditions import Condition
from typica.rules.tree import Value
from typica.sql import cells
from typica.sql.cells import IS_FINITE, Cell
from typica.sql.quoting import is_among, literal

EXACT_INTEGERS = 2**53  # Past this, an integer and the float that Python compares may differ.


def condition_sql(condition: Condition, cell: Cell) -> str:
    """True for the rows that match, and false or NULL for the others. It can stand beside an AND."""
    by_kind = _number_tests if cell.cleaning.kind == "number" else _category_tests
    tests, blank = by_kind(condition, cell)
    if condition.values == ():
        return f"({blank})" if condition.blanks else "1 = 0"
    return f"({' AND '.join(tests)} OR {blank})" if condition.blanks else " AND ".join(tests)


def _number_tests(condition: Condition, cell: Cell) -> tuple[list[str], str]:
    """The tests for a cell that is not blank, and the test for one that is."""
    low, high, dialect = condition.low, condition.high, cell.dialect
    number = compared = cells.number_of(cell)
    if any(limit is not None and abs(limit) >= EXACT_INTEGERS for limit in (low, high)):
        compared = f"CAST({number} AS {dialect.double})"
    tests = [] if low is None else [f"{compared} >= {literal(low, dialect)}"]
    tests += [] if high is None else [f"{compared} < {literal(high, dialect)}"]
    tests += [is_among(number, condition.values, dialect)] if condition.values else []
    tests += [is_among(number, condition.excluded, dialect, negated=True)] if condition.excluded else []
    tests = tests or [f"{number} IS NOT NULL"]
    blank = f"{number} IS NULL"
    if not cells.may_not_be_finite(cell):
        return tests, blank

    # NaN ranks above every number. Typed tables hold neither it nor infinity: there only NaN gets a test.
    admits_nan = high is None and condition.values is None
    admits_least = low is None and condition.values is None
    if not condition.blanks and (admits_nan or (cell.raw and admits_least)):
        tests.append(cell.sql + IS_FINITE)
    if cell.raw:
        return tests, f"NOT COALESCE({number}{IS_FINITE}, FALSE)"
    return tests, blank if admits_nan else f"{blank} OR NOT {cell.sql}{IS_FINITE}"


def _category_tests(condition: Condition, cell: Cell) -> tuple[list[str], str]:
    dialect = cell.dialect
    is_text = cell.cleaning.kind == "text"
    category = cells.text_of(cell) if is_text else cells.value_of(cell)
    words = cells.blank_words(cell) if is_text else []
    blank = f"{category} IS NULL" + (f" OR {cells.is_blank_word(cell)}" if words else "")

    def spelt(values: Collection[Value]) -> list[Value]:
        return [*values, *(each for each, usual in cell.cleaning.spellings.items() if usual in values)]

    if condition.values is not None:
        return [is_among(category, spelt(condition.values), dialect)] if condition.values else [], blank
    excluded = spelt(condition.excluded) + ([""] if words == [""] else [])
    tests = [is_among(category, excluded, dialect, negated=True)] if excluded else []
    tests += [cells.is_blank_word(cell, negated=True)] if len(words) > 1 else []
    return tests or [f"{category} IS NOT NULL"], blank

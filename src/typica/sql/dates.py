"""A date column as a count of days since 1970, in UTC. A cell that is no date gives NULL, never an error."""

import re

from typica.sql.cells import Cell, text_of
from typica.sql.quoting import literal

_DAYS = {
    "sqlite": "CAST(JULIANDAY(DATE({0})) - 2440587.5 AS INTEGER)",
    "duckdb": "CAST(FLOOR(EPOCH({0}) / 86400) AS INTEGER)",
    "postgres": "CASE WHEN ISFINITE({0}) THEN CAST(FLOOR(EXTRACT(EPOCH FROM {0}) / 86400) AS INTEGER) END",
    "mysql": "DATEDIFF({0}, '1970-01-01')",
    "spark": "DATEDIFF({0}, DATE '1970-01-01')",
    "bigquery": "UNIX_DATE(DATE({0}))",
    "snowflake": "DATEDIFF(DAY, DATE '1970-01-01', {0})",
    "sqlserver": "DATEDIFF(DAY, '19700101', {0})",
}
_PARSE = {
    "duckdb": "TRY_STRPTIME(REGEXP_EXTRACT({text}, {shape}), {format})",
    # TO_DATE fails on 31 February; a silent JSON path does not.
    "postgres": "CAST(JSONB_PATH_QUERY_FIRST(TO_JSONB(SUBSTRING({text} FROM {shape})), {format},"
    " '{{}}', TRUE) #>> '{{}}' AS DATE)",
    "mysql": "STR_TO_DATE(REGEXP_SUBSTR({text}, {shape}), {format})",
    "spark": "TRY_TO_TIMESTAMP(REGEXP_EXTRACT({text}, {shape}, 0), {format})",
    "bigquery": "SAFE.PARSE_DATE({format}, REGEXP_EXTRACT({text}, {shape}))",
    "snowflake": "TRY_TO_DATE(REGEXP_SUBSTR({text}, {shape}), {format})",
}
_CODES = "YymdbB"
_SHAPES = ("[0-9]{4}", "[0-9]{2}", "[0-9]{1,2}", "[0-9]{1,2}", "[A-Za-z]{3}", "[A-Za-z]+")
_STRFTIME = tuple(f"%{code}" for code in _CODES)
_FIELDS = {
    "duckdb": _STRFTIME,
    "bigquery": _STRFTIME,
    "mysql": ("%Y", "%y", "%m", "%d", "%b", "%M"),
    "postgres": ("YYYY", "YY", "MM", "DD", "Mon", "Month"),
    "snowflake": ("YYYY", "YY", "MM", "DD", "MON", "MMMM"),
    "spark": ("yyyy", "yy", "M", "d", "MMM", "MMMM"),
}
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
CENTURY_PIVOT = 70  # Polars reads a two-digit year below this as 20xx.


def day_of(cell: Cell) -> str:
    parsed = cell.raw and cell.cleaning.from_text and cell.cleaning.date_format
    return _DAYS[cell.dialect.name].format(_parse(cell, parsed) if parsed else cell.sql)


def _parse(cell: Cell, date_format: str) -> str:
    """The date at the start of the text. The time of day is of no account."""
    dialect, text = cell.dialect, text_of(cell)
    fields = re.findall(f"%([{_CODES}])([^%]*)", date_format)
    if re.search("%[HI]", date_format):
        fields[-1] = (fields[-1][0], fields[-1][1][:-1].rstrip(", "))
    if dialect.name == "sqlite":
        return _parse_in_sqlite(cell, fields)
    if dialect.name == "sqlserver":
        return f"TRY_PARSE({text} AS DATE USING '{'en-GB' if fields[0][0] == 'd' else 'en-US'}')"
    shape = "".join(_SHAPES[_CODES.index(code)] + after.replace(".", "[.]") for code, after in fields)
    names = _FIELDS[dialect.name]
    layout = "".join(names[_CODES.index(code)] + after for code, after in fields)
    if dialect.name == "postgres":
        layout = f'$.datetime("{layout}")'
    return _PARSE[dialect.name].format(
        text=text, shape=literal("^" + shape, dialect), format=literal(layout, dialect)
    )


def _parse_in_sqlite(cell: Cell, fields: list[tuple[str, str]]) -> str:
    """SQLite reads only ISO dates and has no regular expressions, so the fields are cut out in turn."""
    rest, parts = "cell", {"m": "1", "d": "1"}
    for code, after in fields:
        width = 4 if code == "Y" else 2
        number = f"CAST(SUBSTR({rest}, 1, {width}) AS INTEGER)"
        if code in "bB":
            parts["m"] = f"(INSTR('{_MONTHS}', LOWER(SUBSTR({rest}, 1, 3))) + 3) / 4"
        elif code in "Yy":
            century = f"1900 + 100 * ({number} < {CENTURY_PIVOT}) + " if code == "y" else ""
            parts["Y"] = century + number
        else:
            parts[code] = number
        start = f"INSTR({rest}, {literal(after, cell.dialect)}) + {len(after)}" if after else str(width + 1)
        rest = f"SUBSTR({rest}, {start})"
    iso = f"PRINTF('%04d-%02d-%02d', {parts['Y']}, {parts['m']}, {parts['d']})"
    return (
        f"(SELECT iso FROM (SELECT {iso} AS iso FROM (SELECT {text_of(cell)} AS cell))"
        " WHERE iso = DATE(iso, '+0 days') AND iso > '1000')"
    )

"""Read a database table, or the rows of a query, in batches."""

import hashlib
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import polars as pl
import sqlalchemy as sa

from typica.errors import TypicaError, unknown_name
from typica.tables.database import connect, safe_name
from typica.tables.frames import from_values
from typica.tables.names import distinct_names, literal_name
from typica.tables.raw import RawTable, batch_rows
from typica.tables.spool import spooled

COLLECTED = "typica_collected"
# Python's rows take about ten times the memory of a frame's.
_ROWS_A_BATCH = 8
# Each protocol's code for a 4-byte float.
_SINGLE_TYPE = {"postgresql": 700, "mysql": 4, "mariadb": 4}


def open_database(url: str, table: str | None, query: str | None, share: float = 1) -> RawTable:
    """The query runs once, so that every later pass sees the same rows in the same order."""
    if table is not None and query is not None:
        raise TypicaError("pass --table or --query, not both")
    database = safe_name(url)
    with connect(url) as connection:
        if query is None:
            schema, found = find_table(connection, table, database)
            what = f"{schema}.{found}" if schema else found
            statement: Any = _select_all(connection, schema, found)
            run, name, detail = connection.execute, f"{database} [{what}]", f'table "{what}"'
        else:
            statement = query.strip().rstrip("; \n")
            what = f"query {hashlib.sha256(' '.join(statement.split()).encode()).hexdigest()[:8]}"
            run, name, detail = connection.exec_driver_sql, f"{database} [query]", "query"  # type: ignore[assignment]
        raw = RawTable(
            name,
            "database",
            connection.dialect.name,
            pl.DataFrame(),
            details=(detail,),
            identity=f"{safe_name(url, absolute=True)} [{what}]",
            table=None if query is not None else what,
        )
        # Without no_parameters the driver would take the % of a LIKE for a placeholder.
        options = {"stream_results": True, "no_parameters": query is not None}
        with run(statement, execution_options=options) as result:
            if not result.returns_rows:
                raise TypicaError(f"the query on {database} gives no rows; write a SELECT")
            return spooled(_batches(result, connection.dialect.name), raw, share)


def find_table(connection: sa.Connection, wanted: str | None, database: str) -> tuple[str | None, str]:
    """The schema and name of the table or view that the user means, or of the only one."""
    inspector = sa.inspect(connection)

    def listed(schema: str | None) -> list[str]:
        names = [*inspector.get_table_names(schema), *inspector.get_view_names(schema)]
        if connection.dialect.name == "postgresql":
            names += inspector.get_materialized_view_names(schema)
            names += inspector.get_foreign_table_names(schema)  # type: ignore[attr-defined]
        return sorted(names)

    def match(name: str, among: Sequence[str]) -> str | None:
        name = name if name in among else name.strip('"`')
        return name if name in among else next((n for n in among if n.lower() == name.lower()), None)

    if (
        connection.dialect.name == "mysql"
        and not connection.engine.url.database
        and "." not in (wanted or "")
    ):
        raise TypicaError(f"{database} names no database; end the URL with /NAME")
    names = listed(None) if inspector.default_schema_name else []
    if wanted is None:
        choices = [name for name in names if name == COLLECTED or not name.startswith("typica_")]
        if len(choices) == 1:
            return None, choices[0]
        if not choices:
            raise TypicaError(f"{database} has no tables of data; pass --table SCHEMA.NAME or --query")
        listing = ", ".join(f'"{name}"' for name in choices[:12]) + (", ..." if len(choices) > 12 else "")
        raise TypicaError(
            f"{database} has {len(choices)} tables; pass --table with one of {listing}, or --query"
        )
    if found := match(wanted, names):
        return None, found
    prefix, _, rest = wanted.partition(".")
    if rest and (schema := match(prefix, inspector.get_schema_names())):
        names, wanted = listed(schema), rest
        if found := match(rest, names):
            return schema, found
    raise (
        unknown_name("table", wanted, names, database)
        if names
        else TypicaError(f'{database} has no table "{wanted}"')
    )


def _select_all(connection: sa.Connection, schema: str | None, name: str) -> sa.Select[Any]:
    """In key order where there is a key, so that the same table gives the same result."""
    key = sa.inspect(connection).get_pk_constraint(name, schema)["constrained_columns"]
    table = sa.table(sa.quoted_name(name, True), schema=schema and sa.quoted_name(schema, True))
    order: list[sa.ColumnClause[Any]] = [sa.column(sa.quoted_name(column, True)) for column in key]
    return sa.select(sa.text("*")).select_from(table).order_by(*order)


def _batches(result: sa.CursorResult[Any], dialect: str) -> Iterator[pl.DataFrame]:
    names = [literal_name(name) for name in result.keys()]  # noqa: SIM118 - a result is not a dict.
    if len(set(names)) < len(names) or not all(names):
        names = distinct_names(names)
    described = result.cursor.description if result.cursor else [(None, None)] * len(names)
    singles = [column[1] == _SINGLE_TYPE.get(dialect, ...) for column in described]
    yield pl.DataFrame(schema=dict.fromkeys(names, pl.Null))
    while rows := result.fetchmany(max(1, batch_rows(len(names)) // _ROWS_A_BATCH)):
        columns = zip(names, zip(*rows, strict=True), singles, strict=True)
        yield pl.DataFrame([_column(name, list(values), single) for name, values, single in columns])


def _column(name: str, values: list[Any], single: bool) -> pl.Series:
    if single:
        return pl.Series(name, values, pl.Float32)
    if isinstance(next((value for value in values if value is not None), None), Decimal):
        whole = all(value is None or value.as_tuple().exponent == 0 for value in values)
        values = [None if value is None else int(value) if whole else float(value) for value in values]
    cells = from_values(name, values)
    zoned = isinstance(cells.dtype, pl.Datetime) and cells.dtype.time_zone
    return cells.dt.convert_time_zone("UTC") if zoned else cells

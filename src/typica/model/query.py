"""A model as SQL."""

from typica.model.learnt import Learnt
from typica.sql.select import select_sql
from typica.tables.marks import own_name


def model_sql(learnt: Learnt, table: str | None = None, dialect: str | None = None) -> str:
    """One SELECT of a table's columns and each row's pattern. The defaults are the source's own."""
    return select_sql(
        learnt.labelling.tree,
        learnt.cleaning,
        table=learnt.source.table if table is None else table,
        dialect=dialect or learnt.source.dialect,
        origin=learnt.source.origin,
        pattern_column=own_name("pattern", learnt.columns),
        rollup=learnt.rollup,
        names=learnt.names,
    )

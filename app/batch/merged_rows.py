"""Decides whether lines that share a merged cell are one record or several."""

from collections.abc import Mapping
from dataclasses import replace

from wellworn.batch.cell_formats import Column
from wellworn.batch.table import EMPTY, Row, Table


def with_merged_rows_joined(table: Table, columns: Mapping[int, Column]) -> Table:
    """Drops each merged line that adds no value, since it is part of the record above.

    `columns` are the columns that hold a parameter.
    """
    rows: list[Row] = []
    for row in table.rows:
        own = {at: column for at, column in columns.items() if at not in row.merged} if row.merged else {}
        if not (rows and row.merged and len(own) < len(columns)):
            rows.append(row)
        elif filled := _filled(row, own):
            rows.append(row if _is_a_record(filled, rows[-1], own) else row._replace(fault=_doubt(rows[-1])))
    return replace(table, rows=rows)


def _is_a_record(filled: set[int], above: Row, own: Mapping[int, Column]) -> bool:
    """A list may continue in the next line. So may a record whose first line has empty cells."""
    return filled == _filled(above, own) and all(own[at].parameter.type != "list" for at in filled)


def _filled(row: Row, columns: Mapping[int, Column]) -> set[int]:
    return {at for at in columns if row.cell(at) != EMPTY}


def _doubt(above: Row) -> str:
    return (
        f"It shares merged cells with row {above.number}, and may be a part of that record or a record of its own. "
        "Unmerge them, and give each record one whole row."
    )

"""A program that holds a column as decimals writes 12.0 for 12, also for a postcode. But 2.0 may be a version."""

import re
from collections.abc import Mapping
from dataclasses import replace

from wellworn.batch.cell_formats import Column
from wellworn.batch.table import Row, Table

_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+")


def with_added_decimals_refused(table: Table, columns: Mapping[int, Column]) -> Table:
    """Marks the cells of each column whose decimals all end in .0, where the parameter's example has only digits."""
    doubtful = {at: column for at, column in columns.items() if _is_doubtful(column, table, at)}

    def checked(row: Row) -> Row:
        cells = list(row.cells)
        for at, column in doubtful.items():
            if _DECIMAL.fullmatch(text := row.cell(at).text):
                cells[at] = cells[at]._replace(fault=_advice(text, column))
        return row._replace(cells=cells)

    return replace(table, rows=list(map(checked, table.rows))) if doubtful else table


def _is_doubtful(column: Column, table: Table, at: int) -> bool:
    if not column.parameter.has_whole_example or column.is_number:
        return False
    decimals = [text for row in table.rows if _DECIMAL.fullmatch(text := row.cell(at).text)]
    return bool(decimals) and all(text.endswith(".0") for text in decimals)


def _advice(text: str, column: Column) -> str:
    return (
        f"It holds {text}, while the example is {column.parameter.example}, so a program may have added the .0. "
        f"Save the column without it, or make {text} the example in the workflow."
    )

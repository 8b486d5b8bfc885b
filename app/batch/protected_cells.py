"""Removes the apostrophe that keeps a spreadsheet from running a text as a formula, as our own files have it."""

from dataclasses import replace

from wellworn.batch.table import Cell, Table
from wellworn.engine.running.result_files import from_cell

TOLD = ("status", "cause", "reason", "proof", "run")  # the columns that follow `row` in a results file


def without_protection(table: Table) -> Table:
    titles = [title.casefold().replace("result_", "") for title in table.header]
    is_results = {"row", *TOLD} <= {*titles}

    def plain(cell: Cell) -> Cell:
        if cell.is_exact or not cell.text.startswith("'"):
            return cell
        is_quotation = not is_results and "'" in cell.text.lstrip("'")  # as in: '-ish' is a suffix
        return cell if is_quotation else cell._replace(text=from_cell(cell.text))

    for row in table.rows:
        row.cells[:] = map(plain, row.cells)
    return replace(table, header=[from_cell(title) for title in table.header])

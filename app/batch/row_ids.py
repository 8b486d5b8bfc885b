"""The column that identifies a row. With it, a row stays the same request however its values are edited."""

from wellworn.batch.item import Item
from wellworn.batch.secret_cells import without_secrets
from wellworn.batch.table import Table, fold
from wellworn.core.errors import BadInput


def identify(items: list[Item], table: Table, column: str) -> None:
    """Gives each item the id of its row. Raises BadInput unless every row has one of its own."""
    at = _column_named(column, table.header)
    by_id: dict[str, Item] = {}
    for item, row in zip(items, table.rows, strict=True):
        text, place = row.cell(at).text, f"{item.label}, column {table.header[at]}"
        if not text.strip():
            raise BadInput(f"{place}: It is empty, and --id needs it to tell the row. Fill it in.")
        if without_secrets(text, item.job.row_secrets) != text:
            raise BadInput(f"{place}: It holds a secret, which no key may hold. Name another column for --id.")
        item.identity = text.lstrip("0") if text.isdecimal() and text.strip("0") else text  # a spreadsheet drops zeros
        if (first := by_id.setdefault(item.identity, item)) is not item:
            raise BadInput(f"{place}: It is the same as in {first.label}, and --id needs each row to have its own.")


def _column_named(name: str, header: list[str]) -> int:
    found = [at for at, title in enumerate(header) if title == name]
    found = found or [at for at, title in enumerate(header) if fold(title) == fold(name)]
    if len(found) != 1:
        titles = ", ".join(filter(None, header))[:500]
        raise BadInput(f"--id must name one column, and {name!r} names {len(found)}. The header has: {titles}")
    return found[0]

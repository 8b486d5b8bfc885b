"""The columns that hold a secret of each row. No message and no results file shows their cells."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Self

from wellworn.batch.cell_formats import Column, Locale
from wellworn.batch.table import Row, Table, fold
from wellworn.core.errors import BadInput
from wellworn.core.masking import mark
from wellworn.core.workflow.model import Parameter, Workflow
from wellworn.engine.preparing.row_secrets import SHORTEST


@dataclass(frozen=True)
class SecretColumns:
    places: dict[str, int]  # by the secret's name

    @classmethod
    def of(cls, workflow: Workflow, table: Table) -> Self:
        """The environment never stands in for a missing column, or all rows would get one password."""
        _refuse_shared_secrets(workflow, table.header)
        places = {}
        for name in workflow.row_secrets:
            found = [at for at, title in enumerate(table.header) if fold(title) == fold(name)]
            if len(found) > 1:
                raise BadInput(f"{name} is given by {' and by '.join(f'column {at + 1}' for at in found)}. Keep one.")
            if found:
                places[name] = found[0]
            elif table.rows:
                raise BadInput(_no_column(name, table.header))
        return cls(places)

    def columns(self, locale: Locale) -> dict[int, Column]:
        """A secret is plain text, even if it looks like a date or a number."""
        return {at: Column(Parameter(type="string"), locale, [], is_number=False) for at in self.places.values()}

    def secrets_in(self, row: Row) -> dict[str, str]:
        return {name: row.cell(at).text for name, at in self.places.items()}

    def faults_in(self, row: Row, columns: dict[int, Column]) -> Iterator[tuple[str, str]]:
        for name, at in self.places.items():
            try:
                if not columns[at].value(row.cell(at)):
                    yield name, "It is empty. Fill it in."
            except BadInput:  # its message quotes the cell
                yield (
                    name,
                    "A spreadsheet has changed it, or it cannot be typed. Enter it again, as text.",
                )


def without_secrets(text: str, secrets: Mapping[str, str]) -> str:
    """Masks a row's secrets. A Masker for each row would be too slow for a long list."""
    for name in sorted(secrets, key=lambda name: -len(secrets[name])):
        if len(secrets[name]) >= SHORTEST:
            text = text.replace(secrets[name], mark(name))
    return text


def _refuse_shared_secrets(workflow: Workflow, header: list[str]) -> None:
    titles = {fold(title): title for title in header}
    missing = [name for name in workflow.row_secrets if fold(name) not in titles]
    for name in workflow.shared_secrets:
        if (title := titles.get(fold(name))) is None or fold(name) in map(fold, workflow.row_secrets):
            continue
        if missing:
            other = f"If the column holds each row's {missing[0]}, rename it to {missing[0]}."
        else:
            other = "If each row has its own, list that secret under `row_secrets` in the workflow."
        raise BadInput(
            f"{name} is a secret that all rows share. Remove the column {title!r}, "
            f"and set WELLWORN_SECRET_{name.upper()}. {other}"
        )


def _no_column(name: str, header: list[str]) -> str:
    titles = {fold(title): title for title in header}
    near = get_close_matches(fold(name), titles, n=1)
    move = f"Rename the column {titles[near[0]]!r} if it is that one." if near else "Add one."
    return f"No column is named {name}, which is a secret of each row. {move}"

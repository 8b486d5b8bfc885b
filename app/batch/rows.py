"""Turns a file of rows into checked jobs. Every row is checked before any row is run."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path

from wellworn.batch.added_decimals import with_added_decimals_refused
from wellworn.batch.cell_formats import Column, Locale
from wellworn.batch.item import Item
from wellworn.batch.merged_rows import with_merged_rows_joined
from wellworn.batch.protected_cells import without_protection
from wellworn.batch.secret_cells import SecretColumns, without_secrets
from wellworn.batch.split_numbers import with_split_numbers_refused
from wellworn.batch.table import EMPTY, Row, Table, fold
from wellworn.batch.text_files import DELIMITERS, decoded, read_delimited, read_json
from wellworn.batch.totals import with_totals_refused
from wellworn.core.errors import BadInput
from wellworn.core.files import read_bytes
from wellworn.core.workflow.model import Workflow
from wellworn.engine.preparing.job import Job
from wellworn.engine.preparing.values import check_files, checked_values

LARGEST_FILE = 50_000_000
MOST_FAULTS_TOLD, MOST_BAD_ROWS = 20, 100
Params = Mapping[str, object]


def read_table(
    path: Path,
    names: Collection[str],
    *,
    required: Collection[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
) -> Table:
    """Reads a file of rows. The parameters in `names` identify the header, and the `required` ones the sheet."""
    content = read_bytes(path, "file of rows", LARGEST_FILE)
    try:
        if content.startswith(b"PK\x03\x04"):
            from wellworn.batch.workbooks import read_workbook  # openpyxl is slow to import

            table = read_workbook(content, names, required, sheet)
        elif content.startswith(b"\xd0\xcf\x11\xe0"):
            raise BadInput("It is an old .xls workbook, or has a password. Save it as .xlsx or .csv, with no password.")
        else:
            table = _read_text(content, path.suffix.lower(), names, encoding)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    if table is None:
        raise BadInput(f"{path} has no header that names a parameter. Add a first row with: {', '.join(names)}")
    return without_protection(table)


def _read_text(content: bytes, suffix: str, names: Collection[str], encoding: str | None) -> Table | None:
    text, encoding = decoded(content, encoding)
    table: Table | None
    if suffix in (".jsonl", ".ndjson", ".json") or text.lstrip().startswith('{"'):
        table = read_json(text)
    else:
        table = read_delimited(text, names, "\t" + DELIMITERS if suffix in (".tsv", ".tab") else DELIMITERS)
    return table and replace(table, source=f"text in {encoding}")


@dataclass
class RowChecker:
    workflow: Workflow
    table: Table  # replaced by a table with one row for each record
    locale: Locale
    job_for: Callable[[Params], Job]
    constants: Params = field(default_factory=dict)  # values for every row

    def __post_init__(self) -> None:
        self._secrets = SecretColumns.of(self.workflow, self.table)
        self._places = self._match_header()
        self._columns = {at: Column.of(self.workflow, name, self.locale) for name, at in self._places.items()}
        self._columns |= self._secrets.columns(self.locale)
        self._others = [at for at in range(len(self.table.header)) if at not in self._columns]
        self.table = with_merged_rows_joined(self.table, self._columns)
        self.table = with_split_numbers_refused(self.table, self._columns)
        self.table = with_added_decimals_refused(self.table, self._columns)
        self.table = with_totals_refused(self.table)

    def items(self) -> list[Item]:
        """Returns an item for each row. Raises BadInput that names the bad cells by row and column."""
        for name, value in self.constants.items():
            if fault := self._fault_of(name, value):
                raise BadInput(fault)
        items, bad = [], []
        for row in self.table.rows:
            if isinstance(item := self._item(row), Item):
                items.append(item)
                continue
            bad.append([without_secrets(fault, self._secrets.secrets_in(row)) for fault in item])
            if len(bad) == MOST_BAD_ROWS:
                break
        if bad:
            raise BadInput(_report(bad, len(self.table.rows)))
        return items

    def _match_header(self) -> dict[str, int]:
        header, parameters = self.table.header, self.workflow.parameters
        places: dict[str, int] = {}
        for name in parameters:
            found = [at for at, title in enumerate(header) if _stands_for(title, name, parameters)]
            if len(found) + (name in self.constants) > 1:
                sources = [f"column {at + 1} ({header[at]})" for at in found] + ["--param"] * (name in self.constants)
                raise BadInput(f"{name} is given by {' and by '.join(sources)}. Keep one.")
            if found and found[0] in self._secrets.places.values():
                raise BadInput(f"The column {header[found[0]]!r} fits {name} and a secret. Rename one in the workflow.")
            if found:
                places[name] = found[0]
        self._refuse_missing_columns(places)
        return places

    def _refuse_missing_columns(self, places: dict[str, int]) -> None:
        header, parameters = self.table.header, self.workflow.parameters
        taken = {*places.values(), *self._secrets.places.values()}
        others = {fold(title): title for at, title in enumerate(header) if at not in taken}
        for name in parameters.keys() - places.keys() - self.constants.keys() if self.table.rows else ():
            near = get_close_matches(fold(name), others, n=1, cutoff=0.8)
            if near or parameters[name].default is None:  # a default must not hide a mistyped column
                move = f"Rename the column {others[near[0]]!r} if it is that one" if near else "Add one"
                raise BadInput(
                    f"No column is named {name}. {move}, or give all rows one value with --param {name}=…\n"
                    f"The header has: {', '.join(filter(None, header))[:500]}"
                )

    def _item(self, row: Row) -> Item | list[str]:
        label = f"row {row.number}"
        if row.fault or len(row.cells) > len(self.table.header):
            return [f"{label}: {row.fault or 'It has more cells than the header.'}"]
        values, faults = self._read(row)
        try:
            if not faults:
                rank = tuple([row.cell(at).text for at in self._others])
                return Item(label, self.job_for({**self.constants, **values, **self._secrets.secrets_in(row)}), rank)
        except BadInput as error:
            if not any(self._fault_of(name, value) for name, value in values.items()):
                return [f"{label}: {error}"]
        return list(self._told(label, faults | {name: self._fault_of(name, value) for name, value in values.items()}))

    def _read(self, row: Row) -> tuple[dict[str, object], dict[str, str]]:
        """Returns the values of the parameters, and the faults of all cells."""
        values: dict[str, object] = {}
        faults = dict(self._secrets.faults_in(row, self._columns))
        for name, at in self._places.items():
            try:
                if (cell := row.cell(at)) != EMPTY:
                    values[name] = self._columns[at].value(cell)
                elif self.workflow.parameters[name].default is None:
                    move = f"Fill it in, or give {name} a default or `optional: true` in the workflow."
                    faults[name] = f"It is empty. {move}"
            except BadInput as error:
                faults[name] = str(error)
        return values, faults

    def _fault_of(self, name: str, value: object) -> str:
        parameters = self.workflow.parameters
        alone = self.workflow.model_copy(
            update={"parameters": {name: parameters[name]} if name in parameters else parameters}
        )
        try:
            check_files(alone, checked_values(alone, {name: value}))
        except BadInput as error:
            return str(error)
        return ""

    def _told(self, label: str, faults: dict[str, str]) -> Iterator[str]:
        for name, at in sorted((self._places | self._secrets.places).items(), key=lambda place: place[1]):
            if faults.get(name):
                yield f"{label}, column {self.table.header[at]}: {faults[name][:400]}"


def _report(bad: list[list[str]], rows: int) -> str:
    """`bad` has the faults of each bad row."""
    lines = [line for faults in bad for line in faults]
    more = [f"and {len(lines) - MOST_FAULTS_TOLD:,} more"] if len(lines) > MOST_FAULTS_TOLD else []
    count = f"At least {len(bad):,}" if len(bad) == MOST_BAD_ROWS else f"{len(bad):,}"
    head = f"{count} of {rows:,} rows cannot be used, so nothing was sent."
    return "\n  ".join([head, *lines[:MOST_FAULTS_TOLD], *more])


def _stands_for(title: str, name: str, parameters: Collection[str]) -> bool:
    return title == name or (title not in parameters and fold(title) == fold(name))

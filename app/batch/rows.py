"""From a file of rows to checked jobs. Every row is checked before any is run."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from wellworn.batch.cell_formats import Column, Locale
from wellworn.batch.plan import Item
from wellworn.batch.table import Cell, Row, Table, fold
from wellworn.batch.text_files import DELIMITERS, decoded, read_delimited, read_json_lines
from wellworn.core.errors import BadInput
from wellworn.core.files import read_bytes
from wellworn.core.workflow.model import Workflow
from wellworn.engine.job import Job
from wellworn.replayer.values import check_files, checked_values

LARGEST_FILE = 50_000_000
MOST_FAULTS_TOLD = 20
Params = Mapping[str, object]


def read_table(path: Path, names: Collection[str], *, encoding: str | None = None, sheet: str | None = None) -> Table:
    """`names` are the parameters, by which the header is found."""
    content = read_bytes(path, "file of rows", LARGEST_FILE)
    try:
        table = _parsed(content, path.suffix.lower(), names, encoding, sheet)
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    if table is None:
        raise BadInput(f"{path} has no header that names a parameter. Add a first row with: {', '.join(names)}")
    return table


def _parsed(
    content: bytes, suffix: str, names: Collection[str], encoding: str | None, sheet: str | None
) -> Table | None:
    if content.startswith(b"PK\x03\x04"):
        from wellworn.batch.workbooks import read_workbook  # openpyxl is slow to import

        return read_workbook(content, names, sheet)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise BadInput("It is an old .xls workbook, or has a password. Save it as .xlsx or .csv, without one.")
    text = decoded(content, encoding)
    if suffix in (".jsonl", ".ndjson", ".json") or text.lstrip().startswith('{"'):
        return read_json_lines(text)
    return read_delimited(text, names, "\t" + DELIMITERS if suffix in (".tsv", ".tab") else DELIMITERS)


@dataclass
class RowChecker:
    workflow: Workflow
    table: Table
    locale: Locale
    job_for: Callable[[Params], Job]
    constants: Params = field(default_factory=dict)  # values for every row

    def __post_init__(self) -> None:
        self._places = self._match_header()
        self._columns = {name: Column.of(self.workflow, name, self.locale) for name in self._places}

    def items(self) -> list[Item]:
        """One for each row. Raises BadInput that names the bad ones by row and column."""
        for name, value in self.constants.items():
            if fault := self._fault_of(name, value):
                raise BadInput(fault)
        checked = [self._item(row) for row in self.table.rows]
        if bad := [faults for faults in checked if isinstance(faults, list)]:
            lines = [line for faults in bad for line in faults]
            more = [f"and {len(lines) - MOST_FAULTS_TOLD:,} more"] * (len(lines) > MOST_FAULTS_TOLD)
            head = f"{len(bad):,} of {len(checked):,} rows cannot be used, so nothing was sent."
            raise BadInput("\n  ".join([head, *lines[:MOST_FAULTS_TOLD], *more]))
        return [item for item in checked if isinstance(item, Item)]

    def _match_header(self) -> dict[str, int]:
        header, parameters = self.table.header, self.workflow.parameters
        for name in self.workflow.secrets:
            if fold(name) in map(fold, header):
                raise BadInput(f"{name} is a secret. Remove its column, and set WELLWORN_SECRET_{name.upper()}.")
        places: dict[str, int] = {}
        for name in parameters:
            found = [at for at, title in enumerate(header) if _stands_for(title, name, parameters)]
            if len(found) + (name in self.constants) > 1:
                sources = [f"column {at + 1} ({header[at]})" for at in found] + ["--param"] * (name in self.constants)
                raise BadInput(f"{name} is given by {' and by '.join(sources)}. Keep one.")
            if found:
                places[name] = found[0]
        others = {fold(title): title for at, title in enumerate(header) if at not in places.values()}
        for name in parameters.keys() - places.keys() - self.constants.keys() if self.table.rows else ():
            near = get_close_matches(fold(name), others, n=1, cutoff=0.8)
            if near or parameters[name].default is None:  # a default must not stand in for a mistyped column
                move = f"Rename the column {others[near[0]]!r} if it is that one" if near else "Add one"
                raise BadInput(
                    f"No column is named {name}. {move}, or give all rows one value with --param {name}=…\n"
                    f"The header has: {', '.join(filter(None, header))[:500]}"
                )
        return places

    def _item(self, row: Row) -> Item | list[str]:
        label, width = f"row {row.number}", len(self.table.header)
        if fault := row.fault or (
            any(cell.text for cell in row.cells[width:]) and "It has more cells than the header."
        ):
            return [f"{label}: {fault}"]
        values: dict[str, object] = {}
        faults: dict[str, str] = {}
        for name, at in self._places.items():
            try:
                values |= self._value(name, row.cells[at] if at < len(row.cells) else Cell())
            except BadInput as error:
                faults[name] = str(error)
        try:
            if not faults:
                rank = tuple(cell.text for at, cell in enumerate(row.cells) if at not in self._places.values())
                return Item(label, self.job_for({**self.constants, **values}), rank)
        except BadInput as error:
            if not any(self._fault_of(name, value) for name, value in values.items()):
                return [f"{label}: {error}"]
        return list(self._told(label, faults | {name: self._fault_of(name, value) for name, value in values.items()}))

    def _value(self, name: str, cell: Cell) -> dict[str, object]:
        if cell != Cell():
            return {name: self._columns[name].value(cell)}
        if self.workflow.parameters[name].default is None:
            raise BadInput(f'It is empty. Fill it in, or give {name} a default in the workflow, such as default: "".')
        return {}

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
        for name, at in sorted(self._places.items(), key=lambda place: place[1]):
            if faults.get(name):
                yield f"{label}, column {self.table.header[at]}: {faults[name][:400]}"


def _stands_for(title: str, name: str, parameters: Collection[str]) -> bool:
    return title == name or (title not in parameters and fold(title) == fold(name))

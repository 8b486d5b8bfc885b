"""The results file. The ledger holds every result, so the file can always be written again."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from wellworn.batch.earlier_results import runs_that_may_have_written
from wellworn.batch.item import Item
from wellworn.batch.protected_cells import TOLD
from wellworn.batch.secret_cells import without_secrets
from wellworn.batch.table import Table, fold
from wellworn.core.errors import BadInput
from wellworn.core.files import write_text
from wellworn.core.masking import Masker
from wellworn.engine.running.result_files import as_cell
from wellworn.library.runs.history import Runs

NOT_RUN = "not run"
OF_THE_WAY = ("way", "why_browser")


def check_results_path(path: Path, inputs: Iterable[Path]) -> None:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".json"):
        raise BadInput(f"Results are written as .csv, .tsv or .jsonl, not as {path.suffix}. Change --out.")
    if path.exists() and (not path.is_file() or any(one.exists() and path.samefile(one) for one in inputs)):
        raise BadInput(f"--out {path} is an input, or not a plain file. Name another file for the results.")


@dataclass
class ResultsFile:
    path: Path
    table: Table
    items: list[Item]  # one for each row of the table
    outputs: list[str]
    masker: Masker
    tells_way: bool = False

    def __post_init__(self) -> None:
        self._rows = {id(item): row for item, row in zip(self.items, self.table.rows, strict=True)}
        self._earlier_lines: dict[int, str] = {}  # by the id of an item that will not run, and so cannot change
        self._is_json = self.path.suffix.lower() in (".jsonl", ".ndjson")
        self._delimiter = "\t" if self.path.suffix.lower() == ".tsv" else ";" if self.table.delimiter == ";" else ","
        self._header = list(self.table.header)
        for name in ("row", *TOLD, *self.outputs, *self._last_columns):
            while fold(name) in map(fold, self._header):
                name = f"result_{name}"
            self._header.append(name)

    @property
    def _last_columns(self) -> tuple[str, ...]:
        return OF_THE_WAY if self.tells_way else ()

    def refuse_another_ledgers(self, runs: Runs) -> None:
        """Raises BadInput if the file lists a run that this ledger lacks, since the rows would be sent again.

        That happens when a scheduler's user has another home folder, or when a queue has its own ledger.
        """
        for run in islice(self._earlier_runs(), 1):
            try:
                runs.get(run)
            except BadInput:
                raise BadInput(
                    f"{self.path} lists run {run}, which this ledger does not know, so its rows would be sent "
                    "again. Use the same WELLWORN_HOME and --queue as before. To send them, remove the file."
                ) from None

    def _earlier_runs(self) -> Iterator[str]:
        status, *_, run = self._header[len(self.table.header) + 1 :][: len(TOLD)]
        return runs_that_may_have_written(self.path, status, run, is_json=self._is_json)

    def begin(self) -> None:
        """Writes the header and the rows that earlier runs have finished."""
        earlier = (item for item in self.items if item.result and not item.is_due)
        self._earlier_lines = {id(item): self._line(self._cells(item)) for item in earlier}
        self._write(self._earlier_lines.values())

    def add(self, item: Item) -> None:
        with self.path.open("a", encoding="utf-8", newline="") as file:
            file.write(self._line(self._cells(item)))

    def finish(self) -> None:
        """Writes every row, in the order of the input."""
        self._write(self._earlier_lines.get(id(item)) or self._line(self._cells(item)) for item in self.items)

    def _write(self, lines: Iterable[str]) -> None:
        head = "" if self._is_json else "\ufeff" + self._line([*self._header])  # the BOM tells Excel that it is UTF-8
        write_text(self.path, head + "".join(lines))

    def _cells(self, item: Item) -> list[object]:
        row, width = self._rows[id(item)], len(self.table.header)
        given = [self._shown(row.cell(at).text, item) for at in range(width)]
        told = (
            {name: getattr(item.result, name) for name in (*TOLD, *OF_THE_WAY)} if item.result else {"status": NOT_RUN}
        )
        read = [item.result.outputs.get(name, "") if item.result else "" for name in self.outputs]
        way = [told.get(name) or "" for name in self._last_columns]
        return [*given, row.number, *(told.get(name) or "" for name in TOLD), *read, *way]

    def _shown(self, text: str, item: Item) -> str:
        """A row's secret is masked in every column, since a list may have it twice."""
        return self.masker.text(without_secrets(text, item.job.row_secrets)) if text else text

    def _line(self, cells: list[object]) -> str:
        line = io.StringIO()
        if self._is_json:
            line.write(json.dumps(dict(zip(self._header, cells, strict=True)), ensure_ascii=False) + "\n")
        else:
            texts = (cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False) for cell in cells)
            csv.writer(line, delimiter=self._delimiter, lineterminator="\n").writerow(map(as_cell, texts))
        return line.getvalue().encode(errors="replace").decode()

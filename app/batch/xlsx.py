"""Streams the cells of an XLSX file. openpyxl reads its index and its styles.

openpyxl's own cells lack the East Asian date formats, keep escapes such as _x000D_, and need a second pass to show
whether a formula has a value. python-calamine's have no formats, errors or hidden rows.
"""

import io
import re
import warnings
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from zipfile import BadZipFile, ZipFile

from lxml import etree
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import from_ISO8601
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import ARC_STYLE, SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import fromstring

from wellworn.batch.number_formats import date_cell, number_cell, text_cell
from wellworn.batch.table import EMPTY, MOST_COLUMNS, Cell, Row, typed_in
from wellworn.core.errors import BadInput

LARGEST_UNPACKED = 200_000_000
# What zipfile, lxml and openpyxl raise for a damaged part.
DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(SyntaxError, LookupError, ValueError, TypeError, AttributeError, OverflowError),
)
_ROW, _VALUE, _FORMULA, _INLINE, _STRING, _TEXT, _RUN, _MERGE = (
    f"{{{SHEET_MAIN_NS}}}{tag}" for tag in ("row", "v", "f", "is", "si", "t", "r", "mergeCell")
)
# ECMA-376 part 1, 18.8.30, leaves the codes of these East Asian and Thai formats to the locale.
_BUILT_IN = {
    **BUILTIN_FORMATS,
    **dict.fromkeys([*range(27, 37), *range(50, 59), *range(71, 82)], "yyyy-mm-dd"),
    **{67: "0%", 68: "0.00%", 79: "[h]:mm:ss"},
}
_HAS_CONTENT = etree.XPath("boolean(*/*)", regexp=False)
_HIDDEN = "It is hidden, perhaps by a filter. Show it, or delete it."
_NO_RESULT = "Its formula was never calculated. Open the file in a spreadsheet, recalculate it, and save it."
_TRUE = ("1", "true")
_SUM = re.compile(r"[=+]*(?:SUM\(|SUBTOTAL\(\d+,|AGGREGATE\(\d+,\d+,)\$?([A-Z]+)\$?\d+:\$?\1\$?\d+\)")
_TABLE_TOTAL = re.compile(r"SUBTOTAL\(\d+,[^\[\]]*\[[^\[\]]*]\)")  # in the total row of an Excel table


@dataclass
class Sheet:
    title: str
    path: str
    is_visible: bool
    is_active: bool
    merges: set[str] = field(default_factory=set)  # known once all its rows have been read


class Workbook:
    def __init__(self, content: bytes) -> None:
        if sum(part.file_size for part in ZipFile(io.BytesIO(content)).infolist()) > LARGEST_UNPACKED:
            raise BadInput(f"Unpacked, it is over {LARGEST_UNPACKED // 1_000_000} MB. Save the sheet as CSV.")
        self._reader: Any = ExcelReader(io.BytesIO(content), keep_links=False)
        with warnings.catch_warnings(action="ignore"):  # it warns about extensions that it skips
            self._reader.read_manifest()
            self._reader.read_workbook()
            self._formats = self._read_formats()
            parts = list(self._reader.parser.find_sheets())
            self._is_calculated = self._was_calculated()
        active = next((view.activeTab for view in self._reader.wb.views), 0)
        self.sheets = [
            Sheet(sheet.name, link.target, sheet.state not in ("hidden", "veryHidden"), at == active)
            for at, (sheet, link) in enumerate(parts)
            if link.Type.endswith("/worksheet")
        ]

    def rows(self, sheet: Sheet) -> Iterator[Row]:
        """The rows that are not empty."""
        number, arrays = 0, list[CellRange]()
        for element in self._elements(sheet.path, _ROW, _MERGE):
            if element.tag == _MERGE:
                sheet.merges.add(element.get("ref"))
                continue
            number = int(element.get("r", number + 1))
            # A cell without children only has a style, and a sheet may hold millions of them.
            if _HAS_CONTENT(element) and (cells := self._cells(element)):
                formulas = list(element.iter(_FORMULA))
                if not self._is_calculated:
                    arrays = _arrays_reaching(number, arrays, formulas)
                    _refuse_results_of(arrays, cells)
                fault = _HIDDEN if element.get("hidden") in _TRUE else ""
                yield Row(number, cells, fault, adds_up=any(map(_adds_up_its_column, formulas)))

    def _cells(self, row: Any) -> list[Cell]:
        cells: list[Cell] = []
        column = 0
        for element in row:
            address = element.get("r")
            column = column_index_from_string(address.rstrip("0123456789")) if address else column + 1
            if len(element) and column <= MOST_COLUMNS + 1 and (cell := self._cell(element)) != EMPTY:
                cells += [EMPTY] * (column - len(cells))
                cells[column - 1] = cell
        return cells

    def _cell(self, element: Any) -> Cell:
        value, has_formula = _content_of(element)
        kind = element.get("t", "n")
        if has_formula and (not self._is_calculated or value is None or (not value and kind == "n")):
            return Cell(fault=_NO_RESULT)
        if not value:
            return EMPTY
        return self._typed(value, kind, self._formats.get(element.get("s", "0"), "General"))

    def _typed(self, value: str, kind: str, code: str) -> Cell:
        match kind:
            case "n":
                return number_cell(float(value), code, self._reader.wb.epoch)
            case "b":
                return Cell("TRUE" if value in _TRUE else "FALSE")
            case "d":
                moment: Any = from_ISO8601(value)
                return date_cell(moment)
            case "e":
                return Cell(value, fault=f"It holds the spreadsheet's error {value}. Fix its formula.")
        text = self._strings[int(value)] if kind == "s" else value
        if "_x" in text:
            text = unescape(text)
        return typed_in(text if code == "General" else text_cell(text, code))

    @cached_property
    def _strings(self) -> list[str]:
        path = self._reader.package.find(SHARED_STRINGS).PartName[1:]
        return [_text_of(element) for element in self._elements(path, _STRING)]

    def _was_calculated(self) -> bool:
        """Whether the results of formulas are real. A library stores 0, and asks the spreadsheet to calculate.

        The XML is read here, since openpyxl takes a missing `fullCalcOnLoad` for true.
        """
        book = fromstring(self._reader.archive.read(self._reader.parser.workbook_part_name))
        settings: Any = next((one.attrib for one in book.iterfind(f"{{{SHEET_MAIN_NS}}}calcPr")), {})
        is_out_of_date = settings.get("calcMode") == "manual" and settings.get("calcOnSave", "1") not in _TRUE
        is_complete = settings.get("calcCompleted", "1") in _TRUE
        return is_complete and not is_out_of_date and settings.get("fullCalcOnLoad") not in _TRUE

    def _read_formats(self) -> dict[str, str]:
        """Returns the number formats, by the index of a cell's style."""
        if ARC_STYLE not in self._reader.valid_files:
            return {}
        styles: Any = Stylesheet.from_tree(fromstring(self._reader.archive.read(ARC_STYLE)))
        codes = _BUILT_IN | dict(enumerate(styles.number_formats, BUILTIN_FORMATS_MAX_SIZE))
        return {str(at): codes.get(style.numFmtId, "General") for at, style in enumerate(styles.cell_styles)}

    def _elements(self, path: str, *tags: str) -> Iterator[Any]:
        with self._reader.archive.open(path) as part:
            for _, element in etree.iterparse(part, tag=tags, resolve_entities=False, remove_comments=True):
                yield element
                element.clear()


def _refuse_results_of(arrays: list[CellRange], cells: list[Cell]) -> None:
    """Only the first cell of an array formula holds the formula. The others hold what looks like a plain value."""
    for array in arrays:
        for at in range(array.min_col - 1, min(array.max_col, len(cells))):
            cells[at] = Cell(fault=_NO_RESULT)


def _adds_up_its_column(formula: Any) -> bool:
    text, column = formula.text or "", formula.getparent().get("r", "").rstrip("0123456789")
    # A sum that is only a part of the formula, as in =1000-SUM(B$2:B4), may be a record's own value.
    found = _SUM.fullmatch(text)
    return bool(_TABLE_TOTAL.fullmatch(text) or (found and found[1] == column))


def _arrays_reaching(row: int, earlier: list[CellRange], formulas: list[Any]) -> list[CellRange]:
    own = [CellRange(one.get("ref")) for one in formulas if one.get("t") == "array"]
    return [array for array in (*earlier, *own) if array.max_row >= row]


def _content_of(element: Any) -> tuple[str | None, bool]:
    """A cell's stored value, and whether it has a formula."""
    value, has_formula = None, False
    for child in element:
        if (tag := child.tag) == _VALUE:
            value = child.text or ""
        elif tag == _INLINE:
            value = _text_of(child)
        elif tag == _FORMULA:
            has_formula = True
    return value, has_formula


def _text_of(string: Any) -> str:
    """Returns the string's text runs joined, without the phonetic readings that Japanese text carries."""
    text = ""
    for child in string:
        if (tag := child.tag) == _TEXT:
            text += child.text or ""
        elif tag == _RUN:
            text += child.findtext(_TEXT, "")
    return text

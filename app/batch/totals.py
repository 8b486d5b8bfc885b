"""Finds the rows that add up other rows. They are refused and not skipped, since a record may look like one."""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from wellworn.batch.table import MOST_COLUMNS, Cell, Row, Table

_WORD = (
    r"(?:grand |sub[- ]?|sous-)?total[es]?|totaal|totalt|totaux|sum|(?:gesamt|zwischen)?summe|(?:ins)?gesamt|summa?|"
    r"suma|soma|razem|celkem|toplam|итого?|всего|合计|合計|总计|總計|総計|小计|小計|합계|총계|소계"
)
_LABEL = re.compile(rf"(?i)\W*(?:{_WORD})\W*")
_IN_A_LABEL = re.compile(rf"(?i)\b(?:{_WORD})\b")
_AMOUNT = re.compile(r"([^\d]{0,4}?)(\d[\d.,'’\s]{0,24})[^\d]{0,4}")
_DECIMALS = re.compile(r"(.*)[.,](\d+)")
LONGEST_LABEL = 60
TELLING_DIGITS = 3  # a sum with fewer, as in 1, 2, 3 or 100, 200, 300, is often chance
_FAULT = "It looks like a row of totals, not a record. Delete it. If it is a record, move it higher up in the list."
_HAS_FORMULA = "It is a row of totals: a formula in it adds up its column. Delete the row."


class _Amount(NamedTuple):
    value: float
    rounding: float  # how far the stored value may be from the shown one
    digits: int  # significant ones

    @classmethod
    def of(cls, cell: Cell) -> Self | None:
        if not (found := _AMOUNT.fullmatch(cell.number or cell.text)):
            return None
        whole, places = found[2].strip(), ""
        if (parts := _DECIMALS.fullmatch(whole)) and (cell.is_exact or len(parts[2]) != 3):
            whole, places = parts.groups()
        whole = re.sub(r"\D", "", whole)
        sign = -1 if {*found[1]} & {*"-−("} else 1
        rounding = 0.5 / 10 ** len(places) if len(places) > 1 else 0
        return cls(sign * float(f"{whole}.{places}"), rounding, len((whole + places).strip("0")))


@dataclass
class _Sum:
    value: float = 0
    rounding: float = 0
    terms: int = 0
    largest: float = 0

    def add(self, amount: _Amount) -> None:
        self.value += amount.value
        self.rounding += amount.rounding
        self.terms += bool(amount.value)
        self.largest = max(self.largest, amount.value)

    def is_shown_by(self, amount: _Amount, *, least_terms: int) -> bool:
        slack = min(self.rounding, abs(self.value) / 1000) + 1e-6
        return self.terms >= least_terms and bool(amount.value) and abs(self.value - amount.value) <= slack


class _Sums:
    """Of each column: of all records so far, and of the group that begins after the last total."""

    def __init__(self) -> None:
        self.above, self.group = defaultdict[int, _Sum](_Sum), defaultdict[int, _Sum](_Sum)

    def add(self, amounts: list[tuple[int, _Amount]]) -> None:
        for at, amount in amounts:
            self.above[at].add(amount)
            self.group[at].add(amount)

    def are_shown_by(self, row: Row, amounts: list[tuple[int, _Amount]], *, is_last: bool) -> bool:
        both = (self.above, self.group)
        return any(_is_total(row, amount, sums[at], is_last=is_last) for at, amount in amounts for sums in both)

    def are_led_by(self, first: Row) -> bool:
        """Some reports put their totals first."""
        for at, amount in _amounts(first) if _is_labelled(first) else ():
            rest = replace(self.above[at], value=self.above[at].value - amount.value)
            if rest.is_shown_by(amount, least_terms=3):
                return True
        return False


def with_totals_refused(table: Table) -> Table:
    rows = [row._replace(fault=_HAS_FORMULA) if row.adds_up else row for row in table.rows]
    for at in _totals_in(table.rows):
        rows[at] = rows[at]._replace(fault=rows[at].fault or _FAULT)
    return replace(table, rows=rows)


def _totals_in(rows: list[Row]) -> Iterator[int]:
    """Yields the places of totals. A word is not enough: Total is also a company, and Total Care a product."""
    suspects, last = _suspects_in(rows), len(rows) - 1
    if not suspects:
        return
    columns = {at for place in suspects for at, _ in _amounts(rows[place])}
    sums = _Sums()
    for place, row in enumerate(rows):
        amounts = _amounts(row, columns)
        if place in suspects and sums.are_shown_by(row, amounts, is_last=place == last):
            yield place
            sums.group.clear()
        else:
            sums.add(amounts)
    if sums.are_led_by(rows[0]):
        yield 0


def _suspects_in(rows: list[Row]) -> set[int]:
    """The places of the last row, and of those that mention a total."""
    places = {at for at, row in enumerate(rows) if _mentions_a_total(row)}
    is_a_value = len(places) > len(rows) / 2 + 1  # of its column, as in a total or partial refund
    return set() if is_a_value or not rows else places | {len(rows) - 1}


def _is_total(row: Row, amount: _Amount, others: _Sum, *, is_last: bool) -> bool:
    """The plainer the row's label, the less its number has to show."""
    is_telling = amount.digits >= TELLING_DIGITS
    if _is_labelled(row):  # a pasted total is out of date once a row was added or removed
        return others.is_shown_by(amount, least_terms=1) or (is_last and 0 < others.largest < amount.value)
    if _mentions_a_total(row):
        return (is_last or is_telling) and others.is_shown_by(amount, least_terms=2)
    return is_telling and others.is_shown_by(amount, least_terms=3)


def _is_labelled(row: Row) -> bool:
    first = next((cell.text for cell in row.cells if any(map(str.isalpha, cell.text))), "")
    return bool(_LABEL.fullmatch(first))


def _mentions_a_total(row: Row) -> bool:
    return any(len(cell.text) <= LONGEST_LABEL and _IN_A_LABEL.search(cell.text) for cell in row.cells)


def _amounts(row: Row, columns: Container[int] = range(MOST_COLUMNS + 1)) -> list[tuple[int, _Amount]]:
    return [(at, amount) for at, cell in enumerate(row.cells) if at in columns and (amount := _Amount.of(cell))]

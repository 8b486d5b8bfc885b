"""The signs on a page that its list goes on: a control that leads on, or a count such as "1 to 50 of 59"."""

import re
from dataclasses import dataclass, replace

from wellworn.core.page.snapshot import Node, Snapshot, lineage, own_pieces
from wellworn.core.workflow import template
from wellworn.core.workflow.target import Target

NEXT_PAGE = re.compile(r"(?i)(go to )?(next( page)?|older|(load|show) more)\W*|[›»→>]")
_SURELY_OF_A_LIST = re.compile(r"(?i)page|more")
_NUMBER = r"\d+(?:[,. ]\d{3})*"
_SHOWN_OF_ALL = re.compile(
    rf"\D{{0,20}}({_NUMBER}) ?(?:[-–—]|[^\W\d]{{1,3}}) ?({_NUMBER})[ /]\D{{1,12}}({_NUMBER})\D{{0,20}}"
)
_OWNERS_OF_TEXT = ("cell", "gridcell", "row", "article")


@dataclass(frozen=True)
class Onward:
    """A control that may lead to more of a list. A bare Next may also lead to the next day, or on in a wizard."""

    target: Target
    is_sure: bool


def onward_from(page: Snapshot, records: list[Node], number: int) -> list[Onward]:
    """The controls around these records that may lead on from the page with this number, the surest first."""
    around, is_counted = _around(page, records), further_count(page, records) is not None
    found = []
    for control in (node for node in around if node.get("role") in ("link", "button")):
        name = page.name(control)
        if _is_number_of_page(control, name, number + 1) and follows_page(page, control, number):
            found.append(Onward(_target_of(page, control), is_sure=True))
        elif NEXT_PAGE.fullmatch(name) or is_marked_next(control):
            found.append(Onward(_target_of(page, control), is_counted or bool(_SURELY_OF_A_LIST.search(name))))
    return sorted(found, key=lambda onward: not onward.is_sure)


def _is_number_of_page(control: Node, name: str, number: int) -> bool:
    """A pager shows the bare number, even if its name is "Go to page 2". A link to Project 2 does not."""
    shown = (piece for part in control.iter() for piece in own_pieces(part))
    return re.findall(r"\d+", name) == [str(number)] and str(number) in (name, *shown)


def further_count(page: Snapshot, records: list[Node]) -> str | None:
    """The text that says that the list has more records than those up to this page."""
    for node in _around(page, records):
        if len(node) < 5 and (found := _SHOWN_OF_ALL.fullmatch(page.text(node))):
            first, last, total = (int(template.digits(number)) for number in found.groups())
            if last < total and 0 <= len(records) - (last - first + 1) <= 2:  # a header and a footer are rows too
                return found[0]
    return None


def is_marked_next(link: Node) -> bool:
    return "next" in link.get("rel", "").split()


def follows_page(page: Snapshot, control: Node, number: int) -> bool:
    """Whether the control comes right after the number of this page. A cell before it holds a record's own number."""
    for node in lineage(control)[:3]:
        if node.get("role") in _OWNERS_OF_TEXT:
            return False
        if str(number) in re.findall(r"\d+", _text_before(page, node))[-1:]:
            return True
    return False


def _text_before(page: Snapshot, node: Node) -> str:
    before, parent = node.getprevious(), node.getparent()
    if before is not None:
        return f"{page.text(before)} {before.tail or ''}"
    return "" if parent is None else parent.text or ""


def _around(page: Snapshot, records: list[Node]) -> list[Node]:
    """The elements beside the records, as far as the page has no other table. That one has its own pager."""
    if not records:
        return []
    own = set(lineage(records[0]))
    tables = [*page.with_role("table"), *page.with_role("grid")]
    others = [table for table in tables if table not in own and not set(lineage(table)) & set(records)]
    shared = {outer for table in others for outer in table.iterancestors()}
    region = [outer for outer in lineage(records[0]) if outer not in shared][-1]
    inside = {node for record in records if len(record) > 1 or record.get("role") != "row" for node in record.iter()}
    return [node for node in region.iter() if node not in inside]


def _target_of(page: Snapshot, control: Node) -> Target:
    """A list may have the same pager above and below it."""
    target = Target(control.get("role", ""), template.escape(page.name(control)))
    alike = page.find(target, {})
    return target if len(alike) == 1 else replace(target, nth=(alike.index(control) + 1, len(alike)))

"""Names a record by its key, and by the place of that key in the record."""

import re
from collections.abc import Iterator
from dataclasses import replace

from wellworn.compiler.page_parts import kind_of
from wellworn.core.page.snapshot import Node, Snapshot, classes, column, lineage
from wellworn.core.records.on_pages import stable_classes
from wellworn.core.workflow.target import KeyPlace, Target
from wellworn.core.workflow.template import Values

_PLAIN_CLASS = re.compile(r"[A-Za-z_][\w-]*")
_TELLING_TAGS = {"h1", "h2", "h3", "h4", "h5", "h6", "dt", "th"}


def record_target(page: Snapshot, record: Node, held: dict[str, Node], values: Values) -> Target:
    """A record's target. `held` has each pattern's element. A place is left out only if it misses the record."""
    kind = Target("css", "tr") if record.get("tag") == "tr" and record.get("role") != "row" else kind_of(record)
    places = []
    for written, node in held.items():
        for place in _places(record, node):
            if page.fits(record, replace(kind, holding=(written,), places=((written, place),)), values):
                places.append((written, place))
                break
    target = replace(kind, holding=tuple(held), places=tuple(places))
    return _by_a_generated_class(page, record, target, values) or target


def _by_a_generated_class(page: Snapshot, record: Node, target: Target, values: Values) -> Target | None:
    """A bare tag also fits the boxes around a card. A class from a build tool lasts until the next release."""
    if not target.holding or target.name != record.get("tag") or page.find(target, values) == [record]:
        return None
    options = (replace(target, name=f".{word}") for word in classes(record) if _PLAIN_CLASS.fullmatch(word))
    return next((option for option in options if page.find(option, values) == [record]), None)


def _places(record: Node, node: Node) -> Iterator[KeyPlace]:
    if node is record:
        return
    line = lineage(node)[: lineage(node).index(record)]
    cell = line[-1]
    header = cell.get("column", "")
    if header and sum(column(other).lower() == header.lower() for other in record) == 1:
        yield KeyPlace("column", header)
    for inner in line:
        yield from (KeyPlace("css", selector) for selector in _own_selectors(record, inner))
    if sum(other.get("tag") == cell.get("tag") for other in record) > 1:
        yield KeyPlace("position", str(record.index(cell) + 1))


def _own_selectors(record: Node, node: Node) -> Iterator[str]:
    """The selectors that fit no other part of the record."""
    selectors = [f".{word}" for word in stable_classes(node)[:2]]
    if node.get("tag") in _TELLING_TAGS:
        selectors.insert(0, node.get("tag", ""))
    return (one for one in selectors if sum(_names(other, one) for other in record.iter()) == 1)


def _names(node: Node, selector: str) -> bool:
    return selector == node.get("tag") or selector.removeprefix(".") in node.get("class", "").split()

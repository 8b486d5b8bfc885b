"""The records of a page: rows, items and repeated cards."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from weakref import WeakKeyDictionary

from wellworn.core.page.healing import is_stable
from wellworn.core.page.snapshot import Node, Snapshot, classes, lineage, own_pieces
from wellworn.core.workflow.target import RECORD_ROLES

_RECORDS: WeakKeyDictionary[Snapshot, list[Node]] = WeakKeyDictionary()


def stable_classes(node: Node) -> list[str]:
    return [word for word in classes(node) if is_stable(word)]


def twins(node: Node) -> list[Node]:
    """The siblings with the same structure. The one under the mouse may have an extra part."""
    return list(_twins(node))


def _twins(node: Node) -> Iterator[Node]:
    parent = node.getparent()
    if parent is None or not (len(node) > 0 or stable_classes(node)) or is_stable(node.get("id", "")):
        return
    parts = _parts(node)
    builds = {_build(node, parts)}
    if stable_classes(node) and len(parts) > 1:
        builds.add(_build(node, parts[:-1]))
    yield from (other for other in parent if other is not node and _build(other, _parts(other)) in builds)


def is_record(node: Node) -> bool:
    is_tabular = node.get("tag") == "tr"  # a list widget may give its rows another role
    in_menu = any(outer.get("role") in ("navigation", "menubar", "tablist") for outer in node.iterancestors())
    return (is_tabular or node.get("role") in RECORD_ROLES) and not in_menu


def record_of(node: Node) -> Node | None:
    """The row, item or repeated card that an element belongs to."""
    line = lineage(node)
    cards = (outer for outer in line[:6] if _has_parts(outer) and next(_twins(outer), None) is not None)
    return next(chain(filter(is_record, line), cards), None)


def _has_parts(node: Node) -> bool:
    """Whether it has several children, or text and then a control. A button with an icon and a word does not."""
    if node.get("role") == "button" and sum(bool(text.strip()) for text in node.itertext()) <= 1:
        return False
    return len(node) > 1 or (len(node) == 1 and bool(own_pieces(node)) and bool(node[0].get("role")))


def records_in(page: Snapshot) -> list[Node]:
    """The rows, items and repeated cards."""
    if page not in _RECORDS:
        found = []
        for parent in page.root.iter():
            builds = {child: _build(child, _parts(child)) for child in parent if len(child) > 0}
            counts = Counter(builds.values())
            found += [child for child in parent if is_record(child) or counts[builds.get(child, ())] > 1]
        _RECORDS[page] = found
    return _RECORDS[page]


def _parts(node: Node) -> list[Node]:
    return [child for child in node if "floats" not in child.attrib]


def _build(node: Node, parts: list[Node]) -> tuple[object, ...]:
    return node.get("tag"), node.get("role"), *stable_classes(node)[:1], *[part.get("tag") for part in parts[:3]]

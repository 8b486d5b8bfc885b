"""What is around an element of a page, and what is in it."""

from collections.abc import Collection

from wellworn.core.page.snapshot import Node, lineage, own_pieces
from wellworn.core.records.on_pages import is_record


def closest(node: Node, *, roles: Collection[str] = (), tags: Collection[str] = ()) -> Node | None:
    """The element itself or the nearest around it that has one of these roles or tags."""
    return next((outer for outer in lineage(node) if outer.get("role") in roles or outer.get("tag") in tags), None)


def is_within(node: Node, *, roles: Collection[str] = (), tags: Collection[str] = ()) -> bool:
    return closest(node, roles=roles, tags=tags) is not None


def is_in_a_record(node: Node) -> bool:
    return any(map(is_record, lineage(node)))


def pieces_in(node: Node) -> list[str]:
    """Each run of text, of the element and of all inside it."""
    return [piece for inner in node.iter() for piece in own_pieces(inner)]


def number_of(node: Node) -> int:
    """The number by which an action refers to the element."""
    return int(node.get("n", 0))


def has_columns(row: Node) -> bool:
    """Whether its cells stand under headers. An old form may be laid out as a table, which has none."""
    return any(cell.get("column") for cell in row)

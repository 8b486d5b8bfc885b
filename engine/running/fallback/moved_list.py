"""Words a proof for another page: the same count of the same values, in the markup that the list has there."""

from wellworn.agent.tools import Refusal
from wellworn.core.page.snapshot import Node, Snapshot, lineage
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import count_of
from wellworn.core.workflow.model import Backend, Check
from wellworn.core.workflow.target import ANY_PAGER, RECORD_ROLES, Target, parse_target
from wellworn.core.workflow.template import Values
from wellworn.engine.running.fallback.shown_list import ShownList


def on_other_page(shown: ShownList, node: Node | None, *, is_empty: bool, has_others: bool) -> list[Check]:
    """The checks to try, the closest to the old one first. With no others to try, it says why there is none."""
    try:
        return _checks(shown, node, is_empty)
    except Refusal:
        if has_others:
            return []
        raise


def _record_and_columns(shown: ShownList, node: Node | None, is_empty: bool) -> tuple[Target, dict[str, str]]:
    old, page, values = shown.proof, shown.page, shown.values
    own = parse_target(getattr(old, old.count)) if old.count else None
    kind = _kind_of_record(shown, node) if node is not None else None
    if own and kind in (None, own.kind) and (is_empty or _has_markup(page, own, old.has, values)):
        return own if is_empty or _has_scope(page, own, values) else own.alone(), old.has
    if kind:  # a menu may be a table or a list too, so other markup is never guessed
        return Target(kind, holding=_texts_of(shown, own)), {}
    raise shown.refusal("no list was recognised. Name one of its records, or say that it is empty")


def _checks(shown: ShownList, node: Node | None, is_empty: bool) -> list[Check]:
    old, page, values = shown.proof, shown.page, shown.values
    record, has = _record_and_columns(shown, node, is_empty)
    shown.refuse_unless_stored(node)
    shown.refuse_if_searched(record, has)
    address = shown.address(shown.url)
    shown.refuse_unless_as_general(old.load or "", address)
    # Without the old search, the record may be on any page.
    is_paged = old.next or old.backend or set(template.names(old.load or "")) - set(template.names(address))
    keys = {"load": address, str(count_of(old)): str(record), "has": has, "value": old.value, "equals": old.equals}
    shows = [text for text in old.shows if page.find(parse_target(text), values)]
    plain = Check.model_validate(keys | {"shows": shows, "next": ANY_PAGER if is_paged or old.steps else None})
    if old.steps or old.fetches:
        return [plain.model_copy(update={"steps": old.steps, "fetches": old.fetches}), plain]
    return [plain]


def _kind_of_record(shown: ShownList, node: Node) -> str:
    for outer in lineage(node):
        if (role := outer.get("role", "")) in RECORD_ROLES:
            return role
    if node.get("role") in ("link", "heading", "option", "treeitem"):
        return node.get("role", "")
    raise shown.refusal("that is no part of a row, a list's item or an article")


def _has_markup(page: Snapshot, record: Target, has: dict[str, str], values: Values) -> bool:
    """Whether the page has such records, with all the columns that the proof reads."""
    columns = {*has, *(place.text for _, place in record.places if place.kind == "column")}
    headers = {node.get("column") or page.label(node) for node in page.root.iter() if _is_under_a_header(node)}
    name = record.name if record.kind == "css" else None
    is_there = bool(page.find(Target(record.kind, name), values))
    return is_there and {column.lower() for column in columns} <= {header.lower() for header in headers}


def _is_under_a_header(node: Node) -> bool:
    return "column" in node.attrib or node.get("role") == "columnheader"


def _has_scope(page: Snapshot, record: Target, values: Values) -> bool:
    """A frame's page is not in the snapshot. A scope that names a value is part of what is proved."""
    scope = record.scope
    return scope is None or bool(scope.names() or record.split_frame()[1] or page.find(scope, values))


def _texts_of(shown: ShownList, own: Target | None) -> tuple[str, ...]:
    """All that the proof asks of a record."""
    old = shown.proof
    texts = [*old.backend.fields.values(), *old.backend.has.values()] if isinstance(old.backend, Backend) else []
    if own:
        texts += own.templates()
        texts += [text for part in list(own.chain())[1:] for text in part.templates() if template.names(text)]
    texts += old.has.values()
    if any(map(template.needs_an_id, texts)):
        raise shown.refusal("the proof needs the site's data, and this page asked for no such records")
    return tuple(dict.fromkeys(texts))

"""A mark on one card or line reads the whole list. Steps that use the card's texts are done for each item."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from wellworn.compiler.page_parts import kind_of, name_by_markup
from wellworn.compiler.steps.reads import marks_a_list, next_page, table_of, table_step, title_of, total_of
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.flow import Flow
from wellworn.core.errors import BadInput
from wellworn.core.names import free_name, identifier
from wellworn.core.page.healing import is_stable
from wellworn.core.page.snapshot import Node, Snapshot, lineage, own_pieces
from wellworn.core.records.on_pages import record_of, stable_classes, twins
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step, Workflow, most_writes
from wellworn.core.workflow.renaming import renamed
from wellworn.core.workflow.target import ANY_PAGER, Target
from wellworn.core.workflow.walk import names_in

ITEM, LINK = "item", "link"
MOST_FIELDS = 12


@dataclass(frozen=True)
class _Field:
    name: str
    target: Target | None  # None for a column of a table

    def text_in(self, page: Snapshot, record: Node) -> str:
        if self.target is None:
            return next((page.text(cell) for cell in record if cell.get("column") == self.name), "")
        node = _first(page, record, self.target)
        return "" if node is None else node.get("href", "") if self.name == LINK else page.text(node)


def add_listed_values(line: Timeline, flow: Flow, login: list[RecordedAction]) -> None:
    """Makes values of the record's texts that later steps use. `with_field_names` renames them at the end."""
    for mark in filter(marks_a_list, line.moves):
        assert mark.node is not None
        page, marked = mark.view.page, _record(mark.node)
        later = [move for move in line.moves if move.order > mark.order and move not in login]
        fields, records = _fields(page, marked), [marked, *_others(marked)]
        used = max(_used_of_each(page, records, fields, later), key=len)
        for name, text in used.items():
            plain = flow.fresh_name(f"{ITEM}_{identifier(name)}")
            flow.values[plain], flow.listed[plain] = text, (mark.reads_as, name)
            for move in login:
                flow.barred[move].add(plain)
            if _is_the_same_in_all(page, records, fields, name):
                line.warn(f"{text!r} is taken from each item's {name}, though all items had it. Check that.")


def _is_the_same_in_all(page: Snapshot, records: list[Node], fields: list[_Field], name: str) -> bool:
    return len(records) > 1 and not any(one.name == name and _varies(page, records, one) for one in fields)


def _used_of_each(
    page: Snapshot, records: list[Node], fields: list[_Field], later: list[RecordedAction]
) -> Iterator[dict[str, str]]:
    """For each record, those of its texts that the later moves type or click, by the name of their field."""
    all_typed, clicked = _typed_by(later), _clicked_by(later)
    counts = {field: _counts(page, records, field) for field in fields}
    key = _key_of(page, records, fields)
    for record in records:
        typed, used = all_typed, {}
        for field, text in _longest_first(page, record, fields):
            rest = [_without_words(one, text) for one in typed]
            is_typed = rest != typed
            if counts[field][text] == 1:
                is_used = is_typed or text in clicked or (field is key and _acts_in(record, later))
            else:
                is_used = is_typed and template.is_distinctive(text)
            if is_used:
                typed = rest  # a name inside the item's address does not count as used
                used[field.name] = text
        yield used


def _typed_by(moves: list[RecordedAction]) -> list[str]:
    return [template.squeeze(text) for move in moves for text in (*move.texts, *_answers(move))]


def _clicked_by(moves: list[RecordedAction]) -> set[str]:
    return {move.label for move in moves if move.verb in ("click", "check")}


def _counts(page: Snapshot, records: list[Node], field: _Field) -> Counter[str]:
    return Counter(field.text_in(page, record) for record in records)


def _longest_first(page: Snapshot, record: Node, fields: list[_Field]) -> list[tuple[_Field, str]]:
    texts = {field: text for field in fields if (text := field.text_in(page, record))}
    return sorted(texts.items(), key=lambda pair: -len(pair[1]))


def _without_words(typed: str, words: str) -> str:
    if words not in typed:  # saves compiling a pattern for each text of a long list
        return typed
    return re.sub(rf"(?<![^\W_]){re.escape(words)}(?![^\W_])", "\n", typed)


def _answers(move: RecordedAction) -> list[str]:
    return [dialog.answer for dialog in move.dialogs if dialog.answer]


def _acts_in(record: Node, later: list[RecordedAction]) -> bool:
    """Whether a later move acts in the record, on the marked page or on a later view of its document."""
    for move in later:
        twin = move.view.twin(record) if move.document == later[0].document else None
        if twin is not None and move.node is not None and twin.get("tag") == record.get("tag"):
            return twin in lineage(move.node)
    return False


def _key_of(page: Snapshot, records: list[Node], fields: list[_Field]) -> _Field | None:
    """The first text that tells all the records apart."""
    return next((one for one in fields if one.name != LINK and _tells_apart(page, records, one)), None)


def _varies(page: Snapshot, records: list[Node], field: _Field) -> bool:
    return len(_counts(page, records, field)) > 1


def _tells_apart(page: Snapshot, records: list[Node], field: _Field) -> bool:
    texts = [field.text_in(page, record) for record in records]
    return all(texts) and len(set(texts)) == len(texts)


def _record(node: Node) -> Node:
    """The item that the node belongs to. In a list of one item, that is the nearest element with several texts."""
    outer = [one for one in lineage(node)[:6] if one.getparent() is not None]
    candidates = [record_of(node), *(one for one in outer if twins(one)), *(one for one in outer if len(one) > 1)]
    if (record := next((one for one in candidates if one is not None), None)) is None:
        raise BadInput("What was marked as a list is not a card, line or row. Record again, and mark one of those.")
    return record


def _others(record: Node) -> list[Node]:
    """The other items of the record's list. Their parts may differ, as where only some cards have a label."""
    parent, kind = record.getparent(), (record.get("tag"), stable_classes(record)[:1])
    siblings = [] if parent is None else [one for one in parent if one is not record]
    if record.get("role") == "row":
        return list(filter(_is_a_row_of_data, siblings))
    return [one for one in siblings if (one.get("tag"), stable_classes(one)[:1]) == kind]


def _is_a_row_of_data(row: Node) -> bool:
    return any(cell.get("column") and cell.get("role") != "columnheader" for cell in row)


def _fields(page: Snapshot, record: Node) -> list[_Field]:
    headers = [cell.get("column", "") for cell in record if re.fullmatch(r"[^|{}]+", cell.get("column", ""))]
    if headers:
        return [_Field(header, None) for header in dict.fromkeys(headers)]
    return [_Field(name, target) for name, target in _parts_of_card(page, record).items()]


def _parts_of_card(page: Snapshot, record: Node) -> dict[str, Target]:
    parts: dict[str, Target] = {}
    for node in _worded_parts(page, record):
        if len(parts) < MOST_FIELDS and (target := _target_in(page, record, node)):
            stem = identifier(_name_of(node, is_first=not parts))
            parts[free_name(stem, {*parts, LINK})] = target
    link = next((node for node in record.iter() if node.get("role") == "link" and page.text(node)), None)
    if link is not None and link.get("href") and (target := _target_in(page, record, link)):
        parts[LINK] = target
    return parts


def _worded_parts(page: Snapshot, node: Node) -> Iterator[Node]:
    """The parts that have text. A sentence, a heading and a link are each one part. Buttons are not data."""
    if node.get("role") == "button" or not page.text(node):
        return
    if _is_one_part(node):
        yield node
        if node.get("role") in ("heading", "link"):
            return
    for child in node:
        if not own_pieces(node) or stable_classes(child) or child.get("role"):
            yield from _worded_parts(page, child)


def _is_one_part(node: Node) -> bool:
    return bool(own_pieces(node)) or node.get("role") == "heading" or (node.get("role") == "link" and len(node) < 2)


def _name_of(node: Node, *, is_first: bool) -> str:
    if node.get("role") == "heading" or (is_first and node.get("role") == "link"):
        return "title"
    return re.split(r"[-_]", next(iter(stable_classes(node)), ""))[-1] or name_by_markup(node)


def _target_in(page: Snapshot, record: Node, node: Node) -> Target | None:
    """A target for a part of a record: by the part's own kind, or else by the path down from the record."""
    options = [Target("css", f".{word}") for word in stable_classes(node)[:3]] + [kind_of(node)]
    steps = [_selector(outer) for outer in reversed(lineage(node)[: lineage(node).index(record)])]
    options += [Target("css", " > ".join(steps[-length:])) for length in range(2, len(steps) + 1)]
    for target in options:
        if _first(page, record, target) is node:
            return target
    kind = kind_of(node)
    alike = _of_kind(page, record, kind)
    return Target(kind.kind, kind.name, nth=(alike.index(node) + 1, len(alike))) if node in alike else None


def _first(page: Snapshot, record: Node, target: Target) -> Node | None:
    found = _of_kind(page, record, Target(target.kind, target.name))
    if target.nth:
        return found[target.nth[0] - 1] if len(found) == target.nth[1] else None
    return next(iter(found), None)


def _of_kind(page: Snapshot, record: Node, kind: Target) -> list[Node]:
    on_page = _all_of_kind(page, kind)
    return [node for node in record.iter() if node in on_page]


@lru_cache(maxsize=256)
def _all_of_kind(page: Snapshot, kind: Target) -> set[Node]:
    return set(page.find(kind, {}))


def _selector(node: Node) -> str:
    if re.fullmatch(r"[A-Za-z][\w-]*", node.get("id", "")) and is_stable(node.get("id", "")):
        return f"#{node.get('id')}"
    return _tag_and_class(node)


def _tag_and_class(node: Node) -> str:
    return node.get("tag", "") + "".join(f".{word}" for word in stable_classes(node)[:1])


def list_step(namer: Namer, move: RecordedAction, node: Node) -> Step:
    if (table := table_of(node)) is not None:
        return table_step(namer, table, move.reads_as)
    page, record = namer.page, _record(node)
    records, holder = [record, *_others(record)], lineage(record)[1]
    rows = _finding_just(page, records, _row_targets(namer, record, holder))
    fields = {field.name: str(field.target) for field in _fields(page, record)}
    links = {LINK: fields.pop(LINK)} if LINK in fields else {}
    if rows is None or not fields:
        raise BadInput("The marked list cannot be separated from the rest of its page. Write its `read` step by hand.")
    total = total_of(namer, holder, len(records))
    if total is None:
        namer.line.warn(
            f"No count of the list shows, so a short read of {move.reads_as} may go unnoticed. Add `total:`."
        )
    pager = next_page(namer) or ANY_PAGER
    step = Step(
        read="text",
        as_=move.reads_as,
        fields=fields,
        links=links,
        next=str(pager),
    )
    step.total, step.empty = str(total) if total else None, title_of(namer, holder)
    return step.aimed_at(namer.framed(rows))


def _finding_just(page: Snapshot, records: list[Node], targets: Iterator[Target]) -> Target | None:
    return next((one for one in targets if set(page.find(one, {})) == set(records)), None)


def _row_targets(namer: Namer, record: Node, holder: Node) -> Iterator[Target]:
    """Targets for the list's items. Each has a scope, so that a missing list is not mistaken for an empty one."""
    own = _tag_and_class(record)
    for depth, outer in enumerate(lineage(holder)[:4]):
        named = [Target(outer.get("role", ""), namer.flow.literal(name))] if (name := outer.get("name")) else []
        for scope in [*named, Target("css", _selector(outer))]:
            if namer.page.find(scope, {}) == [outer]:
                way = [*map(_selector, reversed(lineage(holder)[: depth + 1])), own]
                yield kind_of(record).inside(scope)
                yield Target("css", " > ".join(way), scope=scope)


def fold_into_loop(steps: list[Step], task: list[RecordedAction], flow: Flow, addresses: Addresses) -> list[Step]:
    """Puts the steps after a list's read into an `each`, if they use the list's texts."""
    used = [flow.listed[name][0] for name in flow.listed if name in names_in(steps)]
    if len(set(used)) > 1:
        raise BadInput("The steps use the texts of two lists. Record a task for each, and join them with `use`.")
    mark = next((move for move in task if move.reads_as in used), None)
    if mark is None:
        return steps
    at = next(at for at, step in enumerate(steps) if step is mark.step) + 1
    return [*steps[:at], _loop(mark, steps[at:], flow, addresses)]


def _loop(mark: RecordedAction, body: list[Step], flow: Flow, addresses: Addresses) -> Step:
    assert mark.node is not None
    if any(step.tab or step.opens_tab for step in body):
        raise BadInput("The steps for a list's item switch to another tab. Record them in one tab.")
    if not body[0].open:  # each round begins where the recorded one did
        unlisted = replace(flow, values={name: one for name, one in flow.values.items() if name not in flow.listed})
        body = [Step(open=replace(addresses, flow=unlisted).to_open(mark.view.url)), *body]
    loop = Step(each=mark.reads_as, as_=_item_name(flow), steps=body)
    if most_writes(body) == 1 and (key := _lasting_key(mark.view.page, _record(mark.node))):
        loop.once_per = template.slot(f"{loop.as_}.{key}")
        addresses.line.warn(f"Later runs skip each item whose {key} has been done. To repeat it, remove `once_per`.")
    return loop


def _lasting_key(page: Snapshot, record: Node) -> str | None:
    """The field that identifies an item in later runs. The link is best, since a title may change."""
    records, fields = [record, *_others(record)], _fields(page, record)
    keys = [field.name for field in fields if _tells_apart(page, records, field)]
    return LINK if LINK in keys else next(iter(keys), None)


def _item_name(flow: Flow) -> str:
    return flow.fresh_name(ITEM)


def with_field_names(workflow: Workflow, flow: Flow) -> Workflow:
    """`${item_title}` becomes `${item.title}`."""
    names = {plain: f"{_item_name(flow)}.{field}" for plain, (_, field) in flow.listed.items()}
    return renamed(workflow, names) if names else workflow

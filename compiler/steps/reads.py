"""Values that come from the page: outputs, marked texts and tables, and text seen here and typed there."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile

from wellworn.compiler.moves import moves_before
from wellworn.compiler.nodes import closest, has_columns, is_within, number_of
from wellworn.compiler.page_parts import is_notice, kind_of, name_by_markup
from wellworn.compiler.steps.read_targets import to_read, to_read_within
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PASTED, PageState, RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import has_digit
from wellworn.core import trace
from wellworn.core.errors import BadInput
from wellworn.core.masking import MARK
from wellworn.core.names import identifier
from wellworn.core.page.snapshot import Node, Snapshot, column, lineage, own_pieces
from wellworn.core.records.on_pages import record_of, stable_classes
from wellworn.core.records.pagers import NEXT_PAGE
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.target import MARKED_NEXT, Target
from wellworn.core.workflow.template import ANY, NUMBER, is_distinctive, squeeze
from wellworn.core.workflow.walk import names_in

LONGEST_SENTENCE = 120  # from which a part is read
_COUNT = re.compile(r"(?:(\D{0,20})\d[\d ,–-]*(?:to [\d,]+ )?(of ))?(\d[\d,]*)( [^\W\d]{3,20})?\.?")
_FIRST_OF_ALL = re.compile(r"\(?1 ?[-–] ?(\d+) ?/ ?\d+\)?")  # such as "(1-25/78)"


def marks_a_list(move: RecordedAction) -> bool:
    """Whether the person marked a list as such, or pointed at a whole card."""
    node = move.node
    if move.verb != "mark" or node is None or move.action.values:
        return False
    return move.action.value == "list" or (table_of(node) is None and record_of(node) is node and len(node) > 1)


def add_outputs(line: Timeline, flow: Flow, outputs: dict[str, str]) -> list[str]:
    names = []
    for move in line.moves:
        if move.verb == "mark" and move.action.value in ("read", "list") and (node := move.node) is not None:
            move.reads_as = flow.fresh_name(move.action.name or identifier(_title_of_mark(move, node)))
            flow.values[move.reads_as] = ""
            names.append(move.reads_as)
    for name, value in outputs.items():
        if name in flow.values:
            raise BadInput(f"The output {name} has the name of a parameter or secret. Choose another.")
        places = _places(line, flow, squeeze(value), float("inf"), partly=True)
        if (place := next(places, None)) is None:
            raise BadInput(f"No recorded page shows {value!r}. Give --output {name}= the text exactly as it is shown.")
        _insert_read(line, *place, name, value)
        flow.values[name] = ""  # an output flows nowhere: if its text appears again, that is chance
        names.append(name)
    return names


def _title_of_mark(move: RecordedAction, node: Node) -> str:
    if (table := table_of(node)) is not None:
        return table.get("name", "rows")
    if marks_a_list(move):
        return "items"
    caption = node.get("name") if "value" in node.attrib else move.view.page.captions[node]
    return caption or name_by_markup(node)


def add_carried_values(line: Timeline, flow: Flow, login: list[RecordedAction]) -> None:
    """Adds a read for entered text that no parameter gives, and that a field or a captioned text showed earlier."""
    typed: set[str] = set()
    for move in [move for move in line.moves if move.verb == "fill" and move not in login]:
        if (text := squeeze(move.action.value)) in typed:
            continue  # a page that shows it since has it from the user
        if not _has_a_source(line, flow, move, text):
            found = chain(_in_texts(line, flow, move, text), _in_fields(line, flow, move, text, typed))
            for view, node, shown in islice(found, 1):
                name = flow.fresh_name(identifier(move.label))
                _insert_read(line, view, node, name, shown)
                flow.values[name] = shown
        typed.add(text)


def _has_a_source(line: Timeline, flow: Flow, move: RecordedAction, text: str) -> bool:
    """Whether a value, a list's item or the task's sentence gives the text. An empty one needs none."""
    is_given = flow.whole(text, dates=True) or flow.whole(move.action.typed) or MARK.search(text)
    return bool(is_given or not text or names_in(flow.within(text, flow.listed)) or _is_in(text, line.header.task))


def _in_texts(line: Timeline, flow: Flow, move: RecordedAction, text: str) -> Iterator[tuple[PageState, Node, str]]:
    places = [(*place, text) for place in _places(line, flow, text, move.order, partly=is_distinctive(text))]
    for view, node, shown in [*_amounts(line, flow, text, move.order), *places]:
        was_copied = move.action.name == PASTED and view.order <= move.view.order
        is_likely = _is_captioned(view, node) or (is_distinctive(text) and (has_digit(text) or was_copied))
        if is_likely and _is_plain_fact(view, node, flow):
            yield view, node, shown


def _is_captioned(view: PageState, node: Node) -> bool:
    return view.page.captions[node].endswith(":") or node.get("role") in ("cell", "definition")


def _is_plain_fact(view: PageState, node: Node, flow: Flow) -> bool:
    """Whether the text is in no control, and in no row of a table but one that a value names."""
    if is_within(node, roles=["link", "button", "option"]) or "value" in node.attrib:
        return False
    return record_of(node) is None or not column(node) or _is_keyed(view, node, flow)


def _in_fields(
    line: Timeline, flow: Flow, move: RecordedAction, text: str, typed: set[str]
) -> Iterator[tuple[PageState, Node, str]]:
    """The other fields that held the text, or a pasted part of it."""
    if not (move.action.name == PASTED or is_distinctive(text)):
        return
    for view, node in _fields_with_part(line, move, text):
        held = squeeze(node.get("value", ""))
        is_taken = held == text or _is_pasted_part(move, held, text)
        if is_taken and not (_is_same_field(move, view, node) or held in typed or flow.whole(held)):
            yield view, node, held


def _fields_with_part(line: Timeline, move: RecordedAction, text: str) -> Iterator[tuple[PageState, Node]]:
    """The latest page first. On a page, the field that the person was last in comes first."""
    visits = {(one.document, one.action.node): one.order for one in moves_before(line, move.order)}
    # A long form has many pages of many fields.
    words = set() if move.action.name == PASTED else set(re.findall(r"\w+", text))
    for view in reversed(line.views_between(-1, move.view.order + 1)):
        if not words <= view.words:
            continue
        fields = [*view.page.with_role("textbox"), *view.page.with_role("spinbutton")]
        fields = [node for node in fields if (value := node.get("value")) and squeeze(value) in text]
        for node in sorted(fields, key=lambda one: -visits.get((view.document, number_of(one)), 0)):
            yield view, node


def _is_pasted_part(move: RecordedAction, held: str, text: str) -> bool:
    return move.action.name == PASTED and is_distinctive(held) and _is_in(held, text) and held not in move.action.typed


def _is_same_field(move: RecordedAction, view: PageState, node: Node) -> bool:
    return move.twin_in(view) is node or (move.action.name != PASTED and view.page.label(node) == move.label)


def _is_in(part: str, text: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(part)}(?!\w)", text))


def _places(line: Timeline, flow: Flow, text: str, before: float, partly: bool) -> Iterator[tuple[PageState, Node]]:
    """Where the text appeared, the latest page first. On a page, a parameter's own record comes first."""
    words = re.findall(r"\w+", text)
    outer_words = {*words[:1], *words[-1:]}
    views = [view for view in reversed(line.views_between(-1, before)) if text and outer_words <= view.words]
    for view in views:
        for node in sorted(_showing_just(view.page, text), key=lambda one: not _is_keyed(view, one, flow)):
            yield view, _cell_of(view, node)
    for view in views if partly else ():
        yield from ((view, node) for node in _showing_among_words(view.page, text))


def _showing_just(page: Snapshot, text: str) -> list[Node]:
    """The innermost elements that have the text as their whole text or value."""
    return [
        node
        for node in page.root.iter()
        if page.value(node) == text and not any(page.text(child) == text for child in node)
    ]


def _showing_among_words(page: Snapshot, text: str) -> Iterator[Node]:
    inside = re.compile(rf"(?<![\w.,]){re.escape(text)}(?!\w|[.,]\d)")
    return (node for node, piece in page.pieces if inside.search(piece) and len(piece) < LONGEST_SENTENCE)


def _amounts(line: Timeline, flow: Flow, text: str, before: float) -> Iterator[tuple[PageState, Node, str]]:
    """Where a typed number appeared with a currency or with its digits grouped."""
    if not re.fullmatch(r"-?\d+([.,]\d+)?", text):
        return
    for view in reversed(line.views_between(-1, before)):
        for node, piece in view.page.pieces:
            is_whole = piece != text and len(piece) < 30 and view.page.text(node) == piece
            if is_whole and (flow.spelling.conversion(piece, text, dates=False) or "").startswith("amount"):
                yield view, _cell_of(view, node), piece


def _cell_of(view: PageState, node: Node) -> Node:
    same = (outer for outer in lineage(node) if view.page.text(outer) == view.page.text(node))
    return next((outer for outer in same if outer.get("role") in ("cell", "gridcell", "definition")), node)


def _is_keyed(view: PageState, node: Node, flow: Flow) -> bool:
    record = record_of(node)
    return record is not None and any(flow.whole(text) for text in view.page.texts_in(record))


def _insert_read(line: Timeline, view: PageState, node: Node, name: str, text: str) -> None:
    action = trace.Action(verb="mark", node=number_of(node), values=[squeeze(text)], tab=view.event.tab)
    at = sum(move.order <= view.order for move in line.moves)
    line.moves.insert(at, RecordedAction(action, view.order, view, reads_as=name))


def read_step(namer: Namer, move: RecordedAction, node: Node) -> Step:
    page, flow = namer.page, namer.flow
    if not move.action.values and (table := table_of(node)) is not None:
        return table_step(namer, table, move.reads_as)
    text = move.action.values[0] if move.action.values else page.value(node)
    target = None
    if page.value(node) != text:  # a part of a sentence is told by the words around it
        whole = next((piece for piece in own_pieces(node) if text in piece), page.text(node))
        before, _, after = whole.partition(text)
        sentence = ANY.join(re.sub(r"(?<!\w)\d+([.,]\d+)*", NUMBER, flow.within(side)) for side in (before, after))
        target = to_read_within(namer, node, sentence)
    return Step(read="text", as_=move.reads_as).aimed_at(target or to_read(namer, node))


def table_of(node: Node) -> Node | None:
    is_listed = column(node) or is_within(node, roles=["columnheader"])
    return closest(node, roles=["table", "grid"]) if is_listed else None


def table_step(namer: Namer, table: Node, name: str) -> Step:
    headers = dict.fromkeys(node.get("column", "") for node in table.iter())
    options = [Target(table.get("role", ""), table.get("name") and namer.flow.literal(table.get("name", "")))]
    scope = namer.framed(options[0]) if namer.finds(options[0], table) else to_read(namer, table)
    rows = sum(map(has_columns, table.iter()))
    pager, total = next_page(namer), total_of(namer, table, rows)
    if total is None:
        namer.line.warn(
            f"No count of the table's rows shows, so a short read of {name} may go unnoticed. Add `total:`."
        )
    columns = [header for header in headers if header]
    return Step(
        read="row",
        in_=str(scope),
        as_=name,
        columns=columns,
        next=str(pager) if pager else None,
        total=str(total) if total else None,
        empty=title_of(namer, table),
    )


def title_of(namer: Namer, holder: Node) -> str | None:
    """The last heading before a list. A site may leave out a list that is empty, and then only this shows."""
    nodes = takewhile(lambda node: node is not holder, namer.page.root.iter())
    titles = [node.get("name", "") for node in nodes if node.get("role") == "heading"]
    written = re.sub(r"(?<![\w{])\d+", NUMBER, namer.flow.within(titles[-1])) if titles and titles[-1] else None
    return written and str(namer.framed(Target("heading", written)))


def next_page(namer: Namer) -> Target | None:
    page = namer.page
    controls = [*page.with_role("link"), *page.with_role("button")]
    for node in controls:
        if NEXT_PAGE.fullmatch(node.get("name", "")):
            return namer.to_turn_pages(node)
    if any("next" in node.get("rel", "").split() for node in controls):
        return namer.framed(MARKED_NEXT)
    if (onward := _to_second_page(page.with_role("link"))) is not None:
        return namer.to_turn_pages(onward)
    if current := _current_page_number(page):
        return namer.framed(Target("css", f"{current} + a", holding=(NUMBER,)))
    return None


def _current_page_number(page: Snapshot) -> str | None:
    """A selector for the current one of numbered pages. In the recording, it stands before the "2"."""
    for node in page.root.iter():
        following = node.getnext()
        if following is None or following.get("name") != "2":
            continue
        if node.get("current") and node.get("tag") == "a":
            return "[aria-current]"
        if page.text(node) == "1" and stable_classes(node):
            return f".{stable_classes(node)[0]}"
    return None


def _to_second_page(links: list[Node]) -> Node | None:
    """A link in words that leads where the link "2" does. Of a list with two pages, the second such is "last"."""
    second = {link.get("href") for link in links if link.get("name") == "2"} - {None}
    return next(
        (link for link in links if link.get("href") in second and not re.search(r"\d", link.get("name", "0"))), None
    )


def total_of(namer: Namer, table: Node, rows: int) -> Target | None:
    for node, piece in namer.page.pieces:
        if (shown := _FIRST_OF_ALL.fullmatch(piece)) and int(shown[1]) == rows and table not in lineage(node):
            return namer.framed(replace(kind_of(node), holding=(re.sub(r"\d+", NUMBER, piece),)))
        found = _COUNT.fullmatch(piece)
        if found and table not in lineage(node) and _counts_records(found, node, rows):
            stem = namer.flow.literal((found[4] or "").rstrip("s"))
            spelled = (f"{ANY}of " if found[2] else "") + NUMBER + stem
            rest = namer.flow.literal(piece[found.end(3) + len(stem) :])
            return namer.framed(replace(kind_of(node), holding=(spelled + rest,)))
    return None


def _counts_records(found: re.Match[str], node: Node, rows: int) -> bool:
    """As "1-20 of 57" and "57 orders" do. A bare number, a notice and "Page 1 of 3" do not.

    A link's number counts the list that it leads to, such as all records beside those that a filter leaves.
    """
    if not (found[2] or found[4]) or is_notice(node) or is_within(node, roles=["link"]):
        return False
    if re.match(r"\D*0 of ", found.string):  # it counts those of this page that are selected
        return False
    return int(found[3].replace(",", "")) >= rows and "page" not in found.string.lower()

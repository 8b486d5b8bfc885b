"""Values that come from the page: outputs, marked texts and tables, and text seen here and typed there."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, takewhile

from wellworn.compiler.page_parts import is_notice, kind_of, name_by_markup
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import PASTED, PageState, RecordedAction, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import has_digit
from wellworn.core import trace
from wellworn.core.errors import BadInput
from wellworn.core.masking import MARK
from wellworn.core.names import identifier
from wellworn.core.page.snapshot import Node, column, lineage, own_pieces
from wellworn.core.records.on_pages import record_of, stable_classes
from wellworn.core.records.pagers import NEXT_PAGE
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import ANY, NUMBER, is_distinctive, squeeze
from wellworn.core.workflow.walk import names_in

ANY_PAGER = Target("css", "a[rel~=next]")  # also for a list that is yet to grow one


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
            table = table_of(node)
            caption = node.get("name") if "value" in node.attrib else move.view.page.captions[node]
            title = (caption or name_by_markup(node)) if table is None else table.get("name", "rows")
            if table is None and marks_a_list(move):
                title = "items"
            move.reads_as = flow.fresh_name(move.action.name or identifier(title))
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


def add_carried_values(line: Timeline, flow: Flow, login: list[RecordedAction]) -> None:
    """Adds a read for entered text that no parameter gives, and that a field or a captioned text showed earlier."""
    typed: set[str] = set()
    for move in [move for move in line.moves if move.verb == "fill" and move not in login]:
        if (text := squeeze(move.action.value)) in typed:
            continue  # a page that shows it since has it from the user
        is_given = flow.whole(text, dates=True) or flow.whole(move.action.typed) or MARK.search(text)
        is_known = is_given or not text or names_in(flow.within(text, flow.listed)) or _is_in(text, line.header.task)
        found = () if is_known else chain(_in_texts(line, flow, move, text), _in_fields(line, flow, move, text, typed))
        for view, node, shown in islice(found, 1):
            name = flow.fresh_name(identifier(move.label))
            _insert_read(line, view, node, name, shown)
            flow.values[name] = shown
        typed.add(text)


def _in_texts(line: Timeline, flow: Flow, move: RecordedAction, text: str) -> Iterator[tuple[PageState, Node, str]]:
    places = [(*place, text) for place in _places(line, flow, text, move.order, partly=is_distinctive(text))]
    for view, node, shown in [*_amounts(line, flow, text, move.order), *places]:
        is_link = any(outer.get("role") in ("link", "button", "option") for outer in lineage(node))
        is_listed = record_of(node) is not None and column(node) and not _is_keyed(view, node, flow)
        is_captioned = view.page.captions[node].endswith(":") or node.get("role") in ("cell", "definition")
        was_copied = move.action.name == PASTED and view.order <= move.view.order
        is_likely = is_captioned or (is_distinctive(text) and (has_digit(text) or was_copied))
        if is_likely and not (is_link or is_listed or "value" in node.attrib):
            yield view, node, shown


def _in_fields(
    line: Timeline, flow: Flow, move: RecordedAction, text: str, typed: set[str]
) -> Iterator[tuple[PageState, Node, str]]:
    """The other fields that held the text, or a pasted part of it. The one that the person was last in comes first."""
    is_pasted = move.action.name == PASTED
    if not (is_pasted or is_distinctive(text)):
        return
    earlier = [one for one in line.moves if one.order < move.order]
    visits = {(one.document, one.action.node): one.order for one in earlier}
    words = set() if is_pasted else set(re.findall(r"\w+", text))  # a long form has many pages of many fields
    for view in (one for one in reversed(line.views_between(-1, move.view.order + 1)) if words <= one.words):
        fields = [*view.page.with_role("textbox"), *view.page.with_role("spinbutton")]
        fields = [node for node in fields if (value := node.get("value")) and squeeze(value) in text]
        for node in sorted(fields, key=lambda one: -visits.get((view.document, int(one.get("n", 0))), 0)):
            held = squeeze(node.get("value", ""))
            is_part = is_pasted and is_distinctive(held) and _is_in(held, text) and held not in move.action.typed
            is_its_own = move.twin_in(view) is node or (not is_pasted and view.page.label(node) == move.label)
            if (held == text or is_part) and not (is_its_own or held in typed or flow.whole(held)):
                yield view, node, held


def _is_in(part: str, text: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(part)}(?!\w)", text))


def _places(line: Timeline, flow: Flow, text: str, before: float, partly: bool) -> Iterator[tuple[PageState, Node]]:
    """Where the text appeared, the latest page first. On a page, a parameter's own record comes first."""
    words = re.findall(r"\w+", text)
    outer_words = {*words[:1], *words[-1:]}
    views = [view for view in reversed(line.views_between(-1, before)) if text and outer_words <= view.words]
    for view in views:
        page = view.page
        whole = [
            node
            for node in page.root.iter()
            if page.value(node) == text and not any(page.text(c) == text for c in node)
        ]
        yield from ((view, _cell_of(view, node)) for node in sorted(whole, key=lambda n: not _is_keyed(view, n, flow)))
    inside = re.compile(rf"(?<![\w.,]){re.escape(text)}(?!\w|[.,]\d)")
    for view in views if partly else ():
        yield from ((view, node) for node, piece in view.page.pieces if inside.search(piece) and len(piece) < 120)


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
    action = trace.Action(verb="mark", node=int(node.get("n", 0)), values=[squeeze(text)], tab=view.event.tab)
    at = sum(move.order <= view.order for move in line.moves)
    line.moves.insert(at, RecordedAction(action, view.order, view, reads_as=name))


def read_step(namer: Namer, move: RecordedAction, node: Node) -> Step:
    page, flow = namer.page, namer.flow
    if not move.action.values and (table := table_of(node)) is not None:
        return table_step(namer, table, move.reads_as)
    text = move.action.values[0] if move.action.values else page.value(node)
    target = None
    if page.value(node) != text:  # a part of a sentence is told by the words around it
        before, _, after = next(piece for piece in own_pieces(node) if text in piece).partition(text)
        sentence = ANY.join(re.sub(r"(?<!\w)\d+([.,]\d+)*", NUMBER, flow.within(side)) for side in (before, after))
        target = namer.framed(replace(kind_of(node), holding=(sentence,)))
    return Step(read="text", as_=move.reads_as).aimed_at(target or namer.to_read(node))


def table_of(node: Node) -> Node | None:
    is_listed = column(node) or any(outer.get("role") == "columnheader" for outer in lineage(node))
    return (
        next((outer for outer in lineage(node) if outer.get("role") in ("table", "grid")), None) if is_listed else None
    )


def table_step(namer: Namer, table: Node, name: str) -> Step:
    headers = dict.fromkeys(node.get("column", "") for node in table.iter())
    options = [Target(table.get("role", ""), table.get("name") and namer.flow.literal(table.get("name", "")))]
    scope = namer.framed(options[0]) if namer.finds(options[0], table) else namer.to_read(table)
    rows = sum(any("column" in cell.attrib and cell.get("column") for cell in node) for node in table.iter())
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
        return namer.framed(ANY_PAGER)
    if (onward := _to_second_page(page.with_role("link"))) is not None:
        return namer.to_turn_pages(onward)
    for node in page.root.iter():  # numbered pages: the link after the current number
        following = node.getnext()
        if node.get("current") and node.get("tag") == "a" and following is not None and following.get("name") == "2":
            return namer.framed(Target("css", "[aria-current] + a", holding=(NUMBER,)))
        if page.text(node) == "1" and following is not None and following.get("name") == "2" and stable_classes(node):
            return namer.framed(Target("css", f".{stable_classes(node)[0]} + a", holding=(NUMBER,)))
    return None


def _to_second_page(links: list[Node]) -> Node | None:
    """A link in words that leads where the link "2" does. Of a list with two pages, the second such is "last"."""
    second = {link.get("href") for link in links if link.get("name") == "2"} - {None}
    return next(
        (link for link in links if link.get("href") in second and not re.search(r"\d", link.get("name", "0"))), None
    )


def total_of(namer: Namer, table: Node, rows: int) -> Target | None:
    for node, piece in namer.page.pieces:
        found = re.fullmatch(r"(?:(\D{0,20})\d[\d ,–-]*(?:to [\d,]+ )?(of ))?(\d[\d,]*)( [^\W\d]{3,20})?\.?", piece)
        if found and (found[2] or found[4]) and table not in lineage(node) and not is_notice(node):
            is_paging = "page" in piece.lower()
            if int(found[3].replace(",", "")) >= rows and not is_paging:
                stem = namer.flow.literal((found[4] or "").rstrip("s"))
                spelled = (f"{ANY}of " if found[2] else "") + NUMBER + stem
                return namer.framed(
                    replace(kind_of(node), holding=(spelled + namer.flow.literal(piece[found.end(3) + len(stem) :]),))
                )
    return None

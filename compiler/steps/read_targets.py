"""Targets for reading. They find an element by its place and never by its text, which differs from run to run."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from wellworn.compiler.decisions import MOST_OPTIONS
from wellworn.compiler.nodes import closest
from wellworn.compiler.page_parts import kind_of
from wellworn.compiler.steps.descriptions import holding_texts, is_steady
from wellworn.compiler.steps.keys import record_target
from wellworn.compiler.steps.labels import LONGEST_NAME
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.words import has_digit
from wellworn.core.page.snapshot import Node, column, lineage, own_pieces
from wellworn.core.records.on_pages import record_of
from wellworn.core.workflow.target import FIELDS, Target
from wellworn.core.workflow.unfinished import is_placeholder


def to_read(namer: Namer, node: Node) -> Target:
    named = namer.described.by_content(node) if node.get("role") in FIELDS else []
    options = _unique(namer, node, [*named, *namer.described.by_place(node, is_read=True)])
    options = _in_an_outer_row(namer, node) or options
    if (second := namer.line.second_page(namer.view)) is not None:
        values = {**namer.values_at(node), **namer.line.second_values}
        ranked = list(islice(options, MOST_OPTIONS))
        # A position fits a second page by chance, so it stays the last resort.
        options = iter(sorted(ranked, key=lambda one: (bool(one.nth), second.find_one(one, values) is None)))
    return namer.chosen(node, options)


def to_read_within(namer: Namer, node: Node, sentence: str) -> Target:
    """Finds a part of an element's text by the words around it. Bare quotation marks need their caption too."""
    plain = holding_texts(node, sentence)
    if len(namer.page.find(plain, namer.values_at(node))) < 2:
        return namer.framed(plain)
    by_caption = [replace(plain, after=caption)] if (caption := namer.described.caption(node)) else []
    found = _unique(namer, node, [*by_caption, plain])
    return namer.chosen(node, (one for one in found if one.holding or is_placeholder(one)))


def _unique(namer: Namer, node: Node, options: list[Target]) -> Iterator[Target]:
    return namer.unique(node, options, namer.record_scope(node), own_record=list(_by_its_name(namer, node)))


def _by_its_name(namer: Namer, node: Node) -> Iterator[Target]:
    """The element's record, by the text that names it. Its other texts are data that another record may have too."""
    record = record_of(node)
    texts = [] if record is None else [(inner, piece) for inner in record.iter() for piece in own_pieces(inner)]
    # A tile may show its figure before its name.
    texts = [(inner, piece) for inner, piece in texts if not (has_digit(piece) and _is_read(namer, inner, node))]
    for at, (inner, piece) in enumerate(texts):
        written = namer.flow.whole(piece)
        names_it = at == 0 or written or piece in namer.line.header.task
        if record is not None and names_it and len(piece) < LONGEST_NAME and not _is_read(namer, inner, node):
            written = written or namer.flow.literal(piece)
            by_column = record_target(namer.page, record, {written: inner}, namer.values_at(node))
            yield by_column if column(inner) else replace(kind_of(record), holding=(written,))


def _in_an_outer_row(namer: Namer, node: Node) -> Iterator[Target] | None:
    """A list's top or bottom row is read as that row, where neither a value nor a label says which row is meant."""
    row = closest(node, tags=["tr"])
    if row is None or not column(node) or namer.records.keys_in(row) or (end := _end_of_its_list(row)) is None:
        return None
    label = namer.page.text(row[0])
    may_be_a_label = is_steady(label) and not _is_read(namer, row[0], node)
    if (label and label in namer.line.header.task) or (may_be_a_label and row[0].get("tag") == "th"):
        return None
    # A plain first cell may name the row, or be data that another list has elsewhere. So both must hold.
    outer = Target("css", f"tbody > tr:{end}-child", holding=(namer.flow.literal(label),) * may_be_a_label)
    options = [one.inside(outer) for one in namer.described.by_place(node, is_read=True)[:1]]
    found = [namer.framed(option) for option in options if namer.finds(option, node)]
    return iter(found) if found else None


def _end_of_its_list(row: Node) -> str | None:
    """The only result of a search is neither the first nor the last: it must stay the only one."""
    is_first, is_last = row.getprevious() is None, row.getnext() is None
    if is_first == is_last:
        return None
    return "first" if is_first else "last"


def _is_read(namer: Namer, part: Node, node: Node) -> bool:
    """Whether the part holds, or lies in, the element or another that the task reads."""
    read = [node, *(move.twin_in(namer.view) for move in namer.line.moves if move.reads_as)]
    return any(one is not None and (part in lineage(one) or one in lineage(part)) for one in read)

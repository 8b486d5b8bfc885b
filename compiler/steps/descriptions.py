"""The ways to describe one element: by what it says, by its place, and by its markup. None need be unique."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from wellworn.compiler.moves import moves_until
from wellworn.compiler.nodes import is_in_a_record, pieces_in
from wellworn.compiler.page_parts import kind_of
from wellworn.compiler.steps.labels import LONGEST_NAME, Labels
from wellworn.compiler.timeline import PageState, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.values.lines import line_pattern
from wellworn.compiler.words import has_digit
from wellworn.core.page.healing import is_stable
from wellworn.core.page.snapshot import Node, Snapshot, column, lineage, own_pieces
from wellworn.core.records.on_pages import is_record, record_of, stable_classes, twins
from wellworn.core.workflow import template
from wellworn.core.workflow.target import FIELDS, KINDS, Target
from wellworn.core.workflow.template import ANY, NUMBER, is_distinctive, slug

LONGEST_CAPTION = 40
LAST_PAGES = 3  # on which the fellows of an element are looked for
_MARKS = {name: name for name in ("data-testid", "data-test", "data-cy", "id")} | {"name": "field"}
_MARKS |= {name: name for name in ("title", "aria-label", "data-icon")}
CELLS = {"cell", "gridcell", "rowheader", "definition"}


@dataclass
class Descriptions:
    line: Timeline
    flow: Flow
    view: PageState
    labels: Labels

    @property
    def page(self) -> Snapshot:
        return self.view.page

    def by_content(self, node: Node) -> list[Target]:
        role, text = node.get("role", ""), self.page.text(node)
        label = node.get("name", "") if _has_own_name(node) else text
        if not label or (role == "combobox" and not node.get("name")) or self.labels.shows_a_choice(node, label):
            return []
        names = [*self.labels.may_flow(node, label), *(self.labels.may_flow(node, text) if text != label else [])]
        if by_value := self._by_whole_value(node, label, names):
            return [by_value]
        written = self.flow.within(label, self.labels.may_be_part(names), short_too=True)
        if template.names(written):
            return self._by_value_among_words(node, written)
        return self._by_fixed_words(node, label, written)

    def _by_whole_value(self, node: Node, label: str, names: list[str]) -> Target | None:
        if written := self.flow.whole(label, names=names):
            return _called(node, written)
        held = [written for piece in _content_of(node) if (written := self.flow.whole(piece, names=names))]
        return holding_texts(node, *dict.fromkeys(held)) if held else None

    def _by_value_among_words(self, node: Node, written: str) -> list[Target]:
        """The rest of a record's or an option's name is its own."""
        pattern = line_pattern(written, template.names(written))
        return [_called(node, one) for one in dict.fromkeys([self._as_its_fellows(node, pattern), pattern])]

    def _by_fixed_words(self, node: Node, label: str, written: str) -> list[Target]:
        pieces = _content_of(node)
        if (words := _words_without_counter(label, pieces)) is not None:
            return [holding_texts(node, self.flow.literal(words))]
        # A card that is one link has a title, and then figures and times that change.
        is_a_card = len(pieces) > 2 and has_digit(label) and is_steady(pieces[0])
        by_title = [holding_texts(node, self.flow.literal(pieces[0]))] if is_a_card else []
        if len(label) > LONGEST_NAME:
            return by_title
        spellings = [self._without_counts(node, written), written, re.sub(r"\d+", NUMBER, written)]
        return [*by_title, *(_called(node, spelling) for spelling in dict.fromkeys(spellings))]

    def _as_its_fellows(self, node: Node, pattern: str) -> str:
        """Keeps only those words after the value that the list's other names have too, as in "… by …"."""
        head, *rest = template.parse(pattern)
        if isinstance(head, str) or len(rest) != 1 or not isinstance(rest[0], str):
            return pattern
        labels, words = self._names_of_fellows(node), re.findall(r"\s*\S+", rest[0])
        for count in range(len(words), 0, -1):
            kept = "".join(words[:count]) + " " * (count < len(words))
            if all(kept in label for label in labels):
                tail = template.escape(kept) + ANY * (count < len(words))
                return template.slot(head.name, head.conversion) + tail
        return pattern

    def _names_of_fellows(self, node: Node) -> set[str]:
        """The names of the elements of the same kind and place, on this page and on those of the last moves."""
        place, role = _place_of(node), node.get("role")
        pages = [self.page, *(move.view.page for move in moves_until(self.line, self.view.order)[-LAST_PAGES:])]
        return {one.get("name", "") for page in pages for one in page.with_role(role) if _place_of(one) == place}

    def _without_counts(self, node: Node, name: str) -> str:
        """The name with wildcards for counts. A number is kept if the task mentions it or it identifies a record."""
        task = self.line.header.task
        is_incidental = task and not is_in_a_record(node) and re.search(r"[^\W\d]{3}", name)
        if is_incidental and not set(re.findall(r"\d+", name)) & set(re.findall(r"\d+", task)):
            return re.sub(r" ?\(\d+\)|\d+", NUMBER, name)
        return re.sub(r" ?\(\d+\)$", NUMBER, name)

    def by_place(self, node: Node, is_read: bool = False) -> list[Target]:
        role = node.get("role", "")
        kind = _plain_kind(node)
        options = []
        if kind and (header := column(node)):
            options.append(replace(kind, under=self.flow.literal(header)))
        caption = self.caption(node)
        by_caption = [replace(kind, after=caption)] if kind and caption else []
        is_captioned = (is_read or self._is_a_field(node)) and self._stands_by_caption(node)
        markup = [*self.by_markup(node), *self._by_its_icon(node)]
        options += [*by_caption, *markup] if is_captioned else [*markup, *by_caption]
        return [*options, Target(role)] if role in KINDS else options

    def _by_its_icon(self, node: Node) -> Iterator[Target]:
        """A button with no words is known by its picture."""
        if node.get("role") in ("button", "link") and len(node) == 1 and not self.page.label(node):
            yield from self.by_markup(node[0])

    def _is_a_field(self, node: Node) -> bool:
        return (
            node.get("role") in FIELDS
            or "value" in node.attrib
            or self.labels.shows_a_choice(node, self.page.label(node))
        )

    def by_markup(self, node: Node) -> Iterator[Target]:
        for attribute, key in _MARKS.items():
            value = node.get(key, "")
            if self._is_lasting_mark(node, key, value):
                yield Target("css", f"#{value}" if key == "id" else f'[{attribute}="{value}"]')
        yield from (Target("css", f".{word}") for word in stable_classes(node)[:3])
        if node.get("tag", "").isalpha():
            yield from (Target("css", f"{node.get('tag')}.{word}") for word in stable_classes(node)[:1])

    def _is_lasting_mark(self, node: Node, key: str, value: str) -> bool:
        """Whether the element will have this attribute in a run with other values too."""
        if not (is_stable(value) if key == "id" else is_steady(value) and _can_be_quoted(value)):
            return False
        is_its_choice = value == self.page.text(node) and self.labels.shows_a_choice(node, value)
        return not is_its_choice and not self._holds_a_value(key, value)

    def _holds_a_value(self, key: str, text: str) -> bool:
        """Whether an attribute has a value in it, as title="Edit Ann" does.

        A selector takes no values, so it would find the recorded record again.
        """
        untyped = [
            name for name in self.flow.parameters if name not in self.flow.typed or key in ("title", "aria-label")
        ]
        return any(is_distinctive(value) and slug(value) in slug(text) for _, value, _ in self.flow.spellings(untyped))

    def caption(self, node: Node) -> str | None:
        caption = self.page.captions[node]
        if any(outer.get("role") == "combobox" for outer in node.iterancestors()):
            return None  # the text before it is what has been chosen so far
        if _is_of_the_record_before(self.page, caption, record_of(node)):
            return None
        names = self.labels.may_flow(node, caption)
        written = self.flow.whole(caption, names=names)
        if written or not _is_a_label(caption):
            return written
        written = self.flow.within(caption, self.labels.may_be_part(names))
        return line_pattern(written, template.names(written)) if template.names(written) else written

    def _stands_by_caption(self, node: Node) -> bool:
        """Whether the caption belongs to the element.

        It does not in a popup at the page's end, which may follow any words.
        """
        caption = self.page.captions[node]
        return any(caption in self.page.text(outer) for outer in lineage(node)[1:-2]) or len(lineage(node)) <= 3


def _has_own_name(node: Node) -> bool:
    """Whether a target calls the element by its role and name. Any other is found by its text."""
    role = node.get("role", "")
    return role in KINDS and bool(node.get("name")) and role not in CELLS


def _called(node: Node, name: str) -> Target:
    return Target(node.get("role", "") if _has_own_name(node) else "text", name)


def holding_texts(node: Node, *texts: str) -> Target:
    return replace(kind_of(node), holding=texts)


def _content_of(node: Node) -> list[str]:
    return [] if node.get("role") in FIELDS else pieces_in(node)


def _words_without_counter(label: str, pieces: list[str]) -> str | None:
    """The first words of a label that has a number as a part of its own, or that is too long for a name."""
    worded = [piece for piece in pieces if not piece.isdigit()]
    has_more = len(worded) < len(pieces) or len(label) > LONGEST_NAME
    return worded[0] if worded and has_more and len(worded[0]) < LONGEST_NAME else None


def _plain_kind(node: Node) -> Target | None:
    if (role := node.get("role", "")) in KINDS:
        return Target(role)
    return Target("text") if own_pieces(node) else None


def _is_of_the_record_before(page: Snapshot, caption: str, record: Node | None) -> bool:
    if record is None or caption in page.text(record):
        return False
    before = record.getprevious()
    is_of_twin = before is not None and before in twins(record) and caption in page.text(before)
    is_only_a_wrapper = before is None and not page.text(record)
    return (is_record(record) and not is_only_a_wrapper) or is_of_twin


def _is_a_label(caption: str) -> bool:
    is_numbered = bool(re.fullmatch(r"\D{3,}\d\D*:", caption))  # as in "Address 2:"
    return (is_steady(caption) or is_numbered) and len(caption) < LONGEST_CAPTION


def _place_of(node: Node) -> list[object]:
    return [(outer.get("tag"), outer.get("class")) for outer in lineage(node)[:3]]


def is_steady(text: str) -> bool:
    return bool(text) and not has_digit(text)


def _can_be_quoted(text: str) -> bool:
    return len(text) < LONGEST_NAME and not re.search(r'["\\\n\t⟦]|\$\{', text)

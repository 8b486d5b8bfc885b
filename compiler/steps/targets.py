"""Names an element as a person would, so that the name also finds its like in a run with other values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from wellworn.compiler.classify.records import CHOICE_ROLES, is_record, kind_of, record_of, stable_classes, twins
from wellworn.compiler.timeline import PageState, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import COMMANDS, words_in
from wellworn.core.errors import BadInput
from wellworn.core.page.healing import is_stable
from wellworn.core.page.snapshot import Node, Snapshot, column, lineage, own_pieces
from wellworn.core.workflow import template
from wellworn.core.workflow.target import FIELDS, KINDS, Target
from wellworn.core.workflow.template import NUMBER, Values

LONGEST_NAME = 80
_CONTAINERS = {"dialog", "alertdialog", "menu", "listbox", "tree", "navigation", "form", "region", "group", "table"}
_CONTAINERS |= {"grid", "tabpanel", "tablist", "toolbar", "search", "main", "complementary", "list", "banner"}
_CELLS = {"cell", "gridcell", "rowheader", "definition"}


@dataclass
class Namer:
    line: Timeline
    flow: Flow
    view: PageState

    @property
    def page(self) -> Snapshot:
        return self.view.page

    def to_act_on(self, node: Node) -> Target:
        own = self._by_content(node)
        if any(option.names() for option in own):
            # Bare text could stand anywhere on the next run's page, so it is held to the place where it stood.
            return self._first_unique(node, own, None, must_scope=own[0].kind == "text")
        record = self._record_scope(node)
        by_place = self._by_place(node)
        varies = record is not None and self._varies_by_record(node)
        return self._first_unique(node, [*by_place, *own] if varies else [*own, *by_place], record)

    def to_read(self, node: Node) -> Target:
        """By where it stands, never by what it says."""
        named = self._by_content(node) if node.get("role") in FIELDS else []
        return self._first_unique(node, [*named, *self._by_place(node, is_read=True)], self._record_scope(node))

    def framed(self, target: Target) -> Target:
        if self.view.event.frame == 0:
            return target
        node = self.view.holder[0].page.nodes.get(self.view.holder[1]) if self.view.holder else None
        if self.view.holder is None or node is None:
            raise BadInput("The trace does not say where one of its frames stood. Record the task again.")
        outer = replace(self, view=self.view.holder[0])
        options = [*outer._by_content(node), Target("frame"), Target("frame", after=outer._caption(node))]
        return target.inside(outer._first_unique(node, options, None))

    def finds(self, target: Target, node: Node) -> bool:
        found = self.page.find_one(target.split_frame()[0], self._values_at(node))
        if found is None or found is node:
            return found is node
        is_same_link = "href" in node.attrib and found.get("href") == node.get("href")
        return is_same_link or (node in found.iterancestors() and self.page.text(found) == self.page.text(node))

    def _values_at(self, node: Node) -> Values:
        return self.flow.at(self.page.label(node), self.page.text(_widest(node)))

    def scopes(self, node: Node) -> Iterator[Target]:
        """What could hold a target: containers that a person would name, then records, then markup."""
        above = list(node.iterancestors())
        for outer in above:
            if (role := outer.get("role", "")) in _CONTAINERS:
                name = outer.get("name")
                yield Target(role, self.flow.within(name) if name and _is_steady(name) else None)
        if (record := record_of(node)) is not None:
            pieces = (piece for inner in record.iter() for piece in own_pieces(inner) if len(piece) < LONGEST_NAME)
            yield from (replace(kind_of(record), holding=(self.flow.literal(piece),)) for piece in list(pieces)[:3])
        for outer in above[:-2]:
            yield from self._by_markup(outer)

    def _first_unique(
        self, node: Node, options: list[Target], record: Target | None, must_scope: bool = False
    ) -> Target:
        nearest = (scope for outer in lineage(node)[:-2] for scope in self._by_markup(outer))
        for option in options:
            inner = chain(nearest if must_scope else (), [None], self.scopes(node))
            for scope in inner:
                target = option.inside(scope).inside(record)
                if self.finds(target, node):
                    return self.framed(target)
        for option in [*options, kind_of(node)]:
            found = self.page.find(option.inside(record), self._values_at(node))
            if node in found:
                self.line.warn(f"{option} is told from its like only by its position. Check that step.")
                return self.framed(replace(option, nth=(found.index(node) + 1, len(found))).inside(record))
        raise BadInput(f"No name finds the element {self.page.label(node)[:40]!r}. Record the step another way.")

    def _by_content(self, node: Node) -> list[Target]:
        role, name, text = node.get("role", ""), node.get("name", ""), self.page.text(node)
        is_named = role in KINDS and bool(name) and role not in _CELLS
        label = name if is_named else text
        if not label or self._shows_a_choice(node, label):
            return []
        kind = Target(role if is_named else "text")
        names = [*self._may_flow(node, label), *(self._may_flow(node, text) if text != label else [])]
        holder = kind if is_named else kind_of(node)
        if written := self.flow.whole(label, names=names):
            return [replace(kind, name=written)]
        pieces = [piece for inner in node.iter() for piece in own_pieces(inner)] if role not in FIELDS else []
        if held := [written for piece in pieces if (written := self.flow.whole(piece, names=names))]:
            return [replace(holder, holding=tuple(dict.fromkeys(held)))]
        written = self.flow.within(label, self._may_be_part(names), shortest=1)
        if template.names(written):
            return [replace(kind, name=written)]
        worded = [piece for piece in pieces if not piece.isdigit()]
        if worded and (len(worded) < len(pieces) or len(label) > LONGEST_NAME) and len(worded[0]) < LONGEST_NAME:
            return [replace(holder, holding=(self.flow.literal(worded[0]),))]  # without its counter
        spellings = [self._without_counts(node, written), written] if len(label) <= LONGEST_NAME else []
        return [replace(kind, name=spelling) for spelling in dict.fromkeys(spellings)]

    def _without_counts(self, node: Node, name: str) -> str:
        """A number that the task does not mention is the page's own, unless it tells one record from the next."""
        task = self.line.header.task
        is_incidental = task and not any(map(is_record, lineage(node))) and re.search(r"[^\W\d]{3}", name)
        if is_incidental and not set(re.findall(r"\d+", name)) & set(re.findall(r"\d+", task)):
            return re.sub(r" ?\(\d+\)|\d+", NUMBER, name)
        return re.sub(r" ?\(\d+\)$", NUMBER, name)

    def _by_place(self, node: Node, is_read: bool = False) -> list[Target]:
        role = node.get("role", "")
        kind = Target(role) if role in KINDS else Target("text") if own_pieces(node) else None
        options = []
        if kind and (header := column(node)):
            options.append(replace(kind, under=self.flow.literal(header)))
        caption = self._caption(node)
        by_caption = [replace(kind, after=caption)] if kind and caption else []
        is_captioned = (
            is_read or role in FIELDS or "value" in node.attrib or self._shows_a_choice(node, self.page.label(node))
        )
        is_captioned &= self._stands_by_caption(node)
        markup = list(self._by_markup(node))
        options += [*by_caption, *markup] if is_captioned else [*markup, *by_caption]
        return [*options, Target(role)] if role in KINDS else options

    def _by_markup(self, node: Node) -> Iterator[Target]:
        for attribute, key in (("data-testid", "data-testid"), ("id", "id"), ("name", "field"), ("title", "title")):
            value = node.get(key, "")
            if is_stable(value.replace(" ", "-") if key == "title" else value):
                yield Target("css", f"#{value}" if key == "id" else f'[{attribute}="{value}"]')
        yield from (Target("css", f".{word}") for word in stable_classes(node)[:3])

    def _caption(self, node: Node) -> str | None:
        caption = self.page.captions[node]
        written = self.flow.whole(caption, names=self._may_flow(node, caption))
        return written or (self.flow.literal(caption) if _is_steady(caption) and len(caption) < 40 else None)

    def _stands_by_caption(self, node: Node) -> bool:
        """Not so in a popup at the page's end, where the words before it are any words."""
        caption = self.page.captions[node]
        return any(caption in self.page.text(outer) for outer in lineage(node)[1:-2]) or len(lineage(node)) <= 3

    def _record_scope(self, node: Node) -> Target | None:
        """The record that a parameter names, if the element is in one, even where no other record shows."""
        for outer in lineage(node)[:-2]:
            held = [
                written for text in self.page.texts_in(outer) if len(text) < 300 and (written := self.flow.whole(text))
            ]
            if not held:
                continue
            has_like = any(kind_of(inner) == kind_of(node) for twin in twins(outer) for inner in twin.iter())
            if is_record(outer) or has_like:
                return replace(kind_of(outer), holding=tuple(dict.fromkeys(held)))
            if len(self.page.text(outer)) > 1000:
                break
        return None

    def _varies_by_record(self, node: Node) -> bool:
        record, label = record_of(node), self.page.label(node)
        if record is None or not (others := twins(record)):
            # A search often leaves one record. A link in it that commands nothing is taken for its name.
            is_a_name = node.get("role") == "link" and bool(column(node)) and not words_in(label) & COMMANDS
            return not _is_steady(label) or node.get("role") in _CELLS or is_a_name
        return not any(self.page.label(inner) == label for other in others for inner in other.iter())

    def _may_flow(self, node: Node, label: str) -> list[str]:
        """A typed value stands in a target by chance, unless that is a record or a choice, or came with the typing."""
        is_data = node.get("role") in CHOICE_ROLES or any(is_record(outer) for outer in lineage(node))

        def follows(name: str) -> bool:
            typed = self.flow.typed.get(name)
            if typed is None or typed.view is None or (is_data and node.get("role") not in {*FIELDS, "button"}):
                return True
            page = typed.view.page
            was_there = any(
                page.label(other) == label for other in page.root.iter() if other.get("role") == node.get("role")
            )
            is_control = node.get("role") in {*FIELDS, "button"} and typed.document != self.view.document
            return typed.order < self.view.order and not was_there and not is_control

        return [name for name, value, _ in self.flow.spellings() if _may_stand_in(value, label) and follows(name)]

    def _may_be_part(self, names: list[str]) -> list[str]:
        """A value is looked for inside a longer name if it is too long for chance, or has no other use."""
        return [
            name
            for name, value, _ in self.flow.spellings(names)
            if (len(value) > 3 if name in self.flow.typed else all(move.label != value for move in self.line.moves))
        ]

    def _shows_a_choice(self, node: Node, label: str) -> bool:
        """A dropdown that is called by whatever is chosen in it."""
        if node.get("role") not in (None, "combobox", "button"):
            return False
        later = [move for move in self.line.moves_after(self.view.order, 5) if move.document == self.view.document]
        picked = {text for move in later[:4] for text in (move.label, *move.action.values) if text and text != label}
        views = [view for move in later if (view := self.line.outcome(move)) and view.document == self.view.document]
        return any(
            text in view.page.label(twin) and text not in label
            for view in views
            if (twin := view.twin(node)) is not None and len(view.page.label(twin)) < LONGEST_NAME
            for text in picked
        )


def _may_stand_in(value: str, label: str) -> bool:
    return value in label or (any(letter.isdigit() for letter in value) and any(letter.isdigit() for letter in label))


def _is_steady(text: str) -> bool:
    return bool(text) and not any(letter.isdigit() for letter in text)


def _widest(node: Node) -> Node:
    record = record_of(node)
    return node if record is None else record

"""Names an element as a person would, so that the name also works in a run with other values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

from wellworn.compiler.classify.effects import is_in_address
from wellworn.compiler.decisions import MOST_OPTIONS
from wellworn.compiler.page_parts import CHOICE_ROLES, kind_of
from wellworn.compiler.steps.keys import record_target
from wellworn.compiler.steps.named_records import NamedRecords
from wellworn.compiler.timeline import PageState, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.values.lines import line_pattern
from wellworn.compiler.words import COMMANDS, has_digit, words_in
from wellworn.core.errors import BadInput
from wellworn.core.page.healing import is_stable
from wellworn.core.page.snapshot import Node, Snapshot, column, lineage, own_pieces, with_branch
from wellworn.core.records.on_pages import is_record, record_of, stable_classes, twins
from wellworn.core.workflow import template
from wellworn.core.workflow.target import FIELDS, KINDS, Target
from wellworn.core.workflow.template import ANY, NUMBER, Values, is_distinctive, slug

LONGEST_NAME = 80
MOST_SCOPES = 3  # that are offered for one way of naming an element
_CONTAINERS = {"dialog", "alertdialog", "menu", "listbox", "tree", "navigation", "form", "region", "group", "table"}
_CONTAINERS |= {"grid", "tabpanel", "tablist", "toolbar", "search", "main", "complementary", "list", "banner"}
UNFINISHED = "FIXME"  # in a target that finds nothing, so that a run stops there
_MARKS = {name: name for name in ("data-testid", "data-test", "data-cy", "id")} | {"name": "field"}
_MARKS |= {name: name for name in ("title", "aria-label", "data-icon")}
_CELLS = {"cell", "gridcell", "rowheader", "definition"}


@dataclass
class Namer:
    line: Timeline
    flow: Flow
    view: PageState

    @property
    def page(self) -> Snapshot:
        return self.view.page

    @cached_property
    def records(self) -> NamedRecords:
        return NamedRecords(self.line, self.flow, self.view)

    def to_act_on(self, node: Node) -> Target:
        own = self._by_content(node)
        if any(option.names() for option in own):
            # Bare text could appear anywhere on the next run's page, so the target names the place where it was.
            branch = self._branch_of(node, own[0].names())
            return self._chosen(node, self._unique(node, own, branch, own[0].kind == "text" and branch is None))
        record = self._record_scope(node)
        by_place = self._by_place(node)
        if record is not None and node.get("role") in ("checkbox", "radio", "switch"):
            by_place.insert(0, Target(node.get("role", "")))  # where the record has only one
        varies = record is not None and self._varies_by_record(node)
        return self._chosen(node, self._unique(node, [*by_place, *own] if varies else [*own, *by_place], record))

    def to_turn_pages(self, node: Node) -> Target:
        """A target for a pager. It names no record, since it must also be found on pages without that record."""
        own = [option for option in self._by_content(node) if not option.names()]
        return next(self._unique(node, [*own, *(one for one in self._by_place(node) if not one.names())], None))

    def to_read(self, node: Node) -> Target:
        """Finds the element by its place and never by its text, which differs from run to run."""
        named = self._by_content(node) if node.get("role") in FIELDS else []
        options = self._unique(node, [*named, *self._by_place(node, is_read=True)], self._record_scope(node))
        options = chain(self._in_the_first_row(node), options)
        if (second := self.line.second_page(self.view)) is not None:
            values = {**self._values_at(node), **self.line.second_values}
            ranked = list(islice(options, MOST_OPTIONS))
            # A position fits a second page by chance, so it stays the last resort.
            options = iter(sorted(ranked, key=lambda one: (bool(one.nth), second.find_one(one, values) is None)))
        return self._chosen(node, options)

    def _in_the_first_row(self, node: Node) -> Iterator[Target]:
        """The top row of a list is read as the top row, where neither a value nor a label says which row is meant."""
        row = next((outer for outer in lineage(node) if outer.get("tag") == "tr"), None)
        if row is None or not column(node) or self.records.keys_in(row):
            return
        if row.getprevious() is not None or row.getnext() is None:  # the only result of a search must stay the only one
            return
        is_labelled = _is_steady(self.page.text(row[0])) and row[0] not in lineage(node)
        if not is_labelled and self.page.text(row[0]) not in self.line.header.task:
            first = Target("css", "tbody > tr:first-child")
            options = [one.inside(first) for one in self._by_place(node, is_read=True)[:1]]
            yield from (self.framed(option) for option in options if self.finds(option, node))

    def framed(self, target: Target) -> Target:
        if self.view.event.frame == 0:
            return target
        node = self.view.holder[0].page.nodes.get(self.view.holder[1]) if self.view.holder else None
        if self.view.holder is None or node is None:
            raise BadInput("The trace does not say where one of its frames was. Record the task again.")
        outer = replace(self, view=self.view.holder[0])
        options = [*outer._by_content(node), Target("frame"), Target("frame", after=outer._caption(node))]
        return target.inside(next(outer._unique(node, options, None)))

    def finds(self, target: Target, node: Node) -> bool:
        found = self.page.find_one(target.split_frame()[0], self._values_at(node))
        if found is None or found is node:
            return found is node
        is_same_link = "href" in node.attrib and found.get("href") == node.get("href")
        is_wrapped = node in lineage(found) or (found in lineage(node) and found.get("role") == node.get("role", ""))
        return is_same_link or (is_wrapped and self.page.text(found) == self.page.text(node))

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
            for piece in list(pieces)[:3]:
                written = self.flow.whole(piece, names=self._may_flow(node, piece)) or self.flow.literal(piece)
                yield replace(kind_of(record), holding=(written,))
        for outer in above[:-2]:
            yield from self._by_markup(outer)

    def _chosen(self, node: Node, options: Iterator[Target]) -> Target:
        label = self.page.label(node)[:40]
        question = f"Which target finds the {node.get('role', 'element')} {label!r}?"
        target = self.line.decisions.choose("target", self.view.order, question, options, part=node.get("n"))
        assert target
        return target

    def _unique(
        self, node: Node, options: list[Target], record: Target | None, must_scope: bool = False
    ) -> Iterator[Target]:
        """The targets that find only this element: each option in its plainest scope, and then in further ones."""
        options = [*options, kind_of(node)]
        nearest = [scope for outer in lineage(node)[:-2] for scope in self._by_markup(outer)] if must_scope else []

        def scoped(option: Target) -> Iterator[Target]:
            targets = (option.inside(scope).inside(record) for scope in chain(nearest, [None], self.scopes(node)))
            return (self.framed(target) for target in targets if self.finds(target, node))

        rankings = list(map(scoped, options))
        for _ in range(MOST_SCOPES):
            for ranking in rankings:
                yield from islice(ranking, 1)
        for option in options:
            found = self.page.find(option.inside(record), self._values_at(node))
            if node in found:
                yield self.framed(replace(option, nth=(found.index(node) + 1, len(found))).inside(record))
        yield Target("text", f"{UNFINISHED} {self.flow.literal(self.page.label(node)[:40])}".strip())

    def _by_content(self, node: Node) -> list[Target]:
        role, name, text = node.get("role", ""), node.get("name", ""), self.page.text(node)
        is_named = role in KINDS and bool(name) and role not in _CELLS
        label = name if is_named else text
        if not label or (role == "combobox" and not name) or self._shows_a_choice(node, label):
            return []
        kind = Target(role if is_named else "text")
        names = [*self._may_flow(node, label), *(self._may_flow(node, text) if text != label else [])]
        holder = kind if is_named else kind_of(node)
        if written := self.flow.whole(label, names=names):
            return [replace(kind, name=written)]
        pieces = [piece for inner in node.iter() for piece in own_pieces(inner)] if role not in FIELDS else []
        if held := [written for piece in pieces if (written := self.flow.whole(piece, names=names))]:
            return [replace(holder, holding=tuple(dict.fromkeys(held)))]
        written = self.flow.within(label, self._may_be_part(names), short_too=True)
        if template.names(written):  # the rest of a record's or an option's name is its own
            pattern = line_pattern(written, template.names(written))
            return [replace(kind, name=one) for one in dict.fromkeys([self._as_its_fellows(node, pattern), pattern])]
        worded = [piece for piece in pieces if not piece.isdigit()]
        if worded and (len(worded) < len(pieces) or len(label) > LONGEST_NAME) and len(worded[0]) < LONGEST_NAME:
            return [replace(holder, holding=(self.flow.literal(worded[0]),))]  # without its counter
        spellings = [self._without_counts(node, written), written, re.sub(r"\d+", NUMBER, written)]
        spellings = spellings if len(label) <= LONGEST_NAME else []
        # A card that is one link has a title, and then figures and times that change.
        is_a_card = len(pieces) > 2 and has_digit(label) and _is_steady(pieces[0])
        by_title = [replace(holder, holding=(self.flow.literal(pieces[0]),))] if is_a_card else []
        return [*by_title, *(replace(kind, name=spelling) for spelling in dict.fromkeys(spellings))]

    def _as_its_fellows(self, node: Node, pattern: str) -> str:
        """Keeps only those words after the value that the list's other names have too, as in "… by …"."""
        head, *rest = template.parse(pattern)
        if isinstance(head, str) or len(rest) != 1 or not isinstance(rest[0], str):
            return pattern
        place = _place_of(node)
        lists = [move.view.page for move in self.line.moves if move.order <= self.view.order][-MOST_SCOPES:]
        alike = [
            one for page in (self.page, *lists) for one in page.with_role(node.get("role")) if _place_of(one) == place
        ]
        labels, words = {one.get("name", "") for one in alike}, re.findall(r"\s*\S+", rest[0])
        for count in range(len(words), 0, -1):
            kept = "".join(words[:count]) + " " * (count < len(words))
            if all(kept in label for label in labels):
                tail = template.escape(kept) + ANY * (count < len(words))
                return template.slot(head.name, head.conversion) + tail
        return pattern

    def _without_counts(self, node: Node, name: str) -> str:
        """The name with wildcards for counts. A number is kept if the task mentions it or it identifies a record."""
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
        for attribute, key in _MARKS.items():
            value = node.get(key, "")
            is_lasting = is_stable(value) if key == "id" else _is_steady(value) and _can_be_quoted(value)
            is_its_choice = is_lasting and value == self.page.text(node) and self._shows_a_choice(node, value)
            if is_lasting and not is_its_choice and not self._holds_a_value(key, value):
                yield Target("css", f"#{value}" if key == "id" else f'[{attribute}="{value}"]')
        yield from (Target("css", f".{word}") for word in stable_classes(node)[:3])
        if node.get("tag", "").isalpha():
            yield from (Target("css", f"{node.get('tag')}.{word}") for word in stable_classes(node)[:1])

    def _holds_a_value(self, key: str, text: str) -> bool:
        """Whether an attribute has a value in it, as title="Edit Ann" does.

        A selector takes no values, so it would find the recorded record again.
        """
        untyped = [
            name for name in self.flow.parameters if name not in self.flow.typed or key in ("title", "aria-label")
        ]
        return any(is_distinctive(value) and slug(value) in slug(text) for _, value, _ in self.flow.spellings(untyped))

    def _caption(self, node: Node) -> str | None:
        caption, record = self.page.captions[node], record_of(node)
        if any(outer.get("role") == "combobox" for outer in node.iterancestors()):
            return None  # the text before it is what has been chosen so far
        if record is not None and caption not in self.page.text(record):
            before = record.getprevious()
            is_of_twin = before is not None and before in twins(record) and caption in self.page.text(before)
            is_only_a_wrapper = before is None and not self.page.text(record)
            if (is_record(record) and not is_only_a_wrapper) or is_of_twin:
                return None  # it belongs to the record before
        written = self.flow.whole(caption, names=self._may_flow(node, caption))
        names = self._may_be_part(self._may_flow(node, caption))
        is_a_label = bool(re.fullmatch(r"\D{3,}\d\D*:", caption))  # as in "Address 2:"
        if written or not ((_is_steady(caption) or is_a_label) and len(caption) < 40):
            return written
        written = self.flow.within(caption, names)
        return line_pattern(written, template.names(written)) if template.names(written) else written

    def _stands_by_caption(self, node: Node) -> bool:
        """Whether the caption belongs to the element.

        It does not in a popup at the page's end, which may follow any words.
        """
        caption = self.page.captions[node]
        return any(caption in self.page.text(outer) for outer in lineage(node)[1:-2]) or len(lineage(node)) <= 3

    def _record_scope(self, node: Node) -> Target | None:
        record = self.records.around(node)
        if record is None:
            return None
        target = record_target(self.page, record, self.records.keys_in(record), self._values_at(node))
        is_by_column = any(place.kind == "column" for _, place in target.places)
        return target if is_by_column else target.inside(self.records.table_among_others(record))

    def _branch_of(self, node: Node, own: list[str]) -> Target | None:
        """The tree item that another parameter names, if the element is in its branch."""
        line = set(lineage(node))
        for item in reversed(self.page.with_role("treeitem")):
            title = next((piece for inner in item.iter() for piece in own_pieces(inner)), "")
            written = self.flow.whole(title, names=self.flow.values.keys() - {*own})
            if written and line.intersection(with_branch(item)):
                return Target("treeitem", holding=(written,))
        return None

    def _varies_by_record(self, node: Node) -> bool:
        """A first guess. If the name does vary, the try-out's record has another, and the next target is taken."""
        record, label = record_of(node), self.page.label(node)
        if node.get("role") == "button" and _is_steady(label):
            return False  # the next record's button may have the same markup, and do the opposite
        if record is None or not (others := twins(record)):
            # A search often leaves one record. A link in it that is not a command is assumed to be its name.
            is_a_name = node.get("role") == "link" and bool(column(node)) and not words_in(label) & COMMANDS
            return not _is_steady(label) or node.get("role") in _CELLS or is_a_name
        return not any(self.page.label(inner) == label for other in others for inner in other.iter())

    def _may_flow(self, node: Node, label: str) -> list[str]:
        """The values that may be in this target. A typed value counts only in a record, a choice or a new element."""
        is_data = node.get("role") in CHOICE_ROLES or any(is_record(outer) for outer in lineage(node))

        def follows(name: str) -> bool:
            typed, chosen = self.flow.typed.get(name), self.flow.chosen.get(name)
            if typed is None and chosen and self.view.order < chosen.view.order:
                return False
            if (
                name in self.records.picked
                and is_distinctive(str(self.flow.values[name]))
                and label != self.flow.values[name]
            ):
                return True  # a record's page may name the record in any control
            names_its_record = node.get("role") == "button" and is_distinctive(str(self.flow.values[name]))
            may_be_named = node.get("role") not in {*FIELDS, "button"} or names_its_record
            if typed is None or (is_data and may_be_named):
                return True
            if node.get("role") == "link" and is_in_address(label, self.view.url):
                return True  # it was searched for, so it may well have been on the page before too
            page = typed.view.page
            was_there = any(page.label(other) == label for other in page.with_role(node.get("role")))
            is_control = node.get("role") in {*FIELDS, "button"} and typed.document != self.view.document
            return typed.order < self.view.order and not was_there and not is_control

        return [name for name, value, _ in self.flow.spellings() if _may_stand_in(value, label) and follows(name)]

    def _may_be_part(self, names: list[str]) -> list[str]:
        """The values to look for inside a longer name: those too long to match by chance, or with no other use."""
        return [
            name
            for name, value, _ in self.flow.spellings(names)
            if (
                is_distinctive(value)
                if name in self.flow.typed
                else all(move.label != value for move in self.line.moves)
            )
        ]

    def _shows_a_choice(self, node: Node, label: str) -> bool:
        """Whether it is a dropdown whose label is its current choice."""
        if node.get("role") not in (None, "combobox", "button"):
            return False
        if node.get("role") == "combobox" and label == self.page.text(node):
            return True
        later = [move for move in self.line.moves_after(self.view.order, 5) if move.document == self.view.document]
        picks = [move for move in later[:4] if move.action.node != int(node.get("n", 0)) or move.action.values]
        picked = {text for move in picks for text in (move.label, *move.action.values) if text and text != label}
        views = [view for move in later if (view := self.line.outcome(move)) and view.document == self.view.document]
        return any(
            text in view.page.label(twin) and text not in label
            for view in views
            if (twin := view.twin(node)) is not None and len(view.page.label(twin)) < LONGEST_NAME
            for text in picked
        )


def _place_of(node: Node) -> list[object]:
    return [(outer.get("tag"), outer.get("class")) for outer in lineage(node)[:3]]


def _may_stand_in(value: str, label: str) -> bool:
    return value in label or (has_digit(value) and has_digit(label))


def _is_steady(text: str) -> bool:
    return bool(text) and not has_digit(text)


def _can_be_quoted(text: str) -> bool:
    return len(text) < LONGEST_NAME and not re.search(r'["\\\n\t⟦]|\$\{', text)


def _widest(node: Node) -> Node:
    record = record_of(node)
    return node if record is None else record

"""Names an element as a person would, so that the name also works in a run with other values."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, takewhile

from wellworn.compiler.decisions import MOST_OPTIONS
from wellworn.compiler.moves import moves_until
from wellworn.compiler.nodes import closest, is_in_a_record, pieces_in
from wellworn.compiler.page_parts import kind_of
from wellworn.compiler.steps.keys import record_target
from wellworn.compiler.steps.labels import LONGEST_NAME, Labels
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
from wellworn.core.workflow.unfinished import UNFINISHED

LONGEST_CAPTION = 40
MOST_SCOPES = 3  # that are offered for one way of naming an element
_CONTAINERS = {"dialog", "alertdialog", "menu", "listbox", "tree", "navigation", "form", "region", "group", "table"}
_CONTAINERS |= {"grid", "tabpanel", "tablist", "toolbar", "search", "main", "complementary", "list", "banner"}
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

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self.line, self.flow, self.view, self.records)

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
        options = [*by_place, *own] if varies else [*own, *by_place]
        others = self._in_its_own_row(node, options, record) if record else self._beside_a_value(node, options)
        return self._chosen(node, _before_positions(others, self._unique(node, options, record)))

    def _in_its_own_row(self, node: Node, options: list[Target], record: Target) -> Iterator[Target]:
        """A record's page may be laid out as a table. Its outer row shows what was just saved, and picks nothing."""
        row, earlier = closest(node, tags=["tr"]), moves_until(self.line, self.view.order)
        saved = [self.flow.typed.get(name) for name in record.names()]
        is_saved = all(
            typed and any(call.carried(typed.texts) for one in earlier for call in one.writes) for typed in saved
        )
        if is_saved and row is not None and not self.records.keys_in(row):
            yield from takewhile(lambda target: not _is_last_resort(target), self._unique(node, options, None))

    def _beside_a_value(self, node: Node, options: list[Target]) -> Iterator[Target]:
        """In the nearest small box that shows a value. The lines of a tree are too unlike to be known as records."""
        box = next((outer for outer in lineage(node)[1:3] if self.records.keys_in(outer)), None)
        if box is not None and len(self.page.text(box)) < LONGEST_NAME:
            scope = record_target(self.page, box, self.records.keys_in(box), self._values_at(node))
            yield from takewhile(lambda target: not _is_last_resort(target), self._unique(node, options, scope))

    def to_turn_pages(self, node: Node) -> Target:
        """A target for a pager. It names no record, since it must also be found on pages without that record."""
        own = [option for option in self._by_content(node) if not option.names()]
        return next(self._unique(node, [*own, *(one for one in self._by_place(node) if not one.names())], None))

    def to_read(self, node: Node) -> Target:
        """Finds the element by its place and never by its text, which differs from run to run."""
        named = self._by_content(node) if node.get("role") in FIELDS else []
        options = self._unique(node, [*named, *self._by_place(node, is_read=True)], self._record_scope(node))
        options = self._in_the_first_row(node, options)
        if (second := self.line.second_page(self.view)) is not None:
            values = {**self._values_at(node), **self.line.second_values}
            ranked = list(islice(options, MOST_OPTIONS))
            # A position fits a second page by chance, so it stays the last resort.
            options = iter(sorted(ranked, key=lambda one: (bool(one.nth), second.find_one(one, values) is None)))
        return self._chosen(node, options)

    def to_read_within(self, node: Node, sentence: str) -> Target:
        """Finds a part of an element's text by the words around it. Bare quotation marks need their caption too."""
        plain = _holding(node, sentence)
        if len(self.page.find(plain, self._values_at(node))) < 2:
            return self.framed(plain)
        by_caption = [replace(plain, after=caption)] if (caption := self._caption(node)) else []
        found = self._unique(node, [*by_caption, plain], self._record_scope(node))
        return self._chosen(node, (one for one in found if one.holding or UNFINISHED in str(one)))

    def _in_the_first_row(self, node: Node, otherwise: Iterator[Target]) -> Iterator[Target]:
        """The top row of a list is read as the top row, where neither a value nor a label says which row is meant."""
        row = closest(node, tags=["tr"])
        if row is None or not column(node) or self.records.keys_in(row) or not _is_first_of_several(row):
            return otherwise
        label = self.page.text(row[0])
        may_be_a_label = _is_steady(label) and row[0] not in lineage(node) and not self._is_read(row[0])
        if (label and label in self.line.header.task) or (may_be_a_label and row[0].get("tag") == "th"):
            return otherwise
        # A plain first cell may name the row, or be data that another list has further down. So both must hold.
        first = Target("css", "tbody > tr:first-child", holding=(self.flow.literal(label),) * may_be_a_label)
        options = [one.inside(first) for one in self._by_place(node, is_read=True)[:1]]
        found = [self.framed(option) for option in options if self.finds(option, node)]
        return iter(found) if found else otherwise

    def _is_read(self, cell: Node) -> bool:
        read = (move.twin_in(self.view) for move in self.line.moves if move.reads_as)
        return any(node is not None and cell in lineage(node) for node in read)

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
            yield from self._by_first_texts(record, node)
        for outer in above[:-2]:
            yield from self._by_markup(outer)

    def _by_first_texts(self, record: Node, node: Node) -> Iterator[Target]:
        answers = {text for move in self.line.moves if move.reads_as for text in move.action.values}  # they vary
        for piece in [piece for piece in pieces_in(record) if len(piece) < LONGEST_NAME and piece not in answers][:3]:
            written = self.flow.whole(piece, names=self._labels.may_flow(node, piece)) or self.flow.literal(piece)
            yield replace(kind_of(record), holding=(written,))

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
        role, text = node.get("role", ""), self.page.text(node)
        label = node.get("name", "") if _has_own_name(node) else text
        if not label or (role == "combobox" and not node.get("name")) or self._labels.shows_a_choice(node, label):
            return []
        names = [*self._labels.may_flow(node, label), *(self._labels.may_flow(node, text) if text != label else [])]
        if by_value := self._by_whole_value(node, label, names):
            return [by_value]
        written = self.flow.within(label, self._labels.may_be_part(names), short_too=True)
        if template.names(written):
            return self._by_value_among_words(node, written)
        return self._by_fixed_words(node, label, written)

    def _by_whole_value(self, node: Node, label: str, names: list[str]) -> Target | None:
        if written := self.flow.whole(label, names=names):
            return _called(node, written)
        held = [written for piece in _content_of(node) if (written := self.flow.whole(piece, names=names))]
        return _holding(node, *dict.fromkeys(held)) if held else None

    def _by_value_among_words(self, node: Node, written: str) -> list[Target]:
        """The rest of a record's or an option's name is its own."""
        pattern = line_pattern(written, template.names(written))
        return [_called(node, one) for one in dict.fromkeys([self._as_its_fellows(node, pattern), pattern])]

    def _by_fixed_words(self, node: Node, label: str, written: str) -> list[Target]:
        pieces = _content_of(node)
        if (words := _words_without_counter(label, pieces)) is not None:
            return [_holding(node, self.flow.literal(words))]
        # A card that is one link has a title, and then figures and times that change.
        is_a_card = len(pieces) > 2 and has_digit(label) and _is_steady(pieces[0])
        by_title = [_holding(node, self.flow.literal(pieces[0]))] if is_a_card else []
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
        pages = [self.page, *(move.view.page for move in moves_until(self.line, self.view.order)[-MOST_SCOPES:])]
        return {one.get("name", "") for page in pages for one in page.with_role(role) if _place_of(one) == place}

    def _without_counts(self, node: Node, name: str) -> str:
        """The name with wildcards for counts. A number is kept if the task mentions it or it identifies a record."""
        task = self.line.header.task
        is_incidental = task and not is_in_a_record(node) and re.search(r"[^\W\d]{3}", name)
        if is_incidental and not set(re.findall(r"\d+", name)) & set(re.findall(r"\d+", task)):
            return re.sub(r" ?\(\d+\)|\d+", NUMBER, name)
        return re.sub(r" ?\(\d+\)$", NUMBER, name)

    def _by_place(self, node: Node, is_read: bool = False) -> list[Target]:
        role = node.get("role", "")
        kind = _plain_kind(node)
        options = []
        if kind and (header := column(node)):
            options.append(replace(kind, under=self.flow.literal(header)))
        caption = self._caption(node)
        by_caption = [replace(kind, after=caption)] if kind and caption else []
        is_captioned = (is_read or self._is_a_field(node)) and self._stands_by_caption(node)
        markup = [*self._by_markup(node), *self._by_its_icon(node)]
        options += [*by_caption, *markup] if is_captioned else [*markup, *by_caption]
        return [*options, Target(role)] if role in KINDS else options

    def _by_its_icon(self, node: Node) -> Iterator[Target]:
        """A button with no words is known by its picture."""
        if node.get("role") in ("button", "link") and len(node) == 1 and not self.page.label(node):
            yield from self._by_markup(node[0])

    def _is_a_field(self, node: Node) -> bool:
        return (
            node.get("role") in FIELDS
            or "value" in node.attrib
            or self._labels.shows_a_choice(node, self.page.label(node))
        )

    def _by_markup(self, node: Node) -> Iterator[Target]:
        for attribute, key in _MARKS.items():
            value = node.get(key, "")
            if self._is_lasting_mark(node, key, value):
                yield Target("css", f"#{value}" if key == "id" else f'[{attribute}="{value}"]')
        yield from (Target("css", f".{word}") for word in stable_classes(node)[:3])
        if node.get("tag", "").isalpha():
            yield from (Target("css", f"{node.get('tag')}.{word}") for word in stable_classes(node)[:1])

    def _is_lasting_mark(self, node: Node, key: str, value: str) -> bool:
        """Whether the element will have this attribute in a run with other values too."""
        if not (is_stable(value) if key == "id" else _is_steady(value) and _can_be_quoted(value)):
            return False
        is_its_choice = value == self.page.text(node) and self._labels.shows_a_choice(node, value)
        return not is_its_choice and not self._holds_a_value(key, value)

    def _holds_a_value(self, key: str, text: str) -> bool:
        """Whether an attribute has a value in it, as title="Edit Ann" does.

        A selector takes no values, so it would find the recorded record again.
        """
        untyped = [
            name for name in self.flow.parameters if name not in self.flow.typed or key in ("title", "aria-label")
        ]
        return any(is_distinctive(value) and slug(value) in slug(text) for _, value, _ in self.flow.spellings(untyped))

    def _caption(self, node: Node) -> str | None:
        caption = self.page.captions[node]
        if any(outer.get("role") == "combobox" for outer in node.iterancestors()):
            return None  # the text before it is what has been chosen so far
        if _is_of_the_record_before(self.page, caption, record_of(node)):
            return None
        names = self._labels.may_flow(node, caption)
        written = self.flow.whole(caption, names=names)
        if written or not _is_a_label(caption):
            return written
        written = self.flow.within(caption, self._labels.may_be_part(names))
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
            title = next(iter(pieces_in(item)), "")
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
            return _looks_like_data(node, label)
        return not any(self.page.label(inner) == label for other in others for inner in other.iter())


def _is_last_resort(target: Target) -> bool:
    return bool(target.nth) or UNFINISHED in str(target)


def _before_positions(others: Iterator[Target], targets: Iterator[Target]) -> Iterator[Target]:
    """The targets, with the others put in before those that only count."""
    for target in targets:
        if _is_last_resort(target):
            yield from others
        yield target


def _has_own_name(node: Node) -> bool:
    """Whether a target calls the element by its role and name. Any other is found by its text."""
    role = node.get("role", "")
    return role in KINDS and bool(node.get("name")) and role not in _CELLS


def _called(node: Node, name: str) -> Target:
    return Target(node.get("role", "") if _has_own_name(node) else "text", name)


def _holding(node: Node, *texts: str) -> Target:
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


def _is_first_of_several(row: Node) -> bool:
    """The only result of a search is no first row: it must stay the only one."""
    return row.getprevious() is None and row.getnext() is not None


def _is_of_the_record_before(page: Snapshot, caption: str, record: Node | None) -> bool:
    if record is None or caption in page.text(record):
        return False
    before = record.getprevious()
    is_of_twin = before is not None and before in twins(record) and caption in page.text(before)
    is_only_a_wrapper = before is None and not page.text(record)
    return (is_record(record) and not is_only_a_wrapper) or is_of_twin


def _is_a_label(caption: str) -> bool:
    is_numbered = bool(re.fullmatch(r"\D{3,}\d\D*:", caption))  # as in "Address 2:"
    return (_is_steady(caption) or is_numbered) and len(caption) < LONGEST_CAPTION


def _looks_like_data(node: Node, label: str) -> bool:
    """A search often leaves one record. A link in it that is not a command is assumed to be its name."""
    is_a_name = node.get("role") == "link" and bool(column(node)) and not words_in(label) & COMMANDS
    return not _is_steady(label) or node.get("role") in _CELLS or is_a_name


def _place_of(node: Node) -> list[object]:
    return [(outer.get("tag"), outer.get("class")) for outer in lineage(node)[:3]]


def _is_steady(text: str) -> bool:
    return bool(text) and not has_digit(text)


def _can_be_quoted(text: str) -> bool:
    return len(text) < LONGEST_NAME and not re.search(r'["\\\n\t⟦]|\$\{', text)


def _widest(node: Node) -> Node:
    record = record_of(node)
    return node if record is None else record

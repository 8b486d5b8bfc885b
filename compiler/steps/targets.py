"""Names an element as a person would, so that the name also works in a run with other values."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, takewhile

from wellworn.compiler.moves import moves_until
from wellworn.compiler.nodes import closest, pieces_in
from wellworn.compiler.page_parts import kind_of
from wellworn.compiler.steps.descriptions import CELLS, Descriptions, is_steady
from wellworn.compiler.steps.keys import record_target
from wellworn.compiler.steps.labels import LONGEST_NAME, Labels
from wellworn.compiler.steps.named_records import NamedRecords
from wellworn.compiler.timeline import PageState, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.words import COMMANDS, words_in
from wellworn.core.errors import BadInput
from wellworn.core.page.snapshot import Node, Snapshot, column, lineage, with_branch
from wellworn.core.records.on_pages import record_of, twins
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.unfinished import UNFINISHED, is_placeholder

MOST_SCOPES = 3  # that are offered for one way of naming an element
_CONTAINERS = {"dialog", "alertdialog", "menu", "listbox", "tree", "navigation", "form", "region", "group", "table"}
_CONTAINERS |= {"grid", "tabpanel", "tablist", "toolbar", "search", "main", "complementary", "list", "banner"}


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

    @cached_property
    def described(self) -> Descriptions:
        return Descriptions(self.line, self.flow, self.view, self._labels)

    def to_act_on(self, node: Node) -> Target:
        own = self.described.by_content(node)
        if any(option.names() for option in own):
            # Bare text could appear anywhere on the next run's page, so the target names the place where it was.
            branch = self._branch_of(node, own[0].names())
            is_bare = own[0].kind == "text" and branch is None
            return self.chosen(node, self.unique(node, own, branch, must_scope=is_bare))
        record = self.record_scope(node)
        by_place = self.described.by_place(node)
        if record is not None and node.get("role") in ("checkbox", "radio", "switch"):
            by_place.insert(0, Target(node.get("role", "")))  # where the record has only one
        varies = record is not None and self._varies_by_record(node)
        options = [*by_place, *own] if varies else [*own, *by_place]
        others = self._in_its_own_row(node, options, record) if record else self._beside_a_value(node, options)
        return self.chosen(node, _before_positions(others, self.unique(node, options, record)))

    def _in_its_own_row(self, node: Node, options: list[Target], record: Target) -> Iterator[Target]:
        """A record's page may be laid out as a table. Its outer row shows what was just saved, and picks nothing."""
        row, earlier = closest(node, tags=["tr"]), moves_until(self.line, self.view.order)
        saved = [self.flow.typed.get(name) for name in record.names()]
        is_saved = all(
            typed and any(call.carried(typed.texts) for one in earlier for call in one.writes) for typed in saved
        )
        if is_saved and row is not None and not self.records.keys_in(row):
            yield from takewhile(lambda target: not _is_last_resort(target), self.unique(node, options, None))

    def _beside_a_value(self, node: Node, options: list[Target]) -> Iterator[Target]:
        """In the nearest small box that shows a value. The lines of a tree are too unlike to be known as records."""
        box = next((outer for outer in lineage(node)[1:3] if self.records.keys_in(outer)), None)
        if box is not None and len(self.page.text(box)) < LONGEST_NAME:
            scope = record_target(self.page, box, self.records.keys_in(box), self.values_at(node))
            yield from takewhile(lambda target: not _is_last_resort(target), self.unique(node, options, scope))

    def to_turn_pages(self, node: Node) -> Target:
        """A target for a pager. It names no record, since it must also be found on pages without that record."""
        own = [option for option in self.described.by_content(node) if not option.names()]
        return next(self.unique(node, [*own, *(one for one in self.described.by_place(node) if not one.names())], None))

    def framed(self, target: Target) -> Target:
        if self.view.event.frame == 0:
            return target
        node = self.view.holder[0].page.nodes.get(self.view.holder[1]) if self.view.holder else None
        if self.view.holder is None or node is None:
            raise BadInput("The trace does not say where one of its frames was. Record the task again.")
        outer = replace(self, view=self.view.holder[0])
        options = [
            *outer.described.by_content(node),
            Target("frame"),
            Target("frame", after=outer.described.caption(node)),
        ]
        return target.inside(next(outer.unique(node, options, None)))

    def finds(self, target: Target, node: Node) -> bool:
        found = self.page.find_one(target.split_frame()[0], self.values_at(node))
        if found is None or found is node:
            return found is node
        is_same_link = "href" in node.attrib and found.get("href") == node.get("href")
        is_wrapped = node in lineage(found) or (found in lineage(node) and found.get("role") == node.get("role", ""))
        return is_same_link or (is_wrapped and self.page.text(found) == self.page.text(node))

    def values_at(self, node: Node) -> Values:
        return self.flow.at(self.page.label(node), self.page.text(_widest(node)))

    def scopes(self, node: Node, own_record: list[Target] | None = None) -> Iterator[Target]:
        """What could hold a target: containers that a person would name, then records, then markup."""
        above = list(node.iterancestors())
        for outer in above:
            if (role := outer.get("role", "")) in _CONTAINERS:
                name = outer.get("name")
                yield Target(role, self.flow.within(name) if name and is_steady(name) else None)
        yield from self._by_first_texts(node) if own_record is None else own_record
        for outer in above[:-2]:
            yield from self.described.by_markup(outer)

    def _by_first_texts(self, node: Node) -> Iterator[Target]:
        if (record := record_of(node)) is None:
            return
        answers = {text for move in self.line.moves if move.reads_as for text in move.action.values}  # they vary
        for piece in [piece for piece in pieces_in(record) if len(piece) < LONGEST_NAME and piece not in answers][:3]:
            written = self.flow.whole(piece, names=self._labels.may_flow(node, piece)) or self.flow.literal(piece)
            yield replace(kind_of(record), holding=(written,))

    def chosen(self, node: Node, options: Iterator[Target]) -> Target:
        label = self.page.label(node)[:40]
        question = f"Which target finds the {node.get('role', 'element')} {label!r}?"
        target = self.line.decisions.choose("target", self.view.order, question, options, part=node.get("n"))
        assert target
        return target

    def unique(
        self,
        node: Node,
        options: list[Target],
        record: Target | None,
        *,
        must_scope: bool = False,
        own_record: list[Target] | None = None,
    ) -> Iterator[Target]:
        """The targets that find only this element: each option in its plainest scope, and then in further ones.

        `own_record` has the ways to name the record that the element is in, if not any of its first texts will do.
        """
        options = [*options, kind_of(node)]
        nearest = (
            [scope for outer in lineage(node)[:-2] for scope in self.described.by_markup(outer)] if must_scope else []
        )

        def scoped(option: Target) -> Iterator[Target]:
            scopes = chain(nearest, [None], self.scopes(node, own_record))
            targets = (option.inside(scope).inside(record) for scope in scopes)
            return (self.framed(target) for target in targets if self.finds(target, node))

        rankings = list(map(scoped, options))
        for _ in range(MOST_SCOPES):
            for ranking in rankings:
                yield from islice(ranking, 1)
        for option in options:
            found = self.page.find(option.inside(record), self.values_at(node))
            if node in found:
                yield self.framed(replace(option, nth=(found.index(node) + 1, len(found))).inside(record))
        yield Target("text", f"{UNFINISHED} {self.flow.literal(self.page.label(node)[:40])}".strip())

    def record_scope(self, node: Node) -> Target | None:
        record = self.records.around(node)
        if record is None:
            return None
        target = record_target(self.page, record, self.records.keys_in(record), self.values_at(node))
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
        if node.get("role") == "button" and is_steady(label):
            return False  # the next record's button may have the same markup, and do the opposite
        if record is None or not (others := twins(record)):
            return _looks_like_data(node, label)
        return not any(self.page.label(inner) == label for other in others for inner in other.iter())


def _is_last_resort(target: Target) -> bool:
    return bool(target.nth) or is_placeholder(target)


def _before_positions(others: Iterator[Target], targets: Iterator[Target]) -> Iterator[Target]:
    """The targets, with the others put in before those that only count."""
    for target in targets:
        if _is_last_resort(target):
            yield from others
        yield target


def _looks_like_data(node: Node, label: str) -> bool:
    """A search often leaves one record. A link in it that is not a command is assumed to be its name."""
    is_a_name = node.get("role") == "link" and bool(column(node)) and not words_in(label) & COMMANDS
    return not is_steady(label) or node.get("role") in CELLS or is_a_name


def _widest(node: Node) -> Node:
    record = record_of(node)
    return node if record is None else record

"""A page as the in-page script saved it, and the matcher in Python. match.js is the matcher in the page.

Roles and names come from the page. For a direct run, `UndrawnPage` works them out from HTML and uses this matcher.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import Any

from lxml import etree

from wellworn.core.errors import BadInput
from wellworn.core.page.css import CssMatcher
from wellworn.core.page.tables import STRESSED
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import Values, squeeze

Node = etree._Element
Query = dict[str, Any]  # from `Target.query`

_LETTER = re.compile(r"[^\W_]")


@dataclass(frozen=True)
class Miss:
    """Why a target names no single element."""

    depth: int  # of the part that has the problem: 0 for the target, 1 for its scope, and so on
    count: int  # how many elements match that part


class Snapshot:
    def __init__(self, xml: str) -> None:
        try:
            self.root = etree.fromstring(xml, etree.XMLParser(huge_tree=True, resolve_entities=False))
        except (etree.XMLSyntaxError, ValueError):
            raise BadInput("A page in the trace is damaged. Record the task again.") from None

    @cached_property
    def _texts(self) -> dict[Node, str]:
        return {}

    @cached_property
    def _held(self) -> dict[str, set[Node]]:
        return {}

    @cached_property
    def nodes(self) -> dict[int, Node]:
        return {int(node.get("n", 0)): node for node in self.root.iter()}

    @cached_property
    def captions(self) -> dict[Node, str]:
        """For each element, the last words that come before it."""
        captions, last = {}, ""
        for event, node in etree.iterwalk(self.root, events=("start", "end")):
            if event == "start":
                captions[node] = last
            words = node.text if event == "start" else node.tail
            if words and _LETTER.search(words):
                last = squeeze(words)
        return captions

    @cached_property
    def pieces(self) -> list[tuple[Node, str]]:
        """Every run of text, with the element that holds it."""
        return [(node, piece) for node in self.root.iter() for piece in own_pieces(node)]

    @cached_property
    def _css(self) -> CssMatcher:
        return CssMatcher(self.root)

    def selected(self, selector: str) -> set[Node]:
        return self._css.select(selector)

    def tag(self, node: Node) -> str:
        return node.get("tag", "")

    def name(self, node: Node) -> str:
        return node.get("name", "")

    def text(self, node: Node) -> str:
        if node not in self._texts:
            self._texts[node] = squeeze(etree.tostring(node, method="text", encoding="unicode", with_tail=False))
        return self._texts[node]

    def value(self, node: Node) -> str:
        return squeeze(node.get("value", "")) if "value" in node.attrib else self.text(node)

    def label(self, node: Node) -> str:
        """What a person would call the element."""
        return self.name(node) or self.text(node)

    def find(self, target: Target, values: Values) -> list[Node]:
        return self.matching(target.query(values))

    def fits(self, node: Node, target: Target, values: Values) -> bool:
        """Whether the element has the texts that the target asks for."""
        return self._fits(node, target.alone().query(values))

    def find_one(self, target: Target, values: Values) -> Node | None:
        """The element that a step would act on. None if it is missing or ambiguous."""
        found = self.locate(target.query(values))
        return None if isinstance(found, Miss) else found

    def locate(self, query: Query) -> Node | Miss:
        """The one element that matches. A scope that names a record must match only one too."""
        chain = [query]
        while chain[-1]["scope"]:
            chain.append(chain[-1]["scope"])
        found: list[Node] = []
        for depth, part in reversed(list(enumerate(chain))):
            found = self._matching_in(found, part)
            must_be_one = depth == 0 or part["holding"]
            if not found or (must_be_one and self._are_several(found, is_named=part["name"] is not None)):
                return Miss(depth, len(found))
        return found[0]

    def _are_several(self, nodes: list[Node], *, is_named: bool) -> bool:
        """Whether these are different elements.

        Links to the same address count as one. So do nested elements with the same name and text.
        """
        places = {node.get("href") for node in nodes}
        if len(nodes) <= 1 or (len(places) == 1 and None not in places):
            return False
        return not (is_named and all(nodes[0] in lineage(n) and self.text(n) == self.text(nodes[0]) for n in nodes))

    def matching(self, query: Query) -> list[Node]:
        return self._matching_in(self.matching(query["scope"]) if query["scope"] else [], query)

    def _matching_in(self, scopes: list[Node], query: Query) -> list[Node]:
        """`scopes` are the elements that match the query's scope."""
        found = [node for node in self._of_kind(self._candidates(scopes, query), query) if self._fits(node, query)]
        if query["kind"] == "text" or query["holding"]:
            outer = {ancestor for node in found for ancestor in node.iterancestors()}
            found = [node for node in found if node not in outer]
        if query["nth"]:
            place, count = query["nth"]
            return [found[place - 1]] if len(found) == count else []
        return found

    def _candidates(self, scopes: list[Node], query: Query) -> Iterable[Node]:
        if query["scope"]:
            return dict.fromkeys(node for scope in scopes for root in with_branch(scope) for node in root.iter())
        return self.root.iter() if query["kind"] in ("text", "css") else self.with_role(query["kind"])

    def _of_kind(self, nodes: Iterable[Node], query: Query) -> Iterable[Node]:
        if query["kind"] == "text":
            return nodes
        if query["kind"] == "css":
            selected = self.selected(query["css"])
            return (node for node in nodes if node in selected)
        return (node for node in nodes if node.get("role") == query["kind"])

    def _fits(self, node: Node, query: Query) -> bool:
        if query["name"] is not None:
            if not re.fullmatch(query["name"], self.text(node) if query["kind"] == "text" else self.name(node)):
                return False
        elif query["kind"] == "text" and not own_pieces(node):
            return False
        return (
            (query["under"] is None or bool(re.fullmatch(query["under"], column(node))))
            and (query["after"] is None or bool(re.fullmatch(query["after"], self.captions[node])))
            and all(self._holds_at(node, *held) for held in zip(query["holding"], query["places"], strict=True))
        )

    def _holds_at(self, node: Node, source: str, place: dict[str, str] | None) -> bool:
        if place is None:
            return node in self._holders(source)
        if place["kind"] == "position":
            at = int(place["text"]) - 1
            return at < len(node) and self._reads(node[at], source)
        if place["kind"] == "column":
            cell = cell_under(node, place["text"])
            return cell is not None and self.stands_in(cell, source)
        selected = self.selected(place["text"])
        return any(part in selected and self.stands_in(part, source) for part in node.iterdescendants())

    def row_has(self, row: Node, has: dict[str, str]) -> bool:
        """Whether the row's cell under each header holds a text that matches its pattern."""
        for header, source in has.items():
            if (cell := cell_under(row, header)) is None:
                return False
            # Any cell may have an empty part, so a pattern that matches an empty text must match the whole cell.
            texts = [self.text(cell)] if re.fullmatch(source, "") else self.texts_in(cell)
            if not any(re.fullmatch(source, text) for text in texts):
                return False
        return True

    def stands_in(self, node: Node, source: str) -> bool:
        """Whether the text is that of the element or of a part of it. A part inside a sentence does not count."""
        if self._reads(node, source):
            return True
        around = "".join(own_pieces(node))
        has_a_number = any(letter.isdecimal() for letter in around)
        parts = (part for part in node if not (has_a_number and self.tag(part) in STRESSED))
        return not any(map(str.isalpha, around)) and any(self.stands_in(part, source) for part in parts)

    def _reads(self, node: Node, source: str) -> bool:
        return any(re.fullmatch(source, text) for text in (self.text(node), *own_pieces(node)))

    def _holders(self, source: str) -> set[Node]:
        """The elements that contain the text. Cached per page, to keep long lists fast."""
        if source not in self._held:
            pattern = re.compile(source)
            readers = [node for text, nodes in self.by_text.items() if pattern.fullmatch(text) for node in nodes]
            self._held[source] = {outer for node in readers for outer in lineage(node)}
        return self._held[source]

    @cached_property
    def by_text(self) -> dict[str, list[Node]]:
        """The elements that have each text, as their whole text or as a run of it."""
        by_text: dict[str, list[Node]] = defaultdict(list)
        for node in self.root.iter():
            by_text[self.text(node)].append(node)
            if len(node):
                for piece in own_pieces(node):
                    by_text[piece].append(node)
        return by_text

    @cached_property
    def _by_role(self) -> dict[str | None, list[Node]]:
        by_role: dict[str | None, list[Node]] = defaultdict(list)
        for node in self.root.iter():
            by_role[node.get("role")].append(node)
        return by_role

    def with_role(self, role: str | None) -> list[Node]:
        return self._by_role.get(role, [])

    def texts_in(self, node: Node) -> Iterator[str]:
        """What `with` can match: the text of each element inside, and each run of text."""
        for inner in node.iter():
            yield self.text(inner)
            if len(inner):
                yield from own_pieces(inner)


def own_pieces(node: Node) -> list[str]:
    runs = [node.text, *(child.tail for child in node)]
    return [piece for run in runs if run and (piece := squeeze(run))]


def lineage(node: Node) -> list[Node]:
    return [node, *node.iterancestors()]


def with_branch(node: Node) -> list[Node]:
    """A tree item and its descendants. A flat tree lists those after the item, not inside it."""
    if "level" not in node.attrib:
        return [node]
    items = (item for item in node.itersiblings() if "level" in item.attrib)
    return [node, *takewhile(lambda item: float(item.get("level", 0)) > float(node.get("level", 0)), items)]


def cell_under(row: Node, header: str) -> Node | None:
    wanted = header.lower()
    for cell in row:
        if (own := cell.get("column")) is not None and own.lower() == wanted:
            return cell
    return None


def column(node: Node) -> str:
    return next((cell.get("column", "") for cell in lineage(node) if "column" in cell.attrib), "")


def classes(node: Node) -> list[str]:
    return node.get("class", "").split()

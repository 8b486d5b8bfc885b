"""A page as the in-page script wrote it down, and the Python twin of that script's matcher.

Roles and names are computed only in the page. `css` covers the simple selectors that the compiler writes.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from lxml import etree

from wellworn.core.errors import BadInput
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import Values, squeeze

Node = etree._Element

_SIMPLE_CSS = re.compile(r'([#.]?)([\w-]+)|\[([\w-]+)="([^"]*)"\]')
_LETTER = re.compile(r"[^\W_]")
_ATTRIBUTES = {"#": "id", "": "tag", "name": "field"}


class Snapshot:
    def __init__(self, xml: str) -> None:
        try:
            self.root = etree.fromstring(xml, etree.XMLParser(huge_tree=True, resolve_entities=False))
        except (etree.XMLSyntaxError, ValueError):
            raise BadInput("A page in the trace is damaged. Record the task again.") from None
        self._texts: dict[Node, str] = {}

    @cached_property
    def nodes(self) -> dict[int, Node]:
        return {int(node.get("n", 0)): node for node in self.root.iter()}

    @cached_property
    def captions(self) -> dict[Node, str]:
        """For each element, the last words that stand before it."""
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

    def text(self, node: Node) -> str:
        if node not in self._texts:
            self._texts[node] = squeeze(etree.tostring(node, method="text", encoding="unicode", with_tail=False))
        return self._texts[node]

    def value(self, node: Node) -> str:
        return squeeze(node.get("value", "")) if "value" in node.attrib else self.text(node)

    def label(self, node: Node) -> str:
        """What a person would call the element."""
        return node.get("name") or self.text(node)

    def find(self, target: Target, values: Values) -> list[Node]:
        return self._find(target.query(values))

    def find_one(self, target: Target, values: Values) -> Node | None:
        """The element that a step would act on, where there is no doubt."""
        if any(scope.holding and len(self.find(scope, values)) > 1 for scope in list(target.chain())[1:]):
            return None
        found = self.find(target, values)
        return found[0] if len(found) == 1 or (found and _lead_to_one_place(found)) else None

    def _find(self, query: dict[str, Any]) -> list[Node]:
        roots = self._find(query["scope"]) if query["scope"] else [self.root]
        found = list(dict.fromkeys(node for root in roots for node in _of_kind(root, query) if self._fits(node, query)))
        if query["kind"] == "text" or query["holding"]:
            outer = {ancestor for node in found for ancestor in node.iterancestors()}
            found = [node for node in found if node not in outer]
        if query["nth"]:
            place, count = query["nth"]
            return [found[place - 1]] if len(found) == count else []
        return found

    def _fits(self, node: Node, query: dict[str, Any]) -> bool:
        if query["name"] is not None:
            if not re.fullmatch(query["name"], self.text(node) if query["kind"] == "text" else node.get("name", "")):
                return False
        elif query["kind"] == "text" and not own_pieces(node):
            return False
        return (
            (query["under"] is None or bool(re.fullmatch(query["under"], column(node))))
            and (query["after"] is None or bool(re.fullmatch(query["after"], self.captions[node])))
            and all(any(re.fullmatch(source, text) for text in self.texts_in(node)) for source in query["holding"])
        )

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


def column(node: Node) -> str:
    return next((cell.get("column", "") for cell in lineage(node) if "column" in cell.attrib), "")


def classes(node: Node) -> list[str]:
    return node.get("class", "").split()


def _of_kind(root: Node, query: dict[str, Any]) -> Iterator[Node]:
    if query["kind"] == "text":
        return root.iter()
    if query["kind"] == "css":
        tests = _SIMPLE_CSS.findall(query["css"])
        return (node for node in root.iter() if all(_passes(node, *test) for test in tests))
    return (node for node in root.iter() if node.get("role") == query["kind"])


def _passes(node: Node, sign: str, word: str, attribute: str, value: str) -> bool:
    if attribute:
        return node.get(_ATTRIBUTES.get(attribute, attribute)) == value
    return word in classes(node) if sign == "." else node.get(_ATTRIBUTES[sign]) == word


def _lead_to_one_place(nodes: list[Node]) -> bool:
    places = {node.get("href") for node in nodes}
    return len(places) == 1 and None not in places

"""A page's HTML as a snapshot, so that targets are found in it by the usual matcher. No script or style is run."""

import re
from collections import defaultdict
from collections.abc import Iterable, Set
from functools import cached_property, lru_cache
from typing import Any, cast

from cssselect import SelectorError
from lxml import etree

from wellworn.core.page.css import as_xpath
from wellworn.core.page.snapshot import Node, Snapshot
from wellworn.core.page.tables import CELLS, NAMED_BY_CONTENT, TABLES
from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.workflow.template import squeeze
from wellworn.replayer.direct import roles
from wellworn.replayer.direct.controls import Controls

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class UndrawnPage(Snapshot):
    """A *node* belongs to the snapshot, which holds only what is visible. An *element* belongs to the HTML."""

    def __init__(self, html: Node, hidden_kinds: Set[str], revealed: Set[Node] = frozenset()) -> None:
        self.html = html
        self.controls = Controls()
        self._hidden_kinds, self._revealed = hidden_kinds, revealed
        self._elements: dict[Node, Node] = {}
        self._nodes: dict[Node, Node] = {}
        self._names: dict[Node, str] = {}
        self._builder: Any = etree.TreeBuilder()  # its stubs are wrong
        self._write(html, roles.looks_of(html), "")
        self.root = self._builder.close()
        self._name_columns()

    def element(self, node: Node) -> Node:
        return self._elements[node]

    def node(self, element: Node) -> Node | None:
        """None where the element does not show."""
        return self._nodes.get(element)

    def selected(self, selector: str) -> set[Node]:
        found = cast(list[Node], _compiled(selector)(self.html))
        return {self._nodes[element] for element in found if element in self._nodes}

    def tag(self, node: Node) -> str:
        return self._elements[node].tag

    def value(self, node: Node) -> str:
        shown = self.controls.shown_value(self._elements[node])
        return self.text(node) if shown is None else squeeze(shown)

    def name(self, node: Node) -> str:
        if node not in self._names:
            sources = self._sources_of_name(self._elements[node], node.get("role", ""))
            self._names[node] = next(filter(None, (squeeze(source or "") for source in sources)), "")
        return self._names[node]

    @cached_property
    def by_id(self) -> dict[str | None, Node]:
        return {element.get("id"): element for element in reversed(cast(list[Node], self.html.xpath("//*[@id]")))}

    def control_of(self, label: Node) -> Node | None:
        if "for" in label.attrib:
            return self.by_id.get(label.get("for"))
        return next((one for one in label.iter(*roles.CONTROLS) if roles.type_of(one) != "hidden"), None)

    def _write(self, element: Node, looks: roles.Looks, role: str) -> None:
        kept = {"role": role} if role else {}
        if role == "link":
            kept["rel"] = _plain(element.get("rel", ""))
            if (address := element.get("href", "")) not in ("", "#") and not address.startswith("javascript:"):
                kept["href"] = _plain(address)
        node = self._builder.start("e", kept)
        self._elements[node], self._nodes[element] = element, node
        if looks.is_folded and element not in self._revealed:
            for summary in element.findall("summary")[:1]:
                self._write_child(summary)
        elif not looks.is_leaf:
            self._write_text(element.text)
            for child in element:
                self._write_child(child)
                self._write_text(child.tail)
        self._builder.end("e")

    def _write_child(self, element: Node) -> None:
        looks = roles.looks_of(element)
        if (looks.is_hidden or looks.kind in self._hidden_kinds) and element not in self._revealed:
            return
        role = roles.role_of(element, looks)
        if not role and roles.is_highlight(element, looks):
            self._write_text(element.text)
        elif looks.breaks_text:
            self._builder.data(" ")
            self._write(element, looks, role)
            self._builder.data(" ")
        else:
            self._write(element, looks, role)

    def _write_text(self, text: str | None) -> None:
        if text:
            self._builder.data(" " if text.isspace() else _plain(text))

    def _name_columns(self) -> None:
        headers: dict[Node | None, list[str]] = {None: []}
        for row in self.with_role("row"):
            table = next((outer for outer in row.iterancestors() if outer.get("role") in TABLES), None)
            if table is not None and table not in headers:
                headers[table] = self._headers_of(table)
            own = headers[table]
            for place, cell in reversed(list(enumerate(self._spread(row)))):
                cell.set("column", own[place] if place < len(own) and cell.get("role") != "columnheader" else "")

    def _headers_of(self, table: Node) -> list[str]:
        first = next((node for node in table.iter() if node.get("role") == "columnheader"), None)
        return [] if first is None else list(map(self.text, self._spread(first.getparent())))

    def _spread(self, row: Node | None) -> list[Node]:
        """Each cell, once for each column that it spans."""
        spread = []
        for cell in [] if row is None else row:
            if cell.get("role") in CELLS:
                span = self._elements[cell].get("colspan", "")
                spread += [cell] * (min(int(span), 1000) or 1 if span.isdecimal() else 1)
        return spread

    def _sources_of_name(self, element: Node, role: str) -> Iterable[str | None]:
        namers = list(map(self.by_id.get, element.get("aria-labelledby", "").split()))
        yield self._spoken(namers, element)
        yield element.get("aria-label")
        if element.tag in roles.CONTROLS:
            yield self._spoken(self._labels[element], element)
        if element.tag == "input" and role == "button":
            yield element.get("value") or ("Submit" if roles.type_of(element) == "submit" else None)
        yield element.get("alt")
        if element.tag in ("table", "fieldset"):
            yield self._spoken([element.find("caption" if element.tag == "table" else "legend")], element)
        if role in NAMED_BY_CONTENT:
            yield self._spoken([element], None)
        yield element.get("title")
        yield element.get("placeholder")
        yield " ".join(namer.get("aria-label", "") for namer in namers if namer is not None)
        if role in ("link", "button"):  # a script for tooltips makes a label of an icon's title
            yield next((one.get("title") for one in element.iterfind(".//*[@title]")), None)

    @cached_property
    def _labels(self) -> dict[Node | None, list[Node]]:
        labels = defaultdict(list)
        for label in self.html.iter("label"):
            labels[self.control_of(label)].append(label)
        return labels

    def _spoken(self, labels: Iterable[Node | None], but: Node | None) -> str:
        return " ".join(self._spoken_text(label, but) for label in labels if label is not None)

    def _spoken_text(self, element: Node, but: Node | None) -> str:
        if roles.looks_of(element).is_leaf:
            return ""
        text = element.text or ""
        for child in element:
            looks = roles.looks_of(child)
            is_shown = child in self._nodes or roles.is_highlight(child, looks)
            if child is not but and child.get("aria-hidden") != "true" and (is_shown or element not in self._nodes):
                title = child.findtext(".//title") if child.tag == "svg" else child.get("alt")
                inner = child.get("aria-label") or title or self._spoken_text(child, but)
                text += f" {inner} " if looks.breaks_text else inner
            text += child.tail or ""
        return text


def _plain(text: str) -> str:
    return text if text.isprintable() else _NOT_IN_XML.sub(" ", text)


@lru_cache(maxsize=256)
def _compiled(selector: str) -> etree.XPath:
    try:
        return etree.XPath(as_xpath(selector))
    except (SelectorError, etree.XPathError):
        raise NeedsBrowser(f"Only a browser can read the selector {selector}.") from None

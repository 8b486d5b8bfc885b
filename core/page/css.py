"""Matches CSS selectors against a snapshot.

A selector sees only what the snapshot kept. Hidden elements, the borders of shadow roots and most attributes are not
in it, and its `role`, `type`, `href` and `value` are the computed ones. Only the page can answer exactly for those.
"""

from contextlib import suppress
from functools import lru_cache
from typing import cast

from cssselect import HTMLTranslator, SelectorError
from lxml import etree

from wellworn.core.page.tables import COPIED

_COMPUTED = ("role", "type", "href", "value")
_NAME_IN_PAGE = {kept: name for name, kept in COPIED.items()} | {name: name for name in _COMPUTED}


class CssMatcher:
    """Works on a copy of the tree that has the page's own tags and attribute names."""

    def __init__(self, root: etree._Element) -> None:
        self._copy = etree.Element("unnamed")
        copies = {root: self._copy}
        for node in root.iter():
            parent = node.getparent()
            if parent is not None:
                copies[node] = etree.SubElement(copies[parent], "unnamed")
            _describe_as_in_page(copies[node], node)
        self._selected: dict[str, set[etree._Element]] = {}
        self._originals = {copy: node for node, copy in copies.items()}

    def select(self, selector: str) -> set[etree._Element]:
        """The matching elements. An invalid selector matches nothing."""
        if selector not in self._selected:
            self._selected[selector] = self._select(selector)
        return self._selected[selector]

    def _select(self, selector: str) -> set[etree._Element]:
        if selector.startswith("@"):  # an agent's step names an element by its number
            return {node for node in self._originals.values() if node.get("n") == selector[1:]}
        try:
            found = cast(list[etree._Element], self._copy.xpath(as_xpath(selector)))
        except (SelectorError, etree.XPathError, ValueError, RecursionError):
            return set()
        return {self._originals[copy] for copy in found}


def _describe_as_in_page(copy: etree._Element, node: etree._Element) -> None:
    with suppress(ValueError):  # HTML allows tags that XML does not, such as o:p
        copy.tag = node.get("tag", "").lower()
    copy.text = node.text
    for name, value in node.items():
        if name in _NAME_IN_PAGE:
            copy.set(_NAME_IN_PAGE[str(name)], value)


@lru_cache(maxsize=4096)
def as_xpath(selector: str) -> str:
    return HTMLTranslator().css_to_xpath(selector)

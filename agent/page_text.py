"""The page as the model reads it: one line for each thing that a person sees, with a ref to act on."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from playwright.async_api import Error as PlaywrightError
from playwright.async_api import Frame

from wellworn.core.page.snapshot import Node, Snapshot, own_pieces
from wellworn.core.run_errors import RunStopped
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.target import FIELDS, Target
from wellworn.core.workflow.template import squeeze
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.tabs import FrameGone, call, held

LONGEST_TEXT, LONGEST_LINE = 200, 1_500
MOST_FRAMES, MOST_OPTIONS = 20, 25
_LEAVES = FIELDS | {"button", "link", "checkbox", "radio", "switch", "file", "tab", "option", "treeitem", "heading"}
_LEAVES |= {"menuitem", "menuitemcheckbox", "menuitemradio"}
_UNSAID = {None, "paragraph", "listitem", "list", "main", "rowgroup", "term", "definition", "img", "separator"}
_DIALOGS = ("dialog", "alertdialog")


@dataclass(frozen=True)
class Element:
    node: Node
    page: Snapshot
    frame: Frame
    scope: Target | None  # its frame

    @property
    def target(self) -> Target:
        return Target("css", f"@{self.node.get('n')}", scope=self.scope)

    @property
    def words(self) -> str:
        label = self.page.label(self.node)
        quoted = json.dumps((label or _hint(self.page, self.node))[:80], ensure_ascii=False)
        return f"{self.node.get('role') or 'text'} {'near ' * (not label)}{quoted}"


@dataclass
class Outline:
    url: str = ""
    document: str = ""
    lines: list[str] = field(default_factory=list)
    elements: dict[str, Element] = field(default_factory=dict)
    pages: list[Snapshot] = field(default_factory=list)


@dataclass
class Surveyor:
    """Makes outlines. A ref always names the same element of one document, so an old ref never hits another.

    Only a link keeps its ref on other pages, while its words and its address are the same.
    """

    finder: Finder
    is_allowed: Callable[[str], bool]
    mask: Callable[[str], str]
    _refs: dict[tuple[str, str], str] = field(default_factory=dict)

    async def outline(self) -> Outline:
        outline = Outline()
        outline.lines = await self._lines(self.finder.tabs.page.main_frame, None, outline)
        return outline

    async def _lines(self, frame: Frame, scope: Target | None, outline: Outline) -> list[str]:
        survey = await call(frame, "survey")
        page = Snapshot(survey["xml"])
        if scope is None:
            outline.url, outline.document = survey["url"], survey["document"]
        if survey["origin"].startswith("http") and not self.is_allowed(survey["origin"]):
            return ["(from another site, and not shown)"]
        outline.pages.append(page)

        links = Counter(_link_key(node) for node in page.with_role("link"))

        def ref(node: Node) -> str:
            is_lasting = scope is None and (link := _link_key(node)) is not None and links[link] == 1
            key = link if is_lasting and link else (survey["document"], node.get("n", ""))
            name = self._refs.setdefault(key, f"e{len(self._refs) + 1}")
            outline.elements[name] = Element(node, page, frame, scope)
            return name

        inner = await self._lines_of_frames(page, scope, outline)
        writer = _LineWriter(page, survey["states"], inner, ref, self.mask, survey["origin"])
        dialogs = [node for node in page.root.iter() if node.get("role") in _DIALOGS]
        return [line[:LONGEST_LINE] for node in (*dialogs, page.root) for line in writer.lines(node)]

    async def _lines_of_frames(self, page: Snapshot, scope: Target | None, outline: Outline) -> dict[Node, list[str]]:
        frames = [node for node in page.root.iter() if node.get("role") == "frame"]
        lines = {}
        for place, node in enumerate(frames[: max(0, MOST_FRAMES - len(outline.pages))], 1):
            target = Target("frame", nth=(place, len(frames)), scope=scope)
            with suppress(RunStopped, FrameGone, PlaywrightError):  # it went away, or never loaded
                if child := await (await held((await self.finder.aim(target, "look")).frame)).content_frame():
                    lines[node] = await self._lines(child, target, outline)
        return lines


@dataclass
class _LineWriter:
    """A page's words appear only inside JSON quotes, so they cannot look like a line of the harness."""

    page: Snapshot
    states: dict[str, dict[str, object]]
    frames: dict[Node, list[str]]
    ref: Callable[[Node], str]
    mask: Callable[[str], str]
    site: str

    def lines(self, node: Node) -> Iterator[str]:
        role = node.get("role")
        if role == "frame":
            yield from _under(self._head(node), self.frames.get(node, []))
        elif role == "row" and not _contains(node, {"row"}):
            yield self._row(node)
        elif self._is_a_gap_in_a_toolbar(node):
            return
        elif role in _LEAVES and not _contains(node, _LEAVES):
            yield self._head(node)
        elif _needs_no_line(node):
            yield from self._inside(node)
        else:
            yield from _under(self._head(node), list(self._inside(node)))

    def _row(self, row: Node) -> str:
        return f"row [{self.ref(row)}]: " + " | ".join(" ".join(self._inside(cell)) or "-" for cell in row)

    def _is_a_gap_in_a_toolbar(self, node: Node) -> bool:
        return node.get("role") == "menuitem" and not (self.page.label(node) or len(node))

    def _inside(self, node: Node) -> Iterator[str]:
        has_text = not self._only_names_a_field(node) and bool(own_pieces(node))
        if has_text:
            yield from self._text(node, node.text)
        elif len(node) == 0:
            yield from self._icon(node)
        for child in node:
            if child.get("role") not in _DIALOGS:  # dialogs come first, before the page
                yield from self.lines(child)
            if has_text:
                yield from self._text(node, child.tail)

    def _only_names_a_field(self, node: Node) -> bool:
        """Whether the node is a label whose text the field's own line gives."""
        return node.get("tag") == "label" and self.page.text(node) in self._names

    def _text(self, node: Node, piece: str | None) -> Iterator[str]:
        words = squeeze(piece or "")
        if any(letter.isalnum() for letter in words):
            yield f"{self._quoted(words)} [{self.ref(node)}]"

    def _icon(self, node: Node) -> Iterator[str]:
        if name := node.get("name") or node.get("title") or node.get("aria-label"):
            yield f"{node.get('role') or 'icon'} {self._quoted(name)} [{self.ref(node)}]"

    def _head(self, node: Node) -> str:
        """The element's own line, such as `textbox "Subject" [e4] = "Hello"`."""
        state = self.states.get(node.get("n", ""), {})
        words = [_kind(node), *self._name(node), f"[{self.ref(node)}]"]
        if value := str(state.get("lines") or node.get("value", "")):
            words.append(value if value in ("checked", "unchecked") else f"= {self._quoted(value)}")
        words += self._address(node)
        words += [word for word, holds in state.items() if holds is True]
        if isinstance(options := state.get("options"), list):
            more = f" and {len(options) - MOST_OPTIONS} more" * (len(options) > MOST_OPTIONS)
            words.append(f"options {', '.join(map(self._quoted, options[:MOST_OPTIONS]))}{more}")
        return " ".join(words)

    def _name(self, node: Node) -> list[str]:
        name, own = node.get("name"), _own_words(self.page, node)
        if name and not (own and name == node.get("title")):  # the element's text comes before its tooltip
            return [self._quoted(name)]
        if own:
            return [self._quoted(own)]
        return ["near", self._quoted(_hint(self.page, node))] if node.get("role") in _LEAVES else []

    def _address(self, node: Node) -> list[str]:
        href = node.get("href")
        if not (href and self._needs_address(node, href)):
            return []
        return ["to", self._quoted(href.removeprefix(self.site) if origin(href) == self.site else href)]

    def _needs_address(self, link: Node, href: str) -> bool:
        """Whether the link's text does not say where it leads. In a table, the row says that."""
        name = link.get("name", "")
        is_in_a_row = any(outer.get("role") == "row" for outer in link.iterancestors())
        is_unclear = not any(map(str.isalpha, name)) or (len(self._addresses[name]) > 1 and not is_in_a_row)
        return is_unclear or origin(href) != self.site

    def _quoted(self, text: str) -> str:
        text = self.mask(text)  # before it is cut, or half a secret would show
        return json.dumps(text[:LONGEST_TEXT] + "…" * (len(text) > LONGEST_TEXT), ensure_ascii=False)

    def __post_init__(self) -> None:
        self._names = {node.get("name") for node in self.page.root.iter() if "value" in node.attrib}
        self._addresses: dict[str, set[str]] = defaultdict(set)
        for link in self.page.with_role("link"):
            self._addresses[link.get("name", "")].add(link.get("href", ""))


def _link_key(node: Node) -> tuple[str, str] | None:
    """Identifies a link across pages. None if a script may give the link another meaning on each page."""
    href = node.get("href", "")
    is_plain = node.get("role") == "link" and href.startswith("http") and "#" not in href and node.get("name")
    return (href, node.get("name", "")) if is_plain else None


def _kind(node: Node) -> str:
    if node.get("type") == "password":
        return "password"
    role = node.get("role", "")
    return role if role.isalpha() else "group"


def _contains(node: Node, roles: Container[str]) -> bool:
    return any(inner.get("role") in roles for inner in node.iterdescendants())


def _needs_no_line(node: Node) -> bool:
    """Whether only what is inside the node is told."""
    return node.get("role") in _UNSAID or "column" in node.attrib or _only_wraps(node)


def _only_wraps(node: Node) -> bool:
    """Whether the node is a menu item that only wraps one link or button of the same name."""
    if node.get("role") != "menuitem":
        return False
    inner = [one for one in node.iterdescendants() if one.get("role") in _LEAVES]
    return len(inner) == 1 and inner[0].get("name") == node.get("name")


def _own_words(page: Snapshot, node: Node) -> str:
    """The element's own text. For a custom dropdown, that is its title or its choice, without its list."""
    role = node.get("role", "")
    is_a_dropdown = role in ("combobox", "listbox") and "value" not in node.attrib
    if is_a_dropdown and _contains(node, _LEAVES):
        return next((piece for inner in node.iter() for piece in own_pieces(inner)), "")
    return page.text(node) if is_a_dropdown or role in _LEAVES - FIELDS else ""


def _hint(page: Snapshot, node: Node) -> str:
    """Words that describe an element with no name."""
    own = node.get("title") or node.get("placeholder") or node.get("field")
    caption = page.captions.get(node, "")
    is_anothers = any(
        other.get("role") in _LEAVES and page.label(other) == caption for other in page.by_text.get(caption, [])
    )
    return own or (caption if caption and not is_anothers else node.get("id") or node.get("class", ""))


def _under(head: str, lines: list[str]) -> Iterator[str]:
    yield head
    yield from (f"  {line}" for line in lines)

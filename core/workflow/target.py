"""Targets: elements named as a person sees them, such as `button "Remind" in row with "${member}"`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

from wellworn.core.errors import BadInput, suggestion
from wellworn.core.workflow import template
from wellworn.core.workflow.template import Values

_ROLES = """alert alertdialog application article banner button cell checkbox columnheader combobox complementary
contentinfo definition dialog document feed figure form grid gridcell group heading img link list listbox listitem log
main menu menubar menuitem menuitemcheckbox menuitemradio meter navigation note option paragraph progressbar radio
radiogroup region row rowgroup rowheader search searchbox separator slider spinbutton status switch tab table tablist
tabpanel term textbox timer toolbar tooltip tree treegrid treeitem"""
KINDS = frozenset([*_ROLES.split(), "text", "css", "frame", "file"])
RECORD_ROLES = ("row", "listitem", "article")
FIELDS = frozenset({"textbox", "searchbox", "combobox", "spinbutton", "listbox", "slider"})
DEEPEST_SCOPE = 20

# Patterns for what may be before and after one part of a line such as "Ann · Paid · Monday".
EARLIER_PARTS, LATER_PARTS = "(?:.* [·•|] )?", "(?: [·•|](?: .*)?)?"
_TOKEN = re.compile(
    r'\s*(?:"(?P<quoted>(?:[^"\\]|\\.)*)"|\((?P<place>\d{1,6}) of (?P<count>\d{1,6})\)|(?P<bare>[A-Za-z]+|\d{1,4}))',
    re.DOTALL,
)
_MAY_END = ("", "named")  # no word waits, or only a role for the name that it may have


@dataclass(frozen=True)
class KeyPlace:
    """Where in a record a text must appear: under a header, in its nth part, or in the part that a selector finds."""

    kind: Literal["column", "position", "css"]
    text: str

    def __str__(self) -> str:
        return {"column": _quoted(self.text), "position": self.text, "css": f"css {_quoted(self.text)}"}[self.kind]


@dataclass(frozen=True)
class Target:
    kind: str
    name: str | None = None  # the selector, where the kind is css
    holding: tuple[str, ...] = ()
    after: str | None = None
    under: str | None = None
    nth: tuple[int, int] | None = None
    scope: "Target | None" = None
    places: tuple[tuple[str, KeyPlace], ...] = ()  # of the texts in `holding` that have one

    def __post_init__(self) -> None:
        object.__setattr__(self, "places", tuple(pair for pair in self.places if pair[0] in self.holding))

    def place_of(self, text: str) -> KeyPlace | None:
        return dict(self.places).get(text)

    def __str__(self) -> str:
        words = [self.kind]
        if self.name is not None:
            words.append(_quoted(self.name))
        if self.holding:
            held = [_quoted(text) + (f" at {at}" if (at := self.place_of(text)) else "") for text in self.holding]
            words.append("with " + " and ".join(held))
        words += [
            f"{word} {_quoted(text)}"
            for word, text in (("after", self.after), ("under", self.under))
            if text is not None
        ]
        if self.nth:
            words.append("({} of {})".format(*self.nth))
        return " ".join([*words, "in", str(self.scope)] if self.scope else words)

    def chain(self) -> Iterator["Target"]:
        """This target and its scopes, from the inside out."""
        yield self
        if self.scope:
            yield from self.scope.chain()

    def inside(self, scope: "Target | None") -> "Target":
        if scope is None:
            return self
        return replace(self, scope=self.scope.inside(scope) if self.scope else scope)

    def alone(self) -> "Target":
        return replace(self, scope=None) if self.scope else self

    def templates(self) -> list[str]:
        """The texts of this target, without those of its scopes."""
        name = None if self.kind == "css" else self.name
        return [text for text in (name, *self.holding, self.after, self.under) if text is not None]

    def names(self) -> list[str]:
        return [name for part in self.chain() for text in part.templates() for name in template.names(text)]

    def split_frame(self) -> tuple["Target", "Target | None"]:
        """The part inside the innermost frame, and that frame."""
        if self.scope is None or self.scope.kind == "frame":
            return self.alone(), self.scope
        inner, frame = self.scope.split_frame()
        return replace(self, scope=inner), frame

    def query(self, values: Values, *, in_parts: bool = False) -> dict[str, Any]:
        """The input for the matchers. Values are put in here, after parsing, so they cannot act as syntax.

        With `in_parts`, `with` also matches a part of a line such as "Fern · Tuesday", and in any letter case.
        """

        def source(text: str | None) -> str | None:
            if text is None:
                return None
            return any_case(template.pattern(text, values)) if in_parts else template.pattern(text, values)

        css = self.kind == "css"
        return {
            "kind": self.kind,
            "css": self.name if css else None,
            "name": None if css else source(self.name),
            "holding": [
                f"{EARLIER_PARTS}{source(text)}{LATER_PARTS}" if in_parts else source(text) for text in self.holding
            ],
            "places": [place and vars(place) for place in map(self.place_of, self.holding)],
            "after": source(self.after),
            "under": source(self.under),
            "nth": self.nth and list(self.nth),
            "scope": self.scope and self.scope.query(values),
        }


ANY_PAGER = "any"  # under `next`, for a list that is yet to grow a pager
MARKED_NEXT = Target("css", "a[rel~=next]")


def parse_pager(text: str | None, records: Target) -> Target | None:
    """What leads to the next page of these records. For any pager, a link that is marked as next is tried first."""
    if text == ANY_PAGER:
        return MARKED_NEXT.inside(records.split_frame()[1])
    return parse_target(text) if text else None


@lru_cache(maxsize=4096)
def parse_target(text: str) -> Target:
    parts = _parts_in(text)
    if len(parts) > DEEPEST_SCOPE:
        raise BadInput(f"A target may have at most {DEEPEST_SCOPE} scopes.")
    if any(part.kind == "css" and not part.name for part in parts):
        raise BadInput('css needs a selector, as in css ".close".')
    target = parts.pop()
    while parts:
        target = replace(parts.pop(), scope=target)
    target.names()  # refuses broken slots
    return target


def _parts_in(text: str) -> list[Target]:
    """The target and its scopes, from the inside out, and not yet joined."""
    parts: list[Target] = []
    word = "in"  # the word that still waits for what it introduces
    for token in _tokens(text):
        if word == "in":
            parts.append(_begun(token))
            word = "named"
        elif (introduced := _introduced(parts[-1], word, token)) is not None:
            parts[-1], word = introduced
        elif word in _MAY_END:
            parts[-1], word = _continued(parts[-1], token)
        else:
            break
    if word not in _MAY_END:
        raise BadInput('The target ends too soon. Write one like button "Save" in row with "Ann".')
    return parts


def _begun(token: re.Match[str]) -> Target:
    if (kind := token["bare"]) not in KINDS:
        hint = suggestion(kind or "", KINDS)
        raise BadInput(f'A target starts with a role, as in button "Save", not {token[0].strip()}.{hint}')
    return Target(kind)


def _introduced(part: Target, word: str, token: re.Match[str]) -> tuple[Target, str] | None:
    """The part and the next waiting word, if the token is what `word` waits for."""
    quoted, bare = token["quoted"], token["bare"] or ""
    if word == "at" and bare == "css":
        return part, "at css"
    if word == "at" and bare.isdigit() and int(bare):
        return _with_place(part, KeyPlace("position", str(int(bare)))), ""
    if word and quoted is not None:
        return _with_text(part, word, re.sub(r'\\(["\\])', r"\1", quoted)), ""
    return None


def _continued(part: Target, token: re.Match[str]) -> tuple[Target, str]:
    """The part and the next waiting word, after a token that follows a whole part."""
    place, count, bare = token["place"], token["count"], token["bare"]
    if place and 0 < int(place) <= int(count):
        return replace(part, nth=(int(place), int(count))), ""
    if bare in ("in", "with", "and", "after", "under") or (bare == "at" and part.holding):
        return part, bare
    hint = "A name goes in double quotes. After it may come with, and, at, after, under or in."
    raise BadInput(f"{token[0].strip()} does not belong here. {hint}")


def _tokens(text: str) -> Iterator[re.Match[str]]:
    at, text = 0, text.rstrip()
    while at < len(text):
        token = _TOKEN.match(text, at)
        if not token:
            rest = text[at:].strip()
            if rest.startswith('"'):
                raise BadInput("A quote is not closed. YAML cuts a line at ' #': put the target in single quotes.")
            raise BadInput(f'{rest[:30]!r} is not part of a target. Names go in double quotes: button "Save".')
        yield token
        at = token.end()


def _with_text(target: Target, word: str, text: str) -> Target:
    if word == "named":
        return replace(target, name=text)
    if word in ("at", "at css"):
        return _with_place(target, KeyPlace("column" if word == "at" else "css", text))
    if word in ("with", "and"):
        return replace(target, holding=(*target.holding, text))
    return replace(target, after=text) if word == "after" else replace(target, under=text)


def _with_place(target: Target, place: KeyPlace) -> Target:
    return replace(target, places=(*target.places, (target.holding[-1], place)))


def any_case(pattern: str) -> str:
    return f"(?i:{pattern})"


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'

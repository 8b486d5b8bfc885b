"""How to rebuild a write that a script sends: the source of its address, of each header and of its body.

A part keeps every source that has matched in all rows so far. If those sources disagree, the browser runs the row.
"""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeVar

from pydantic import BaseModel

from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Sends, Step
from wellworn.replayer.direct.constraints import UnfamiliarRow
from wellworn.replayer.direct.offers import Offers
from wellworn.replayer.writes.exchange import WireRequest

T = TypeVar("T")
_CONSTANT = "="  # begins a source that is the text itself
_ADDRESS, _HEADER, _BODY, _FIELD = "the address", "the header ", "the body", "the field "
_BROWSERS_OWN = re.compile("sec-.*|accept.*|user-agent|origin|content-type|connection|cache-control|pragma")
_ANY_BOUNDARY = "{boundary}"


@dataclass(frozen=True)
class Makings:
    """The data from which one row builds its write."""

    sends: Sends
    offers: Offers
    bodies: dict[str, bytes]  # the whole form, in each way that a script may encode it
    boundary: str  # of the multipart bodies


class Recipe(BaseModel):
    method: str
    outline: Any = None  # of a JSON body: each value is true if it is a text, and false if it is anything else
    sources: dict[str, list[str]]  # by part

    @classmethod
    def of(cls, real: WireRequest, makings: Makings) -> "Recipe":
        """The recipe for one request that a page sent in the browser."""
        boundary = real.boundary or makings.boundary
        is_fixed_address = not re.search(r"[*]|\$\{", makings.sends.request) and "?" not in real.url
        sources = {_ADDRESS: _fitting(real.url, makings.offers, may_be_constant=is_fixed_address)}
        for name, text in real.headers.items():
            # Anything but a short word may be a token, from a source that a direct run cannot see.
            is_plain = bool(_BROWSERS_OWN.fullmatch(name.lower()) or re.fullmatch("[A-Za-z-]{0,15}", text))
            fitting = _fitting(text.replace(boundary, _ANY_BOUNDARY), makings.offers, may_be_constant=is_plain)
            if name.lower() != "cookie":
                sources[_HEADER + name.lower()] = fitting
        body = real.body.replace(boundary.encode(), makings.boundary.encode())
        ways = [way for way, encoded in makings.bodies.items() if encoded == body]
        if ways or (data := _json_in(body)) is None:
            return cls(method=real.method, sources=sources | {_BODY: ways})

        def explain(path: str, leaf: Any) -> bool:
            is_text = isinstance(leaf, str)
            text, offers = (leaf, makings.offers) if is_text else (json.dumps(leaf), _as_literals(makings.offers))
            # The workflow lists the page's constants. Any other value that seems constant may be a time.
            is_constant = leaf in ("", None) or template.escape(text) in makings.sends.texts(
                re.sub(r"\[\d+]", "", path)
            )
            sources[_FIELD + path] = _fitting(text, offers, may_be_constant=is_constant)
            return is_text

        outline = _mapped(data, explain)
        return cls(method=real.method, outline=outline, sources=sources)

    def narrowed(self, other: "Recipe | None") -> "Recipe":
        """The recipe with only the sources that both recipes have. Raises NeedsBrowser if a part has none."""
        other = other or self
        if (self.method, self.outline, self.sources.keys()) != (other.method, other.outline, other.sources.keys()):
            raise NeedsBrowser("The script that sends the write builds the request differently from row to row.")
        sources = {part: [one for one in own if one in other.sources[part]] for part, own in self.sources.items()}
        if unexplained := [part for part, fitting in sources.items() if not fitting]:
            raise NeedsBrowser(f"A script sends the write, and computes {', '.join(unexplained[:5])}.")
        return self.model_copy(update={"sources": sources})

    def request(self, makings: Makings) -> WireRequest:
        def leaf(path: str, is_text: bool) -> Any:
            if is_text:
                return self._text(_FIELD + path, makings.offers)
            return json.loads(self._text(_FIELD + path, _as_literals(makings.offers)))

        headers = {
            part.removeprefix(_HEADER): self._text(part, makings.offers).replace(_ANY_BOUNDARY, makings.boundary)
            for part in self.sources
            if part.startswith(_HEADER)
        }
        if self.outline is None:
            body = _the_one({makings.bodies.get(way) for way in self.sources[_BODY]}, _BODY)
        else:
            body = json.dumps(_mapped(self.outline, leaf), separators=(",", ":"), ensure_ascii=False).encode()
        return WireRequest(self.method, self._text(_ADDRESS, makings.offers), headers, body)

    def _text(self, part: str, offers: Offers) -> str:
        return _the_one({one[1:] if one.startswith(_CONSTANT) else offers.get(one) for one in self.sources[part]}, part)


@dataclass
class Recipes:
    """The recipes of a workflow's writes. In a predicted row, `real` is the browser's write, which narrows them."""

    known: dict[str, Recipe]
    real: WireRequest | None = None

    def is_scripted(self, write: Step) -> bool:
        if self.real and is_navigation(self.real):
            self.known.pop(_name_of(write), None)  # the form itself was sent
            return False
        return self.real is not None or _name_of(write) in self.known

    def recipe_for(self, write: Step, makings: Makings) -> Recipe:
        name = _name_of(write)
        if self.real:
            self.known[name] = Recipe.of(self.real, makings).narrowed(self.known.get(name))
        return self.known[name]


def is_navigation(request: WireRequest) -> bool:
    return request.header("upgrade-insecure-requests") is not None  # Chromium sends it for pages only


def _name_of(write: Step) -> str:
    return f"{write} {write.sends[0].request}"


def _fitting(text: str, offers: Offers, *, may_be_constant: bool) -> list[str]:
    names = [name for name, offered in offers.items() if offered == text]
    return [*names, _CONSTANT + text] if may_be_constant else names


def _the_one(readings: set[T | None], part: str) -> T:
    if len(readings) != 1 or (reading := readings.pop()) is None:
        raise UnfamiliarRow(f"The rows so far do not show what the page would send as {part}.")
    return reading


def _as_literals(offers: Offers) -> Offers:
    """The offers that JSON can hold without quotes, as a script would write them."""
    literals = {name: text for name, text in offers.items() if text in ("true", "false")}
    for name, text in offers.items():
        if re.fullmatch(r"-?\d{1,10}(\.\d{1,4})?", text, re.ASCII):
            literals[name] = format(Decimal(text).normalize() + 0, "f")
    return literals


def _json_in(body: bytes) -> Any:
    try:
        data = json.loads(body)
    except (ValueError, RecursionError):
        return None
    return data if isinstance(data, dict | list) else None


def _mapped(data: Any, change: Callable[[str, Any], Any], path: str = "") -> Any:
    if isinstance(data, dict):
        return {key: _mapped(child, change, f"{path}.{key}" if path else key) for key, child in data.items()}
    if isinstance(data, list):
        return [_mapped(child, change, f"{path}[{place}]") for place, child in enumerate(data)]
    return change(path, data)

"""What a page might have refused or changed in a row. A bare row may have only traits that browser rows have had."""

import re
import time
from bisect import bisect_left, bisect_right
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any
from urllib.parse import urljoin

from lxml import etree

from wellworn.core.records.replies import names_a_state
from wellworn.core.run_errors import NeedsBrowser
from wellworn.core.workflow import template
from wellworn.core.workflow.left_out import is_blank
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.request import origin
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.template import Values
from wellworn.core.workflow.walk import names_in
from wellworn.replayer.bare.obstacles import backends_of
from wellworn.replayer.bare.page_reads import keys_of
from wellworn.replayer.bare.recipe import Recipe, Rules
from wellworn.replayer.bare.sources import NUMBER, Supply, fields_in, text_of
from wellworn.replayer.direct.constraints import check_format, check_rules
from wellworn.replayer.direct.document import Document
from wellworn.replayer.direct.scripts import Scripts
from wellworn.replayer.direct.traits import Traits, digest_of
from wellworn.replayer.page.finder import Finder
from wellworn.replayer.page.tabs import held
from wellworn.replayer.writes.client import Client
from wellworn.replayer.writes.exchange import NoReply, NotSent, WireRequest

PROGRAM_FRESH_S = 60
MOST_REDIRECTS = 3
_RULES = ("type", "required", "maxlength", "minlength", "pattern", "min", "max", "step")
_SIGNS_OF_A_FORMAT = "@.:/-+"  # an address without its @ has no new character


@dataclass(frozen=True)
class Program:
    """The scripts of the application's page, and the texts and numbers that they test for."""

    traits: Traits
    named: set[str]
    limits: list[Decimal]
    read_at: float

    @classmethod
    async def at(cls, url: str, scripts: Scripts, client: Client) -> "Program":
        traits = Traits()
        await scripts.add_traits([await _page_at(url, client)], traits, client)
        compared, traits.compared = traits.compared, set()
        limits = sorted(one for one in compared if isinstance(one, Decimal))
        return cls(traits, {one for one in compared if isinstance(one, str)}, limits, time.monotonic())

    @property
    def is_fresh(self) -> bool:
        return time.monotonic() - self.read_at < PROGRAM_FRESH_S


async def rules_of_field(finder: Finder, target: Target) -> dict[str, str]:
    """The tag of a field in the browser, and the attributes that limit its values."""
    element = await held((await finder.aim(target, "look", insist=False)).frame)
    script = "one => [one.localName, Object.fromEntries([...one.attributes].map(({name, value}) => [name, value]))]"
    tag, attributes = await element.evaluate(script)
    rules = {name: attributes[name] for name in _RULES if name in attributes}
    return rules | {"tag": "input" if tag == "input" else "textarea"}


def refuse_if_against_rules(rules: Rules, values: Values) -> None:
    for typed, attributes in rules.items():
        if not any(is_blank(values.get(name, "")) for name in template.names(typed)) or "required" in attributes:
            field = etree.Element(attributes["tag"], attributes | {"name": ", ".join(template.names(typed))})
            check_format(field, template.render(typed, values))
            check_rules(field, template.render(typed, values))


def traits_of(workflow: Workflow, recipe: Recipe, supply: Supply, stored: Any, program: Program) -> Traits:
    """`stored` is the record that the proof is about, as it was before the write."""
    traits, values = Traits(), supply.values
    traits.include(program.traits)
    traits.add(("recipe", recipe.born), "Three rows of this kind have not matched yet.")
    for name in recipe.names_of("value", "list") | {
        name for read in recipe.reads if read.is_call for name in read.parameters
    }:
        for text in _texts_of(values[name]):
            _add_text(traits, name, text, program)
    found = [read.parameters for read in recipe.reads if read.where] + [{name} for name in workflow.writes[0].ids]
    found += [names_in(backend.fields) for backend in backends_of(workflow) if backend.has or backend.none]
    for key in keys_of(workflow, values):
        names, picked = ", ".join(sorted(key)), [values[name] for name in sorted(key)]
        why = f"The browser has not yet picked this {names}."
        if any(key <= one for one in found):
            traits.add_varying(("picked", names), picked, why, kinds=2)
        else:  # only the page knows whether it offers this
            traits.add(("picked", names, picked), why, rows=1)
    for read in recipe.reads:
        if (read.where or read.is_call) and read.name in supply.records:
            _add_record(traits, read.name, supply.records[read.name])
    _add_record(traits, "proof", stored)
    return traits


def _texts_of(value: template.Value) -> list[str]:
    return [value] if isinstance(value, str) else list(map(str, value))


def _add_text(traits: Traits, name: str, text: str, program: Program) -> None:
    why = f"The value of the field {name} is unlike those that the browser has sent."
    traits.add_entered(etree.Element("input", name=name), text)
    own: list[object] = [("lacks", sign) for sign in _SIGNS_OF_A_FORMAT if sign not in text]
    own += [("named", text.casefold())] if text.casefold() in program.named else []
    own += [("is a number", bool(NUMBER.fullmatch(text)))]
    if NUMBER.fullmatch(text):
        number, limits = Decimal(text), program.limits
        own += [("decimals", len(text.partition(".")[2])), ("leading zero", bool(re.match(r"-?0\d", text)))]
        # No limit of a script may lie between this number and those that have matched.
        place = bisect_left(limits, number) + bisect_right(limits, number)
        traits.sizes[digest_of(("limits", name, len(limits))), place] = why
    if re.match(r"\d{4}-\d\d-\d\d", text):
        own += [("day", _sort_of_day(text[:10]))]
    for trait in own:
        traits.add((name, trait), why, rows=1)


def _sort_of_day(text: str) -> object:
    with suppress(ValueError):
        day, today = date.fromisoformat(text), date.today()
        return day < today, day > today, day.weekday() > 4
    return "invalid"


def _add_record(traits: Traits, read: str, record: Any) -> None:
    """A page may lock a form, hide a button or send further fields for a record in another state."""
    for keys, value in fields_in(record):
        name = ".".join(keys)
        why = f"The site's data is unlike what the browser has seen{f' in the field {name}' if name else ''}."
        if isinstance(value, dict | list):
            traits.add((read, name, sorted(value) if isinstance(value, dict) else bool(value)), why, rows=1)
        elif not value or value is True or names_a_state(name):
            traits.add((read, name, value), why, rows=1)
        else:
            traits.add((read, name, "shortened" if text_of(value).endswith(("...", "…")) else "whole"), why, rows=1)
            traits.add_varying((read, name), value, why)


async def _page_at(url: str, client: Client) -> Document:
    for _ in range(MOST_REDIRECTS):
        try:
            reply = await client.fetch(WireRequest("GET", url.partition("#")[0], {"Accept": "text/html"}))
        except (NotSent, NoReply):
            break
        if reply.status == 200:
            return Document(reply, set())
        if not reply.location or origin(urljoin(url, reply.location)) != origin(url):
            break
        url = urljoin(url, reply.location)
    raise NeedsBrowser("The application's page did not load, so its scripts may have changed.")

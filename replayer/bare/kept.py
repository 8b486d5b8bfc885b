"""What a page sends with all its requests, such as its token. Direct rows send it as the last browser row did."""

import re

from wellworn.core.masking import TOKEN_NAME
from wellworn.core.workflow.bodies import read_fields
from wellworn.core.workflow.model import DataRequest, Workflow
from wellworn.core.workflow.request import absolute, origin
from wellworn.replayer.bare.obstacles import backends_of
from wellworn.replayer.bare.parts import Place, field_name, parts_of, spelled, taken_apart
from wellworn.replayer.bare.recipe import Recipe
from wellworn.replayer.writes.exchange import WireRequest
from wellworn.replayer.writes.handed import Handed

Kept = dict[str, str]  # it never goes into a recipe, which is saved in clear


def name_of(url: str, place: Place) -> str:
    return f"{spelled(place)} of {origin(url)}"


def is_a_credential(name: str) -> bool:
    return bool(re.search(f"(?i){TOKEN_NAME}|authorization|^x-auth|session", name))


def may_be_kept(place: Place, value: str, asked: list[WireRequest]) -> bool:
    """Whether it is a credential, or the page's reads carry it too. A date would be kept beyond its day."""
    name = field_name(place)
    if is_a_credential(name):
        return True
    if re.search(r"\d{4}-\d\d-\d\d|\d[./]\d\d?[./]\d{4}", value):
        return False
    if place[0] == "header":
        return any(one.header(name) == value for one in asked)
    return any(read_fields(one.url, one.headers, one.body).get(name) == [value] for one in asked)


def parts_to_keep(recipe: Recipe, write: WireRequest, asked: list[WireRequest]) -> Kept:
    sent = {name_of(write.url, place): (place, value) for place, value in parts_of(taken_apart(write)[1])}
    wanted = {name: sent[name] for name in recipe.names_of("kept") & sent.keys()}
    return {name: text for name, (place, text) in wanted.items() if may_be_kept(place, str(text), asked)}


def headers_of_reads(workflow: Workflow, recipe: Recipe, handed: Handed) -> Kept:
    kept: Kept = {}
    for url, names in _needs(workflow, recipe):
        kept |= {name_of(url, ("header", name)): text for name, text in handed.headers_for(url, names).items()}
    return kept


def hand_over(kept: Kept, workflow: Workflow, recipe: Recipe, handed: Handed) -> None:
    for url, names in _needs(workflow, recipe):
        headers = {name: kept.get(name_of(url, ("header", name))) for name in names}
        handed.note_headers(url, {name: text for name, text in headers.items() if text is not None})


def _needs(workflow: Workflow, recipe: Recipe) -> list[tuple[str, list[str]]]:
    reads: list[DataRequest] = [*recipe.reads, *backends_of(workflow), *workflow.writes[0].ids.values()]
    return [(absolute(one.address, workflow.site), [name.lower() for name in one.page_headers]) for one in reads]

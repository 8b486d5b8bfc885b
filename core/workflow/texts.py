"""The kinds of text in a workflow, each checked as it is read."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator

from wellworn.core.errors import BadInput
from wellworn.core.workflow import template
from wellworn.core.workflow.target import ANY_PAGER, parse_target

HANDED = "handed"  # in place of a request's address: any that the site has named in a reply of this run
EVERY_SOCKET = "WS anywhere"  # under `reads`: each message, whatever its address


def checked_template(text: str) -> str:
    template.parse(text)
    return text


def checked_target(text: str) -> str:
    parse_target(text)
    return text


def checked_pager(text: str) -> str:
    return text if text == ANY_PAGER else checked_target(text)


def is_a_value(text: str) -> bool:
    """Whether it is one `${name}` and nothing else."""
    return any(text == template.slot(name) for name in template.names(text))


def checked_condition(text: str) -> str:
    if text.lstrip().startswith("${") and not is_a_value(text):
        raise BadInput(
            'if takes one value, as in ${urgent}, or a target, as in row with "${name}". It compares nothing.'
        )
    return text if is_a_value(text) else checked_target(text)


def checked_request(text: str) -> str:
    if text != EVERY_SOCKET and not re.fullmatch(rf"[A-Z]+ ((/|https?://)\S*|{HANDED})", text):
        raise BadInput("A request is a method and a path, as in POST /products/*/change/.")
    return checked_template(text)


def checked_path(text: str) -> str:
    if not re.fullmatch(r'\$(\[\*\]|\[\d+\]|\.[^.\["]+|\["([^"\\]|\\.)*"\])*', text):
        raise BadInput(f"{text!r} is not a path. Write $.items[*] for a list, or $ for a reply that is one record.")
    return text


def checked_name(text: str) -> str:
    if not re.fullmatch(template.NAME, text):
        raise BadInput(f"{text!r} is not a name. Use letters, digits and underscores.")
    return text


def checked_pattern(text: str) -> str:
    try:
        re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise BadInput(f"This is not a regular expression: {error}. Escape a literal sign with \\.") from None
    return text


def checked_site(text: str) -> str:
    try:
        parts = urlsplit(text)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return text
    except ValueError:
        pass
    raise BadInput(f"{text!r} is not a site. Write one like https://shop.example.com.")


Template = Annotated[str, AfterValidator(checked_template)]
TargetText = Annotated[str, AfterValidator(checked_target)]
PagerText = Annotated[str, AfterValidator(checked_pager)]
Condition = Annotated[str, AfterValidator(checked_condition)]
Pattern = Annotated[str, AfterValidator(checked_pattern)]
Name = Annotated[str, AfterValidator(checked_name)]
RequestLine = Annotated[str, AfterValidator(checked_request)]
Site = Annotated[str, AfterValidator(checked_site)]
DataPath = Annotated[str, AfterValidator(checked_path)]

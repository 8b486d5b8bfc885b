"""A tool, and the one way to call it. The loop and the MCP server share both."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from wellworn.core.errors import BadInput, suggestion

Schema = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    text: str
    is_error: bool = False
    ends: bool = False  # the session is over
    image: bytes | None = None  # a JPEG


class Refusal(Exception):
    """The call was not carried out. The message tells the model why, and what to do instead."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Schema
    call: Callable[..., Awaitable[Outcome]]  # takes the arguments by name
    is_read_only: bool = False


def arguments(required: Mapping[str, Schema] | None = None, **optional: Schema) -> Schema:
    properties = {**(required or {}), **optional}
    return {"type": "object", "properties": properties, "required": [*(required or {})], "additionalProperties": False}


def text(description: str, **rules: Any) -> Schema:
    return {"type": "string", "description": description, "maxLength": 100_000, **rules}


async def call_tool(tools: Iterable[Tool], name: str, given: object) -> Outcome:
    """Whatever is wrong with a call goes back to the model as its result."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    by_name = {tool.name: tool for tool in tools}
    if name not in by_name:
        return Outcome(f"There is no tool {name}.{suggestion(name, by_name)}", is_error=True)
    if error := best_match(Draft202012Validator(by_name[name].schema).iter_errors(given)):
        place = ".".join(map(str, error.absolute_path)) or "arguments"
        return Outcome(f"Nothing was done. {place}: {error.message[-300:]}.", is_error=True)
    assert isinstance(given, dict)
    try:
        return await by_name[name].call(**given)
    except (Refusal, BadInput) as refusal:
        return Outcome(str(refusal), is_error=True)

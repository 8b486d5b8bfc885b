"""A tool, and the one way to call it. The loop and the MCP server share both."""

import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from wellworn.core.errors import BadInput, suggestion
from wellworn.core.workflow.template import slug

_PLAIN_NAME = re.compile(r"[a-zA-Z0-9_.-]{1,64}")
Schema = dict[str, Any]


@dataclass(frozen=True)
class Outcome:
    text: str
    is_error: bool = False
    ends: bool = False  # the session is over
    image: bytes | None = None  # a JPEG
    gist: str | None = None  # the text without its page, used once the page is out of date


class Refusal(Exception):
    """The call was not carried out. The message tells the model why, and what to do instead."""


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: Schema
    call: Callable[..., Awaitable[Outcome]]  # takes the arguments by name
    is_read_only: bool = False

    @property
    def plain_names(self) -> dict[str, str]:
        """For each argument, a name that the Messages API takes. It refuses one such as 名称."""
        own = list(self.schema.get("properties", {}))
        names: dict[str, str] = {}
        for number, name in enumerate(own, 1):
            plain = name if _PLAIN_NAME.fullmatch(name) else re.sub(r"[^a-z0-9]+", "_", slug(name)).strip("_")[:50]
            while plain != name and (not plain or plain in (*own, *names.values())):
                plain = f"{plain or 'argument'}_{number}"
            names[name] = plain
        return names

    @property
    def offered_schema(self) -> Schema:
        names, properties = self.plain_names, {}
        for name, rules in self.schema.get("properties", {}).items():
            told = {} if names[name] == name else {"description": f"{name}. {rules.get('description', '')}".strip()}
            properties[names[name]] = rules | told
        return self.schema | {
            "properties": properties,
            "required": [names[one] for one in self.schema.get("required", [])],
        }


def arguments(required: Mapping[str, Schema] | None = None, **optional: Schema) -> Schema:
    properties = {**(required or {}), **optional}
    return {"type": "object", "properties": properties, "required": [*(required or {})], "additionalProperties": False}


def text(description: str, **rules: Any) -> Schema:
    return {"type": "string", "description": description, "maxLength": 100_000, **rules}


async def call_tool(tools: Iterable[Tool], name: str, given: object) -> Outcome:
    """Calls a tool. Any problem with the call goes back to the model as the result."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import best_match

    by_name = {tool.name: tool for tool in tools}
    if name not in by_name:
        return Outcome(f"There is no tool {name}.{suggestion(name, by_name)}", is_error=True)
    if isinstance(given, dict):
        own_names = {plain: own for own, plain in by_name[name].plain_names.items()}
        given = {own_names.get(key, key): value for key, value in given.items()}
    if error := best_match(Draft202012Validator(by_name[name].schema).iter_errors(given)):
        place = ".".join(map(str, error.absolute_path)) or "arguments"
        return Outcome(f"Nothing was done. {place}: {error.message[-300:]}.", is_error=True)
    assert isinstance(given, dict)
    try:
        return await by_name[name].call(**given)
    except (Refusal, BadInput) as refusal:
        return Outcome(str(refusal), is_error=True)

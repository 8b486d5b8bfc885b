"""Finds the records in a reply's data. Exported scripts get a copy of these functions."""

import json
import re
from collections.abc import Iterator
from typing import Any

from wellworn.core.site_data import Number, unnested

DEEPEST_DATA = 30
_PATH_PART = r'\[\*\]|\[\d+\]|\.[^.\["]+|\["(?:[^"\\]|\\.)*"\]'


def reports_an_error(data: Any) -> bool:
    """GraphQL and JSON-RPC answer 200 to a call that has failed."""
    return isinstance(data, dict) and bool(data.get("errors") or data.get("error"))


def records_at(data: Any, path: str) -> tuple[list[Any], list[Any]]:
    """The records at a path such as $.items[*], and the mappings around them.

    Raises ValueError if the reply reports an error or has nothing at that path, since that is no empty list.
    """
    if path != "$" and reports_an_error(data):
        raise ValueError("it reports an error")
    found, around = [data], []
    for part in re.findall(_PATH_PART, path):
        found = [unnested(one) for one in found]
        around += [one for one in found if isinstance(one, dict)] if len(found) == 1 else []
        try:
            found = [child for one in found for child in _children_at(one, part)]
        except (LookupError, TypeError):
            totals = [value for one in around for key, value in one.items() if re.fullmatch(r"(?i)total\w*|count", key)]
            if totals and all(str(total) == "0" for total in totals):  # some sites leave an empty list out
                return [], around
            raise ValueError(f"it has nothing at {path}") from None
    return found, around


def _children_at(data: Any, part: str) -> list[Any]:
    if part == "[*]" and isinstance(data, list):
        return data
    if part == "[*]" or isinstance(data, str):
        raise TypeError
    return [data[part[1:] if part.startswith(".") else json.loads(part[1:-1])]]


def mappings_in(data: Any, path: str = "$", depth: int = 0) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each mapping at any depth, with its path. An outer one comes before those inside it."""
    data = unnested(data)
    if isinstance(data, dict) and depth < DEEPEST_DATA:
        yield path, data
        for key, child in data.items():
            part = f".{key}" if re.fullmatch(r"[\w@-]+", key) else f"[{json.dumps(key)}]"
            yield from mappings_in(child, path + part, depth + 1)
    elif isinstance(data, list) and depth < DEEPEST_DATA:
        for child in data:
            yield from mappings_in(child, f"{path}[*]", depth + 1)


def texts_at(data: Any, field: str) -> list[str]:
    """What a record holds in a field such as client.name. A list gives each of its items."""
    if isinstance(data, list):
        return [text for item in data for text in texts_at(item, field)]
    if isinstance(data, dict):
        keys = [key for key in data if field == key or field.startswith(f"{key}.")]
        return [text for key in keys for text in texts_at(data[key], field[len(key) + 1 :])]
    if field:
        return texts_at(inner, field) if (inner := unnested(data)) is not data else []
    return [data if isinstance(data, str) else Number(json.dumps(data))]


def addresses_in(body: bytes) -> list[str]:
    """The whole addresses that a reply in JSON names."""
    quoted = re.findall(rb'"https?:(?:\\?/){2}[^"\\\s]*(?:\\[/u][^"\\\s]*)*"', body)
    return [
        re.sub(r"^(\w+://[^/?]+)(?=\?|$)", r"\1/", unnested(f"[{one.decode(errors='replace')}]")[0]) for one in quoted
    ]


def names_a_state(field: str) -> bool:
    return bool(re.search(r"(?i)(status|state|stage|phase|result|outcome)(_?name)?$", field))

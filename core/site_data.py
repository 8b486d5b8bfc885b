"""Turns the JSON or XML that a site sends into lists and mappings. Exported scripts get a copy."""

import json
import re
from typing import Any

_GUARD_AGAINST_SCRIPTS = r"\s*(?:\)\]\}',?|for ?\(;;\);|while ?\(1\);)"  # some sites begin each reply with one


class Number(str):
    """A number of JSON, with the digits that the site wrote."""


def data_in(body: bytes) -> Any:
    """The reply as lists and mappings. Raises ValueError unless it is JSON or XML."""
    if body.lstrip()[:1] == b"<":
        return _from_xml(body)
    text = body.decode("utf-8-sig", errors="replace")
    try:
        return json.loads(re.sub(f"^{_GUARD_AGAINST_SCRIPTS}", "", text), parse_float=Number)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _from_xml(body: bytes) -> Any:
    import xmlrpc.client
    from xml.etree import ElementTree

    def read(element: Any) -> Any:
        fields = {f"@{name.rpartition('}')[2]}": text for name, text in element.attrib.items()}
        for child in element:
            fields.setdefault(child.tag.rpartition("}")[2], []).append(read(child))
        text = (element.text or "").strip()
        return fields | ({"text": text} if text and not len(element) else {}) if fields else text

    try:
        root = ElementTree.fromstring(body)
        if root.tag in ("methodCall", "methodResponse"):
            params, method = xmlrpc.client.loads(ElementTree.tostring(root, encoding="unicode"))
            return json.loads(json.dumps({"method": method, "params": params}, default=str), parse_float=Number)
        if root.tag.rpartition("}")[2].lower() == "html":
            raise ValueError("it is a page")
        return {root.tag.rpartition("}")[2]: read(root)}
    except (ElementTree.ParseError, xmlrpc.client.Error, LookupError, TypeError, RecursionError) as error:
        raise ValueError(str(error)) from None


def unnested(data: Any) -> Any:
    """A text that holds JSON, as that JSON. Anything else is returned as it is."""
    if isinstance(data, str) and data[:1] in ("{", "["):
        try:
            return json.loads(data, parse_float=Number)
        except (ValueError, RecursionError):
            pass
    return data

"""Writes a workflow's data as YAML that is easy to read, and that all YAML readers read in the same way."""

import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from wellworn.core.workflow.shorthand import RECHECK

_FLOW_KEYS = {"browser", "secrets", "outputs", "fields", "free", "has", "columns", "links", RECHECK}
_FLOW_KEYS |= {"query", "headers", "page_headers", "where", "one", "none", "one_more", "as_stored", "untouched"}
_ONE_LINE = 100  # characters of a check that still read well between braces
_ONE_LINE_MAPPING = 110
_FLOW_CHILDREN = {"parameters", "fingerprints", "examples"}
_SECTIONS = {
    "login",
    "other_logins",
    "interruptions",
    "steps",
    "final",
    "reads",
    "background",
    "fingerprints",
}  # after an empty line
# Texts that other YAML readers would read as another type.
_RETYPED = re.compile(r"(?i)y|n|yes|no|on|off|true|false|null|~|=|<<|[-+.\d][\w.:+-]*|[:?].*")


def to_yaml(data: dict[str, Any]) -> str:
    stream = io.StringIO()
    yaml = YAML()
    yaml.width = 10_000
    yaml.indent(mapping=2, sequence=4, offset=2)
    for key, value in data.items():
        if key in _SECTIONS:
            stream.write("\n")
        yaml.dump({key: _styled(value, key)}, stream)
    return stream.getvalue()


def _check_styled(check: dict[str, Any]) -> Any:
    styled = _styled(check)
    if len(str(check)) < _ONE_LINE:
        styled.fa.set_flow_style()
    return styled


def _styled(value: Any, key: str = "", flow: bool = False) -> Any:
    flow = flow or key in _FLOW_KEYS
    if isinstance(value, dict):
        return _mapping_styled(value, key, flow)
    if isinstance(value, list):
        return _list_styled(value, key, flow)
    if isinstance(value, str) and (_RETYPED.fullmatch(value) or not value.isprintable()):
        return DoubleQuotedScalarString(value)
    return value


def _mapping_styled(value: dict[str, Any], key: str, flow: bool) -> Any:
    if list(value) == ["request"] and not flow:
        return _styled(value["request"])
    mapping = CommentedMap()
    for name, child in value.items():
        mapping[_styled(name)] = _styled(child, "" if flow else name, flow or key in _FLOW_CHILDREN)
    if flow and (not key or len(str(value)) < _ONE_LINE_MAPPING):
        mapping.fa.set_flow_style()
    return mapping


def _list_styled(value: list[Any], key: str, flow: bool) -> Any:
    if key in ("shows", "sends") and len(value) == 1:
        return _styled(value[0])
    if key in ("reads", "background") and not flow:
        return [_styled(sends, flow=len(sends) > 1 and len(str(sends)) < _ONE_LINE_MAPPING) for sends in value]
    if key in ("before", "after") and not flow:
        checks = [_check_styled(check) for check in value]
        return checks[0] if len(checks) == 1 else checks
    sequence = CommentedSeq(_styled(child, flow=flow) for child in value)
    if flow:
        sequence.fa.set_flow_style()
    return sequence

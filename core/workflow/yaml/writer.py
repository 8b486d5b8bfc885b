"""Writes a workflow's data as YAML that is easy to read, and that all YAML readers read in the same way."""

import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from wellworn.core.workflow.shorthand import RECHECK

_FLOW_KEYS = {"browser", "secrets", "row_secrets", "outputs", "fields", "free", "has", "columns", "links", RECHECK}
_FLOW_KEYS |= {"query", "headers", "page_headers", "where", "one", "none", "one_more", "as_stored", "untouched"}
_FLOW_KEYS |= {"rename"}
_ONE_LINE = 100  # characters that still read well between braces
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
        yaml.dump({key: _login_styled(value) if key == "login" else _styled(value, key)}, stream)
    return stream.getvalue()


def _login_styled(login: dict[str, Any]) -> Any:
    """A login is much the same on every site, so it should take less room than the task."""
    styled = _styled(login)
    if "steps" in login:
        styled["steps"] = [_on_one_line(step) if len(step) > 1 else _styled(step) for step in login["steps"]]
    return styled


def _on_one_line(value: dict[str, Any] | list[Any]) -> Any:
    """Between braces or brackets, if it is short enough."""
    styled = _styled(value)
    if len(str(value)) < _ONE_LINE:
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
        if len(value) > 1 and len(str(value)) < _ONE_LINE:
            return _on_one_line(value)
        checks = [_on_one_line(check) for check in value]
        return checks[0] if len(checks) == 1 else checks
    if key in ("shows", "usual_complaints") and not flow:
        return _on_one_line(value)
    sequence = CommentedSeq(_styled(child, flow=flow) for child in value)
    if flow:
        sequence.fa.set_flow_style()
    return sequence

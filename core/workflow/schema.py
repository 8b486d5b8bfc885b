"""The JSON Schema of a workflow file, as an editor sees the file."""

from typing import Any

from wellworn.core.workflow import include, shorthand
from wellworn.core.workflow.model import ACTIONS, Workflow


def workflow_schema() -> dict[str, Any]:
    schema = _for_editors(Workflow.model_json_schema())
    step = schema["$defs"]["Step"]
    fields = [{"type": "array", "items": {"type": "string"}}, {"type": "string"}]
    step["properties"][shorthand.RECHECK] = {"description": shorthand.DESCRIPTION, "anyOf": fields}
    step["oneOf"] = [{"required": [action]} for action in ACTIONS]
    steps = [schema["properties"]["steps"], *(step["properties"][key] for key in shorthand.BLOCKS)]
    schema["$defs"]["Use"] = _for_editors(include.Use.model_json_schema())
    for listed in steps:
        listed["items"] = {"if": {"required": [include.USE]}, "then": {"$ref": "#/$defs/Use"}, "else": listed["items"]}
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "wellworn workflow", **schema}


def _for_editors(part: Any) -> Any:
    """Adapts the schema for editors: they read `with: 12` as a number, while wellworn reads text. Nothing is null."""
    if isinstance(part, list):
        return [_for_editors(child) for child in part if child != {"type": "null"}]
    if not isinstance(part, dict):
        return part
    is_noise = {"title": isinstance(part.get("title"), str), "default": part.get("default", "") is None}
    mended = {key: _for_editors(child) for key, child in part.items() if not is_noise.get(key)}
    if mended.get("type") == "string" and "enum" not in mended:
        mended["type"] = ["string", "number", "boolean"]
    if len(mended.get("anyOf", ())) == 1:
        mended |= mended.pop("anyOf")[0]
    return mended

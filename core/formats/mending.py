"""Changes a workflow's text and keeps the rest, comments included."""

import io
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap

from .result import Heal
from .target import parse_target
from .workflow import TARGET_ACTIONS


def with_heals(text: str, heals: list[Heal]) -> str:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 10_000
    yaml.indent(mapping=2, sequence=4, offset=2)
    document, stream = yaml.load(text), io.StringIO()
    _mend(document, {heal.was: heal.now for heal in heals})
    yaml.dump(document, stream)
    return stream.getvalue()


def _mend(part: Any, healed: dict[str, str]) -> None:
    if isinstance(part, list):
        for child in part:
            _mend(child, healed)
    if not isinstance(part, CommentedMap):
        return
    action = next((key for key in TARGET_ACTIONS if isinstance(part.get(key), str)), None)
    if action and (now := healed.get(" in ".join(part[key] for key in (action, "in") if key in part))):
        target = parse_target(now)
        part[action] = str(target.alone())
        if target.scope:
            part["in"] = str(target.scope)
        else:
            part.pop("in", None)
    for key, child in list(part.items()):
        if key == "fingerprints":
            for position, old in enumerate(list(child)):
                if old in healed:
                    child.insert(position, healed[old], child.pop(old))
        elif key == "recheck":
            part[key] = [healed.get(one, one) for one in child]
        elif key in ("value", "when", "to", "next", *(["in"] if "press" in part else [])) and str(child) in healed:
            part[key] = healed[child]
        elif key not in ("fields", "has", "parameters"):
            _mend(child, healed)

"""Workflows as YAML. Every scalar is read as the text that was typed, so `no` and `0123` stay what they are."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, SequenceNode
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from . import shorthand, template
from . import workflow as formats
from .errors import BadInput, suggestion
from .files import read_bytes
from .shorthand import RECHECK, Place
from .workflow import VERSION, Step, Workflow

LARGEST_FILE = 2_000_000
MOST_NODES = 200_000  # with aliases expanded
DEEPEST = 40
_MANY_LINES = 10_000  # the length of a span that ends on a later line

_FLOW_KEYS = {"secrets", "outputs", "fields", "has", "columns", RECHECK}
_ONE_LINE = 100  # characters of a check that still read well between braces
_FLOW_CHILDREN = {"parameters", "fingerprints"}
_UNTEMPLATED = {"task", "parameters", "fingerprints", "irreversible", "columns", "press", "name", "site"}
# What other YAML readers would take for something else than text.
_RETYPED = re.compile(r"(?i)y|n|yes|no|on|off|true|false|null|~|=|<<|[-+.\d][\w.:+-]*|[:?].*")


@dataclass(frozen=True)
class Span:
    line: int  # from 0, as is the column
    column: int
    length: int


@dataclass(frozen=True)
class WorkflowFile:
    """A workflow, with the text it came from and where each part stands in it."""

    workflow: Workflow
    path: str
    text: str
    spans: dict[Place, Span]

    def place_of(self, part: BaseModel) -> Place | None:
        return next((place for place, found in parts(self.workflow) if found is part), None)

    def line_of(self, part: BaseModel) -> int | None:
        place = self.place_of(part)
        return None if place is None else _nearest(self.spans, place).line + 1

    def point_at(self, place: Place) -> str:
        return _excerpt(self.path, self.text, _nearest(self.spans, place))

    def point_at_line(self, number: int) -> str:
        """The first value on the line: for a step, its target."""
        spans = [span for place, span in self.spans.items() if place and span.line + 1 == number]
        whole = [span for span in spans if span.length < _MANY_LINES] or spans or [self.spans[()]]
        return _excerpt(self.path, self.text, whole[0])


def load(path: str | Path) -> WorkflowFile:
    content = read_bytes(path, "workflow", LARGEST_FILE)
    try:
        text = content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path} is not Unicode text (see line {line}). Save it as UTF-8.") from None
    return loads(text, str(path))


def loads(text: str, path: str = "workflow") -> WorkflowFile:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    reader = _Reader(path, text)
    data = reader.read()
    if not isinstance(data, dict) or "wellworn" not in data:
        raise BadInput(f"{path} is not a workflow: it has no line `wellworn: {VERSION}`. `wellworn compile` makes one.")
    if re.fullmatch(r"\d{1,9}", str(data["wellworn"])) and int(data["wellworn"]) > VERSION:
        raise reader.error("This workflow is from a newer wellworn. Upgrade wellworn to run it.", ("wellworn",))
    reader.spell_out_rechecks(data)
    try:
        workflow = Workflow.model_validate(data)
    except ValidationError as error:
        raise reader.explain(error) from None
    for place, message in _unknown_names(workflow):
        raise reader.error(message, place)
    return WorkflowFile(workflow, path, text, reader.spans)


def dumps(workflow: Workflow) -> str:
    yaml = YAML()
    yaml.width = 10_000
    yaml.indent(mapping=2, sequence=4, offset=2)
    blocks, data = [], workflow.model_dump(exclude_defaults=True)
    shorthand.fold(data["steps"])
    for key, value in data.items():
        stream = io.StringIO()
        yaml.dump({key: _styled(value, key)}, stream)
        gap = key in ("login", "interruptions", "steps", "final", "reads", "background", "fingerprints")
        blocks.append("\n" * gap + stream.getvalue())
    return "".join(blocks)


def parts(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Every model, list, mapping and text of a workflow, with its place, in the order of the fields."""
    yield place, value
    if isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            if (child := getattr(value, name)) is not None:
                yield from parts(child, (*place, field.alias or name))
    elif isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from parts(child, (*place, key))


def templates(value: Any) -> Iterator[tuple[Place, str]]:
    """The texts that may hold slots."""
    for place, part in parts(value):
        keys = place[:-1] if place[-2:-1] in (("fields",), ("has",)) else place  # a site names its own fields
        if isinstance(part, str) and not _UNTEMPLATED.intersection(keys):
            yield place, part


def _unknown_names(workflow: Workflow) -> Iterator[tuple[Place, str]]:
    steps = [(place, part) for place, part in parts(workflow) if isinstance(part, Step)]
    read = [step.as_ for _, step in steps if step.as_]
    known = {*workflow.parameters, *workflow.secrets, *read}
    used = [(place, name) for place, text in templates(workflow) for name in template.names(text)]
    used += [((*place, "each"), step.each) for place, step in steps if step.each]
    for place, name in used:
        if name.partition(".")[0] not in known:
            yield place, f"{name} is not a parameter, a secret or a value read.{suggestion(name, known)}"
    for index, name in enumerate(workflow.outputs):
        if name not in read:
            yield ("outputs", index), f"No step reads {name}.{suggestion(name, read) or ' Add one with `as`.'}"


class _Reader:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.spans: dict[Place, Span] = {(): Span(0, 0, 1)}
        self.keys: dict[Place, Span] = {}

    def read(self) -> Any:
        yaml = YAML(typ="base", pure=True)
        yaml.max_depth = DEEPEST
        try:
            root = yaml.compose(self.text)
        except MarkedYAMLError as error:
            mark = error.problem_mark
            hint = "A value with ': ', ' #' or braces in it needs quotes, and indents are spaces."
            excerpt = _excerpt(self.path, self.text, Span(mark.line, mark.column, 1))
            raise BadInput(f"This is not valid YAML: {error.problem}. {hint}\n{excerpt}") from None
        except (YAMLError, RecursionError) as error:
            raise BadInput(f"{self.path} is not valid YAML: {str(error).splitlines()[0]}") from None
        return root and self._plain(root, ())

    def _plain(self, node: Node, place: Place) -> Any:
        if len(place) > DEEPEST or len(self.spans) > MOST_NODES:
            raise BadInput(f"{self.path} nests deeper than {DEEPEST} or has over {MOST_NODES:,} values. Split it up.")
        self.spans[place] = _span(node)
        if isinstance(node, SequenceNode):
            return [self._plain(child, (*place, index)) for index, child in enumerate(node.value)]
        if not isinstance(node, MappingNode):
            return node.value
        mapping = {}
        for key, child in node.value:
            name = str(key.value)
            self.keys[*place, name] = _span(key)
            if name in mapping:
                raise self.error(f"{name} is given twice. Remove one.", (*place, name), key=True)
            mapping[name] = self._plain(child, (*place, name))
        return mapping

    def spell_out_rechecks(self, data: dict[str, Any]) -> None:
        for place, step, entered in shorthand.with_entries(data.get("steps"), ("steps",)):
            if RECHECK not in step:
                continue
            step["before"] = before = _as_list(step.get("before", []))
            self.spans.setdefault((*place, "before"), self.spans[*place, RECHECK])
            for index, field in enumerate(_as_list(step.pop(RECHECK))):
                if not isinstance(field, str) or field not in entered:
                    hint = suggestion(str(field), entered) or " Name it as its step does, or check it under before."
                    raise self.error(f"No earlier step fills or selects {field}.{hint}", (*place, RECHECK, index))
                self.spans[*place, "before", len(before)] = _nearest(self.spans, (*place, RECHECK, index))
                before.append({"value": field, "equals": entered[field]})

    def error(self, message: str, place: Place, key: bool = False) -> BadInput:
        span = _nearest(self.spans | self.keys if key else self.spans, place)
        return BadInput(f"{message}\n{_excerpt(self.path, self.text, span)}")

    def explain(self, error: ValidationError) -> BadInput:
        # A misspelt key also causes a missing one, and of a union's errors the deepest says most.
        first = max(error.errors(), key=lambda e: (e["type"] == "extra_forbidden", len(e["loc"])))
        place, last = first["loc"], str(first["loc"][-1]) if first["loc"] else ""
        if first["type"] == "extra_forbidden":
            models = [m for m in vars(formats).values() if isinstance(m, type) and issubclass(m, BaseModel)]
            known = {f.alias or name for m in models for name, f in m.model_fields.items()} - {last}
            return self.error(f"{last} is not a key here.{suggestion(last, known)}", place, key=True)
        if first["type"] == "missing":
            return self.error(f"{last} is missing. Add it.", place)
        if first["type"] == "model_type":
            return self.error('Expected keys and values here, as in click: button "Save".', place)
        return self.error(
            first["msg"].removeprefix("Value error, ").rstrip(".?") + "."
            if first["type"] != "value_error"
            else first["msg"].removeprefix("Value error, "),
            place,
        )


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _span(node: Node) -> Span:
    start, end = node.start_mark, node.end_mark
    return Span(start.line, start.column, end.column - start.column if start.line == end.line else _MANY_LINES)


def _nearest(spans: dict[Place, Span], place: Place) -> Span:
    found: Place = ()
    for key in place:  # pydantic adds steps that the file does not have: a union's member, a list of one
        if (*found, key) in spans:
            found = (*found, key)
    return spans[found]


def _excerpt(path: str, text: str, span: Span) -> str:
    line = [*text.split("\n"), ""][span.line][:400]
    number = str(span.line + 1)
    carets = "^" * max(1, min(span.length, len(line) - span.column))
    margin = " " * len(number)
    return f"{margin}--> {path}:{number}:{span.column + 1}\n{number} | {line}\n{margin} | {' ' * span.column}{carets}"


def _check_styled(check: dict[str, Any]) -> Any:
    styled = _styled(check)
    if len(str(check)) < _ONE_LINE:
        styled.fa.set_flow_style()
    return styled


def _styled(value: Any, key: str = "", flow: bool = False) -> Any:
    flow = flow or key in _FLOW_KEYS
    if key in ("shows", "sends") and isinstance(value, list) and len(value) == 1:
        return _styled(value[0])
    if key in ("before", "after") and isinstance(value, list) and not flow:
        checks = [_check_styled(check) for check in value]
        return checks[0] if len(checks) == 1 else checks
    if isinstance(value, dict):
        if list(value) == ["request"] and not flow:
            return _styled(value["request"])
        mapping = CommentedMap(
            (_styled(name), _styled(child, "" if flow else name, flow or key in _FLOW_CHILDREN))
            for name, child in value.items()
        )
        if (flow and len(str(value)) < 110) or (key == "" and flow):
            mapping.fa.set_flow_style()
        return mapping
    if isinstance(value, list):
        sequence = CommentedSeq(_styled(child, flow=flow) for child in value)
        if flow:
            sequence.fa.set_flow_style()
        return sequence
    if isinstance(value, str) and (_RETYPED.fullmatch(value) or not value.isprintable()):
        return DoubleQuotedScalarString(value)
    return value

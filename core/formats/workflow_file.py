"""Workflows as YAML. Every scalar is read as the text that was typed, so `no` and `0123` stay what they are."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from . import pinning, shorthand, template, using
from .errors import BadInput, suggestion
from .files import read_bytes
from .shorthand import RECHECK, Place
from .workflow import VERSION, Step, Workflow

LARGEST_FILE = 2_000_000
MOST_NODES = 50_000  # with aliases expanded
DEEPEST, DEEPEST_USE = 40, 5
_MANY_LINES = 10_000  # the length of a span that ends on a later line
_LONGEST_EXCERPT = 400

_FLOW_KEYS = {"secrets", "outputs", "fields", "has", "columns", RECHECK}
_ONE_LINE = 100  # characters of a check that still read well between braces
_FLOW_CHILDREN = {"parameters", "fingerprints"}
_UNTEMPLATED = {"task", "parameters", "fingerprints", "irreversible", "columns", "press", "name", "site"}
_EXPECTED = {
    "model_type": 'Expected keys and values here, as in click: button "Save".',
    "dict_type": "Expected names and their values here, as in {name: value}.",
    "list_type": "Expected a list here: begin each item with '- ', or write [one, two].",
    "string_type": "Expected text here. A value that begins with [ or { needs quotes.",
    "bool_parsing": "Expected true or false.",
    "int_parsing": "Expected a whole number.",
    "string_pattern_mismatch": "A name is one word of letters, digits, dots and dashes, as in send-mail.",
    "too_short": "This list is empty. Add an item.",
}
# What YAML's complaint usually comes from, told by the text. The first that fits the line, or the one above, is given.
_SLIPS = {
    r"^(<{7}|={7}|>{7})": "Resolve the merge conflict.",
    r"(^ *|:)[^\S \n]": "Use plain spaces, not tabs or no-break spaces.",
    r"^```": "Remove the lines of backticks.",
    r"^---": "A file holds one workflow.",
    r"[\[{][^'\"\n]*\$\{": "Between braces or brackets, a value with ${…} needs single quotes.",
    r"^[ -]*\w+: [^'\[{\n].*: ": "A value with ': ' in it needs single quotes.",
    r"": "Check the indents and the quotes, here and on the line above.",
}
# What other YAML readers would take for something else than text.
_RETYPED = re.compile(r"(?i)y|n|yes|no|on|off|true|false|null|~|=|<<|[-+.\d][\w.:+-]*|[:?].*")


@dataclass(frozen=True)
class Span:
    line: int  # from 0, as is the column
    column: int
    length: int
    start: int = 0  # offsets in the text
    end: int = 0


@dataclass(frozen=True)
class WorkflowFile:
    """A workflow, with the text it came from and where each part stands in it."""

    workflow: Workflow
    path: str
    text: str
    spans: dict[Place, Span]  # of values
    keys: dict[Place, Span] = field(default_factory=dict)

    def place_of(self, part: BaseModel) -> Place | None:
        return next((place for place, found in parts(self.workflow) if found is part), None)

    def line_of(self, part: BaseModel) -> int | None:
        place = self.place_of(part)
        return None if place is None else self.position(place)[0]

    def position(self, place: Place) -> tuple[int, int]:
        """The line and the column, from 1."""
        span = _nearest(self.spans, place)
        return span.line + 1, span.column + 1

    def point_at(self, place: Place, *, key: bool = False) -> str:
        return _excerpt(self.path, self.text, _nearest(self.spans | self.keys if key else self.spans, place))

    def point_at_line(self, line: int, column: int | None = None) -> str:
        """The first value that begins there, or later on the line: for a step, its target."""
        spans = [s for place, s in self.spans.items() if place and s.line + 1 == line and s.column + 1 >= (column or 1)]
        whole = [span for span in spans if span.length < _MANY_LINES] or spans or [self.spans[()]]
        return _excerpt(self.path, self.text, whole[0])


def load(path: str | Path, named: Callable[[str], str] | None = None) -> WorkflowFile:
    """`named` gives the text of a library's workflow, for a `use` that names no file."""
    return _loaded(_read(path), str(path), _Sources(Path(path).parent, named))


def loads(text: str, path: str = "workflow") -> WorkflowFile:
    """Reads no file, so the text must carry all that it uses, as that of a loaded file does."""
    return _loaded(text, path, _Sources(None))


def _read(path: str | Path) -> str:
    content = read_bytes(path, "workflow", LARGEST_FILE)
    try:
        return content.decode("utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise BadInput(f"{path} is not Unicode text (see line {line}). Save it as UTF-8.") from None


@dataclass(frozen=True)
class _Sources:
    """Where the workflows that a file uses come from."""

    folder: Path | None
    named: Callable[[str], str] | None = None
    depth: int = 0

    def load(self, name: str, pinned: str | None) -> WorkflowFile:
        if self.depth == DEEPEST_USE:
            raise BadInput(f"Workflows use each other in a circle, or over {DEEPEST_USE} deep.")
        if pinned is None and self.folder is None:
            raise BadInput(f"Only a workflow in a file can use {name}. Save this one, and give its path.")
        if pinned is None and self.folder:
            if self.named is None or re.search(r"[/\\]|\.ya?ml$", name):
                path = self.folder / name
                return _loaded(_read(path), str(path), _Sources(path.parent, self.named, self.depth + 1))
            pinned = self.named(name)
        return _loaded(pinned or "", name, _Sources(None, None, self.depth + 1))


def _loaded(text: str, path: str, sources: _Sources) -> WorkflowFile:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    reader = _Reader(path, pinning.split(text)[0])
    data = reader.read()
    if not isinstance(data, dict) or "wellworn" not in data:
        raise BadInput(f"{path} is not a workflow: it has no line `wellworn: {VERSION}`. `wellworn compile` makes one.")
    if re.fullmatch(r"\d{1,9}", str(data["wellworn"])) and int(data["wellworn"]) > VERSION:
        raise reader.error("This workflow is from a newer wellworn. Upgrade wellworn to run it.", ("wellworn",))
    strays = list(reader.spell_out_rechecks(data))  # told last: a fault in the step that fills explains them
    text = _expand_uses(reader, data, text, sources)
    workflow = reader.validated(data)
    for place, message in [*strays, *_unknown_names(workflow)]:
        raise reader.error(message, place)
    return WorkflowFile(workflow, path, text, reader.spans, reader.keys)


def _expand_uses(reader: "_Reader", data: dict[str, Any], text: str, sources: _Sources) -> str:
    """Changes the data, and returns the text with every used workflow pinned to it."""
    uses, files, pinned = {}, dict[str, WorkflowFile](), pinning.split(text)[1]
    for place, step in using.uses_in(data.get("steps")):
        try:
            use = using.Use.model_validate(step)
            if use.use not in files:
                files[use.use] = sources.load(use.use, pinned.get(use.use))
                text = text if use.use in pinned else pinning.pin(text, use.use, files[use.use].text)
        except ValidationError as error:
            message = "`use` takes a path or a name, and only `with: {name: value}` and `as` beside it."
            raise reader.error(message, (*place, *error.errors()[0]["loc"])) from None
        except BadInput as error:
            raise reader.error(str(error), (*place, using.USE)) from None
        if len(text) > LARGEST_FILE:
            raise reader.error(f"With all that it uses, this is over {LARGEST_FILE:,} characters.", place)
        uses[place] = use, files[use.use].workflow
        step.clear()
        step["open"] = "/"
    if uses:
        # `final` may prove a write that is yet to be taken in.
        workflow = reader.validated(data | {"final": []})
        expansion = using.Expansion(workflow, uses, lambda why, place: reader.error(why, (*place, using.USE)))
        expansion.expand()
        whole, own = workflow.model_dump(exclude_defaults=True), data.get("final", [])
        data |= whole | {"final": [*own, *whole.get("final", [])] if isinstance(own, list) else own}
        reader.move_steps(expansion.origins)
    return text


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
        for name, info in type(value).model_fields.items():
            if (child := getattr(value, name)) is not None:
                yield from parts(child, (*place, info.alias or name))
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
        if self.text.count("\n") + self.text.count(",") > MOST_NODES:  # parsing so much would take long
            raise self._too_big()
        yaml = YAML(typ="base", pure=True)
        yaml.max_depth = DEEPEST
        try:
            root = yaml.compose(self.text)
        except MaxDepthExceededError:
            raise self._too_big() from None
        except MarkedYAMLError as error:
            raise self._malformed(error) from None
        except (YAMLError, RecursionError) as error:
            raise BadInput(f"{self.path} is not valid YAML: {str(error).splitlines()[0]}") from None
        return root and self._plain(root, ())

    def _malformed(self, error: MarkedYAMLError) -> BadInput:
        mark = error.problem_mark or error.context_mark
        lines = self.text.split("\n")
        nearby = [(number, line) for number, line in enumerate(lines) if mark.line - 1 <= number <= mark.line][::-1]
        slips = ((n, hint) for sign, hint in _SLIPS.items() for n, line in nearby if re.search(sign, line))
        number, hint = next(slips)
        excerpt = _excerpt(self.path, self.text, Span(number, mark.column if number == mark.line else 0, 1))
        problem = (error.problem or error.context).removeprefix("but ")
        return BadInput(f"This is not valid YAML ({problem}). {hint}\n{excerpt}")

    def _plain(self, node: Node, place: Place) -> Any:
        if len(place) > DEEPEST or len(self.spans) > MOST_NODES:
            raise self._too_big()
        self.spans[place] = _span(node)
        self._refuse_lost_text(node, place)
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

    def _too_big(self) -> BadInput:
        return BadInput(f"{self.path} nests deeper than {DEEPEST} or has over {MOST_NODES:,} values. Split it up.")

    def _refuse_lost_text(self, node: Node, place: Place) -> None:
        """YAML drops a part of `Order #3`, `!urgent now` and `&co Ltd` without a word."""
        start, end = node.start_mark.index, node.end_mark.index
        if self.text.startswith("!", start):
            raise self.error("YAML takes a leading ! for a tag, and drops it. Put the value in quotes.", place)
        if isinstance(node, ScalarNode) and not node.style:
            if place and not node.value:
                message = 'This has no value. Write "" for an empty text, and put one that begins with # in quotes.'
                raise self.error(message, place, key=True)
            if node.anchor and f"*{node.anchor}" not in self.text:
                raise self.error("YAML takes a leading & for an anchor, and drops it. Put the value in quotes.", place)
            if re.match(r" #[^\s#]", self.text[end : end + 3]) and not node.value.endswith('"'):
                message = "YAML cuts this value at the #. Put it in single quotes, or begin the comment with '# '."
                raise self.error(message, place)

    def validated(self, data: dict[str, Any]) -> Workflow:
        try:
            return Workflow.model_validate(data)
        except ValidationError as error:
            raise self.explain(error) from None

    def move_steps(self, origins: dict[Place, Place]) -> None:
        """Keeps the positions right once steps have been taken in. Those point at their `use`."""
        moved = {was: now for now, was in origins.items()}
        used = {now: span for now, was in origins.items() if (span := self.spans.get((*was, using.USE)))}
        for spans in (self.spans, self.keys):
            old = dict(spans)
            spans.clear()
            for place, span in old.items():
                step = next((place[:end] for end in range(len(place), 0, -1) if place[:end] in moved), ())
                if (now := moved.get(step, ())) not in used:
                    spans[*now, *place[len(step) :]] = span
        self.spans |= used

    def spell_out_rechecks(self, data: dict[str, Any]) -> Iterator[tuple[Place, str]]:
        """Yields those that name no field."""
        for place, step, entered in shorthand.with_entries(data.get("steps"), ("steps",)):
            if RECHECK not in step:
                continue
            step["before"] = before = _as_list(step.get("before", []))
            self.spans.setdefault((*place, "before"), self.spans[*place, RECHECK])
            for index, target in enumerate(_as_list(step.pop(RECHECK))):
                if not isinstance(target, str) or target not in entered:
                    hint = suggestion(str(target), entered) or " Name it as its step does, or check it under before."
                    yield (*place, RECHECK, index), f"No earlier step fills or selects {target}.{hint}"
                    continue
                self.spans[*place, "before", len(before)] = _nearest(self.spans, (*place, RECHECK, index))
                before.append({"value": target, "equals": entered[target]})

    def error(self, message: str, place: Place, key: bool = False) -> BadInput:
        span = _nearest(self.spans | self.keys if key else self.spans, place)
        return BadInput(f"{message}\n{_excerpt(self.path, self.text, span)}")

    def explain(self, error: ValidationError) -> BadInput:
        first = max(error.errors(), key=_telling)
        place, last = first["loc"], str(first["loc"][-1]) if first["loc"] else ""
        if first["type"] == "extra_forbidden":
            known = _keys_at(place[:-1])
            hint = suggestion(last, known) or " Check its indent; `wellworn schema` lists the keys."
            return self.error(f"{last} is not a key here.{hint}", place, key=True)
        if first["type"] == "literal_error":
            words = re.findall(r"'([^']*)'", first["msg"])
            hint = suggestion(str(first["input"]), words)
            return self.error(f"Expected {', '.join(words[:-1])} or {words[-1]}.{hint}", place)
        if first["type"] in _EXPECTED:
            return self.error(_EXPECTED[first["type"]], place)
        if first["type"] == "missing":
            return self.error(f"{last} is missing. Add it.", place)
        return self.error(
            first["msg"].removeprefix("Value error, ").rstrip(".?") + "."
            if first["type"] != "value_error"
            else first["msg"].removeprefix("Value error, "),
            place,
        )


def _telling(error: ErrorDetails) -> tuple[bool, int, bool, int]:
    """A misspelt key also causes a missing one, and a faulty step a faulty recheck. Of the rest, the deepest."""
    place = error["loc"]
    step = place[1] if place[:1] == ("steps",) and place[1:] else 0
    is_word = error["type"] == "literal_error" and isinstance(error["input"], str)
    return error["type"] == "extra_forbidden", -int(step), is_word, len(place)


def _keys_at(place: Place) -> list[str]:
    """The keys of the model that stands at a place."""
    model: type[BaseModel] = Workflow
    for key in place:
        fields = {info.alias or name: info for name, info in model.model_fields.items()}
        if key in fields:
            model = next(_models_in(fields[str(key)].annotation), model)
    return [info.alias or name for name, info in model.model_fields.items()] + [RECHECK] * (model is Step)


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from _models_in(part)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _span(node: Node) -> Span:
    start, end = node.start_mark, node.end_mark
    length = end.column - start.column if start.line == end.line else _MANY_LINES
    return Span(start.line, start.column, length, start.index, end.index)


def _nearest(spans: dict[Place, Span], place: Place) -> Span:
    found: Place = ()
    for key in place:  # pydantic adds steps that the file does not have: a union's member, a list of one
        if (*found, key) in spans:
            found = (*found, key)
    return spans[found]


def _excerpt(path: str, text: str, span: Span) -> str:
    from rich.cells import cell_len  # a run that holds never comes here

    line = [*text.split("\n"), ""][span.line].replace("\t", " ")
    cut = span.column - _LONGEST_EXCERPT // 2 if span.column > _LONGEST_EXCERPT - 20 else 0
    line, column = line[cut : cut + _LONGEST_EXCERPT], span.column - cut
    number = str(span.line + 1)
    carets = " " * cell_len(line[:column]) + "^" * max(1, cell_len(line[column : column + span.length]))
    margin = " " * len(number)
    return f"{margin}--> {path}:{number}:{span.column + 1}\n{number} | {line}\n{margin} | {carets}"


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

"""Reads YAML, with the position of each part. Every scalar is read as text, even `no` and `0123`."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from wellworn.core.errors import BadInput, suggestion
from wellworn.core.workflow import include, shorthand
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.shorthand import RECHECK, Place
from wellworn.core.workflow.yaml.errors import complaint
from wellworn.core.workflow.yaml.spans import MANY_LINES, Span, excerpt, nearest

MOST_NODES = 50_000  # with aliases expanded
DEEPEST = 40

# Hints for the usual causes of a YAML error. The first pattern that matches the line, or the line above, is used.
_SLIPS = {
    r"^(<{7}|={7}|>{7})": "Resolve the merge conflict.",
    r"(^ *|:)[^\S \n]": "Use plain spaces, not tabs or no-break spaces.",
    r"^```": "Remove the lines of backticks.",
    r"^---": "A file holds one workflow.",
    r"[\[{][^'\"\n]*\$\{": "Between braces or brackets, a value with ${…} needs single quotes.",
    r"^[ -]*\w+: [^'\[{\n].*: ": "A value with ': ' in it needs single quotes.",
    r"": "Check the indents and the quotes, here and on the line above.",
}


class Reader:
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
        shown = excerpt(self.path, self.text, Span(number, mark.column if number == mark.line else 0, 1))
        problem = (error.problem or error.context).removeprefix("but ")
        return BadInput(f"This is not valid YAML ({problem}). {hint}\n{shown}")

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
        """Refuses values such as `Order #3`, `!urgent now` and `&co Ltd`, of which YAML silently drops a part."""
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
            raise self.error(*complaint(error)) from None

    def move_steps(self, origins: dict[Place, Place]) -> None:
        """Updates the positions after `use` steps were expanded. An included step points at its `use`."""
        moved = {was: now for now, was in origins.items()}
        used = {now: span for now, was in origins.items() if (span := self.spans.get((*was, include.USE)))}
        for spans in (self.spans, self.keys):
            old = dict(spans)
            spans.clear()
            for place, span in old.items():
                step = next((place[:end] for end in range(len(place), 0, -1) if place[:end] in moved), ())
                if (now := moved.get(step, ())) not in used:
                    spans[*now, *place[len(step) :]] = span
        self.spans |= used

    def spell_out_rechecks(self, data: dict[str, Any]) -> Iterator[tuple[Place, str]]:
        """Expands each `recheck` into `before` checks. Yields an error for each entry that names no field."""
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
                self.spans[*place, "before", len(before)] = nearest(self.spans, (*place, RECHECK, index))
                before.append({"value": target, "equals": entered[target]})

    def error(self, message: str, place: Place, key: bool = False) -> BadInput:
        span = nearest(self.spans | self.keys if key else self.spans, place)
        return BadInput(f"{message}\n{excerpt(self.path, self.text, span)}")


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _span(node: Node) -> Span:
    start, end = node.start_mark, node.end_mark
    length = end.column - start.column if start.line == end.line else MANY_LINES
    return Span(start.line, start.column, length, start.index, end.index)

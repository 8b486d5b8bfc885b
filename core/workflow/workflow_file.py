"""Loads a workflow's file, with all that it uses, and writes one."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from wellworn.core.errors import BadInput
from wellworn.core.files import read_text
from wellworn.core.workflow import include, migration, pinning, shorthand
from wellworn.core.workflow.model import VERSION, Workflow
from wellworn.core.workflow.shorthand import Place
from wellworn.core.workflow.step_keys import idle_keys
from wellworn.core.workflow.walk import parts, row_secrets_of_logins, unknown_names
from wellworn.core.workflow.yaml.reader import Reader
from wellworn.core.workflow.yaml.spans import MANY_LINES, Span, excerpt, nearest
from wellworn.core.workflow.yaml.writer import to_yaml

LARGEST_FILE = 2_000_000
DEEPEST_USE = 5


@dataclass(frozen=True)
class WorkflowFile:
    """A workflow, with the text it came from and where each part is in that text."""

    workflow: Workflow
    path: str
    text: str
    spans: dict[Place, Span]  # of values
    keys: dict[Place, Span] = field(default_factory=dict)

    def place_of(self, part: BaseModel) -> Place | None:
        place, found = self._places.get(id(part), (None, None))
        return place if found is part else None

    @cached_property
    def _places(self) -> dict[int, tuple[Place, BaseModel]]:
        """Each part's place, by `id`. The part is stored too, so that its `id` cannot be reused."""
        models = [(place, part) for place, part in parts(self.workflow) if isinstance(part, BaseModel)]
        return {id(part): (place, part) for place, part in reversed(models)}

    def line_of(self, part: BaseModel) -> int | None:
        place = self.place_of(part)
        return None if place is None else self.position(place)[0]

    def position(self, place: Place) -> tuple[int, int]:
        """The line and the column, from 1."""
        span = nearest(self.spans, place)
        return span.line + 1, span.column + 1

    def point_at(self, place: Place, *, key: bool = False) -> str:
        return excerpt(self.path, self.text, nearest(self.spans | self.keys if key else self.spans, place))

    def point_at_line(self, line: int, column: int | None = None) -> str:
        """An excerpt of the first value at that position or later on the line. For a step, that is its target."""
        spans = [s for place, s in self.spans.items() if place and s.line + 1 == line and s.column + 1 >= (column or 1)]
        whole = [span for span in spans if span.length < MANY_LINES] or spans or [self.spans[()]]
        return excerpt(self.path, self.text, whole[0])


def load(path: str | Path, named: Callable[[str], str] | None = None) -> WorkflowFile:
    """Loads a workflow file. `named` returns the text of a library workflow, for a `use` that names no file."""
    return _loaded(_read(path), str(path), _Sources(Path(path).parent, named))


def loads(text: str, path: str = "workflow") -> WorkflowFile:
    """Loads a text, and reads no file. So all that it uses must be pinned in it, as in the text of a loaded file."""
    return _loaded(text, path, _Sources(None))


def dumps(workflow: Workflow) -> str:
    data = migration.as_written(workflow).model_dump(exclude_defaults=True)
    shorthand.fold(data["steps"])
    data["secrets"] = workflow.shared_secrets  # a row's secret is listed once
    if not data["secrets"]:
        del data["secrets"]
    for parameter in data.get("parameters", {}).values():
        if parameter.get("optional"):
            parameter.pop("default", None)
    return to_yaml(data)


def _read(path: str | Path) -> str:
    return read_text(path, "workflow", LARGEST_FILE)


@dataclass(frozen=True)
class _Sources:
    """Where the workflows that a file uses come from."""

    folder: Path | None
    named: Callable[[str], str] | None = None
    depth: int = 0
    is_in_format_3: bool = False  # this file, or one that uses it, has that format or a later one

    def load(self, name: str, pinned: str | None) -> WorkflowFile:
        if self.depth == DEEPEST_USE:
            raise BadInput(f"Workflows use each other in a circle, or over {DEEPEST_USE} deep.")
        if pinned is None and self.folder is None:
            raise BadInput(f"Only a workflow in a file can use {name}. Save this one, and give its path.")
        if pinned is None and self.folder:
            if self.named is None or re.search(r"[/\\]|\.ya?ml$", name):
                path = self.folder / name
                return _loaded(_read(path), str(path), replace(self, folder=path.parent, depth=self.depth + 1))
            pinned = self.named(name)
        return _loaded(pinned or "", name, replace(self, folder=None, named=None, depth=self.depth + 1))


def _loaded(text: str, path: str, sources: _Sources) -> WorkflowFile:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    reader = Reader(path, pinning.split(text)[0])
    data = reader.read()
    if not isinstance(data, dict) or "wellworn" not in data:
        raise BadInput(f"{path} is not a workflow: it has no line `wellworn: {VERSION}`. `wellworn compile` makes one.")
    number = int(data["wellworn"]) if re.fullmatch(r"\d{1,9}", str(data["wellworn"])) else VERSION  # refused below
    if number > VERSION:
        raise reader.error("This workflow is from a newer wellworn. Upgrade wellworn to run it.", ("wellworn",))
    strays = list(reader.spell_out_rechecks(data))  # reported last: an error in the fill step explains them
    may_have_idle_keys = number == 1  # `lint` warns of them
    if number >= migration.FIRST_TO_HEED_COMPLAINTS:
        sources = replace(sources, is_in_format_3=True)
    text = _expand_uses(reader, data, text, sources)
    workflow = _migrated(reader, data, sources)
    for place, message in () if may_have_idle_keys else idle_keys(workflow):
        if place in reader.keys:  # and not in a workflow that it uses
            raise reader.error(message, place, key=True)
    for place, message in [*strays, *unknown_names(workflow), *row_secrets_of_logins(workflow)]:
        raise reader.error(message, place)
    if not sources.depth:
        migration.loosen_guard(workflow)
    return WorkflowFile(workflow, path, text, reader.spans, reader.keys)


def _migrated(reader: Reader, data: dict[str, Any], sources: _Sources) -> Workflow:
    workflow = reader.validated(data)
    try:
        migration.migrate(workflow, is_used_by_format_3=sources.is_in_format_3)
    except BadInput as error:
        raise reader.error(str(error), ("wellworn",)) from None
    return workflow


def _expand_uses(reader: Reader, data: dict[str, Any], text: str, sources: _Sources) -> str:
    """Changes the data, and returns the text with every used workflow pinned to it."""
    uses, files, pinned = {}, dict[str, WorkflowFile](), pinning.split(text)[1]
    for place, step in include.uses_in(data.get("steps")):
        try:
            use = include.Use.model_validate(step)
            if use.use not in files:
                files[use.use] = sources.load(use.use, pinned.get(use.use))
                text = text if use.use in pinned else pinning.pin(text, use.use, files[use.use].text)
        except ValidationError as error:
            message = "`use` takes a path or a name, and only `with: {name: value}` and `as` beside it."
            raise reader.error(message, (*place, *error.errors()[0]["loc"])) from None
        except BadInput as error:
            raise reader.error(str(error), (*place, include.USE)) from None
        if len(text) > LARGEST_FILE:
            raise reader.error(f"With all that it uses, this is over {LARGEST_FILE:,} characters.", place)
        uses[place] = use, files[use.use].workflow
        step.clear()
        step["open"] = "/"
    if uses:
        # `final` may prove a write that has not been included yet.
        workflow = _migrated(reader, data | {"final": []}, sources)
        workflow.wellworn = migration.format_of_whole(workflow, [file.workflow for file in files.values()])
        expansion = include.Expansion(workflow, uses, lambda why, place: reader.error(why, (*place, include.USE)))
        expansion.expand()
        whole, own = workflow.model_dump(exclude_defaults=True), data.get("final", [])
        data |= whole | {"final": [*own, *whole.get("final", [])] if isinstance(own, list) else own}
        reader.move_steps(expansion.origins)
    return text

"""A class for each kind of step.

`Step` is a step as the file has it, with a key for every action. Code that must handle every kind matches on
`kind_of_step(step)` and ends in `assert_never`, so that mypy points at each such place when a kind is added.
"""

from dataclasses import dataclass, field
from typing import Literal

from wellworn.core.workflow.booleans import truth
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.target import Target, parse_pager, parse_target
from wellworn.core.workflow.template import Values, names, render
from wellworn.core.workflow.texts import is_a_value

Texts = str | list[str]  # templates
USUAL_WAIT_S = 600  # for `until`


@dataclass(frozen=True)
class OpenPage:
    address: str


@dataclass(frozen=True)
class Click:
    target: Target
    how: Literal["double", "right"] | None = None


@dataclass(frozen=True)
class Hover:
    target: Target


@dataclass(frozen=True)
class Fill:
    target: Target
    text: str
    old_as: str | None = None  # the name for what the field held before


@dataclass(frozen=True)
class Select:
    target: Target
    options: Texts


@dataclass(frozen=True)
class SetChecked:
    target: Target
    state: Literal["checked", "unchecked"]
    unless_false: str | None = None  # a template. Where that is false, the box is cleared instead.

    def state_for(self, values: Values) -> str:
        if self.unless_false is None:
            return self.state
        return "checked" if truth(self.unless_false, render(self.unless_false, values)) else "unchecked"


@dataclass(frozen=True)
class Upload:
    target: Target
    files: Texts


@dataclass(frozen=True)
class Download:
    target: Target
    how: Literal["double", "right"] | None = None
    file_type: str | None = None


@dataclass(frozen=True)
class Drag:
    target: Target
    to: Target


@dataclass(frozen=True)
class ReadText:
    target: Target
    name: str


@dataclass(frozen=True)
class ReadTable:
    rows: Target
    name: str
    columns: list[str]
    next_page: Target | None
    total: Target | None
    fields: dict[str, Target] = field(default_factory=dict)  # in place of columns, where the list is no table
    links: dict[str, Target] = field(default_factory=dict)
    where: dict[str, str] = field(default_factory=dict)
    is_first_page_enough: bool = False
    empty: Target | None = None
    rename: dict[str, str] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return [*self.columns, *self.fields, *self.links]


@dataclass(frozen=True)
class WaitUntil:
    target: Target
    by: Target | None  # None loads the page again
    seconds: int


@dataclass(frozen=True)
class PressKey:
    key: str
    target: Target | None  # None presses it wherever the focus is


@dataclass(frozen=True)
class SwitchTab:
    number: int


@dataclass(frozen=True)
class ForEach:
    items: str  # the name of a list
    name: str
    steps: list[Step]
    once_per: str | None = None


@dataclass(frozen=True)
class IfPresent:
    target: Target
    next_page: Target | None
    is_first_page_enough: bool = False


@dataclass(frozen=True)
class IfValue:
    name: str


@dataclass(frozen=True)
class CallFunction:
    function: str
    name: str | None  # for its answer


@dataclass(frozen=True)
class Let:
    name: str
    value: Texts


PageAction = (
    OpenPage
    | Click
    | Hover
    | Fill
    | Select
    | SetChecked
    | Upload
    | Download
    | Drag
    | ReadText
    | ReadTable
    | WaitUntil
    | PressKey
    | SwitchTab
)
StepKind = PageAction | ForEach | IfPresent | IfValue | CallFunction | Let


def kind_of_step(step: Step) -> StepKind:
    """The step as its own class. The model has already checked that each action has the keys that it needs."""
    name = step.as_ or ""
    match step.action:
        case "open":
            return OpenPage(step.open or "")
        case "press":
            return PressKey(step.press or "", step.target)
        case "tab":
            return SwitchTab(step.tab or 1)
        case "each":
            return ForEach(step.each or "", name, step.steps, step.once_per)
        case "if" if is_a_value(step.if_ or ""):
            return IfValue(names(step.if_ or "")[0])
        case "if":
            record = parse_target(step.if_ or "")
            return IfPresent(record, parse_pager(step.next, record), step.pages == "first")
        case "call":
            return CallFunction(step.call or "", step.as_)
        case "let":
            return Let(name, "" if step.let is None else step.let)
    assert step.target
    return _aimed_at(step.target, step)


def _aimed_at(target: Target, step: Step) -> StepKind:
    given = "" if step.with_ is None else step.with_
    how = step.how if step.how == "double" or step.how == "right" else None
    match step.action:
        case "click":
            return Click(target, how)
        case "hover":
            return Hover(target)
        case "fill":
            return Fill(target, str(given), step.as_)
        case "select":
            return Select(target, given)
        case "check":
            return SetChecked(target, "checked", None if step.with_ is None else str(given))
        case "uncheck":
            return SetChecked(target, "unchecked")
        case "upload":
            return Upload(target, given)
        case "download":
            return Download(target, how, step.file_type)
        case "drag":
            return Drag(target, parse_target(step.to or ""))
        case "read" if step.reads_a_list:
            return _table(target, step)
        case "until":
            return WaitUntil(target, _if_given(step.by), step.within or USUAL_WAIT_S)
        case "read":
            return ReadText(target, step.as_ or "")
    raise NotImplementedError(f"The action {step.action} has no class.")


def _table(rows: Target, step: Step) -> ReadTable:
    fields, links = ({name: parse_target(one[name]) for name in one} for one in (step.fields, step.links))
    pager, total, empty = parse_pager(step.next, rows), _if_given(step.total), _if_given(step.empty)
    return ReadTable(
        rows,
        step.as_ or "",
        step.columns,
        pager,
        total,
        fields,
        links,
        step.where,
        bool(step.pages),
        empty,
        step.rename,
    )


def _if_given(text: str | None) -> Target | None:
    return parse_target(text) if text else None

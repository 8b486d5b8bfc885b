"""Steps and checks. Each may hold the other."""

from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from wellworn.core.errors import BadInput
from wellworn.core.workflow.model.part import Part, as_list, key
from wellworn.core.workflow.model.requests import COUNTS, Backend, Count, Lookup, Requests
from wellworn.core.workflow.target import Target, parse_target
from wellworn.core.workflow.texts import (
    Condition,
    Name,
    PagerText,
    RequestLine,
    TargetText,
    Template,
    is_a_value,
)

TARGET_ACTIONS = ("click", "hover", "fill", "select", "check", "uncheck", "upload", "download", "drag", "read", "until")
ACTIONS = ("open", *TARGET_ACTIONS, "press", "tab", "each", "if", "call", "let")
HERE = "here"
LONGEST_DELAY_S = 40  # between a click and its write, as behind an offer to undo
Side = Literal["then", "else"]
Example = dict[Name, str | list[str]]
FileType = Annotated[str, Field(pattern=r"^\w{1,10}$")]


class Check(Part):
    """Something that must hold: on the live page, or with load, created or backend, in what the site stores."""

    load: Template | None = key("Check a fresh load of this address. `here` is the page that the write is made on.")
    created: Template | None = key("Check a fresh load of the address, of this form, that the write's reply names.")
    listed: "Check | None" = key("With created: a list that links to the new record, for when the reply is lost.")
    steps: list["Step"] = key("Steps on the fresh page that lead to the record.", default_factory=list)
    fetches: RequestLine | None = key(
        "The request that brings the fresh page's list. Nothing is counted before it has been answered."
    )
    backend: Backend | str | None = key("A request for the site's data, or the name of a registered function.")
    url: Template | None = key("The page is at this address.")
    shows: Annotated[
        list[TargetText], BeforeValidator(as_list, json_schema_input_type=list[str] | str)  # one, or a list
    ] = key("Each of these targets is on the page.", default_factory=list)
    value: TargetText | None = key("The field or text that `equals` speaks of.")
    equals: Template | None = key("Its value. A checkbox is `checked` or `unchecked`.")
    one: TargetText | None = key("Exactly one element matches.")
    none: TargetText | None = key("The page has loaded, and nothing matches.")
    one_more: TargetText | None = key("Exactly one more element matches than before the write.")
    more: TargetText | None = key("More elements match than before the write.")
    has: dict[str, Template] = key("What the matching row shows, by column.", default_factory=dict)
    next: PagerText | None = key("Leads to the list's next page, or is `any`; all pages are counted.")

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        said = self._given(("url", "shows", "value", *COUNTS))
        if self.backend and (said or self.load or self.created):
            raise BadInput("backend takes no other keys beside it. Put the other keys in a check of their own.")
        if not (said or self.backend):
            raise BadInput("This check checks nothing. Add shows, value, url, one, none, one_more or backend.")
        if (self.value is None) != (self.equals is None):
            raise BadInput("value and equals go together.")
        return self

    @model_validator(mode="after")
    def _counts_one_thing(self) -> Self:
        if len(self._given(COUNTS)) > 1 or (self.load and self.created):
            raise BadInput("A check takes one page and one count. Split it in two.")
        if (self.has or self.next) and not self.count:
            raise BadInput("has and next go with one, none, one_more or more.")
        if self.count in ("one_more", "more") and not self.load:
            raise BadInput(f"{self.count} compares two fresh pages, so it needs load.")
        return self

    @model_validator(mode="after")
    def _has_a_page_for_its_keys(self) -> Self:
        if (self.steps or self.next or self.fetches) and not (self.load or self.created):
            raise BadInput("steps, fetches and next need load or created.")
        if self.listed and not (self.created and self.listed.one_more):
            raise BadInput("listed goes with created, and needs load and one_more.")
        if any(step.irreversible for step in walk(self.steps)):
            raise BadInput("The steps of a check may not write.")
        return self

    @property
    def count(self) -> Count | None:
        return next((count for count in COUNTS if getattr(self, count) is not None), None)

    @property
    def is_proof(self) -> bool:
        return bool(self.load or self.created or self.backend)


Checks = Annotated[list[Check], BeforeValidator(as_list, json_schema_input_type=list[Check] | Check)]  # one, or a list


class Dialog(Part):
    """A native dialog that the step is expected to raise. Any other question is declined."""

    says: Template = Field(description="The dialog's text.")
    answer: Template | None = key("What to type into a prompt.")
    accept: bool = key("False presses Cancel.", default=True)


class Step(Part):
    """One action, with its checks."""

    open: Template | None = key("Go to this address.")
    click: TargetText | None = key("Click the target.")
    hover: TargetText | None = key("Rest the mouse on the target.")
    fill: TargetText | None = key("Replace the field's text, and check that the field keeps it.")
    select: TargetText | None = key("Choose options of a native list by their labels.")
    check: TargetText | None = key(
        "Tick a checkbox or radio button. With `with`, tick it if that is true, or clear it."
    )
    uncheck: TargetText | None = key("Clear a checkbox.")
    upload: TargetText | None = key("Give a file to this field, or to the chooser that this button opens.")
    download: TargetText | None = key("Click the target and save the file that follows.")
    drag: TargetText | None = key("Drag the target onto `to`.")
    read: TargetText | None = key("Keep the target's text, or every record with `columns` or `fields`, under `as`.")
    until: TargetText | None = key("Load the page again, or click `by`, until the target is there.")
    press: str | None = key("Press a key, such as Enter or Control+s, in the target that `in` names.")
    tab: int | None = key("Switch to this tab, counted from 1 in the order of opening.", ge=1)
    each: Name | None = key("Repeat `steps` for each item of this list parameter or table.")
    if_: Condition | None = key("Do `then` if this target is there or this value is true, or else `else`.", alias="if")
    call: Name | None = key("Run the function that the caller registered under this name.")
    let: Template | list[Template] | None = key("Keep this text, or list, under `as`.")

    in_: TargetText | None = key("The row, menu, dialog or frame that holds the target.", alias="in")
    with_: Template | list[Template] | None = key("The text, option or file.", alias="with")
    to: TargetText | None = key("Where a drag ends.")
    by: TargetText | None = key("What `until` clicks to bring the page up to date.")
    how: Literal["double", "right", "expand", "calendar"] | None = key("The kind of click, or with fill, a calendar.")
    as_: Name | None = key("The name for the value or item. With fill, for what the field held before.", alias="as")
    columns: list[str] = key("The headers of the columns to read.", default_factory=list)
    fields: dict[Name, TargetText] = key("The texts to read in each card or line, by name.", default_factory=dict)
    links: dict[Name, TargetText] = key("The links whose addresses are read there, by name.", default_factory=dict)
    next: PagerText | None = key("Leads to the list's next page, or is `any`.")
    rename: dict[str, str] = key("What the result calls a column, a field or a link.", default_factory=dict)
    pages: Literal["first"] | None = key("Look only at the page that shows, though the list may go on.")
    where: dict[str, Template] = key("Keep only the records that show this, by column or field.", default_factory=dict)
    empty: TargetText | None = key("Shows that this is the list's page, where the site leaves out an empty list.")
    total: TargetText | None = key("Text whose last number is how many rows there are.")
    once_per: Template | None = key("Names an item of `each`. No later run does an item of that name again.")
    steps: list["Step"] = key("The steps to repeat.", default_factory=list)
    file_type: FileType | None = key("The ending of the file that a download must bring, such as pdf; or any.")
    examples: dict[Side, Example] = key("The values of a run that took each side of `if`.", default_factory=dict)
    optional: bool = key("Skip the step if its target is absent.", default=False)
    unless: TargetText | None = key("Shows that this write has been made already. Nothing is then sent.")
    opens_tab: bool = key("The step opens a tab, in which the workflow goes on.", default=False)
    dialogs: list[Dialog] = key("The native dialogs that the step raises.", default_factory=list)
    irreversible: str | None = key("Marks a write, and says what it does.", min_length=1)
    may_write: Literal["adds", "changes"] | None = key("It may add or change a record. No dry run or retry does it.")
    untouched: dict[TargetText, Template] = key("What these fields must hold, if they show.", default_factory=dict)
    fresh_form: bool = key("Ask for the form again, and stop if somebody has changed it.", default=False)
    before: Checks = key("Must hold before the action.", default_factory=list)
    ids: dict[Name, Lookup] = key("How to find each ${name|id} of this write in the site's data.", default_factory=dict)
    sends: Requests = key("The write. The guard lets out only this, and only once.", default_factory=list)
    within: int | None = key(
        "Seconds that the page may wait before it sends the write, or that `until` waits.", ge=1, le=86_400
    )
    after: Checks = key("Must hold after the action.", default_factory=list)
    proof: list[Check] | Literal["response", "final"] | None = key(
        "What proves this write: checks, the site's `response` alone, or the `final` checks."
    )
    confirmed_by: Template | None = key("Words by which the site accepts this write, whatever else it complains of.")
    usual_complaints: list[Template] = key("Words of errors that follow this write anyway.", default_factory=list)
    then: list["Step"] = key("The steps to do where `if` holds.", default_factory=list)
    else_: list["Step"] = key("The steps to do where it does not.", default_factory=list, alias="else")

    @model_validator(mode="after")
    def _has_one_action(self) -> Self:
        if not (actions := self._given(ACTIONS)):
            raise BadInput(f"A step needs one action of {', '.join(ACTIONS)}.")
        if len(actions) > 1:
            raise BadInput(f"A step has one action, and this has {' and '.join(actions)}. Begin each with '- '.")
        needs = {"fill": ["with_"], "select": ["with_"], "upload": ["with_"], "drag": ["to"], "read": ["as_"]}
        for name in (needs | {"each": ["as_", "steps"], "let": ["as_"]}).get(self.action, []):
            if not self._given((name,)):
                raise BadInput(f"{self.action} needs {name.rstrip('_')}.")
        return self

    @model_validator(mode="after")
    def _suits_its_action(self) -> Self:
        if self.fill and isinstance(self.with_, list):
            raise BadInput("fill takes one text. Put the value in quotes.")
        if self.how == "calendar" and not self.fill:
            raise BadInput("how: calendar goes with fill.")
        if self.how == "expand" and (not self.click or self.irreversible):
            raise BadInput("how: expand goes with a click that is not a write.")
        if self.let is not None and self.irreversible:
            raise BadInput("let only names a text, so it cannot be a write.")
        if self.steps and not self.each:
            raise BadInput("steps goes with each.")
        return self

    @model_validator(mode="after")
    def _says_that_it_writes(self) -> Self:
        if (self.sends or self.proof or self.ids or (self.within and not self.until)) and not self.irreversible:
            raise BadInput(
                "A step with sends, ids, within or proof is a write. Add irreversible, and say what it does."
            )
        if self.unless and not (self.irreversible and self.target):
            raise BadInput("unless goes with a write that has a target. For another step, use optional.")
        return self

    @model_validator(mode="after")
    def _can_be_guarded(self) -> Self:
        if self.sends and self.call:
            raise BadInput("The guard cannot see what a function sends. Keep irreversible, and remove sends.")
        if self.irreversible and (self.optional or self.each):
            raise BadInput("A write is one action that must happen: it cannot be optional or an each.")
        return self

    @model_validator(mode="after")
    def _has_its_checks_in_place(self) -> Self:
        if any(check.is_proof for check in (*self.before, *self.after)):
            raise BadInput("before and after check the live page. Put load, created and backend under proof or final.")
        if isinstance(self.proof, list) and not any(check.is_proof for check in self.proof):
            raise BadInput("A proof needs a check with load, created or backend.")
        return self

    @model_validator(mode="after")
    def _has_its_own_keys(self) -> Self:
        owners = {"then": "if", "else_": "if", "examples": "if", "once_per": "each", "file_type": "download"}
        for name, action in (owners | {"fields": "read", "links": "read", "by": "until"}).items():
            if getattr(self, name) and self.action != action:
                raise BadInput(f"{name.rstrip('_')} goes with {action}.")
        if self.columns and self.fields:
            raise BadInput("columns reads a table, and fields any other list. Keep one.")
        if self.links and not self.reads_a_list:
            raise BadInput("links goes with columns or fields.")
        if self.check and isinstance(self.with_, list):
            raise BadInput("check takes one value under with, such as ${featured}.")
        if self.once_per and most_writes(self.steps) != 1:
            raise BadInput("once_per needs one write for each item, so that an item is either done or not.")
        return self

    @model_validator(mode="after")
    def _has_the_keys_of_a_write(self) -> Self:
        if self.fresh_form and not (self.irreversible and self.target):
            raise BadInput("fresh_form goes with a write that has a target.")
        if self.until and self.irreversible:
            raise BadInput("until only waits, so it cannot be a write. Mark the step that writes.")
        if self.irreversible and (self.within or 0) > LONGEST_DELAY_S:
            raise BadInput(f"A page may wait at most {LONGEST_DELAY_S} s before it sends a write. Lower within.")
        return self

    @model_validator(mode="after")
    def _reads_its_own_columns(self) -> Self:
        for name in sorted(self.where.keys() - {*self.columns, *self.fields, *self.links}):
            raise BadInput(f"where names {name!r}, which this step does not read. Add it to columns or fields.")
        for name in sorted(self.rename.keys() - {*self.columns, *self.fields, *self.links}):
            raise BadInput(f"rename names {name!r}, which this step does not read. Add it to columns or fields.")
        if self.rename and ("" in self.titles or len(set(self.titles)) < len(self.titles)):
            raise BadInput("rename must leave each column a name of its own.")
        if self.pages and (self.next or not (self.target or self.if_)):
            raise BadInput("pages goes with an if or a step that has a target, and with no next.")
        return self

    @model_validator(mode="after")
    def _is_a_whole_branch(self) -> Self:
        if self.if_ and not (self.then or self.else_):
            raise BadInput("if needs then or else.")
        if self.if_ and self.irreversible:
            raise BadInput("if only chooses, so it cannot be a write. Mark the step that writes.")
        if self.if_ and not is_a_value(self.if_) and not any(check.shows or check.value for check in self.before):
            raise BadInput(
                "A target is also absent from an error page. Add what shows that the right page has loaded, "
                'as in before: {shows: heading "Products"}.'
            )
        return self

    @property
    def reads_a_list(self) -> bool:
        return bool(self.columns or self.fields)

    @property
    def titles(self) -> list[str]:
        """What the result calls the texts of a list's record."""
        return [self.rename.get(name, name) for name in (*self.columns, *self.fields, *self.links)]

    @property
    def blocks(self) -> dict[str, list["Step"]]:
        """The lists of steps inside it, by their keys."""
        return {"steps": self.steps, "then": self.then, "else": self.else_}

    @property
    def action(self) -> str:
        for action in ACTIONS:  # `_given` says the same, but a replay asks this very often
            if getattr(self, "if_" if action == "if" else action) is not None:
                return action
        raise ValueError("The step has no action.")

    @property
    def target(self) -> Target | None:
        scope = parse_target(self.in_) if self.in_ else None
        if (action := self.action) in TARGET_ACTIONS:
            return parse_target(getattr(self, action)).inside(scope)
        return scope

    def aimed_at(self, target: Target) -> "Step":
        """This step with another target."""
        if self.action not in TARGET_ACTIONS:
            return self.model_copy(update={"in_": str(target)})
        return self.model_copy(update={self.action: str(target.alone()), "in_": target.scope and str(target.scope)})

    def __str__(self) -> str:
        words = f"{self.action} {self.if_ or getattr(self, self.action)}" + (f" in {self.in_}" if self.in_ else "")
        return words + "".join(f" {key} {text}" for key, text in (("with", self.with_), ("to", self.to)) if text)


def walk(steps: list[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from walk([*step.steps, *step.then, *step.else_])


def most_writes(steps: list[Step]) -> float:
    """The most writes that one pass through these steps can make."""
    count = 0.0
    for step in steps:
        if step.each and most_writes(step.steps):
            return float("inf")
        count += bool(step.irreversible) + max(most_writes(step.then), most_writes(step.else_))
    return count

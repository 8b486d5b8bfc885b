"""The workflow: what a YAML file may say. The descriptions here become the published schema."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from wellworn.core.errors import BadInput
from wellworn.core.profile import Profile
from wellworn.core.workflow.target import Target, parse_target
from wellworn.core.workflow.texts import (
    Condition,
    DataPath,
    Name,
    PagerText,
    Pattern,
    RequestLine,
    Site,
    TargetText,
    Template,
    is_a_value,
)

VERSION = 3
TARGET_ACTIONS = ("click", "hover", "fill", "select", "check", "uncheck", "upload", "download", "drag", "read", "until")
ACTIONS = ("open", *TARGET_ACTIONS, "press", "tab", "each", "if", "call", "let")
Count = Literal["one", "none", "one_more", "more"]
COUNTS: tuple[Count, ...] = ("one", "none", "one_more", "more")
HERE = "here"
LONGEST_DELAY_S = 40  # between a click and its write, as behind an offer to undo
Side = Literal["then", "else"]
Example = dict[Name, str | list[str]]
FileType = Annotated[str, Field(pattern=r"^\w{1,10}$")]
SAFE_METHODS = frozenset({"GET", "HEAD", "OPTIONS"})


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


Key = TypeVar("Key", bound=str)


def _key(description: str, **options: Any) -> Any:
    return Field(description=description, **(options if "default_factory" in options else {"default": None} | options))


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", validate_by_name=True, serialize_by_alias=True, defer_build=True)

    def _given(self, keys: tuple[Key, ...]) -> list[Key]:
        values = ((key, getattr(self, "if_" if key == "if" else key)) for key in keys)
        return [key for key, value in values if value not in ((None,) if key == "let" else (None, []))]


class Parameter(_Part):
    """A value that the caller gives."""

    type: Literal["string", "boolean", "list", "file"] = Field(
        description="Text, true or false, a list of texts, or the path of a file."
    )
    optional: bool = _key("Without a value, its steps, its field and its part of the proof are skipped.", default=False)
    example: str | list[str] | None = _key("The value that was demonstrated.")
    default: str | list[str] | None = _key("Used when the caller gives none.")
    description: str | None = _key("What the value means.")
    enum: list[str] | None = _key("The only values allowed.")
    pattern: Pattern | None = _key("A regular expression that the value must contain.")
    same_as: Name | None = _key("The recording could not tell it from this parameter, so the two must be equal.")
    doubt: str | None = _key("What the recording left open. The gate refuses a workflow that has one.")

    @model_validator(mode="after")
    def _may_be_left_out(self) -> Self:
        if self.optional and self.default:
            raise BadInput("An optional parameter has no default. Keep one of the two.")
        if self.optional:
            self.default = [] if self.type == "list" else ""
        return self


class Sends(_Part):
    """A request, told by its method, address and fields."""

    request: RequestLine = Field(
        description="Method and path. * stands for one part of the path. WS is a message on a WebSocket. "
        "In place of the path, `handed` is an address that the site gave in a reply."
    )
    fields: dict[str, Template | list[Template]] = _key(
        "What fields must hold. A list is all the values of a write's field, or the choices for a read's. "
        "In a name, ${*} is any text.",
        default_factory=dict,
    )
    free: list[str] = _key("Fields of a write whose value the site supplies. * is any text.", default_factory=list)
    others: Literal["empty"] | None = _key("The form's other fields must be empty or cleared, as in a blank form.")
    as_stored: list[str] = _key("Fields that must go back as the proof's record holds them now.", default_factory=list)
    pieces: Template | None = _key("The request repeats, each time with a piece of this file, until all of it is sent.")
    why: str | None = _key("Why the request is taken to change nothing.")

    @model_validator(mode="before")
    @classmethod
    def _from_line(cls, data: Any) -> Any:
        return {"request": data} if isinstance(data, str) else data

    @property
    def method(self) -> str:
        return self.request.partition(" ")[0]

    def texts(self, name: str) -> list[str]:
        wanted = self.fields.get(name, [])
        return [wanted] if isinstance(wanted, str) else wanted

    def wanted(self) -> list[tuple[str, str]]:
        """Each field's name with each of its templates."""
        return [(name, text) for name in self.fields for text in self.texts(name)]


Requests = Annotated[
    list[Sends], BeforeValidator(_listed, json_schema_input_type=list[Sends | str] | Sends | str)  # one, or a list
]


class DataRequest(_Part):
    """A request for the site's own data, in JSON or XML. The browser's cookies go along."""

    get: Template | None = _key("The address.")
    post: Template | None = _key("The address, where the site is read by POST. `reads` must list the request.")
    query: dict[str, Template | list[Template]] = _key("Fields to add to the address.", default_factory=dict)
    body: Template | None = _key("What post sends: JSON, XML or a form.")
    headers: dict[str, Template] = _key("Extra headers, such as a token.", default_factory=dict)
    page_headers: list[str] = _key(
        "Headers to send as the page last sent them, such as its token.", default_factory=list
    )
    in_: DataPath | None = _key("Where the records are, such as $.items[*]. Without it, at any depth.", alias="in")

    @model_validator(mode="after")
    def _has_one_address(self) -> Self:
        if len(self._given(("get", "post"))) != 1 or (self.body and not self.post):
            raise BadInput("A request for data needs either get, or post with its body.")
        return self

    @property
    def method(self) -> str:
        return "POST" if self.post else "GET"

    @property
    def address(self) -> str:
        return self.post or self.get or ""


class Lookup(DataRequest):
    """Finds the id that the site gives to the record which a value names."""

    where: dict[str, Template] = Field(description="The record has these fields.", min_length=1)
    take: str = Field(description="The field that holds its id.")


class Backend(DataRequest):
    """Counts the records of a reply that have the given fields. With `in`, further pages are counted too."""

    one: dict[str, Template] | None = _key("Exactly one record has these fields.")
    none: dict[str, Template] | None = _key("No record has these fields.")
    one_more: dict[str, Template] | None = _key("One more record has these fields than before the write.")
    has: dict[str, Template] = _key("What the one record holds. It must exist before the write.", default_factory=dict)
    pages: Literal["first"] | None = _key("With one_more: new records come first, so later pages are not asked for.")

    @model_validator(mode="after")
    def _has_one_count(self) -> Self:
        if len(self._given(COUNTS[:3])) != 1 or not getattr(self, self.count):
            raise BadInput("A backend check needs one of one, none and one_more, with at least one field.")
        if (self.has and not self.one) or (self.pages and not self.one_more):
            raise BadInput("In a backend check, has goes with one, and pages with one_more.")
        return self

    @property
    def fields(self) -> dict[str, str]:
        """Those of the records that are counted."""
        wanted: dict[str, str] = getattr(self, self.count)
        return wanted

    @property
    def count(self) -> Count:
        return self._given(COUNTS[:3])[0]


class Check(_Part):
    """Something that must hold: on the live page, or with load, created or backend, in what the site stores."""

    load: Template | None = _key("Check a fresh load of this address. `here` is the page that the write is made on.")
    created: Template | None = _key("Check a fresh load of the address, of this form, that the write's reply names.")
    listed: "Check | None" = _key("With created: a list that links to the new record, for when the reply is lost.")
    steps: list["Step"] = _key("Steps on the fresh page that lead to the record.", default_factory=list)
    fetches: RequestLine | None = _key(
        "The request that brings the fresh page's list. Nothing is counted before it has been answered."
    )
    backend: Backend | str | None = _key("A request for the site's data, or the name of a registered function.")
    url: Template | None = _key("The page is at this address.")
    shows: Annotated[
        list[TargetText], BeforeValidator(_listed, json_schema_input_type=list[str] | str)  # one, or a list
    ] = _key("Each of these targets is on the page.", default_factory=list)
    value: TargetText | None = _key("The field or text that `equals` speaks of.")
    equals: Template | None = _key("Its value. A checkbox is `checked` or `unchecked`.")
    one: TargetText | None = _key("Exactly one element matches.")
    none: TargetText | None = _key("The page has loaded, and nothing matches.")
    one_more: TargetText | None = _key("Exactly one more element matches than before the write.")
    more: TargetText | None = _key("More elements match than before the write.")
    has: dict[str, Template] = _key("What the matching row shows, by column.", default_factory=dict)
    next: PagerText | None = _key("Leads to the list's next page, or is `any`; all pages are counted.")

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        said = self._given(("url", "shows", "value", *COUNTS))
        if self.backend and (said or self.load or self.created):
            raise BadInput("backend takes no other keys beside it. Put the other keys in a check of their own.")
        if not (said or self.backend):
            raise BadInput("This check checks nothing. Add shows, value, url, one, none, one_more or backend.")
        if (self.value is None) != (self.equals is None):
            raise BadInput("value and equals go together.")
        if len(self._given(COUNTS)) > 1 or (self.load and self.created):
            raise BadInput("A check takes one page and one count. Split it in two.")
        if (self.has or self.next) and not self.count:
            raise BadInput("has and next go with one, none, one_more or more.")
        if self.count in ("one_more", "more") and not self.load:
            raise BadInput(f"{self.count} compares two fresh pages, so it needs load.")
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


Checks = Annotated[list[Check], BeforeValidator(_listed, json_schema_input_type=list[Check] | Check)]  # one, or a list


class Dialog(_Part):
    """A native dialog that the step is expected to raise. Any other question is declined."""

    says: Template = Field(description="The dialog's text.")
    answer: Template | None = _key("What to type into a prompt.")
    accept: bool = _key("False presses Cancel.", default=True)


class Step(_Part):
    """One action, with its checks."""

    open: Template | None = _key("Go to this address.")
    click: TargetText | None = _key("Click the target.")
    hover: TargetText | None = _key("Rest the mouse on the target.")
    fill: TargetText | None = _key("Replace the field's text, and check that the field keeps it.")
    select: TargetText | None = _key("Choose options of a native list by their labels.")
    check: TargetText | None = _key(
        "Tick a checkbox or radio button. With `with`, tick it if that is true, or clear it."
    )
    uncheck: TargetText | None = _key("Clear a checkbox.")
    upload: TargetText | None = _key("Give a file to this field, or to the chooser that this button opens.")
    download: TargetText | None = _key("Click the target and save the file that follows.")
    drag: TargetText | None = _key("Drag the target onto `to`.")
    read: TargetText | None = _key("Keep the target's text, or every record with `columns` or `fields`, under `as`.")
    until: TargetText | None = _key("Load the page again, or click `by`, until the target is there.")
    press: str | None = _key("Press a key, such as Enter or Control+s, in the target that `in` names.")
    tab: int | None = _key("Switch to this tab, counted from 1 in the order of opening.", ge=1)
    each: Name | None = _key("Repeat `steps` for each item of this list parameter or table.")
    if_: Condition | None = _key("Do `then` if this target is there or this value is true, or else `else`.", alias="if")
    call: Name | None = _key("Run the function that the caller registered under this name.")
    let: Template | list[Template] | None = _key("Keep this text, or list, under `as`.")

    in_: TargetText | None = _key("The row, menu, dialog or frame that holds the target.", alias="in")
    with_: Template | list[Template] | None = _key("The text, option or file.", alias="with")
    to: TargetText | None = _key("Where a drag ends.")
    by: TargetText | None = _key("What `until` clicks to bring the page up to date.")
    how: Literal["double", "right", "expand", "calendar"] | None = _key("The kind of click, or with fill, a calendar.")
    as_: Name | None = _key("The name for the value or item. With fill, for what the field held before.", alias="as")
    columns: list[str] = _key("The headers of the columns to read.", default_factory=list)
    fields: dict[Name, TargetText] = _key("The texts to read in each card or line, by name.", default_factory=dict)
    links: dict[Name, TargetText] = _key("The links whose addresses are read there, by name.", default_factory=dict)
    next: PagerText | None = _key("Leads to the list's next page, or is `any`.")
    rename: dict[str, str] = _key("What the result calls a column, a field or a link.", default_factory=dict)
    pages: Literal["first"] | None = _key("Read only the page that shows, though the list may go on.")
    where: dict[str, Template] = _key("Keep only the records that show this, by column or field.", default_factory=dict)
    empty: TargetText | None = _key("Shows that this is the list's page, where the site leaves out an empty list.")
    total: TargetText | None = _key("Text whose last number is how many rows there are.")
    once_per: Template | None = _key("Names an item of `each`. No later run does an item of that name again.")
    steps: list["Step"] = _key("The steps to repeat.", default_factory=list)
    file_type: FileType | None = _key("The ending of the file that a download must bring, such as pdf; or any.")
    examples: dict[Side, Example] = _key("The values of a run that took each side of `if`.", default_factory=dict)
    optional: bool = _key("Skip the step if its target is absent.", default=False)
    unless: TargetText | None = _key("Shows that this write has been made already. Nothing is then sent.")
    opens_tab: bool = _key("The step opens a tab, in which the workflow goes on.", default=False)
    dialogs: list[Dialog] = _key("The native dialogs that the step raises.", default_factory=list)
    irreversible: str | None = _key("Marks a write, and says what it does.", min_length=1)
    may_write: Literal["adds", "changes"] | None = _key("It may add or change a record. No dry run or retry does it.")
    untouched: dict[TargetText, Template] = _key("What these fields must hold, if they show.", default_factory=dict)
    fresh_form: bool = _key("Ask for the form again, and stop if somebody has changed it.", default=False)
    before: Checks = _key("Must hold before the action.", default_factory=list)
    ids: dict[Name, Lookup] = _key(
        "How to find each ${name|id} of this write in the site's data.", default_factory=dict
    )
    sends: Requests = _key("The write. The guard lets out only this, and only once.", default_factory=list)
    within: int | None = _key(
        "Seconds that the page may wait before it sends the write, or that `until` waits.", ge=1, le=86_400
    )
    after: Checks = _key("Must hold after the action.", default_factory=list)
    proof: list[Check] | Literal["response", "final"] | None = _key(
        "What proves this write: checks, the site's `response` alone, or the `final` checks."
    )
    confirmed_by: Template | None = _key("Words by which the site accepts this write, whatever else it complains of.")
    usual_complaints: list[Template] = _key("Words of errors that follow this write anyway.", default_factory=list)
    then: list["Step"] = _key("The steps to do where `if` holds.", default_factory=list)
    else_: list["Step"] = _key("The steps to do where it does not.", default_factory=list, alias="else")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if not (actions := self._given(ACTIONS)):
            raise BadInput(f"A step needs one action of {', '.join(ACTIONS)}.")
        if len(actions) > 1:
            raise BadInput(f"A step has one action, and this has {' and '.join(actions)}. Begin each with '- '.")
        needs = {"fill": ["with_"], "select": ["with_"], "upload": ["with_"], "drag": ["to"], "read": ["as_"]}
        for key in (needs | {"each": ["as_", "steps"], "let": ["as_"]}).get(self.action, []):
            if not self._given((key,)):
                raise BadInput(f"{self.action} needs {key.rstrip('_')}.")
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
        if (self.sends or self.proof or self.ids or (self.within and not self.until)) and not self.irreversible:
            raise BadInput(
                "A step with sends, ids, within or proof is a write. Add irreversible, and say what it does."
            )
        if self.unless and not (self.irreversible and self.target):
            raise BadInput("unless goes with a write that has a target. For another step, use optional.")
        if self.sends and self.call:
            raise BadInput("The guard cannot see what a function sends. Keep irreversible, and remove sends.")
        if self.irreversible and (self.optional or self.each):
            raise BadInput("A write is one action that must happen: it cannot be optional or an each.")
        if any(check.is_proof for check in (*self.before, *self.after)):
            raise BadInput("before and after check the live page. Put load, created and backend under proof or final.")
        if isinstance(self.proof, list) and not any(check.is_proof for check in self.proof):
            raise BadInput("A proof needs a check with load, created or backend.")
        return self

    @model_validator(mode="after")
    def _has_its_own_keys(self) -> Self:
        owners = {"then": "if", "else_": "if", "examples": "if", "once_per": "each", "file_type": "download"}
        for key, action in (owners | {"fields": "read", "links": "read", "by": "until"}).items():
            if getattr(self, key) and self.action != action:
                raise BadInput(f"{key.rstrip('_')} goes with {action}.")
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
        if self.pages and (self.next or not self.reads_a_list):
            raise BadInput("pages goes with a read that has columns or fields, and no next.")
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


class Login(_Part):
    """How to sign in. It is skipped while a saved session holds."""

    at: Template | None = _key("The page to sign in from, where the first step's page does not offer it.")
    when: TargetText = Field(description="What shows that nobody is signed in.")
    inside: TargetText | None = _key("What shows that somebody is. Without it on the first page, `at` is opened.")
    steps: list[Step] = _key("Leave these out where `wellworn login` signs in.", default_factory=list)


class OtherLogin(Login):
    """How to sign in to a further site. A run does that before its first step."""

    at: Site = Field(description="The page to sign in from. Its origin is the site, and owns the secrets used here.")

    @property
    def site(self) -> str:
        parts = urlsplit(self.at)
        return f"{parts.scheme}://{parts.netloc.lower()}"


class Fingerprint(_Part):
    """What else was true of a target when it was recorded, for finding it again."""

    label: str | None = _key("Its visible name, where the target does not use that.")
    name: str | None = _key("Its name attribute.")
    id: str | None = _key("Its id, unless that looked generated.")
    type: str | None = _key("Its type attribute.")
    href: str | None = _key("Where it led.")
    title: str | None = _key("Its tooltip.")
    classes: list[str] = _key("The words of its classes.", default_factory=list)
    near: list[str] = _key("The names of its neighbours.", default_factory=list)


class Workflow(_Part):
    """A browser task that wellworn can replay."""

    wellworn: int = Field(description="The version of this format.", ge=1, le=VERSION)
    name: str = Field(description="What the library calls it.", pattern=r"^\w[\w.-]*$", max_length=100)
    task: Template = Field(description="The task in one sentence, with its parameters.")
    site: Site = Field(description="The origin that paths belong to.")
    browser: Profile | None = _key("The locale, time zone and window size of the recording.")
    parameters: dict[Name, Parameter] = _key("The values that the caller gives.", default_factory=dict)
    secrets: list[Name] = _key("Read from WELLWORN_SECRET_<NAME> or the keyring.", default_factory=list)
    row_secrets: list[Name] = _key("Secrets that each row gives, such as a new user's password.", default_factory=list)
    outputs: list[Name] = _key("The values read that the result returns.", default_factory=list)
    login: Login | None = _key("How to sign in. It is skipped while a saved session holds.")
    other_logins: list[OtherLogin] = _key("How to sign in to each further site.", default_factory=list)
    interruptions: list[Step] = _key("Clicks that clear a banner or pop-up whenever it shows.", default_factory=list)
    steps: list[Step] = Field(description="What to do, in order.", min_length=1)
    final: list[Check] = _key("Must hold at the end. They prove the last write.", default_factory=list)
    reads: Requests = _key("Requests other than GET that change nothing.", default_factory=list)
    background: Requests = _key("Drafts, beacons and polls: let through, never waited for.", default_factory=list)
    fingerprints: dict[str, Fingerprint] = _key("For finding a target again after a redesign.", default_factory=dict)

    @model_validator(mode="after")
    def _counts_row_secrets_as_secrets(self) -> Self:
        """All that hides a secret then hides these too."""
        self.secrets = [*self.secrets, *(name for name in dict.fromkeys(self.row_secrets) if name not in self.secrets)]
        return self

    @model_validator(mode="after")
    def _is_safe(self) -> Self:
        if any(step.action != "click" for step in self.interruptions):
            raise BadInput("An interruption is a click.")
        if any(step.irreversible for step in walk([*self.interruptions, *self.login_steps])):
            raise BadInput("Only `steps` may write. Move the irreversible step there.")
        if self.steps[0].open and self.steps[0].irreversible:
            raise BadInput("The first page is opened again after a login, so it cannot be a write. Open another first.")
        if both := sorted(set(self.parameters) & set(self.secrets)):
            raise BadInput(f"{both[0]} is both a parameter and a secret. Keep one.")
        for name, parameter in self.parameters.items():
            if parameter.same_as and parameter.same_as not in self.parameters:
                raise BadInput(f"{name} is the same as {parameter.same_as}, which is not a parameter. Remove same_as.")
        proofs = [check for check in self.final if check.is_proof]
        if not self.writes and any(check.created or check.count in ("one_more", "more") for check in proofs):
            raise BadInput("final proves a write, but no step is irreversible. Mark the step that writes.")
        return self

    @model_validator(mode="after")
    def _branches_prove_their_writes(self) -> Self:
        if self.steps[0].if_:
            raise BadInput("A run signs in on its first page. Put an `open` before the `if`.")
        in_branches = [step for branch in self.branches for step in walk([branch]) if step.irreversible]
        is_last_in_a_branch = any(step is self.writes[-1] for step in in_branches)
        if is_last_in_a_branch and any(check.is_proof for check in self.final):
            raise BadInput("The last write depends on an `if`, so final cannot prove it. Give each write its `proof`.")
        return self

    @model_validator(mode="after")
    def _only_writes_have_the_keys_of_a_write(self) -> Self:
        if any(sends.pieces for sends in (*self.reads, *self.background)):
            raise BadInput("pieces goes with a write.")
        if any(sends.free for sends in (*self.reads, *self.background)):
            raise BadInput("free goes with a write. A read's other fields are free anyway.")
        return self

    @property
    def examples(self) -> dict[str, str | list[str]]:
        """The values that were demonstrated."""
        return {name: one.example for name, one in self.parameters.items() if one.example is not None}

    @property
    def shared_secrets(self) -> list[str]:
        """The secrets that are the same for all rows, such as the login's."""
        return [name for name in self.secrets if name not in self.row_secrets]

    @property
    def writes(self) -> list[Step]:
        return [step for step in walk(self.steps) if step.irreversible]

    @property
    def has_result(self) -> bool:
        """Whether it writes, returns or downloads anything."""
        return bool(self.writes or self.outputs or any(step.download for step in walk(self.steps)))

    @property
    def branches(self) -> list[Step]:
        return [step for step in walk(self.steps) if step.if_]

    @property
    def logins(self) -> list[Login]:
        return [*([self.login] if self.login else []), *self.other_logins]

    @property
    def login_steps(self) -> list[Step]:
        return [step for login in self.logins for step in login.steps]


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

"""A whole workflow: its parameters, its logins, and the rules that span its steps."""

from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from wellworn.core.errors import BadInput
from wellworn.core.profile import Profile
from wellworn.core.workflow.model.part import Part, key
from wellworn.core.workflow.model.requests import Requests
from wellworn.core.workflow.model.steps import Check, Step, walk
from wellworn.core.workflow.texts import (
    Name,
    Pattern,
    Site,
    TargetText,
    Template,
)

VERSION = 3


class Parameter(Part):
    """A value that the caller gives."""

    type: Literal["string", "boolean", "list", "file"] = Field(
        description="Text, true or false, a list of texts, or the path of a file."
    )
    optional: bool = key("Without a value, its steps, its field and its part of the proof are skipped.", default=False)
    example: str | list[str] | None = key("The value that was demonstrated.")
    default: str | list[str] | None = key("Used when the caller gives none.")
    description: str | None = key("What the value means.")
    enum: list[str] | None = key("The only values allowed.")
    pattern: Pattern | None = key("A regular expression that the value must contain.")
    same_as: Name | None = key("The recording could not tell it from this parameter, so the two must be equal.")
    doubt: str | None = key("What the recording left open. The gate refuses a workflow that has one.")

    @model_validator(mode="after")
    def _may_be_left_out(self) -> Self:
        if self.optional and self.default:
            raise BadInput("An optional parameter has no default. Keep one of the two.")
        if self.optional:
            self.default = [] if self.type == "list" else ""
        return self

    @property
    def has_whole_example(self) -> bool:
        """Such a value may be a count, or a code that only looks like one."""
        return isinstance(self.example, str) and self.example.isdecimal()


class Login(Part):
    """How to sign in. It is skipped while a saved session holds."""

    at: Template | None = key("The page to sign in from, where the first step's page does not offer it.")
    when: TargetText = Field(description="What shows that nobody is signed in.")
    inside: TargetText | None = key("What shows that somebody is. Without it on the first page, `at` is opened.")
    steps: list[Step] = key("Leave these out where `wellworn login` signs in.", default_factory=list)


class OtherLogin(Login):
    """How to sign in to a further site. A run does that before its first step."""

    at: Site = Field(description="The page to sign in from. Its origin is the site, and owns the secrets used here.")

    @property
    def site(self) -> str:
        parts = urlsplit(self.at)
        return f"{parts.scheme}://{parts.netloc.lower()}"


class Fingerprint(Part):
    """What else was true of a target when it was recorded, for finding it again."""

    label: str | None = key("Its visible name, where the target does not use that.")
    name: str | None = key("Its name attribute.")
    id: str | None = key("Its id, unless that looked generated.")
    type: str | None = key("Its type attribute.")
    href: str | None = key("Where it led.")
    title: str | None = key("Its tooltip.")
    classes: list[str] = key("The words of its classes.", default_factory=list)
    near: list[str] = key("The names of its neighbours.", default_factory=list)


class Workflow(Part):
    """A browser task that wellworn can replay."""

    wellworn: int = Field(description="The version of this format.", ge=1, le=VERSION)
    name: str = Field(description="What the library calls it.", pattern=r"^\w[\w.-]*$", max_length=100)
    task: Template = Field(description="The task in one sentence, with its parameters.")
    site: Site = Field(description="The origin that paths belong to.")
    browser: Profile | None = key("The locale, time zone and window size of the recording.")
    parameters: dict[Name, Parameter] = key("The values that the caller gives.", default_factory=dict)
    secrets: list[Name] = key("Read from WELLWORN_SECRET_<NAME> or the keyring.", default_factory=list)
    row_secrets: list[Name] = key("Secrets that each row gives, such as a new user's password.", default_factory=list)
    outputs: list[Name] = key("The values read that the result returns.", default_factory=list)
    login: Login | None = key("How to sign in. It is skipped while a saved session holds.")
    other_logins: list[OtherLogin] = key("How to sign in to each further site.", default_factory=list)
    interruptions: list[Step] = key("Clicks that clear a banner or pop-up whenever it shows.", default_factory=list)
    steps: list[Step] = Field(description="What to do, in order.", min_length=1)
    final: list[Check] = key("Must hold at the end. They prove the last write.", default_factory=list)
    reads: Requests = key("Requests other than GET that change nothing.", default_factory=list)
    background: Requests = key("Drafts, beacons and polls: let through, never waited for.", default_factory=list)
    fingerprints: dict[str, Fingerprint] = key("For finding a target again after a redesign.", default_factory=dict)

    @model_validator(mode="after")
    def _counts_row_secrets_as_secrets(self) -> Self:
        """All that hides a secret then hides these too."""
        self.secrets = [*self.secrets, *(name for name in dict.fromkeys(self.row_secrets) if name not in self.secrets)]
        return self

    @model_validator(mode="after")
    def _writes_only_in_its_steps(self) -> Self:
        if any(step.action != "click" for step in self.interruptions):
            raise BadInput("An interruption is a click.")
        if any(step.irreversible for step in walk([*self.interruptions, *self.login_steps])):
            raise BadInput("Only `steps` may write. Move the irreversible step there.")
        if self.steps[0].open and self.steps[0].irreversible:
            raise BadInput("The first page is opened again after a login, so it cannot be a write. Open another first.")
        return self

    @model_validator(mode="after")
    def _has_clear_parameters(self) -> Self:
        if both := sorted(set(self.parameters) & set(self.secrets)):
            raise BadInput(f"{both[0]} is both a parameter and a secret. Keep one.")
        for name, parameter in self.parameters.items():
            if parameter.same_as and parameter.same_as not in self.parameters:
                raise BadInput(f"{name} is the same as {parameter.same_as}, which is not a parameter. Remove same_as.")
        return self

    @model_validator(mode="after")
    def _has_a_write_to_prove(self) -> Self:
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

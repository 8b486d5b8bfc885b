"""A recording under review. Each change compiles it anew, and a change that makes no workflow is refused."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pydantic import TypeAdapter

from wellworn.compiler.warning_kinds import UnusedParameter
from wellworn.core.choices import Answer, Choice, OutputChoice, ReadChoice, SecretChoice, Text, ValueChoice
from wellworn.core.errors import BadInput
from wellworn.core.masking import mark
from wellworn.core.trace import Trace
from wellworn.core.tried import Sighting
from wellworn.core.workflow.model import Workflow
from wellworn.core.workflow.template import NAME
from wellworn.core.workflow.walk import names_in
from wellworn.engine.teaching.standing import Standing
from wellworn.engine.tryout.draft import Drafter
from wellworn.recorder.steps import element_of
from wellworn.review.pictures import Pictures
from wellworn.review.values import Role, Value

_TRACE = TypeAdapter(Trace)


class Review:
    """Every method that changes it raises BadInput if it cannot, and then changes nothing."""

    def __init__(self, standing: Standing, secrets: Mapping[str, str], pictures: Pictures | None = None) -> None:
        self.standing, self.pictures = standing, pictures or Pictures()
        self.edition = 0  # counts the changes after which an earlier try-out says nothing
        self._secrets = dict(secrets)
        self._check(standing)

    @property
    def secrets(self) -> dict[str, str]:
        return self._secrets | {name: value.shown for name, value in self.standing.hidden.items()}

    @property
    def drafter(self) -> Drafter:
        return Drafter(self.standing.trace, edits=self.standing.edits)

    def set_value(self, key: str, role: Role, name: str, text: str = "") -> None:
        """`text` is another text of a clicked record, by which runs are to find it."""
        value = next((one for one in self.standing.values if one.key == key), None)
        if value is None or role not in value.roles or text not in ("", value.shown, *value.other_texts):
            raise BadInput("That value cannot be set in this way.")
        name = value.name if role == "constant" else self._new_name(name, value.name)
        if (role, name, text or value.shown) == (value.role, value.name, value.shown):
            return
        if role in ("parameter", "constant"):
            self._make_plain(value, name if role == "parameter" else "", text)
        else:
            self._make_secret(value, name, is_per_row=role == "row_secret")

    def name_value(self, name: str, text: Text) -> None:
        """Makes a parameter of a text, which may also be a part of one that was typed."""
        alike = [one for one in self.standing.values if text == one.text or text in list(one.other_texts)]
        if value := next((one for one in alike if not one.signs_in), next(iter(alike), None)):
            self.set_value(value.key, "parameter", name, text if isinstance(text, str) else "")
            return
        standing = self.standing.with_choice(ValueChoice(text=text, name=self._new_name(name, "")))
        if any(isinstance(one, UnusedParameter) and one.name == name for one in standing.compiled.warnings):
            raise BadInput(f"No step of the recording has {text!r}. Give {name} as it was typed, chosen or clicked.")
        self._start_anew(standing)

    def make_constant(self, name: str) -> None:
        parameters = {one.name: one for one in self.standing.values if one.role == "parameter"}
        if name not in parameters:
            raise BadInput(f"There is no parameter {name}. The workflow has {', '.join(parameters) or 'none'}.")
        self.set_value(parameters[name].key, "constant", name)

    def _make_plain(self, value: Value, name: str, other_text: str) -> None:
        standing = _with_parameter_renamed(self.standing, value.name, name)
        if value.is_secret:
            hidden = dict(standing.hidden)
            standing, value = replace(standing, hidden=hidden), hidden.pop(value.name)
        text: Text = other_text if other_text in value.other_texts else value.text
        at = value.action.time if value.action and value.how == "checkbox" else None
        was = value.name if value.role == "parameter" else ""
        standing = standing.with_choice(ValueChoice(text=text, name=name, was=was, at=at))
        self._refuse_if_overruled(standing)
        self._start_anew(standing)

    def _make_secret(self, value: Value, name: str, *, is_per_row: bool) -> None:
        standing = self.standing
        if not value.is_secret:
            _refuse_a_shared_field(standing, value)
            standing = replace(
                _with_parameter_renamed(standing, value.name, ""), hidden={**standing.hidden, name: value}
            )
        elif name != value.name:
            standing = _with_secret_renamed(standing, value.name, name)
        standing = standing.with_choice(SecretChoice(name=name, is_per_row=is_per_row))
        if value.is_secret and name == value.name:  # only where it comes from has changed
            self._accept(standing)
            return
        self._start_anew(standing)
        if value.name in self._secrets:
            self._secrets[name] = self._secrets.pop(value.name)

    def set_output(self, key: str, name: str, titles: Mapping[str, str]) -> None:
        """`titles` has the columns to keep, each with its name in the result."""
        preview = next((one for one in self.standing.previews if one.key == key), None)
        if preview is None:
            raise BadInput("The workflow no longer reads that.")
        titles = {source: title.strip() or source for source, title in titles.items()}
        titles |= {one.source: one.source for one in preview.columns if one.is_in_use}
        if preview.columns and not titles:
            raise BadInput("Keep at least one column.")
        if len(set(titles.values())) < len(titles):
            raise BadInput("Give each column a name of its own.")
        dropped = [one.source for one in preview.columns if one.source not in titles]
        name = self._new_name(name, preview.name)
        self.choose(OutputChoice(at=preview.at, name=name, dropped=dropped, renamed=dict(titles)))

    def choose(self, choice: Choice) -> None:
        standing = self.standing.with_choice(choice)
        if isinstance(choice, Answer | ReadChoice) or _steps(standing) != _steps(self.standing):
            self._start_anew(standing)
        else:
            self._accept(standing)

    def take_evidence(self, tried: list[Sighting]) -> None:
        self._accept(self.standing.with_trace(tried=tried))

    def take_recording(self, recorded: Trace) -> None:
        """The same recording, with more at its end."""
        self._start_anew(replace(self.standing, recorded=recorded))

    def take_edit(self, edited: Workflow) -> None:
        self._start_anew(replace(self.standing, edits=(self.standing.compiled.workflow, edited)))

    def _start_anew(self, standing: Standing) -> None:
        self._accept(standing.with_trace(tried=[]))
        self.edition, self.pictures = self.edition + 1, Pictures()

    def _accept(self, standing: Standing) -> None:
        self._check(standing)
        self.standing = standing

    def _refuse_if_overruled(self, standing: Standing) -> None:
        """Where a choice and an edit change the same part, the edit stays. The choice must not seem to be taken."""
        before, after = self.standing.compiled.workflow.parameters, standing.compiled.workflow.parameters
        workflow = standing.file.workflow
        used = names_in([workflow.logins, workflow.steps]) & workflow.parameters.keys()
        if standing.edits and (after.keys() - before.keys() - used or (before.keys() - after.keys()) & used):
            raise BadInput("The workflow's own edits decide this. Change it in the file.")

    def _check(self, standing: Standing) -> None:
        if standing.compiled.analysis is None:
            raise BadInput("This session used other workflows, so it cannot be reviewed. Use `wellworn show`.")
        text = standing.file.text
        for name, value in standing.hidden.items():
            if value.shown in text:
                raise BadInput(f"{name} cannot be a secret: the workflow would still hold its text in another place.")

    def _new_name(self, wanted: str, present: str) -> str:
        name, workflow = "_".join(wanted.split()), self.standing.file.workflow
        if not re.fullmatch(NAME, name):
            raise BadInput("A name has letters, digits and underscores, and does not begin with a digit.")
        assert self.standing.compiled.analysis
        taken = {*self.standing.compiled.analysis[1].values, *workflow.parameters, *workflow.secrets} - {present}
        if name.casefold() in map(str.casefold, taken):  # a spreadsheet's headers and variables ignore case
            raise BadInput(f"Another value is called {name}. Choose another name.")
        return name


def with_values(recorded: Trace, named: Mapping[str, Text], constants: Sequence[str]) -> Trace:
    """The trace with these texts as parameters, and these parameters as constants."""
    if not (named or constants):
        return recorded
    review = Review(Standing(recorded), {})
    for name in constants:
        review.make_constant(name)
    for name, text in named.items():
        review.name_value(name, text)
    return review.standing.trace


def _refuse_a_shared_field(standing: Standing, value: Value) -> None:
    """All that was typed into a secret's field becomes that secret, since an earlier try would give it away."""
    fields = [element_of(one.action) for one in standing.values if one.action and one.action.verb == "fill"]
    if value.action and fields.count(element_of(value.action)) > 1:
        raise BadInput("This field took several values, so one of them cannot be a secret.")


def _steps(standing: Standing) -> list[str]:
    return [str(step) for step in standing.file.workflow.steps]


def _with_parameter_renamed(standing: Standing, old: str, new: str) -> Standing:
    return replace(standing, optional=tuple(filter(None, (new if one == old else one for one in standing.optional))))


def _with_secret_renamed(standing: Standing, old: str, new: str) -> Standing:
    hidden = {new if name == old else name: value for name, value in standing.hidden.items()}
    recorded = _TRACE.validate_json(_TRACE.dump_json(standing.recorded).decode().replace(mark(old), mark(new)))
    recorded.header.secrets = [new if name == old else name for name in recorded.header.secrets]
    return replace(standing, recorded=recorded, hidden=hidden)

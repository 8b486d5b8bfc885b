"""Finds what is allowed in a workflow but likely to be a mistake."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import assert_never
from urllib.parse import quote, quote_plus

from wellworn.compiler.words import COMMITTING, DESTROYING, words_in
from wellworn.core.errors import suggestion
from wellworn.core.page.healing import is_stable
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import AtAddress, Counted, HasValue, Shows, conditions_of
from wellworn.core.workflow.coverage import NO_WRITE, has_values_but_no_write, unbound_parameters, unbound_sentence
from wellworn.core.workflow.migration import JUDGED_BY_NAME
from wellworn.core.workflow.model import Check, Parameter, Sends, Step, Workflow
from wellworn.core.workflow.shorthand import Place
from wellworn.core.workflow.step_keys import idle_keys
from wellworn.core.workflow.step_kinds import (
    CallFunction,
    Click,
    Download,
    Drag,
    Fill,
    ForEach,
    Hover,
    IfPresent,
    IfValue,
    Let,
    OpenPage,
    PressKey,
    ReadTable,
    ReadText,
    Select,
    SetChecked,
    SwitchTab,
    Upload,
    WaitUntil,
    kind_of_step,
)
from wellworn.core.workflow.target import Target, parse_target
from wellworn.core.workflow.walk import names_in, parts, templates
from wellworn.core.workflow.workflow_file import WorkflowFile
from wellworn.core.workflow.write_plan import proof_of

_ADDRESS = re.compile(r"([A-Z]+ )?/")
SHORTEST_EXAMPLE = 3  # shorter values appear by chance
_SECRET_NAME = re.compile(
    r"(?i)passw|passphrase|passcode|secret|(?<![a-z])(token|pin|cvv|cvc|pwd|api[ _-]?key|authorization)(?![a-z])"
)
_SECRET_TEXT = re.compile(
    r"\b(?:[sr]k[-_](?:live|test|ant|proj)[-_][\w-]{10,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}"
    r"|xox[abprs]-[\w-]{10,}|AKIA[A-Z0-9]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*|Bearer [\w.~+/-]{12,})"
    r"|(?<=://)[^\s/:@$]+:[^\s/@$]+(?=@)|-----BEGIN [A-Z ]*PRIVATE KEY"
    r"|(?<=[?&])(?i:password|secret|api_?key|(?:access_)?token)=[^\s&$*]{4,}"
)
_SWITCHES = {"0", "1", "true", "false", "on", "off", "yes", "no"}  # as in must_change_password=1
_KEYS = (
    "Alt|ArrowDown|ArrowLeft|ArrowRight|ArrowUp|Backspace|Control|ControlOrMeta|Delete|End|Enter|Escape|Home|Insert|"
    "Meta|NumpadEnter|PageDown|PageUp|Shift|Space|Tab"
)
_USE_A_SECRET = "List a name under `secrets`, write ${name} here, and set WELLWORN_SECRET_<NAME>."


@dataclass(frozen=True)
class LintWarning:
    rule: str
    message: str
    place: Place
    hidden: str = ""  # text that must not be printed


def lint(file: WorkflowFile) -> list[LintWarning]:
    """Returns the warnings in the order of the file. `# lint: allow RULE` on a line silences that rule there."""
    rules = (
        _secrets,
        _unproved_writes,
        _unseen_writes,
        _recorded_values,
        _unused_names,
        _brittle_targets,
        _misspelt_keys,
        _keys_without_effect,
    )
    lines = file.text.split("\n")
    found: dict[tuple[int, str], LintWarning] = {}
    for finding in (finding for rule in rules for finding in rule(file.workflow)):
        number = file.position(finding.place)[0]
        if not re.search(rf"#\s*lint: allow\b.*\b{finding.rule}\b", lines[number - 1]):
            found.setdefault((number, finding.rule), finding)
    return [found[key] for key in sorted(found)]


def told(file: WorkflowFile, finding: LintWarning, findings: list[LintWarning]) -> str:
    """Returns the message and its line. Suspected secrets are hidden, since this output ends up in build logs."""
    message = finding.message
    text = file.text
    for secret in (piece for other in findings for piece in other.hidden.split() if len(piece) >= SHORTEST_EXAMPLE):
        dots = "•" * len(secret)
        message = message.replace(secret, dots)
        text = text.replace(secret, dots)
    is_name = finding.place[:-1] == ("parameters",)
    return f"{message}\n{replace(file, text=text).point_at(finding.place, key=is_name)}"


def _unproved_writes(workflow: Workflow) -> Iterator[LintWarning]:
    for place, step in _steps(workflow):
        if not step.irreversible:
            continue
        at = (*place, "irreversible")
        later = workflow.writes[next(n for n, write in enumerate(workflow.writes) if write is step) :]
        provers = later if step.proof == "final" else [step]
        if not any(proof_of(workflow, write) for write in provers) and step.proof != "response":
            cure = "Add a check with `load` or `backend` under `proof`, or record again and look at the result."
            yield LintWarning("no-proof", f"Nothing proves this write, so every run ends uncertain. {cure}", at)
        elif step.proof == "response" and not proof_of(workflow, step):
            message = "Only the site's reply proves this write. A site may report success and store nothing."
            yield LintWarning("weak-proof", message, (*place, "proof"))
        if not step.sends:
            yield LintWarning(
                "unguarded", "This write names no request, so nothing checks its fields. Add `sends`.", at
            )


def _unseen_writes(workflow: Workflow) -> Iterator[LintWarning]:
    if has_values_but_no_write(workflow):
        yield LintWarning("no-write", NO_WRITE, ("steps",))
    if unbound := unbound_parameters(workflow):
        message = f"{unbound_sentence(unbound)} Add the fields to `sends`."
        yield LintWarning("unbound", message, ("parameters", unbound[0]))
    is_pointless = not (workflow.writes or workflow.outputs)  # unless one of its reads is a write
    for index, sends in enumerate(workflow.reads):
        if sends.why == JUDGED_BY_NAME and (is_pointless or _sounds_like_a_write(sends)):
            message = (
                f"{sends.request} may be a write: only its name suggests that it reads. "
                "Compile the trace again, or move it to the `sends` of its step."
            )
            yield LintWarning("likely-write", message, ("reads", index))


def _sounds_like_a_write(sends: Sends) -> bool:
    """Whether it is aimed at one record, holds a value, or has a word for a change."""
    said = words_in(" ".join([sends.request, *(text for _, text in sends.wanted())]).removeprefix("POST"))
    return sends.method != "POST" or "*" in sends.request or bool(names_in(sends) or said & (COMMITTING | DESTROYING))


def _recorded_values(workflow: Workflow) -> Iterator[LintWarning]:
    for name, parameter in workflow.parameters.items():
        if not (sought := _example_pattern(parameter)):
            continue
        is_the_account = name in names_in(workflow.login_steps) - names_in([workflow.steps, workflow.final])
        for place, text in templates(workflow):
            if is_the_account and _ADDRESS.match(text):
                continue  # /admin/ is the same for every user
            if _may_hold_a_value(place) and (found := sought.search("\n".join(_literals(text)))):
                message = f"{found[0]!r} is the recorded value of {name}, and stays when {name} changes."
                yield LintWarning("recorded-value", f"{message} Write {template.slot(name)}.", place)


def _example_pattern(parameter: Parameter) -> re.Pattern[str] | None:
    """Finds the recorded value as a whole word, plain or encoded. None if it is too short, or the only one allowed."""
    examples = parameter.example if isinstance(parameter.example, list) else [parameter.example or ""]
    formats = {form(e) for e in examples if len(e) >= SHORTEST_EXAMPLE for form in (str, quote, quote_plus)}
    if not formats or parameter.enum == examples or parameter.type == "boolean":
        return None
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, sorted(formats)))})(?![^\W_])")


def _may_hold_a_value(place: Place) -> bool:
    is_name = place[0] in ("secrets", "outputs") or place[-1] in ("as", "each", "call", "proof", "how")
    return not is_name and place[0] not in ("login", "other_logins")


def _literals(text: str) -> list[str]:
    """The fixed words of a template, without a target's own grammar."""
    quoted = re.findall(r'"((?:[^"\\]|\\.)*)"', text) if re.match(r'[a-z]+ [a-z ]*"', text) else [text]
    return [re.sub(r"\$\{[^{}]*\}", "\n", piece) for piece in quoted]


def _unused_names(workflow: Workflow) -> Iterator[LintWarning]:
    used = {name.partition(".")[0] for _, text in templates(workflow) for name in template.names(text)}
    used |= {step.each for _, step in _steps(workflow) if step.each}
    for name in workflow.parameters:
        if name not in used:
            message = f"No step or check uses {name}. Write {template.slot(name)} where it belongs, or remove it."
            yield LintWarning("unused", message, ("parameters", name))
    for index, name in enumerate(workflow.secrets):
        if name not in used:
            yield LintWarning(
                "unused", f"Nothing uses the secret {name}, but runs ask for it. Remove it.", ("secrets", index)
            )


def _brittle_targets(workflow: Workflow) -> Iterator[LintWarning]:
    for place, target in _targets(workflow):
        for part in target.chain():
            if flaw := _flaw(part):
                yield LintWarning("brittle", f"{flaw} Name it by its words, or by its row with `in`.", place)


def _targets(workflow: Workflow) -> Iterator[tuple[Place, Target]]:
    for place, part in parts(workflow):
        if isinstance(part, Step):
            yield from (((*place, key), target) for key, target in _targets_of_step(part))
        elif isinstance(part, Check):
            yield from (((*place, key), target) for key, target in _targets_of_check(part))


def _targets_of_step(step: Step) -> Iterator[tuple[str, Target]]:
    """Yields each of the step's targets, with its key in the file."""
    if step.in_:
        yield "in", parse_target(step.in_)
    match kind := kind_of_step(step):
        case Click() | Hover() | Fill() | Select() | SetChecked() | Upload() | Download() | ReadText():
            yield step.action, kind.target.alone()
        case Drag(target, to):
            yield "to", to
            yield step.action, target.alone()
        case ReadTable(target) | WaitUntil(target):
            yield step.action, target.alone()
        case IfPresent(target):
            yield "if", target
        case OpenPage() | PressKey() | SwitchTab() | ForEach() | IfValue() | CallFunction() | Let():
            pass
        case _:
            assert_never(kind)


def _targets_of_check(check: Check) -> Iterator[tuple[str, Target]]:
    for condition in conditions_of(check):
        match condition:
            case HasValue(target):
                yield "value", target
            case Counted(count, target):
                yield count, target
            case AtAddress() | Shows():
                pass
            case _:
                assert_never(condition)


def _flaw(target: Target) -> str | None:
    if target.nth:
        return "This target is found by its position, which changes when a similar element is added or removed."
    if target.kind != "css" or target.name is None:
        return None
    if re.search(r":(nth|first|last)-", target.name) or len(re.findall(r"[\w\]]\s*[ >+~]\s*[\w.#\[]", target.name)) > 2:
        return "This selector depends on the page's layout."
    if made_up := [word for word in re.findall(r"[#.]([\w-]+)", target.name) if not is_stable(word)]:
        return f"{made_up[0]} looks generated, and may differ in the site's next release."
    return None


def _misspelt_keys(workflow: Workflow) -> Iterator[LintWarning]:
    """Warns only about a name that is close to a known key, since the list lacks rare keys."""
    for place, step in _steps(workflow):
        for key in (step.press or "").split("+"):
            if not re.fullmatch(f".|({_KEYS})(Left|Right)?", key) and (hint := suggestion(key, _KEYS.split("|"))):
                yield LintWarning("key", f"No key is called {key}.{hint}", (*place, "press"))


def _keys_without_effect(workflow: Workflow) -> Iterator[LintWarning]:
    """Warns about keys that have no effect. Only an old file loads with them."""
    for place, message in idle_keys(workflow):
        yield LintWarning("no-effect", message, place)


def _secrets(workflow: Workflow) -> Iterator[LintWarning]:
    for place, part in parts(workflow):
        if isinstance(part, str):
            yield from _secret_in_text(part, place)
        elif isinstance(part, Step):
            yield from _typed_secret(part, place)
    for name, parameter in workflow.parameters.items():
        if _SECRET_NAME.search(name):
            message = (
                f"{name} sounds like a secret, and a parameter's value is kept in the history. Move it to `secrets`."
            )
            hidden = str(parameter.example or parameter.default or "")
            yield LintWarning("secret", message, ("parameters", name), hidden)


def _secret_in_text(text: str, place: Place) -> Iterator[LintWarning]:
    is_sent = place[-2:-1] in (("fields",), ("headers",))
    if found := _SECRET_TEXT.search(text):
        yield LintWarning("secret", f"This looks like a key or a password. {_USE_A_SECRET}", place, found[0])
    elif is_sent and _is_fixed(text) and text.lower() not in _SWITCHES and _SECRET_NAME.search(str(place[-1])):
        yield LintWarning("secret", f"{place[-1]} looks like a secret. {_USE_A_SECRET}", place, text)


def _typed_secret(step: Step, place: Place) -> Iterator[LintWarning]:
    if step.fill and _SECRET_NAME.search(step.fill) and _is_fixed(str(step.with_)):
        message = f"What is typed into {step.fill} looks like a secret. {_USE_A_SECRET}"
        yield LintWarning("secret", message, (*place, "with"), str(step.with_))


def _is_fixed(text: str) -> bool:
    return bool(text) and "${" not in text


def _steps(workflow: Workflow) -> list[tuple[Place, Step]]:
    return [(place, part) for place, part in parts(workflow) if isinstance(part, Step)]

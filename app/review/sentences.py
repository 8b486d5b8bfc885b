"""Steps, checks and results in plain sentences, for `show`, `diff`, the report and the terminal."""

import re
import shlex

from wellworn.core.result import EXPLORING, Result
from wellworn.core.workflow import template
from wellworn.core.workflow.model import HERE, Backend, Check, Sends, Step, Workflow
from wellworn.core.workflow.target import parse_target

_NOUNS = {
    "textbox": "field",
    "spinbutton": "number field",
    "searchbox": "search field",
    "combobox": "list",
    "listbox": "list",
    "listitem": "list item",
    "menuitem": "menu item",
    "img": "image",
    "file": "file field",
    "css": "element",
}
_ACTIONS = {
    "click": "{how}click {target}",
    "hover": "rest the mouse on {target}",
    "fill": "type {given} into {target}",
    "select": "choose {given} in {target}",
    "check": "tick {target}",
    "uncheck": "clear {target}",
    "upload": "upload {given} through {target}",
    "download": "click {target} and save the file",
    "drag": "drag {target} onto {to}",
    "read": "read {columns}{target} as {name}",
    "open": "open {subject}",
    "press": "press {subject}{within}",
    "tab": "switch to tab {subject}",
    "each": "for each {name} in {subject}",
    "call": "call your function {subject}",
    "let": "take “{subject}” as {name}",
}
_COUNTS = {
    "one": "there is exactly one {}",
    "none": "there is no {}",
    "one_more": "there is one more {} than before",
    "more": "there is {} more often than before",
}
_NEXT_MOVES = {
    "changed": "Edit the workflow, or record the task again.",
    "unreachable": "Check the site and its address, and run again.",
    "refused": "Correct the values, and run again.",
    "no_match": "Check the values.",
    "login": "Run again once you can sign in.",
    "interrupted": "Running again is safe.",
}


def step_sentence(step: Step) -> str:
    given = step.with_ if isinstance(step.with_, list) else [step.with_ or ""]
    target = the(str(step.target)) if step.target else ""
    words = _ACTIONS.get(step.action, "{action} {subject}").format(
        action=step.action,
        subject=getattr(step, step.action),
        target=target.replace("the", "every", 1) if step.columns else target,
        within=f" in {target}" * bool(target),
        how=f"{step.how}-" * bool(step.how),
        given=", ".join(map(_value, given)),
        to=step.to and the(step.to),
        columns=f"{', '.join(step.columns)} of " * bool(step.columns),
        name=step.as_,
    )
    extras = [f"turning pages with {the(step.next)}"] if step.next else []
    extras += [f"expecting as many as {the(step.total)} says"] if step.total else []
    extras += ["going on in the tab that opens"] * step.opens_tab + ["if it is there"] * step.optional
    for dialog in step.dialogs:
        answer = "Cancel" if not dialog.accept else "OK" if dialog.answer is None else _value(dialog.answer)
        extras.append(f"answering {answer} to {_value(dialog.says)}")
    return ", ".join([words, *extras])


def check_sentence(check: Check) -> str:
    if isinstance(check.backend, Backend):
        backend = check.backend
        record = f"record with {_fields(getattr(backend, backend.count))}"
        headers = f" with {_fields(backend.headers)}" * bool(backend.headers)
        return f"in the reply to GET {backend.get}{headers}, {_COUNTS[backend.count].format(record)}"
    if check.backend:
        return f"your function {check.backend} confirms it"
    claims = [f"the address is {check.url}"] if check.url else []
    claims += [f"{the(text)} shows" for text in check.shows]
    claims += [f"{the(check.value)} holds {_value(check.equals or '')}"] if check.value else []
    if check.count:
        subject = the(getattr(check, check.count)).removeprefix("the " * (check.count != "more"))
        claims.append(_COUNTS[check.count].format(subject + f" that shows {_fields(check.has)}" * bool(check.has)))
    return _where(check) + " and ".join(claims) + ", counting every page" * bool(check.next)


def sends_sentence(sends: Sends) -> str:
    return sends.request + f" with {_fields(sends.fields)}" * bool(sends.fields)


def proof_sentences(workflow: Workflow, write: Step) -> list[str]:
    if checks := workflow.proof_of(write):
        return [check_sentence(check) for check in checks]
    if write.proof == "final":
        return ["the proof of a later write"]
    return ["only the site's reply" if write.proof else "none, so every run ends uncertain"]


def next_move(result: Result) -> str:
    """Whether anything was sent, and what to do now."""
    sent = ", ".join(write.request or write.what for write in result.writes)
    if result.status == "uncertain" and result.workflow == EXPLORING:
        settle = f"wellworn settle {shlex.quote(result.run)}"
        return f"Sent: {sent}. Do not run it again yet. Look at the site, then `{settle} --done` or `--not-done`."
    if result.status == "uncertain":
        return (
            f"Sent: {sent}. Do not run it again yet. `wellworn settle {shlex.quote(result.run)}` repeats the proof; "
            "--done or --not-done gives your word."
        )
    if result.status == "partial":
        done = ", ".join(write.what for write in result.writes if write.state == "proved")
        return f"Done and proved: {done}. The rest was not done: finish it by hand, since a new run would repeat these."
    if result.status == "failed":
        fact = f"Sent: {sent}. Nothing was stored." if result.writes else "Nothing was sent."
        if result.fallback_required and not result.handed_over and "agent was not called" not in result.reason:
            fact += " With ANTHROPIC_API_KEY set and without --no-agent, the agent takes over here."
        return f"{fact} {_NEXT_MOVES.get(result.cause or '', '')}".strip()
    return ""


def plain_slots(text: str) -> str:
    """`${name|digits}` reads <name, digits>, and a wildcard as dots."""
    return re.sub(r"\$\{([^{}]+)\}", lambda found: _slot(*found[1].partition("|")[::2]), text)


def _slot(name: str, conversion: str) -> str:
    if name in ("*", "#", "$"):
        return {"*": "…", "#": "<a number>", "$": "$"}[name]
    return f"<id of {name}>" if conversion == "id" else f"<{name}{f' as {conversion}' * bool(conversion)}>"


def _where(check: Check) -> str:
    if not (check.load or check.created):
        return ""
    page = "the same page" if check.load == HERE else check.load or f"the new record's page, {check.created}"
    steps = "".join(f" then {step_sentence(step)}," for step in check.steps)
    wait = f" once {check.fetches} is answered," * bool(check.fetches)
    return f"on a fresh load of {page},{steps}{wait} "


def the(text: str) -> str:
    parts = parse_target(text).chain()
    return " in ".join(f"the {_NOUNS.get(p.kind, p.kind)}{str(p.alone()).removeprefix(p.kind)}" for p in parts)


def _value(text: str) -> str:
    parts = template.parse(text)
    return text if len(parts) == 1 and not isinstance(parts[0], str) else '"' + text.replace("\n", "\\n") + '"'


def _fields(fields: dict[str, str]) -> str:
    return ", ".join(f"{name} = {_value(text)}" for name, text in fields.items())

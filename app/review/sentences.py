"""Steps, checks and results in plain sentences, for `show`, `diff`, the report and the terminal."""

import re
from typing import assert_never

from wellworn.core import shell
from wellworn.core.result import EXPLORING, Result
from wellworn.core.workflow import template
from wellworn.core.workflow.check_kinds import (
    AtAddress,
    BackendFunction,
    BackendRequest,
    Condition,
    Counted,
    CreatedPage,
    FreshPage,
    HasValue,
    LivePage,
    PageOfWrite,
    Shows,
    conditions_of,
    place_of_check,
)
from wellworn.core.workflow.model import Check, DataRequest, Dialog, Lookup, Sends, Step, Workflow, walk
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
    Texts,
    Upload,
    WaitUntil,
    kind_of_step,
)
from wellworn.core.workflow.target import ANY_PAGER, MARKED_NEXT, Target, parse_target
from wellworn.core.workflow.texts import HANDED
from wellworn.core.workflow.write_plan import proof_of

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
_COUNTS = {
    "one": "there is exactly one {}",
    "none": "there is no {}",
    "one_more": "there is one more {}",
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
    clauses = [action_sentence(step)]
    if step.next and step.next != ANY_PAGER:
        clauses.append(f"turning pages with {the(step.next)}")
    if step.total:
        clauses.append(f"expecting as many as {the(step.total)} says")
    if step.opens_tab:
        clauses.append("going on in the tab that opens")
    if step.may_write:
        clauses.append(f"which may {step.may_write.removesuffix('s')} a record")
    if step.unless:
        clauses.append(f"unless {the(step.unless)} shows that it is done")
    clauses += [f"calling {name} {_value(title)}" for name, title in step.rename.items()]
    if step.where:
        clauses.append(f"keeping those with {_fields(step.where)}")
    clauses += [f"if {the(field)} still holds {_value(text)}" for field, text in step.untouched.items()]
    if step.fresh_form:
        clauses.append("if nobody else has changed the form")
    if step.pages:
        clauses.append("on the first page only")
    clauses += [f"finding the id of {name} {_lookup(lookup)}" for name, lookup in step.ids.items()]
    if step.within and step.irreversible:
        clauses.append(f"waiting up to {step.within} s for the page to send it")
    if step.once_per:
        clauses.append(f"and only once for each {_value(step.once_per)}, also in later runs")
    if step.optional:
        clauses.append("if it is there")
    clauses += [f"answering {_answer(dialog)} to {_value(dialog.says)}" for dialog in step.dialogs]
    return ", ".join(clauses)


def action_sentence(step: Step) -> str:
    """What the step does, without its conditions."""
    match kind := kind_of_step(step):
        case OpenPage(address):
            return f"open {address}"
        case Click(target, how):
            return f"{how}-click {the(target)}" if how else f"click {the(target)}"
        case Hover(target):
            return f"rest the mouse on {the(target)}"
        case Fill(target, text, old_as):
            return f"type {_value(text)} into {the(target)}" + (f", where {old_as} is its old text" if old_as else "")
        case Select(target, options):
            return f"choose {_values(options)} in {the(target)}"
        case SetChecked(target, _, str(condition)):
            return f"tick {the(target)} if {_value(condition)} is true, or else clear it"
        case SetChecked(target, state):
            return f"tick {the(target)}" if state == "checked" else f"clear {the(target)}"
        case Upload(target, files):
            return f"upload {_values(files)} through {the(target)}"
        case Download(target, _, file_type):
            wanted = f", which must be a .{file_type} file" if file_type not in (None, "any") else ""
            return f"click {the(target)} and save the file{wanted}"
        case Drag(target, to):
            return f"drag {the(target)} onto {the(to)}"
        case ReadText(target, name):
            return f"read {the(target)} as {name}"
        case ReadTable(rows, name):
            parts = [*kind.columns, *(f"{field} ({the(part)})" for field, part in kind.fields.items())]
            parts += [f"{field} (the address of {the(link)})" for field, link in kind.links.items()]
            return f"read {', '.join(parts)} of every {_bare(rows)} as {name}"
        case WaitUntil(target, by, seconds):
            again = f"click {the(by)}" if by else "load the page again"
            return f"{again} until {the(target)} is there, for up to {seconds} s"
        case PressKey(key, within):
            return f"press {key} in {the(within)}" if within else f"press {key}"
        case SwitchTab(number):
            return f"switch to tab {number}"
        case ForEach(items, name):
            return f"for each {name} in {items}"
        case IfPresent(target):
            return f"if {the(target)} is there"
        case IfValue(name):
            return f"if {template.slot(name)} is true, or has a value"
        case CallFunction(function):
            return f"call your function {function}"
        case Let(name, value):
            return f"take “{value}” as {name}"
        case _:
            assert_never(kind)


def _answer(dialog: Dialog) -> str:
    if not dialog.accept:
        return "Cancel"
    return "OK" if dialog.answer is None else _value(dialog.answer)


def check_sentence(check: Check) -> str:
    match place := place_of_check(check):
        case LivePage():
            return _claims(check)
        case FreshPage(address):
            return _on_fresh_load(address, check)
        case PageOfWrite():
            return _on_fresh_load("the same page", check)
        case CreatedPage(pattern):
            return _on_fresh_load(f"the new record's page, {pattern}", check)
        case BackendRequest(backend):
            claim = _COUNTS[backend.count].format(_with_fields("record", backend.fields))
            return f"{_in_reply_to(backend)}, {claim}" + (f", and it has {_fields(backend.has)}" if backend.has else "")
        case BackendFunction(name):
            return f"your function {name} confirms it"
        case _:
            assert_never(place)


def _in_reply_to(request: DataRequest) -> str:
    asked = f"{request.method} {request.address}"
    named = {name: text for name, text in request.query.items() if isinstance(text, str) and template.names(text)}
    return f"in the reply to {_with_fields(asked, named | request.headers)}"


def _lookup(lookup: Lookup) -> str:
    return f"{_in_reply_to(lookup)}, as the {lookup.take} of the {_with_fields('record', lookup.where)}"


def _on_fresh_load(page: str, check: Check) -> str:
    clauses = [f"on a fresh load of {page}"]
    clauses += [f"then {step_sentence(step)}" for step in check.steps]
    if check.fetches:
        clauses.append(f"once {check.fetches} is answered")
    return ", ".join([*clauses, _claims(check)])


def _claims(check: Check) -> str:
    return " and ".join(map(_claim, conditions_of(check)))


def _claim(condition: Condition) -> str:
    match condition:
        case AtAddress(address):
            return f"the address is {address}"
        case Shows(target):
            return f"{the(target)} shows"
        case HasValue(target, equals):
            return f"{the(target)} holds {_value(equals)}"
        case Counted(count, target, has, next_page):
            subject = the(target) if count == "more" else _bare(target)
            if has:
                subject += f" that shows {_fields(has)}"
            claim = _COUNTS[count].format(subject)
            if next_page and next_page.alone() == MARKED_NEXT:
                return f"{claim}, counting further pages if a pager is recognised"
            return f"{claim}, counting every page" if next_page else claim
        case _:
            assert_never(condition)


def sends_sentence(sends: Sends, joint: str = " and ") -> str:
    named = [f"{name} = {joint.join(map(_value, sends.texts(name)))}" for name in sends.fields]
    request = sends.request.replace(f" {HANDED}", " to an address that the site hands out")
    request += f", once for each piece of {sends.pieces}," if sends.pieces else ""
    named += [f"{name} as it is stored" for name in sends.as_stored]
    named += ["the form's other fields empty"] if sends.others else []
    return f"{request} with {', '.join(named)}" if named else request


def harmless_sentence(sends: Sends) -> str:
    return sends_sentence(sends, " or ") + (f", since {sends.why}" if sends.why else "")


def proof_sentences(workflow: Workflow, write: Step) -> list[str]:
    if checks := proof_of(workflow, write):
        return [check_sentence(check) for check in checks]
    if write.proof == "final":
        return ["the proof of a later write"]
    return ["only the site's reply" if write.proof else "none, so every run ends uncertain"]


def next_move(result: Result, workflow: Workflow | None = None) -> str:
    """Whether anything was sent, and what to do now."""
    sent = ", ".join(write.request or write.what for write in result.writes)
    if result.status == "uncertain" and result.workflow == EXPLORING:
        settle = f"wellworn settle {shell.quote(result.run)}"
        return f"Sent: {sent}. Do not run it again yet. Look at the site, then `{settle} --done` or `--not-done`."
    if result.status == "uncertain":
        return (
            f"Sent: {sent}. Do not run it again yet. `wellworn settle {shell.quote(result.run)}` repeats the proof; "
            "or check the site yourself, and add --done or --not-done."
        )
    if result.status == "partial":
        done = ", ".join(write.what for write in result.writes if write.state == "proved")
        if workflow and _skips_done_writes(workflow) and not result.handed_over:
            return (
                f"Done and proved: {done}. The rest was not done. Fix the cause and run it again, with a new key if "
                "you gave one. A new run skips the items that are done."
            )
        if result.handed_over:
            return f"Done and proved: {done}. The rest was not done: finish it by hand. A new run would repeat these."
        return (
            f"Done and proved: {done}. The rest was not done. With the same --key or batch, the run goes on from "
            "there, also with a corrected value. Any other run would repeat these writes: finish it by hand instead."
        )
    if result.status == "failed":
        return _after_failure(result, sent)
    return ""


def _skips_done_writes(workflow: Workflow) -> bool:
    """Whether each write is in a loop with `once_per`."""
    in_loops = {id(step) for loop in walk(workflow.steps) if loop.once_per for step in walk(loop.steps)}
    return bool(in_loops) and all(id(write) in in_loops for write in workflow.writes)


def _after_failure(result: Result, sent: str) -> str:
    fact = f"Sent: {sent}. No write was stored." if result.writes else "No write was sent."
    if result.fallback_required and not result.handed_over and "agent was not called" not in result.reason:
        fact += " With ANTHROPIC_API_KEY set and without --no-agent, the agent takes over here."
    return f"{fact} {_NEXT_MOVES.get(result.cause or '', '')}".strip()


def plain_slots(text: str) -> str:
    """Makes slots readable: `${name|digits}` becomes <name as digits>, and a wildcard becomes dots."""
    return re.sub(r"\$\{([^{}]+)\}", lambda found: _slot(*found[1].partition("|")[::2]), text)


def _slot(name: str, conversion: str) -> str:
    if name in ("*", "#", "$"):
        return {"*": "…", "#": "<a number>", "$": "$"}[name]
    kind, _, text = conversion.partition(" ")
    if kind in template.CHOICES:
        return f'<"{text}" {kind} {name}>'
    if conversion == "id":
        return f"<id of {name}>"
    return f"<{name} as {conversion}>" if conversion else f"<{name}>"


def the(target: Target | str) -> str:
    return f"the {_bare(parse_target(target) if isinstance(target, str) else target)}"


def _bare(target: Target) -> str:
    """The target in words, without its article."""
    words = _NOUNS.get(target.kind, target.kind) + str(target.alone()).removeprefix(target.kind)
    return f"{words} in {the(target.scope)}" if target.scope else words


def _value(text: str) -> str:
    parts = template.parse(text)
    return text if len(parts) == 1 and not isinstance(parts[0], str) else '"' + text.replace("\n", "\\n") + '"'


def _values(texts: Texts) -> str:
    return _value(texts) if isinstance(texts, str) else ", ".join(map(_value, texts))


def _with_fields(subject: str, fields: dict[str, str]) -> str:
    return f"{subject} with {_fields(fields)}" if fields else subject


def _fields(fields: dict[str, str]) -> str:
    return ", ".join(f"{name} = {_value(text)}" for name, text in fields.items())

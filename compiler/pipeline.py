"""The passes, in order. They are pure: the same trace and answers always give the same workflow."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath

from pydantic import ValidationError

from wellworn.compiler import doubts, events
from wellworn.compiler.asking import Ask, nobody
from wellworn.compiler.classify import banners, requests
from wellworn.compiler.classify.login import find_logins
from wellworn.compiler.clean import cleanup, dead_ends, gestures, marks, shortcuts
from wellworn.compiler.data.lookups import follow_ids
from wellworn.compiler.proofs.evidence import Evidence
from wellworn.compiler.proofs.from_data import from_data_if_it_held
from wellworn.compiler.proofs.inference import infer_proof
from wellworn.compiler.proofs.list_request import with_list_request
from wellworn.compiler.proofs.new_record import with_notice_of_a_new_record
from wellworn.compiler.steps import actions, lists, logins, loops, reads, sends, uses, waits
from wellworn.compiler.steps.checks import CheckFinder, keys_of
from wellworn.compiler.steps.complaints import note_replies
from wellworn.compiler.steps.harmless import HarmlessCalls
from wellworn.compiler.steps.hidden_writes import mark_hidden_writes
from wellworn.compiler.steps.surroundings import check_surroundings
from wellworn.compiler.steps.tabs import with_tab_switches
from wellworn.compiler.steps.targets import UNFINISHED, Namer
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.values import boxes
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.controls import assign_controls
from wellworn.compiler.values.flow import Flow, start_flow
from wellworn.compiler.warning_kinds import CompileWarning, UnusedParameter
from wellworn.compiler.words import COMMITTING, words_in
from wellworn.core.errors import BadInput
from wellworn.core.page import healing
from wellworn.core.trace import Trace
from wellworn.core.workflow import template
from wellworn.core.workflow.model import VERSION, Check, Fingerprint, Parameter, Step, Workflow
from wellworn.core.workflow.target import parse_target
from wellworn.core.workflow.walk import names_in, templates


@dataclass(frozen=True)
class Compiled:
    workflow: Workflow
    warnings: list[CompileWarning]
    moves: list[RecordedAction] = field(default_factory=list)  # of the task, with every round and before any shortcut
    analysis: tuple[Timeline, Flow] | None = None
    task: list[RecordedAction] = field(default_factory=list)  # the moves that became steps


def compile_trace(
    trace: Trace,
    *,
    name: str | None = None,
    outputs: dict[str, str] | None = None,
    direct: bool = True,
    ask: Ask = nobody,
    may_only_look: bool = False,
) -> Compiled:
    """Compiles one recording. Without `direct`, the links and searches at the start are kept as recorded."""
    try:
        trace = marks.as_meant(trace)
        if uses.uses_of(trace):
            return _compile_with_uses(trace, name, outputs, direct, ask)
        return _compile_actions(trace, name, outputs, direct, ask, may_only_look)
    except BadInput:
        raise
    except ValueError as error:  # from a parser, or from the workflow's own checks
        raise BadInput(
            f"The trace holds something that cannot be compiled ({_cause_of(error)}). Record the task again."
        ) from error


def _compile_with_uses(
    trace: Trace, name: str | None, outputs: dict[str, str] | None, direct: bool, ask: Ask
) -> Compiled:
    def compile_own(own: Trace) -> uses.OwnPart:
        compiled = _compile_actions(own, name, outputs, direct, ask)
        return compiled.workflow, compiled.warnings, compiled.moves

    workflow, warnings = uses.compile_with_uses(trace, compile_own)
    workflow.name = name or _name_for(workflow.task)
    return Compiled(workflow, warnings)


def _compile_actions(
    trace: Trace, name: str | None, outputs: dict[str, str] | None, direct: bool, ask: Ask, may_only_look: bool = False
) -> Compiled:
    line = events.timeline_of(trace)
    marked = marks.split_proofs(line, trace)
    flow = start_flow(line)
    cleanup.merge_gestures(line)
    boxes.find_booleans(line, flow)
    gestures.fold_into_values(line)
    has_outputs = bool(outputs) or any(move.verb == "mark" for move in line.moves)
    requests.label_calls(line, has_outputs=has_outputs)
    with line.leaving_out("it missed, and was repeated"):
        cleanup.drop_missed_clicks(line)
    with line.leaving_out("the form was refused, and sent again"):
        dead_ends.drop_failed_tries(line)
    interruptions = banners.split_interruptions(line, flow)
    with line.leaving_out("it changed nothing, or was corrected"):
        cleanup.drop_noise(line)
    signed_in = find_logins(line, flow)
    if login := signed_in.moves:
        requests.label_calls(line, has_outputs=has_outputs)  # what follows a login is how the page loads
    returned = reads.add_outputs(line, flow, outputs or {})
    lists.add_listed_values(line, flow, login)
    reads.add_carried_values(line, flow, login)
    waits.fold_reloads(line)
    with line.leaving_out("it was a detour"):
        cleanup.drop_detours(line)
        dead_ends.drop_wrong_turns(line)
    if len(line.moves) < 2 and not may_only_look:
        raise BadInput("The trace holds no action. Record again, and do the task before you stop.")
    if trace.header.params is None:
        actions.propose_parameters(line, flow, login)
    boxes.assign_boxes(line, flow, login)
    assign_controls(line, flow, login, ask)
    actions.ask_for_date_order(line, flow, ask)
    actions.note_typing(line, flow)
    actions.build_steps(line, flow)
    waits.build_waits(line, flow)

    addresses = Addresses(line, flow)
    sends.mark_writes(line, flow, addresses)
    follow_ids(line, flow, addresses)
    harmless = HarmlessCalls(line, flow, addresses)
    if login and login[-1] is line.moves[-1] and not (may_only_look or signed_in.others):
        login = signed_in.own = []  # signing in is the task
    task = _task_moves(line, login)
    final = _add_checks(line, flow, addresses, task, marked)
    mark_hidden_writes(line, flow, addresses, task)
    note_replies(line, flow, task)
    with _or_warned(line, "What nobody touched could not be checked"):
        check_surroundings(line, flow, task)
    other_logins = [logins.other_login(line, addresses, site, moves) for site, moves in signed_in.others.items()]
    # If each item has its own write, the first steps may be part of the first round.
    has_rounds = bool(flow.items) and sum(bool(move.writes) for move in task) > 1
    start, moves = task[0].step.open, task
    if direct and not has_rounds:
        task = shortcuts.shorten(shortcuts.start_inside(task, signed_in.own, addresses), addresses)
    body = lists.fold_into_loop(loops.fold(with_tab_switches(task), flow), task, flow, addresses)
    final = _proof_as_final(task, body) or final

    sentence = _sentence(trace.header.task, flow) or _made_up_task(task, flow)
    workflow = Workflow(
        wellworn=VERSION,
        name=name or _name_for(sentence),
        task=sentence,
        site=addresses.site,
        browser=trace.header.browser,
        outputs=returned,
        login=logins.own_login(
            signed_in.own, None if start == body[0].open else start, Namer(line, flow, task[-1].view), task
        ),
        other_logins=other_logins,
        interruptions=_interruptions(line, flow, interruptions),
        steps=body,
        final=final,
        reads=harmless.patterns("read") if login else harmless.patterns("read", "login"),
        background=harmless.patterns("background"),
        fingerprints=_fingerprints(addresses, [*login, *task]),
    )
    _declare_values(workflow, line, flow)
    workflow = lists.with_field_names(workflow, flow)
    doubts.warn_of(workflow, line, login)
    return Compiled(workflow, line.warnings, moves, (line, flow), task)


def _task_moves(line: Timeline, login: list[RecordedAction]) -> list[RecordedAction]:
    """The task's moves, without the login, and without the last steps that only look at the result."""
    moves = [move for move in line.moves if move not in login and (move.verb != "mark" or move.reads_as)]
    end = max(
        (at for at, move in enumerate(moves) if move.writes or move.reads_as or move.downloads), default=len(moves)
    )
    if not any(move.writes for move in moves) and any(m.sets_a_value or requests.commits(m) for m in moves[end + 1 :]):
        return moves  # no write marks the end of the task, and it continued after its last read
    for move in moves[end + 1 :]:
        if move.verb == "click" and words_in(move.label) & (COMMITTING - {"close", "cancel", "apply", "submit"}):
            line.warn(f"`{move.step}` came after the last write and sent nothing, so it was left out.")
    return moves[: end + 1]


def _proof_as_final(task: list[RecordedAction], body: list[Step]) -> list[Check]:
    """Takes the last write's proof from its step. One with a check of the live page stays, or it would not count."""
    last = next((move.step for move in reversed(task) if move.writes), None)
    if not (last and isinstance(last.proof, list) and any(step is last for step in body)):
        return []
    stored = [check for check in last.proof if check.is_proof]
    if stored != last.proof and not any(move.step.proof == "final" for move in task):
        return []
    last.proof = None
    return stored


def _add_checks(
    line: Timeline, flow: Flow, addresses: Addresses, task: list[RecordedAction], marked: list[RecordedAction]
) -> list[Check]:
    checker, writes = CheckFinder(line, flow, addresses), [move for move in task if move.writes]
    for move in task:
        with _or_warned(line, f"No check could be made after `{move.step}`"):
            checker.add_after(move)
    for move in writes or [move for move in task[-1:] if move.verb in ("click", "press")]:
        move.step.before.append(unfinished := Check(shows=[f'text "{UNFINISHED}"']))
        with _or_warned(line, f"The checks before `{move.step}` could not be made. Replace the {UNFINISHED}"):
            checker.add_before(move)
            move.step.before.remove(unfinished)
    for move in writes:
        with _or_warned(line, f"No proof could be made of `{move.step}`"):
            evidence = Evidence(line, flow, addresses, move)
            if move is not writes[-1] and line.following(move) is writes[-1] and evidence.only_asks_first():
                move.step.proof = "final"
                continue
            proof = with_notice_of_a_new_record(from_data_if_it_held(infer_proof(evidence), evidence), evidence)
            proof = marks.with_marked(proof, marked, evidence)
            move.step.proof = [with_list_request(check, evidence) for check in proof] or None
    if len(writes) == 1 and not any(move.sets_a_value and move.document == writes[0].document for move in task):
        _add_opposite(line, flow, writes[0])
    for move in writes:
        if move.step.proof is None and _is_proved_by_the_last(move, task):
            move.step.proof = "final"
        elif move.step.proof is None:
            line.warn(
                f"No recorded page shows the result of `{move.step}`, so runs will end uncertain. Record again and "
                "look at the result before you stop, or add a backend check."
            )
    return [] if writes or task[-1].reads_as else marks.shown_at_the_end(line, flow, marked) or checker.final()


@contextmanager
def _or_warned(line: Timeline, what: str) -> Iterator[None]:
    """Turns an error into a warning, so that one unusual element does not lose the whole recording."""
    try:
        yield
    except ValueError as error:
        line.warn(f"{what} ({_cause_of(error)}).")


def _cause_of(error: ValueError) -> str:
    return (error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)).rstrip(".")


def _is_proved_by_the_last(write: RecordedAction, task: list[RecordedAction]) -> bool:
    """Whether the last proof shows a value that only this write can have stored. A shared key is not enough."""
    later = [move for move in task if move.order > write.order]
    if not (last := next((move for move in reversed(later) if move.writes), None)):
        return False
    given_again = names_in([[move.step.with_, str(move.target)] for move in later])
    keys = keys_of(task)
    shared = keys & names_in([last.step.sends, last.step.before])
    return bool((names_in(write.step.sends) - given_again - shared) & names_in(last.step.proof))


def _add_opposite(line: Timeline, flow: Flow, move: RecordedAction) -> None:
    """Sets `unless` if the write turns its button into the opposite, such as Enable into Disable."""
    target, node, outcome = move.target, move.node, line.outcome(move)
    if move.step.action != "click" or target is None or node is None or outcome is None or target.name is None:
        return
    scope = target.split_frame()[0].scope
    record = outcome.page.find_one(scope, flow.values) if scope and scope.names() else None
    before = move.view.page.find_one(scope, flow.values) if scope else None
    if record is None or before is None or target.alone().names():
        return
    was, now = (
        [one.get("name", "") for one in part.iter() if one.get("role") == node.get("role")] for part in (before, record)
    )
    turned = [(old, new) for old, new in zip(was, now, strict=False) if old != new]
    if len(was) == len(now) and len(turned) == 1 and turned[0][0] == move.label and turned[0][1]:
        move.step.unless = str(replace(target, name=flow.literal(turned[0][1])))


def _interruptions(line: Timeline, flow: Flow, moves: list[RecordedAction]) -> list[Step]:
    targets = [Namer(line, flow, move.view).framed(move.target) for move in moves if move.target]
    return [Step(click="text").aimed_at(target) for target in dict.fromkeys(targets)]


def _fingerprints(addresses: Addresses, moves: list[RecordedAction]) -> dict[str, Fingerprint]:
    prints: dict[str, Fingerprint] = {}
    for move in moves:
        if move.node is None or move.target is None or move.reads_as or move.step.until:
            continue
        taken = Fingerprint() if move.target.alone().names() else healing.take(move.view.page, move.node)
        if move.target.kind == "css" and not move.target.holding:
            taken.label = move.label or None
        if move.step.unless:  # it must never be healed into its opposite
            taken.near.append(template.render(parse_target(move.step.unless).name or "", {}))
        is_data = [label for label in taken.near if template.names(addresses.flow.within(label))]
        taken.near = [label for label in taken.near if label not in is_data]
        if prints.setdefault(str(move.target), taken) != taken:
            prints[f"{move.target} at {addresses.to_recognise(move.view.url)}"] = taken
    return prints


def _declare_values(workflow: Workflow, line: Timeline, flow: Flow) -> None:
    acting = [workflow.logins, workflow.steps]
    uses = [(place, name) for place, text in templates(acting) for name in template.names(text)]
    looped = {step.each for step in workflow.steps if step.each}
    used = {name for _, name in uses} | looped
    entered = {name for place, name in uses if not {"sends", "before", "after", "proof"}.intersection(place)} | looped
    workflow.secrets = sorted(flow.secrets & {n for _, text in templates(workflow) for n in template.names(text)})
    for name in flow.parameters:
        example = flow.values[name]
        kind = "file" if name in flow.files else "string" if isinstance(example, str) else "list"
        kind = "boolean" if name in flow.booleans else kind
        parameter = workflow.parameters[name] = Parameter.model_validate({"type": kind, "example": example})
        parameter.same_as, parameter.doubt = flow.same_as.get(name), flow.doubts.get(name)
        if name in flow.fixed:
            parameter.enum = [str(example)]
        if name not in used:
            parameter.enum = [example] if isinstance(example, str) else list(map(str, example))
            text = f"No step uses {name}, so runs accept only {example!r}. Type or choose it while you record."
            line.warn(UnusedParameter(text, name))
        elif name not in entered:
            line.warn(f"No step enters {name}. It is only checked, so a run stops unless the page holds it already.")


def _sentence(task: str, flow: Flow) -> str:
    for name in flow.files:  # a file's folder says nothing about the task
        task = task.replace(str(flow.values[name]), PureWindowsPath(str(flow.values[name])).name)
    sentence = flow.within(task, flow.values.keys() - flow.listed.keys(), short_too=True)
    for whole, item in flow.items.items():
        sentence = re.sub(rf"(\$\{{{item}\}}(, | and |, and )?)+(?<=\}})", template.slot(whole), sentence)
    return boxes.in_sentence(sentence, flow).replace("|filename", "")


def _made_up_task(moves: list[RecordedAction], flow: Flow) -> str:
    last = next((move for move in reversed(moves) if move.writes), moves[-1])
    values = ", ".join(f"{name.replace('_', ' ')} {template.slot(name)}" for name in flow.parameters)
    return flow.literal(last.label[:40] if not last.reads_as else f"Read {last.reads_as}") + (
        f" with {values}" if values else ""
    )


def _name_for(task: str) -> str:
    words = re.findall(r"[^\W_]+", re.sub(r"\$\{[^}]*\}", " ", task).lower())
    filler = {"a", "an", "the", "of", "to", "with", "and", "in", "on", "at", "for", "from", "that", "it"}
    return "-".join([word for word in words if word not in filler][:3])[:60] or "workflow"

"""The passes, in order. They are pure: the same trace and answers always give the same workflow."""

from dataclasses import dataclass, field, replace

from wellworn.compiler import checking, chosen, declarations, doubts, events, extent, naming
from wellworn.compiler.asking import Ask, nobody
from wellworn.compiler.classify import banners, requests
from wellworn.compiler.classify.login import find_logins
from wellworn.compiler.clean import cleanup, dead_ends, gestures, marks, shortcuts
from wellworn.compiler.data.lookups import follow_ids
from wellworn.compiler.steps import actions, lists, logins, loops, reads, sends, uses, waits
from wellworn.compiler.steps.complaints import note_replies
from wellworn.compiler.steps.harmless import HarmlessCalls
from wellworn.compiler.steps.hidden_writes import mark_hidden_writes
from wellworn.compiler.steps.hovers import add_hovers
from wellworn.compiler.steps.surroundings import check_surroundings
from wellworn.compiler.steps.tabs import with_tab_switches
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.values import boxes
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.controls import assign_controls
from wellworn.compiler.values.flow import Flow, start_flow
from wellworn.compiler.warning_kinds import CompileWarning
from wellworn.core.errors import BadInput
from wellworn.core.trace import Trace
from wellworn.core.workflow.model import VERSION, Workflow


@dataclass(frozen=True)
class Compiled:
    workflow: Workflow
    warnings: list[CompileWarning]
    moves: list[RecordedAction] = field(default_factory=list)  # of the task, with every round and before any shortcut
    analysis: tuple[Timeline, Flow] | None = None
    task: list[RecordedAction] = field(default_factory=list)  # the moves that became steps


@dataclass(frozen=True)
class _Options:
    name: str | None
    outputs: dict[str, str]
    direct: bool
    ask: Ask
    proposes_parameters: bool
    may_only_look: bool = False
    is_a_part: bool = False

    def name_for(self, sentence: str) -> str:
        return self.name or naming.name_for(sentence)


def compile_trace(
    trace: Trace,
    *,
    name: str | None = None,
    outputs: dict[str, str] | None = None,
    direct: bool = True,
    ask: Ask = nobody,
    may_only_look: bool = False,
    is_a_part: bool = False,
) -> Compiled:
    """Compiles one recording. Without `direct`, the links and searches at the start are kept as recorded.

    With `is_a_part`, the task writes or reads elsewhere, so the last click need not be its purpose.
    """
    ask = chosen.with_answers(trace.choices, ask)
    options = _Options(name, outputs or {}, direct, ask, proposes_parameters=not marks.names_all_parameters(trace))
    try:
        trace = marks.as_meant(trace)
        if uses.uses_of(trace):
            return _compile_with_uses(trace, replace(options, proposes_parameters=False))
        return _compile_actions(trace, replace(options, may_only_look=may_only_look, is_a_part=is_a_part))
    except BadInput:
        raise
    except ValueError as error:  # from a parser, or from the workflow's own checks
        raise BadInput(
            f"The trace holds something that cannot be compiled ({doubts.cause_of(error)}). Record the task again."
        ) from error


def _compile_with_uses(trace: Trace, options: _Options) -> Compiled:
    def compile_own(own: Trace) -> uses.OwnPart:
        compiled = _compile_actions(own, options)
        return compiled.workflow, compiled.warnings, compiled.moves

    workflow, warnings = uses.compile_with_uses(trace, compile_own)
    workflow.name = options.name_for(workflow.task)
    return Compiled(workflow, warnings)


def _compile_actions(trace: Trace, options: _Options) -> Compiled:
    line = events.timeline_of(trace)
    marked = marks.split_proofs(line, trace)
    flow = start_flow(line)

    # What the person did, and what each request was for.
    cleanup.merge_gestures(line)
    boxes.find_booleans(line, flow)
    gestures.fold_into_values(line)
    has_outputs = _has_outputs(line, options)
    requests.label_calls(line, has_outputs=has_outputs, is_a_part=options.is_a_part)
    with line.leaving_out("it missed, and was repeated"):
        cleanup.drop_missed_clicks(line)
    with line.leaving_out("the form was refused, and sent again"):
        dead_ends.drop_failed_tries(line)
    interruptions = banners.split_interruptions(line, flow)
    with line.leaving_out("it changed nothing, or was corrected"):
        cleanup.drop_noise(line)
    signed_in = find_logins(line, flow)
    if login := signed_in.moves:
        # What follows a login is how the page loads.
        requests.label_calls(line, has_outputs=has_outputs, is_a_part=options.is_a_part)

    # What the task reads, and which moves it does not need.
    returned = reads.add_outputs(line, flow, options.outputs)
    lists.add_listed_values(line, flow, login)
    reads.add_carried_values(line, flow, login)
    waits.fold_reloads(line)
    with line.leaving_out("it was a detour"):
        cleanup.drop_detours(line)
        dead_ends.drop_wrong_turns(line)
    if len(line.moves) < 2 and not options.may_only_look:
        raise BadInput("The trace holds no action. Record again, and do the task before you stop.")

    # A step for each move, and the requests that it may send.
    _build_steps(line, flow, login, options)
    addresses = Addresses(line, flow)
    sends.mark_writes(line, flow, addresses)
    follow_ids(line, flow, addresses)
    harmless = HarmlessCalls(line, flow, addresses)
    if not options.may_only_look and extent.is_only_a_login(line, signed_in):
        login = signed_in.own = []
    moves = extent.task_moves(line, login)

    # Checks and proofs.
    final = checking.add_checks(addresses, moves, marked)
    mark_hidden_writes(line, flow, addresses, moves)
    note_replies(line, flow, moves)
    with doubts.or_warned(line, "What nobody touched could not be checked"):
        check_surroundings(line, flow, moves)

    # Shortcuts and loops.
    other_logins = [logins.other_login(line, addresses, site, own) for site, own in signed_in.others.items()]
    start = moves[0].step.open
    task = _with_shortcuts(moves, signed_in.own, addresses, options)
    body = lists.fold_into_loop(loops.fold(with_tab_switches(task), flow), task, flow, addresses)
    final = checking.proof_as_final(task, body) or final

    sentence = naming.task_sentence(trace.header.task, task, flow)
    login_page = None if start == body[0].open else start
    workflow = Workflow(
        wellworn=VERSION,
        name=options.name_for(sentence),
        task=sentence,
        site=addresses.site,
        browser=trace.header.browser,
        outputs=returned,
        login=logins.own_login(signed_in.own, login_page, Namer(line, flow, task[-1].view), task),
        other_logins=other_logins,
        interruptions=declarations.interruptions(line, flow, interruptions),
        steps=body,
        final=final,
        reads=harmless.patterns("read") if login else harmless.patterns("read", "login"),
        background=harmless.patterns("background"),
        fingerprints=declarations.fingerprints(addresses, [*login, *task]),
    )
    declarations.declare_values(workflow, line, flow)
    workflow = lists.with_field_names(workflow, flow)
    doubts.warn_of(workflow, line, login)
    return Compiled(workflow, line.warnings, moves, (line, flow), task)


def _has_outputs(line: Timeline, options: _Options) -> bool:
    return bool(options.outputs) or any(move.verb == "mark" for move in line.moves)


def _build_steps(line: Timeline, flow: Flow, login: list[RecordedAction], options: _Options) -> None:
    if options.proposes_parameters:
        actions.propose_parameters(line, flow, login)
    chosen.assign_chosen_boxes(line, flow)
    boxes.assign_boxes(line, flow, login)
    assign_controls(line, flow, login, options.ask)
    actions.ask_for_date_order(line, flow, options.ask)
    actions.note_typing(line, flow)
    add_hovers(line, flow)
    actions.build_steps(line, flow)
    chosen.choose_columns(line, flow)
    waits.build_waits(line, flow)


def _with_shortcuts(
    task: list[RecordedAction], login: list[RecordedAction], addresses: Addresses, options: _Options
) -> list[RecordedAction]:
    # If each item has its own write, the first steps may be part of the first round.
    has_rounds = bool(addresses.flow.items) and sum(bool(move.writes) for move in task) > 1
    if has_rounds or not options.direct:
        return task
    return shortcuts.shorten(shortcuts.start_inside(task, login, addresses), addresses)

"""Gives the task's steps their checks, and each write its proof."""

from dataclasses import replace
from http import HTTPStatus

from wellworn.compiler.clean import marks
from wellworn.compiler.doubts import or_warned
from wellworn.compiler.moves import moves_until
from wellworn.compiler.proofs.evidence import Evidence, uploads_for
from wellworn.compiler.proofs.from_data import from_data_if_it_held
from wellworn.compiler.proofs.inference import infer_proof
from wellworn.compiler.proofs.list_request import with_list_request
from wellworn.compiler.proofs.new_record import with_notice_of_a_new_record
from wellworn.compiler.steps.checks import CheckFinder, keys_of
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.values.flow import Flow
from wellworn.core.page.snapshot import Node
from wellworn.core.workflow.model import Check, Step
from wellworn.core.workflow.unfinished import UNFINISHED
from wellworn.core.workflow.walk import names_in


def add_checks(addresses: Addresses, task: list[RecordedAction], marked: list[RecordedAction]) -> list[Check]:
    """Returns the final checks, which only a task that neither writes nor ends with a read needs."""
    line, flow = addresses.line, addresses.flow
    checker, writes = CheckFinder(line, flow, addresses), [move for move in task if move.writes]
    _add_checks_after(line, checker, task)
    _add_checks_before(line, checker, writes or _closing_click(task))
    if writes:
        _add_proofs(addresses, writes, marked)
        if _is_a_lone_button(writes, task):
            _add_opposite(line, flow, writes[0])
        _settle_the_unproved(line, writes, task)
        return []
    if task[-1].reads_as:
        return []
    return marks.shown_at_the_end(line, flow, marked) or checker.final()


def _closing_click(task: list[RecordedAction]) -> list[RecordedAction]:
    return [move for move in task[-1:] if move.verb in ("click", "press")]


def _add_checks_after(line: Timeline, checker: CheckFinder, moves: list[RecordedAction]) -> None:
    for move in moves:
        with or_warned(line, f"No check could be made after `{move.step}`"):
            checker.add_after(move)


def _add_checks_before(line: Timeline, checker: CheckFinder, moves: list[RecordedAction]) -> None:
    for move in moves:
        unfinished = Check(shows=[f'text "{UNFINISHED}"'])  # it stays if the real checks cannot be made
        move.step.before.append(unfinished)
        with or_warned(line, f"The checks before `{move.step}` could not be made. Replace the {UNFINISHED}"):
            checker.add_before(move)
            move.step.before.remove(unfinished)


def _add_proofs(addresses: Addresses, writes: list[RecordedAction], marked: list[RecordedAction]) -> None:
    line, last = addresses.line, writes[-1]
    for move in writes:
        with or_warned(line, f"No proof could be made of `{move.step}`"):
            evidence = Evidence(line, addresses.flow, addresses, move)
            if move is not last and line.following(move) is last and evidence.only_asks_first():
                move.step.proof = "final"
            else:
                move.step.proof = _proof(evidence, marked) or None


def _proof(evidence: Evidence, marked: list[RecordedAction]) -> list[Check]:
    proof = infer_proof(evidence)
    proof = from_data_if_it_held(proof, evidence)
    proof = with_notice_of_a_new_record(proof, evidence)
    proof = marks.with_marked(proof, marked, evidence)
    return [with_list_request(check, evidence) for check in proof]


def _settle_the_unproved(line: Timeline, writes: list[RecordedAction], task: list[RecordedAction]) -> None:
    for move in writes:
        last = writes[-1]
        needs_the_last = move.step.proof is None or uploads_for(move, last)
        only_prepares = _is_a_page_of_a_wizard(move, last) or _only_leads_to_a_removal(line, move, last)
        if only_prepares or (needs_the_last and _is_proved_by_the_last(move, task)):
            move.step.proof = "final"
        elif move.step.proof is None:
            line.warn(
                f"No recorded page shows the result of `{move.step}`, so runs will end uncertain. Record again and "
                "look at the result before you stop, or add a backend check."
            )


def _is_a_page_of_a_wizard(move: RecordedAction, last: RecordedAction) -> bool:
    """A wizard may have each page checked, and then send it all again. Its summary shows nothing that is stored."""
    if move is last or last.step.proof is None or (move.document, move.url) != (last.document, last.url):
        return False
    page, whole = move.writes[0], last.writes[-1]
    filled = {name: texts for name, texts in page.event.fields.items() if any(texts)}
    is_sent_again = bool(filled) and filled.items() <= whole.event.fields.items()
    return is_sent_again and whole.status == HTTPStatus.CREATED and page.status != HTTPStatus.CREATED


def _only_leads_to_a_removal(line: Timeline, move: RecordedAction, last: RecordedAction) -> bool:
    """A form may be posted only to bring the page that asks whether to remove its record."""
    proof = last.step.proof
    if line.following(move) is not last or not move.loads or not isinstance(proof, list):
        return False
    ids = [one for pick in moves_until(line, move.order) if pick.picked_by for one in pick.action.ids]
    picked = move.writes[0].carried(ids)
    return any(check.none for check in proof) and bool(picked) and last.writes[0].carries_all(picked)


def _is_proved_by_the_last(write: RecordedAction, task: list[RecordedAction]) -> bool:
    """Whether the last proof shows a value that only this write can have stored. A shared key is not enough."""
    later = [move for move in task if move.order > write.order]
    if not (last := next((move for move in reversed(later) if move.writes), None)):
        return False
    given_again = names_in([[move.step.with_, str(move.target)] for move in later])
    keys = keys_of(task)
    shared = keys & names_in([last.step.sends, last.step.before])
    return bool((names_in(write.step.sends) - given_again - shared) & names_in(last.step.proof))


def _is_a_lone_button(writes: list[RecordedAction], task: list[RecordedAction]) -> bool:
    """Whether the task has one write, and enters nothing on that write's page."""
    return len(writes) == 1 and not any(move.sets_a_value and move.document == writes[0].document for move in task)


def _add_opposite(line: Timeline, flow: Flow, move: RecordedAction) -> None:
    """Sets `unless` if the write turns its button into the opposite, such as Enable into Disable."""
    target = move.target
    if move.step.action != "click" or target is None or target.name is None:
        return
    node, outcome, scope = move.node, line.outcome(move), target.split_frame()[0].scope
    if node is None or outcome is None or not scope:
        return
    after = outcome.page.find_one(scope, flow.values) if scope.names() else None
    before = move.view.page.find_one(scope, flow.values)
    if not target.alone().names() and (opposite := _new_name(move.label, node.get("role"), before, after)):
        move.step.unless = str(replace(target, name=flow.literal(opposite)))


def _new_name(label: str, role: str | None, before: Node | None, after: Node | None) -> str:
    """What a record's control is called afterwards, if it is the only one of its role that was renamed."""
    if before is None or after is None:
        return ""
    was, now = _names_of(role, before), _names_of(role, after)
    turned = [(old, new) for old, new in zip(was, now, strict=False) if old != new]
    if len(was) != len(now) or len(turned) != 1:
        return ""
    old, new = turned[0]
    return new if old == label else ""


def _names_of(role: str | None, record: Node) -> list[str]:
    return [node.get("name", "") for node in record.iter() if node.get("role") == role]


def proof_as_final(task: list[RecordedAction], body: list[Step]) -> list[Check]:
    """Takes the last write's proof from its step. One with a check of the live page stays, or it would not count."""
    last = _last_write_outside_loops(task, body)
    if last is None or not isinstance(last.proof, list):
        return []
    stored = [check for check in last.proof if check.is_proof]
    if stored != last.proof and not any(move.step.proof == "final" for move in task):
        return []
    last.proof = None
    return stored


def _last_write_outside_loops(task: list[RecordedAction], body: list[Step]) -> Step | None:
    """The step of the last write. None if that is inside a loop."""
    last = next((move.step for move in reversed(task) if move.writes), None)
    return last if any(step is last for step in body) else None

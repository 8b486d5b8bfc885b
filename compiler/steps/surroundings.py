"""Checks of what a run did not set itself: a remembered switch or filter, a basket, and a colleague's change."""

from wellworn.compiler.data.recorded import records_of
from wellworn.compiler.steps.checks import is_chooser
from wellworn.compiler.steps.read_targets import to_read
from wellworn.compiler.steps.targets import Namer
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Timeline
from wellworn.compiler.values.flow import Flow
from wellworn.compiler.values.untouched import Untouched
from wellworn.compiler.words import names_an_id
from wellworn.core.page.snapshot import Node, lineage
from wellworn.core.records.on_pages import is_record
from wellworn.core.workflow.bodies import Fields
from wellworn.core.workflow.field_rules import is_empty
from wellworn.core.workflow.model import Backend, Check
from wellworn.core.workflow.target import Target
from wellworn.core.workflow.unfinished import is_placeholder
from wellworn.core.workflow.walk import names_in

CHECKED, UNCHECKED = "it is checked", "it differs from run to run"
REST_OF_FORM, REST_OF_RECORD = "the rest of the form", "the rest of the record"
MOST_FILTERS, MOST_DEFAULTS = 8, 12


def check_surroundings(line: Timeline, flow: Flow, task: list[RecordedAction]) -> None:
    all_choosers = list(filter(is_chooser, task))
    for move in task:
        choosers = [one for one in all_choosers if one.order <= move.order]
        untouched = Untouched(line, flow, move)
        if move.step.reads_a_list:
            _keep_as_left(line, flow, move, untouched.filters()[:MOST_FILTERS])
        elif move.writes and move.node is not None:
            _check_page_of_write(untouched, choosers, task)
        if choosers and _sends_a_filled_form(untouched, choosers):
            _keep_colleagues_changes(line, move, untouched, is_new=untouched.first_touch(task) is not None)


def _check_page_of_write(untouched: Untouched, choosers: list[RecordedAction], task: list[RecordedAction]) -> None:
    line, flow, move = untouched.line, untouched.flow, untouched.move
    _keep_as_left(line, flow, move, untouched.switches(choosers[0].view if choosers else None))
    move.step.before += _alone_in_its_list(line, flow, move, task)
    if _sends_a_filled_form(untouched, choosers) and (first := untouched.first_touch(task)):
        _keep_as_left(line, flow, first, untouched.defaults_at(first)[:MOST_DEFAULTS])


def _sends_a_filled_form(untouched: Untouched, choosers: list[RecordedAction]) -> bool:
    return bool(untouched.move.writes and untouched.move.controls) and not untouched.is_blank_form(choosers)


def _is_checked(line: Timeline, move: RecordedAction, what: str) -> bool:
    question = f"Must {what} be as it was, at `{move.step}`?"
    return line.decisions.choose("untouched", move.order, question, (CHECKED, UNCHECKED), part=what) == CHECKED


def _keep_as_left(line: Timeline, flow: Flow, move: RecordedAction, fields: list[Node]) -> None:
    for node in fields:
        target = to_read(Namer(line, flow, move.view), node)
        if not is_placeholder(target) and not target.nth and _is_checked(line, move, str(target)):
            move.step.untouched[str(target)] = flow.literal(move.view.page.value(node))


def _alone_in_its_list(line: Timeline, flow: Flow, move: RecordedAction, task: list[RecordedAction]) -> list[Check]:
    """A write may take all that its page lists, as an order takes the basket."""
    if not (taken := _taken_along(line, flow, move, task)):
        return []
    namer = Namer(line, flow, move.view)
    for node, piece in namer.page.pieces:
        record = next(filter(is_record, lineage(node)), None)
        if record is None or not flow.whole(piece, names=taken):
            continue
        is_acted_in = record in lineage(move.node if move.node is not None else node)
        if not is_acted_in and (target := _only_item(namer, record, node)):
            return [Check(one=str(namer.framed(target)))]
    return []


def _taken_along(line: Timeline, flow: Flow, move: RecordedAction, task: list[RecordedAction]) -> set[str]:
    """The values that another page shows after the write, and which only an earlier write has sent."""
    given = names_in([one.step.sends for one in task if one.order < move.order]) - names_in(move.step.sends)
    results = [view for view in line.views_until_next_write(move.order) if view.url != move.url]
    shown = {name for name, text, _ in flow.spellings(given) if any(text in view.page.by_text for view in results)}
    return shown - flow.items.keys()


def _only_item(namer: Namer, record: Node, node: Node) -> Target | None:
    """A target for any item of the record's list, if it finds just one."""
    header = next((outer.get("column") for outer in lineage(node) if outer.get("column")), None)
    kind = Target("cell", under=namer.flow.literal(header)) if header else Target(record.get("role", "listitem"))
    for scope in (None, *namer.scopes(lineage(record)[1])):
        target = kind.inside(scope)
        if not target.names() and len(namer.page.find(target, {})) == 1:
            return target
    return None


def _keep_colleagues_changes(line: Timeline, move: RecordedAction, untouched: Untouched, *, is_new: bool) -> None:
    """A record's form sends back the fields that nobody touched, as they were when it was loaded."""
    if not move.guarded or move.step.target is None:
        return
    call, sends = move.guarded[0], move.step.sends[0]
    left = {name: texts for name, texts in call.event.fields.items() if name not in sends.fields}
    if proof := _proof_from_data(move):
        names = _sent_as_stored(line, call, proof, left)
        sends.as_stored = names if names and _is_checked(line, move, REST_OF_RECORD) else []
    elif not is_new and _needs_a_fresh_form(untouched, call, left):
        move.step.fresh_form = _is_checked(line, move, REST_OF_FORM)


def _proof_from_data(move: RecordedAction) -> Backend | None:
    checks = move.step.proof if isinstance(move.step.proof, list) else []
    return next((one.backend for one in checks if isinstance(one.backend, Backend) and one.backend.has), None)


def _sent_as_stored(line: Timeline, write: RecordedRequest, proof: Backend, left: Fields) -> list[str]:
    """The fields that went back as an earlier reply had them, by the record that agrees in the most."""
    stored = [one for one in records_of(line.calls) if one.call.order < write.order and one.path == proof.in_]
    same = ([name for name, texts in left.items() if [one.fields.get(name)] == texts] for one in stored)
    return [name for name in max(same, key=len, default=[]) if not (is_empty(left[name][0]) or names_an_id(name))]


def _needs_a_fresh_form(untouched: Untouched, write: RecordedRequest, left: Fields) -> bool:
    """Whether the form sends old values back, and a run can load it again to compare them."""
    line = untouched.line
    loads = [one for one in line.calls if one.is_page and one.order < write.order]
    if not loads or not _came_by_address(untouched.move, loads[-1]):
        return False
    sends_old_values = any(node.get("field") in left for node in untouched.fields)
    return sends_old_values and _is_safe_to_repeat(line, loads[-1])


def _came_by_address(move: RecordedAction, load: RecordedRequest) -> bool:
    address, _, anchor = move.view.event.url.partition("#")
    is_a_route = "/" in anchor  # whose form a script draws
    return (load.event.method, load.event.url) == ("GET", address) and not is_a_route


def _is_safe_to_repeat(line: Timeline, load: RecordedRequest) -> bool:
    return not any(one.step.may_write or one.writes for one in line.moves if one.loads[:1] == [load])

"""Opens a page directly if the recording shows that its address depends only on the parameters."""

from collections.abc import Iterator

from wellworn.compiler.timeline import RecordedAction
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.words import looks_like_id
from wellworn.core import trace
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.request import origin


def shorten(task: list[RecordedAction], addresses: Addresses) -> list[RecordedAction]:
    """Replaces the links and searches at the start with the last page that they loaded."""
    options = [*reversed(list(_shortened(task, addresses))), task]
    # An output that is named after the try-out may allow a shortcut which was never tried.
    tried = addresses.line.decisions.steps_tried
    options = [moves for moves in options if str(moves[0].step) in tried] or options
    chosen = addresses.line.decisions.choose(
        "shortcut", task[0].order, "Which page does a run open first?", options, spell=lambda moves: str(moves[0].step)
    )
    return chosen or task


def _shortened(task: list[RecordedAction], addresses: Addresses) -> Iterator[list[RecordedAction]]:
    used = set(template.names(task[0].step.open or ""))
    for index, move in enumerate(task[1:-1], 1):
        if not _only_navigates(move, task[index + 1]):
            break
        used.update(template.names(str(move.step)))
        url = _page_loaded(move)
        if url is None or origin(url) != addresses.site or addresses.is_of_one_record(url):
            continue
        address = addresses.to_open(url)
        fixed = [part for part in template.parse(address) if isinstance(part, str)]
        if used <= set(template.names(address)) and not any(map(looks_like_id, fixed)):
            step = Step(open=address, after=[check for check in move.step.after if not check.url])
            yield [RecordedAction(trace.Action(verb="open", value=url), move.order, step=step), *task[index + 1 :]]


def _only_navigates(move: RecordedAction, following: RecordedAction) -> bool:
    """Whether the move is a link, a typed address, or a search whose fields all appear in the address."""
    has_effect = move.writes or move.reads_as or move.dialogs or move.opens_tab or move.downloads
    # A link that a parameter chooses must be clicked, to check that exactly one has that name.
    if has_effect or move.step.may_write or move.picked_by or move.view.event.frame:
        return False
    if move.verb == "fill":
        return bool(template.names(str(move.step.with_))) and following.document == move.document
    return move.verb in ("click", "press", "open") and _page_loaded(move) is not None


def _page_loaded(move: RecordedAction) -> str | None:
    loads = [call.event for call in move.loads]
    if len(loads) != 1 or loads[0].method != "GET":
        return None
    link = move.action.value if move.verb == "open" else move.attribute("href")
    return link if link.partition("#")[0] == loads[0].url else loads[0].url  # with its part after the #

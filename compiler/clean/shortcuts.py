"""Opens a page directly if the recording shows that its address depends only on the parameters."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from wellworn.compiler.classify.effects import has_like, is_same_list
from wellworn.compiler.timeline import RecordedAction, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.words import looks_like_id
from wellworn.core import trace
from wellworn.core.masking import TOKEN
from wellworn.core.page.snapshot import lineage
from wellworn.core.workflow import template
from wellworn.core.workflow.model import Step
from wellworn.core.workflow.request import origin

AFTER_LOGIN = "after the login"


def start_inside(task: list[RecordedAction], login: list[RecordedAction], addresses: Addresses) -> list[RecordedAction]:
    """Starts on the page that the login led to. The login's own page may show its form to anybody, or sign out."""
    line = addresses.line
    if not (login and len(task) > 1 and task[0].order < login[0].order and login[0].url == task[0].action.value):
        return task
    landing = task[1].view
    if is_same_list(landing, login[0].view) or landing.event.frame or TOKEN in landing.url:
        return task
    if not _any_run_can_open(landing.url, addresses):
        return task
    step = Step(open=addresses.to_open(landing.url))
    inside = RecordedAction(trace.Action(verb="open", value=landing.url), login[-1].order, step=step)
    question, options = "Which page does a run open to see whether it is signed in?", [inside, task[0]]
    first = line.decisions.choose("shortcut", -1, question, options, part=AFTER_LOGIN, spell=lambda one: str(one.step))
    return [first or task[0], *task[1:]]


def shorten(task: list[RecordedAction], addresses: Addresses) -> list[RecordedAction]:
    """Replaces the links and searches at the start with the last page that they loaded."""
    options = [*reversed(list(_shortened(task, addresses))), task]
    # An output that is named after the try-out may allow a shortcut which was never tried.
    tried = addresses.line.decisions.steps_tried
    options = [moves for moves in options if str(moves[0].step) in tried] or options
    chosen = addresses.line.decisions.choose(
        "shortcut", -1, "Which page does a run open first?", options, spell=lambda moves: str(moves[0].step)
    )
    return chosen or task


def _any_run_can_open(url: str, addresses: Addresses) -> bool:
    return origin(url) == addresses.site and not addresses.is_of_one_record(url)


def _shortened(task: list[RecordedAction], addresses: Addresses) -> Iterator[list[RecordedAction]]:
    used = set(template.names(task[0].step.open or ""))
    for index, move, url in _navigations(task, addresses.line):
        used.update(template.names(str(move.step)))
        if url is None or not _any_run_can_open(url, addresses):
            continue
        address = addresses.to_open(url)
        if used <= set(template.names(address)) and not _has_a_fixed_id(address):
            step = Step(open=address, after=[check for check in move.step.after if not check.url])
            yield [RecordedAction(trace.Action(verb="open", value=url), move.order, step=step), *task[index + 1 :]]


def _navigations(task: list[RecordedAction], line: Timeline) -> Iterator[tuple[int, RecordedAction, str | None]]:
    """The first moves, as long as they only navigate. Each comes with its index, and the address that it led to."""
    last_route = None
    for index, move in enumerate(task[1:-1], 1):
        route = _route_taken(line, move)
        if _has_an_effect(move) or not (route or _only_navigates(move, task[index + 1])):
            return
        # An application may remember the page before. That cannot matter where the next address includes it.
        if last_route and not (route or "").startswith(f"{last_route.rstrip('/')}/"):
            return
        last_route = route
        yield index, move, route or _page_loaded(move)


def _has_a_fixed_id(address: str) -> bool:
    return any(looks_like_id(part) for part in template.parse(address) if isinstance(part, str))


def _has_an_effect(move: RecordedAction) -> bool:
    """A link that a parameter chooses must be clicked too, to check that exactly one has that name."""
    does_something = move.writes or move.reads_as or move.dialogs or move.opens_tab or move.downloads
    picks = move.target is not None and move.target.names()
    return bool(does_something or move.step.may_write or picks or move.view.event.frame)


def _only_navigates(move: RecordedAction, following: RecordedAction) -> bool:
    """Whether the move is a link or its menu, a typed address, or a search whose fields all appear in the address."""
    if move.verb == "fill":
        return bool(template.names(str(move.step.with_))) and following.document == move.document
    if move.verb in ("click", "hover") and not move.calls and following.attribute("href"):
        return following.url == move.url and _is_in_a_menu(following) and not has_like(move.view, following)
    return move.verb in ("click", "press", "open") and _page_loaded(move) is not None


def _is_in_a_menu(link: RecordedAction) -> bool:
    around = [] if link.node is None else lineage(link.node)
    return any(outer.get("role") in ("navigation", "menu", "menubar") or "floats" in outer.attrib for outer in around)


def _route_taken(line: Timeline, move: RecordedAction) -> str | None:
    """The address of a link that an application followed without loading a page."""
    link, outcome = move.attribute("href"), line.outcome(move)
    has_moved = move.verb == "click" and not move.loads and outcome is not None and outcome.url == link != move.url
    return link if has_moved and (not urlsplit(link).fragment or "/" in urlsplit(link).fragment) else None


def _page_loaded(move: RecordedAction) -> str | None:
    loads = [call.event for call in move.loads]
    if len(loads) != 1 or loads[0].method != "GET":
        return None
    link = move.action.value if move.verb == "open" else move.attribute("href")
    return link if link.partition("#")[0] == loads[0].url else loads[0].url  # with its part after the #

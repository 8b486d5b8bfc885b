"""Labels each recorded request: write, login, read or background. An unsure one that follows an action is a write."""

from collections import defaultdict
from typing import Literal
from urllib.parse import urlsplit

from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Role, Timeline
from wellworn.compiler.words import CHATTER, COMMITTING, DESTROYING, READING, states_intent, words_in
from wellworn.core.masking import MARK
from wellworn.core.workflow.request import SAFE_METHODS, Outgoing, origin

PROMPT_S = 2.0  # a request this soon after an action was caused by it
LONG_POLL_S = 8.0


def label_calls(line: Timeline) -> None:
    typed = {move.action.value for move in line.moves if move.verb == "fill" and move.action.value}
    unprompted: dict[tuple[str, ...], bool] = defaultdict(bool)
    for move in line.moves:
        for call in move.calls:
            unprompted[signature(call)] |= _is_unprompted(line, move, call) and not carries(call, typed)
    for move in line.moves:
        for call in move.calls:
            call.role = _role(line, move, call, typed, unprompted[signature(call)])
        _rescue_write(line, move, typed)


def signature(call: RecordedRequest) -> tuple[str, ...]:
    parts = urlsplit(call.event.url)
    return (call.event.method, parts.netloc, parts.path, *_intents(call.request))


def carries(call: RecordedRequest, texts: set[str]) -> bool:
    sent = [value for values in call.event.fields.values() for value in values]
    return any(text == value or (len(text) > 3 and text in value) for text in texts for value in sent)


def purpose(call: RecordedRequest) -> set[str]:
    """The words in which a request says what it is for."""
    return _said_by(call.request)


def role_by_name(request: Outgoing) -> Literal["read", "background", "write"]:
    """For a request that is yet to be sent. Whatever does not plainly say otherwise is a write."""
    said = _said_by(request)
    if request.method != "POST" or said & (COMMITTING - {"save"} | DESTROYING):
        return "write"
    return "background" if said & CHATTER else "read" if said & READING and "save" not in said else "write"


def _said_by(request: Outgoing) -> set[str]:
    last = urlsplit(request.url).path.rstrip("/").rpartition("/")[2]
    flags = [name for name, values in request.fields.items() if states_intent(name) and values[0] in ("1", "true")]
    return words_in(" ".join([last, *_intents(request), *flags]))


def _intents(request: Outgoing) -> list[str]:
    return [values[0] for name, values in sorted(request.fields.items()) if states_intent(name)]


def _is_unprompted(line: Timeline, move: RecordedAction, call: RecordedRequest) -> bool:
    """Sent by a page as it loads, or by a timer."""
    loads = [c for c in move.calls if c.order < call.order and c.event.type == "document"]
    arrived = any(view.document != move.document for view in line.views_between(move.order, call.order))
    is_load = bool(loads) and (arrived or loads[0].status is not None) and call.event.type != "redirect"
    return move.verb in ("open", "mark") or is_load or call.event.time - move.action.time > PROMPT_S * 5


def _role(line: Timeline, move: RecordedAction, call: RecordedRequest, typed: set[str], is_unprompted: bool) -> Role:
    event, said = call.event, purpose(call)
    is_prompt = move.verb in ("click", "press") and event.time - move.action.time < PROMPT_S and not is_unprompted
    if event.method == "WS":
        return "write" if is_prompt and carries(call, typed) and not said & READING else "navigation"
    if event.method in SAFE_METHODS:
        if is_prompt and _writes_by_get(move, call, said):
            return "write"
        is_held_open = event.type in ("xhr", "fetch") and (call.seconds or 0) > LONG_POLL_S
        outlasted = call.status is None and line.moves[-1].action.time - event.time > LONG_POLL_S
        return "background" if is_held_open or (outlasted and event.type in ("xhr", "fetch")) else "navigation"
    if call.request.is_query:
        return "read"
    if event.type == "ping" or said & CHATTER:
        return "background"
    is_own = move.view is not None and _site_of(event.url) == _site_of(move.view.event.url)
    if event.method == "POST" and call.status != 201 and said & READING and not said & COMMITTING:
        return "read"
    if is_unprompted and event.method == "POST":
        return "read" if is_own or origin(event.url) == origin(line.header.url) else "background"
    return "write" if is_own or carries(call, typed) or event.method != "POST" or commits(move) else "background"


def _writes_by_get(move: RecordedAction, call: RecordedRequest, said: set[str]) -> bool:
    """A GET that says it saves or deletes, and is not just the page with the form for that."""
    shows_form = call.event.type in ("document", "frame", "redirect") and not 300 <= (call.status or 0) < 400
    verbs = DESTROYING | {"save", "send", "update", "approve", "archive"}
    is_first = call is move.calls[0]
    return bool(said & verbs) and is_first and not shows_form and all(c.event.method == "GET" for c in move.calls)


def _rescue_write(line: Timeline, move: RecordedAction, typed: set[str]) -> None:
    """Pressing Save writes something, whatever the request is called: the task may be to save a draft or a search."""
    if move.writes or not commits(move) or words_in(move.label) & COMMITTING <= {"apply", "cancel", "close", "submit"}:
        return
    prompt = [c for c in move.calls if c.event.method not in SAFE_METHODS and not _is_unprompted(line, move, c)]
    likely = [c for c in prompt if c.event.type != "ping" and not c.request.is_query and carries(c, typed)]
    if likely and not any(MARK.search(str(call.event.fields)) for call in likely):
        likely[-1].role = "write"


def commits(move: RecordedAction) -> bool:
    return move.verb == "click" and bool(words_in(move.label) & COMMITTING)


def _site_of(url: str) -> str:
    return ".".join((urlsplit(url).hostname or "").split(".")[-2:])

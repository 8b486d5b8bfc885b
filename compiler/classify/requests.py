"""Labels each recorded request. One that follows a person's action is a write, unless evidence says otherwise.

Evidence is how the site behaved. Words only ever turn a weak ruling back into a write.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from urllib.parse import unquote, urlsplit

from wellworn.compiler.calls import address_of, is_kin, is_same_call, likeness
from wellworn.compiler.classify import overruling
from wellworn.compiler.classify.edits import Edits
from wellworn.compiler.classify.effects import Effects, is_in_address
from wellworn.compiler.classify.safe_methods import label_gets
from wellworn.compiler.timeline import RecordedAction, RecordedRequest, Ruling, Timeline
from wellworn.compiler.words import COMMITTING, words_in
from wellworn.core.domains import registered_domain
from wellworn.core.masking import TOKEN
from wellworn.core.records.paging import is_for_paging
from wellworn.core.records.replies import mappings_in
from wellworn.core.workflow.field_rules import carries
from wellworn.core.workflow.request import SAFE_METHODS, SOCKET, is_heartbeat, origin

LATE_S = 10.0  # after an action. Where the page does not tell, a request this late came from a timer.
FORM_SIZE = 200  # characters that a reply needs to hold a form
WRITE, BLOCKED = "it is a write", "it stays blocked"
_BRINGS_WHAT_IS_NEXT = Ruling("read", overruling.BRINGS_WHAT_IS_NEXT, is_sure=False)


def label_calls(line: Timeline, *, has_outputs: bool, is_a_part: bool = False) -> None:
    """May be called again once the login is known. A request that is settled keeps its label."""
    labeller = _Labeller(line, has_outputs)
    for move in line.moves:
        labeller.label(move)
    label_gets(line, has_outputs=has_outputs, is_a_part=is_a_part)
    if not (has_outputs or is_a_part) and not any(move.writes or move.downloads for move in line.moves):
        overruling.take_last_for_the_write(line)
    overruling.keep_apart_from_writes(line)
    for call in line.calls:
        if call.was_blocked and call.role == "write":
            call.rule(Ruling("blocked", "it never reached the site"))


def commits(move: RecordedAction) -> bool:
    return move.verb == "click" and bool(words_in(move.label) & COMMITTING)


@dataclass
class _Labeller:
    """Goes through the moves in order."""

    line: Timeline
    has_outputs: bool
    fresh: list[RecordedAction] = field(default_factory=list)  # the moves that entered a value since the last write
    stored: list[str] = field(default_factory=list)  # the texts that earlier writes carried

    def __post_init__(self) -> None:
        line = self.line
        self.edits = Edits(line)
        self.all_entered = _all_entered(line)
        self.searched = list(filter(partial(_is_picked_later, line), self.all_entered))
        self.unprompted = list(filter(_is_sent, line.second_look_calls))
        for call in self.unprompted:
            call.rule(_at_load(line, call))
        self.loading = {call for move in line.moves for call in _sent_by_loading(move)}
        self.unprompted += sorted(self.loading, key=lambda call: call.order)
        self.reading_addresses = {address_of(call.request) for call in self.unprompted}
        self.data_origins = {origin(call.event.url) for call in line.calls if _fetches_data(call)}

    def label(self, move: RecordedAction) -> None:
        calls = [call for call in move.calls if _is_sent(call) and not call.is_settled]
        self._turn_to(move, calls)
        for call in calls:
            call.rule(self._ruling(call))
        overruling.take_a_change_for_a_write(self.effects)
        self._block_the_dispensable()
        if move.writes:
            self._note_what_was_stored()

    def _turn_to(self, move: RecordedAction, calls: list[RecordedRequest]) -> None:
        """Sets what the rules know of the current move."""
        if move.sets_a_value:
            self.fresh.append(move)
        self.move, self.effects = move, Effects(self.line, move)
        self.entered = [text for one in self.fresh for text in one.texts]
        self.entered += [dialog.answer for dialog in move.dialogs if dialog.answer]
        self.carriers = [call for call in calls if carries(call.event.fields, self.entered)]

    def _note_what_was_stored(self) -> None:
        self.stored += [text for write in self.move.writes for text in write.carried(self.entered)]
        self.fresh = []

    def _block_the_dispensable(self) -> None:
        for call in filter(self._is_dispensable, self.move.writes):
            question = f"What is {call.request}, which the page sent by itself?"
            chosen = self.line.decisions.choose("request", self.move.order, question, (WRITE, BLOCKED), part=call.order)
            if chosen == BLOCKED:
                call.settle(Ruling("blocked", "the task reaches its write without it"))

    def _is_dispensable(self, call: RecordedRequest) -> bool:
        """Whether no click asked for the request, and a later one sends again whatever entered text it carries."""
        move = self.move
        has_arrived = any(load.order < call.order for load in move.loads)
        if call.is_page or not (has_arrived or move.is_in_field or move.verb == "fill"):
            return False
        carried = call.carried(self.entered)
        clicks = (one for one in self.line.moves if one.order > move.order and one.verb in ("click", "press"))
        return any(_sends_all(click, carried) for click in clicks)

    def _ruling(self, call: RecordedRequest) -> Ruling:
        """The first rule that applies decides."""
        rules: list[Callable[[RecordedRequest], Ruling | None]] = [
            self._said_so,
            self._graphql,
            self._unprompted,
            self._asks_for_a_list,
            self._keeps_its_own_state,
            self._follows_an_edit,
            self._goes_before_its_form,
            self._changes_by_its_method,
            self._searches,
            self._asks_to_confirm,
            self._reloads_its_form,
            self._only_leads_on,
            self._carries_values,
            self._by_the_way,
            self._opens_a_form,
            self._follows_a_new_address,
            self._loads_from_elsewhere,
            self._loads_from_where_it_reads,
        ]
        for rule in rules:
            if ruling := rule(call):
                return ruling
        return Ruling("write", "it followed an action")

    def _said_so(self, call: RecordedRequest) -> Ruling | None:
        ruling = Ruling("read", "the person said that it changes nothing", ground="behaviour")
        return ruling if self.move.changes_nothing else None

    def _graphql(self, call: RecordedRequest) -> Ruling | None:
        is_typed = any(text in self.entered for text in call.event.fields.get("query", []))
        ruling = Ruling("read", "it is a GraphQL query", ground="behaviour")
        return ruling if call.request.is_query and not is_typed else None

    def _unprompted(self, call: RecordedRequest) -> Ruling | None:
        # Once it is signed in, a page may name the account in its own requests.
        if call in self.loading and (call not in self.carriers or self._came_by_address(call) or self.move.signs_in):
            return _at_load(self.line, call)
        for other in self.unprompted:
            if other is not call and is_same_call(call.request, other.request, self.entered):
                role = _at_load(self.line, other).role
                is_sure = call.event.fields == other.event.fields
                return Ruling(role, "the page sends it by itself", is_sure, ground="unprompted")
        return None

    def _asks_for_a_list(self, call: RecordedRequest) -> Ruling | None:
        """A site that reads its lists by POST asks for each in the same way, with or without a filter."""
        if not _brings_a_page_of_records(call):
            return None
        for other in filter(_brings_a_page_of_records, self.unprompted):
            if likeness(call.request, other.request) > 1 and self._differs_only_in_filters(call, other):
                return Ruling("read", "the page sends its like by itself", is_sure=False, ground="unprompted")
        return None

    def _differs_only_in_filters(self, call: RecordedRequest, other: RecordedRequest) -> bool:
        """Any further field, or another word in a field, might be a command that rides along with the list."""
        fields, usual = call.event.fields, other.event.fields
        differing = [name for name in fields if fields[name] != usual.get(name)]
        return all(
            is_for_paging(name.rpartition(".")[2]) or carries({name: fields[name]}, self.searched) for name in differing
        )

    def _keeps_its_own_state(self, call: RecordedRequest) -> Ruling | None:
        """A PUT or a DELETE names what it changes, so the address tells whose that is."""
        if call.event.method not in ("PUT", "DELETE"):
            return None
        if any((one.event.method, one.event.url) == ("PUT", call.event.url) for one in self.unprompted):
            return Ruling("background", "the page stores this by itself too", is_sure=False)
        same = [one for one in self.line.calls if _last_part(one) == _last_part(call) and _is_sent(one)]
        is_scratch = (same[0].event.method, same[-1].event.method) == ("PUT", "DELETE")
        if is_scratch and not _last_part(call).isdigit() and _last_part(call) not in self.all_entered:
            return Ruling("background", "it keeps a draft, which the task removes again", is_sure=False)
        return None

    def _came_by_address(self, call: RecordedRequest) -> bool:
        loads = [one.event.url for one in self.move.calls if one.is_page and one.order < call.order]
        carried = call.carried(self.entered)
        return bool(loads) and all(is_in_address(text, loads[-1]) for text in carried)

    def _follows_an_edit(self, call: RecordedRequest) -> Ruling | None:
        return self.edits.ruling(self.move, call, self.fresh, address_of(call.request) in self.reading_addresses)

    def _goes_before_its_form(self, call: RecordedRequest) -> Ruling | None:
        """A click on a form's button also leaves the last field, which may stash or validate its text."""
        if call.is_page or call not in self.carriers or call.status == 201:
            return None
        carried = call.carried(self.entered)
        forms = [other for other in self.carriers if other.is_page and other.order > call.order]
        if any(form.carries_all(carried) for form in forms):
            return Ruling("background", "the form then sends the same values")
        return None

    def _changes_by_its_method(self, call: RecordedRequest) -> Ruling | None:
        if call.status == 201:
            return Ruling("write", "the site answered that it created something")
        if call.event.method not in ("POST", SOCKET):
            return Ruling("write", f"its method is {call.event.method}")
        return None

    def _searches(self, call: RecordedRequest) -> Ruling | None:
        typings = [move for move in self.fresh if move.verb == "fill" and move.document == self.move.document]
        if not typings:
            return None
        typing = typings[-1]
        was_stored = all(one.action.value in self.stored for one in typings)
        if self.effects.finds(typing, was_stored=was_stored, is_read=self.has_outputs) and self._is_only(typings):
            return Ruling("read", "it searches", is_sure=False, ground="behaviour")
        return None

    def _is_only(self, typings: list[RecordedAction]) -> bool:
        """A search box that was used earlier says nothing of a later button."""
        between = [move for move in self.line.moves if typings[-1].order < move.order < self.move.order]
        return not any(move.verb in ("click", "press") and not move.is_in_field for move in between)

    def _asks_to_confirm(self, call: RecordedRequest) -> Ruling | None:
        """The reply is a page with a new button, and that sends the same again."""
        following = self.effects.next_step
        if not (call.is_page and call.status == 200 and following and self.effects.leads_on):
            return None
        chosen = [*self.entered, *(one for move in self.fresh for one in move.action.ids)]
        own = call.carried(chosen)
        # A button's own value names the record only where nothing else does. Otherwise it names the button.
        own = own or call.carried(self.move.action.ids)
        if own and _sends_all(following, own):
            return Ruling("read", "it asks for a confirmation, which sends the same again", is_sure=False)
        return None

    def _reloads_its_form(self, call: RecordedRequest) -> Ruling | None:
        """An empty POST may bring a form. A choice in a list of the page's own making may post the form back."""
        is_choice = self.move.role == "option"
        later = (one for one in self.line.calls if one.order > call.order and one.is_page)
        again = next(later, None) if (is_choice or not call.event.fields) and call.is_page else None
        if again and call.status == 200 and address_of(again.request) == address_of(call.request):
            return Ruling("read", "it brings a form, which a later submit sends to the same address", is_sure=False)
        return None

    def _carries_values(self, call: RecordedRequest) -> Ruling | None:
        if call not in self.carriers:
            return None
        if _is_unattended(call) and not all(map(_is_unattended, self.carriers)):
            return None  # it reports the values, which another request stores
        is_used_up = self._has_searched(call) and address_of(call.request) in self.reading_addresses
        return None if is_used_up else Ruling("write", "it followed an action, and carried what was entered")

    def _has_searched(self, call: RecordedRequest) -> bool:
        """Whether all that the request carries was typed for an earlier search."""
        for move in self.fresh:
            if carries(call.event.fields, move.texts):
                later = (one for one in self.line.moves if move.order <= one.order < self.move.order)
                if not any(other.why == "it searches" for one in later for other in one.calls):
                    return False
        return True

    def _by_the_way(self, call: RecordedRequest) -> Ruling | None:
        if call.event.type == "ping":
            return Ruling("background", "it is a beacon", is_sure=False)
        if not _is_own(self.line, call) and origin(call.event.url) not in self.data_origins:
            return Ruling("background", "it goes to another site, with nothing that was entered", is_sure=False)
        if call.cause == "timer" or (not call.cause and call.event.time - self.move.action.time > LATE_S):
            return Ruling("background", "a timer sent it", is_sure=False)
        return None

    def _opens_a_form(self, call: RecordedRequest) -> Ruling | None:
        effects = self.effects
        if call.is_page and call.status == 200 and effects.opens_a_form and not effects.shows(self.entered):
            return Ruling("read", "it opens a form", is_sure=False)
        return None

    def _follows_a_new_address(self, call: RecordedRequest) -> Ruling | None:
        if not call.is_page and call.after_navigation and (not self.effects.is_on_button or self.move.writes):
            return Ruling("read", "it follows a change of address", is_sure=False)
        return None

    def _loads_from_elsewhere(self, call: RecordedRequest) -> Ruling | None:
        """At an address that the page does not read from by itself, only a large reply suggests a read."""
        if call.is_page or address_of(call.request) in self.reading_addresses or call.reply_size < FORM_SIZE:
            return None
        return _BRINGS_WHAT_IS_NEXT if self.effects.opens_a_form or self._shows_the_result() else None

    def _loads_from_where_it_reads(self, call: RecordedRequest) -> Ruling | None:
        if call.is_page or address_of(call.request) not in self.reading_addresses:
            return None
        if any(is_kin(call.request, other.request) for other in self.unprompted):
            return Ruling("read", "the page sends its like by itself", is_sure=False, ground="unprompted")
        if self.carriers or self.effects.leads_on or self._shows_the_result() or self._is_read_from():
            return _BRINGS_WHAT_IS_NEXT
        return None

    def _only_leads_on(self, call: RecordedRequest) -> Ruling | None:
        """A script may post the address that a write's reply gave, to be redirected there."""
        follows_a_write = any(write.order < call.order for write in self.move.writes)
        if call.is_page and follows_a_write and call.is_redirected and self._holds_only_an_address(call):
            return Ruling("read", "it follows a write, and only names the next page", is_sure=False)
        return None

    def _holds_only_an_address(self, call: RecordedRequest) -> bool:
        texts = [text for texts in call.event.fields.values() for text in texts if text != TOKEN]
        return len(texts) == 1 and texts[0].startswith(("/", "http")) and texts[0] not in self.entered

    def _shows_the_result(self) -> bool:
        return not self.effects.is_on_button and self.effects.shows(self.stored)

    def _is_read_from(self) -> bool:
        return self.has_outputs and not self.effects.is_on_button


def _is_sent(call: RecordedRequest) -> bool:
    """A 307 repeats a request that is labelled already."""
    is_own_request = call.event.method not in SAFE_METHODS and call.event.type != "redirect"
    return is_own_request and not is_heartbeat(call.request)


def _sends_all(move: RecordedAction, texts: list[str]) -> bool:
    return any(_is_sent(call) and call.carries_all(texts) for call in move.calls)


def _all_entered(line: Timeline) -> set[str]:
    given = map(str, (line.header.params or {}).values())
    return {*given, *(text for move in line.moves for text in move.texts)}


def _is_picked_later(line: Timeline, text: str) -> bool:
    """Whether a click is in a record that shows the text. Such a text was typed to find that record."""
    clicks = (move for move in line.moves if move.verb in ("click", "check"))
    return bool(text) and any(text in move.view.page.text(move.record) for move in clicks if move.record is not None)


def _brings_a_page_of_records(call: RecordedRequest) -> bool:
    is_paged = any(is_for_paging(name.rpartition(".")[2]) for name in call.event.fields)
    if not (call.event.method == "POST" and call.status == 200 and call.data and is_paged):
        return False
    return any(path.endswith("[*]") for path, _ in mappings_in(call.data.data))


def _is_unattended(call: RecordedRequest) -> bool:
    return call.event.type == "ping" or call.cause == "timer"


def _last_part(call: RecordedRequest) -> str:
    return unquote(urlsplit(call.event.url).path.rstrip("/").rpartition("/")[2])


def _sent_by_loading(move: RecordedAction) -> list[RecordedRequest]:
    """What a page sent as it loaded, or once it was signed in."""
    found: list[RecordedRequest] = []
    has_arrived = move.verb in ("open", "mark")
    for call in move.calls:
        if call.role == "login":
            found, has_arrived = [], True
        elif call.is_page and call.event.type != "frame":
            if move.verb == "open" and _is_sent(call):
                found.append(call)
            has_arrived |= call.status is not None
        elif _is_sent(call) and _is_unasked(move, call, has_arrived):
            found.append(call)
    return found


def _is_unasked(move: RecordedAction, call: RecordedRequest, has_arrived: bool) -> bool:
    if call.cause == "nobody" or (has_arrived and call.cause not in ("press", "edit")):
        return True
    return any(earlier.role == "login" for earlier in move.calls if earlier.order < call.order)


def _at_load(line: Timeline, call: RecordedRequest) -> Ruling:
    if (call.status or 0) >= 500:
        return Ruling("background", "the page sends it by itself, and it failed in the recording too")
    is_awaited = call.event.method == SOCKET or (call.event.method == "POST" and call.status is not None)
    brings_data = is_awaited and call.event.type != "ping" and (_is_own(line, call) or call.reply_size >= FORM_SIZE)
    return Ruling("read" if brings_data else "background", "the page sends it by itself", ground="unprompted")


def _fetches_data(call: RecordedRequest) -> bool:
    return call.event.type in ("xhr", "fetch") and (call.event.method == "GET" or call.reply_size >= FORM_SIZE)


def _is_own(line: Timeline, call: RecordedRequest) -> bool:
    return _site_of(call.event.url) in {_site_of(url) for url in (line.header.url, *line.origins)}


def _site_of(url: str) -> str:
    return registered_domain(urlsplit(url).hostname or "")

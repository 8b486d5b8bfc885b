"""How a proof loads a recorded page again."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from urllib.parse import unquote_plus, urldefrag, urlsplit

from wellworn.compiler.timeline import PageState, RecordedAction, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.core.page.snapshot import Node
from wellworn.core.workflow import template
from wellworn.core.workflow.model import HERE, Step
from wellworn.core.workflow.walk import names_in

LONGEST_WAY = 6  # moves


@dataclass(frozen=True)
class Route:
    load: str
    steps: list[Step]  # which change the page but not its address

    @property
    def is_searched(self) -> bool:
        return bool(template.names(" ".join([self.load, *map(str, self.steps)])))


def is_foreseen(address: str) -> bool:
    """Whether a new record's address follows from its values, so that it can be found though the reply is lost."""
    return bool(names_in(address)) and "*" not in address


@dataclass
class Router:
    line: Timeline
    addresses: Addresses
    write: RecordedAction

    def to(self, view: PageState, *, searches: bool = False) -> Route | None:
        """The route to this page.

        None if its address belongs to one record, so that a run with other values could not know it.
        """
        if view.repeats is not None:
            return self._retraced(view.url, view.repeats)
        if search := self._form_answered_by(view):
            return self._retraced(view.url, search.order)
        is_particular = self.addresses.is_of_one_record(view.url)
        if is_particular and not self._is_page_of_write(view):
            return None
        load = HERE if is_particular else self.addresses.to_open(view.url)
        if self._keeps_a_value(load):
            return None
        return Route(load, [] if view in self.line.second_look else _steps_of(self._way_within(view, searches)))

    def _form_answered_by(self, view: PageState) -> RecordedAction | None:
        """The move that posted a form without a write, if this page before the write is its reply."""
        arrival = next((move for move in reversed(self.line.moves) if move.order < view.order and move.loads), None)
        if arrival and view.order < self.write.order and not arrival.writes and _is_posted(arrival):
            return arrival
        return None

    def _way_within(self, view: PageState, searches: bool) -> list[RecordedAction]:
        """The moves that bring the freshly loaded page into this state."""
        on_page = self._moves_on(view, before=view.order)
        moves = [move for move in on_page if move.url == view.url and self._leads_to(move, searches)]
        if not moves:
            return []
        opener = _opener_of(moves[0], on_page) if moves[0].order < self.write.order else []
        return [*opener, *moves, *self._key_that_sends(moves[-1])]

    def _moves_on(self, view: PageState, *, before: int) -> list[RecordedAction]:
        return [move for move in self.line.moves if move.order < before and move.document == view.document]

    def _key_that_sends(self, search: RecordedAction) -> list[RecordedAction]:
        """The record appeared before the search was sent. It may not next time."""
        following = self.line.following(search) if search.verb == "fill" else None
        if following and following.verb == "press" and not following.writes and following.is_on_same_element(search):
            return [following]
        return []

    def _retraced(self, url: str, last: int) -> Route | None:
        """To the page that a move led to: the last address on the way that a run can open, and the moves from there."""
        way: list[RecordedAction] = []
        for move in [move for move in reversed(self.line.moves) if move.order <= last][:LONGEST_WAY]:
            if self._arrives_by_address(move, url):
                load = self.addresses.to_open(url)
                return None if self._keeps_a_value(load) else Route(load, _steps_of(way))
            if move.signs_in or move.verb == "open":
                return None
            way.insert(0, move)
            url = move.url
        return None

    def _arrives_by_address(self, move: RecordedAction, url: str) -> bool:
        """Whether a run could open this address in place of the move."""
        has_arrived = move.signs_in or move.verb == "open" or move.url != url
        return has_arrived and not _is_posted(move) and not self.addresses.is_of_one_record(url)

    def all_to(self, view: PageState, *, searches: bool = False) -> Iterator[Route]:
        """The shortest route, and then the ways that the person took from each of the pages before."""
        yield from filter(None, (self.to(view, searches=one) for one in dict.fromkeys((searches, True))))
        yield from self._ways_taken_to(view)
        visits = [one for one in self.line.views if one.url == view.url and one.order < self.write.order]
        if visits:
            yield from self._ways_taken_to(visits[-1])

    def _ways_taken_to(self, view: PageState) -> Iterator[Route]:
        way: list[RecordedAction] = []
        earlier = [move for move in self.line.moves if move.order < view.order and not self._fills_the_form(move)]
        for move in earlier[::-1][:LONGEST_WAY]:
            if move.writes or move.signs_in or move.verb in ("open", "mark", "upload"):
                break
            way.insert(0, move)
            if move.verb != "press" and not self.addresses.is_of_one_record(move.view.url):
                yield Route(self.addresses.to_open(move.view.url), _steps_of(way))

    def to_part(self, view: PageState, part: Node) -> Route | None:
        """The route to a part of the write's page that a click had brought up, as a tab does its list."""
        on_page = [move for move in self._moves_on(view, before=self.write.order) if move.url == view.url]
        way = list(takewhile(lambda move: move.view.twin(part) is None, on_page))
        route = self.to(view)
        if route is None or not (all(map(_is_plain_click, way)) and 0 < len(way) < len(on_page)):
            return None
        return Route(route.load, [*_steps_of(way), *route.steps])

    def _is_page_of_write(self, view: PageState) -> bool:
        """Whether the write was made on this page. The site may have added an anchor, such as #comment-3."""
        before = self.write.view
        if view.document == before.document or "/" in urlsplit(view.url).fragment:
            return before.url == view.url
        return urldefrag(before.url).url == urldefrag(view.url).url

    def _keeps_a_value(self, address: str) -> bool:
        """Whether the address has words of a recorded value. A search may split a value, and no slot does that."""
        fixed = unquote_plus("".join(part for part in template.parse(address) if isinstance(part, str)))
        return any(
            template.is_distinctive(word) and word in fixed and word not in unquote_plus(move.url)
            for move in self.addresses.flow.typed.values()
            for word in move.action.value.split()[:3]
        )

    def to_form(self, view: PageState, first_edit: RecordedAction) -> Route | None:
        """The route to a form. If the form has no address of its own, the route has the clicks that opened it."""
        route = self.to(view)
        earlier = self._moves_on(view, before=first_edit.order)
        closed = [move for move in earlier if move.url == view.url and first_edit.twin_in(move.view) is None]
        if route is None or any(move.writes or move.signs_in for move in closed):
            return None
        return Route(route.load, [move.step for move in closed])

    def _leads_to(self, move: RecordedAction, searches: bool) -> bool:
        if not self._can_be_repeated(move) or self._is_before_the_login(move) or self._is_for_a_later_write(move):
            return False
        may_search = searches and move.verb in ("fill", "press") and not self._fills_the_form(move)
        return move.order > self.write.order or may_search

    def _can_be_repeated(self, move: RecordedAction) -> bool:
        is_secret = set(template.names(str(move.step.with_))) & self.addresses.flow.secrets
        return not (move.writes or move.reads_as or move.verb == "mark" or is_secret or move.step.until)

    def _is_before_the_login(self, move: RecordedAction) -> bool:
        return any(later.signs_in for later in self.line.moves[self.line.moves.index(move) :])

    def _fills_the_form(self, move: RecordedAction) -> bool:
        """Whether the move enters what a write is to store, and no key that a list could be searched for."""
        keys = {name for one in self.line.moves for name in one.picked_by}
        sent = names_in([one.step.sends for one in self.line.moves])
        return move.order < self.write.order and bool(names_in(move.step.with_) & sent - keys)

    def _is_for_a_later_write(self, move: RecordedAction) -> bool:
        """Whether the move enters a value that this write does not use, and that a later write sends."""
        if move.order < self.write.order or not move.sets_a_value:
            return False
        entered = names_in(move.step.with_) - names_in([m.step for m in self.line.moves if m.order <= self.write.order])
        return bool(entered & names_in([m.step.sends for m in self.line.moves if m.order > move.order]))


def _opener_of(search: RecordedAction, on_page: list[RecordedAction]) -> list[RecordedAction]:
    """The click that brought up the search's field, if it had to be brought up."""
    before = [move for move in on_page if move.order < search.order][-1:]
    clicks = [move for move in before if move.verb == "click" and move.url == search.url and not move.calls]
    return [move for move in clicks if search.twin_in(move.view) is None]


def _is_posted(move: RecordedAction) -> bool:
    """Whether the move's page is the reply to a form, such as a search. Its address alone gives another page."""
    return not move.signs_in and any(call.event.method == "POST" and not call.is_redirected for call in move.loads)


def _is_plain_click(move: RecordedAction) -> bool:
    return move.verb == "click" and not (move.writes or move.signs_in or move.picked_by)


def _steps_of(moves: list[RecordedAction]) -> list[Step]:
    return list(map(_without_checks, moves))


def _without_checks(move: RecordedAction) -> Step:
    """A fill keeps its check, which says how the field writes the text."""
    return move.step.model_copy(update={"before": [], "after": move.step.after if move.verb == "fill" else []})

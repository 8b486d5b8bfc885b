"""How a proof loads a recorded page again, and how it knows that the page's list has loaded."""

from dataclasses import dataclass
from urllib.parse import unquote_plus, urldefrag, urlsplit

from wellworn.compiler.calls import address_of, intents_of
from wellworn.compiler.timeline import PageState, RecordedAction, RecordedRequest, Timeline
from wellworn.compiler.values.addresses import Addresses
from wellworn.compiler.words import words_in
from wellworn.core.page.snapshot import Node
from wellworn.core.workflow import template
from wellworn.core.workflow.model import HERE, Step
from wellworn.core.workflow.walk import names_in


@dataclass(frozen=True)
class Route:
    load: str
    steps: list[Step]  # which change the page but not its address
    fetches: str | None

    @property
    def is_searched(self) -> bool:
        return bool(template.names(" ".join([self.load, *map(str, self.steps)])))


@dataclass
class Router:
    line: Timeline
    addresses: Addresses
    write: RecordedAction

    def to(self, view: PageState, node: Node | None, *, searches: bool = False) -> Route | None:
        """The route to this page.

        None if its address belongs to one record, so that a run with other values could not know it.
        """
        is_particular = self.addresses.is_of_one_record(view.url)
        if is_particular and not self._is_page_of_write(view):
            return None
        holder = None if node is None else node.getparent()
        on_page = [m for m in self.line.moves if m.order < view.order and m.document == view.document]
        moves = [m for m in on_page if m.view and m.view.url == view.url and self._leads_to(m, holder, searches)]
        following = self.line.following(moves[-1]) if moves and moves[-1].verb == "fill" else None
        if following and following.verb == "press" and not following.writes and following.is_on_same_element(moves[-1]):
            moves.append(following)  # the record appeared before the search was sent; it may not next time
        moves = sorted({*self._loads_of_frame(view), *moves}, key=lambda move: move.order)
        steps = [
            m.step.model_copy(update={"before": [], "after": m.step.after if m.verb == "fill" else []}) for m in moves
        ]
        load = HERE if is_particular else self.addresses.to_open(view.url)
        if self._keeps_a_value(load):
            return None
        if view in self.line.second_look:
            return Route(load, [], None if node is None else self._fetched_afresh(view))
        return Route(load, steps, None if node is None else self._fetches(view, node))

    def _is_page_of_write(self, view: PageState) -> bool:
        """Whether the write was made on this page. The site may have added an anchor, such as #comment-3."""
        before = self.write.view
        if before is None:
            return False
        if view.document == before.document or "/" in urlsplit(view.url).fragment:
            return before.url == view.url
        return urldefrag(before.url).url == urldefrag(view.url).url

    def _loads_of_frame(self, view: PageState) -> list[RecordedAction]:
        """The clicks that loaded the page into its frame. They do not change the tab's address."""
        found: list[RecordedAction] = []
        for move in self.line.moves if view.event.frame else []:
            loads = [call for call in move.calls if call.is_page and call.order < view.order]
            if any(call.event.type == "document" for call in loads) or _signs_in(move):
                found = []
            elif loads and move.verb == "click" and all(call.role == "navigation" for call in loads):
                is_from_outside = move.view is not None and move.view.event.frame != view.event.frame
                found = [move] if is_from_outside else [*found, move]
        return found

    def _keeps_a_value(self, address: str) -> bool:
        """Whether the address has words of a recorded value. A search may split a value, and no slot does that."""
        fixed = unquote_plus("".join(part for part in template.parse(address) if isinstance(part, str)))
        typed = [move for move in self.addresses.flow.typed.values() if move.view]
        return any(
            template.is_distinctive(word) and word in fixed and word not in unquote_plus(move.view.url)
            for move in typed
            for word in move.action.value.split()[:3]
            if move.view
        )

    def _fetched_afresh(self, view: PageState) -> str | None:
        """The only request for data that the page made, or the one that the write made again."""
        in_tab = [call for call in self.line.second_look_calls if call.event.tab == view.event.tab]
        # Requests before a frame's own page belong to the pages around it.
        start = max((call.order for call in in_tab if call.is_page and call.event.url == view.event.url), default=0)
        calls = [call for call in in_tab if call.order > start and _brings_data(call)]
        again = {signature(call) for call in self.write.calls if _brings_data(call)}
        for call in calls:
            came_first = call.event.time + (call.seconds or 0) <= view.event.time
            if came_first and (len(calls) == 1 or signature(call) in again):
                return f"{call.event.method} {self.addresses.to_recognise(call.event.url)}"
        return None

    def to_form(self, view: PageState, first_edit: RecordedAction) -> Route | None:
        """The route to a form. If the form has no address of its own, the route has the clicks that opened it."""
        route, field = self.to(view, None), first_edit.node
        closed = [m for m in self.line.moves if m.order < first_edit.order and m.view and m.document == view.document]
        closed = [
            m for m in closed if m.view and field is not None and m.view.url == view.url and m.view.twin(field) is None
        ]
        if route is None or any(move.writes or _signs_in(move) for move in closed):
            return None
        return Route(route.load, [move.step for move in closed], None)

    def _leads_to(self, move: RecordedAction, holder: Node | None, searches: bool) -> bool:
        is_secret = set(template.names(str(move.step.with_))) & self.addresses.flow.secrets
        if move.writes or move.reads_as or move.verb == "mark" or is_secret or _signs_in(move):
            return False
        signs_in_later = any(_signs_in(later) for later in self.line.moves if later.order > move.order)
        if signs_in_later or self._is_for_a_later_write(move):
            return False
        if move.order > self.write.order or (searches and move.verb in ("fill", "press")):
            return True
        if holder is None or move.view is None or move.view.twin(holder) is not None or move.sets_a_value:
            return False
        # The list was not there yet. Either this move showed it, or it appeared only with the write.
        outcome = self.line.outcome(move)
        is_tab = move.node is not None and move.node.get("role") == "tab"
        return is_tab or (outcome is not None and outcome.twin(holder) is not None and not _opens_a_form(move, outcome))

    def _is_for_a_later_write(self, move: RecordedAction) -> bool:
        """Whether the move enters a value that this write does not use, and that a later write sends."""
        if move.order < self.write.order or not move.sets_a_value:
            return False
        entered = names_in(move.step.with_) - names_in([m.step for m in self.line.moves if m.order <= self.write.order])
        return bool(entered & names_in([m.step.sends for m in self.line.moves if m.order > move.order]))

    def _fetches(self, view: PageState, node: Node) -> str | None:
        """The request that loads the list, if the page was seen without its records before the reply came."""
        stay = self._stay(view)
        arrival = max((move for move in self.line.moves if move.order < stay[0].order), key=lambda move: move.order)
        loading = [call for call in arrival.calls if _brings_data(call)]
        again = {signature(call) for call in self.write.calls if _brings_data(call) and arrival is not self.write}
        earlier = [v for v in self.line.views if v.document == view.document and v.order < view.order]
        holder = node.getparent()

        def came_before_the_records(call: RecordedRequest) -> bool:
            seen = [v for v in earlier if v.event.time < call.event.time + (call.seconds or 0)]
            listed = seen[-1].twin(holder) if seen and holder is not None else None
            return bool(seen) and (listed is None or len(listed) == 0 or seen[-1].url != view.url)

        about = words_in(urlsplit(view.url).path + urlsplit(self.write.writes[0].event.url).path) | {"list"}
        ranked = [
            (signature(call) in again, len(words_in(" ".join(signature(call)[2:])) & about), -call.order, call)
            for call in loading
            if signature(call) in again or came_before_the_records(call)
        ]
        if not ranked or not any((best := max(ranked, key=lambda rank: rank[:3]))[:2]):
            return None
        return f"{best[3].event.method} {self.addresses.to_recognise(best[3].event.url)}"

    def _stay(self, view: PageState) -> list[PageState]:
        """The views of the document since it last came to this page."""
        stay = [view]
        for other in reversed([v for v in self.line.views if v.document == view.document and v.order < view.order]):
            if self._page_at(other.url) != self._page_at(view.url):
                break
            if any(m.order > self.write.order and other.order < m.order < view.order for m in self.line.moves):
                break
            stay.insert(0, other)
        return stay

    def _page_at(self, url: str) -> tuple[str, str]:
        """What identifies a page. An application may keep its own route after the #."""
        route = urlsplit(url).fragment.partition("?")[0]
        return self.addresses.to_recognise(url), route if "/" in route else ""


def signature(call: RecordedRequest) -> tuple[str, ...]:
    return *address_of(call.request), *intents_of(call.request)


def _brings_data(call: RecordedRequest) -> bool:
    return call.event.type in ("xhr", "fetch") and call.role in ("navigation", "read") and call.status == 200


def _signs_in(move: RecordedAction) -> bool:
    return any(call.role == "login" for call in move.calls)


def _opens_a_form(move: RecordedAction, outcome: PageState) -> bool:
    was = {node.get("n") for node in move.view.page.root.iter()} if move.view else set()
    return any(node.get("role") == "dialog" and node.get("n") not in was for node in outcome.page.root.iter())

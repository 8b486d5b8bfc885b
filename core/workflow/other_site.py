"""Rewrites a workflow, so that it can be a part of another site's workflow."""

from wellworn.core.workflow import template
from wellworn.core.workflow.model import Backend, Check, Lookup, OtherLogin, Sends, Step, Workflow
from wellworn.core.workflow.request import absolute, origin
from wellworn.core.workflow.walk import parts


def as_other_site(workflow: Workflow) -> Workflow:
    """A copy with absolute addresses, whose login is moved to `other_logins`."""
    copy, site = workflow.model_copy(deep=True), origin(workflow.site)
    if not copy.steps[0].open:
        copy.steps.insert(0, Step(open="/"))
    if login := copy.login:
        start = login.at or copy.steps[0].open or "/"
        is_usable = start.startswith("/") and not template.names(start)
        at = absolute(start if is_usable else "/", site)
        copy.login, copy.other_logins = (
            None,
            [OtherLogin(at=at, when=login.when, inside=login.inside, steps=login.steps), *copy.other_logins],
        )
    for _, part in parts(copy):
        for key in _ADDRESSES.get(type(part), ()):
            if text := getattr(part, key):
                method, space, address = text.partition(" ") if key in ("request", "fetches") else ("", "", text)
                setattr(part, key, method + space + absolute(address, site))
    return copy


_ADDRESSES: dict[type, tuple[str, ...]] = {
    Step: ("open",),
    Check: ("load", "created", "url", "fetches"),
    Backend: ("get", "post"),
    Lookup: ("get", "post"),
    Sends: ("request",),
}

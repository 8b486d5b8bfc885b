"""The classes by which sites mark an error. `replayer/page/act.js` has the same list."""

import re

from wellworn.core.page.snapshot import Node

_CLASSES = {
    *("error", "errors", "errorlist", "errornote", "is-invalid", "has-error", "error-message"),
    *("alert-danger", "alert-error", "flash-error", "notice-error", "toast-error"),
}


def has_error_class(element: Node) -> bool:
    return not _CLASSES.isdisjoint(element.get("class", "").split())


def may_complain(html: bytes) -> bool:
    """A quick look at a page that has not been drawn."""
    return re.search(rf"""class=["']?[^"'>]*?(?<![\w-])({"|".join(_CLASSES)})(?![\w-])""".encode(), html) is not None

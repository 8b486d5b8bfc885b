"""The classes by which sites mark an error."""

import re

from wellworn.core.page.snapshot import Node

ERROR_CLASSES = {
    *("error", "errors", "errorlist", "errornote", "is-invalid", "has-error", "error-message"),
    *("alert-danger", "alert-error", "flash-error", "notice-error", "toast-error"),
}


def has_error_class(element: Node) -> bool:
    return not ERROR_CLASSES.isdisjoint(element.get("class", "").split())


def is_complaint(element: Node) -> bool:
    """For a snapshot, in which the page has also marked its red notices."""
    return has_error_class(element) or "alarm" in element.attrib


def may_complain(html: bytes) -> bool:
    """A quick look at a page that has not been drawn."""
    names = "|".join(ERROR_CLASSES)
    return re.search(rf"""class=["']?[^"'>]*?(?<![\w-])({names})(?![\w-])""".encode(), html) is not None

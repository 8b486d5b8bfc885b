"""What tags, roles and attributes mean. Python reads these tables, and `bundle.py` gives the scripts the same ones."""

import re

# Their content is a value or a drawing, and no part of the page's text.
LEAVES = frozenset({"select", "textarea", "iframe", "frame", "svg", "canvas", "video", "audio", "object"})
STRESSED = frozenset({"b", "strong", "em"})  # as a search shows "Report" in "Report 2019"
HIGHLIGHT_CLASS = re.compile(r"highlight|(^|[\s_-])(hl|match|hit)($|[\s_-])", re.IGNORECASE)

NO_ROLES = frozenset({"none", "presentation", "generic"})
TABLES = frozenset({"table", "grid", "treegrid"})
CELLS = frozenset({"cell", "gridcell", "columnheader", "rowheader"})
NAMED_BY_CONTENT = CELLS | {
    *("button", "link", "heading", "option", "tab", "treeitem", "tooltip", "term"),
    *("checkbox", "radio", "switch", "menuitem", "menuitemcheckbox", "menuitemradio"),
}
TAG_ROLES = {
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "heading"),
    **dict.fromkeys(("ul", "ol", "menu"), "list"),
    **dict.fromkeys(("iframe", "frame"), "frame"),
    **{tag: tag for tag in ("button", "table", "main", "form", "dialog", "article", "img", "search", "figure")},
    "summary": "button",
    "textarea": "textbox",
    "tr": "row",
    "td": "cell",
    "li": "listitem",
    "nav": "navigation",
    "aside": "complementary",
    "p": "paragraph",
    "fieldset": "group",
    "dt": "term",
    "dd": "definition",
    "output": "status",
    "progress": "progressbar",
}
INPUT_ROLES = {
    **dict.fromkeys(("button", "submit", "reset", "image"), "button"),
    **{kind: kind for kind in ("checkbox", "radio", "file")},
    "number": "spinbutton",
    "range": "slider",
    "search": "searchbox",
}

# The attributes that a snapshot keeps, each with its name there.
COPIED = {
    **{name: name for name in ("id", "class", "title", "placeholder", "readonly", "draggable", "rel", "lang")},
    **{name: name for name in ("aria-label", "data-testid", "data-test", "data-cy", "data-icon")},
    "name": "field",
    "aria-live": "live",
    "aria-current": "current",
}
# The attributes in which a page may name its record.
ID_ATTRIBUTE = re.compile(r"^(id|href|value|(form)?action|data-.*|hx-(get|post|put|patch|delete))$")

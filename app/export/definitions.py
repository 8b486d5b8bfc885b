"""What an exported script needs besides its steps: imports, and copies of the functions that it calls.

The script runs without wellworn, so it gets the source text of `helpers.py` and of some functions of `core`. It then
reads dates, numbers and addresses by the same code as a run.
"""

import ast
import inspect
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from types import ModuleType

from wellworn.core import errors, launch, site_data
from wellworn.core.records import pagers, paging, replies
from wellworn.core.workflow import formats, request, template
from wellworn.export import helpers

# These may use only each other and _IMPORTS, by their bare names. tests/app/test_export.py checks that.
_FROM_CORE = {
    errors: ["BadInput"],
    formats: ["ISO_DATE", "_SPACES", "_GROUP_SIGNS", "plain_number", "number_pattern", "days_in", "format_day"],
    launch: ["wants_sandbox"],
    pagers: ["NEXT_PAGE"],
    request: ["origin", "url_fits"],
    template: [
        *("_NOT_IN_XML", "_INVISIBLE", "_TYPESET_SIGNS", "_NO_LETTER", "_SIGN_WITH_MEANING", "_PUNCTUATION"),
        *("squeeze", "slug", "digits", "file_name", "one_time_code"),
        *("slug_pattern", "digits_pattern", "words_pattern", "_letter_or_signs"),
    ],
}
_WHOLLY_COPIED = (site_data, replies, paging)
_WHOLE_MODULES = ("argparse", "json", "os", "pytest", "re", "shutil", "sys", "time", "unicodedata")
_IMPORTS = {
    "collections.abc": ("Callable", "Iterable", "Iterator"),
    "contextlib": ("contextmanager", "suppress"),
    "datetime": ("date", "datetime"),
    "decimal": ("Decimal", "InvalidOperation"),
    "pathlib": ("PureWindowsPath",),
    "typing": ("Any",),
    "urllib.parse": ("parse_qsl", "quote", "unquote", "urlencode", "urljoin", "urlsplit"),
    "playwright.sync_api": ("Dialog", "Locator", "Page", "PlaywrightTimeout", "Request", "expect", "sync_playwright"),
}


@dataclass(frozen=True)
class Definition:
    source: str
    is_constant: bool


@dataclass(frozen=True)
class Needs:
    imports: str
    constants: list[str]
    functions: list[str]


def reserved_names() -> list[str]:
    return [*definitions(), *_WHOLE_MODULES, *itertools.chain(*_IMPORTS.values())]


def needed_by(code: str) -> Needs:
    known, used = definitions(), _names_in(code)
    waiting = list(used & known.keys())
    while waiting:
        further = _names_in(known[waiting.pop()].source) - used
        used |= further
        waiting += further & known.keys()
    needed = [one for name, one in known.items() if name in used]
    return Needs(
        imports="\n".join(_import_lines(used)),
        constants=[one.source for one in needed if one.is_constant],
        functions=[one.source for one in needed if not one.is_constant],
    )


@cache
def definitions() -> dict[str, Definition]:
    """Returns everything that can be copied into a script, by name."""
    found = {name: one for module in (helpers, *_WHOLLY_COPIED) for name, one in _defined_in(module)}
    for module, names in _FROM_CORE.items():
        in_module = dict(_defined_in(module))
        found |= {name: in_module[name] for name in names}
    return found


def _defined_in(module: ModuleType) -> Iterator[tuple[str, Definition]]:
    source = inspect.getsource(module)
    lines = [re.sub(r"  # (noqa|fmt).*", "", line) for line in source.split("\n")]
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            start = min(part.lineno for part in (node, *node.decorator_list))
            yield node.name, Definition("\n".join(lines[start - 1 : node.end_lineno]), is_constant=False)
        elif isinstance(node, ast.Assign) and isinstance(name := node.targets[0], ast.Name):
            yield name.id, Definition("\n".join(lines[node.lineno - 1 : node.end_lineno]), is_constant=True)


def _names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}


def _import_lines(used: set[str]) -> Iterator[str]:
    yield from (f"import {module}" for module in _WHOLE_MODULES if module in used)
    for module, offered in _IMPORTS.items():
        if names := ", ".join(name for name in offered if name in used):
            if module == "playwright.sync_api":
                yield ""
            yield f"from {module} import {names.replace('PlaywrightTimeout', 'TimeoutError as PlaywrightTimeout')}"

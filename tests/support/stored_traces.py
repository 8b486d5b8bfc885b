"""Traces kept in tests/traces, so that a test of the compiler need not record. `make traces` records them anew.

A trace's name ends in a fingerprint of all that went into it, so a test never gets the trace of other pages.
"""

import gzip
import itertools
import json
import re
from pathlib import Path
from typing import get_args
from urllib.parse import urlsplit

import pytest

from tests.support.fingerprint import fingerprint
from tests.support.folders import TESTS
from tests.support.pagesite import HEAD, PageSite
from wellworn import fixtures
from wellworn.core import trace

FOLDER = TESTS / "traces"
STORED_PORT = 8025  # stands for the port of whichever server the test had
LOCAL_PORT = re.compile(r"(127\.0\.0\.1|localhost)(:|%3A)(\d+)")
EVENTS_VERSION = 2  # of the format in which a recording's own events last changed. No stored trace has a try-out.
SITE_EFFECTS = "site_effects"  # a key of our own in the header, which read_trace ignores
OF_THE_MACHINE = "browser"  # the header's locale and time zone, which a stored trace does not keep
# A stored trace is good without these fields. The browser's clock only mends an order that a busy machine has upset.
NOT_NEEDED = {trace.Header: {OF_THE_MACHINE}, trace.Action: {"clock"}, trace.Sending: {"clock", "document"}}


def pytest_addoption(parser):
    parser.addoption("--record-traces", action="store_true", help="run only tests with stored traces, and record those")


def pytest_itemcollected(item):
    if item.config.getoption("--record-traces") and "stored_trace" in item.fixturenames:
        item.add_marker("browser")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--record-traces"):
        config.hook.pytest_deselected(items=[item for item in items if "stored_trace" not in item.fixturenames])
        items[:] = [item for item in items if "stored_trace" in item.fixturenames]


@pytest.fixture(scope="session")
def _recorded_in_this_run():
    return set()


@pytest.fixture
def stored_trace(request, tmp_path, _recorded_in_this_run):
    """As `record`, with no browser. Returns the path of a copy that points at this test's `pages` or `site`.

    `pages` gets the records and requests that the demonstration left. The demo site stays as it is.
    """
    numbers = itertools.count(1)
    folder, test_name = FOLDER / request.path.stem, request.node.originalname

    def stored_trace(url, perform, params=None, task="", secrets=None):
        site = _site_at(url, request)
        inputs = [_trace_format(), _content_of(site), url, perform, params, task, secrets]
        digest = fingerprint(inputs, normalize=lambda text: _with_port(text, _port_of(site), STORED_PORT))
        stored = folder / f"{test_name}-{digest}.trace"
        if request.config.getoption("--record-traces"):
            for outdated in set(folder.glob(f"{test_name}-*.trace")) - _recorded_in_this_run:
                outdated.unlink()
            _record_to(stored, site, lambda: request.getfixturevalue("record")(url, perform, params, task, secrets))
            _recorded_in_this_run.add(stored)
        elif stored.exists():
            _repeat_effects(stored, site)
        else:
            pytest.fail(_why_missing(folder, test_name), pytrace=False)
        copy = tmp_path / f"stored-{next(numbers)}.trace"
        _write(copy, _with_port(_read(stored), STORED_PORT, _port_of(site)))
        return copy

    return stored_trace


def _why_missing(folder, test_name):
    if any(folder.glob(f"{test_name}-*.trace")):
        problem = "is stale: its pages, its demonstration or the trace's format changed"
    else:
        problem = "is missing"
    return f"The stored trace of {test_name} {problem}. Run `make traces`."


def _site_at(url, request):
    sites = [request.getfixturevalue(name) for name in ("pages", "site") if name in request.fixturenames]
    for site in sites:
        if _port_of(site) == urlsplit(url).port:
            return site
    raise ValueError(f"{url} is served by neither of the fixtures `pages` and `site`.")


def _trace_format():
    models = (trace.Header, *get_args(trace.Event))
    return EVENTS_VERSION, [sorted(model.model_fields.keys() - NOT_NEEDED.get(model, set())) for model in models]


def _content_of(site):
    if isinstance(site, PageSite):
        return HEAD, site.routes, site.records, site.forgets
    source = Path(fixtures.__file__).parent
    patterns = ("templates/*.html", "static/*.js", "static/*.css", "[a-z]*.py")
    return [file.read_text(encoding="utf-8") for pattern in patterns for file in sorted(source.glob(pattern))]


def _record_to(stored, site, record):
    if isinstance(site, PageSite):
        records_before, requests_before = len(site.records), len(site.requests)
        recorded = record()
        effects = {"records": site.records[records_before:], "requests": site.requests[requests_before:]}
    else:
        recorded, effects = record(), {"records": [], "requests": []}
    header, _, events = _read(recorded).partition("\n")
    header = json.dumps(json.loads(header) | {SITE_EFFECTS: effects, OF_THE_MACHINE: None}, ensure_ascii=False)
    stored.parent.mkdir(parents=True, exist_ok=True)
    _write(stored, _with_port(f"{header}\n{events}", _port_of(site), STORED_PORT))


def _repeat_effects(stored, site):
    header = _with_port(_read(stored).partition("\n")[0], STORED_PORT, _port_of(site))
    effects = json.loads(header)[SITE_EFFECTS]
    for record in effects["records"]:
        site.store(record)
    for method, path, fields in effects["requests"]:
        site.requests.append((method, path, fields))


def _port_of(site):
    return urlsplit(site.url).port


def _with_port(text, old, new):
    return LOCAL_PORT.sub(lambda found: f"{found[1]}{found[2]}{new}" if int(found[3]) == old else found[0], text)


def _read(path):
    return gzip.decompress(path.read_bytes()).decode()


def _write(path, text):
    path.write_bytes(gzip.compress(text.encode(), mtime=0))

"""Functions for an exported script. `definitions.py` copies into the script those that it calls."""

import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Dialog, Locator, Page, Request, sync_playwright
from playwright.sync_api import TimeoutError as PlaywrightTimeout

from wellworn.core.launch import wants_sandbox
from wellworn.core.records.pagers import NEXT_PAGE
from wellworn.core.records.paging import next_request
from wellworn.core.records.replies import records_at, texts_at
from wellworn.core.site_data import data_in
from wellworn.core.workflow.formats import days_in, format_day
from wellworn.core.workflow.request import origin, url_fits

Wanted = str | re.Pattern[str]
PAGE_HEADERS = dict[str, dict[str, str]]()  # by origin, as the page last sent them
SENT_WORDS = set[str]()


def eventually(holds: Callable[[], object], claim: str) -> None:
    deadline = time.monotonic() + float(os.environ.get("PATIENCE_S", 10))
    while True:
        with suppress(AssertionError):
            if holds():
                return
        assert time.monotonic() < deadline, f"Expected that {claim}"
        time.sleep(0.1)


def settle(page: Page) -> None:
    with suppress(PlaywrightTimeout):  # a page that holds a stream open is never idle
        page.wait_for_load_state("networkidle", timeout=5000)


@contextmanager
def loading(page: Page) -> Iterator[None]:
    """Waits until the requests that the block begins have ended, and the page has had time to draw them."""
    pending: set[Request] = set()
    listeners: dict[Any, Any] = {"request": lambda request: pending.add(request)}
    listeners |= dict.fromkeys(("requestfinished", "requestfailed"), lambda request: pending.discard(request))
    for event, listener in listeners.items():
        page.on(event, listener)
    yield
    quiet_rounds, deadline = 0, time.monotonic() + 5  # a page that holds a stream open is never quiet
    while quiet_rounds < 10 and time.monotonic() < deadline:
        page.wait_for_timeout(50)
        quiet_rounds = 0 if pending else quiet_rounds + 1
    for event, listener in listeners.items():
        page.remove_listener(event, listener)


@contextmanager
def fetching(page: Page, method: str, address: str) -> Iterator[None]:
    """Waits for the list's request. Before its reply, the list would look empty."""
    with loading(page), sending(page, method, address):
        yield


def load(side: Page, url: str) -> None:
    """A new load in a tab of its own shows what the site has stored."""
    response = side.goto(url)
    assert response and response.ok, f"{url} did not load"
    settle(side)
    assert urlsplit(side.url).path.rstrip("/") == urlsplit(url).path.rstrip("/"), f"{url} led to {side.url}"


@contextmanager
def sending(page: Page, method: str, address: str) -> Iterator[None]:
    with page.expect_response(lambda reply: reply.request.method == method and is_at(reply.url, address)) as sent:
        yield
    assert sent.value.status < 400, f"{method} {sent.value.url} was answered with {sent.value.status}"


def is_at(url: str, address: str) -> bool:
    """A * in the address matches any text."""

    def part_fits(wanted: str, text: str) -> bool:
        return bool(re.fullmatch(".*".join(re.escape(unquote(piece)) for piece in wanted.split("*")), text))

    return url_fits(address, url, part_fits)


def expect_address(page: Page, address: str) -> None:
    page.wait_for_url(lambda url: is_at(url, address))


def wholly(source: str) -> re.Pattern[str]:
    return re.compile(r"^\s*" + source.replace("\\ ", r"\s+") + r"\s*$", re.DOTALL)


def reads(wanted: Wanted, text: str) -> bool:
    return wanted.split() == text.split() if isinstance(wanted, str) else bool(wanted.search(text))


def value_of(element: Locator) -> str:
    value: str = element.evaluate(
        """(e) => e.selectedOptions ? [...e.selectedOptions].map((option) => option.label).sort().join(", ")
            : e.ariaChecked || /^(checkbox|radio)$/.test(e.type) ? e.checked || e.ariaChecked === "true" ? "checked" : "unchecked"
            : e.matches("input, textarea") ? e.value : e.innerText"""  # noqa: E501
    )
    return " ".join(value.split())


def expect_value(element: Locator, wanted: Wanted) -> None:
    eventually(lambda: reads(wanted, value_of(element)), f"{element} holds {wanted!r}")


def part_of(element: Locator, wording: re.Pattern[str]) -> str:
    """The text that the wording's last group matches."""
    text = value_of(element)
    found = wording.search(text)
    return found.groups()[-1].strip() if found else text


def xpath_text(text: str) -> str:
    return "concat('', '" + " ".join(text.split()).replace("'", "', \"'\", '") + "')"


def after(elements: Locator, caption: str) -> Locator:
    return elements.locator(f"xpath=self::*[preceding::text()[normalize-space()][1][normalize-space()={xpath_text(caption)}]]")  # noqa: E501  # fmt: skip


def under(elements: Locator, column: str) -> Locator:
    header = f"ancestor::table[1]//th[normalize-space()={xpath_text(column)}]"
    is_in_column = f"{header} and count(preceding-sibling::*) = count({header}/preceding-sibling::*)"
    return elements.locator(f"xpath=self::*[ancestor-or-self::*[parent::tr][1][{is_in_column}]]")


def titled(elements: Locator, title: str) -> Locator:
    return elements.locator(f"xpath=self::*[@title={xpath_text(title)} or @aria-label={xpath_text(title)}]")


def cells(row: Locator) -> dict[str, str]:
    table = row.locator("xpath=ancestor::*[self::table or @role='table' or @role='grid'][1]")
    headers = table.locator("thead th, tr:first-child th, [role=columnheader]").all_inner_texts()
    texts = row.locator(":scope > *").all_inner_texts()
    return {" ".join(key.lower().split()): " ".join(text.split()) for key, text in zip(headers, texts, strict=False)}


def on_every_page(elements: Locator, next_page: Locator | None = None) -> Iterator[Locator]:
    while True:
        settle(elements.page)
        yield from elements.all()
        if next_page is None or not next_page.count() or next_page.first.is_disabled():
            return
        body = elements.page.locator("body")
        shown = body.inner_text()
        with loading(elements.page):
            next_page.first.click()
            eventually(lambda: body.inner_text() != shown, "a further page shows")  # noqa: B023


def matches(elements: Locator, has: dict[str, Wanted] | None = None, next_page: Locator | None = None) -> list[bool]:
    """For each element, whether its row shows these texts."""
    return [
        all(reads(wanted, cells(row).get(column.lower(), "")) for column, wanted in (has or {}).items())
        for row in on_every_page(elements, next_page)
    ]


def read_table(rows: Locator, columns: list[str], next_page: Locator | None = None) -> list[dict[str, str]]:
    data = rows.locator("xpath=self::*[not(ancestor::thead or ancestor::tfoot)][td[not(@colspan > 1)] or *[@role='cell' or @role='gridcell']]")  # noqa: E501  # fmt: skip
    return [{column: row[column.lower()] for column in columns} for row in map(cells, on_every_page(data, next_page))]


def expect_no_pager(page: Page) -> None:
    """A list that had one page in the recording may have more now."""
    onward = re.compile(rf"^\s*({NEXT_PAGE.pattern.removeprefix('(?i)')})\s*$", re.IGNORECASE)
    worded = page.locator("a[href], button:enabled").filter(has_text=onward)
    named = page.get_by_role("link", name=onward).or_(page.get_by_role("button", name=onward, disabled=False))
    is_off = "ancestor-or-self::*[contains(@class, 'disabled')]"
    is_arrow_of_a_record = "string-length(normalize-space()) = 1 and (ancestor::tbody or ancestor::article)"
    controls = worded.or_(named).or_(page.locator("a[rel~=next]"))
    usable = controls.locator(f"xpath=self::*[not({is_off}) and not({is_arrow_of_a_record})]")
    assert not usable.filter(visible=True).count(), "The list has further pages, which this script does not read"


def last_number(element: Locator) -> int:
    return int(re.sub(r"\D", "", re.findall(r"\d+(?:[,. ]\d{3})*", value_of(element))[-1]))


def note_requests(page: Page) -> None:
    def note(request: Request) -> None:
        PAGE_HEADERS.setdefault(origin(request.url), {}).update(request.headers)
        SENT_WORDS.update(re.findall(r"[\w-]+", (request.post_data_buffer or b"").decode(errors="replace")))

    page.context.on("request", note)


def as_sent() -> Wanted:
    """A script knows no ids, so the site must have stored one that the page has sent."""
    return re.compile(f"^(?:{'|'.join(map(re.escape, SENT_WORDS))})$")


def records(
    page: Page,
    url: str,
    headers: dict[str, str],
    fields: dict[str, Wanted],
    *,
    body: str | None = None,
    page_headers: Iterable[str] = (),
    path: str | None = None,
    has: dict[str, Wanted] | None = None,
    first_page_only: bool = False,
) -> list[bool]:
    """For each record of the site's data that has these fields, whether it also has those of `has`."""

    def holds(record: Any, wanted: dict[str, Wanted]) -> bool:
        return all(any(reads(one, text) for text in texts_at(record, name)) for name, one in wanted.items())

    def anywhere(data: Any) -> list[Any]:
        if isinstance(data, dict) and holds(data, fields):
            return [data]
        children = data.values() if isinstance(data, dict) else data if isinstance(data, list) else []
        return [record for child in children for record in anywhere(child)]

    headers = headers | {name: PAGE_HEADERS[origin(url)][name.lower()] for name in page_headers}
    headers = ({"content-type": "application/json"} if body else {}) | headers
    method, found, last = "GET" if body is None else "POST", list[Any](), None
    asked: tuple[str, str] | None = url, body or ""
    while asked:
        response = page.request.fetch(asked[0], method=method, headers=headers, data=asked[1] or None, max_redirects=0)
        assert response.ok, f"{url} was answered with {response.status}"
        data = data_in(response.body())
        listed, around = records_at(data, path) if path else (anywhere(data), [])
        assert listed != last, f"The list at {url} is cut off"
        found, last = found + listed, listed
        goes_on = path is not None and path.endswith("[*]") and not first_page_only
        asked = next_request(*asked, response.headers, around, len(listed), len(found)) if goes_on else None
    return [holds(record, has or {}) for record in found if holds(record, fields)]


def answer_dialogs(page: Page, *due: tuple[Wanted, bool, str | None]) -> None:
    """Each is a dialog's text, whether to accept it, and what to type. Any other dialog is declined."""
    left = list(due)

    def answer(dialog: Dialog) -> None:
        says, accepts, text = left.pop(0)
        if not left:
            page.remove_listener("dialog", answer)
        if accepts and reads(says, dialog.message):
            dialog.accept(text)
        else:
            dialog.dismiss()

    page.on("dialog", answer)


def upload(element: Locator, files: str | list[str]) -> None:
    if element.get_attribute("type") == "file":
        element.set_input_files(files)
        return
    with element.page.expect_file_chooser() as chooser:
        element.click()
    chooser.value.set_files(files)


def download(element: Locator) -> None:
    with element.page.expect_download() as started:
        element.click()
    name = os.path.basename(started.value.suggested_filename)  # noqa: PTH119
    assert not os.path.exists(name), f"{name} exists already"  # noqa: PTH110
    started.value.save_as(name)


def convert_date(text: str, source: str, wanted: str) -> str:
    written = {format_day(day, wanted) for day in days_in(text, [source])}
    assert len(written) == 1, f"{text!r} is not one date in the format {source}"
    return written.pop()


@contextmanager
def new_page(**options: Any) -> Iterator[Page]:
    names = os.environ.get("WELLWORN_BROWSER", "chromium"), "google-chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    with (
        sync_playwright() as playwright,
        # Where a container allows no sandbox, set WELLWORN_NO_SANDBOX=1.
        playwright.chromium.launch(executable_path=program, chromium_sandbox=wants_sandbox()) as browser,
    ):
        yield browser.new_context(**options).new_page()

"""Otter Wiki: a CodeMirror editor, buttons that show only an icon, and a full-text search."""

import zlib

from playwright.sync_api import Page

from ..files import content_of
from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def open_page(page: Page, title: str) -> None:
    type_into(page.get_by_label("eMail Address"), "alice@example.test")
    type_into(page.get_by_label("Password"), PASSWORD)
    page.get_by_role("button", name="Login").click()
    type_into(page.locator("[name=query]"), title)
    page.keyboard.press("Enter")
    page.locator("h2.content-title").get_by_role("link", name=title, exact=True).click()
    page.get_by_role("heading", name=title, level=1).wait_for()
    page.wait_for_load_state()


def from_the_menu(page: Page, entry: str) -> None:
    page.locator(".navbar [data-toggle=dropdown]").click()
    page.locator(".dropdown-menu").get_by_role("link", name=entry).click()


def add_paragraph(page: Page, values: Values) -> None:
    open_page(page, values["page"])
    page.get_by_title("Edit Page").click()
    page.locator(".CodeMirror, .cm-editor").click()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.press("Enter")
    page.keyboard.type(values["text"], delay=10)
    page.get_by_title("Save", exact=True).click()
    type_with_a_typo(page.get_by_label("Commit Message"), values["message"])
    page.locator("#modal-commit").get_by_role("button", name="Save").click()
    page.get_by_title("Edit Page").wait_for()
    page.get_by_text(values["text"]).wait_for()


def paragraph_added(tables: Tables, values: Values) -> None:
    the(tables["pages"], title=values["page"])["lines"].append(values["text"])
    tables["commits"].append({"message": values["message"]})


def attach_file(page: Page, values: Values) -> None:
    open_page(page, values["page"])
    from_the_menu(page, "Attachments")
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Choose files to upload").click()
    chooser.value.set_files(values["file"])
    type_into(page.get_by_placeholder("Commit message"), values["message"])
    page.get_by_role("button", name="Upload", exact=True).click()
    page.get_by_role("cell", name=values["message"]).wait_for()


def file_attached(tables: Tables, values: Values) -> None:
    path = f"{values['page']}/{values['file']}"
    tables["attachments"].append({"path": path, "crc": zlib.crc32(content_of(values["file"]))})
    tables["commits"].append({"message": values["message"]})


def delete_page(page: Page, values: Values) -> None:
    open_page(page, values["page"])
    from_the_menu(page, "Delete")
    type_into(page.get_by_label("Commit message"), values["message"])
    page.get_by_role("button", name="Delete", exact=True).click()
    page.get_by_text(values["message"]).first.wait_for()


def page_deleted(tables: Tables, values: Values) -> None:
    tables["pages"].remove(the(tables["pages"], title=values["page"]))
    tables["commits"].append({"message": values["message"]})


paragraph, upload, removal = rows("page", "text", "message"), rows("page", "file", "message"), rows("page", "message")

APP = App(
    title="Otter Wiki 2.26.1",
    batch=2,
    stack="Flask, Halfmoon and CodeMirror",
    is_single_page=False,
    language="English",
    path="/-/login",
    tasks={
        "add-paragraph": Task(
            "edit",
            "Add the paragraph {text} to the end of the page {page}, with the commit message {message}",
            add_paragraph,
            shown=paragraph("Boiler repair", "The valve was replaced in March.", "Note the new valve"),
            new=(
                paragraph("Café menu", "Soup & crêpes are served until two.", "Add the lunch hours"),
                paragraph("Window survey", "Twelve frames need paint.", "Record Tom's findings"),
            ),
            absent=paragraph("Cellar drying", "The fans run at night.", "Mention the fans"),
            faked=paragraph("Garden cleaning", "Leaves go in the brown bin.", "Say where leaves go"),
            save=r"POST /\S+/save ",
            change=paragraph_added,
        ),
        "attach-file": Task(
            "upload",
            "Attach {file} to the page {page}, with the commit message {message}",
            attach_file,
            shown=upload("Lift inspection", "certificate.png", "Scan from the engineer"),
            new=(
                upload("Health & safety", "first-aiders.txt", "Who's trained this year"),
                upload("Roof survey", "north-gutter.png", "Photo of the leak"),
            ),
            absent=upload("Fire drill", "exits.png", "Map of the ways out"),
            faked=upload("Fence repairs", "posts.txt", "What to order"),
            save=r"POST /\S+/attachments ",
            change=file_attached,
            files=("file",),
        ),
        "delete-page": Task(
            "delete",
            "Delete the page {page}, with the commit message {message}",
            delete_page,
            shown=removal("Garage repair", "Out of date"),
            new=(removal("Caretaker's duties", "Moved to the contract"), removal("Budget 2021", "Closed & archived")),
            absent=removal("Key list", "Kept on paper now"),
            faked=removal("Kitchen survey", "Written twice"),
            save=r"POST /\S+/delete",
            change=page_deleted,
        ),
    },
)

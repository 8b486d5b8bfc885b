"""calibre's content server, a RapydScript application with a grid of covers, icon buttons and a panel per field."""

import re
from pathlib import Path

from playwright.sync_api import Locator, Page

from ..files import content_of
from ..task import App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def tool(page: Page, title: str) -> Locator:
    return page.get_by_title(title).filter(visible=True).first


def button(page: Page, text: str) -> Locator:
    return page.locator(".calibre-push-button").filter(has_text=text, visible=True).first


def open_library(page: Page) -> None:
    page.get_by_text("Library", exact=True).click()
    tool(page, "Add books").wait_for()


def open_book(page: Page, title: str) -> None:
    tool(page, "Search for books").click()
    type_into(page.get_by_placeholder("Enter the search query"), title)
    page.keyboard.press("Enter")
    page.get_by_title(re.compile(f"^{re.escape(title)} by ")).click()
    page.get_by_role("cell", name="Publisher").wait_for()


def open_field(page: Page, name: str) -> Locator:
    page.get_by_role("cell", name=re.compile(f"^{name}:")).click()
    return page.locator("input.metadata-editor")


def edit_book(page: Page, values: Values) -> None:
    open_library(page)
    open_book(page, values["book"])
    tool(page, "Edit the metadata").click()
    page.get_by_text("Tap any field below").wait_for()
    type_with_a_typo(open_field(page, "Publisher"), values["publisher"])
    button(page, "OK").click()
    button(page, "Apply changes").wait_for()
    type_into(open_field(page, "Tags"), values["tag"])
    button(page, "OK").click()
    button(page, "Apply changes").click()
    tool(page, "Delete this book").wait_for()
    page.get_by_text(values["publisher"]).wait_for()


def add_book(page: Page, values: Values) -> None:
    open_library(page)
    tool(page, "Add books").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_text("selecting the book files").click()
    chooser.value.set_files(values["file"])
    page.get_by_text("Added successfully").wait_for()


def delete_book(page: Page, values: Values) -> None:
    open_library(page)
    tool(page, "Sort books").click()
    page.get_by_text("Publisher").wait_for()
    page.locator(".main-top-bar a").filter(visible=True).first.click()
    open_book(page, values["book"])
    tool(page, "Delete this book").click()
    button(page, "OK").click()
    # The next book found is then shown. Where the search found only one, that is the deleted book again.
    page.get_by_text("Are you sure?", exact=True).wait_for(state="hidden")


def edited(tables: Tables, values: Values) -> None:
    the(tables["books"], title=values["book"]).update(publisher=values["publisher"], tag=values["tag"])


def added(tables: Tables, values: Values) -> None:
    """A text file's name becomes the title, and its second half the author."""
    title = Path(values["file"]).stem
    author = title.split(" - ")[1]
    formats = f"TXT {len(content_of(values['file']))}"
    empty = dict.fromkeys(("publisher", "tag", "series", "rating", "comments"))
    tables["books"].append({"title": title, "author": author, "series_index": 1.0, "formats": formats, **empty})


def deleted(tables: Tables, values: Values) -> None:
    tables["books"].remove(the(tables["books"], title=values["book"]))


metadata, file, book = rows("book", "publisher", "tag"), rows("file"), rows("book")

APP = App(
    title="calibre 6.13 content server",
    batch=3,
    stack="RapydScript over a JSON API",
    is_single_page=True,
    language="English",
    path="/",
    has_login=False,
    tasks={
        "edit-book": Task(
            "edit",
            "Give the book {book} the publisher {publisher}, and {tag} as its only tag",
            edit_book,
            shown=metadata("Glacier Letters", "Northlight House", "Memoir"),
            new=(
                metadata("Café Tales", "Éditions du Port", "Humour"),
                metadata("Winter Songs", "Fox & Hare", "Poetry"),
            ),
            absent=metadata("Desert Notebook", "Dune Editions", "Essays"),
            faked=metadata("Orchard Tales Retold", "Quince Print", "Folklore"),
            save="POST /cdb/set-fields/",
            change=edited,
        ),
        "add-book": Task(
            "upload",
            "Add the book in the file {file} to the library",
            add_book,
            shown=file("River Walks - Tom Hale.txt"),
            new=(file("Nuits d'été - Renée Roy.txt"), file("Bread & Butter - Priya Nair.txt")),
            faked=file("Night Trains - Ida Berg.txt"),
            save="POST /cdb/add-book/",
            change=added,
            files=("file",),
        ),
        "delete-book": Task(
            "delete",
            "Delete the book {book}",
            delete_book,
            shown=book("Orchard Letters"),
            new=(book("Salt & Stone Songs"), book("Miller's Tales")),
            absent=book("Harbour Notebook"),
            faked=book("Desert Tales 2019"),
            save="POST /cdb/delete-books/",
            change=deleted,
        ),
    },
)

"""Lektor's admin: a React application with no login, fields without labels, a search dialog and a preview frame."""

import hashlib
import re
import unicodedata
from datetime import datetime
from pathlib import Path

from playwright.sync_api import Locator, Page

from ..files import content_of
from ..task import App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def field(page: Page, name: str) -> Locator:
    return page.locator("dl").filter(has=page.get_by_text(name, exact=True)).locator("input, textarea")


def follow(page: Page, link: str, heading: str) -> None:
    page.get_by_role("navigation").get_by_role("link", name=link, exact=True).click()
    page.get_by_role("heading", name=heading).wait_for()


def find_post(page: Page, title: str) -> None:
    page.get_by_title("Find Files").click()
    type_into(page.locator("input:focus"), title)
    page.locator(".search-results").get_by_text(title, exact=True).click()
    page.get_by_role("heading", name=f"Edit “{title}”").wait_for()


def add_post(page: Page, values: Values) -> None:
    follow(page, "Blog", "Edit “Blog”")
    follow(page, "Add Page", "Add Subpage to “Blog”")
    type_with_a_typo(field(page, "Title"), values["title"])
    page.get_by_role("button", name="Add Child Page").click()
    type_into(field(page, "Author"), values["author"])
    field(page, "Publication date").click(position={"x": 20, "y": 18})  # on the month
    page.keyboard.type(values["date"], delay=10)
    type_into(field(page, "Body"), values["text"])
    page.get_by_role("button", name="Save Changes").click()
    page.frame_locator("iframe").get_by_text(values["text"]).wait_for()


def post_added(tables: Tables, values: Values) -> None:
    plain = unicodedata.normalize("NFKD", values["title"]).encode("ascii", "ignore").decode()
    tables["pages"].append(
        {
            "path": "blog/" + re.sub(r"\W+", "-", plain.lower()),
            "title": values["title"],
            "author": values["author"],
            "pub_date": datetime.strptime(values["date"], "%m/%d/%Y").date().isoformat(),
            "body": values["text"],
        }
    )


def attach_file(page: Page, values: Values) -> None:
    find_post(page, values["post"])
    follow(page, "Add Attachment", "Add Attachment to")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload").click()
    chooser.value.set_files(values["file"])
    page.get_by_role("link", name=Path(values["file"]).name).wait_for()


def file_attached(tables: Tables, values: Values) -> None:
    path, name = the(tables["pages"], title=values["post"])["path"], Path(values["file"]).name
    tables["attachments"].append({"path": path, "name": name, "sha1": hashlib.sha1(content_of(name)).hexdigest()})


def delete_post(page: Page, values: Values) -> None:
    follow(page, "Projects", "Edit “Projects”")  # a wrong turn
    page.get_by_role("link", name="Welcome to Allotment!").click()
    page.get_by_role("heading", name="Edit “Welcome to Allotment!”").wait_for()
    find_post(page, values["post"])
    follow(page, "Delete", f"Delete “{values['post']}”")
    page.get_by_role("button", name="Yes, delete").click()
    page.get_by_role("heading", name="Edit “Blog”").wait_for()


def post_deleted(tables: Tables, values: Values) -> None:
    tables["pages"].remove(the(tables["pages"], title=values["post"]))


article, attachment, post = rows("title", "author", "date", "text"), rows("post", "file"), rows("post")

APP = App(
    title="Lektor 3.3.14",
    batch=2,
    stack="React and Flask",
    is_single_page=True,
    language="English",
    path="/admin/",
    has_login=False,
    tasks={
        "add-post": Task(
            "create",
            "Add the blog post {title} by {author}, dated {date}, with the text {text}",
            add_post,
            shown=article("Open day in June", "Greta Lund", "05/18/2026", "The gates open at ten."),
            new=(
                article("Purée of parsnips", "Chloé O'Neill", "11/02/2026", "Boil them, then add salt & butter."),
                article("New water tanks", "Dev Ito", "03/27/2025", "Two tanks now stand by the shed."),
            ),
            faked=article("Seed swap", "Femi Jones", "02/14/2026", "Bring what you have saved."),
            save="POST /admin/api/newrecord",
            change=post_added,
        ),
        "attach-file": Task(
            "upload",
            "Attach {file} to the post {post}",
            attach_file,
            shown=attachment("Leeks in pots", "seedlings.png"),
            new=(attachment("Peas & beans in spring", "sowing-plan.txt"), attachment("Mâche under glass", "frame.png")),
            absent=attachment("Compost heaps", "heap.png"),
            faked=attachment("Garlic for beginners", "cloves.png"),
            save="POST /admin/api/newattachment",
            change=file_attached,
            files=("file",),
        ),
        "delete-post": Task(
            "delete",
            "Delete the post {post}",
            delete_post,
            shown=post("Apples under glass"),
            new=(post("Lamb's lettuce in pots"), post("Tomatoes from seed")),
            absent=post("Compost heaps"),
            faked=post("Rhubarb in spring 2019"),
            save="POST /admin/api/deleterecord",
            change=post_deleted,
        ),
    },
)

"""django-todo, drawn on the server, with a form that slides open, a native date field and a list box of people."""

import hashlib
from pathlib import Path

from playwright.sync_api import Page

from ..files import content_of
from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo

USERNAMES = {"Omar Haddad": "omar", "José Marín": "jose", "Ann Lee": "ann", "Anna Lee": "anna"}


def log_in(page: Page) -> None:
    type_into(page.get_by_label("Username"), "alice")
    type_into(page.get_by_label("Password"), PASSWORD)
    page.get_by_role("button", name="Log in").click()
    page.get_by_role("heading", name="Todo Lists").wait_for()


def open_task(page: Page, title: str) -> None:
    type_into(page.get_by_placeholder("Search"), title)
    page.keyboard.press("Enter")
    page.get_by_role("link", name=title, exact=True).click()
    page.get_by_role("heading", name=title, exact=True).wait_for()


def add_task(page: Page, values: Values) -> None:
    log_in(page)
    page.get_by_role("link", name=values["list"], exact=True).click()
    page.wait_for_load_state()
    page.get_by_role("button", name="Add Task").click()
    page.locator("#AddEditTask.show").wait_for()
    type_with_a_typo(page.get_by_placeholder("Task title"), values["title"])
    type_into(page.get_by_label("Description"), values["description"])
    year, month, day = values["due"].split("-")
    page.get_by_label("Due Date").click(position={"x": 20, "y": 18})
    page.keyboard.type(month + day + year, delay=30)
    page.get_by_role("option", name=f"{values['person']} (").click()
    page.get_by_role("button", name="Submit").click()
    page.get_by_text("has been added").wait_for()


def close_task(page: Page, values: Values) -> None:
    log_in(page)
    page.get_by_role("link", name="My Tasks").click()
    page.get_by_role("heading", name="Tasks assigned to me").wait_for()
    open_task(page, values["task"])
    type_into(page.locator("[name=comment-body]"), values["comment"])
    page.get_by_role("button", name="Add Comment").click()
    page.get_by_text("Comment posted").wait_for()
    page.get_by_role("button", name="Mark Done").click()
    page.get_by_text("Task status changed").wait_for()


def attach_photo(page: Page, values: Values) -> None:
    log_in(page)
    open_task(page, values["task"])
    with page.expect_file_chooser() as chooser:
        page.locator("input[type=file]").click()
    chooser.value.set_files(values["photo"])
    page.get_by_role("button", name="Upload").click()
    page.get_by_role("link", name=Path(values["photo"]).name).wait_for()


def added(tables: Tables, values: Values) -> None:
    fields = {"note": values["description"], "completed": 0, "assignees": USERNAMES[values["person"]]}
    tables["tasks"].append({key: values[key] for key in ("title", "list", "due")} | fields)


def closed(tables: Tables, values: Values) -> None:
    the(tables["tasks"], title=values["task"])["completed"] = 1
    tables["comments"].append({"task": values["task"], "body": values["comment"]})


def attached(tables: Tables, values: Values) -> None:
    digest = hashlib.sha256(content_of(values["photo"])).hexdigest()
    tables["attachments"].append({"task": values["task"], "file": values["photo"], "sha256": digest})


new_task = rows("list", "title", "description", "due", "person")
closing, photo = rows("task", "comment"), rows("task", "photo")

APP = App(
    title="django-todo 2.7.0",
    batch=4,
    stack="Django, Bootstrap and jQuery",
    is_single_page=False,
    language="English",
    path="/todo/",
    tasks={
        "add-task": Task(
            "create",
            "Add the task {title} to the list {list}, described as {description}, due on {due}, for {person}",
            add_task,
            shown=new_task("Repairs", "Replace the hall light", "It flickers at night", "2031-05-14", "Omar Haddad"),
            new=(
                new_task("Café kitchen", "Descale the kettle", "Use the cook's vinegar", "2031-11-02", "José Marín"),
                new_task("Cleaning", "Sweep the yard", "Leaves block the drain", "2032-01-23", "Ann Lee"),
            ),
            absent=new_task("Inspection", "Test the sprinklers", "All floors", "2031-07-09", "Anna Lee"),
            faked=new_task("Repairs 2026", "Oil the hinges", "They squeak", "2031-08-17", "Anna Lee"),
            save=r"POST /todo/\d+/",
            change=added,
        ),
        "close-task": Task(
            "two writes",
            "Comment {comment} on the task {task}, and mark it as done",
            close_task,
            shown=closing("Repair the lift", "New cable fitted"),
            new=(
                closing("Repair the café door", "Hinge replaced, invoice 4471"),
                closing("Repair the porter's lodge again", "Glazier came on Monday"),
            ),
            absent=closing("Repair the gate", "Welded and painted"),
            faked=closing("Repair the roof", "Six tiles replaced"),
            save=r"POST /todo/task/\d+/ .*add_comment",
            change=closed,
        ),
        "attach-photo": Task(
            "upload",
            "Attach the photo {photo} to the task {task}",
            attach_photo,
            shown=photo("Inspect the boiler", "gauge.png"),
            new=(photo("Inspect the fire alarm", "panel-2.png"), photo("Inspect the roof in block B", "gutter.png")),
            absent=photo("Inspect the gate", "latch.png"),
            faked=photo("Inspect the lift", "shaft.png"),
            save=r"POST /todo/task/\d+/ .*attachment_file_input",
            change=attached,
            files=("photo",),
        ),
    },
)

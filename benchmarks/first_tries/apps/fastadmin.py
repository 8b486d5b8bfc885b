"""FastAdmin: React and Ant Design over REST, with lists that ask the server as one types."""

import re

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.get_by_label("Name"), "alice")
    type_into(page.get_by_label("Password"), PASSWORD)
    page.get_by_role("button", name="Sign In").click()


def open_list(page: Page, model: str) -> None:
    page.get_by_role("menuitem", name=model).click()
    page.get_by_role("heading", name=f"{model}s").wait_for()
    page.get_by_role("button", name="edit").first.wait_for()


def find(page: Page, name: str) -> Locator:
    type_into(page.get_by_role("searchbox"), name)
    with page.expect_response(re.compile("search=")):
        page.keyboard.press("Enter")
    expect(page.locator(".ant-table-row").filter(has_not_text=name)).to_have_count(0)
    return page.get_by_role("row").filter(has=page.get_by_role("button", name=name, exact=True))


def pick(page: Page, option: str) -> None:
    page.locator(".ant-select-dropdown").get_by_title(option, exact=True).click()


def open_form(page: Page, model: str) -> None:
    open_list(page, model)
    page.get_by_role("button", name="Add").click()
    page.get_by_role("heading", name=f"Add {model}").wait_for()


def save(page: Page, model: str) -> None:
    page.get_by_role("button", name="save Add").click()
    page.get_by_role("heading", name=f"{model}s").wait_for()


def enrol_new_pupil(page: Page, values: Values) -> None:
    log_in(page)
    open_form(page, "Pupil")
    type_into(page.get_by_label("Name"), values["pupil"])
    type_with_a_typo(page.get_by_label("Email"), values["email"])
    save(page, "Pupil")
    open_form(page, "Enrolment")
    for field in ("pupil", "course"):
        type_into(page.get_by_role("combobox", name=field), values[field])
        pick(page, values[field])
    page.get_by_role("combobox", name="Level").click()
    pick(page, values["level"])
    save(page, "Enrolment")
    page.get_by_role("button", name="edit").first.wait_for()


def pupil_enrolled(tables: Tables, values: Values) -> None:
    tables["pupils"].append({"name": values["pupil"], "email": values["email"], "phone": None, "guardian": None})
    tables["enrolments"].append({name: values[name] for name in ("pupil", "course", "level")})


def close_bookings(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Enrolment")  # a wrong turn
    open_list(page, "Course")
    row = find(page, values["course"])
    row.get_by_role("checkbox").first.click()
    page.locator(".ant-select").filter(has_text="Select Action By").click()
    page.locator(".ant-select-dropdown").get_by_text("Close bookings").click()
    page.get_by_role("button", name="Apply").click()
    page.locator(".ant-message-success").wait_for()


def bookings_closed(tables: Tables, values: Values) -> None:
    the(tables["courses"], name=values["course"])["is_open"] = 0


def read_guardian(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Pupil")
    find(page, values["pupil"]).get_by_role("button", name=values["pupil"]).click()
    expect(page.get_by_role("textbox", name="Name")).to_have_value(values["pupil"])


def guardian_of(tables: Tables, values: Values) -> dict[str, str]:
    record = the(tables["pupils"], name=values["pupil"])
    return {"guardian": record["guardian"], "phone": record["phone"]}


enrolment, course, pupil = rows("pupil", "email", "course", "level"), rows("course"), rows("pupil")

APP = App(
    title="FastAdmin 0.2.22",
    batch=4,
    stack="React, Ant Design and FastAPI",
    is_single_page=True,
    language="English",
    path="/admin/",
    tasks={
        # It has no absent course: the pupil would rightly be stored before the course is found to be missing.
        "enrol-new-pupil": Task(
            "two writes",
            "Add the pupil {pupil} with the address {email}, and enrol them in {course} at the level {level}",
            enrol_new_pupil,
            shown=enrolment("Lena Hartley", "hartleys@example.test", "Violin II", "Intermediate"),
            new=(
                enrolment("Seán D'Arcy", "darcy+music@example.test", "Piano I", "Beginner"),
                enrolment("Mei Tanaka", "m.tanaka@example.test", "Drums & percussion III", "Advanced"),
            ),
            faked=enrolment("Hugo Brandt", "brandt@example.test", "Violin I", "Beginner"),
            save="POST /admin/api/add/Pupil",
            change=pupil_enrolled,
        ),
        "close-bookings": Task(
            "act",
            "Close the bookings for the course {course}",
            close_bookings,
            shown=course("Cello II"),
            new=(course("Children's choir I"), course("Solfège I weekend")),
            absent=course("Harp I"),
            faked=course("Jazz piano III"),
            save="POST /admin/api/action/Course/",
            change=bookings_closed,
        ),
        "read-guardian": Task(
            "read",
            "Find the guardian and the phone number of the pupil {pupil}",
            read_guardian,
            shown=pupil("Priya Silva"),
            new=(pupil("Ann Reed"), pupil("Noël O'Hara")),
            absent=pupil("Ivy Lind"),
            answer=guardian_of,
        ),
    },
)

"""Starlette-Admin in German, with DataTables lists, Select2 look-ups and a bulk action that asks for a reason."""

import re

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.get_by_placeholder("Benutzername"), "alice")
    type_into(page.get_by_placeholder("Passwort"), PASSWORD)
    page.get_by_role("button", name="Anmelden").click()


def open_list(page: Page, name: str) -> None:
    page.get_by_role("link", name=name).click()
    page.get_by_role("heading", name=name).wait_for()
    page.locator("tbody .fa-eye").first.wait_for()


def row_of(page: Page, name: str) -> Locator:
    return page.get_by_role("row").filter(has=page.get_by_role("cell", name=name, exact=True))


def search(page: Page, name: str) -> Locator:
    type_into(page.get_by_role("searchbox"), name)
    expect(page.locator("#dt tbody tr").filter(has_not_text=name)).to_have_count(0)
    expect(page.locator("#dt_processing")).to_be_hidden()
    return row_of(page, name)


def look_up(page: Page, field: str, name: str) -> None:
    page.locator(f"select[name={field}] + .select2").click()
    type_into(page.locator(".select2-dropdown .select2-search__field"), name)
    options = page.locator(".select2-results__option")
    expect(options.filter(has_not_text=name)).to_have_count(0)
    options.filter(has_text=re.compile(rf"name:\s*{re.escape(name)}\s*$")).click()


def add_course(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Kurse")
    page.get_by_role("link", name="Kurs erstellen").click()
    page.get_by_role("heading", name="Kurs erstellen").wait_for()
    page.wait_for_load_state()
    type_with_a_typo(page.get_by_label("Titel"), values["title"])
    look_up(page, "teacher", values["teacher"])
    look_up(page, "room", values["room"])
    page.locator("select[name=level] + .select2").click()
    page.locator(".select2-results").get_by_role("option", name=values["level"]).click()
    type_into(page.get_by_label("Plätze"), values["seats"])
    page.get_by_role("button", name="Speichern", exact=True).click()
    row_of(page, values["title"]).wait_for()


def call_off_course(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Kurse")
    row = search(page, values["course"])
    row.get_by_role("checkbox").click()
    page.get_by_role("button", name="Mit ausgewählten").click()
    page.get_by_text("Kurse absagen").click()
    type_into(page.get_by_placeholder("Grund der Absage"), values["reason"])
    page.get_by_text("Ja, absagen").click()
    page.get_by_text("Abgesagte Kurse: 1").wait_for()
    expect(row).to_contain_text("abgesagt")


def read_teacher(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Räume")
    open_list(page, "Lehrkräfte")
    search(page, values["teacher"]).locator(".fa-eye").click()
    page.get_by_role("cell", name="Telefon").wait_for()


def added(tables: Tables, values: Values) -> None:
    chosen = {key: values[key] for key in ("teacher", "room", "level")}
    tables["courses"].append(
        {"name": values["title"], **chosen, "seats": int(values["seats"]), "status": "geplant", "reason": ""}
    )


def called_off(tables: Tables, values: Values) -> None:
    the(tables["courses"], name=values["course"]).update(status="abgesagt", reason=values["reason"])


def contact(tables: Tables, values: Values) -> dict[str, str]:
    record = the(tables["teachers"], name=values["teacher"])
    return {"email": record["email"], "phone": record["phone"]}


course = rows("title", "teacher", "room", "level", "seats")
cancellation, teacher = rows("course", "reason"), rows("teacher")

APP = App(
    title="Starlette-Admin 0.15.1",
    batch=3,
    stack="Starlette, Jinja, Tabler, DataTables and Select2",
    is_single_page=False,
    language="German",
    path="/admin/",
    tasks={
        "add-course": Task(
            "create",
            "Add the course {title}, taught by {teacher} in {room}, at the level {level} and with {seats} seats",
            add_course,
            shown=course("Aquarell im Freien", "Johanna Berger", "Aula", "Mittelstufe", "14"),
            new=(
                course("Löten & Schweißen", "Uwe Müller", "Werkstatt", "Fortgeschrittene", "6"),
                course("Erste Hilfe", "Renée Weiß", "Raum 1", "Anfänger", "25"),
            ),
            absent=course("Buchbinden", "Jörg Müller-Rot", "Küche", "Anfänger", "9"),
            faked=course("Brot backen", "Jörg Berg", "Küche", "Anfänger", "11"),
            save="POST /admin/course/create",
            change=added,
        ),
        "call-off-course": Task(
            "act",
            "Call off the course {course}, with the reason {reason}",
            call_off_course,
            shown=cancellation("Gitarre kompakt", "Zu wenige Anmeldungen"),
            new=(
                cancellation("Nähen & Flicken für Kinder", "Räume werden renoviert"),
                cancellation("Töpfern am Abend", "Der Ofen ist defekt"),
            ),
            absent=cancellation("Yoga im Sommer", "Termin entfällt"),
            faked=cancellation("Spanisch am Abend II", "Lehrkraft ist krank"),
            save="POST /admin/api/course/action",
            change=called_off,
        ),
        "read-teacher": Task(
            "read",
            "Read the email address and the phone of the teacher {teacher}",
            read_teacher,
            shown=teacher("Jörg Berger"),
            new=(teacher("Renée Müller"), teacher("Anna Berg")),
            absent=teacher("Uwe Wei"),
            answer=contact,
        ),
    },
)

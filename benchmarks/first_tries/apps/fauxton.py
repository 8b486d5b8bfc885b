"""Fauxton, a React and Backbone application with an Ace editor, a react-select look-up and dialogs."""

import json
import re

from playwright.sync_api import Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.get_by_placeholder("Username"), "alice")
    type_into(page.get_by_placeholder("Password"), PASSWORD)
    page.get_by_role("button", name="Log In").click()


def open_database(page: Page, name: str) -> None:
    page.get_by_role("link", name=name, exact=True).click()
    page.get_by_text("Documents per page").wait_for()


def open_document(page: Page, name: str) -> None:
    page.locator(".burger").click()  # the look-up is hidden while the menu is wide
    page.get_by_text("Document ID").click()
    page.keyboard.type(name, delay=10)
    options = page.locator(".Select-option")
    expect(options.filter(has_not_text=name)).to_have_count(0)
    options.filter(has_text=re.compile(f"^{re.escape(name)}$")).click()
    expect(page.locator(".ace_content")).to_contain_text(f'"{name}"')


def write_document(page: Page, document: Values) -> None:
    page.locator("#new-all-docs-button .dropdown-toggle").click()
    page.locator("#new-all-docs-button").get_by_text("New Doc").click()
    expect(page.locator(".ace_content")).to_contain_text("_id")
    page.locator(".ace_content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.press("Backspace")
    page.keyboard.type(json.dumps(document, ensure_ascii=False), delay=10)
    page.get_by_role("button", name="Create Document").click()
    page.locator(".doc-row").filter(has_text=document["_id"]).wait_for()


def add_supplier(page: Page, values: Values) -> None:
    log_in(page)
    open_database(page, "suppliers")
    write_document(page, {"_id": values["id"], "name": values["name"], "city": values["city"]})


def start_database(page: Page, values: Values) -> None:
    log_in(page)
    page.locator(".add-new-database-btn").click()
    type_with_a_typo(page.get_by_placeholder("Name of database"), values["database"])
    page.locator("#js-create-database").click()
    page.get_by_text("Documents per page").wait_for()
    write_document(page, {"_id": values["id"], "owner": values["owner"]})


def delete_job(page: Page, values: Values) -> None:
    log_in(page)
    open_database(page, "jobs")
    open_document(page, values["job"])
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete Document").click()
    page.get_by_text("Your document has been successfully deleted").first.wait_for()


def added(tables: Tables, values: Values) -> None:
    tables["documents"].append(
        {"database": "suppliers", "_id": values["id"], "name": values["name"], "city": values["city"]}
    )


def started(tables: Tables, values: Values) -> None:
    tables["databases"].append({"name": values["database"]})
    tables["documents"].append({"database": values["database"], "_id": values["id"], "owner": values["owner"]})


def deleted(tables: Tables, values: Values) -> None:
    tables["documents"].remove(the(tables["documents"], database="jobs", _id=values["job"]))


supplier, database, job = rows("id", "name", "city"), rows("database", "id", "owner"), rows("job")

APP = App(
    title="Fauxton on PouchDB Server 4.2.0",
    batch=3,
    stack="React, Backbone and Ace over CouchDB's API",
    is_single_page=True,
    language="English",
    path="/_utils/#login",
    tasks={
        "add-supplier": Task(
            "create",
            "Add the document {id} to the suppliers, with the name {name} and the city {city}",
            add_supplier,
            shown=supplier("s-1041", "Amber Timber", "Leeds"),
            new=(supplier("glass-7", "O'Neill & Sons", "Cork"), supplier("tiles-22", "Müller Fliesen", "Köln")),
            faked=supplier("s-2077", "Cedar Paints", "Bristol"),
            save="PUT /suppliers/",
            change=added,
        ),
        "start-database": Task(
            "two writes",
            "Create the database {database}, and in it the document {id} with the owner {owner}",
            start_database,
            shown=database("vehicles", "van-12", "Priya Nair"),
            new=(database("keys_2027", "front-door", "José Marín"), database("permits", "p-88", "Tom O'Hara")),
            faked=database("ladders", "tall-3", "Omar Haddad"),
            save="PUT /[^/ ]+ ",
            change=started,
        ),
        "delete-job": Task(
            "delete",
            "Delete the job {job}",
            delete_job,
            shown=job("boiler-survey"),
            new=(job("window-repair"), job("roof-painting-2019")),  # the look-up cannot find an id with an accent
            absent=job("kitchen-cleaning"),
            faked=job("lift-repairs"),
            save="DELETE /jobs/",
            change=deleted,
        ),
    },
)

"""Glewlwyd's administration: a login on a page of its own, buttons that show only an icon, and forms in modals."""

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    page.get_by_text("Please connect with a user").wait_for()
    page.get_by_title("Log in").click()
    type_into(page.get_by_placeholder("Your username"), "admin")
    type_into(page.get_by_placeholder("Your password"), PASSWORD)
    page.get_by_role("button", name="OK").click()
    page.get_by_role("button", name="Continue").click()
    page.get_by_role("cell", name="The Administrator").wait_for()


def open_list(page: Page, name: str) -> None:
    page.get_by_role("link", name=f"{name}s", exact=True).click()
    page.get_by_role("heading", name=name).wait_for()
    expect(page.get_by_role("table")).to_have_count(1)


def find(page: Page, name: str) -> Locator:
    type_into(page.get_by_role("searchbox"), name)
    with page.expect_response(lambda response: "pattern=" in response.url):
        page.get_by_role("button", name="Search").click()
    records = page.get_by_role("row").filter(has=page.get_by_title("Edit", exact=True))
    expect(records.filter(has_not_text=name)).to_have_count(0)
    return records.filter(has=page.get_by_role("cell", name=name, exact=True))


def edit(page: Page, name: str) -> Locator:
    find(page, name).get_by_title("Edit", exact=True).click()
    form = page.locator(".modal.show")
    expect(form).to_be_focused()
    return form


def save(form: Locator) -> None:
    form.get_by_role("button", name="OK", exact=True).click()
    form.page.get_by_role("alert").filter(has_text="updated").wait_for()


def update_user(page: Page, values: Values) -> None:
    log_in(page)
    form = edit(page, values["user"])
    type_with_a_typo(form.get_by_label("E-mail address"), values["email"])
    form.get_by_role("button", name="Scopes").click()
    form.locator(".dropdown-menu.show").get_by_text(values["scope"], exact=True).click()
    save(form)


def user_updated(tables: Tables, values: Values) -> None:
    the(tables["users"], username=values["user"])["email"] = values["email"]
    tables["user_scopes"].append({"username": values["user"], "scope": values["scope"]})


def disable_client(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Scope")  # a wrong turn
    open_list(page, "Client")
    form = edit(page, values["client"])
    form.locator("#modal-edit-enabled").click()
    save(form)


def client_disabled(tables: Tables, values: Values) -> None:
    the(tables["clients"], name=values["client"])["enabled"] = 0


def look_up_user(page: Page, values: Values) -> None:
    log_in(page)
    find(page, values["name"]).wait_for()


def account_of(tables: Tables, values: Values) -> dict[str, str]:
    user = the(tables["users"], name=values["name"])
    return {"login": user["username"], "email": user["email"]}


update, client, person = rows("user", "email", "scope"), rows("client"), rows("name")

APP = App(
    title="Glewlwyd 2.7.5",
    batch=3,
    stack="React, Bootstrap 4, a server in C",
    is_single_page=True,
    language="English",
    path="/",
    tasks={
        "update-user": Task(
            kind="edit",
            sentence="Give the user {user} the e-mail address {email} and the scope {scope}",
            perform=update_user,
            shown=update("owen.morgan", "accounts@example.net", "wiki-read"),
            new=(
                update("rhys.william", "r&d.lead@example.com", "mail"),
                update("anna.price", "front.desk@example.net", "calendar-admin"),
            ),
            absent=update("sian.will", "stores@example.net", "wiki"),
            faked=update("zoe.pryce", "library@example.com", "payroll-read"),
            save=r"PUT /+api/user/",
            change=user_updated,
        ),
        "disable-client": Task(
            kind="act",
            sentence="Disable the client {client}",
            perform=disable_client,
            shown=client("Helpdesk 2019"),
            new=(client("Café till staging"), client("Webmail")),
            absent=client("Timesheet"),
            faked=client("Stock mobile"),
            save=r"PUT /+api/client/",
            change=client_disabled,
        ),
        "look-up-user": Task(
            kind="read",
            sentence="Look up the login and the e-mail address of {name}",
            perform=look_up_user,
            shown=person("Hanna Johnson"),
            new=(person("Zoë O'Neill"), person("Anna John")),
            absent=person("Owen Evan"),
            answer=account_of,
        ),
    },
)

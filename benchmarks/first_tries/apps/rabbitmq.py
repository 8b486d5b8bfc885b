"""RabbitMQ's management UI: folding sections, fields without labels, and lists that redraw every five seconds."""

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.locator("[name=username]"), "alice")
    type_into(page.locator("[name=password]"), PASSWORD)
    page.get_by_role("button", name="Login").click()
    page.get_by_role("heading", name="Overview").wait_for()


def open_tab(page: Page, name: str, heading: str | None = None) -> None:
    page.locator("#tabs").get_by_role("link", name=name).click()
    page.get_by_role("heading", name=heading or name, level=1).wait_for()


def form_with(page: Page, button: str) -> Locator:
    return page.locator("form").filter(has=page.locator(f"[type=submit][value='{button}']"))


def add_exchange(page: Page, values: Values) -> None:
    log_in(page)
    open_tab(page, "Channels")
    open_tab(page, "Exchanges")
    page.get_by_role("heading", name="Add a new exchange").click()
    form = form_with(page, "Add exchange")
    form.locator("[name=vhost]").select_option(label=values["host"])
    type_into(form.locator("[name=name]"), values["name"])
    form.locator("[name=type]").select_option(label=values["type"])
    form.get_by_role("button", name="Add exchange").click()
    page.get_by_role("link", name=values["name"], exact=True).wait_for()


def exchange_added(tables: Tables, values: Values) -> None:
    defaults = {"durable": True, "auto_delete": False, "internal": False, "arguments": {}}
    tables["exchanges"].append({"name": values["name"], "vhost": values["host"], "type": values["type"], **defaults})


def delete_queue(page: Page, values: Values) -> None:
    log_in(page)
    open_tab(page, "Queues")
    type_into(page.get_by_label("Filter:"), values["queue"])
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="filtered down to").wait_for()
    link = page.get_by_role("link", name=values["queue"], exact=True)
    link.click()
    page.get_by_role("heading", name="Delete", exact=True).click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete Queue").click()
    page.get_by_role("heading", name="All queues").wait_for()
    expect(link).to_have_count(0)


def queue_deleted(tables: Tables, values: Values) -> None:
    tables["queues"].remove(the(tables["queues"], name=values["queue"]))
    tables["bindings"] = [binding for binding in tables["bindings"] if binding["destination"] != values["queue"]]


def add_user(page: Page, values: Values) -> None:
    log_in(page)
    open_tab(page, "Admin", "Users")
    page.get_by_role("heading", name="Add a user").click()
    form = form_with(page, "Add user")
    type_with_a_typo(form.locator("[name=username]"), values["user"])
    form.locator("[name=has-password]").select_option(label="No password")
    form.get_by_text(values["role"], exact=True).click()
    form.get_by_role("button", name="Add user").click()
    page.get_by_role("link", name=values["user"], exact=True).click()
    form = form_with(page, "Set permission")
    form.locator("select[name=vhost]").select_option(label=values["host"])
    form.get_by_role("button", name="Set permission").click()
    page.locator("table.list").get_by_role("cell", name=values["host"], exact=True).wait_for()


def user_added(tables: Tables, values: Values) -> None:
    tables["users"].append({"name": values["user"], "tags": [values["role"].lower()], "has_password": False})
    everything = {"configure": ".*", "write": ".*", "read": ".*"}
    tables["permissions"].append({"user": values["user"], "vhost": values["host"], **everything})


exchange, queue, user = rows("name", "type", "host"), rows("queue"), rows("user", "role", "host")

APP = App(
    title="RabbitMQ 3.10.8",
    batch=1,
    stack="Erlang, Sammy.js and jQuery",
    is_single_page=True,
    language="English",
    path="/",
    tasks={
        "add-exchange": Task(
            "create",
            "Add the {type} exchange {name} to the virtual host {host}",
            add_exchange,
            shown=exchange("price.changes", "fanout", "shop-staging"),
            new=(exchange("envíos & rutas", "topic", "logística"), exchange("dunning", "headers", "billing")),
            absent=exchange("pallets", "topic", "warehouse"),
            faked=exchange("newsletters", "fanout", "shop"),
            save="PUT /api/exchanges/",
            change=exchange_added,
        ),
        "delete-queue": Task(
            "delete",
            "Delete the queue {queue}",
            delete_queue,
            shown=queue("invoices.created.retry"),
            new=(queue("users.export"), queue("reseñas.q&a")),
            absent=queue("payments.update"),
            faked=queue("mail.audit"),
            save="DELETE /api/queues/",
            change=queue_deleted,
        ),
        "add-user-with-access": Task(
            "two writes",
            "Add the user {user} with no password and the tag {role}, and give it access to the virtual host {host}",
            add_user,
            shown=user("ledger-sync", "Monitoring", "billing-archive"),
            new=(user("sean.o'neill", "Policymaker", "r&d"), user("orders", "Management", "shop")),
            absent=user("stock-counter", "Policy", "billing"),
            faked=user("label-printer", "Monitoring", "warehouse-north"),
            save="PUT /api/users/",
            change=user_added,
        ),
    },
)

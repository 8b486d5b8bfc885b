"""Modoboa in German: Vue and Vuetify behind an OpenID login, with a wizard, folding panels and row menus."""

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.get_by_role("textbox", name="Username"), "alice")
    type_into(page.get_by_role("textbox", name="Passwort"), PASSWORD)
    page.get_by_role("button", name="Anmelden").click()
    page.get_by_text("Willkommen zu Modoboa").wait_for()


def open_identities(page: Page) -> None:
    page.get_by_role("link", name="Identitäten").click()
    page.get_by_role("checkbox", name="Zeile auswählen").first.wait_for()


def find(page: Page, address: str) -> Locator:
    type_into(page.get_by_role("textbox", name="Suchen"), address)
    expect(page.locator("tbody tr").filter(has_not_text=address)).to_have_count(0)
    return page.get_by_role("row").filter(has=page.get_by_role("link", name=address, exact=True))


def from_menu(row: Locator, entry: str) -> None:
    row.get_by_role("button").click()
    row.page.get_by_role("option", name=entry).click()


def add_alias(page: Page, values: Values) -> None:
    log_in(page)
    open_identities(page)
    page.get_by_role("button", name="Neu", exact=True).click()
    page.get_by_role("listitem").get_by_text("Alias", exact=True).click()
    wizard = page.get_by_role("dialog")
    type_into(wizard.get_by_role("textbox").first, values["alias"])
    page.keyboard.press("Tab")
    type_with_a_typo(wizard.get_by_role("textbox").last, values["description"])
    wizard.get_by_role("button", name="Weiter").click()
    type_into(wizard.get_by_role("textbox", name="Beginne mit der Eingabe"), values["recipient"])
    wizard.get_by_role("listitem").first.wait_for()
    page.keyboard.press("Enter")
    wizard.get_by_text(values["recipient"]).wait_for()
    wizard.get_by_role("button", name="Weiter").click()
    wizard.get_by_role("button", name="Bestätigen und erstellen").click()
    page.get_by_text("Alias created").wait_for()
    page.get_by_role("main").last.get_by_text(values["recipient"]).wait_for()


def alias_added(tables: Tables, values: Values) -> None:
    alias = values["alias"]
    tables["aliases"].append({"address": alias, "enabled": 1, "description": values["description"], "expire_at": None})
    tables["recipients"].append({"alias": alias, "address": values["recipient"]})


def retire_account(page: Page, values: Values) -> None:
    log_in(page)
    open_identities(page)
    from_menu(find(page, values["account"]), "Bearbeiten")
    page.get_by_role("button", name=f"Benutzername: {values['account']}").click()
    page.get_by_role("checkbox", name="Aktiviert").click()
    page.get_by_role("button", name="Speichern").click()
    page.get_by_text("Account updated").wait_for()
    page.get_by_text("Allgemeine Infos").wait_for()
    page.get_by_role("link", name="Identitäten").click()
    page.get_by_role("button", name="Alias", exact=True).click()
    page.get_by_role("columnheader", name="Empfänger").wait_for()
    row = find(page, values["alias"])
    from_menu(row, "Löschen")
    page.get_by_role("dialog").get_by_role("button").last.click()
    row.wait_for(state="detached")


def account_retired(tables: Tables, values: Values) -> None:
    the(tables["accounts"], username=values["account"])["is_active"] = 0
    tables["aliases"].remove(the(tables["aliases"], address=values["alias"]))
    tables["recipients"].remove(the(tables["recipients"], alias=values["alias"]))


def open_account(page: Page, values: Values) -> None:
    log_in(page)
    page.get_by_role("link", name="Domains", exact=True).click()  # a wrong turn
    page.get_by_role("link", name="radladen.test").wait_for()
    open_identities(page)
    find(page, values["account"]).get_by_role("link").click()
    page.get_by_text("@privat.test").wait_for()


def owner_of(tables: Tables, values: Values) -> dict[str, str]:
    record = the(tables["accounts"], username=values["account"])
    return {"name": f"{record['first_name']} {record['last_name']}", "second_address": record["secondary_email"]}


forward, leaver, account = rows("alias", "recipient", "description"), rows("account", "alias"), rows("account")

APP = App(
    title="Modoboa 2.14.0",
    batch=5,
    stack="Vue, Vuetify and Django",
    is_single_page=True,
    language="German",
    path="/",
    tasks={
        "add-alias": Task(
            "create",
            "Add the alias {alias} for {recipient}, with the description {description}",
            add_alias,
            shown=forward("presse@weingut.test", "lea.roth@weingut.test", "Anfragen der Presse"),
            new=(
                forward("werkstatt@radladen.test", "uwe.rothe@radladen.test", "Termine & Rückfragen"),
                forward("jobs-2027@druckerei.test", "tim.weisser@druckerei.test", "Bewerbungen für März"),
            ),
            absent=forward("kontakt@druckerei-sued.test", "lea.roth@druckerei.test", "Neue Filiale"),
            faked=forward("versand@weingut-shop.test", "uwe.rothe@weingut-shop.test", "Fragen zur Lieferung"),
            save="POST /api/v2/aliases/ ",
            change=alias_added,
        ),
        "retire-account": Task(
            "two writes",
            "Deactivate the account {account}, and delete the alias {alias}",
            retire_account,
            shown=leaver("jan.mueller@druckerei.test", "messe2025@druckerei.test"),
            new=(
                leaver("anna.berger@weingut.test", "info@weingut.test"),
                leaver("tim.weiss@radladen.test", "messe@radladen.test"),
            ),
            absent=leaver("ana.mueller@druckerei.test", "rechnung@druckerei.test"),
            faked=leaver("oezlem.kaya@druckerei-nord.test", "rechnung@druckerei-nord.test"),
            save=r"PATCH /api/v2/accounts/\d+/",
            change=account_retired,
        ),
        "read-account": Task(
            "read",
            "Find the full name and the second email address of the account {account}",
            open_account,
            shown=account("jana.mueller@weingut-shop.test"),
            new=(account("anna.berg@radladen.test"), account("tim.weiss@druckerei-nord.test")),
            absent=account("ana.mueller@weingut.test"),
            answer=owner_of,
        ),
    },
)

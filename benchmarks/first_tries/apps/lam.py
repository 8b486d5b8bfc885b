"""LDAP Account Manager in German: fields without labels, and an account form whose every tab posts the form."""

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.locator("[name=passwd]"), PASSWORD)
    page.get_by_role("button", name="Login").click()
    page.get_by_role("heading", name="Benutzer").wait_for()
    page.wait_for_load_state()


def find_user(page: Page, name: str) -> Locator:
    type_into(page.locator("#filteruid"), name)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    return page.get_by_role("row").filter(has=page.get_by_role("cell", name=name, exact=True))


def save_account(page: Page) -> None:
    page.get_by_role("button", name="Speichern").click()
    expect(page.locator(".statusInfo").first).to_contain_text("erfolgreich")


def add_user(page: Page, values: Values) -> None:
    log_in(page)
    with page.expect_navigation():
        page.get_by_role("button", name="Neuer Benutzer").click()
    type_into(page.locator("#givenName"), values["first_name"])
    type_into(page.locator("#sn"), values["last_name"])
    with page.expect_navigation():
        page.get_by_role("button", name="Unix").click()
    type_into(page.locator("#uid"), values["account"])
    page.locator("#gidNumber").select_option(label=values["group"])
    save_account(page)


def user_added(tables: Tables, values: Values) -> None:
    name = f"{values['first_name']} {values['last_name']}"
    tables["users"].append(
        {
            "dn": f"cn={name},ou=People,dc=example,dc=org",
            "objectClass": "inetOrgPerson; organizationalPerson; person; posixAccount",
            "cn": name,
            "givenName": values["first_name"],
            "sn": values["last_name"],
            "uid": values["account"],
            "uidNumber": str(max(int(user["uidNumber"]) for user in tables["users"]) + 1),
            "gidNumber": the(tables["groups"], cn=values["group"])["gidNumber"],
            "homeDirectory": f"/home/{values['account']}",
            "loginShell": "/bin/bash",
        }
    )


def change_contact(page: Page, values: Values) -> None:
    log_in(page)
    row = find_user(page, values["account"])
    with page.expect_navigation():
        row.get_by_title("Editieren").click()
    type_with_a_typo(page.locator("#street_0"), values["street"])
    type_into(page.locator("#telephoneNumber_0"), values["phone"])
    save_account(page)


def contact_changed(tables: Tables, values: Values) -> None:
    the(tables["users"], uid=values["account"]).update(street=values["street"], telephoneNumber=values["phone"])


def delete_user(page: Page, values: Values) -> None:
    log_in(page)
    find_user(page, values["account"]).get_by_role("link", name="Löschen").click()
    page.get_by_text("wirklich gelöscht werden").wait_for()
    page.get_by_role("button", name="Löschen").click()
    page.get_by_text("Löschen war erfolgreich").wait_for()


def user_deleted(tables: Tables, values: Values) -> None:
    tables["users"].remove(the(tables["users"], uid=values["account"]))


person = rows("first_name", "last_name", "account", "group")
contact, account = rows("account", "street", "phone"), rows("account")
SAVE_ACCOUNT = r"POST /templates/account/edit\.php.*accountContainerSaveAccount"

APP = App(
    title="LDAP Account Manager 8.3",
    batch=3,
    stack="PHP, jQuery, OpenLDAP",
    is_single_page=False,
    language="German",
    path="/templates/login.php",
    tasks={
        "add-user": Task(
            kind="create",
            sentence="Add {first_name} {last_name} as the user {account}, with the primary group {group}",
            perform=add_user,
            shown=person("Petra", "Lindner", "lindner.p", "lager-nord"),
            new=(person("Jürgen", "Groß", "gross.j", "technik"), person("Zoë", "D'Amico", "damico.z", "vertrieb-2019")),
            absent=person("Malte", "Fuchs", "fuchs.m", "werkstatt"),
            faked=person("Karin", "Vogel", "vogel.k", "personal"),
            save=SAVE_ACCOUNT,
            change=user_added,
        ),
        "change-contact": Task(
            kind="edit",
            sentence="Set the street of the user {account} to {street} and the phone number to {phone}",
            perform=change_contact,
            shown=contact("hanna.koch", "Am Markt 7", "030 5550 811"),
            new=(
                contact("uwe.schmid", "Königstraße 12a", "+49 711 5550 42"),
                contact("anna.berg", "Hafenallee 3", "040 5550 907"),
            ),
            absent=contact("jan.baum", "Schulweg 9", "089 5550 333"),
            faked=contact("stefan.wolff", "Feldgasse 21", "0221 5550 64"),
            save=SAVE_ACCOUNT,
            change=contact_changed,
        ),
        "delete-user": Task(
            kind="delete",
            sentence="Delete the user {account}",
            perform=delete_user,
            shown=account("jan.neubauer"),
            new=(account("uwe.wolf"), account("hanna.bauer")),
            absent=account("stefan.neu"),
            faked=account("johanna.schmidt"),
            save=r"POST /templates/delete\.php",
            change=user_deleted,
        ),
    },
)

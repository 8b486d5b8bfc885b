"""DAViCal in French: menus that open under the mouse, rows that act as links, and several forms on a page."""

from playwright.sync_api import Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo

PRINCIPAL = r"/admin\.php\?action=edit&t=principal"


def log_in(page: Page) -> None:
    type_into(page.locator("[name=username]"), "admin")
    type_into(page.locator("[name=password]"), PASSWORD)
    page.get_by_role("button", name="ENTRER").click()
    expect(page.get_by_role("heading", name="Administration", exact=True)).to_be_visible()


def choose(page: Page, item: str) -> None:
    page.get_by_role("link", name="Informations sur l'utilisateur").hover()
    page.get_by_role("link", name=item, exact=True).click()


def open_account(page: Page, listing: str, name: str) -> None:
    choose(page, listing)
    page.locator("#browse_table td:nth-child(3)").get_by_text(name, exact=True).click()
    expect(page.get_by_role("heading", name=f"Compte: {name}", exact=True)).to_be_visible()


def change_email(page: Page, values: Values) -> None:
    log_in(page)
    open_account(page, "Liste des utilisateurs", values["person"])
    type_with_a_typo(page.locator("[name=email]"), values["email"])
    page.get_by_role("button", name="Appliquer les modifications").click()
    expect(page.locator("#messages")).to_contain_text("Mise à jour")


def email_changed(tables: Tables, values: Values) -> None:
    the(tables["principals"], fullname=values["person"])["email"] = values["email"]


def delete_account(page: Page, values: Values) -> None:
    log_in(page)
    choose(page, "Comptes inactifs")  # a wrong turn
    open_account(page, "Liste des utilisateurs", values["person"])
    page.get_by_role("link", name="Supprimer ce compte").click()
    page.get_by_role("link", name="Confirmer la suppression du compte").click()
    expect(page.locator("#messages")).to_contain_text("supprimé")


def account_deleted(tables: Tables, values: Values) -> None:
    username = the(tables["principals"], fullname=values["person"])["username"]
    for name in ("principals", "collections", "members"):
        tables[name] = [row for row in tables[name] if row["username"] != username]


def add_member(page: Page, values: Values) -> None:
    log_in(page)
    open_account(page, "Liste des Groupes", values["group"])
    row = page.get_by_role("row").filter(has=page.locator("select[name=member_id]"))
    row.get_by_role("combobox").select_option(label=values["person"])
    row.get_by_role("button").click()
    expect(page.locator("#messages")).to_contain_text("membre")
    expect(page.get_by_role("cell", name=values["person"], exact=True).first).to_be_visible()


def member_added(tables: Tables, values: Values) -> None:
    username = the(tables["principals"], fullname=values["person"])["username"]
    tables["members"].append({"team": values["group"], "username": username})


address, person, member = rows("person", "email"), rows("person"), rows("person", "group")

APP = App(
    title="DAViCal 1.1.12",
    batch=4,
    stack="PHP",
    is_single_page=False,
    language="French",
    path="/index.php",
    tasks={
        "change-email": Task(
            "edit",
            "Change the email address of {person} to {email}",
            change_email,
            shown=address("Luc Moreau", "l.moreau@example.net"),
            new=(address("Léa Martin", "lea+agenda@example.com"), address("Anne Fabre-Petit", "afp@example.net")),
            absent=address("Jeanne Fabre", "j.fabre@example.net"),
            faked=address("René Roux", "rroux@example.com"),
            save=f"POST {PRINCIPAL}",
            change=email_changed,
        ),
        "delete-account": Task(
            "delete",
            "Delete the account of {person}",
            delete_account,
            shown=person("Jeanne Leblanc"),
            new=(person("René Martin"), person("Anne Morel")),
            absent=person("Lucie Fabre"),
            faked=person("Luc Blanc"),
            save=rf"GET {PRINCIPAL}\S*confirm=",
            change=account_deleted,
        ),
        "add-member": Task(
            "create",
            "Add {person} to the group {group}",
            add_member,
            shown=member("Lucie Roux", "Ventes Lyon"),
            new=(member("Léa Blanc", "Achats"), member("Anne Martinez", "Accueil Nantes")),
            absent=member("Luc Fabre", "Atelier"),
            faked=member("Jeanne Moreau", "Atelier Lyon"),
            save=f"POST {PRINCIPAL}",
            change=member_added,
        ),
    },
)

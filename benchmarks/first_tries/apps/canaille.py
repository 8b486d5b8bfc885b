"""Canaille, an identity manager, in French."""

from playwright.sync_api import Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo

OPTIONAL_FIELDS = (
    *("display_name", "title", "department", "organization", "employee_number", "formatted_address"),
    *("street", "postal_code", "locality", "region", "profile_url", "phone"),
)


def open_users(page: Page) -> None:
    type_into(page.get_by_role("textbox", name="Identifiant"), "admin")
    page.get_by_role("button", name="Continuer").click()
    type_into(page.get_by_role("textbox", name="Mot de passe"), PASSWORD)
    page.get_by_role("button", name="Se connecter").click()
    page.get_by_role("link", name="Utilisateurs").click()
    expect(page.get_by_role("heading", name="Utilisateurs")).to_be_visible()


def open_user(page: Page, login: str) -> None:
    open_users(page)
    type_into(page.get_by_role("searchbox"), login)
    expect(page.get_by_role("link", name="admin", exact=True)).to_have_count(0)
    page.get_by_role("link", name=login, exact=True).click()


def add_user(page: Page, values: Values) -> None:
    open_users(page)
    page.get_by_role("link", name="Ajouter").click()
    type_into(page.get_by_role("textbox", name="Prénom"), values["first_name"])
    type_into(page.get_by_role("textbox", name="Nom de famille"), values["last_name"])
    type_into(page.get_by_role("textbox", name="Adresses email"), values["email"])
    # Each field is checked as it is typed, and the reply closes any open list.
    with page.expect_response(lambda reply: f"user_name={values['user']}&" in (reply.request.post_data or "")):
        type_into(page.get_by_role("textbox", name="Nom d'utilisateur"), values["user"])
    expect(page.locator(".loading, .htmx-settling")).to_have_count(0)
    groups = page.locator(".dropdown:has(#groups)")
    groups.click()
    groups.locator(".menu").get_by_text(values["group"], exact=True).click()
    page.get_by_role("heading", name="Paramètres du compte").click()  # closes the list
    page.get_by_role("button", name="Valider").click()
    expect(page.get_by_role("link", name="Paramètres du compte")).to_be_visible()


def user_added(tables: Tables, values: Values) -> None:
    names = {"user_name": values["user"], "given_name": values["first_name"], "family_name": values["last_name"]}
    tables["users"].append(
        dict.fromkeys(OPTIONAL_FIELDS, "") | names | {"emails": f'["{values["email"]}"]', "locked": 0}
    )
    tables["members"].append({"user_name": values["user"], "group": values["group"]})


def edit_user(page: Page, values: Values) -> None:
    open_user(page, values["user"])
    type_into(page.get_by_role("textbox", name="Service"), values["department"])
    type_with_a_typo(page.get_by_role("textbox", name="Titre"), values["title"])
    page.get_by_role("button", name="Modifier").click()
    expect(page.get_by_role("status")).to_contain_text("mis à jour")


def user_edited(tables: Tables, values: Values) -> None:
    the(tables["users"], user_name=values["user"]).update(title=values["title"], department=values["department"])


def lock_user(page: Page, values: Values) -> None:
    open_user(page, values["user"])
    page.get_by_role("link", name="Paramètres du compte").click()
    page.get_by_role("button", name="Verrouiller le compte").click()
    page.get_by_role("button", name="Verrouiller", exact=True).click()
    expect(page.get_by_role("button", name="Déverrouiller")).to_be_visible()


def user_locked(tables: Tables, values: Values) -> None:
    the(tables["users"], user_name=values["user"])["locked"] = 1


person = rows("first_name", "last_name", "email", "user", "group")
post, user = rows("user", "title", "department"), rows("user")

APP = App(
    title="Canaille 0.3.6",
    batch=2,
    stack="Flask, htmx, Fomantic UI",
    is_single_page=False,
    language="French",
    path="/login",
    tasks={
        "add-user": Task(
            kind="create",
            sentence="Add {first_name} {last_name} ({email}) as the user {user} in the group {group}",
            perform=add_user,
            shown=person("Camille", "Garnier", "camille@example.org", "cgarnier", "Support client"),
            new=(
                person("Éloïse", "D'Arcy", "eloise@example.net", "edarcy", "R&D"),
                person("Hugo", "Le Goff", "h.legoff@example.com", "hugo29", "Ventes"),
            ),
            absent=person("Nina", "Fabre", "nina@example.org", "nfabre", "Support"),
            faked=person("Oscar", "Vidal", "oscar@example.org", "ovidal", "Comptabilité"),
            save=r"POST /profile .*create-profile",
            change=user_added,
        ),
        "edit-user": Task(
            kind="edit",
            sentence="Give the user {user} the title {title} and the department {department}",
            perform=edit_user,
            shown=post("marc.dupont", "Chef de projet", "Informatique"),
            new=(
                post("yves.martin", "Chargé d'études", "Qualité & sécurité"),
                post("anne.blanc", "Directrice", "Logistique"),
            ),
            absent=post("paul.dur", "Juriste", "Contentieux"),
            faked=post("lea.petit", "Acheteuse", "Fournitures"),
            save=r"POST /profile/.*edit-profile",
            change=user_edited,
        ),
        "lock-user": Task(
            kind="act",
            sentence="Lock the account of the user {user}",
            perform=lock_user,
            shown=user("paul.leblanc"),
            new=(user("rene.blanc"), user("anne.durand")),
            absent=user("yves.dup"),
            faked=user("jeanne.petit"),
            save=r"POST /profile/.*lock-execute",
            change=user_locked,
        ),
    },
)

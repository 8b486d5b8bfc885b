"""Taguette in French, drawn on the server, with tabs, dialogs and lists that a long poll keeps up to date."""

from playwright.sync_api import Locator, Page

from ..files import content_of
from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def open_project(page: Page, name: str) -> None:
    type_into(page.get_by_role("textbox", name="Identifiant"), "alice")
    type_into(page.get_by_role("textbox", name="Mot de passe"), PASSWORD)
    page.get_by_role("button", name="Connexion").click()
    page.get_by_role("link", name=name, exact=True).click()
    page.wait_for_url("**/project/*")


def dialog(page: Page) -> Locator:
    """Bootstrap moves the focus to a dialog once it has slid in."""
    page.locator(".modal.show:focus-within").wait_for()
    return page.locator(".modal.show")


def tag_row(page: Page, name: str) -> Locator:
    return page.locator("#tags-list li").filter(has=page.get_by_text(name, exact=True))


def save_tag(page: Page, name: str, description: str) -> None:
    form = dialog(page)
    type_into(form.get_by_placeholder("Nom"), name)
    type_into(form.get_by_placeholder("Description"), description)
    form.get_by_role("button", name="Enregistrer & Fermer").click()
    form.wait_for(state="hidden")
    tag_row(page, name).wait_for()


def create_tag(page: Page, values: Values) -> None:
    open_project(page, values["project"])
    page.get_by_role("tab", name="Marques").click()
    page.get_by_role("link", name="Créer un tag").click()
    save_tag(page, values["tag"], values["description"])


def add_document(page: Page, values: Values) -> None:
    open_project(page, values["project"])
    page.get_by_role("tab", name="Documents").click()
    page.get_by_role("link", name="Ajouter un document").click()
    form = dialog(page)
    type_with_a_typo(form.get_by_placeholder("Entrer un nom pour le document"), values["name"])
    with page.expect_file_chooser() as chooser:
        form.locator("input[type=file]").click()
    chooser.value.set_files(values["file"])
    form.get_by_role("button", name="Importer").click()
    page.locator("#documents-list").get_by_text(values["name"], exact=True).wait_for()
    page.locator("#document-add-modal").wait_for(state="hidden")


def rename_tag(page: Page, values: Values) -> None:
    open_project(page, values["project"])
    page.get_by_role("tab", name="Documents").click()
    page.get_by_role("link", name="Ajouter un document").wait_for()
    page.get_by_role("tab", name="Marques").click()
    tag_row(page, values["tag"]).get_by_role("link", name="Éditer").click()
    save_tag(page, values["name"], values["description"])


def created(tables: Tables, values: Values) -> None:
    tables["tags"].append({"project": values["project"], "path": values["tag"], "description": values["description"]})


def added(tables: Tables, values: Values) -> None:
    fields = {
        "description": "",
        "text_direction": "LEFT_TO_RIGHT",
        "contents": content_of(values["file"]).decode().strip(),
    }
    tables["documents"].append({"project": values["project"], "name": values["name"], **fields})


def renamed(tables: Tables, values: Values) -> None:
    record = the(tables["tags"], project=values["project"], path=values["tag"])
    record.update(path=values["name"], description=values["description"])


tag, document = rows("project", "tag", "description"), rows("project", "name", "file")
renaming = rows("project", "tag", "name", "description")

APP = App(
    title="Taguette 1.5.0",
    batch=2,
    stack="Tornado, Jinja, Bootstrap and jQuery",
    is_single_page=False,
    language="French",
    path="/login",
    tasks={
        "create-tag": Task(
            "create",
            "In the project {project}, create the tag {tag} with the description {description}",
            create_tag,
            shown=tag("Logement enquête", "voisinage", "Relations entre voisins"),
            new=(
                tag("Eau & énergie entretiens", "coût d'usage", "Factures & abonnements"),
                tag("Vie d'atelier presse", "sécurité", "Accidents et prévention"),
            ),
            absent=tag("Culture notes", "sorties", "Concerts et musées"),
            faked=tag("Emploi presse", "horaires", "Travail de nuit"),
            save=r"POST /api/project/\d+/tag/new",
            change=created,
        ),
        "add-document": Task(
            "upload",
            "Add the file {file} to the project {project} as the document {name}",
            add_document,
            shown=document("Transports entretiens", "Conductrice de bus", "ligne-4.html"),
            new=(
                document("Santé enquêtes", "Réunion d'équipe", "compte rendu.html"),
                document("Culture entretiens 2019", "Théâtre & danse", "festival.html"),
            ),
            absent=document("Emploi notes", "Visite du chantier", "visite.html"),
            faked=document("École presse", "Article de rentrée", "article.html"),
            save=r"POST /api/project/\d+/document/new",
            change=added,
            files=("file",),
        ),
        "rename-tag": Task(
            "edit",
            "In the project {project}, rename the tag {tag} to {name} and describe it as {description}",
            rename_tag,
            shown=renaming("Emploi entretiens pilotes", "confiance", "loyauté", "Attachement au métier"),
            new=(
                renaming("École enquête", "famille", "parents & fratrie", "Le foyer de l'élève"),
                renaming("Santé notes de terrain", "temps d'attente", "délais", "Avant un rendez-vous"),
            ),
            absent=renaming("Logement presse", "temps", "durée", "Longueur des démarches"),
            faked=renaming("Transports presse", "budgets", "dépenses", "Billets et carburant"),
            save=r"POST /api/project/\d+/tag/\d+",
            change=renamed,
        ),
    },
)

"""Kotti in Dutch, drawn on the server, with drop-down menus, an editor in a frame and a page that confirms."""

from playwright.sync_api import Page

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    form = page.locator("#login-form")
    type_into(form.get_by_label("Gebuikersnaam"), "admin")
    type_into(form.get_by_label("Wachtwoord"), PASSWORD)
    form.get_by_role("button", name="Aanmelden").click()
    page.get_by_text("Welkom, Administrator").wait_for()


def follow(page: Page, name: str, within: str) -> None:
    with page.expect_event("load"):
        page.locator(within).get_by_role("link", name=name, exact=True).click()


def choose(page: Page, menu: str, item: str) -> None:
    page.locator("#editor-bar").get_by_role("link", name=menu).click()
    follow(page, item, "#editor-bar")


def save(page: Page, message: str) -> None:
    with page.expect_event("load"):
        page.get_by_role("button", name="Opslaan").click()
    page.get_by_text(message).wait_for()


def publish_page(page: Page, values: Values) -> None:
    log_in(page)
    follow(page, values["section"], "#navbar-view")
    choose(page, "Toevoegen", "Document")
    type_with_a_typo(page.get_by_label("Titel"), values["title"])
    type_into(page.frame_locator(".mce-edit-area iframe").locator("body"), values["text"])
    save(page, "werd toegevoegd")
    choose(page, "Private", "Maak Public")
    page.locator("#editor-bar .state-public").wait_for()


def describe_activity(page: Page, values: Values) -> None:
    log_in(page)
    type_into(page.get_by_placeholder("Zoeken..."), values["activity"])
    page.keyboard.press("Enter")
    page.locator("#search-results").wait_for()
    page.wait_for_load_state()
    follow(page, values["activity"], "#search-results")
    follow(page, "Bewerken", "#editor-bar")
    type_into(page.get_by_label("Beschrijving"), values["description"])
    type_into(page.locator(".tagit-new input"), values["tag"])
    page.keyboard.press("Enter")
    save(page, "Je wijzigingen werden opgeslagen")


def delete_boat(page: Page, values: Values) -> None:
    log_in(page)
    follow(page, "Notulen", "#navbar-view")
    follow(page, "Vloot", "#navbar-view")
    follow(page, "Inhoud", "#editor-bar")
    row = page.get_by_role("row").filter(has=page.get_by_role("link", name=values["boat"], exact=True))
    row.get_by_role("checkbox").click()
    with page.expect_event("load"):
        page.get_by_role("button", name="Verwijderen").click()
    page.get_by_role("button", name="Verwijderen").click()
    page.get_by_text("werd verwijderd").wait_for()


def published(tables: Tables, values: Values) -> None:
    fields = {"type": "document", "description": "", "state": "public", "body": values["text"]}
    tables["pages"].append({"title": values["title"], "section": values["section"], **fields})


def described(tables: Tables, values: Values) -> None:
    the(tables["pages"], title=values["activity"])["description"] = values["description"]
    tables["tags"].append({"page": values["activity"], "tag": values["tag"]})


def deleted(tables: Tables, values: Values) -> None:
    tables["pages"].remove(the(tables["pages"], title=values["boat"]))


article, activity, boat = rows("section", "title", "text"), rows("activity", "description", "tag"), rows("boat")

APP = App(
    title="Kotti 2.0.9",
    batch=5,
    stack="Pyramid, Deform, Bootstrap and TinyMCE",
    is_single_page=False,
    language="Dutch",
    path="/@@login",
    tasks={
        "publish-page": Task(
            "two writes",
            "Add the page {title} with the text {text} to the section {section}, and make it public",
            publish_page,
            shown=article("Nieuws", "Steiger weer open", "Vanaf zaterdag kan er weer geroeid worden."),
            new=(
                article("Nieuwsbrief", "Zomer 2027", "Met foto's van de toertocht."),
                article("Nieuws", "Vaarverbod bij mist", "Onder 500 meter zicht blijven de boten binnen."),
            ),
            absent=article("Notule", "Agenda van mei", "De stukken volgen."),
            faked=article("Nieuws", "Sleutel gevonden", "Af te halen aan de bar."),
            save="POST /[^ ]*add_document",
            change=published,
        ),
        "describe-activity": Task(
            "edit",
            "Give the activity {activity} the description {description} and the tag {tag}",
            describe_activity,
            shown=activity("Zomerfeest 2027", "Barbecue op het vlot", "gezellig"),
            new=(
                activity("Café-avond", "Elke eerste vrijdag, vanaf 20.00 uur", "bar"),
                activity("Open dag 2026", "Proefroeien voor iedereen", "nieuwe leden"),
            ),
            absent=activity("Wintertraining", "Op de ergometer", "binnen"),
            faked=activity("Jeugdkamp", "Drie dagen aan het meer", "jeugd"),
            save="POST /[^ ]*edit ",
            change=described,
        ),
        "delete-boat": Task(
            "delete",
            "Delete the page of the boat {boat}",
            delete_boat,
            shown=boat("Skiff 1"),
            new=(boat("Wherry 12"), boat("Dubbeltwee 1")),
            absent=boat("Gig 1"),
            faked=boat("Skiff 10"),
            save="POST /vloot/[^ ]*delete_nodes ",
            change=deleted,
        ),
    },
)

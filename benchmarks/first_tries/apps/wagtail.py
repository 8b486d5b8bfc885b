"""Wagtail's admin in German: forms drawn by the server, with a chooser dialog, an uploader and an autosaving editor."""

import hashlib
from pathlib import Path

from playwright.sync_api import Page, expect

from ..files import content_of
from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.get_by_label("Benutzername"), "alice")
    type_into(page.get_by_label("Password"), PASSWORD)
    page.get_by_role("button", name="Anmelden").click()
    page.get_by_role("heading", name="stadtwerke").wait_for()


def add_redirect(page: Page, values: Values) -> None:
    log_in(page)
    page.get_by_role("button", name="Einstellungen").click()
    page.get_by_role("link", name="Weiterleitungen").click()
    page.get_by_role("link", name="Weiterleitung hinzufügen").click()
    type_with_a_typo(page.get_by_label("Weiterleitung von"), values["path"])
    page.get_by_role("button", name="Seite auswählen").click()
    chooser = page.get_by_role("dialog")
    expect(chooser).to_be_focused()  # it takes the focus once it has slid in
    type_into(chooser.get_by_label("Suchbegriff"), values["page"])
    chooser.get_by_role("link", name=values["page"], exact=True).click()
    chooser.wait_for(state="hidden")
    page.get_by_role("button", name="Erstellen").click()
    page.get_by_role("link", name=values["path"], exact=True).wait_for()


def redirect_added(tables: Tables, values: Values) -> None:
    tables["redirects"].append(
        {"old_path": values["path"], "site_id": None, "is_permanent": 1, "page": values["page"], "redirect_link": ""}
    )


def upload_document(page: Page, values: Values) -> None:
    log_in(page)
    menu = page.get_by_role("navigation", name="Hauptmenü")
    menu.get_by_role("link", name="Bilder").click()  # a wrong turn
    page.get_by_role("heading", name="Bilder", level=1).wait_for()
    menu.get_by_role("link", name="Dokumente").click()
    page.get_by_role("link", name="Ein Dokument hinzufügen").click()
    page.wait_for_url("**/multiple/add/")
    page.get_by_label("Zu Sammlung hinzufügen").select_option(label=f"↳ {values['collection']}")
    with page.expect_file_chooser() as chooser:
        # A transparent file field lies over the button, and takes the click.
        page.get_by_role("button", name="Oder wählen Sie").click(force=True)
    chooser.value.set_files(values["file"])
    type_into(page.get_by_role("textbox", name="Titel"), values["title"])
    page.get_by_role("button", name="Update").click()
    page.locator(".messages").get_by_text("Dokument aktualisiert").wait_for()


def document_uploaded(tables: Tables, values: Values) -> None:
    file_hash = hashlib.sha1(content_of(Path(values["file"]).name)).hexdigest()
    tables["documents"].append({"title": values["title"], "file_hash": file_hash, "collection": values["collection"]})


def describe_page(page: Page, values: Values) -> None:
    log_in(page)
    type_into(page.get_by_placeholder("Alle Seiten suchen"), values["page"])
    page.keyboard.press("Enter")
    page.wait_for_url(lambda url: "?q=" in url)
    page.get_by_role("link", name=values["page"], exact=True).click()
    page.wait_for_url("**/edit/")
    page.get_by_role("tab", name="Veröffentlichung").click()
    type_into(page.get_by_role("textbox", name="Meta-Information Beschreibung"), values["description"])
    page.get_by_role("button", name="Mehr Aktionen").click()
    page.get_by_role("button", name="Veröffentlichen", exact=True).click()
    page.locator(".messages .success").wait_for()


def page_described(tables: Tables, values: Values) -> None:
    the(tables["pages"], title=values["page"])["search_description"] = values["description"]


redirect, document, description = rows("path", "page"), rows("file", "title", "collection"), rows("page", "description")

APP = App(
    title="Wagtail 8.1.1",
    batch=1,
    stack="Django, Stimulus and React",
    is_single_page=False,
    language="German",
    path="/admin/",
    tasks={
        "add-redirect": Task(
            "create",
            "Redirect {path} to the page {page}",
            add_redirect,
            shown=redirect("/tarife/strom", "Strom Preise"),
            new=(redirect("/hilfe-internet", "Glasfaser Störungen"), redirect("/kurse", "Hallenbad Anmeldung")),
            absent=redirect("/laden", "Ladesäulen Standorte"),
            faked=redirect("/rohrbruch", "Wasser Störungen"),
            save="POST /admin/redirects/add/",
            change=redirect_added,
        ),
        "upload-document": Task(
            "upload",
            "Upload {file} to the collection {collection} with the title {title}",
            upload_document,
            shown=document("antrag.txt", "Antrag auf Hausanschluss", "Formulare"),
            new=(
                document("mitteilung-07.txt", "Eröffnung Bad & Sauna", "Presse & Medien"),
                document("tarife.csv", "Grundversorgung ab Juli", "Preisblätter"),
            ),
            absent=document("rahmen.txt", "Rahmenvertrag Handwerk", "Verträge"),
            faked=document("abwasser.txt", "Abwassersatzung", "Satzungen"),
            # The upload's reply holds a form for the demonstration's document, so that form is not passed on either.
            save="POST /admin/documents/multiple/",
            change=document_uploaded,
            files=("file",),
        ),
        "describe-page": Task(
            "edit",
            "Set the meta description of the page {page} to {description} and publish it",
            describe_page,
            shown=description("Erdgas Preise", "Alle Tarife auf einen Blick"),
            new=(
                description("Fernwärme Störungen", "Notdienst für Heizung & Warmwasser"),
                description("Parkhaus Anmeldung", "So werden Sie Dauerparker"),
            ),
            absent=description("Ladesäulen Standorte", "Hier laden Sie Ihr Auto"),
            faked=description("Nahverkehr Preise", "Fahrscheine und Abos"),
            save=r"POST /admin/pages/\d+/edit/ ",  # both the autosave and the publishing
            change=page_described,
        ),
    },
)

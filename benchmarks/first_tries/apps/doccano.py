"""doccano, a Nuxt application over REST with cards and chips as choices, icon buttons and an import that is queued."""

import re

from playwright.sync_api import Page, expect

from ..files import content_of
from ..task import PASSWORD, App, Tables, Task, Values, rows, type_into, type_with_a_typo

PROJECT_TYPES = {
    "Sequence Labeling": "SequenceLabeling",
    "Sequence to sequence": "Seq2seq",
    "Image Captioning": "ImageCaptioning",
}
PROJECT_DEFAULTS = {
    "guideline": "",
    "random_order": 0,
    "collaborative_annotation": 0,
    "single_class_classification": 0,
    "allow_member_to_create_label_type": 0,
}


def log_in(page: Page) -> None:
    type_into(page.get_by_label("Username"), "alice")
    type_into(page.get_by_label("Password"), PASSWORD)
    page.get_by_role("main").get_by_role("button", name="Login").click()
    page.get_by_role("cell", name="alice").first.wait_for()


def open_dataset(page: Page, project: str) -> None:
    log_in(page)
    type_into(page.get_by_role("main").get_by_role("textbox").first, project)
    page.get_by_text(re.compile(r"^\s*1-\d of \d\s*$")).wait_for()
    page.get_by_role("link", name=project, exact=True).click()
    page.get_by_role("banner").get_by_text(project).wait_for()  # until then, the links to annotate lead nowhere
    page.get_by_role("navigation").get_by_text("Dataset").click()
    page.get_by_role("button", name="Annotate").first.wait_for()


def create_project(page: Page, values: Values) -> None:
    log_in(page)
    page.get_by_role("button", name="Create", exact=True).click()
    page.locator(".v-item-group .v-card").filter(has_text=values["type"]).locator(".v-image").click()
    type_with_a_typo(page.get_by_label("Project name"), values["name"])
    type_into(page.get_by_label("Description"), values["description"])
    type_into(page.get_by_role("combobox"), values["tag"])
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Create", exact=True).click()
    page.get_by_text("Welcome to Doccano!").wait_for()


def label_and_confirm(page: Page, values: Values) -> None:
    open_dataset(page, values["project"])
    page.get_by_role("row").filter(has_text=values["text"]).get_by_role("button", name="Annotate").click()
    page.locator(".v-card__text").get_by_text(values["text"]).wait_for()
    page.get_by_text(values["label"], exact=True).click()
    expect(page.locator(".v-chip--active")).to_have_text(values["label"])
    page.locator(".toolbar-control").get_by_role("button").first.click()
    expect(page.get_by_role("listitem").filter(has_text="Complete")).to_contain_text("1")


def import_text(page: Page, values: Values) -> None:
    open_dataset(page, values["project"])
    page.get_by_role("button", name="Actions").click()
    page.get_by_text("Import Dataset").click()
    page.get_by_role("button", name="File format").click()
    page.get_by_role("option", name="TextFile").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Drop files here").click()
    chooser.value.set_files(values["file"])
    page.get_by_text("Upload complete").first.wait_for()
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("cell", name="The text of").wait_for()


def created(tables: Tables, values: Values) -> None:
    name, kind = values["name"], PROJECT_TYPES[values["type"]]
    tables["projects"].append(
        PROJECT_DEFAULTS | {"name": name, "description": values["description"], "project_type": kind}
    )
    tables["tags"].append({"project": name, "text": values["tag"]})
    tables["members"].append({"project": name, "username": "alice", "role": "project_admin"})


def labelled(tables: Tables, values: Values) -> None:
    example = {"project": values["project"], "example": values["text"]}
    tables["annotations"].append(example | {"label": values["label"]})
    tables["confirmed"].append(example)


def imported(tables: Tables, values: Values) -> None:
    text = content_of(values["file"]).decode()
    tables["examples"].append({"project": values["project"], "text": text, "upload_name": values["file"]})


project, annotation = rows("name", "type", "description", "tag"), rows("project", "text", "label")
upload = rows("project", "file")

APP = App(
    title="doccano 1.8.4",
    batch=1,
    stack="Nuxt and Vuetify over Django REST framework",
    is_single_page=True,
    language="English",
    path="/auth",
    tasks={
        "create-project": Task(
            "create",
            "Create the {type} project {name}, with the description {description} and the tag {tag}",
            create_project,
            shown=project("Contract parties", "Sequence Labeling", "Mark firms and people", "legal"),
            new=(
                project("Menus à la carte", "Sequence to sequence", "Translate the chef's dishes", "french"),
                project("Parks & squares", "Image Captioning", "One sentence for each photo", "outdoors"),
            ),
            absent=project("Meter photos", "Image Caption", "Say what the dial shows", "energy"),
            faked=project("Press summaries", "Sequence to sequence", "Shorten each article", "news"),
            save="POST /v1/projects/? ",
            change=created,
        ),
        "label-and-confirm": Task(
            "two writes",
            "In the project {project}, label the text {text} as {label} and mark it as checked",
            label_and_confirm,
            shown=annotation("Bank complaints", "It came three days late.", "Delivery"),
            new=(
                annotation("Café reviews", "Nobody answered the phone.", "Staff & service"),
                annotation("Parcel tickets", "I was charged twice.", "Billing"),
            ),
            absent=annotation("Airline tickets", "It came three days late.", "Quality"),
            faked=annotation("Garden reviews pilot", "I was charged twice.", "Billing dispute"),
            save=r"POST /v1/projects/\d+/examples/\d+/categories",
            change=labelled,
        ),
        "import-text": Task(
            "upload",
            "Import the text file {file} into the project {project}",
            import_text,
            shown=upload("Insurance reviews", "claim-letter.txt"),
            new=(upload("Phone & TV complaints", "outage report.txt"), upload("Hotel tickets", "réception.txt")),
            absent=upload("Airline survey", "seat-feedback.txt"),
            faked=upload("Garden tickets", "hedge-order.txt"),
            save=r"POST /v1/projects/\d+/upload",
            change=imported,
            files=("file",),
        ),
    },
)

"""django-wiki: a slug that follows the title, a Markdown editor, and a search that pages."""

import re
import zlib

from playwright.sync_api import Page, expect

from ..files import content_of
from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def open_article(page: Page, title: str) -> None:
    type_into(page.locator("#id_username"), "alice")
    type_into(page.locator("#id_password"), PASSWORD)
    page.get_by_role("button", name="Log me in").click()
    page.get_by_role("heading", name="Handbook").wait_for()
    type_into(page.get_by_role("searchbox", name="Search"), title)
    page.keyboard.press("Enter")
    page.get_by_role("table").get_by_role("link", name=re.compile(rf"^{re.escape(title)}\s*\/")).click()
    expect(page.locator("#article-title")).to_contain_text(title)
    page.wait_for_load_state()


def add_article(page: Page, values: Values) -> None:
    open_article(page, values["parent"])
    page.locator("button:has(.fa-file)").click()
    page.get_by_role("link", name="New article below").click()
    page.get_by_role("heading", name="Add new article").wait_for()
    page.wait_for_load_state()
    type_into(page.locator("#id_title"), values["title"])
    type_with_a_typo(page.locator("#id_content"), values["text"])
    type_into(page.locator("#id_summary"), values["summary"])
    page.get_by_role("button", name="Create article").click()
    expect(page.locator(".alert")).to_contain_text("created")


SLUGS = {
    "Quotes received": "quotes-received",
    "Décor & members' wishes": "decor-members-wishes",
    "Ladder rules": "ladder-rules",
    "Paint colours": "paint-colours",
    "Spare keys": "spare-keys",
}


def article_added(tables: Tables, values: Values) -> None:
    tables["articles"].append(
        {
            "title": values["title"],
            "slug": SLUGS[values["title"]],
            "parent": values["parent"],
            "content": values["text"],
            "summary": values["summary"],
            **{"revision": 1, "deleted": 0, "locked": 0, "other_read": 1, "other_write": 1},
        }
    )


def attach_file(page: Page, values: Values) -> None:
    open_article(page, values["article"])
    page.get_by_role("link", name="Attachments").click()
    page.get_by_text("The following files are available").wait_for()
    page.wait_for_load_state()
    page.get_by_role("link", name="Upload new file").click()
    with page.expect_file_chooser() as chooser:
        page.locator("#attachment_form [type=file]").click()
    chooser.value.set_files(values["file"])
    type_into(page.locator("#id_description"), values["description"])
    page.get_by_role("button", name="Upload file").click()
    expect(page.locator(".alert")).to_contain_text("successfully added")


def file_attached(tables: Tables, values: Values) -> None:
    file = {"name": values["file"], "crc": zlib.crc32(content_of(values["file"])), "deleted": 0}
    tables["attachments"].append({"article": values["article"], "description": values["description"], **file})


def read_facts(page: Page, values: Values) -> None:
    open_article(page, values["article"])
    page.get_by_role("cell", name="Budget").wait_for()


def facts(tables: Tables, values: Values) -> dict[str, str]:
    content = the(tables["articles"], title=values["article"])["content"]
    return {name.lower(): text.strip() for name, text in re.findall(r"(Contact|Budget) \| (.*)", content)}


child, upload = rows("parent", "title", "text", "summary"), rows("article", "file", "description")
article = rows("article")

APP = App(
    title="django-wiki 0.13.0",
    batch=3,
    stack="Django, Bootstrap 4, markItUp",
    is_single_page=False,
    language="English",
    path="/_accounts/login/",
    tasks={
        "add-article": Task(
            kind="create",
            sentence="Below {parent}, add the article {title} with the text {text} and the summary {summary}",
            perform=add_article,
            shown=child("Boiler repairs", "Quotes received", "Three firms have answered so far.", "Start the list"),
            new=(
                child("Café survey", "Décor & members' wishes", "Most want crème walls.", "From Tom's notes"),
                child("Window repair", "Ladder rules", "Nobody climbs alone.", "Asked for by the insurer"),
            ),
            absent=child("Fence cleaning", "Paint colours", "Green for the posts.", "Record the choice"),
            faked=child("Door survey 2021", "Spare keys", "They hang in the office.", "Say where they are"),
            save=r"POST /\S*_create/",
            change=article_added,
        ),
        "attach-file": Task(
            kind="upload",
            sentence="Attach {file} to the article {article}, described as {description}",
            perform=attach_file,
            shown=upload("Lift survey 2021", "certificate.png", "Scan from the engineer"),
            new=(
                upload("Heat & power repair", "readings.txt", "Zoë's meter readings"),
                upload("Roof survey", "north-gutter.png", "Photo of the leak"),
            ),
            absent=upload("Garden cleaning", "beds.png", "Plan of the beds"),
            faked=upload("Fence repairs", "posts.txt", "What to order"),
            save=r"POST /\S+/attachments/",
            change=file_attached,
            files=("file",),
        ),
        "read-facts": Task(
            kind="read",
            sentence="Look up the contact and the budget in the article {article}",
            perform=read_facts,
            shown=article("Garden repair 2019"),
            new=(article("Porter's lodge survey"), article("Roof repair")),
            absent=article("Window cleaning"),
            answer=facts,
        ),
    },
)

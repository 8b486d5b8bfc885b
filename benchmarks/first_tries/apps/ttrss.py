"""Tiny Tiny RSS: a Dojo application with a tree of feeds, menus and dialogs, and one address for all its requests."""

import re

from playwright.sync_api import Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo

BACKEND = r"POST /backend\.php .*\bmethod="


def open_feed(page: Page, values: Values) -> None:
    type_into(page.locator("[name=login]"), "alice")
    type_into(page.locator("[name=password]"), PASSWORD)
    page.get_by_role("button", name="Log in").click()
    expect(page.locator("#feed_title")).to_have_text("Fresh articles")
    category = page.get_by_role("treeitem", name=values["category"], exact=True)
    page.locator(".dijitTreeRow").filter(has=category).locator(".dijitTreeExpando").click()
    page.get_by_role("treeitem", name=values["feed"], exact=True).click()
    expect(page.locator("#feed_title")).to_have_text(values["feed"])


def choose_action(page: Page, name: str) -> None:
    page.get_by_role("button", name="menu", exact=True).click()
    page.get_by_role("menuitem", name=name).click()


def refile_feed(page: Page, values: Values) -> None:
    open_feed(page, values)
    choose_action(page, "Edit this feed")
    dialog = page.get_by_role("dialog", name="Edit Feed")
    expect(dialog.get_by_role("tab", name="General")).to_be_focused()
    expect(dialog).to_have_css("opacity", "1")  # it takes the focus once more when it has faded in
    type_with_a_typo(dialog.locator("[name=title]"), values["title"])
    dialog.get_by_role("option", name=values["category"]).click()
    page.locator(".dijitMenu:visible").get_by_text(values["destination"], exact=True).click()
    dialog.get_by_role("button", name="Save").click()
    expect(dialog).to_be_hidden()
    expect(page.get_by_role("treeitem", name=values["feed"], exact=True)).to_be_hidden()
    expect(page.get_by_role("treeitem", name=values["destination"], exact=True)).to_be_visible()


def feed_refiled(tables: Tables, values: Values) -> None:
    the(tables["feeds"], title=values["feed"]).update(title=values["title"], category=values["destination"])


def unsubscribe(page: Page, values: Values) -> None:
    open_feed(page, values)
    page.once("dialog", lambda dialog: dialog.accept())
    choose_action(page, "Unsubscribe")
    expect(page.get_by_text("No feed selected")).to_be_visible()


def unsubscribed(tables: Tables, values: Values) -> None:
    gone = the(tables["feeds"], title=values["feed"])
    tables["feeds"].remove(gone)
    tables["articles"] = [article for article in tables["articles"] if article["feed_id"] != gone["id"]]


def star_article(page: Page, values: Values) -> None:
    open_feed(page, values)
    row = page.locator(".cdm[data-article-id]").filter(has=page.get_by_role("link", name=values["article"], exact=True))
    row.locator(".marked-pic").click()
    expect(row).to_have_class(re.compile(r"\bmarked\b"))


def article_starred(tables: Tables, values: Values) -> None:
    feed_id = the(tables["feeds"], title=values["feed"])["id"]
    the(tables["articles"], feed_id=feed_id, title=values["article"])["marked"] = True


move = rows("category", "feed", "title", "destination")
feed, article = rows("category", "feed"), rows("category", "feed", "article")

APP = App(
    title="Tiny Tiny RSS 21.02",
    batch=4,
    stack="Dojo and PHP",
    is_single_page=True,
    language="English",
    path="/",
    tasks={
        "refile-feed": Task(
            "edit",
            "Rename the feed {feed} in {category} to {title}, and move it to {destination}",
            refile_feed,
            shown=move("Outdoors", "Garden Weekly", "Kitchen garden", "Food"),
            new=(
                move("Food", "Café Notes", "Cafés & bars nearby", "Local"),
                move("Science", "Ocean News", "Sailor's almanac", "Outdoors"),
            ),
            absent=move("Work", "Design Review", "Old critiques", "Science"),
            faked=move("Local", "Harbour Weekly", "Shipping times", "Work"),
            save=BACKEND + "editSave",
            change=feed_refiled,
        ),
        "unsubscribe": Task(
            "delete",
            "Unsubscribe from the feed {feed} in {category}",
            unsubscribe,
            shown=feed("Work", "Payroll Newsletter"),
            new=(feed("Local", "Town & Country Weekly"), feed("Food", "Baker's News")),
            absent=feed("Outdoors", "Cycling Review"),
            faked=feed("Science", "Astronomy Notes"),
            save=BACKEND + "remove",
            change=unsubscribed,
        ),
        "star-article": Task(
            "act",
            "Star the article {article} of the feed {feed} in {category}",
            star_article,
            shown=article("Science", "Astronomy Weekly", "Letters from readers"),
            new=(
                article("Outdoors", "Cycling News", "Plans for spring"),
                article("Food", "Baker's Weekly Digest", "The year in numbers"),
            ),
            absent=article("Work", "Design Notes", "Letters"),
            faked=article("Local", "Harbour Notes", "Plans for spring, part 2"),
            save=BACKEND + "markSelected",
            change=article_starred,
        ),
    },
)

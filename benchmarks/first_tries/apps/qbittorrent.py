"""qBittorrent's web UI, a MooTools application with a table that polls, a context menu and dialogs in frames."""

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> Locator:
    """Returns the field that filters the list."""
    type_into(page.get_by_label("Username"), "alice")
    type_into(page.get_by_label("Password"), PASSWORD)
    page.get_by_role("button", name="Login").click()
    page.locator("#torrentsTableDiv").get_by_text("Paused").first.wait_for()
    return page.get_by_placeholder("Filter torrent list...")


def filtered(page: Page, name: str) -> Locator:
    """Returns the torrent's name in the list, once only it and its near-namesakes are left."""
    table = page.locator("#torrentsTableDiv")
    expect(table.locator("tbody tr").filter(has_not_text=name)).to_have_count(0)
    return table.get_by_text(name, exact=True)


def set_category(page: Page, values: Values) -> None:
    type_into(log_in(page), values["torrent"])
    name = filtered(page, values["torrent"])
    name.click(button="right")
    menu = page.locator("#torrentsTableMenu")
    menu.get_by_text("Category", exact=True).hover()
    menu.get_by_role("link", name=values["category"], exact=True).click()
    expect(name.locator("..")).to_contain_text(values["category"])


def remove_torrent(page: Page, values: Values) -> None:
    type_into(log_in(page), values["torrent"])
    name = filtered(page, values["torrent"])
    name.click()
    page.locator("#deleteButton").click()
    dialog = page.frame_locator("#confirmDeletionPage_iframe")
    dialog.get_by_text("Are you sure").wait_for()
    next(frame for frame in page.frames if "confirmdeletion" in frame.url).wait_for_load_state()
    dialog.get_by_role("button", name="Remove").click()
    expect(name).to_have_count(0)


def read_torrent(page: Page, values: Values) -> None:
    type_with_a_typo(log_in(page), values["torrent"])
    filtered(page, values["torrent"]).click()
    page.get_by_text("Catalogue no.").wait_for()


def categorised(tables: Tables, values: Values) -> None:
    the(tables["torrents"], name=values["torrent"])["category"] = values["category"]


def removed(tables: Tables, values: Values) -> None:
    tables["torrents"].remove(the(tables["torrents"], name=values["torrent"]))


def details(tables: Tables, values: Values) -> dict[str, str]:
    record = the(tables["torrents"], name=values["torrent"])
    return {"info_hash": record["hash"], "comment": record["comment"]}


filing, torrent = rows("torrent", "category"), rows("torrent")

APP = App(
    title="qBittorrent 4.5.2",
    batch=2,
    stack="MooTools and MochaUI over a web API",
    is_single_page=True,
    language="English",
    path="/",
    tasks={
        "set-category": Task(
            "act",
            "Put the torrent {torrent} in the category {category}",
            set_category,
            shown=filing("Forest photos", "Research data"),
            new=(filing("River & lake maps", "Cours d'été"), filing("Harbour survey", "Archive")),
            absent=filing("Desert sound", "Maps & charts"),
            faked=filing("Valley maps", "Maps & charts"),
            save="POST /api/v2/torrents/setCategory",
            change=categorised,
        ),
        "remove-torrent": Task(
            "delete",
            "Remove the torrent {torrent}",
            remove_torrent,
            shown=torrent("Glacier survey"),
            new=(torrent("Café street photos"), torrent("Valley sound recordings")),
            absent=torrent("Harbour sound"),
            faked=torrent("Desert photos raw"),
            save="POST /api/v2/torrents/delete",
            change=removed,
        ),
        "read-torrent": Task(
            "read",
            "Read the info hash and the comment of the torrent {torrent}",
            read_torrent,
            shown=torrent("Glacier maps"),
            new=(torrent("St John's photos"), torrent("Desert survey")),
            absent=torrent("Forest sound"),
            answer=details,
        ),
    },
)

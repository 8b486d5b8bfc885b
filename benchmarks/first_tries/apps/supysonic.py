"""Supysonic: long tables with no search, a form inside a table, and a deletion that is a link in a dialog."""

from uuid import UUID

from playwright.sync_api import Page

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.get_by_placeholder("Username"), "alice")
    type_into(page.get_by_placeholder("Password"), PASSWORD)
    page.get_by_role("button", name="Log in").click()


def follow(page: Page, name: str) -> None:
    page.get_by_role("link", name=name, exact=True).click()
    page.get_by_role("heading", name=name).first.wait_for()
    page.wait_for_load_state()


def open_playlist(page: Page, values: Values) -> None:
    log_in(page)
    follow(page, "Playlists")
    follow(page, values["playlist"])


def publish_playlist(page: Page, values: Values) -> None:
    open_playlist(page, values)
    type_with_a_typo(page.get_by_role("textbox"), values["name"])
    page.get_by_role("switch").click()
    page.get_by_role("button", name="Update").click()
    page.get_by_text("Playlist updated").wait_for()


def playlist_published(tables: Tables, values: Values) -> None:
    the(tables["playlists"], name=values["playlist"]).update(name=values["name"], public=1)


def delete_user(page: Page, values: Values) -> None:
    log_in(page)
    follow(page, "Folders")  # a wrong turn
    follow(page, "Users")
    row = page.get_by_role("row").filter(has=page.get_by_role("link", name=values["user"], exact=True))
    row.get_by_role("button", name="Delete user").click()
    page.get_by_text("Yes, delete!").click()
    page.get_by_text("Deleted user").wait_for()


def user_deleted(tables: Tables, values: Values) -> None:
    tables["users"].remove(the(tables["users"], name=values["user"]))


def first_track(tables: Tables, values: Values) -> dict[str, str]:
    first = the(tables["playlists"], name=values["playlist"])["tracks"].split(",")[0]
    track = the(tables["tracks"], id=UUID(first).hex)
    return {"title": track["title"], "artist": track["artist"]}


renaming, user, playlist = rows("playlist", "name"), rows("user"), rows("playlist")

APP = App(
    title="Supysonic 0.7.9",
    batch=5,
    stack="Flask and Bootstrap",
    is_single_page=False,
    language="English",
    path="/",
    tasks={
        "publish-playlist": Task(
            "edit",
            "Rename the playlist {playlist} to {name}, and make it public",
            publish_playlist,
            shown=renaming("Road trip 2025", "Coast to coast"),
            new=(renaming("Kids' party", "Zoë's birthday"), renaming("Workout mix", "Run & stretch")),
            absent=renaming("Sunday jazz", "Lazy weekend"),
            faked=renaming("Dinner 2", "Supper club"),
            save="POST /playlist/",
            change=playlist_published,
        ),
        "delete-user": Task(
            "delete",
            "Delete the user {user}",
            delete_user,
            shown=user("omar.old"),
            new=(user("dana.k"), user("noé.o'neil")),
            absent=user("theo"),
            faked=user("sam-tv"),
            save="GET /user/del/",
            change=user_deleted,
        ),
        "read-first-track": Task(
            "read",
            "Find the title and the artist of the first track in the playlist {playlist}",
            open_playlist,
            shown=playlist("Focus slow"),
            new=(playlist("Rock & roll"), playlist("Café mix")),
            absent=playlist("Sunday jazz"),
            answer=first_track,
        ),
    },
)

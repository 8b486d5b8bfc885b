"""The organiser area of pretalx in French: pages drawn by the server, with menus in rows and searchable selects."""

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo

PROPOSAL = r"/orga/event/jdl/submissions/\w+/"
STATES = {"accepté": "accepted", "rejeté": "rejected"}


def log_in(page: Page) -> None:
    """The login page follows the browser's language, and the rest follows the account's."""
    type_into(page.locator("input[type=email]"), "alice@example.test")
    type_into(page.locator("input[type=password]"), PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("heading", name="Vos prochains événements").wait_for()


def search(page: Page, text: str) -> Locator:
    type_into(page.get_by_role("searchbox", name="Rechercher"), text)
    page.get_by_role("button", name="Rechercher").click()
    page.wait_for_url(lambda url: "q=" in url)
    return page.get_by_role("link", name=text, exact=True)


def find_proposal(page: Page, title: str) -> Locator:
    log_in(page)
    page.get_by_role("link", name="57 propositions").click()
    page.wait_for_url("**/submissions/")
    return search(page, title)


def decide(page: Page, values: Values) -> None:
    row = page.get_by_role("row").filter(has=find_proposal(page, values["proposal"]))
    row.locator("summary").click()
    row.get_by_role("menuitem", name=values["state"]).click()
    page.get_by_role("button", name="Faites-le").click()
    page.wait_for_url(lambda url: url.partition("?")[0].endswith("/submissions/"))


def decided(tables: Tables, values: Values) -> None:
    proposal = the(tables["proposals"], title=values["proposal"])
    proposal["state"] = STATES[values["state"]]
    tables["mails"].append({"email": proposal["email"], "is_sent": 0})  # the letter waits in the outbox


def move_and_comment(page: Page, values: Values) -> None:
    find_proposal(page, values["proposal"]).click()
    page.locator(".choices").filter(has=page.locator("#id_track")).click()
    page.get_by_role("option", name=values["track"], exact=True).click()
    with page.expect_navigation():
        page.get_by_role("button", name="Sauvegarder").click()
    page.get_by_role("tab", name="Comments").click()
    page.wait_for_url("**/comments/")
    type_with_a_typo(page.get_by_role("textbox", name="Commentaire"), values["comment"])
    page.get_by_role("button", name="Sauvegarder").click()
    page.get_by_role("tab", name="Comments 1").wait_for()


def moved_and_commented(tables: Tables, values: Values) -> None:
    the(tables["proposals"], title=values["proposal"])["track"] = values["track"]
    tables["comments"].append({"proposal": values["proposal"], "text": values["comment"]})


def read_speaker(page: Page, values: Values) -> None:
    log_in(page)
    page.get_by_role("heading", name="Journées du libre").click()
    page.get_by_role("link", name="personnes ayant déposé une proposition").click()
    page.wait_for_url(lambda url: "/speakers/" in url)
    search(page, values["speaker"]).click()
    expect(page.get_by_role("textbox", name="Nom", exact=True)).to_have_value(values["speaker"])


def address_of(tables: Tables, values: Values) -> dict[str, str]:
    return {"email": the(tables["proposals"], speaker=values["speaker"])["email"]}


decision, move, speaker = rows("proposal", "state"), rows("proposal", "track", "comment"), rows("speaker")

APP = App(
    title="pretalx 2025.2.2",
    batch=2,
    stack="Django and Choices.js",
    is_single_page=False,
    language="French",
    path="/orga/",
    tasks={
        "decide-proposal": Task(
            "act",
            "Mark the proposal {proposal} as {state}",
            decide,
            shown=decision("Debian sans peine", "accepté"),
            new=(decision("Cartes & données en mairie", "rejeté"), decision("Rust à l'école", "accepté")),
            absent=decision("Héberger son courrier", "accepté"),
            faked=decision("Git pour débutants", "accepté"),
            save=f"POST {PROPOSAL}(accept|reject)",
            change=decided,
        ),
        "move-and-comment": Task(
            "two writes",
            "Move the proposal {proposal} to the track {track}, and add the comment {comment}",
            move_and_comment,
            shown=move("Python pour débutants", "Éducation", "Déplacée après la réunion du comité"),
            new=(
                move("PostgreSQL en pratique", "Données", "Plus proche de ce public"),
                move("Le chiffrement à l'école", "Sécurité & réseaux", "Vu avec l'oratrice & son équipe"),
            ),
            absent=move("Git en mairies", "Culture", "Trop large pour le parcours général"),
            faked=move("Debian en mairie", "Données ouvertes", "Pour équilibrer les salles"),
            save=f"POST {PROPOSAL} ",
            change=moved_and_commented,
        ),
        "read-speaker": Task(
            "read",
            "Find the email address of the speaker {speaker}",
            read_speaker,
            shown=speaker("Farid Roux"),
            new=(speaker("Hugo Martin"), speaker("Éloïse N'Diaye")),
            absent=speaker("David Da"),
            answer=address_of,
        ),
    },
)

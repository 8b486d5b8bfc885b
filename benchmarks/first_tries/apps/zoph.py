"""Zoph in Dutch: plain forms, with a trail of visited pages and text fields that stand in for lists."""

from playwright.sync_api import Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.locator("#uname"), "admin")
    type_into(page.locator("#pword"), PASSWORD)
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="uitloggen")).to_be_visible()


def choose(page: Page, section: str) -> None:
    page.get_by_role("navigation").first.get_by_role("link", name=section, exact=True).click()


def open_record(page: Page, section: str, name: str) -> None:
    choose(page, section)
    page.locator(".main").get_by_role("link", name=name, exact=True).click()
    expect(page.get_by_role("heading", level=1).first).to_contain_text(name)


def add_album(page: Page, values: Values) -> None:
    log_in(page)
    choose(page, "categorieën")  # a wrong turn
    open_record(page, "albums", values["parent"])
    page.get_by_role("link", name="nieuw", exact=True).click()
    type_into(page.get_by_label("Albumnaam"), values["album"])
    type_into(page.get_by_label("Albumomschrijving"), values["description"])
    page.get_by_role("button", name="toevoegen").click()
    expect(page.get_by_role("button", name="toevoegen")).to_be_hidden()
    expect(page.get_by_label("Albumnaam")).to_have_value(values["album"])


def album_added(tables: Tables, values: Values) -> None:
    tables["albums"].append(dict(values))


def update_place(page: Page, values: Values) -> None:
    log_in(page)
    open_record(page, "plaatsen", values["place"])
    page.get_by_role("link", name="bewerken", exact=True).click()
    type_with_a_typo(page.locator("input[name=address]"), values["address"])
    type_into(page.locator("input[name=city]"), values["city"])
    with page.expect_navigation():
        page.get_by_role("button", name="verwerk").click()
    expect(page.locator("input[name=address]")).to_have_value(values["address"])


def place_updated(tables: Tables, values: Values) -> None:
    the(tables["places"], title=values["place"]).update(address=values["address"], city=values["city"])


def read_person(page: Page, values: Values) -> None:
    log_in(page)
    open_record(page, "personen", values["person"])
    expect(page.get_by_text("geboortedatum")).to_be_visible()


def details_of(tables: Tables, values: Values) -> dict[str, str]:
    first_name, last_name = values["person"].split()
    record = the(tables["people"], first_name=first_name, last_name=last_name)
    return {"born": "-".join(reversed(record["dob"].split("-"))), "email": record["email"]}


album, place, person = rows("parent", "album", "description"), rows("place", "address", "city"), rows("person")

APP = App(
    title="Zoph 1.0.1",
    batch=5,
    stack="PHP",
    is_single_page=False,
    language="Dutch",
    path="/logon.php",
    tasks={
        "add-album": Task(
            "create",
            "Add the album {album} under {parent}, described as {description}",
            add_album,
            shown=album("Vakanties", "Texel", "Een week aan zee"),
            new=(
                album("Feesten 2019", "Gouden bruiloft", "Diner in de België-zaal"),
                album("Tuin", "Rozen", "De border, van mei tot juli"),
            ),
            absent=album("Sport", "Schaatsen", "Op de vaart"),
            faked=album("Familie oud", "Portretten", "Gescand van dia"),
            save=r"POST /album\.php.*_action=insert",
            change=album_added,
        ),
        "update-place": Task(
            "edit",
            "Change the address of {place} to {address} in {city}",
            update_place,
            shown=place("Huis Zeezicht", "Duinlaan 8", "Bergen"),
            new=(place("Camping De Eik", "Boslaan 114-B", "Epe"), place("Molen 't Zand", "Italiëlei 2", "Den Bosch")),
            absent=place("Molen Zee", "Kade 5", "Hoorn"),
            faked=place("Huis De Eikel", "Kerkstraat 21", "Assen"),
            save=r"POST /place\.php",
            change=place_updated,
        ),
        "read-person": Task(
            "read",
            "Find the date of birth and the email address of {person}",
            read_person,
            shown=person("Janneke Bosman"),
            new=(person("Daniël Jansen"), person("Anne Bakker")),
            absent=person("Piet Visser"),
            answer=details_of,
        ),
    },
)

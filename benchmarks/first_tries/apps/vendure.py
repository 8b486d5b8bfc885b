"""Vendure's admin in German: Angular over one GraphQL address, with searches that run while one types."""

from playwright.sync_api import Page

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.get_by_placeholder("Benutzername"), "alice")
    type_into(page.get_by_placeholder("Passwort"), PASSWORD)
    page.get_by_role("button", name="Anmelden").click()


def open_list(page: Page, name: str) -> None:
    page.get_by_role("link", name=f"{name} {name}", exact=True).click()  # the icon repeats the text
    page.get_by_role("heading", name=name, exact=True).wait_for()


def search(page: Page, text: str) -> None:
    page.get_by_role("button", name="Durchsuche und filtere diese Liste").click()
    type_into(page.get_by_placeholder("Suche nach"), text)
    page.locator("tbody tr").filter(has_not_text=text).first.wait_for(state="hidden")


def change_variant(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Produkte")
    page.get_by_role("link", name="Produktvarianten").click()
    page.get_by_role("columnheader", name="Preis mit Steuer").wait_for()
    search(page, values["variant"])
    page.get_by_role("link", name=values["variant"], exact=True).click()
    page.locator("vdr-form-field").filter(has_text="Steuerkategorie").locator("select").select_option(
        label=values["tax"]
    )
    type_into(page.locator("vdr-currency-input input"), values["price"])
    page.get_by_role("button", name="Facetten hinzufügen").click()
    dialog = page.get_by_role("dialog")
    type_into(dialog.get_by_role("combobox"), values["room"])
    page.get_by_role("option", name=f"Raum {values['room']}", exact=True).click()
    dialog.get_by_role("button", name="Facetten hinzufügen").click()
    page.get_by_role("button", name="Aktualisieren").click()
    page.locator("vdr-notification .success").wait_for()


def variant_changed(tables: Tables, values: Values) -> None:
    cents = round(float(values["price"]) * 100)
    the(tables["variants"], name=values["variant"]).update(
        price=cents, taxCategory=values["tax"], facets=[values["room"]]
    )


def add_customer(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Kundengruppen")
    open_list(page, "Kunden")
    page.get_by_role("link", name="Neuen Kunden anlegen").click()
    type_into(page.get_by_role("textbox", name="Vorname"), values["first_name"])
    type_with_a_typo(page.get_by_role("textbox", name="Nachname"), values["last_name"])
    type_into(page.get_by_role("textbox", name="E-Mail-Adresse"), values["email"])
    type_into(page.get_by_role("textbox", name="Telefonnummer"), values["phone"])
    page.get_by_role("button", name="Erstellen").click()
    page.get_by_role("button", name="Aktualisieren").wait_for()


def customer_added(tables: Tables, values: Values) -> None:
    names = {"title": "", "firstName": values["first_name"], "lastName": values["last_name"]}
    tables["customers"].append(
        {**names, "emailAddress": values["email"], "phoneNumber": values["phone"], "addresses": []}
    )


def open_customer(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Kunden")
    search(page, values["last_name"])
    page.get_by_role("link", name=f"{values['first_name']} {values['last_name']}", exact=True).click()
    page.locator("vdr-formatted-address").get_by_text("Deutschland").wait_for()


def address(tables: Tables, values: Values) -> dict[str, str]:
    [found] = the(tables["customers"], firstName=values["first_name"], lastName=values["last_name"])["addresses"]
    return {"street": found["streetLine1"], "postcode": found["postalCode"], "city": found["city"]}


variant = rows("variant", "price", "tax", "room")
customer, name = rows("first_name", "last_name", "email", "phone"), rows("first_name", "last_name")

APP = App(
    title="Vendure 3.7.3",
    batch=2,
    stack="Angular, Clarity and GraphQL",
    is_single_page=True,
    language="German",
    path="/admin/",
    tasks={
        "change-variant": Task(
            "edit",
            "Give the variant {variant} the price {price}, the tax category {tax} and the room {room}",
            change_variant,
            shown=variant("Regal Eiche", "149.50", "Ermäßigt", "Garten"),
            new=(
                variant("Spiegel Glas & Stahl", "82.25", "Steuerfrei", "Küche & Bad"),
                variant("Tisch Nussbaum geölt", "1210.75", "Ermäßigt 2020", "Büro"),
            ),
            absent=variant("Hocker Nussbaum", "44.95", "Steuerfrei", "Flur"),
            faked=variant("Lampe Buche", "67.80", "Steuerfrei", "Gartenhaus"),
            save="POST /admin-api.*mutation ProductVariantUpdateMutation",
            change=variant_changed,
        ),
        "add-customer": Task(
            "create",
            "Add the customer {first_name} {last_name}, with the email address {email} and the phone number {phone}",
            add_customer,
            shown=customer("Frieda", "Lehmann", "f.lehmann@example.test", "030 23125 410"),
            new=(
                customer("Zoë", "D'Angelo", "zoe@laden.test", "+49 69 90009 277"),
                customer("Karl-Heinz", "von Thürnau", "khvt+shop@example.test", "040/66969-118"),
            ),
            faked=customer("Olaf", "Brandt", "brandt@example.test", "089 99998 365"),
            save="POST /admin-api.*mutation CreateCustomer",
            change=customer_added,
        ),
        "read-address": Task(
            "read",
            "Read the street, the postcode and the city of the customer {first_name} {last_name}",
            open_customer,
            shown=name("Jana", "Bergmann"),
            new=(name("Jörg", "Müller-Roth"), name("Anna", "Vogel")),
            absent=name("Jan", "Vog"),
            answer=address,
        ),
    },
)

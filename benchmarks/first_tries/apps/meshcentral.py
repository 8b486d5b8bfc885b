"""MeshCentral in German: one page of plain JavaScript, which reads and saves everything over a WebSocket.

The proxy cannot answer a message on a WebSocket, so no task has a faked save.
"""

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo

SYSTEMS = {"Windows (RDP)": 4, "Linux (SSH/SCP/VNC)": 6, "macOS (SSH/SCP/VNC)": 29}


def log_in(page: Page) -> None:
    type_into(page.locator("#username"), "alice")
    type_into(page.locator("#password"), PASSWORD)
    page.locator("#loginButton").click()
    page.locator("#xdevices .e1t").first.wait_for()


def confirm(page: Page) -> None:
    page.locator("#idx_dlgOkButton").click()


def find_device(page: Page, name: str) -> Locator:
    type_into(page.locator("#SearchInput"), name)
    return page.locator("#xdevices").get_by_text(name, exact=True)


def open_device(page: Page, name: str) -> None:
    find_device(page, name).click()
    expect(page.locator("#p10deviceName")).to_contain_text(name)


def add_device(page: Page, values: Values) -> None:
    log_in(page)
    heading = page.locator("#xdevices .DevSt").filter(has=page.get_by_text(values["group"], exact=True))
    heading.get_by_role("link", name="Gerät hinzufügen").click()
    type_with_a_typo(page.locator("#dp1devicename"), values["name"])
    type_into(page.locator("#dp1hostname"), values["host"])
    page.locator("#dp1type").select_option(label=values["system"])
    confirm(page)
    find_device(page, values["name"]).wait_for()


def device_added(tables: Tables, values: Values) -> None:
    tables["devices"].append({**values, "system": SYSTEMS[values["system"]], "icon": 1, "description": "", "tags": []})


def move_device(page: Page, values: Values) -> None:
    log_in(page)
    page.locator("#LeftMenuMyEvents").click()  # a wrong turn
    page.locator("#LeftMenuMyDevices").click()
    open_device(page, values["device"])
    page.get_by_role("link", name="Gruppe wechseln").click()
    page.locator("#p10newGroup").select_option(label=values["group"])
    confirm(page)
    page.locator("#p10").get_by_text(values["group"]).first.wait_for()


def device_moved(tables: Tables, values: Values) -> None:
    the(tables["devices"], name=values["device"])["group"] = values["group"]


def label_device(page: Page, values: Values) -> None:
    log_in(page)
    open_device(page, values["device"])
    for title, text in (("Beschreibung", values["description"]), ("Tags", values["tag"])):
        row = page.locator("#p10html tr").filter(has=page.get_by_role("cell", name=title, exact=True)).last
        row.locator("span[onclick]").click()
        type_into(page.locator("#dp10devicevalue"), text)
        confirm(page)
        expect(row).to_contain_text(text)


def device_labelled(tables: Tables, values: Values) -> None:
    the(tables["devices"], name=values["device"]).update(description=values["description"], tags=[values["tag"]])


device = rows("name", "group", "host", "system")
move, label = rows("device", "group"), rows("device", "description", "tag")

APP = App(
    title="MeshCentral 1.1.55",
    batch=5,
    stack="plain JavaScript, a WebSocket and Express",
    is_single_page=True,
    language="German",
    path="/?lang=de",
    tasks={
        "add-device": Task(
            "create",
            "Add the device {name} to the group {group}, with the host name {host} and the type {system}",
            add_device,
            shown=device("Druckserver", "Büro München", "druck.test", "Linux (SSH/SCP/VNC)"),
            new=(
                device("Grafik-iMac", "Büro Köln", "grafik.test", "macOS (SSH/SCP/VNC)"),
                device("Rückgabe-Tor3", "Lager", "tor3.test", "Windows (RDP)"),
            ),
            absent=device("Waage", "Werkstatt", "waage.test", "Windows (RDP)"),
            change=device_added,
        ),
        "move-device": Task(
            "act",
            "Move the device {device} to the group {group}",
            move_device,
            shown=move("Einkauf-Laptop", "Büro München"),
            new=(move("Küche-PC", "Lager"), move("Versand-Server", "Werkstatt & Labor")),
            absent=move("Kantine-PC", "Lager Nord"),
            change=device_moved,
        ),
        "label-device": Task(
            "two writes",
            "Give the device {device} the description {description} and the tag {tag}",
            label_device,
            shown=label("Kasse-PC", "Steht am Fenster", "Leasing"),
            new=(
                label("Prüfstand-Laptop", "Akku & Netzteil neu", "Außendienst"),
                label("Archiv-Server-Test", "Läuft nur nachts", "Wartung 2027"),
            ),
            absent=label("Kantine-PC", "Ohne Bildschirm", "Reserve"),
            change=device_labelled,
        ),
    },
)

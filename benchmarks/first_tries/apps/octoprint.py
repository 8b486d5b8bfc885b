"""OctoPrint: Knockout, with a file list that is filtered as one types, icon buttons and one dialog for all settings."""

from pathlib import Path

from playwright.sync_api import Locator, Page, expect

from ..files import content_of
from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.get_by_placeholder("Username"), "alice")
    type_into(page.get_by_placeholder("Password"), PASSWORD)
    page.get_by_role("button", name="Log in").click()
    entry(page, "Spares").wait_for(timeout=90_000)


def entry(page: Page, name: str) -> Locator:
    return page.locator("#files .entry").filter(has=page.locator(".title").get_by_text(name, exact=True))


def upload_file(page: Page, values: Values) -> None:
    log_in(page)
    entry(page, values["folder"]).locator(".title").click()
    page.get_by_text("Currently in").wait_for()
    with page.expect_file_chooser() as chooser:
        page.locator("span.fileinput-button").filter(has=page.locator("#gcode_upload")).click()
    chooser.value.set_files(values["file"])
    entry(page, Path(values["file"]).name).wait_for()


def move_file(page: Page, values: Values) -> None:
    log_in(page)
    type_with_a_typo(page.locator("#files").get_by_placeholder("Search..."), values["file"].removesuffix(".gcode"))
    entry(page, values["file"]).locator(".btn-files-move").click()
    dialog = page.locator("#move_file_or_folder_dialog")
    dialog.get_by_role("combobox").select_option(label="/" + values["folder"])
    dialog.locator(".btn-primary").click()
    dialog.wait_for(state="hidden")
    entry(page, values["file"]).wait_for(state="hidden")


def add_preset(page: Page, values: Values) -> None:
    log_in(page)
    page.locator("#navbar_show_settings").click()
    dialog = page.locator("#settings_dialog")
    dialog.get_by_role("link", name="Printer Profiles").click()
    dialog.get_by_role("link", name="Temperatures").click()
    presets = dialog.locator("#settings_temperature .row-fluid").filter(has=page.get_by_title("Remove profile"))
    count = presets.count()
    dialog.locator("#settings_temperature").get_by_title("Add Profile").click()
    expect(presets).to_have_count(count + 1)
    for field, name in zip(presets.last.locator("input").all(), ("name", "extruder", "bed"), strict=True):
        type_into(field, values[name])
    dialog.get_by_role("button", name="Save", exact=True).click()
    dialog.wait_for(state="hidden")


def uploaded(tables: Tables, values: Values) -> None:
    text = content_of(values["file"]).decode()
    tables["files"].append({"path": f"{values['folder']}/{values['file']}", "text": text})


def moved(tables: Tables, values: Values) -> None:
    the(tables["files"], path=values["file"])["path"] = f"{values['folder']}/{values['file']}"


def preset_added(tables: Tables, values: Values) -> None:
    tables["presets"].append(dict(values))


placing, preset = rows("file", "folder"), rows("name", "extruder", "bed")

APP = App(
    title="OctoPrint 1.11.8",
    batch=5,
    stack="Knockout, Flask and Tornado",
    is_single_page=True,
    language="English",
    path="/",
    tasks={
        "upload-file": Task(
            "upload",
            "Upload the print file {file} to the folder {folder}",
            upload_file,
            shown=placing("lamp_shade.gcode", "Customers"),
            new=(placing("door_stop_v3.gcode", "Spares"), placing("name-plate.gcode", "Customers_done")),
            absent=placing("vase.gcode", "Spare"),
            faked=placing("key_ring.gcode", "Customers"),
            save="POST /api/files/local ",
            change=uploaded,
            files=("file",),
        ),
        "move-file": Task(
            "act",
            "Move the print file {file} to the folder {folder}",
            move_file,
            shown=placing("gear_v2.gcode", "Archive"),
            new=(placing("phone_stand_large.gcode", "Archive_2026"), placing("knob.gcode", "Spares")),
            absent=placing("wall_hook.gcode", "Archive"),
            faked=placing("hinge_left.gcode", "Archive_2026"),
            save='POST /api/files/local/.*"move"',
            change=moved,
        ),
        "add-preset": Task(
            "create",
            "Add the temperature preset {name}, with {extruder} degrees for the extruder and {bed} for the bed",
            add_preset,
            shown=preset("PETG", "235", "80"),
            new=(preset("PLA+ silk", "215", "55"), preset("Nylon 12", "260", "90")),
            faked=preset("TPU", "225", "45"),
            save="POST /api/settings ",
            change=preset_added,
        ),
    },
)

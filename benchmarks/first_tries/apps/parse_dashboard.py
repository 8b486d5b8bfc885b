"""Parse Dashboard: a grid of spans with no roles, cells edited in place, and an API that sends its reads as POST."""

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.get_by_label("Username"), "alice")
    type_into(page.get_by_label("Password"), PASSWORD)
    page.get_by_role("button", name="Log In").click()
    page.get_by_text("City Bikes").first.click()


def open_class(page: Page, name: str, column: str) -> None:
    page.get_by_role("link", name=name).click()
    page.get_by_text(column, exact=True).wait_for()
    page.get_by_text("Public Read + Write").first.wait_for()


def row_of(page: Page, text: str) -> Locator:
    return page.get_by_text(text, exact=True).locator("..")


def set_docks(page: Page, values: Values) -> None:
    log_in(page)
    open_class(page, "Station", "docks")
    row_of(page, values["station"]).locator("> span").last.dblclick()
    expect(page.locator("input:focus")).to_be_visible()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(values["docks"], delay=10)
    page.keyboard.press("Enter")
    page.get_by_text("' updated").wait_for()


def docks_set(tables: Tables, values: Values) -> None:
    the(tables["Station"], name=values["station"])["docks"] = int(values["docks"])


def delete_voucher(page: Page, values: Values) -> None:
    log_in(page)
    open_class(page, "Rider", "card")  # a wrong turn
    open_class(page, "Voucher", "minutes")
    row_of(page, values["code"]).get_by_role("checkbox").click()
    page.get_by_text("Edit", exact=True).first.click()
    page.get_by_text("Delete this row").click()
    page.get_by_role("button", name="Delete").click()
    page.get_by_text("' deleted").wait_for()


def voucher_deleted(tables: Tables, values: Values) -> None:
    tables["Voucher"].remove(the(tables["Voucher"], code=values["code"]))


def read_rider(page: Page, values: Values) -> None:
    log_in(page)
    open_class(page, "Rider", "card")
    page.get_by_text("Filter", exact=True).click()
    form = page.get_by_role("button", name="Apply").locator("xpath=ancestor::div[.//input][1]")
    type_into(form.locator("input").nth(1), "na")
    page.get_by_role("listitem").get_by_text("name", exact=True).click()
    form.get_by_text("exists", exact=True).click()
    page.get_by_text("equals", exact=True).click()
    type_with_a_typo(form.locator("input").nth(2), values["rider"])
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("Public Read + Write")).to_have_count(1)
    page.mouse.move(800, 400)
    page.mouse.wheel(300, 0)  # the phone number is beyond the right edge
    expect(row_of(page, values["rider"]).locator("> span").last).to_be_in_viewport(ratio=0.9)


def rider_of(tables: Tables, values: Values) -> dict[str, str]:
    record = the(tables["Rider"], name=values["rider"])
    return {"card": record["card"], "phone": record["phone"]}


station, voucher, rider = rows("station", "docks"), rows("code"), rows("rider")

APP = App(
    title="Parse Dashboard 9.2.0",
    batch=5,
    stack="React and Parse Server",
    is_single_page=True,
    language="English",
    path="/dashboard/login",
    tasks={
        "set-docks": Task(
            "edit",
            "Set the number of docks at the station {station} to {docks}",
            set_docks,
            shown=station("Mill Road", "24"),
            new=(station("King's Square", "32"), station("Canal Park & Ride", "6")),
            absent=station("Orchard Road", "20"),
            faked=station("Market Gate", "28"),
            save=r'POST /parse/classes/Station/\w+ .*"_method":"PUT"',
            change=docks_set,
        ),
        "delete-voucher": Task(
            "delete",
            "Delete the voucher {code}",
            delete_voucher,
            shown=voucher("STUDENT10"),
            new=(voucher("SPRING"), voucher("WEEKEND-VIP")),
            absent=voucher("WINTER"),
            faked=voucher("SUMMER10"),
            save='POST /parse/batch .*"method":"DELETE"',
            change=voucher_deleted,
        ),
        "read-rider": Task(
            "read",
            "Find the card number and the phone number of the rider {rider}",
            read_rider,
            shown=rider("Dev Hart"),
            new=(rider("Ann O'Neill"), rider("Chloé Müller")),
            absent=rider("Greta Jones"),
            answer=rider_of,
        ),
    },
)

"""Kinto Admin: a React application over REST, with forms made from a JSON schema and a list filtered in the browser."""

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo

RECORD = "/v1/buckets/shop/collections/[^/]+/records/"


def open_collection(page: Page, name: str) -> None:
    page.get_by_label("Kinto Account Auth").click()
    type_into(page.get_by_label("Username"), "alice")
    type_into(page.get_by_label("Password"), PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name=name, exact=True).click()
    page.get_by_role("link", name="Edit record").first.wait_for()


def row_of(page: Page, name: str) -> Locator:
    return page.get_by_role("row").filter(has=page.get_by_role("cell", name=name, exact=True))


def open_record(page: Page, name: str) -> None:
    row_of(page, name).get_by_role("link", name="Edit record").click()
    expect(page.get_by_role("textbox", name="Name*")).to_have_value(name)


def update_product(page: Page, values: Values) -> None:
    open_collection(page, "products")
    type_into(page.get_by_placeholder("Quicksearch"), values["product"])
    open_record(page, values["product"])
    page.get_by_label("Availability").select_option(label=values["availability"])
    type_into(page.get_by_label("Price"), values["price"])
    page.get_by_role("button", name="Update record").click()
    page.get_by_text("Record updated").wait_for()
    row_of(page, values["product"]).get_by_role("cell", name=values["price"], exact=True).wait_for()


def product_updated(tables: Tables, values: Values) -> None:
    product = the(tables["products"], name=values["product"])
    product.update(availability=values["availability"], price=float(values["price"]))


def delete_product(page: Page, values: Values) -> None:
    open_collection(page, "products")
    type_with_a_typo(page.get_by_placeholder("Quicksearch"), values["product"])
    page.once("dialog", lambda dialog: dialog.accept())
    row_of(page, values["product"]).get_by_role("button", name="Delete record").click()
    page.get_by_text("Record deleted").wait_for()
    row_of(page, values["product"]).wait_for(state="hidden")


def product_deleted(tables: Tables, values: Values) -> None:
    tables["products"].remove(the(tables["products"], name=values["product"]))


def read_contact(page: Page, values: Values) -> None:
    open_collection(page, "suppliers")
    type_into(page.get_by_placeholder("Quicksearch"), values["supplier"])
    open_record(page, values["supplier"])


def contact_of(tables: Tables, values: Values) -> dict[str, str]:
    record = the(tables["suppliers"], name=values["supplier"])
    return {"contact": record["contact"], "phone": record["phone"]}


update, product, supplier = rows("product", "availability", "price"), rows("product"), rows("supplier")

APP = App(
    title="Kinto 23.2.1",
    batch=1,
    stack="React and Pyramid",
    is_single_page=True,
    language="English",
    path="/v1/admin/",
    tasks={
        "update-product": Task(
            "edit",
            "Mark the product {product} as {availability}, at the price {price}",
            update_product,
            shown=update("Green tea organic", "Sold out", "6.95"),
            new=(update("Salt & pepper gift box", "Pre-order", "14.5"), update("Café crème", "Discontinued", "2.99")),
            absent=update("Rye bread", "Sold out", "3.15"),
            faked=update("Honey 500 g", "Pre-order", "8.45"),
            save=f"(PUT|PATCH) {RECORD}",
            change=product_updated,
        ),
        "delete-product": Task(
            "delete",
            "Delete the product {product}",
            delete_product,
            shown=product("Black tea refill"),
            new=(product("Baker's flour 250 g"), product("Olive oil gift box")),
            absent=product("Rye bread"),
            faked=product("Oat biscuits organic"),
            save=f"DELETE {RECORD}",
            change=product_deleted,
        ),
        "read-contact": Task(
            "read",
            "Find the contact and the phone number of the supplier {supplier}",
            read_contact,
            shown=supplier("Cedar Dairy"),
            new=(supplier("O'Neill Farm"), supplier("Léger Foods")),
            absent=supplier("Willow Bakery"),
            answer=contact_of,
        ),
    },
)

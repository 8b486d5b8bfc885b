"""django-oscar's dashboard in Spanish: drop-down menus, Select2 lists and a form that spans several tabs."""

from playwright.sync_api import Locator, Page

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.get_by_label("Nombre de usuario"), "alicia@example.test")
    type_into(page.get_by_label("Contraseña"), PASSWORD)
    page.get_by_role("button", name="Login").click()


def open_list(page: Page, menu: str, entry: str) -> None:
    page.get_by_role("button", name=menu).wait_for()
    page.wait_for_load_state()
    page.get_by_role("button", name=menu).click()
    page.locator(".dropdown-menu").get_by_role("link", name=entry, exact=True).click()
    page.get_by_role("heading", name=entry, level=1).wait_for()
    page.wait_for_load_state()


def choose(within: Page | Locator, field: str, option: str) -> None:
    box = within.locator(f"select[name='{field}'] + .select2").get_by_role("combobox")
    box.click()
    box.page.locator(".select2-results").get_by_text(option, exact=True).click()


def add_product(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Catálogo", "Productos")
    choose(page, "product_class", values["type"])
    page.get_by_role("button", name="Nuevo producto").click()
    page.get_by_role("heading", name="Crear nuevo producto").wait_for()
    page.wait_for_load_state()
    type_with_a_typo(page.get_by_role("textbox", name="Título"), values["title"])
    page.get_by_role("link", name="Categorías").click()
    choose(page, "productcategory_set-0-category", values["category"])
    page.get_by_role("link", name="Stock y precios").click()
    choose(page, "stockrecords-0-partner", values["partner"])
    type_into(page.locator("[name=stockrecords-0-partner_sku]"), values["sku"])
    type_into(page.locator("[name=stockrecords-0-num_in_stock]"), values["units"])
    type_into(page.locator("[name=stockrecords-0-price]"), values["price"])
    page.get_by_role("button", name="Guardar", exact=True).click()
    page.locator(".alert-success").get_by_text(values["title"]).wait_for()


def product_added(tables: Tables, values: Values) -> None:
    title = {"title": values["title"]}
    defaults = {"upc": None, "description": "", "structure": "standalone", "is_public": 1, "is_discountable": 1}
    tables["products"].append({**title, **defaults, "type": values["type"]})
    tables["placements"].append({**title, "category": values["category"]})
    stock = {name: values[name] for name in ("partner", "sku", "price")}
    tables["stock"].append({**title, **stock, "units": int(values["units"]), "currency": "EUR", "threshold": None})


def open_order(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Seguimiento", "Pedidos")
    type_into(page.get_by_role("textbox", name="Número del pedido"), values["order"])
    page.get_by_role("button", name="Buscar").click()  # a whole number leads straight to its order
    page.get_by_role("heading", name=f"Pedido #{values['order']}").wait_for()
    page.wait_for_load_state()


def change_status(page: Page, values: Values) -> None:
    open_order(page, values)
    choose(page.locator("form").filter(has_text="Nuevo estado de pedido"), "new_status", values["status"])
    page.get_by_role("button", name="Cambiar estado").click()
    page.locator(".alertinner").get_by_text(values["status"]).wait_for()


def status_changed(tables: Tables, values: Values) -> None:
    the(tables["orders"], number=values["order"])["status"] = values["status"]
    tables["changes"].append({"number": values["order"], "old_status": "Pendiente", "new_status": values["status"]})


def buyer_and_product(tables: Tables, values: Values) -> dict[str, str]:
    return {
        "email": the(tables["orders"], number=values["order"])["email"],
        "product": the(tables["lines"], number=values["order"])["title"],
    }


product = rows("title", "type", "category", "partner", "sku", "units", "price")
status, order = rows("order", "status"), rows("order")

APP = App(
    title="django-oscar 4.2.1",
    batch=1,
    stack="Django, Bootstrap and Select2",
    is_single_page=False,
    language="Spanish",
    path="/dashboard/",
    tasks={
        "add-product": Task(
            "create",
            "Add the product {title} of the type {type} to the category {category}, "
            "with {units} units from {partner} under the reference {sku} at {price}",
            add_product,
            shown=product("Perchero de haya", "Mueble", "Dormitorio", "Talleres Duero", "TD-7710", "24", "64.50"),
            new=(
                product("Jarra d'Ibiza & tapón", "Menaje", "Cocina", "López & Hijos", "LH-208", "150", "12.95"),
                product("Aplique de latón", "Iluminación", "Baño", "Almacenes Ebro", "AE-93", "8", "139.00"),
            ),
            absent=product("Mantel de lino", "Textil", "Salón", "Cerámicas", "CM-551", "40", "27.25"),
            faked=product("Cojín de lana", "Textil", "Salón", "Almacenes Ebro Norte", "AN-62", "35", "18.75"),
            save="POST /dashboard/catalogue/products/create/",
            change=product_added,
        ),
        "change-order-status": Task(
            "act",
            "Change the status of the order {order} to {status}",
            change_status,
            shown=status("100290", "Cancelado"),
            new=(status("100206", "Enviado"), status("100353", "En preparación")),
            absent=status("10022", "Enviado"),
            faked=status("100260", "Enviado en parte"),
            save=r"POST /dashboard/orders/\d+/",
            change=status_changed,
        ),
        "read-order": Task(
            "read",
            "Read the customer's email address and the product of the order {order}",
            open_order,
            shown=order("100275"),
            new=(order("100203"), order("100344")),
            absent=order("10031"),
            answer=buyer_and_product,
        ),
    },
)

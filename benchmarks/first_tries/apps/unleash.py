"""Unleash, where a team manages its feature flags."""

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.get_by_role("textbox", name="Email"), "alice")
    type_into(page.get_by_role("textbox", name="Password"), PASSWORD)
    page.get_by_role("button", name="Sign in").click()


def open_project(page: Page) -> None:
    page.get_by_role("link", name="Projects", exact=True).click()
    page.get_by_role("heading", name="Default", exact=True).click()
    expect(page.get_by_role("switch", name="production").nth(20)).to_be_attached()


def find(page: Page, flag: str) -> Locator:
    type_into(page.get_by_role("textbox", name="Search (Ctrl"), flag)
    expect(page.get_by_role("switch", name="production").nth(3)).to_have_count(0)
    return page.get_by_role("row").filter(has=page.get_by_role("link", name=flag, exact=True))


def add_flag(page: Page, values: Values) -> None:
    log_in(page)
    open_project(page)
    page.get_by_role("button", name="New feature flag").click()
    type_into(page.get_by_role("textbox", name="feature flag name"), values["flag"])
    type_with_a_typo(page.get_by_role("textbox", name="Description"), values["description"])
    page.get_by_role("dialog").get_by_role("button", name="Release").click()
    page.get_by_role("listitem").get_by_text(values["type"], exact=True).click()
    page.get_by_role("button", name="Create feature flag").click()
    expect(page.get_by_text("Flag created successfully")).to_be_visible()


def type_id(label: str) -> str:
    return label.lower().replace(" ", "-")


def flag_added(tables: Tables, values: Values) -> None:
    typed = {"name": values["flag"], "description": values["description"], "type": type_id(values["type"])}
    tables["flags"].append(typed | {"project": "default", "stale": False, "impression_data": False, "archived": False})


def enable_flag(page: Page, values: Values) -> None:
    log_in(page)
    open_project(page)
    find(page, values["flag"]).get_by_role("switch", name="production").click()
    page.get_by_role("button", name="Enable Environment").click()
    expect(page.get_by_text("Enabled in production")).to_be_visible()


def flag_enabled(tables: Tables, values: Values) -> None:
    """Unleash gives its default strategy to a flag that has none."""
    place = {"flag": values["flag"], "environment": "production"}
    tables["enabled"].append(place)
    tables["strategies"].append(
        place | {"strategy_name": "flexibleRollout", "rollout": "100", "constraints": [], "disabled": False}
    )


def edit_flag(page: Page, values: Values) -> None:
    log_in(page)
    open_project(page)
    find(page, values["flag"]).get_by_role("link", name=values["flag"], exact=True).click()
    page.get_by_role("tab", name="Metrics").click()  # a wrong turn
    page.get_by_role("tab", name="Settings").click()
    page.get_by_role("button", name="Edit", exact=True).click()
    description = page.get_by_role("textbox", name="Description")
    expect(description).not_to_be_empty()
    page.get_by_role("combobox", name="Flag type").click()
    page.get_by_role("option", name=values["type"]).click()
    type_into(description, values["description"])
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("heading", name="Flag details")).to_be_visible()


def flag_edited(tables: Tables, values: Values) -> None:
    the(tables["flags"], name=values["flag"]).update(description=values["description"], type=type_id(values["type"]))


flag, described = rows("flag"), rows("flag", "type", "description")

APP = App(
    title="Unleash 8.2.0",
    batch=1,
    stack="React, Material UI, REST",
    is_single_page=True,
    language="English",
    path="/",
    tasks={
        "add-flag": Task(
            kind="create",
            sentence="Create the feature flag {flag} of the type {type}, described as {description}",
            perform=add_flag,
            shown=described("gift-cards", "Experiment", "Offers gift cards at the till"),
            new=(
                described("stop-newsletter", "Kill switch", "Halts the café's news & offers"),
                described("beta.reports_v2", "Permission", "Early access for partners"),
            ),
            absent=described("pause-imports", "Kill", "Stops the nightly imports"),
            faked=described("slow-queue", "Operational", "Throttles background jobs"),
            save=r"POST /api/admin/projects/default/features ",
            change=flag_added,
        ),
        "enable-flag": Task(
            kind="act",
            sentence="Enable the flag {flag} in production",
            perform=enable_flag,
            shown=flag("checkout-wizard-mobile"),
            new=(flag("billing-export"), flag("search-banner-2019")),
            absent=flag("cart-export-20"),
            faked=flag("profile-banner-mobile"),
            save=r"POST \S+/environments/production/on",
            change=flag_enabled,
        ),
        "edit-flag": Task(
            kind="edit",
            sentence="Give the flag {flag} the type {type} and the description {description}",
            perform=edit_flag,
            shown=described("profile-redesign-2019", "Permission", "Only for staff accounts"),
            new=(
                described("billing-wizard", "Kill switch", "Zoë's switch for invoices & refunds"),
                described("cart-redesign-mobile", "Experiment", "Half of all phones see it"),
            ),
            absent=described("search-export-mob", "Permission", "For paying customers"),
            faked=described("checkout-banner", "Operational", "Shown during maintenance"),
            save=r"(PUT|PATCH) /api/admin/projects/default/features/",
            change=flag_edited,
        ),
    },
)

"""AdminJS: a filter drawer, selects that search the server, and a modal that confirms a deletion."""

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def open_menu(page: Page) -> None:
    """In a window of this width, the sidebar is folded away on each page."""
    page.locator("[data-css=topbar] svg").first.click()


def log_in(page: Page) -> None:
    type_into(page.get_by_placeholder("Email"), "alice@example.test")
    type_into(page.get_by_placeholder("Password"), PASSWORD)
    page.get_by_role("button", name="Login").click()
    open_menu(page)
    page.get_by_text("Maintenance").click()


def open_list(page: Page, resource: str) -> None:
    page.locator("[data-css=sidebar]").get_by_text(resource, exact=True).click()
    page.locator(f"[data-css={resource.lower()}-table] tbody tr").first.wait_for()


def find_job(page: Page, title: str) -> Locator:
    open_list(page, "Jobs")
    page.get_by_text("Filter", exact=True).click()
    type_into(page.locator("[name=filter-title]"), title)
    page.get_by_role("button", name="Apply changes").click()
    expect(page.locator("tbody tr").filter(has_not_text=title)).to_have_count(0)
    page.locator("form").get_by_role("button").first.click()  # the drawer covers the end of each row
    return page.get_by_role("cell", name=title, exact=True)


def choose(page: Page, field: str, option: str, search: bool = True) -> None:
    select = page.get_by_test_id(f"property-edit-{field}")
    select.locator(".adminjs_Select").click()
    if search:
        page.keyboard.type(option, delay=10)
        expect(select.locator("[id*=-option-]").filter(has_not_text=option)).to_have_count(0)
    select.locator("[id*=-option-]").get_by_text(option, exact=True).click()


def add_job(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Jobs")
    page.get_by_role("link", name="Create new").click()
    type_with_a_typo(page.get_by_label("Title"), values["title"])
    choose(page, "building_id", values["building"])
    type_into(page.get_by_label("Cost"), values["cost"])
    choose(page, "status", values["status"], search=False)
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Successfully created a new record").wait_for()


def job_added(tables: Tables, values: Values) -> None:
    typed = {**values, "cost": int(values["cost"])}
    tables["jobs"].append({**typed, "urgent": False, "notes": "", "contractor": None})


def reassign_job(page: Page, values: Values) -> None:
    log_in(page)
    find_job(page, values["job"]).click()
    page.get_by_role("heading", name="Show").wait_for()
    page.get_by_role("link", name="Edit").click()
    expect(page.get_by_label("Title")).to_have_value(values["job"])
    choose(page, "contractor_id", values["contractor"])
    type_into(page.get_by_label("Notes"), values["notes"])
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Successfully updated given record").wait_for()


def job_reassigned(tables: Tables, values: Values) -> None:
    the(tables["jobs"], title=values["job"]).update(contractor=values["contractor"], notes=values["notes"])


def delete_job(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Buildings")  # a wrong turn
    open_menu(page)
    row = page.get_by_role("row").filter(has=find_job(page, values["job"]))
    row.get_by_test_id("actions-dropdown").hover()
    row.get_by_test_id("action-delete").click()
    page.get_by_role("button", name="Confirm").click()
    page.get_by_text("Successfully deleted given record").wait_for()


def job_deleted(tables: Tables, values: Values) -> None:
    tables["jobs"].remove(the(tables["jobs"], title=values["job"]))


job, handover, removal = rows("title", "building", "cost", "status"), rows("job", "contractor", "notes"), rows("job")

APP = App(
    title="AdminJS 7.8.17",
    batch=3,
    stack="React, styled-components, react-select",
    is_single_page=True,
    language="English",
    path="/admin/login",
    tasks={
        "add-job": Task(
            kind="create",
            sentence="Add the job {title} at {building}, costing {cost}, with the status {status}",
            perform=add_job,
            shown=job("Replace the intercom", "Mill House", "840", "quoted"),
            new=(
                job("Sand & oil the façade", "St John's Court", "2150", "scheduled"),
                job("Clear the drains", "Victoria Court East", "95", "requested"),
            ),
            absent=job("Paint the railings", "Abbey Lodge", "310", "quoted"),
            faked=job("Test the alarms", "Harbour House", "175", "done"),
            save=r"POST /admin/api/resources/jobs/actions/new",
            change=job_added,
        ),
        "reassign-job": Task(
            kind="edit",
            sentence="Give the job {job} to {contractor}, with the note {notes}",
            perform=reassign_job,
            shown=handover("Gutter repairs", "Patel Building Ltd", "Bring the long ladder"),
            new=(
                handover("Porter's desk repair", "Müller & Sons", "The key is at the café"),
                handover("Window survey", "O'Brien Building", "Mornings only"),
            ),
            absent=handover("Roof cleaning", "Baker & Sons", "Ring first"),
            faked=handover("Lift survey 2021", "Baker Services UK", "Park in the yard"),
            save=r"POST /admin/api/resources/jobs/records/\d+/edit",
            change=job_reassigned,
        ),
        "delete-job": Task(
            kind="delete",
            sentence="Delete the job {job}",
            perform=delete_job,
            shown=removal("Fence repair 2019"),
            new=(removal("Café floor survey"), removal("Stairs repair")),
            absent=removal("Door cleaning"),
            faked=removal("Roof survey 2021"),
            save=r"\w+ /admin/api/resources/jobs/records/\d+/delete",
            change=job_deleted,
        ),
    },
)

"""SQLAdmin, drawn on the server, with icon links, a Select2 look-up, a date picker and a dialog before a deletion."""

from playwright.sync_api import Locator, Page, expect

from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def log_in(page: Page) -> None:
    type_into(page.get_by_placeholder("Enter username"), "alice")
    type_into(page.get_by_placeholder("Password"), PASSWORD)
    page.get_by_role("button", name="Login").click()


def open_list(page: Page, name: str) -> None:
    page.get_by_role("link", name=name).click()
    page.get_by_role("heading", name=name).wait_for()
    page.wait_for_load_state()


def row_of(page: Page, name: str) -> Locator:
    return page.get_by_role("row").filter(has=page.get_by_role("cell", name=name, exact=True))


def search(page: Page, name: str) -> Locator:
    type_into(page.get_by_placeholder("Search"), name)
    page.get_by_role("button", name="Search").click()
    page.wait_for_url("**search=*")
    return row_of(page, name)


def reassign_job(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Jobs")
    search(page, values["job"]).locator(".fa-pen-to-square").click()
    page.locator(".select2-selection").click()
    type_with_a_typo(page.get_by_role("searchbox"), values["technician"])
    page.locator(".select2-results").get_by_role("option", name=values["technician"], exact=True).click()
    page.get_by_label("Status").select_option(label=values["status"])
    type_into(page.get_by_label("Due"), values["due"])
    page.get_by_role("heading", name="Edit Job").click()  # closes the calendar, which covers the buttons
    page.get_by_role("button", name="Save", exact=True).click()
    expect(row_of(page, values["job"])).to_contain_text(values["technician"])


def delete_job(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Jobs")
    search(page, values["job"]).locator(".fa-trash").click()
    page.get_by_text("This will permanently delete").wait_for()
    with page.expect_event("load"):
        page.get_by_role("button", name="Delete").click()
    expect(row_of(page, values["job"])).to_have_count(0)


def read_customer(page: Page, values: Values) -> None:
    log_in(page)
    open_list(page, "Technicians")
    open_list(page, "Customers")
    search(page, values["customer"]).locator(".fa-eye").click()
    page.get_by_role("cell", name="phone").wait_for()


def reassigned(tables: Tables, values: Values) -> None:
    the(tables["jobs"], name=values["job"]).update({key: values[key] for key in ("technician", "status", "due")})


def deleted(tables: Tables, values: Values) -> None:
    tables["jobs"].remove(the(tables["jobs"], name=values["job"]))


def contact(tables: Tables, values: Values) -> dict[str, str]:
    record = the(tables["customers"], name=values["customer"])
    return {"phone": record["phone"], "account": record["account"]}


assignment, job, customer = rows("job", "technician", "status", "due"), rows("job"), rows("customer")

APP = App(
    title="SQLAdmin 0.32.0",
    batch=1,
    stack="Starlette, Jinja, Tabler and jQuery",
    is_single_page=False,
    language="English",
    path="/admin/",
    tasks={
        "reassign-job": Task(
            "edit",
            "Give the job {job} to {technician}, with the status {status} and the due date {due}",
            reassign_job,
            shown=assignment("Window repair", "Priya Nair", "scheduled", "2027-05-14"),
            new=(
                assignment("Gate & fence repair", "José Marín", "finished", "2027-06-02"),
                assignment("Roof survey", "Ann Lee", "cancelled", "2027-11-23"),
            ),
            absent=assignment("Lift cleaning", "Omar Haddad", "scheduled", "2027-07-09"),
            faked=assignment("Kitchen painting", "Omar Haddadi", "quoted", "2027-08-17"),
            save="POST /admin/job/edit/",
            change=reassigned,
        ),
        "delete-job": Task(
            "delete",
            "Delete the job {job}",
            delete_job,
            shown=job("Boiler survey"),
            new=(job("Café door repair"), job("Garage painting")),
            absent=job("Kitchen cleaning"),
            faked=job("Lift repairs"),
            save="DELETE /admin/job/delete",
            change=deleted,
        ),
        "read-customer": Task(
            "read",
            "Read the phone and the account number of the customer {customer}",
            read_customer,
            shown=customer("Birch Works"),
            new=(customer("O'Neill Foods"), customer("Müller Works")),
            absent=customer("Cedar Work"),
            answer=contact,
        ),
    },
)

"""bull-board in French: a React page that polls, with cards for jobs and buttons that show only an icon."""

import re

from playwright.sync_api import Locator, Page, expect

from ..task import App, Tables, Task, Values, rows, the, type_into, type_with_a_typo


def open_queue(page: Page, name: str) -> None:
    page.get_by_role("complementary").get_by_role("link", name=name, exact=True).click()
    page.get_by_role("heading", name=name, exact=True).wait_for()
    page.get_by_role("main").get_by_role("link", name="Dernières").wait_for()


def find_job(page: Page, status: str, name: str) -> Locator:
    """There is no search for jobs. A list shows ten of them, and the seeded ones fill two pages."""
    page.get_by_role("main").get_by_role("link", name=status).click()
    cards = page.locator("main section > [class*=card-]")
    expect(cards.first.get_by_role("link")).to_have_attribute("href", re.compile(r"\?status="))
    card = cards.filter(has=page.get_by_text(name, exact=True))
    if not card.count():
        page.get_by_role("link", name="Page 2").click()
    return card


def retry_invoice(page: Page, values: Values) -> None:
    open_queue(page, "factures-avoirs")  # a wrong turn
    open_queue(page, "factures")
    card = find_job(page, "Échouées", values["job"])
    card.locator("button:has(.lucide-refresh-cw)").click()
    page.get_by_role("button", name="Confirmer").click()
    card.wait_for(state="hidden")


def invoice_retried(tables: Tables, values: Values) -> None:
    the(tables["jobs"], queue="factures", name=values["job"])["state"] = "waiting"


def limit_queue(page: Page, values: Values) -> None:
    type_with_a_typo(page.get_by_role("searchbox", name="Filtrer les files"), values["queue"])
    open_queue(page, values["queue"])
    page.locator("main [aria-haspopup=menu]").click()
    page.get_by_role("menuitem", name="Définir la concurrence").click()
    type_into(page.get_by_role("spinbutton", name="Concurrence"), values["limit"])
    page.get_by_role("button", name="Enregistrer").click()
    page.get_by_role("dialog").wait_for(state="hidden")


def queue_limited(tables: Tables, values: Values) -> None:
    the(tables["queues"], name=values["queue"])["concurrency"] = int(values["limit"])


def read_parcel(page: Page, values: Values) -> None:
    open_queue(page, "commandes")
    find_job(page, "Terminées", values["job"]).get_by_role("link").click()
    expect(page.get_by_text("colis:")).to_have_count(1)


def parcel_of(tables: Tables, values: Values) -> dict[str, str]:
    job = the(tables["jobs"], queue="commandes", name=values["job"])
    return {"reference": job["data"]["reference"], "parcel": job["result"]["colis"]}


job, limit = rows("job"), rows("queue", "limit")

APP = App(
    title="bull-board 9.10.1",
    batch=4,
    stack="React, Base UI and Express",
    is_single_page=True,
    language="French",
    path="/",
    has_login=False,
    tasks={
        "retry-invoice": Task(
            "act",
            "Retry the failed job {job} in the queue factures",
            retry_invoice,
            shown=job("Facture Moreau"),
            new=(job("Facture L'Atelier"), job("Facture Garnier")),
            absent=job("Facture Roussel"),
            faked=job("Facture Martin"),
            save=r"PUT /api/queues/factures/\d+/retry",
            change=invoice_retried,
        ),
        "limit-queue": Task(
            "edit",
            "Let the queue {queue} run at most {limit} jobs at once",
            limit_queue,
            shown=limit("courriels", "12"),
            new=(limit("étiquettes", "3"), limit("stocks-dépôt", "25")),
            absent=limit("relances", "6"),
            faked=limit("exports", "8"),
            save=r"PUT /api/queues/[^/]+/concurrency",
            change=queue_limited,
        ),
        "read-parcel": Task(
            "read",
            "Find the order reference and the parcel number of the completed job {job}",
            read_parcel,
            shown=job("Commande Martin"),
            new=(job("Commande L'Atelier Bleu"), job("Commande Lefèvre")),
            absent=job("Commande Roussel"),
            answer=parcel_of,
        ),
    },
)

"""A repair firm's customers, technicians and jobs behind SQLAdmin's stock views. Importing it seeds the database."""

import os
import secrets
from datetime import date, timedelta
from itertools import product

from sqladmin import Admin, ModelView
from sqladmin.authentication import AuthenticationBackend
from sqlalchemy import Enum, ForeignKey, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship
from starlette.applications import Starlette
from starlette.requests import Request

STATUSES = ("quoted", "scheduled", "finished", "cancelled")


class Named(DeclarativeBase):
    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-1)
    name: Mapped[str] = mapped_column(sort_order=-1)

    def __str__(self) -> str:
        return self.name


class Customer(Named):
    __tablename__ = "customers"
    city: Mapped[str]
    phone: Mapped[str]
    account: Mapped[str]


class Technician(Named):
    __tablename__ = "technicians"


class Job(Named):
    __tablename__ = "jobs"
    customer_id: Mapped[int] = mapped_column(ForeignKey("customers.id"))
    technician_id: Mapped[int] = mapped_column(ForeignKey("technicians.id"))
    customer: Mapped[Customer] = relationship()
    technician: Mapped[Technician] = relationship()
    status: Mapped[str] = mapped_column(Enum(*STATUSES))
    due: Mapped[date]
    price: Mapped[int]


class Customers(ModelView, model=Customer):
    column_list = ("id", "name", "city")
    column_searchable_list = ("name",)


class Technicians(ModelView, model=Technician):
    column_list = ("id", "name")


class Jobs(ModelView, model=Job):
    column_list = ("id", "name", "customer", "technician", "status", "due")
    column_searchable_list = ("name",)
    column_sortable_list = ("name", "due")
    form_ajax_refs = {"technician": {"fields": ("name",), "order_by": "name"}}  # noqa: RUF012


class Login(AuthenticationBackend):
    async def login(self, request: Request) -> bool:
        form = await request.form()
        is_known = (form["username"], form["password"]) == ("alice", os.environ["PASSWORD"])
        if is_known:
            request.session["user"] = "alice"
        return is_known

    async def logout(self, request: Request) -> bool:
        request.session.clear()
        return True

    async def authenticate(self, request: Request) -> bool:
        return "user" in request.session


def seed(session: Session) -> None:
    firms = product(("Amber", "Birch", "Cedar", "Dune", "Müller", "O'Neill"), ("Foods Export", "Foods", "Works"))
    cities = ("Leeds", "York", "Bath", "Derby", "Hull")
    customers = [
        Customer(
            name=" ".join(words), city=cities[n % 5], phone=f"01632 960{101 + 37 * n}", account=f"AC-{7013 + 59 * n}"
        )
        for n, words in enumerate(firms)
    ]
    people = ("Ann Lee-Park", "Ann Lee", "Ann Leeson", "José Marín", "Omar Haddad", "Omar Haddadi", "Priya Nair")
    technicians = [Technician(name=name) for name in people]
    session.add_all([*customers, *technicians])
    places = ("Roof", "Boiler", "Window", "Café door", "Lift", "Kitchen", "Gate & fence", "Garage")
    kinds = ("repair 2019", "repair", "repairs", "survey", "survey follow-up", "cleaning contract", "painting")
    for n, words in enumerate(product(places, kinds)):
        job = Job(name=" ".join(words), status=STATUSES[n % 3], due=date(2027, 2, 1) + timedelta(n), price=205 + 15 * n)
        job.customer, job.technician = customers[n % 18], technicians[n % 5]
        session.add(job)


engine = create_engine("sqlite:///workshop.db", connect_args={"check_same_thread": False})
Named.metadata.create_all(engine)
with Session(engine) as session, session.begin():
    seed(session)

app = Starlette()
admin = Admin(app, engine, title="Workshop", authentication_backend=Login(secrets.token_hex()))
for view in (Customers, Technicians, Jobs):
    admin.add_view(view)

"""An evening school's courses, teachers and rooms behind Starlette-Admin. Importing it seeds the database."""

import os
import secrets
from itertools import product

from sqlalchemy import ForeignKey, create_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column, relationship
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.sessions import SessionMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette_admin import EnumField, HasOne, I18nConfig, IntegerField, StringField, action
from starlette_admin.auth import AdminUser, AuthProvider
from starlette_admin.contrib.sqla import Admin, ModelView
from starlette_admin.exceptions import LoginFailed

LEVELS = ("Anfänger", "Mittelstufe", "Fortgeschrittene")


class Named(DeclarativeBase):
    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]

    def __admin_repr__(self, request: Request) -> str:
        return self.name


class Teacher(Named):
    __tablename__ = "teachers"
    email: Mapped[str]
    phone: Mapped[str]


class Room(Named):
    __tablename__ = "rooms"


class Course(Named):
    __tablename__ = "courses"
    teacher_id: Mapped[int | None] = mapped_column(ForeignKey("teachers.id"))
    room_id: Mapped[int | None] = mapped_column(ForeignKey("rooms.id"))
    teacher: Mapped[Teacher] = relationship()
    room: Mapped[Room] = relationship()
    level: Mapped[str]
    seats: Mapped[int]
    status: Mapped[str] = mapped_column(default="geplant")
    reason: Mapped[str] = mapped_column(default="")


class Teachers(ModelView):
    fields = ("id", "name", StringField("email", "E-Mail"), StringField("phone", "Telefon"))
    exclude_fields_from_list = ("email", "phone")


class Courses(ModelView):
    fields = (
        "id",
        StringField("name", "Titel", required=True),
        HasOne("teacher", "Lehrkraft", identity="teacher"),
        HasOne("room", "Raum", identity="room"),
        EnumField("level", "Niveau", choices=LEVELS, required=True),
        IntegerField("seats", "Plätze", required=True),
        StringField("status", "Status"),
        StringField("reason", "Grund"),
    )
    exclude_fields_from_create = ("status", "reason")
    fields_default_sort = (("id", True),)

    @action(
        name="call_off",
        text="Kurse absagen",
        confirmation="Sollen die ausgewählten Kurse abgesagt werden?",
        submit_btn_text="Ja, absagen",
        form='<form><input class="form-control mt-3" name="reason" placeholder="Grund der Absage"></form>',
    )
    async def call_off(self, request: Request, pks: list[str]) -> str:
        reason = (await request.form())["reason"]
        for course in await self.find_by_pks(request, pks):
            course.status, course.reason = "abgesagt", reason
        request.state.session.commit()
        return f"Abgesagte Kurse: {len(pks)}"


class Login(AuthProvider):
    async def login(
        self, username: str, password: str, remember_me: bool, request: Request, response: Response
    ) -> Response:
        if (username, password) != ("alice", os.environ["PASSWORD"]):
            raise LoginFailed("Benutzername oder Passwort ist falsch")
        request.session["user"] = username
        return response

    async def is_authenticated(self, request: Request) -> bool:
        return "user" in request.session

    def get_admin_user(self, request: Request) -> AdminUser:
        return AdminUser(username=request.session["user"])

    async def logout(self, request: Request, response: Response) -> Response:
        request.session.clear()
        return response


def seed(session: Session) -> None:
    names = product(("Anna", "Johanna", "Jörg", "Renée", "Uwe"), ("Berg", "Berger", "Müller", "Müller-Roth", "Weiß"))
    teachers = [
        Teacher(name=" ".join(name), email=f"lehrkraft{n * 7 + 11}@example.org", phone=f"030 23125 {n * 31 + 104}")
        for n, name in enumerate(names)
    ]
    rooms = [Room(name=name) for name in ("Aula", "Küche", "Raum 1", "Raum 12", "Werkstatt", "Werkstatt Süd")]
    subjects = ("Töpfern", "Yoga", "Spanisch", "Gitarre", "Nähen & Flicken", "Fotografie", "Schach", "Kochen")
    kinds = ("am Abend", "am Abend 2019", "am Abend II", "für Kinder", "für Kindergruppen", "kompakt", "im Sommerhaus")
    session.add_all([*teachers, *rooms])
    for n, words in enumerate(product(subjects, kinds)):
        course = Course(name=" ".join(words), level=LEVELS[n % 3], seats=8 + n % 9)
        course.teacher, course.room = teachers[n * 3 % len(teachers)], rooms[n % len(rooms)]
        session.add(course)


engine = create_engine("sqlite:///school.db", connect_args={"check_same_thread": False})
Named.metadata.create_all(engine)
with Session(engine) as session, session.begin():
    seed(session)

admin = Admin(
    engine,
    title="Abendschule",
    auth_provider=Login(),
    i18n_config=I18nConfig(default_locale="de", language_header_name=None),
    middlewares=[Middleware(SessionMiddleware, secret_key=secrets.token_hex())],
)
admin.add_view(Courses(Course, name="Kurs", label="Kurse"))
admin.add_view(Teachers(Teacher, name="Lehrkraft", label="Lehrkräfte"))
admin.add_view(ModelView(Room, name="Raum", label="Räume"))
app = Starlette()
admin.mount_to(app)

"""A music school's pupils, courses and enrolments."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import StrEnum

from fastadmin import TortoiseModelAdmin, action, fastapi_app, register
from fastapi import FastAPI
from tortoise import Model, Tortoise, fields

Level = StrEnum("Level", {name: name for name in ("Beginner", "Intermediate", "Advanced")})


class Named(Model):
    name = fields.CharField(100)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class Clerk(Named):
    pass


class Pupil(Named):
    email = fields.CharField(100)
    phone = fields.CharField(30, null=True)
    guardian = fields.CharField(100, null=True)


class Course(Named):
    room = fields.CharField(30)
    fee = fields.IntField()
    is_open = fields.BooleanField(default=True)


class Enrolment(Model):
    pupil = fields.ForeignKeyField("school.Pupil")
    course = fields.ForeignKeyField("school.Course")
    level = fields.CharEnumField(Level)

    def __str__(self) -> str:
        return f"Enrolment {self.pk}"


@register(Clerk)
class ClerkAdmin(TortoiseModelAdmin):
    list_display = ("name",)

    async def authenticate(self, username: str, password: str) -> int | None:
        clerk = await Clerk.get_or_none(name=username)
        return clerk.pk if clerk and password == os.environ["PASSWORD"] else None


@register(Pupil)
class PupilAdmin(TortoiseModelAdmin):
    list_display, list_display_links = ("name", "email"), ("name",)
    search_fields = ordering = ("name",)


@register(Course)
class CourseAdmin(TortoiseModelAdmin):
    list_display, list_display_links = ("name", "room", "fee", "is_open"), ("name",)
    search_fields = ordering = ("name",)
    actions = ("open_bookings", "close_bookings")

    @action(description="Open bookings")
    async def open_bookings(self, ids: list[int]) -> None:
        await Course.filter(id__in=ids).update(is_open=True)

    @action(description="Close bookings")
    async def close_bookings(self, ids: list[int]) -> None:
        await Course.filter(id__in=ids).update(is_open=False)


@register(Enrolment)
class EnrolmentAdmin(TortoiseModelAdmin):
    list_display, list_display_links = ("id", "pupil", "course", "level"), ("id",)
    search_fields, ordering = ("pupil__name", "course__name"), ("-id",)


async def seed() -> None:
    await Clerk.create(name="alice")
    given = ["Ann", "Anna", "Joann", "Noël", "Omar", "Priya", "Tom"]
    family = ["Reed", "Reeder", "O'Hara", "Silva", "Silva-Cruz", "Müller", "Okafor", "Park"]
    names = [f"{first} {last}" for last in family for first in given] + ["Ivy Lindqvist"]
    parents = ["Helen", "Marcus", "Sunita", "Zoë", "Daniel"]
    pupils = [
        await Pupil.create(
            name=name,
            email=f"family{210 + 3 * n}@example.test",
            phone=f"01632 960{120 + 11 * n}",
            guardian=f"{parents[n % 5]} {name.split()[1]}",
        )
        for n, name in enumerate(names)
    ]
    subjects = ["Piano", "Jazz piano", "Violin", "Cello", "Drums & percussion", "Children's choir", "Solfège"]
    titles = [subject + group for subject in subjects for group in (" I", " II", " III", " I weekend")]
    courses = [
        await Course.create(name=title, room=f"Studio {n % 6 + 1}", fee=120 + 5 * n)
        for n, title in enumerate([*titles, "Harp II"])
    ]
    for n, pupil in enumerate(pupils):
        await Enrolment.create(pupil=pupil, course=courses[5 * n % len(courses)], level=list(Level)[n % 3])


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[None]:
    await Tortoise.init(db_url="sqlite://school.db", modules={"school": [__name__]})
    await Tortoise.generate_schemas()
    await seed()
    yield
    await Tortoise.close_connections()


app = FastAPI(lifespan=lifespan)
app.mount("/admin", fastapi_app)

"""Caretakers, their lists and their open tasks."""

import datetime
import os

import django
from django.apps import apps
from django.utils.text import slugify

django.setup()
User, Group, TaskList, Task = map(apps.get_model, ("auth.User", "auth.Group", "todo.TaskList", "todo.Task"))

group = Group.objects.create(name="Caretakers")
people = {
    "alice": "Alice Hart",
    "omar": "Omar Haddad",
    "omarh": "Omar Haddadi",
    "jose": "José Marín",
    "ann": "Ann Lee",
    "anna": "Anna Lee",
}
users = []
for username, name in people.items():
    first, last = name.split()
    password = os.environ["PASSWORD"] if username == "alice" else None
    users.append(User.objects.create_user(username, "", password, first_name=first, last_name=last, is_staff=True))
group.user_set.set(users)

names = ["Repairs", "Repairs 2026", "Inspections", "Cleaning", "Café kitchen"]
lists = {name: TaskList.objects.create(name=name, slug=slugify(name), group=group) for name in names}
things = ["boiler", "lift", "roof", "café door", "fire alarm", "porter's lodge"]
titles = [
    (list_name, f"{verb} the {thing}{ending}")
    for verb, list_name in (("Repair", "Repairs"), ("Inspect", "Inspections"), ("Clean", "Cleaning"))
    for thing in things
    for ending in ("", " again", " in block B")
]
titles += [("Repairs", "Repair the gate lock"), ("Inspections", "Inspect the gate lock")]
for n, (list_name, title) in enumerate(titles):
    due = datetime.date(2031, 3, 1) + datetime.timedelta(days=3 * n)
    task = Task.objects.create(
        title=title, task_list=lists[list_name], created_by=users[0], due_date=due, note="", priority=n
    )
    task.assigned_to.add(users[n % len(users)])

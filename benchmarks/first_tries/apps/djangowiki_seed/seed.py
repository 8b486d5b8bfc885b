"""Sixty articles, each with a table of facts."""

import os
from itertools import product

from django.contrib.auth.models import User
from django.utils.text import slugify
from wiki.models import URLPath

THINGS = ("Boiler", "Café", "Door", "Fence", "Garden", "Heat & power", "Lift", "Porter's lodge", "Roof", "Window")
WORKS = ("repair", "repair 2019", "repairs", "survey", "survey 2021", "cleaning rota")
PEOPLE = ("Amir Khan", "Zoë Price", "Tom O'Neill", "Mei Chen", "Ruth Adler", "José Lima", "Ida Berg")

alice = User.objects.create_superuser("alice", "alice@example.test", os.environ["PASSWORD"])
root = URLPath.create_root(title="Handbook", content="How we look after our buildings.")
for n, (thing, work) in enumerate(product(THINGS, WORKS)):
    title = f"{thing} {work}"
    facts = f"Fact | Value\n--- | ---\nFlat | {n + 1}\nContact | {PEOPLE[n % 7]}\nBudget | £{140 + 13 * n}"
    content = f"Agreed at the members' meeting.\n\n{facts}\n"
    URLPath.create_urlpath(root, slugify(title), title=title, content=content, user=alice, user_message="First draft")

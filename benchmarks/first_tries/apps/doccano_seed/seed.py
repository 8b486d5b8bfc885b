"""Fills doccano's database with projects, their labels and their texts. Runs in `manage.py shell`."""

from itertools import product

from django.contrib.auth.models import User
from examples.models import Example
from label_types.models import CategoryType
from projects.models import TextClassificationProject

alice = User.objects.get(username="alice")
topics = ("Hotel", "Café", "Airline", "Bank", "Phone & TV", "Insurance", "Garden", "Parcel")
kinds = ("reviews 2019", "reviews", "reviews pilot", "complaints", "complaints archive", "survey answers", "tickets")
for words in product(topics, kinds):
    name = " ".join(words)
    project = TextClassificationProject.objects.create(
        name=name, description="Sort by subject", project_type="DocumentClassification", created_by=alice
    )
    project.add_admin()
    for label in ("Billing dispute", "Billing", "Delivery", "Staff & service", "Quality issue"):
        CategoryType.objects.create(project=project, text=label, background_color="#209cee")
    for text in ("I was charged twice.", "It came three days late.", "Nobody answered the phone."):
        Example.objects.create(project=project, text=text)

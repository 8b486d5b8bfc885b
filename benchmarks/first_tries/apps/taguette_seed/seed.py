"""Fills Taguette's database with one user's projects, their documents and their tags."""

import asyncio
import os
from itertools import product

from taguette import database

db = database.connect("sqlite:///taguette.sqlite3")()
for login in ("admin", "alice"):
    user = database.User(login=login, language="fr")
    asyncio.run(user.set_password(os.environ["PASSWORD"]))
    db.add(user)
subjects = ("Logement", "Santé", "École", "Transports", "Emploi", "Eau & énergie", "Culture", "Vie d'atelier")
studies = ("entretiens 2019", "entretiens", "entretiens pilotes", "enquête", "enquêtes", "notes de terrain", "presse")
for words in product(subjects, studies):
    project = database.Project(name=" ".join(words), description="Étude qualitative")
    db.add(database.ProjectMember(project=project, user_login="alice", privileges=database.Privileges.ADMIN))
    for path in ("budget", "budget.loyer", "budgets", "confiance", "famille élargie", "famille", "temps d'attente"):
        db.add(database.Tag(project=project, path=path, description="À définir"))
    for name in ("Entretien 1", "Entretien 12"):
        text = {"contents": "<p>Nous avons déménagé au printemps.</p>", "filename": "entretien.html"}
        direction = database.TextDirection.LEFT_TO_RIGHT
        db.add(database.Document(project=project, name=name, description="", text_direction=direction, **text))
db.commit()

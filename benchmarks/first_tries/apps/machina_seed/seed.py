import os

from django.contrib.auth.models import User
from machina.apps.forum.models import Forum
from machina.apps.forum_conversation.models import Post, Topic

SUBJECTS = {
    "Potager": ["Semis de tomates", "Mildiou sur les pommes de terre", "Récolte de l'ail"],
    "Potager en bacs": ["Choix du terreau", "Radis & salades", "Arrosage du balcon"],
    "Verger": ["Taille des pommiers", "Greffe du cerisier", "Cloque du pêcher"],
    "Outils & matériel": ["Prêt de la grelinette", "Panne du broyeur", "Achat d'une serre"],
    "Vie de l'association": ["Assemblée générale", "Clés du cabanon", "Bourse aux graines"],
    "Archives": [],
    "Archives 2024": [],
}
ENDINGS = ["", " (suite)", " en 2025", " : vos conseils"]

User.objects.create_superuser("alice", "alice@example.test", os.environ["PASSWORD"])
members = [User.objects.create_user(name) for name in ("bastien", "chloe", "chloe.m", "driss", "elise", "firmin")]
category = Forum.objects.create(name="Le jardin", type=Forum.FORUM_CAT)


def open_topic(forum: Forum, subject: str) -> None:
    number = Topic.objects.count()
    author, other = members[number % 6], members[(number + 2) % 6]
    topic = Topic.objects.create(
        forum=forum, poster=author, subject=subject, type=Topic.TOPIC_POST, status=Topic.TOPIC_UNLOCKED
    )
    Post.objects.create(topic=topic, poster=author, subject=subject, content=f"Des avis pour la parcelle {number} ?")
    if number % 3 == 0:
        Post.objects.create(topic=topic, poster=other, subject=f"Re: {subject}", content="On en parle samedi.")


for name, subjects in SUBJECTS.items():
    category.refresh_from_db()
    forum = Forum.objects.create(name=name, type=Forum.FORUM_POST, parent=category)
    for subject in subjects:
        for ending in ENDINGS:
            open_topic(forum, subject + ending)
open_topic(Forum.objects.get(name="Verger"), "Plantation du figuier en pot")

"""django-machina in French: a forum with a Markdown editor, tabs inside its forms and a moderator's menu."""

from playwright.sync_api import Page

from ..files import content_of
from ..task import PASSWORD, App, Tables, Task, Values, rows, the, type_into, type_with_a_typo

TOPIC_TYPES = {"Sujet par défaut": 0, "Épinglé": 1, "Annonce": 2}
UNLOCKED, LOCKED = 0, 1


def log_in(page: Page) -> None:
    type_into(page.get_by_label("Nom d’utilisateur"), "alice")
    type_into(page.get_by_label("Mot de passe"), PASSWORD)
    page.get_by_role("button", name="Se connecter").click()
    page.get_by_role("link", name="Le jardin").wait_for()


def follow(page: Page, name: str) -> None:
    page.get_by_role("link", name=name, exact=True).first.click()
    page.get_by_role("heading", name=name, exact=True, level=1).wait_for()
    page.wait_for_load_state()


def submit(page: Page) -> None:
    page.get_by_role("button", name="Soumettre").click()
    page.get_by_text("Ce message a été publié avec succès").wait_for()


def open_topic(page: Page, values: Values) -> None:
    log_in(page)
    follow(page, values["forum"])
    page.get_by_role("link", name="Nouveau sujet").first.click()
    page.locator(".CodeMirror").wait_for()
    type_with_a_typo(page.get_by_placeholder("Entrez votre sujet"), values["subject"])
    type_into(page.locator(".CodeMirror"), values["message"])
    page.get_by_label("Publier le sujet en tant que").select_option(label=values["type"])
    submit(page)


def topic_opened(tables: Tables, values: Values) -> None:
    subject, kind = values["subject"], TOPIC_TYPES[values["type"]]
    tables["topics"].append(
        {"subject": subject, "forum": values["forum"], "type": kind, "status": UNLOCKED, "approved": 1}
    )
    tables["posts"].append({"topic": subject, "subject": subject, "content": values["message"], "author": "alice"})


def reply_with_file(page: Page, values: Values) -> None:
    log_in(page)
    type_into(page.get_by_role("searchbox"), values["topic"])
    page.keyboard.press("Enter")
    follow(page, values["topic"])
    page.get_by_role("link", name="Poster une réponse").first.click()
    type_into(page.locator(".CodeMirror"), values["message"])
    page.get_by_role("link", name="Pièces jointes").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_label("Fichier").click()
    chooser.value.set_files(values["file"])
    type_into(page.get_by_label("Commentaire"), values["caption"])
    submit(page)


def replied(tables: Tables, values: Values) -> None:
    topic = values["topic"]
    tables["posts"].append({"topic": topic, "subject": f"Re: {topic}", "content": values["message"], "author": "alice"})
    file = content_of(values["file"]).hex()
    tables["attachments"].append({"topic": topic, "file": file, "comment": values["caption"]})


def move_topic(page: Page, values: Values) -> None:
    log_in(page)
    follow(page, "Potager en bacs")  # a wrong turn
    page.locator(".breadcrumb").get_by_role("link").first.click()
    follow(page, values["forum"])
    follow(page, values["topic"])
    page.locator(".moderation-dropdown").first.get_by_role("button").click()
    page.get_by_role("link", name="Déplacer le sujet").click()
    page.get_by_label("Sélectionner le forum de destination").select_option(label=f"-- {values['destination']}")
    page.get_by_label("Verrouiller le sujet").click()
    page.locator(".topic-move").get_by_role("button").click()
    page.get_by_text("Ce sujet a été déplacé avec succès").wait_for()


def topic_moved(tables: Tables, values: Values) -> None:
    the(tables["topics"], subject=values["topic"]).update(forum=values["destination"], status=LOCKED)


topic, reply = rows("forum", "subject", "message", "type"), rows("topic", "message", "file", "caption")
move = rows("topic", "forum", "destination")

APP = App(
    title="django-machina 1.3.1",
    batch=4,
    stack="Django, Bootstrap and EasyMDE",
    is_single_page=False,
    language="French",
    path="/",
    tasks={
        "open-topic": Task(
            "create",
            "In the forum {forum}, open the topic {subject} as {type}, with the message {message}",
            open_topic,
            shown=topic("Verger", "Cueillette des poires", "Rendez-vous dimanche à 10 h.", "Annonce"),
            new=(
                topic("Potager", "Paillage & désherbage", "La paille est derrière l'abri.", "Épinglé"),
                topic("Outils & matériel", "Où est l'échelle ?", "Elle manque depuis mardi.", "Sujet par défaut"),
            ),
            absent=topic("Outils", "Brouette à réparer", "La roue est crevée.", "Annonce"),
            faked=topic("Potager en bacs", "Livraison des planches", "Elles arrivent jeudi.", "Annonce"),
            save="POST /forum/[^/]+/topic/create/",
            change=topic_opened,
        ),
        "reply-with-file": Task(
            "upload",
            "Reply to the topic {topic} with {message}, and attach {file} with the comment {caption}",
            reply_with_file,
            shown=reply("Panne du broyeur", "Voici le devis du réparateur.", "devis.txt", "Devis de mars"),
            new=(
                reply("Récolte de l'ail en 2025", "J'ai pesé chaque rang.", "pesées.txt", "Poids par rang"),
                reply("Semis de tomates", "Mon calendrier est à jour.", "calendrier 2027.txt", "Dates & variétés"),
            ),
            absent=reply("Plantation du figuier", "Voici le plan.", "plan.txt", "Plan du verger"),
            faked=reply("Choix du terreau (suite)", "Les prix ont changé.", "tarifs.txt", "Nouveaux tarifs"),
            save="POST /forum/[^/]+/topic/[^/]+/post/create/",
            change=replied,
            files=("file",),
        ),
        "move-topic": Task(
            "act",
            "Move the topic {topic} from the forum {forum} to {destination}, and lock it",
            move_topic,
            shown=move("Bourse aux graines en 2025", "Vie de l'association", "Archives"),
            new=(
                move("Cloque du pêcher", "Verger", "Archives 2024"),
                move("Achat d'une serre (suite)", "Outils & matériel", "Potager"),
            ),
            absent=move("Plantation du figuier", "Verger", "Archives"),
            faked=move("Greffe du cerisier", "Verger", "Archives"),
            save="POST /moderation/topic/[^/]+/move/",
            change=topic_moved,
        ),
    },
)

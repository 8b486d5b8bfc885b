"""The pages of a rowing club."""

from kotti.resources import Document, get_root
from kotti.util import title_to_name

EVENTS = ["Zomerfeest", "Clubkampioenschap", "Open dag", "Café-avond", "Toertocht", "Jeugdkamp"]
MEETINGS = ["Bestuur", "Ledenvergadering", "Kascommissie", "Bouwcommissie", "Jeugdcommissie", "Barcommissie"]
ENDINGS = ["", " 2026", " 2027"]
SECTIONS = {
    "Nieuws": ["Nieuwe boten", "Nieuwe botenloods"],
    "Nieuwsbrief": ["Voorjaar", "Najaar"],
    "Activiteiten": [event + ending for event in EVENTS for ending in ENDINGS] + ["Wintertraining gevorderden"],
    "Notulen": [meeting + ending for meeting in MEETINGS for ending in ENDINGS] + ["Sponsorcommissie 2025"],
    "Vloot": [f"{boat} {n}" for boat in ("Skiff", "Wherry", "Dubbeltwee") for n in (1, 2, 10, 12)] + ["Gig 10"],
}


def add(parent, title):
    page = Document(title=title, description=f"Over {title}", body=f"<p>Meer over {title} volgt.</p>")
    parent[title_to_name(title)] = page
    return page


def populate():
    root = get_root()
    root.title, root.description, root.body = "De Reiger", "Roeien sinds 1921", "<p>Welkom op de site van de club.</p>"
    del root["about"]
    for name, titles in SECTIONS.items():
        section = add(root, name)
        for title in titles:
            add(section, title)

#!/usr/bin/env bash
# Wagtail's admin in German, on the project that `wagtail start` makes, with pages, documents and redirects.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/wagtail SEEDED=$CACHE/wagtail-project

install_app() {
  venv_install "$VENV" wagtail==8.1.1
  [[ ! $SEEDED/.seeded -nt $HERE/wagtail.sh ]] || return 0
  rm -rf "$SEEDED"
  mkdir "$SEEDED"
  cd "$SEEDED"
  "$VENV/bin/wagtail" start stadtwerke .
  cat >stadtwerke/settings/local.py <<'PY'
LANGUAGE_CODE = "de"
WAGTAILADMIN_PERMITTED_LANGUAGES = [("de", "Deutsch")]
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
PY
  "$VENV/bin/python" manage.py migrate -v 0
  PASSWORD=$PASSWORD "$VENV/bin/python" manage.py shell -v 0 -c "$(seed)"
  touch .seeded
}

seed() {
  cat <<'PY'
import os
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from home.models import HomePage
from wagtail.contrib.redirects.models import Redirect
from wagtail.documents.models import Document
from wagtail.models import Collection

alice = User.objects.create_superuser("alice", "alice@example.test", os.environ["PASSWORD"])
home = HomePage.objects.get()
subjects = ["Strom", "Erdgas", "Fernwärme", "Wasser", "Hallenbad", "Parkhaus", "Glasfaser", "Nahverkehr"]
topics = ["Preise", "Preise 2019", "Kontakt", "Störungen", "Fragen & Antworten", "Anmeldung", "Anmeldungen"]
titles = [f"{subject} {topic}" for subject in subjects for topic in topics] + ["Ladesäulen Standorte Nord"]
for title in titles:
    page = home.add_child(instance=HomePage(title=title, owner=alice))
    page.save_revision(user=alice).publish()
    if title.endswith("Kontakt"):
        Redirect.add_redirect(f"/alt/{page.slug}", page)
names = ["Formulare", "Formulare 2019", "Preisblätter", "Presse & Medien", "Satzungen", "Verträge Gewerbe"]
collections = [Collection.get_first_root_node().add_child(name=name) for name in names]
for number, title in enumerate(titles[:28]):
    file = ContentFile(title.encode(), name=f"blatt-{number}.txt")
    Document.objects.create(title=f"Merkblatt {title}", file=file, collection=collections[number % 6])
PY
}

start_app() {
  cp -r "$SEEDED/." .
  spawn wagtail "$VENV/bin/python" manage.py runserver --noreload "127.0.0.1:$PORT"
  wait_until http_ok "${URL}admin/login/"
}

truth_app() {
  sql_json "$DIR/db.sqlite3" \
    "pages=SELECT p.title, p.draft_title, p.slug, p.url_path, p.seo_title, p.search_description, p.show_in_menus,
         p.live, p.has_unpublished_changes, p.locked FROM wagtailcore_page p" \
    "redirects=SELECT old_path, site_id, is_permanent, p.title page, redirect_link
       FROM wagtailredirects_redirect r LEFT JOIN wagtailcore_page p ON p.id = r.redirect_page_id" \
    "documents=SELECT title, file_hash, c.name collection
       FROM wagtaildocs_document d JOIN wagtailcore_collection c ON c.id = d.collection_id" \
    "images=SELECT title, file_hash FROM wagtailimages_image" \
    "collections=SELECT name FROM wagtailcore_collection" \
    "tags=SELECT name FROM taggit_taggeditem i JOIN taggit_tag t ON t.id = i.tag_id"
}

main "$@"

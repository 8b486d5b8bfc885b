#!/usr/bin/env bash
# The organiser area of pretalx in French, with one conference and its proposals.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/pretalx SEEDED=$CACHE/pretalx-data
export PRETALX_FILESYSTEM_STATIC=$VENV/static PRETALX_LANGUAGE_CODE=fr PRETALX_CONFIG_FILE=/dev/null

install_app() {
  apt_install gettext
  venv_install "$VENV" pretalx==2025.2.2 gunicorn==23.0.0
  [[ ! $SEEDED/.seeded -nt $HERE/pretalx.sh || ! -d $VENV/static ]] || return 0
  rm -rf "$SEEDED"
  mkdir "$SEEDED"
  export PRETALX_DATA_DIR=$SEEDED
  # These are the steps of `pretalx rebuild`, without the schedule editor, which no task opens.
  cd "$VENV"/lib/python*/site-packages/pretalx
  "$VENV/bin/django-admin" compilemessages -v 0 -l fr_FR
  cd "$SEEDED"
  [[ -f $VENV/static/staticfiles.json ]] || "$VENV/bin/python" -m pretalx collectstatic -v 0 --noinput
  "$VENV/bin/python" -m pretalx migrate -v 0
  PASSWORD=$PASSWORD DJANGO_SETTINGS_MODULE=pretalx.settings "$VENV/bin/python" - <<'PY'
import datetime, os
import django
django.setup()
from django_scopes import scopes_disabled
from pretalx.common.models.settings import GlobalSettings
from pretalx.event.models import Event
from pretalx.event.utils import create_organiser_with_team
from pretalx.person.models import SpeakerProfile, User
from pretalx.submission.models import Submission, Track

GlobalSettings().settings.update_check_enabled = False
GlobalSettings().settings.update_check_ack = True
alice = User.objects.create_user(email="alice@example.test", password=os.environ["PASSWORD"], name="Alice", locale="fr")
organiser, team = create_organiser_with_team(name="Libre en ville", slug="libre", users=[alice])
team.all_events = team.can_change_submissions = team.can_change_event_settings = True
team.save()
day = datetime.date.today() + datetime.timedelta(days=120)
with scopes_disabled():
    event = Event.objects.create(name="Journées du libre", slug="jdl", organiser=organiser, date_from=day, date_to=day,
                                 email="jdl@example.test", locale="fr", locale_array="fr", content_locale_array="fr")
    names = ["Général", "Données", "Données ouvertes", "Éducation", "Sécurité & réseaux", "Culture numérique"]
    tracks = [Track.objects.create(event=event, name=name, color="#2a6f97") for name in names]
    subjects = ["Python", "Debian", "PostgreSQL", "L'accessibilité", "Cartes & données", "Le chiffrement", "Rust", "Git"]
    angles = ["en pratique", "en pratique 2", "pour débutants", "à l'école", "en mairie", "en mairies", "sans peine"]
    titles = [f"{subject} {angle}" for subject in subjects for angle in angles] + ["Héberger son courrier chez soi"]
    first = ["Amélie", "Benoît", "Chloé", "David", "Éloïse", "Farid", "Gaëlle", "Hugo"]
    last = ["Martin", "Martineau", "Lefèvre", "N'Diaye", "Roux", "Da Silva", "Garnier", "Petit"]
    for n, title in enumerate(titles):
        speaker = User.objects.create_user(email=f"contact{301 + 7 * n}@example.test", locale="fr",
                                           name=f"{first[n % 8]} {last[n // 8]}")
        SpeakerProfile.objects.create(user=speaker, event=event, biography="Contribue au logiciel libre.")
        proposal = Submission.objects.create(event=event, title=title, abstract="Un retour d'expérience.",
                                             submission_type=event.cfp.default_type, track=tracks[0], content_locale="fr")
        proposal.speakers.add(speaker)
PY
  touch .seeded
}

start_app() {
  cp -r "$SEEDED/." .
  export PRETALX_DATA_DIR=$DIR PRETALX_SITE_URL=${PUBLIC_URL%/}
  spawn pretalx "$VENV/bin/gunicorn" pretalx.wsgi --bind "127.0.0.1:$PORT" --threads 4 --timeout 120
  wait_until http_ok "${URL}orga/login/"
}

truth_app() {
  sql_json "$DIR/db.sqlite3" \
    "proposals=SELECT title, state, pending_state, t.name track, submission_type_id, abstract,
         nullif(s.description, '') description, nullif(notes, '') notes, nullif(internal_notes, '') internal_notes,
         duration, is_featured, do_not_record, content_locale, u.name speaker, u.email
       FROM submission_submission s LEFT JOIN submission_track t ON t.id = s.track_id
       LEFT JOIN submission_speakerrole x ON x.submission_id = s.id LEFT JOIN person_user u ON u.id = x.user_id" \
    "comments=SELECT title proposal, text FROM submission_submissioncomment c
       JOIN submission_submission s ON s.id = c.submission_id" \
    "mails=SELECT email, sent IS NOT NULL is_sent FROM mail_queuedmail m
       LEFT JOIN mail_queuedmail_to_users x ON x.queuedmail_id = m.id LEFT JOIN person_user u ON u.id = x.user_id" \
    "speakers=SELECT u.name, biography, has_arrived FROM person_speakerprofile p JOIN person_user u ON u.id = p.user_id" \
    "tracks=SELECT name FROM submission_track"
}

main "$@"

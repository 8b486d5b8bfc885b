#!/usr/bin/env bash
# django-machina, in French, as the private forum of a community garden.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/machina-1.3.1
SEEDED=$VENV/seeded-$(cat "$HERE"/machina_seed/*.py | cksum | cut -d' ' -f1)

prepare() {
  cp "$HERE"/machina_seed/*.py .
  export PYTHONPATH=$PWD DJANGO_SETTINGS_MODULE=settings PASSWORD
}

install_app() {
  venv_install "$VENV" django-machina==1.3.1 django==5.2.20 django-haystack==3.4.0 django-mptt==0.25.0 whoosh==2.7.4
  [[ -e $SEEDED ]] || (
    cd "$(mktemp -d "$VENV/seeding-XXXX")"
    prepare
    "$VENV/bin/django-admin" migrate -v 0
    "$VENV/bin/django-admin" shell -v 0 -c "import seed"
    "$VENV/bin/django-admin" update_index -v 0
    mv "$PWD" "$SEEDED"
  )
}

start_app() {
  prepare
  cp -r "$SEEDED"/{forum.db,index} .
  # Machina leaves the login page to the site that hosts it.
  mkdir templates
  cat >templates/login.html <<'HTML'
{% extends "board_base.html" %}
{% block sub_title %}Connexion{% endblock %}
{% block content %}
<form method="post" class="col-md-5">{% csrf_token %}{{ form.non_field_errors }}
  {% for field in form %}{% include "partials/form_field.html" %}{% endfor %}
  <button class="btn btn-primary">Se connecter</button>
</form>
{% endblock %}
HTML
  spawn machina "$VENV/bin/django-admin" runserver --noreload --insecure "127.0.0.1:$PORT"
  wait_until http_ok "${URL}connexion/"
}

truth_app() {
  sql_json "$DIR/forum.db" \
    "forums=SELECT name FROM forum_forum" \
    "topics=SELECT subject, f.name forum, t.type, status, approved
       FROM forum_conversation_topic t JOIN forum_forum f ON f.id = forum_id" \
    "posts=SELECT t.subject topic, p.subject, content, u.username author FROM forum_conversation_post p
       JOIN forum_conversation_topic t ON t.id = topic_id JOIN auth_user u ON u.id = p.poster_id" \
    "attachments=SELECT t.subject topic, file, comment FROM forum_attachments_attachment
       JOIN forum_conversation_post p ON p.id = post_id JOIN forum_conversation_topic t ON t.id = topic_id" \
    "polls=SELECT question FROM forum_polls_topicpoll" \
    "subscriptions=SELECT topic_id, user_id FROM forum_conversation_topic_subscribers" |
    python3 -c '
import json, pathlib, sys
tables = json.load(sys.stdin)
for attachment in tables["attachments"]:  # a stored file has a random name
    attachment["file"] = pathlib.Path("media", attachment["file"]).read_bytes().hex()
print(json.dumps(tables))'
}

main "$@"

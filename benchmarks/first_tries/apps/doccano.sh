#!/usr/bin/env bash
# doccano with its task queue, and text classification projects.
# A project's home page asks the browser for YouTube's player, which no task needs.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/doccano
SEEDED=$VENV/seeded-$(cksum <"$HERE/doccano_seed/seed.py" | cut -d' ' -f1).sqlite3

# use_folder FOLDER: the settings that the doccano command makes, which itself can only listen on every address.
use_folder() {
  BACKEND=$(echo "$VENV"/lib/python*/site-packages/backend)
  export DOCCANO_HOME=$1 DATABASE_URL=sqlite:///$1/db.sqlite3 MEDIA_ROOT=$1/media
  export STANDALONE=True DJANGO_SETTINGS_MODULE=config.settings.production
}

install_app() {
  venv_install "$VENV" doccano==1.8.4 django==4.2.30 "numpy<2" "marshmallow<4" "setuptools<80" \
    "django-health-check<3.19" "djangorestframework<3.16"
  [[ ! -e $SEEDED ]] || return 0
  local folder=$VENV/seeding
  rm -rf "$folder"
  use_folder "$folder"
  "$VENV/bin/doccano" init
  "$VENV/bin/doccano" createuser --username alice --password "$PASSWORD"
  "$VENV/bin/python" "$BACKEND/manage.py" shell <"$HERE/doccano_seed/seed.py"
  mv "$folder/db.sqlite3" "$SEEDED"
}

start_app() {
  cp "$SEEDED" db.sqlite3
  use_folder "$DIR"
  spawn web "$VENV/bin/gunicorn" --chdir "$BACKEND" --bind "127.0.0.1:$PORT" --threads 4 --timeout 120 config.wsgi
  spawn queue "$VENV/bin/doccano" task --concurrency 1
  wait_until http_ok "$URL"
  wait_until grep -q ' ready\.' queue.log
}

truth_app() {
  local in_project="JOIN projects_project p ON p.id = project_id"
  local on_example="JOIN examples_example e ON e.id = example_id $in_project"
  sql_json "$DIR/db.sqlite3" \
    "projects=SELECT name, description, guideline, project_type, random_order, collaborative_annotation,
       single_class_classification, allow_member_to_create_label_type FROM projects_project" \
    "tags=SELECT p.name project, text FROM projects_tag $in_project" \
    "members=SELECT p.name project, username, r.name role FROM projects_member $in_project
       JOIN auth_user u ON u.id = user_id JOIN roles_role r ON r.id = role_id" \
    "labels=SELECT p.name project, text, suffix_key FROM label_types_categorytype $in_project" \
    "examples=SELECT p.name project, text, upload_name FROM examples_example $in_project" \
    "annotations=SELECT p.name project, e.text example,
       (SELECT text FROM label_types_categorytype WHERE id = label_id) label FROM labels_category $on_example" \
    "confirmed=SELECT p.name project, e.text example FROM examples_examplestate $on_example" \
    "comments=SELECT p.name project, e.text example, c.text FROM examples_comment c $on_example"
}

main "$@"

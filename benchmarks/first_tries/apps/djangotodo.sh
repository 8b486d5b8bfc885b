#!/usr/bin/env bash
# django-todo in a small site of its own, with the task lists of a building's caretakers.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/djangotodo
SCRIPTS=$CACHE/djangotodo-scripts

install_app() {
  venv_install "$VENV" django-todo==2.7.0 django==5.2.20 django-autocomplete-light==5.0.0
  npm_install "$SCRIPTS" bootstrap@5.3.3 jquery@3.7.1
}

start_app() {
  cp -r "$HERE/djangotodo_seed/." .
  export DJANGO_SETTINGS_MODULE=settings PYTHONPATH=$DIR PASSWORD SCRIPTS
  "$VENV/bin/django-admin" migrate --run-syncdb -v 0
  "$VENV/bin/python" seed.py
  spawn djangotodo "$VENV/bin/django-admin" runserver --noreload "127.0.0.1:$PORT"
  wait_until http_ok "${URL}login/"
}

truth_app() {
  sql_json "$DIR/todo.db" "lists=SELECT name FROM todo_tasklist" \
    "tasks=SELECT title, l.name list, note, due_date due, completed,
       (SELECT group_concat(username) FROM todo_task_assigned_to JOIN auth_user u ON u.id = user_id
        WHERE task_id = t.id) assignees
       FROM todo_task t LEFT JOIN todo_tasklist l ON l.id = task_list_id" \
    "comments=SELECT title task, body FROM todo_comment JOIN todo_task t ON t.id = task_id" \
    "attachments=SELECT title task, file FROM todo_attachment JOIN todo_task t ON t.id = task_id" |
    python3 -c '
import hashlib, json, pathlib, sys
tables = json.load(sys.stdin)
for attachment in tables["attachments"]:
    path = pathlib.Path("media", attachment["file"])
    attachment.update(file=path.name, sha256=hashlib.sha256(path.read_bytes()).hexdigest())
print(json.dumps(tables))'
}

main "$@"

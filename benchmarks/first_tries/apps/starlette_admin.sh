#!/usr/bin/env bash
# Starlette-Admin in German, with courses that have a teacher and rooms.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/starlette-admin

install_app() {
  venv_install "$VENV" starlette-admin==0.15.1 starlette==0.47.3 sqlalchemy==2.0.43 babel==2.17.0 \
    itsdangerous==2.2.0 uvicorn==0.34.0
}

start_app() {
  cp "$HERE/starlette_admin_seed/school.py" .
  PASSWORD=$PASSWORD spawn admin "$VENV/bin/uvicorn" school:app --host 127.0.0.1 --port "$PORT"
  wait_until http_ok "${URL}admin/login"
}

truth_app() {
  sql_json "$DIR/school.db" "teachers=SELECT name, email, phone FROM teachers" "rooms=SELECT name FROM rooms" \
    "courses=SELECT c.name, t.name teacher, r.name room, level, seats, status, reason FROM courses c
       LEFT JOIN teachers t ON t.id = teacher_id LEFT JOIN rooms r ON r.id = room_id"
}

main "$@"

#!/usr/bin/env bash
# FastAdmin (React over REST) on FastAPI and Tortoise ORM, for a music school.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/fastadmin-0.2.22

install_app() {
  venv_install "$VENV" "fastadmin[fastapi,tortoise-orm]==0.2.22" fastapi==0.170.10 tortoise-orm==0.25.4 uvicorn==0.58.0
}

start_app() {
  cp "$HERE/fastadmin_seed/school.py" .
  export PASSWORD ADMIN_SITE_NAME="Riverside Music School" ADMIN_SECRET_KEY=first-tries-first-tries-first-tries
  export ADMIN_USER_MODEL=Clerk ADMIN_USER_MODEL_USERNAME_FIELD=name
  spawn fastadmin "$VENV/bin/uvicorn" school:app --host 127.0.0.1 --port "$PORT"
  wait_until http_ok "${URL}admin/"
}

truth_app() {
  sql_json "$DIR/school.db" "clerks=SELECT name FROM clerk" \
    "pupils=SELECT name, email, phone, guardian FROM pupil" \
    "courses=SELECT name, room, fee, is_open FROM course" \
    "enrolments=SELECT p.name pupil, c.name course, level FROM enrolment
       JOIN pupil p ON p.id = pupil_id JOIN course c ON c.id = course_id"
}

main "$@"

#!/usr/bin/env bash
# FastAPI Amis Admin in Chinese (React, drawn from JSON), with a company's equipment and the staff who hold it.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/amis
SCRIPTS=$CACHE/amis-scripts

# The pages take these from a CDN, which the application's own server stands in for.
install_app() {
  venv_install "$VENV" fastapi-amis-admin==0.7.3 fastapi==0.111.1 pydantic==2.7.4 sqlmodel==0.0.19 sqlalchemy==2.0.31 \
    uvicorn==0.34.0 aiosqlite==0.20.0 fastapi-user-auth==0.7.3 pydantic-settings==2.3.4
  unpack amis@6.3.0 sdk
  unpack vue@2.7.14 dist
  unpack history@5.3.0 umd
}

# unpack PACKAGE FOLDER: takes one folder of an npm package, and none of its dependencies.
unpack() (
  [[ ! -d $SCRIPTS/$1 ]] || exit 0
  mkdir -p "$SCRIPTS/$1.part"
  cd "$SCRIPTS/$1.part"
  tar -xzf "$(npm pack --loglevel=error "$1")" --strip-components=1 "package/$2"
  rm ./*.tgz
  mv "$SCRIPTS/$1.part" "$SCRIPTS/$1"
)

start_app() {
  cp "$HERE/amis_seed/equipment.py" .
  LANGUAGE=zh_CN PASSWORD=$PASSWORD SCRIPTS=$SCRIPTS \
    spawn amis "$VENV/bin/uvicorn" equipment:app --host 127.0.0.1 --port "$PORT"
  wait_until http_ok "${URL}admin/auth/form/login"
}

truth_app() {
  sql_json "$DIR/equipment.db" "staff=SELECT name, department, phone FROM employee" \
    "assets=SELECT a.name, serial, status, price, e.name holder, note FROM asset a
       LEFT JOIN employee e ON e.id = holder_id" \
    "users=SELECT username FROM auth_user"
}

main "$@"

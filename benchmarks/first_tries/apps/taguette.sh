#!/usr/bin/env bash
# Taguette in server mode, in French. The wheels of 1.5.1 and 1.5.2 hold no translations.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/taguette

install_app() { venv_install "$VENV" taguette==1.5.0 "setuptools<80"; }

start_app() {
  PASSWORD=$PASSWORD "$VENV/bin/python" "$HERE/taguette_seed/seed.py"
  "$VENV/bin/taguette" default-config >config.py
  cat >>config.py <<PY
NAME = "Taguette"
BIND_ADDRESS = "127.0.0.1"
PORT = $PORT
DOMAIN = "127.0.0.1:$PUBLIC_PORT"
DATABASE = "sqlite:///$DIR/taguette.sqlite3"
TOS_FILE = None
DEFAULT_LANGUAGE = "fr"

# Taguette asks its makers for news when it starts, and has no setting against that.
from tornado.httpclient import AsyncHTTPClient

class Offline(AsyncHTTPClient):
    def fetch_impl(self, request, callback):
        raise OSError("requests to other servers are off")

AsyncHTTPClient.configure(Offline)
PY
  spawn taguette "$VENV/bin/taguette" --no-browser server config.py
  wait_until http_ok "${URL}login"
}

truth_app() {
  local in_project="JOIN projects p ON p.id = project_id"
  sql_json "$DIR/taguette.sqlite3" "projects=SELECT name, description FROM projects" \
    "members=SELECT p.name project, user_login, privileges FROM project_members $in_project" \
    "tags=SELECT p.name project, path, t.description FROM tags t $in_project" \
    "documents=SELECT p.name project, d.name, d.description, text_direction, contents FROM documents d $in_project" \
    "highlights=SELECT snippet FROM highlights"
}

main "$@"

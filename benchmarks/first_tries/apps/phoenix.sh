#!/usr/bin/env bash
# Arize Phoenix on SQLite, with datasets.
source "$(dirname "$0")/lib.sh"

install_app() { venv_install "$CACHE/phoenix" arize-phoenix==20.26.1 opentelemetry-sdk==1.45.0; }

start_app() {
  export PHOENIX_WORKING_DIR=$DIR PHOENIX_HOST=127.0.0.1 PHOENIX_PORT=$PORT
  export PHOENIX_TELEMETRY_ENABLED=false PHOENIX_ALLOW_EXTERNAL_RESOURCES=false
  export PHOENIX_ENABLE_AUTH=true PHOENIX_DEFAULT_ADMIN_INITIAL_PASSWORD=first-$PASSWORD PHOENIX_DISABLE_RATE_LIMIT=true
  PHOENIX_SECRET=$(python3 -c 'import secrets; print("a1" + secrets.token_hex())')
  export PHOENIX_SECRET
  # The gRPC trace collector always listens on every interface and has no switch. The UI does not use it.
  cat >serve.py <<'PY'
import asyncio
from phoenix.server.grpc_server import GrpcServer
from phoenix.server.main import main
GrpcServer.__aenter__ = lambda self: asyncio.sleep(0)
if __name__ == "__main__":
    main()
PY
  spawn phoenix env HOME="$DIR" "$CACHE/phoenix/bin/python" serve.py serve
  wait_until http_ok "${URL}healthz"
  python3 - "$URL" "$PASSWORD" <<'PY'
import json, sys, urllib.request as web
url, password = sys.argv[1:]
client = web.build_opener(web.ProxyHandler({}), web.HTTPCookieProcessor())
def post(path, **body):
    reply = client.open(web.Request(url + path, json.dumps(body).encode(), {"Content-Type": "application/json"})).read()
    assert b'"errors"' not in reply, reply
post("auth/login", email="admin@localhost", password=f"first-{password}")
names = [f"{topic} {sort}{end}" for topic in ("Billing", "Refund", "Shipping", "Travel", "Warranty")
         for sort in ("answers", "chats", "emails", "questions") for end in ("", " 2019", " in French")]
for n, name in enumerate(names):
    post("v1/datasets/upload?sync=true", action="create", name=name, description=f"Collected by team {n % 7 + 1}",
         inputs=[{"question": f"Question {n}"}], outputs=[{"answer": f"Answer {n}"}])
# The first password has to be replaced before the UI can be used.
post("graphql", query="mutation($input: PatchViewerInput!) { patchViewer(input: $input) { __typename } }",
     variables={"input": {"currentPassword": f"first-{password}", "newPassword": password}})
PY
}

truth_app() {
  sql_json "$DIR/phoenix.db" \
    "datasets=SELECT name, coalesce(description, '') description, metadata,
       (SELECT count(*) FROM dataset_examples WHERE dataset_id = datasets.id) examples FROM datasets" \
    "labels=SELECT name FROM dataset_labels" \
    "projects=SELECT name, coalesce(description, '') description FROM projects"
}

main "$@"

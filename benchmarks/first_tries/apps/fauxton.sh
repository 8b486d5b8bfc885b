#!/usr/bin/env bash
# Fauxton as PouchDB Server ships it, with an administrator and a few databases of documents.
source "$(dirname "$0")/lib.sh"
MODULES=$CACHE/fauxton

# LevelDB comes prebuilt. The only install script that matters builds SQLite, which is not used.
install_app() { npm_install "$MODULES" --ignore-scripts pouchdb-server@4.2.0; }

seed() {
  python3 - "$URL" "$PASSWORD" <<'PY'
import itertools, json, sys
from urllib.request import ProxyHandler, Request, build_opener
def call(method, path, body):
    request = Request(sys.argv[1] + path, json.dumps(body).encode(), {"Content-Type": "application/json"}, method=method)
    build_opener(ProxyHandler({})).open(request).close()
places = ("roof", "boiler", "café", "garage", "kitchen", "window", "lift", "gate")
kinds = ("repair", "repair-2019", "repairs", "survey", "painting", "painting-2019", "cleanings")
names = ["-".join(words) for words in itertools.product(places, kinds)]
for database, count in {"jobs": 56, "jobs-2019": 20, "quotes": 56, "suppliers": 0, "suppliers-old": 0, "tools": 0}.items():
    call("PUT", database, {})
    documents = [{"_id": name, "price": 90 + n * 37, "status": "open"} for n, name in enumerate(names[:count])]
    call("POST", f"{database}/_bulk_docs", {"docs": documents})
call("PUT", "_config/admins/alice", sys.argv[2])
PY
}

start_app() {
  echo "$URL" >url
  spawn pouchdb "$MODULES/node_modules/.bin/pouchdb-server" --host 127.0.0.1 --port "$PORT" --dir data --no-stdout-logs
  wait_until http_ok "${URL}_all_dbs"
  seed
}

truth_app() {
  python3 - "$(<url)" "$PASSWORD" <<'PY'
import base64, json, sys
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener
login = {"Authorization": "Basic " + base64.b64encode(f"alice:{sys.argv[2]}".encode()).decode()}
get = lambda path: json.load(build_opener(ProxyHandler({})).open(Request(sys.argv[1] + path, headers=login)))
names = get("_all_dbs")
documents = [
    {"database": name} | {key: value for key, value in row["doc"].items() if key != "_rev"}
    for name in names if not name.startswith("_")
    for row in get(f"{quote(name, safe='')}/_all_docs?include_docs=true")["rows"]
]
print(json.dumps({"databases": [{"name": name} for name in names], "documents": documents}))
PY
}

main "$@"

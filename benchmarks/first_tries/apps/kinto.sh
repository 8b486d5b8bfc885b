#!/usr/bin/env bash
# Kinto Admin (React over REST), with a shop's suppliers and products in collections that have a JSON schema.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/kinto

# The wheels of 25.0.3 and 26.5.0 lack the admin's bundle. This one needs the Pyramid of its time to log anyone in.
install_app() { venv_install "$VENV" kinto==23.2.1 pyramid==2.0.2 pyramid-multiauth==1.0.2 'setuptools<81'; }

start_app() {
  cat >kinto.ini <<INI
[server:main]
use = egg:waitress#main
host = 127.0.0.1
port = $PORT

[app:main]
use = egg:kinto
kinto.includes = kinto.plugins.admin kinto.plugins.accounts
kinto.storage_backend = kinto.core.storage.memory
kinto.cache_backend = kinto.core.cache.memory
kinto.permission_backend = kinto.core.permission.memory
kinto.userid_hmac_secret = first-tries
kinto.experimental_collection_schema_validation = true
kinto.experimental_permissions_endpoint = true
kinto.account_create_principals = system.Everyone
kinto.bucket_create_principals = account:alice
multiauth.policies = account
multiauth.policy.account.use = kinto.plugins.accounts.AccountsPolicy
INI
  spawn kinto "$VENV/bin/kinto" start --ini kinto.ini
  wait_until http_ok "${URL}v1/"
  echo "${URL}v1" >api
  with_api <<'PY'
call("PUT", "accounts/alice", {"password": password}, auth=None)
call("PUT", "buckets/shop", {})


def collection(name, fields, records):
    schema = {"type": "object", "required": ["name"], "properties": fields}
    path = f"buckets/shop/collections/{name}"
    call("PUT", path, {"schema": schema, "uiSchema": {"ui:order": list(fields)},
                       "displayFields": list(fields)[:3], "sort": "name"})
    for record in records:
        call("POST", f"{path}/records", dict(zip(fields, record)))


def field(title, kind="string", **more):
    return {"title": title, "type": kind, **more}


goods = ["Green tea", "Black tea", "Café crème", "Oat biscuits", "Baker's flour", "Salt & pepper", "Olive oil", "Honey"]
sizes = ["", " 250 g", " 500 g", " organic", " gift box", " gift boxes", " refill"]
products = [good + size for good in goods for size in sizes] + ["Rye bread sliced"]
states = ["In stock", "Sold out", "Pre-order", "Discontinued"]
collection(
    "products",
    {"name": field("Name"), "availability": field("Availability", enum=states), "price": field("Price", "number"),
     "shelf": field("Shelf")},
    [(name, states[0], 3.25 + n / 2, f"{'ABCD'[n % 4]}{n + 1}") for n, name in enumerate(products)],
)
firms = ["Amber", "Birch", "Cedar", "Dune", "Léger", "O'Neill", "Marsh & Sons"]
trades = ["Foods", "Foods North", "Farm", "Farms", "Trading", "Dairy", "Imports", "Mills"]
suppliers = [f"{firm} {trade}" for firm in firms for trade in trades] + ["Willow Bakery Leeds"]
cities = ["Leeds", "York", "Bristol", "Derby", "Exeter"]
people = ["Ann", "Bilal", "Chloé", "Dev", "Erin", "Femi", "Greta"], ["Hart", "Ito", "Jones", "Khan", "Lund", "Moss"]
collection(
    "suppliers",
    {"name": field("Name"), "city": field("City"), "trade": field("Trade"), "contact": field("Contact"),
     "phone": field("Phone")},
    [(name, cities[n % 5], ["Wholesale", "Producer"][n % 2], f"{people[0][n % 7]} {people[1][n % 6]}",
      f"01632 960{100 + 7 * n}") for n, name in enumerate(suppliers)],
)
PY
}

truth_app() {
  with_api <<'PY'
tables = {"buckets": [{"id": bucket["id"]} for bucket in call("GET", "buckets")], "collections": []}
for collection in call("GET", "buckets/shop/collections"):
    del collection["last_modified"]
    tables["collections"].append(collection)
    tables[collection["id"]] = [
        {key: value for key, value in record.items() if key not in ("id", "last_modified", "schema")}
        for record in call("GET", f"buckets/shop/collections/{collection['id']}/records")
    ]
print(json.dumps({"products": [], "suppliers": [], **tables}))
PY
}

# Runs the Python on standard input, in which `call` asks the API as alice.
with_api() {
  "$VENV/bin/python" - "$(<api)" "$PASSWORD" "$(cat)" <<'PY'
import json, sys, requests
api, password, script = sys.argv[1:]
session = requests.Session()
session.trust_env = False


def call(method, path, data=None, auth=("alice", password)):
    reply = session.request(method, f"{api}/{path}", json=None if data is None else {"data": data}, auth=auth)
    reply.raise_for_status()
    return reply.json()["data"]


exec(script)
PY
}

main "$@"

#!/usr/bin/env bash
# RabbitMQ's management UI (Sammy.js over REST), with 121 queues, and users of several virtual hosts.
source "$(dirname "$0")/lib.sh"

install_app() { apt_install rabbitmq-server; }

definitions() {
  python3 - "$PASSWORD" <<'PY'
import json, sys
hosts = ["shop", "shop-staging", "billing", "billing-archive", "logística", "r&d", "warehouse-north"]
areas = "accounts carts coupons invoices mail orders payments refunds reviews shipments stock users".split()
events = "created created.retry created.retry.2019 updated updated.retry deleted export exports audit sync".split()
queues = [f"{area}.{event}" for area in areas for event in events] + ["reseñas.q&a"]
users = [f"{area}-{job}" for area in areas for job in ("worker", "worker-2")]
lasting = {"vhost": "shop", "durable": True, "auto_delete": False, "arguments": {}}
everything = {"configure": ".*", "write": ".*", "read": ".*"}
print(json.dumps({
    "vhosts": [{"name": name} for name in hosts],
    "users": [{"name": "alice", "password": sys.argv[1], "tags": "administrator"}]
    + [{"name": name, "password_hash": "", "tags": ""} for name in users],
    "permissions": [{"user": "alice", "vhost": host, **everything} for host in hosts]
    + [{"user": name, "vhost": "shop", **everything} for name in users],
    "queues": [{"name": name, **lasting} for name in queues],
    "exchanges": [{"name": name, "type": "topic", **lasting} for name in ("events", "events.dead", "partners", "señales")],
    "bindings": [{"vhost": "shop", "source": "events", "destination": f"{area}.created", "destination_type": "queue",
                  "routing_key": f"{area}.new", "arguments": {}} for area in areas],
}))
PY
}

start_app() {
  definitions >definitions.json
  echo "$URL" >url
  echo "[rabbitmq_management]." >plugins
  cat >rabbitmq.conf <<CONF
listeners.tcp = none
management.tcp.ip = 127.0.0.1
management.tcp.port = $PORT
load_definitions = $DIR/definitions.json
CONF
  ERL_EPMD_PORT=$(free_port) RABBITMQ_DIST_PORT=$(free_port)
  export ERL_EPMD_PORT RABBITMQ_DIST_PORT ERL_EPMD_ADDRESS=127.0.0.1 HOME=$DIR LC_ALL=C.UTF-8 \
    ERL_FLAGS="-kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none" \
    RABBITMQ_NODENAME=rabbit@localhost RABBITMQ_CONFIG_FILE=$DIR/rabbitmq.conf RABBITMQ_ENABLED_PLUGINS_FILE=$DIR/plugins \
    RABBITMQ_MNESIA_BASE=$DIR/data RABBITMQ_LOG_BASE=$DIR/logs
  spawn epmd epmd
  wait_until listening "$ERL_EPMD_PORT"
  spawn rabbitmq /usr/lib/rabbitmq/bin/rabbitmq-server
  wait_until grep -qs "Server startup complete" "logs/$RABBITMQ_NODENAME.log"
  wait_until http_ok "$URL"
}

truth_app() {
  curl -fsS --noproxy '*' -u "alice:$PASSWORD" "$(<url)api/definitions" | python3 -c '
import base64, hashlib, json, sys
def has_password(user):  # for "No password", this version stores the salted hash of an empty one
    stored = base64.b64decode(user["password_hash"])
    return stored[4:] not in (b"", hashlib.sha256(stored[:4]).digest())
found = json.load(sys.stdin)
found["users"] = [{"name": u["name"], "tags": u["tags"], "has_password": has_password(u)} for u in found["users"]]
names = "vhosts users permissions topic_permissions policies queues exchanges bindings".split()
print(json.dumps({name: found[name] for name in names}))'
}

main "$@"

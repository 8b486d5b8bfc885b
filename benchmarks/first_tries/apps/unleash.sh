#!/usr/bin/env bash
# Unleash on a PostgreSQL of its own, with feature flags in the default project.
source "$(dirname "$0")/lib.sh"
export PATH=$CACHE/unleash-node/bin:/usr/lib/postgresql/15/bin:$PATH
AS_OWNER=()
((EUID != 0)) || AS_OWNER=(setpriv --reuid postgres --regid postgres --clear-groups)  # PostgreSQL refuses root

install_app() {
  apt_install postgresql-15
  [[ -x $CACHE/unleash-node/bin/node ]] || micromamba create -q -y -p "$CACHE/unleash-node" -c conda-forge nodejs=22
  npm_install "$CACHE/unleash" unleash-server@8.2.0
}

start_app() {
  free_port >db.port
  mkdir db
  ((EUID != 0)) || { chmod o+x .; chown postgres db; }
  "${AS_OWNER[@]}" initdb -D db -U unleash -A trust -E UTF8 --no-locale --no-sync >initdb.log
  spawn postgres "${AS_OWNER[@]}" postgres -D db -h 127.0.0.1 -p "$(<db.port)" -k '' -F
  wait_until pg_isready -q -h 127.0.0.1 -p "$(<db.port)"
  spawn unleash env NODE_ENV=production HTTP_HOST=127.0.0.1 HTTP_PORT="$PORT" UNLEASH_URL="${PUBLIC_URL%/}" \
    DATABASE_URL="postgres://unleash@127.0.0.1:$(<db.port)/postgres" DATABASE_SSL=false \
    CHECK_VERSION=false SEND_TELEMETRY=false SIMPLE_LOGIN_LIMIT_PER_MINUTE=1000 \
    UNLEASH_DEFAULT_ADMIN_USERNAME=alice UNLEASH_DEFAULT_ADMIN_PASSWORD="$PASSWORD" \
    node "$CACHE/unleash/node_modules/unleash-server/dist/server.js"
  wait_until http_ok "${URL}health"
  wait_until has_admin
  python3 - "$URL" "$PASSWORD" <<'PY'
import json, sys, urllib.request as web
client = web.build_opener(web.ProxyHandler({}), web.HTTPCookieProcessor())
def post(path, **body):
    client.open(web.Request(sys.argv[1] + path, json.dumps(body).encode(), {"Content-Type": "application/json"})).read()
post("auth/simple/login", username="alice", password=sys.argv[2])
names = [f"{area}-{part}{end}" for area in ("billing", "cart", "checkout", "profile", "search")
         for part in ("banner", "export", "redesign", "wizard") for end in ("", "-2019", "-mobile")]
for n, name in enumerate(names):
    post("api/admin/projects/default/features", name=name, description=f"Owned by team {n % 7 + 1}",
         type=("release", "experiment", "operational")[n % 3])
PY
}

query() { psql -XAt -h 127.0.0.1 -p "$(<db.port)" -U unleash postgres -c "$1"; }
has_admin() { [[ -n $(query "SELECT 1 FROM role_user") ]]; }

truth_app() {
  query "SELECT json_build_object(
    'flags', array(SELECT to_json(r) FROM (
      SELECT name, coalesce(description, '') description, type, project, stale, impression_data,
        archived_at IS NOT NULL archived FROM features) r),
    'enabled', array(SELECT to_json(r) FROM (
      SELECT feature_name flag, environment FROM feature_environments WHERE enabled) r),
    'strategies', array(SELECT to_json(r) FROM (
      SELECT feature_name flag, environment, strategy_name, parameters->>'rollout' rollout, constraints, disabled
      FROM feature_strategies) r),
    'tags', array(SELECT to_json(r) FROM (SELECT feature_name flag, tag_type, tag_value FROM feature_tag) r),
    'favourites', array(SELECT to_json(r) FROM (SELECT feature flag FROM favorite_features) r),
    'projects', array(SELECT to_json(r) FROM (SELECT id, name, description FROM projects) r))"
}

main "$@"

#!/usr/bin/env bash
# Gitea from conda-forge on SQLite, with the repository alice/shop.
source "$(dirname "$0")/../../first_tries/apps/lib.sh"
VERSION=1.25.5 LOGIN=alice

install_app() {
  local env=$CACHE/gitea-$VERSION
  [[ ! -e $env/.installed ]] || return 0
  command -v micromamba >/dev/null || die "micromamba is needed to install Gitea"
  rm -rf "$env"
  micromamba create -q -y -r "$CACHE/mamba" -p "$env" --override-channels -c conda-forge "gitea=$VERSION"
  touch "$env/.installed"
}

api() { curl -fsS --noproxy '*' -o /dev/null -u "$LOGIN:$PASSWORD" --json "$2" "${URL}api/v1/$1" "${@:3}"; }

start_app() {
  export PATH=$CACHE/gitea-$VERSION/bin:$PATH HOME=$DIR GITEA_WORK_DIR=$DIR
  cat >app.ini <<CONF
; Containers and CI often run as root, which Gitea accepts only with this setting.
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = $PORT
ROOT_URL = $PUBLIC_URL
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = $DIR/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
[repository]
DISABLE_MIGRATIONS = true
[openid]
ENABLE_OPENID_SIGNIN = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
CONF
  gitea -c "$DIR/app.ini" migrate >setup.log
  gitea -c "$DIR/app.ini" admin user create --admin --must-change-password=false \
    --username "$LOGIN" --password "$PASSWORD" --email alice@example.test >>setup.log
  spawn gitea gitea -c "$DIR/app.ini" web
  wait_until http_ok "${URL}api/healthz"
  api user/repos '{"name": "shop", "auto_init": true, "readme": "Default", "issue_labels": "Default"}'
  local title
  for title in {"Slow search","Broken link","Wrong total","Missing photo"}" in the "{basket,catalogue,checkout}; do
    api repos/alice/shop/issues "{\"title\": \"$title\"}"
  done
}

change_app() {
  [[ $1 == repository ]] || die "no such change: $1"
  api repos/alice/shop '{"name": "storefront"}' -X PATCH
}

truth_app() {
  sql_json "$DIR/gitea.db" \
    "issues=SELECT name title, content body, is_closed closed FROM issue" \
    "comments=SELECT i.name issue, c.content FROM comment c JOIN issue i ON i.id = issue_id WHERE type = 0"
}

main "$@"

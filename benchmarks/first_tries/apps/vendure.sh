#!/usr/bin/env bash
# Vendure's admin (Angular over GraphQL), in German, for a shop with products and customers.
source "$(dirname "$0")/lib.sh"
MODULES=$CACHE/vendure-3.7.3
SEEDED=$MODULES/seeded-$(cat "$HERE"/vendure_seed/*.js | cksum | cut -d' ' -f1).db
export NODE_PATH=$MODULES/node_modules VENDURE_DISABLE_TELEMETRY=true PASSWORD

install_app() {
  npm_install "$MODULES" @vendure/core@3.7.3 @vendure/admin-ui-plugin@3.7.3 sql.js@1.17.0
  [[ -e $SEEDED ]] || (cd "$MODULES" && node "$HERE/vendure_seed/seed.js" "$(free_port)" "$SEEDED")
}

start_app() {
  echo "$PORT" >port
  spawn vendure node "$HERE/vendure_seed/server.js" "$PORT" "$SEEDED"
  wait_until http_ok "${URL}admin/"
}

truth_app() { node "$HERE/vendure_seed/truth.js" "$(<port)"; }

main "$@"

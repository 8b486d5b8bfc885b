#!/usr/bin/env bash
# Parse Dashboard and Parse Server in one process, on a MongoDB of their own, for a firm that rents out bicycles.
source "$(dirname "$0")/lib.sh"
export NODE_PATH=$CACHE/parse/node_modules

# With router 2.3.0, every batch request fails, and so no row can be deleted.
install_app() {
  [[ -x $CACHE/parse-mongodb/bin/mongod ]] ||
    micromamba create -q -y -p "$CACHE/parse-mongodb" -c conda-forge mongodb=7.0.34
  npm_install "$CACHE/parse" parse-server@9.12.0 parse-dashboard@9.2.0 router@2.2.0
}

start_app() {
  free_port >db.port
  mkdir db
  spawn mongod "$CACHE/parse-mongodb/bin/mongod" --dbpath db --bind_ip 127.0.0.1 --port "$(<db.port)" --nounixsocket
  wait_until listening "$(<db.port)"
  spawn parse env PORT="$PORT" PUBLIC_URL="$PUBLIC_URL" PASSWORD="$PASSWORD" \
    DATABASE_URL="mongodb://127.0.0.1:$(<db.port)/bikes" node "$HERE/parse_dashboard_seed/server.cjs"
  wait_until test -e seeded
}

truth_app() { DATABASE_URL="mongodb://127.0.0.1:$(<db.port)/bikes" node "$HERE/parse_dashboard_seed/truth.cjs"; }

main "$@"

#!/usr/bin/env bash
# bull-board in French, over the BullMQ queues of a shop, in a Redis of its own. It has no login.
source "$(dirname "$0")/lib.sh"

install_app() {
  apt_install redis-server
  npm_install "$CACHE/bullboard" @bull-board/express@9.10.1 @bull-board/api@9.10.1 bullmq@5.58.0 express@5.1.0
}

start_app() {
  free_port >redis.port
  spawn redis redis-server --bind 127.0.0.1 --port "$(<redis.port)" --save ''
  wait_until listening "$(<redis.port)"
  cp "$HERE"/bullboard_seed/*.mjs .
  ln -s "$CACHE/bullboard/node_modules" .
  spawn bullboard env NODE_ENV=production PORT="$PORT" node server.mjs
  wait_until http_ok "${URL}api/queues"
}

truth_app() { node truth.mjs; }

main "$@"

#!/usr/bin/env bash
# AdminJS on Express, Sequelize and a PostgreSQL of its own, for a firm that looks after buildings.
source "$(dirname "$0")/lib.sh"
export PATH=/usr/lib/postgresql/15/bin:$PATH
AS_OWNER=()
((EUID != 0)) || AS_OWNER=(setpriv --reuid postgres --regid postgres --clear-groups)  # PostgreSQL refuses root

install_app() {
  apt_install postgresql-15
  npm_install "$CACHE/adminjs" adminjs@7.8.17 @adminjs/express@6.1.1 @adminjs/sequelize@4.1.1 sequelize@6.37.7 \
    pg@8.16.3 express@4.21.2 express-session@1.18.2 express-formidable@1.2.0 tslib@2.8.1
}

start_app() {
  free_port >db.port
  mkdir db
  ((EUID != 0)) || { chmod o+x .; chown postgres db; }
  "${AS_OWNER[@]}" initdb -D db -U adminjs -A trust -E UTF8 --locale C.UTF-8 --no-sync >initdb.log
  spawn postgres "${AS_OWNER[@]}" postgres -D db -h 127.0.0.1 -p "$(<db.port)" -k '' -F
  wait_until pg_isready -q -h 127.0.0.1 -p "$(<db.port)"
  cp "$HERE/adminjs_seed/server.mjs" .
  ln -s "$CACHE/adminjs/node_modules" .
  spawn adminjs env NODE_ENV=production PORT="$PORT" PASSWORD="$PASSWORD" \
    DATABASE_URL="postgres://adminjs@127.0.0.1:$(<db.port)/postgres" node server.mjs
  wait_until http_ok "${URL}admin/frontend/assets/components.bundle.js"
}

truth_app() {
  psql -XAt -h 127.0.0.1 -p "$(<db.port)" -U adminjs postgres -c "SELECT json_build_object(
    'buildings', array(SELECT to_json(r) FROM (SELECT name, city FROM buildings) r),
    'contractors', array(SELECT to_json(r) FROM (SELECT name, phone, insured FROM contractors) r),
    'jobs', array(SELECT to_json(r) FROM (
      SELECT title, status, cost, coalesce(urgent, false) urgent, coalesce(notes, '') notes,
        b.name building, c.name contractor
      FROM jobs LEFT JOIN buildings b ON b.id = building_id LEFT JOIN contractors c ON c.id = contractor_id) r))"
}

main "$@"

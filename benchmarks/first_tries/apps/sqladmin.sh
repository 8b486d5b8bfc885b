#!/usr/bin/env bash
# SQLAdmin on Starlette, with jobs that belong to customers and technicians.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/sqladmin

install_app() { venv_install "$VENV" sqladmin==0.32.0 itsdangerous==2.2.0 uvicorn==0.34.0 "sqlalchemy[asyncio]"; }

start_app() {
  cp "$HERE/sqladmin_seed/workshop.py" .
  PASSWORD=$PASSWORD spawn sqladmin "$VENV/bin/uvicorn" workshop:app --host 127.0.0.1 --port "$PORT"
  wait_until http_ok "${URL}admin/login"
}

truth_app() {
  sql_json "$DIR/workshop.db" "customers=SELECT name, city, phone, account FROM customers" \
    "technicians=SELECT name FROM technicians" \
    "jobs=SELECT j.name, c.name customer, t.name technician, status, due, price FROM jobs j
       LEFT JOIN customers c ON c.id = customer_id LEFT JOIN technicians t ON t.id = technician_id"
}

main "$@"

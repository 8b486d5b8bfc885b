#!/usr/bin/env bash
# Modoboa's administration (Vue over REST, behind an OpenID login), in German, with no mail server behind it.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/modoboa-2.14.0
SEEDED=$VENV/seeded-$(cat "$HERE"/modoboa_seed/*.py | cksum | cut -d' ' -f1)

prepare() {
  cp "$HERE"/modoboa_seed/*.py .
  export PYTHONPATH=$PWD DJANGO_SETTINGS_MODULE=settings PASSWORD PUBLIC_URL
}

install_app() {
  apt_install gcc librrd-dev libmagic1 openssl rrdtool
  venv_install "$VENV" modoboa==2.14.0 django==5.2.19 django-oauth-toolkit==3.4.2 djangorestframework==3.18.3
  [[ -e $SEEDED ]] || (
    cd "$(mktemp -d "$VENV/seeding-XXXX")"
    prepare
    openssl genrsa -out oidc.pem 2048
    "$VENV/bin/django-admin" migrate -v 0
    "$VENV/bin/django-admin" load_initial_data --admin-username alice --no-frontend >/dev/null
    "$VENV/bin/django-admin" shell -v 0 -c "import seed"
    mv "$PWD" "$SEEDED"
  )
}

start_app() {
  prepare
  cp "$SEEDED"/{mail.db,oidc.pem} .
  "$VENV/bin/django-admin" createapplication public authorization-code --name modoboa_frontend --client-id frontend \
    --algorithm RS256 --redirect-uris "${PUBLIC_URL}login/logged" --skip-authorization --skip-checks >/dev/null
  spawn modoboa "$VENV/bin/django-admin" runserver --noreload --insecure "127.0.0.1:$PORT"
  wait_until http_ok "${URL}accounts/login/"
}

truth_app() {
  sql_json "$DIR/mail.db" \
    "domains=SELECT name, quota, default_mailbox_quota, enabled FROM admin_domain" \
    "accounts=SELECT username, first_name, last_name, is_active, secondary_email, quota, use_domain_quota
       FROM core_user u LEFT JOIN admin_mailbox ON user_id = u.id" \
    "aliases=SELECT address, enabled, description, expire_at FROM admin_alias WHERE NOT internal" \
    "recipients=SELECT a.address alias, r.address FROM modoboa_admin_aliasrecipient r
       JOIN admin_alias a ON a.id = alias_id WHERE NOT internal"
}

main "$@"

#!/usr/bin/env bash
# PostfixAdmin on SQLite and PHP's built-in server, with mailboxes and aliases in three domains.
source "$(dirname "$0")/lib.sh"
UNPACKED=$CACHE/postfixadmin

# The package is only unpacked, because installing it pulls in a web server.
install_app() {
  apt_install php-cli php-sqlite3 php-mbstring
  [[ ! -e $UNPACKED/.installed ]] || return 0
  mkdir -p "$UNPACKED"
  cd "$UNPACKED"
  apt-get -qq download postfixadmin || { apt-get -qq update && apt-get -qq download postfixadmin; }
  dpkg -x postfixadmin_*.deb .
  touch .installed
}

start_app() {
  cp -a "$UNPACKED/usr/share/postfixadmin" app
  rm app/{config.inc.php,config.local.php,templates_c}
  mkdir app/templates_c sessions
  cp "$UNPACKED/etc/postfixadmin/config.inc.php" app
  echo "<?php \$dbtype = 'sqlite'; \$dbname = '$DIR/mail.db'; \$dbuser = \$dbpass = '';" >app/dbconfig.inc.php
  echo "<?php \$CONF['emailcheck_resolve_domain'] = 'NO';" >app/config.local.php
  touch mail.db
  (cd app/public && php upgrade.php) >upgrade.log
  php app/scripts/postfixadmin-cli.php admin add admin@example.org \
    --password "$PASSWORD" --password2 "$PASSWORD" --superadmin 1 --active 1
  python3 - <<'PY'
import sqlite3
db = sqlite3.connect("mail.db")
def add(table, **row):
    db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", list(row.values()))
people = [f"{first}.{last}" for first in ("anna", "joanna", "kenji", "yuki") for last in ("mori", "morita", "sato", "ueda")]
teams = [team + end for team in ("billing", "jobs", "press", "sales", "support") for end in ("", "-2019", "-osaka")]
for domain in ("example.com", "example.org", "shop.example.com"):
    add("domain", domain=domain, description="", aliases=100, mailboxes=100, transport="virtual")
    for person in people:
        address = f"{person}@{domain}"
        add("mailbox", username=address, password="!", name=person.replace(".", " ").title(),
            maildir=f"{domain}/{person}/", local_part=person, domain=domain)
        add("alias", address=address, goto=address, domain=domain)
    for n, team in enumerate([*teams, "presales"]):
        add("alias", address=f"{team}@{domain}", goto=f"{people[n]}@{domain}", domain=domain)
db.commit()
PY
  spawn php env PHP_CLI_SERVER_WORKERS=3 php -d "session.save_path=$DIR/sessions" -S "127.0.0.1:$PORT" -t app/public
  wait_until http_ok "${URL}login.php"
}

truth_app() {
  sql_json "$DIR/mail.db" \
    "admins=SELECT username, superadmin, active FROM admin" \
    "domains=SELECT domain, description, aliases, mailboxes, active FROM domain" \
    "alias_domains=SELECT alias_domain, target_domain, active FROM alias_domain" \
    "mailboxes=SELECT username, name, quota, active FROM mailbox" \
    "aliases=SELECT address, goto, domain, active FROM alias"
}

main "$@"

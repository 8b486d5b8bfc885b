#!/usr/bin/env bash
# DAViCal's administration in French, on a PostgreSQL of its own, with people, rooms and groups.
source "$(dirname "$0")/lib.sh"
UNPACKED=$CACHE/davical
export PATH=/usr/lib/postgresql/15/bin:$PATH
AS_OWNER=()
((EUID != 0)) || AS_OWNER=(setpriv --reuid postgres --regid postgres --clear-groups)  # PostgreSQL refuses root

# The package is only unpacked, because installing it pulls in a web server.
install_app() {
  apt_install postgresql-15 locales php-cli php-{pgsql,xml} libawl-php libdbd-pg-perl libyaml-perl
  [[ ! -e $UNPACKED/.installed ]] || return 0
  mkdir -p "$UNPACKED/locales"
  cd "$UNPACKED"
  apt-get -qq download davical || { apt-get -qq update && apt-get -qq download davical; }
  dpkg -x davical_*.deb .
  localedef -i fr_FR -f UTF-8 locales/fr_FR.utf8
  touch .installed
}

start_app() {
  free_port >db.port
  mkdir db
  ((EUID != 0)) || { chmod o+x .; chown postgres db; }
  "${AS_OWNER[@]}" initdb -D db -U postgres -A trust -E UTF8 --no-locale --no-sync >initdb.log
  spawn postgres "${AS_OWNER[@]}" postgres -D db -h 127.0.0.1 -p "$(<db.port)" -k '' -F
  wait_until pg_isready -q -h 127.0.0.1 -p "$(<db.port)"
  cp -a "$UNPACKED/usr/share/davical" app
  PGHOST=127.0.0.1 PGPORT=$(<db.port) PGUSER=postgres app/dba/create-database.sh davical "$PASSWORD" >create.log
  seed
  mkdir -p app/config
  cat >app/config/config.php <<PHP
<?php
\$c->pg_connect[] = 'dbname=davical host=127.0.0.1 port=$(<db.port) user=davical_app';
\$c->default_locale = 'fr_FR';
PHP
  spawn php env LOCPATH="$UNPACKED/locales" PHP_CLI_SERVER_WORKERS=3 php -S "127.0.0.1:$PORT" -t app/htdocs
  wait_until http_ok "${URL}index.php"
}

query() { psql -qXAt -v ON_ERROR_STOP=1 -h 127.0.0.1 -p "$(<db.port)" -U postgres davical; }

seed() {
  query <<'SQL'
UPDATE usr SET locale = 'fr_FR';
CREATE TEMP TABLE names AS
  SELECT 1 kind, first || ' ' || last AS name, translate(lower(first || '.' || last), 'éè', 'ee') login
  FROM unnest(array['Anne', 'Jeanne', 'Léa', 'Luc', 'Lucie', 'René']) first,
    unnest(array['Blanc', 'Leblanc', 'Martin', 'Martinez', 'Moreau', 'Morel', 'Roux', 'Fabre-Petit']) last
  UNION ALL SELECT 2, 'Salle ' || room || annex, lower('salle-' || room || replace(annex, ' ', '-'))
  FROM unnest(array['Loire', 'Marne', 'Seine']) room, unnest(array['', ' 2']) annex
  UNION ALL SELECT 3, team || site, lower(team || replace(site, ' ', '-'))
  FROM unnest(array['Achats', 'Accueil', 'Atelier', 'Ventes']) team, unnest(array['', ' Lyon', ' Nantes']) site;
INSERT INTO usr (username, fullname, email, password, locale, date_format_type)
  SELECT login, name, login || '@example.org', '!', 'fr_FR', 'E' FROM names;
INSERT INTO principal (type_id, user_no, displayname, default_privileges)
  SELECT kind, user_no, name, privilege_to_bits(array['read-free-busy', 'schedule-deliver'])
  FROM names JOIN usr ON username = login;
INSERT INTO collection (user_no, parent_container, dav_name, dav_etag, dav_displayname, is_calendar, created, modified,
    resourcetypes)
  SELECT user_no, '/' || login || '/', '/' || login || '/calendar/', '-1', 'Agenda de ' || name, true, now(), now(),
    '<DAV::collection/><urn:ietf:params:xml:ns:caldav:calendar/>'
  FROM names JOIN usr ON username = login WHERE kind < 3;
INSERT INTO group_member (group_id, member_id)
  SELECT team.principal_id, person.principal_id FROM principal team, principal person
  WHERE team.displayname LIKE 'Accueil%' AND person.displayname LIKE '% Morel';
SQL
}

# Passwords are left out: this version fills the password fields with a placeholder, and stores it at every save.
truth_app() {
  query <<'SQL'
SELECT json_build_object(
  'principals', array(SELECT to_json(r) FROM (
    SELECT username, fullname, displayname, email, user_active, type_id,
      date_format_type, default_privileges FROM dav_principal) r),
  'admins', array(SELECT to_json(r) FROM (SELECT username FROM role_member JOIN usr USING (user_no)) r),
  'collections', array(SELECT to_json(r) FROM (
    SELECT username, dav_name, dav_displayname, is_calendar, is_addressbook, publicly_readable
    FROM collection JOIN usr USING (user_no)) r),
  'members', array(SELECT to_json(r) FROM (
    SELECT team.displayname team, person.username FROM group_member
    JOIN dav_principal team ON team.principal_id = group_id JOIN dav_principal person ON person.principal_id = member_id) r),
  'grants', array(SELECT to_json(r) FROM (SELECT by_principal, by_collection, to_principal, privileges FROM grants) r))
SQL
}

main "$@"

#!/usr/bin/env bash
# Zoph, a photo organiser, in Dutch, on a MariaDB of its own, with people, places, albums and photos.
source "$(dirname "$0")/lib.sh"
UNPACKED=$CACHE/zoph

# The package is only unpacked, because installing it pulls in a web server.
install_app() {
  apt_install mariadb-server-core mariadb-client-core php-cli php-{mysql,gd,xml,zip,mbstring}
  [[ ! -e $UNPACKED/.installed ]] || return 0
  mkdir -p "$UNPACKED"
  cd "$UNPACKED"
  apt-get -qq download zoph || { apt-get -qq update && apt-get -qq download zoph; }
  dpkg -x zoph_*.deb .
  touch .installed
}

start_app() {
  mkdir -p db sessions photos/{mid,thumb}
  spawn mariadb /usr/sbin/mariadbd --no-defaults --user="$(id -un)" --datadir="$DIR/db" --socket="$DIR/db.sock" \
    --skip-networking --skip-grant-tables --character-set-server=utf8mb4 --innodb-log-file-size=8M
  wait_until test -S db.sock
  mariadb --no-defaults -S db.sock -e 'CREATE DATABASE zoph'
  query <"$UNPACKED/usr/share/dbconfig-common/data/zoph/install/mysql"
  seed
  cp -a "$UNPACKED/usr/share/zoph/www/php" app
  sed -i "s|/etc/zoph.ini|$DIR/zoph.ini|" app/config.inc.php
  printf '%s\n' '[zoph]' 'db_host = localhost' 'db_name = zoph' 'db_user = zoph' 'db_pass = unused' \
    'db_prefix = zoph_' "php_location = $DIR/app" >zoph.ini
  # Debian's schema lacks a view that the home page needs.
  (cd app && php -d "pdo_mysql.default_socket=$DIR/db.sock" -r 'require "autoload.inc.php";
    db\db::setLoginDetails("localhost", "zoph", "zoph", "unused", "zoph_"); echo new tables\view_albums_details();') | query
  spawn php env PHP_CLI_SERVER_WORKERS=3 php -d "session.save_path=$DIR/sessions" \
    -d "pdo_mysql.default_socket=$DIR/db.sock" -d upload_max_filesize=16M -d post_max_size=16M \
    -S "127.0.0.1:$PORT" -t "$DIR/app"
  wait_until http_ok "${URL}logon.php"
}

query() { mariadb --no-defaults -S db.sock --default-character-set=utf8mb4 -Nr zoph; }

seed() {
  query <<SQL
UPDATE zoph_users SET password = '$(php -r 'echo password_hash($argv[1], PASSWORD_DEFAULT);' "$PASSWORD")';
UPDATE zoph_prefs SET language = 'nl';
REPLACE INTO zoph_conf (conf_id, value) VALUES ('interface.language', 'nl'), ('path.images', '$DIR/photos');
SQL
  python3 - <<'PY' | query
def add(table, **row):
    texts = ", ".join("'" + str(value).replace("'", "''") + "'" for value in row.values())
    print(f"INSERT INTO zoph_{table} ({', '.join(row)}) VALUES ({texts});")
towns = ["Delft", "Gouda", "Leiden", "Zwolle"]
places = [f"{kind} {name}" for kind in ("Camping", "Huis", "Molen") for name in ("De Eik", "De Eikel", "'t Zand", "Zeezicht")]
for n, place in enumerate(places):
    add("places", parent_place_id=1, title=place, address=f"Dorpsweg {3 * n + 1}", city=towns[n % 4], country="Nederland")
people = [(first, last) for first in ("Anne", "Annemiek", "Daniël", "Jan", "Janneke", "Piet")
          for last in ("Bakker", "Bakkers", "Bos", "Bosman", "Jansen", "Janssen", "Smit", "Visser-Mol")]
for n, (first, last) in enumerate(people):
    add("people", first_name=first, last_name=last, dob=f"{1950 + n}-{n % 12 + 1:02}-{n % 27 + 1:02}",
        email=f"familie{100 + 7 * n}@example.org")
albums = [name + end for name in ("Familie", "Feesten", "Tuin", "Vakanties") for end in ("", " 2019", " oud")]
for album in [*albums, "Sport 2019"]:
    add("albums", parent_album_id=1, album=album)
for n in range(24):
    add("photos", name=f"foto{n + 1}.jpg", path="", width=480, height=320, size=3000, date=f"2019-06-{n + 1:02}",
        time="12:00:00", location_id=n % 12 + 2)
    add("photo_albums", photo_id=n + 1, album_id=n % 12 + 2)
    add("photo_people", photo_id=n + 1, person_id=2 * n + 2, position=1)
PY
  php <<'PHP'
<?php
foreach (range(1, 24) as $n) {
    foreach (['' => 480, 'mid/mid_' => 480, 'thumb/thumb_' => 120] as $prefix => $width) {
        $picture = imagecreate($width, $width * 2 / 3);
        imagecolorallocate($picture, 10 * $n, 140, 250 - 10 * $n);
        imagejpeg($picture, "photos/{$prefix}foto$n.jpg");
    }
}
PHP
}

# table NAME COLUMN...: the query for a table's rows as JSON. A saved form turns NULL into empty text.
table() {
  local name=$1 pairs; shift
  pairs=$(for column; do printf ", '%s', coalesce(%s, '')" "$column" "$column"; done)
  echo "'$name', (SELECT json_arrayagg(json_object(${pairs#, })) FROM zoph_$name)"
}

truth_app() {
  query <<SQL
SELECT json_object(
  $(table people first_name last_name middle_name called dob dod email notes),
  $(table places title parent_place_id address city country),
  'albums', (SELECT json_arrayagg(json_object('album', a.album, 'parent', parent.album,
    'description', coalesce(a.album_description, '')))
    FROM zoph_albums a LEFT JOIN zoph_albums parent ON parent.album_id = a.parent_album_id),
  $(table photos name title description date location_id),
  $(table photo_albums photo_id album_id),
  $(table photo_people photo_id person_id))
SQL
}

main "$@"

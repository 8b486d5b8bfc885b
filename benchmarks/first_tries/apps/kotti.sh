#!/usr/bin/env bash
# Kotti in Dutch, with a club's news, minutes and activities.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/kotti

install_app() {
  venv_install "$VENV" kotti==2.0.9 kotti-tinymce==0.7.1 sqlalchemy==1.4.54 sqlalchemy-utils==0.41.2 'setuptools<81' \
    'bcrypt<5'
}

start_app() {
  cp "$HERE/kotti_seed/club.py" .
  cat >kotti.ini <<INI
[app:kotti]
use = egg:kotti
sqlalchemy.url = sqlite:///$DIR/kotti.db
pyramid.default_locale_name = nl
pyramid.includes = pyramid_tm
kotti.site_title = Roeivereniging De Reiger
kotti.secret = $PASSWORD
kotti.configurators = kotti_tinymce.kotti_configure
kotti.populators = kotti.populate.populate club.populate

[filter:fanstatic]
use = egg:fanstatic#fanstatic

[pipeline:main]
pipeline = fanstatic kotti

[server:main]
use = egg:waitress#main
listen = 127.0.0.1:$PORT
INI
  PYTHONPATH=$DIR spawn kotti "$VENV/bin/pserve" kotti.ini
  wait_until http_ok "${URL}@@login"
}

# The editor rewrites an accented letter as an entity whenever a page is saved.
truth_app() {
  sql_json "$DIR/kotti.db" "pages=SELECT n.title, p.title section, n.type, description, state,
      trim(replace(replace(replace(body, '<p>', ''), '</p>', ''), '&eacute;', 'é')) body
      FROM nodes n JOIN contents USING (id) JOIN documents d ON d.id = n.id LEFT JOIN nodes p ON p.id = n.parent_id" \
    "files=SELECT n.title, p.title section, description, f.filename, CAST(b.data AS TEXT) text
      FROM nodes n JOIN contents USING (id) JOIN files f ON f.id = n.id LEFT JOIN nodes p ON p.id = n.parent_id
      LEFT JOIN blobs b ON b.file_id = json_extract(f.data, '$.file_id')" \
    "tags=SELECT n.title page, t.title tag FROM tags_to_contents JOIN tags t ON t.id = tag_id
      JOIN nodes n ON n.id = content_id"
}

main "$@"

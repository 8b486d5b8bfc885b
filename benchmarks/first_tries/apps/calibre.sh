#!/usr/bin/env bash
# calibre's own content server (6.13 in Debian 12), with one library.
# Its only login is HTTP authentication, so it runs without one and lets this machine write.
source "$(dirname "$0")/lib.sh"
SEEDED=$CACHE/calibre

in_folder() { export HOME=$1 CALIBRE_CONFIG_DIRECTORY=$1/config LC_ALL=C.UTF-8 QT_QPA_PLATFORM=offscreen; }

install_app() (
  apt_install calibre
  [[ ! -e $SEEDED/.installed ]] || exit 0
  rm -rf "$SEEDED"
  mkdir -p "$SEEDED/Library"
  cd "$SEEDED"
  in_folder "$SEEDED"
  cat >seed.py <<'PY'
import io, itertools
from calibre.ebooks.metadata.book.base import Metadata
from calibre.library import db
library = db("Library").new_api
places = ("Harbour", "Glacier", "Café", "Desert", "Orchard", "Salt & Stone", "Winter", "Miller's")
kinds = ("Tales", "Tales 2019", "Tales Retold", "Letters", "Songs", "Songs Revisited", "Notebooks")
authors = ("Ann Lee", "Ann Leeson", "José Marín", "Priya Nair", "Omar Haddad")
for n, words in enumerate(itertools.product(places, kinds)):
    book = Metadata(" ".join(words), [authors[n % 5]])
    book.publisher, book.tags = ("Birch Press", "Birch Press Kids", "Cedar Books")[n % 3], [("Fiction", "Travel")[n % 2]]
    library.add_books([(book, {"TXT": io.BytesIO(book.title.encode())})], run_hooks=False)
PY
  calibre-debug seed.py
  touch .installed
)

start_app() {
  cp -r "$SEEDED/Library" .
  in_folder "$DIR"
  spawn calibre calibre-server --listen-on 127.0.0.1 --port "$PORT" --disable-use-bonjour \
    --disable-fallback-to-detected-interface "$DIR/Library" --enable-local-write
  wait_until listening "$PORT"
}

truth_app() {
  linked() {
    echo "(SELECT group_concat(name, ', ') FROM (SELECT name FROM $1s x JOIN books_$1s_link l ON l.$1 = x.id
      WHERE l.book = b.id ORDER BY name)) $1"
  }
  sql_json "$DIR/Library/metadata.db" "books=SELECT title, $(linked author), $(linked publisher), $(linked tag),
    (SELECT name FROM series s JOIN books_series_link l ON l.series = s.id WHERE l.book = b.id) series, series_index,
    (SELECT r.rating FROM ratings r JOIN books_ratings_link l ON l.rating = r.id WHERE l.book = b.id) rating,
    (SELECT text FROM comments WHERE book = b.id) comments,
    (SELECT group_concat(format || ' ' || uncompressed_size) FROM data WHERE book = b.id) formats FROM books b"
}

main "$@"

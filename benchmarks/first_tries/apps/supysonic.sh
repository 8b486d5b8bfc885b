#!/usr/bin/env bash
# Supysonic's web interface, for a music server with listeners and playlists. The tracks have no files.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/supysonic-0.7.9

install_app() { venv_install "$VENV" supysonic==0.7.9 flask==3.1.3 peewee==4.5.6; }

start_app() {
  cat >supysonic.conf <<INI
[base]
database_uri = sqlite:///$DIR/music.db

[webapp]
cache_dir = $DIR/cache
mount_api = off

[daemon]
socket = $DIR/daemon.sock
INI
  "$VENV/bin/python" - "$PASSWORD" <<'PY'
import os, sys
from supysonic.db import Album, Artist, Folder, Playlist, Track, init_database
from supysonic.managers.user import UserManager

init_database(f"sqlite:///{os.getcwd()}/music.db")
alice = UserManager.add("alice", sys.argv[1], mail="alice@example.test", admin=True)
given, endings = ["ben", "dana", "jordana", "noé", "omar", "rosa", "sam"], ["", "2", ".k", ".kim", "-tv", "_phone", ".o'neil", ".old"]
for n, name in enumerate([first + ending for first in given for ending in endings] + ["theodora"]):
    UserManager.add(name, os.urandom(12).hex(), mail=f"listener{100 + 7 * n}@example.test")

folder = Folder.create(root=True, name="Music", path=f"{os.getcwd()}/music")
bands = ["The Paper Kettles", "Mira & the Moths", "Léo Marchal", "North Pier", "Quiet Engines", "Odile Vance", "Tin Orchard"]
albums = [Album.create(name=f"Volume {n + 1}", artist=Artist.create(name=band)) for n, band in enumerate(bands)]
words = ["Amber", "Broken", "Distant", "Hollow", "Late", "Silver", "Winter's", "Yellow"], ["Bridges", "Lanterns", "Letters", "Rivers", "Signals", "Streets", "Tides", "Windows"]
tracks = [
    Track.create(
        disc=1, number=n // 7 + 1, title=title, duration=150 + 3 * n, album=albums[n % 7], artist=albums[n % 7].artist,
        bitrate=192, path=f"{folder.path}/{n}.mp3", last_modification=0, root_folder=folder, folder=folder,
    )
    for n, title in enumerate(f"{first} {second}" for first in words[0] for second in words[1])
]
moods = ["Morning", "Road trip", "Rock & roll", "Café", "Kids' party", "Workout", "Dinner", "Focus", "Rainy day"]
names = [mood + ending for mood in moods for ending in ("", " 2", " 2025", " mix", " mix (old)", " slow")]
for n, name in enumerate([*names, "Sunday jazz live"]):
    chosen = [tracks[(11 * n + 5 * step) % 64] for step in range(4 + n % 5)]
    Playlist.create(user=alice, name=name, tracks=",".join(str(track.id) for track in chosen))
PY
  spawn supysonic "$VENV/bin/flask" --app supysonic.web:create_application run --host 127.0.0.1 --port "$PORT"
  wait_until http_ok "${URL}user/login"
}

truth_app() {
  sql_json "$DIR/music.db" "users=SELECT name, mail, admin FROM user" \
    "playlists=SELECT p.name, u.name owner, public, tracks FROM playlist p LEFT JOIN user u ON u.id = user_id" \
    "tracks=SELECT t.id, title, a.name artist FROM track t JOIN artist a ON a.id = artist_id"
}

main "$@"

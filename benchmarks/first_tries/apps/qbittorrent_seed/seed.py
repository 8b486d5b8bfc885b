"""Adds paused torrents through qBittorrent's API. They are private, have no trackers, and describe made-up files."""

import hashlib
import os
import sys
import time
from itertools import product
from json import loads
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

PIECE = 2**20
CATEGORIES = ("Archive", "Archive 2019", "Cours d'été", "Maps & charts", "Research data", "Teaching")
opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())


def call(path: str, **fields: str) -> bytes:
    return opener.open(f"{sys.argv[1]}api/v2/{path}", urlencode(fields).encode()).read()


def encoded(value: dict | int | str | bytes) -> bytes:
    if isinstance(value, dict):
        return b"d%se" % b"".join(encoded(key) + encoded(value[key]) for key in sorted(value))
    if isinstance(value, int):
        return b"i%de" % value
    data = value.encode() if isinstance(value, str) else value
    return b"%d:%s" % (len(data), data)


def add(name: str, pieces: int, category: str, comment: str) -> None:
    hashes = hashlib.sha1(name.encode()).digest() * pieces
    info = {"name": name, "length": pieces * PIECE, "piece length": PIECE, "pieces": hashes, "private": 1}
    parts = {
        'name="paused"': b"true",
        'name="category"': category.encode(),
        'name="torrents"; filename="made-up.torrent"\r\nContent-Type: application/x-bittorrent': encoded(
            {"info": info, "comment": comment}
        ),
    }
    head = b"--part\r\nContent-Disposition: form-data; %s\r\n\r\n%s\r\n"
    body = b"".join(head % (field.encode(), data) for field, data in parts.items()) + b"--part--\r\n"
    headers = {"Content-Type": "multipart/form-data; boundary=part"}
    opener.open(Request(f"{sys.argv[1]}api/v2/torrents/add", body, headers)).read()


call("auth/login", username="alice", password=os.environ["PASSWORD"])
for category in CATEGORIES:
    call("torrents/createCategory", category=category, savePath="")
places = ("Harbour", "Forest", "Glacier", "Café street", "River & lake", "St John's", "Desert", "Valley")
kinds = ("photos 2019", "photos", "photos raw", "survey", "surveys", "sound recordings", "maps")
for n, words in enumerate(product(places, kinds)):
    add(" ".join(words), 12 + 7 * n, ("", "Archive 2019", "Teaching")[n % 3], f"Catalogue no. {4102 + 37 * n}")
deadline = time.monotonic() + 60
while [torrent["state"] for torrent in loads(call("torrents/info"))] != ["pausedDL"] * len(places) * len(kinds):
    if time.monotonic() > deadline:
        sys.exit("qBittorrent did not take every torrent")
    time.sleep(0.2)

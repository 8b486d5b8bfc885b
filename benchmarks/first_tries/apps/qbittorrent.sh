#!/usr/bin/env bash
# qBittorrent's web UI (4.5.2 in Debian 12), with paused torrents and every way of finding peers turned off.
source "$(dirname "$0")/lib.sh"

install_app() { apt_install qbittorrent-nox; }

password_hash() {
  python3 - "$PASSWORD" <<'PY'
import base64, hashlib, os, sys
salt = os.urandom(16)
key = hashlib.pbkdf2_hmac("sha512", sys.argv[1].encode(), salt, 100_000)
print(b":".join(map(base64.b64encode, (salt, key))).decode())
PY
}

start_app() {
  mkdir -p qBittorrent/config
  cat >qBittorrent/config/qBittorrent.conf <<INI
[LegalNotice]
Accepted=true

[BitTorrent]
Session\AddTorrentPaused=true
Session\DHTEnabled=false
Session\LSDEnabled=false
Session\PeXEnabled=false
Session\Interface=lo
Session\InterfaceName=lo
Session\InterfaceAddress=127.0.0.1
Session\Port=$(free_port)
Session\QueueingSystemEnabled=false

[Network]
PortForwardingEnabled=false

[Preferences]
Connection\ResolvePeerCountries=false
General\Locale=en
WebUI\Address=127.0.0.1
WebUI\Port=$PORT
WebUI\UseUPnP=false
WebUI\Username=alice
WebUI\Password_PBKDF2="@ByteArray($(password_hash))"
; The Host header names the proxy's port.
WebUI\HostHeaderValidation=false
INI
  echo "$URL" >url
  HOME=$DIR LC_ALL=C.UTF-8 spawn qbittorrent qbittorrent-nox --profile="$DIR"
  wait_until http_ok "$URL"
  PASSWORD=$PASSWORD python3 "$HERE/qbittorrent_seed/seed.py" "$URL"
}

truth_app() {
  python3 - "$(<url)" "$PASSWORD" <<'PY'
import json, sys
from urllib.parse import urlencode
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener
opener = build_opener(ProxyHandler({}), HTTPCookieProcessor())
call = lambda path, **fields: opener.open(f"{sys.argv[1]}api/v2/{path}", urlencode(fields).encode()).read()
call("auth/login", username="alice", password=sys.argv[2])
FIELDS = "name category tags state size save_path dl_limit up_limit ratio_limit auto_tmm seq_dl f_l_piece_prio".split()
torrents = [
    {field: torrent[field] for field in FIELDS}
    | {"hash": torrent["hash"], "comment": json.loads(call("torrents/properties", hash=torrent["hash"]))["comment"]}
    for torrent in json.loads(call("torrents/info"))
]
categories = list(json.loads(call("torrents/categories")).values())
tags = [{"name": name} for name in json.loads(call("torrents/tags"))]
call("auth/logout")
print(json.dumps({"torrents": torrents, "categories": categories, "tags": tags}))
PY
}

main "$@"

#!/usr/bin/env bash
# MinIO's console, with buckets of small documents, and users in groups.
source "$(dirname "$0")/lib.sh"
PREFIX=$CACHE/minio

install_app() {
  [[ -x $PREFIX/bin/minio ]] || micromamba create -q -y -p "$PREFIX" -c conda-forge minio-server=2025.01.20.14.49.07
}

start_app() {
  echo "${URL}api/v1" >api
  spawn minio env -i HOME="$DIR" PATH="$PATH" MINIO_ROOT_USER=alice MINIO_ROOT_PASSWORD="$PASSWORD" MINIO_UPDATE=off \
    MINIO_CALLHOME_ENABLE=off MINIO_BROWSER_LOGIN_ANIMATION=off \
    "$PREFIX/bin/minio" server --address "127.0.0.1:$(free_port)" --console-address "127.0.0.1:$PORT" data
  wait_until http_ok "${URL}api/v1/login"
  with_api <<'PY'
def upload(bucket, name):
    text = f"The text of {name}.\n"
    part = f'--edge\r\nContent-Disposition: form-data; name="{len(text.encode())}"; filename="file"\r\n'
    send("POST", f"buckets/{bucket}/objects/upload?prefix={quote(name)}",
         f"{part}Content-Type: text/plain\r\n\r\n{text}\r\n--edge--\r\n".encode(), "multipart/form-data; boundary=edge")


for team in ("contracts", "invoices", "reports"):
    for bucket in (team, f"{team}-archive"):
        call("POST", "buckets", name=bucket)
        for firm in ("Amber Foods", "Birch & Sons", "Café Léger", "O'Neill Farm"):
            for end in (" 2025.txt", " 2025 draft.txt", " 2026.txt"):
                upload(bucket, firm + end)
call("POST", "buckets", name="payroll-archive")
users = [f"{first}.{last}" for first in ("ann", "joann", "dev", "erin") for last in ("hart", "hartley", "lund")]
for user in users:
    call("POST", "users", accessKey=user, secretKey="never-used-" + user, groups=[], policies=["readonly"])
for group in ("audit", "audit-external", "finance", "finance-leads", "legal"):
    call("POST", "groups", group=group, members=["erin.lund"])
PY
}

truth_app() {
  with_api <<'PY'
buckets = [bucket["name"] for bucket in call("GET", "buckets")["buckets"]]
users = [call("GET", f"user/{quote(user['accessKey'])}") for user in call("GET", "users?limit=1000")["users"]]
print(json.dumps({
    "buckets": [{"name": name} for name in buckets],
    "objects": [
        {"bucket": bucket, "name": found["name"],
         "text": send("GET", f"buckets/{bucket}/objects/download?prefix={quote(found['name'])}").decode()}
        for bucket in buckets
        for found in call("GET", f"buckets/{bucket}/objects?recursive=true&limit=1000")["objects"] or []
    ],
    "users": [{"name": user["accessKey"], "status": user["status"], "policies": sorted(user["policy"] or []),
               "groups": sorted(user["memberOf"] or [])} for user in users],
    "groups": [{"name": name} for name in call("GET", "groups?limit=1000")["groups"]],
}))
PY
}

# Runs the Python on standard input, in which `call` and `send` ask the console's API as alice.
with_api() {
  python3 - "$(<api)" "$PASSWORD" "$(cat)" <<'PY'
import json, sys, urllib.request as web
from urllib.parse import quote
api, password, script = sys.argv[1:]
client = web.build_opener(web.ProxyHandler({}), web.HTTPCookieProcessor())


def send(method, path, body=None, kind="application/json"):
    return client.open(web.Request(f"{api}/{path}", body, {"Content-Type": kind}, method=method)).read()


def call(method, path, **fields):
    return json.loads(send(method, path, json.dumps(fields).encode() if fields else None) or "null")


call("POST", "login", accessKey="alice", secretKey=password)
exec(script)
PY
}

main "$@"

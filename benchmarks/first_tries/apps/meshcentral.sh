#!/usr/bin/env bash
# MeshCentral in German, with a firm's computers as devices that have no agent. Nothing ever connects to them.
source "$(dirname "$0")/lib.sh"

# MeshCentral would fetch otplib by itself at its first start.
install_app() { npm_install "$CACHE/meshcentral" meshcentral@1.1.55 otplib@12.0.1; }

start_app() {
  mkdir data
  # With tlsOffload it speaks plain HTTP, and with WANonly it does not scan the network.
  cat >data/config.json <<JSON
{
  "settings": {
    "cert": "127.0.0.1", "WANonly": true, "tlsOffload": "127.0.0.1",
    "port": $PORT, "portBind": "127.0.0.1", "exactPorts": true, "aliasPort": $PUBLIC_PORT, "redirPort": 0, "mpsPort": 0,
    "selfUpdate": false, "autoBackup": false, "noAgentUpdate": 1, "amtManager": false, "amtScanner": false,
    "agentTimeStampServer": false
  },
  "domains": {"": {"newAccounts": false, "myServer": false}}
}
JSON
  local server=(node "$CACHE/meshcentral/node_modules/meshcentral/meshcentral.js")
  server+=(--datapath "$DIR/data" --filespath "$DIR/files")
  "${server[@]}" --createaccount alice --pass "$PASSWORD"
  "${server[@]}" --adminaccount alice
  seed
  spawn meshcentral "${server[@]}"
  wait_until http_ok "$URL"
}

# The database is a log of JSON lines, in which the last line with an id counts.
# The groups go straight into it, because with WANonly the API makes none for devices without an agent.
seed() {
  python3 - <<'PY'
import base64, hashlib, json
def new(kind, name, **fields):
    key = base64.b64encode(hashlib.sha384(name.encode()).digest(), b"@$").decode()
    return {"_id": f"{kind}//{key}", "type": kind, "domain": "", "name": name, "mtype": 3, **fields}
all_rights = 0xFFFFFFFF
groups = [
    new("mesh", name, desc="", links={"user//alice": {"name": "alice", "rights": all_rights}})
    for name in ["Büro Köln", "Büro Köln Süd", "Büro München", "Lager", "Lager Nord", "Werkstatt & Labor"]
]
places = ["Empfang", "Buchhaltung", "Einkauf", "Versand", "Kasse", "Küche", "Prüfstand", "Archiv"]
kinds = ["PC", "PC-2", "PC-alt", "Laptop", "Laptop-2", "Server", "Server-Test"]
devices = [
    new("node", name, meshid=groups[n % 6]["_id"], host=f"pc{101 + n}.test", icon=1,
        agent={"id": 6 if "Server" in name else 4, "caps": 0})
    for n, name in enumerate([f"{place}-{kind}" for place in places for kind in kinds] + ["Kantine-PC-alt"])
]
with open("data/meshcentral.db", "r+", encoding="utf-8") as log:
    *_, alice = (record for record in map(json.loads, log) if record.get("_id") == "user//alice")
    alice.update(lang="de", links={group["_id"]: {"rights": all_rights} for group in groups})
    log.writelines(json.dumps(record) + "\n" for record in [alice, *groups, *devices])
PY
}

truth_app() {
  python3 - <<'PY'
import json
with open("data/meshcentral.db", encoding="utf-8") as log:
    records = {record.get("_id"): record for record in map(json.loads, log)}
def of_type(kind):
    return [record for record in records.values() if record.get("type") == kind]
print(json.dumps({
    "groups": [{"name": group["name"], "deleted": "deleted" in group} for group in of_type("mesh")],
    "devices": [
        {"name": node["name"], "host": node.get("host"), "system": node["agent"]["id"], "icon": node["icon"],
         "group": records[node["meshid"]]["name"], "description": node.get("desc", ""), "tags": node.get("tags", [])}
        for node in of_type("node")
    ],
    "notes": [{"text": note["value"]} for note in of_type("note")],
    "users": [{"name": user["name"]} for user in of_type("user")],
}))
PY
}

main "$@"

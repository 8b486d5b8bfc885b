#!/usr/bin/env bash
# hledger-web (1.25 in Debian 12), with a household's journal and files of prices. It has no login.
source "$(dirname "$0")/lib.sh"

install_app() { apt_install hledger hledger-web; }

seed() {
  python3 - <<'PY'
from datetime import date, timedelta
from pathlib import Path
PRICES = {"currencies": "USD", "currencies-2019": "GBP", "funds": "WORLD", "metals": "GOLD", "shares-europe": "ACME"}
for n, (name, symbol) in enumerate(PRICES.items(), 1):
    Path(f"{name}.journal").write_text("".join(f"P 2025-0{m}-01 {symbol} {n * 7 + m}.25 EUR\n" for m in range(1, 7)))
SPENDING = [
    ("Roof repair", "house:repairs"), ("Roof repair 2019", "house:repairs 2019"), ("Rent", "house:rent"),
    ("Café Müller", "food:café"), ("Corner shop", "food:groceries"), ("Corner shops", "food:groceries abroad"),
    ("Season ticket", "travel:rail"), ("Railcard", "travel:railcard"), ("Gas & power", "house:gas & power"),
    ("Bookshop", "leisure:books"), ("Cinema", "leisure:cinema"), ("Dentist", "health:dentist"),
]
SOURCES = ["assets:bank:current", "assets:bank:current joint", "assets:cash", "liabilities:card", "assets:bank:savings"]
entries = [f"include {name}.journal" for name in PRICES]
for n in range(72):
    payee, account = SPENDING[n % len(SPENDING)]
    day, amount = date(2025, 1, 3) + timedelta(4 * n), 8 + n * 1337 % 9000 / 100
    entries.append(f"\n{day} {payee}\n    expenses:{account}  {amount:.2f} EUR\n    {SOURCES[n % len(SOURCES)]}")
Path("main.journal").write_text("\n".join(entries) + "\n")
PY
}

start_app() {
  export LC_ALL=C.UTF-8
  seed
  spawn hledger hledger-web --serve -f main.journal --host 127.0.0.1 --port "$PORT" --base-url "${PUBLIC_URL%/}" \
    --capabilities view,add,manage
  wait_until http_ok "${URL}journal"
}

truth_app() {
  LC_ALL=C.UTF-8 python3 - <<'PY'
import csv, itertools, json, pathlib, subprocess
lines = subprocess.check_output("hledger -f main.journal print -x -O csv".split(), text=True).splitlines()
transactions = []
for _, group in itertools.groupby(csv.DictReader(lines), lambda posting: posting["txnidx"]):
    postings = list(group)
    head = {field: postings[0][field] for field in ("date", "status", "code", "description", "comment")}
    transactions.append(head | {"postings": [[p["account"], f"{p['amount']} {p['commodity']}"] for p in postings]})
prices = [
    {"file": path.name, "line": line.strip()}
    for path in pathlib.Path().glob("*.journal") if path.name != "main.journal"
    for line in path.read_text().splitlines() if line.strip()
]
print(json.dumps({"transactions": transactions, "prices": prices}))
PY
}

main "$@"

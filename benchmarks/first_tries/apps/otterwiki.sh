#!/usr/bin/env bash
# Otter Wiki (Flask), with 65 pages in a git repository.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/otterwiki-2.26.1

install_app() {
  apt_install git
  venv_install "$VENV" otterwiki==2.26.1
}

start_app() {
  export HOME=$DIR OTTERWIKI_SETTINGS=$DIR/settings.cfg PASSWORD
  git config --global user.name Bob
  git config --global user.email bob@example.test
  git init -q -b main pages
  cat >settings.cfg <<CONF
REPOSITORY = "$DIR/pages"
SQLALCHEMY_DATABASE_URI = "sqlite:///$DIR/wiki.db"
SECRET_KEY = "a-key-for-the-first-tries"
SITE_NAME = "Facilities"
READ_ACCESS = WRITE_ACCESS = ATTACHMENT_ACCESS = "REGISTERED"
RETAIN_PAGE_NAME_CASE = True
CONF
  python3 - <<'PY'
from pathlib import Path
places = "Roof Boiler Window Garden Lift Kitchen Garage Fence".split()
jobs = ["repair", "repair 2019", "repairs", "survey", "cleaning", "inspection"]
titles = [f"{place} {job}" for place in places for job in jobs]
titles += [f"{name} {year}" for name in ("Budget", "Fire drill", "Key list") for year in range(2020, 2024)]
titles += ["Café menu", "Caretaker's duties", "Health & safety", "Cellar drying extra", "Home"]
for n, title in enumerate(titles):
    text = f"# {title}\n\nAsk at desk {n + 1} before any work starts.\n\nSee also [[{titles[(n + 7) % len(titles)]}]].\n"
    Path("pages", f"{title}.md").write_text(text)
Path("pages/Roof survey").mkdir()
Path("pages/Roof survey/quote.txt").write_text("Scaffolding and two days of work.\n")
PY
  git -C pages add .
  git -C pages commit -qm "Import the handbook"
  "$VENV/bin/python" - <<'PY'
import datetime, os
from werkzeug.security import generate_password_hash
from otterwiki.server import app, db
from otterwiki.models import User
with app.app_context():
    now = datetime.datetime.now()
    db.session.add(User(name="Alice", email="alice@example.test", password_hash=generate_password_hash(os.environ["PASSWORD"]),
                        first_seen=now, last_seen=now, is_approved=True, email_confirmed=True))
    db.session.commit()
PY
  spawn otterwiki "$VENV/bin/flask" --app otterwiki.server run --host 127.0.0.1 --port "$PORT"
  wait_until http_ok "${URL}-/login"
}

truth_app() {
  python3 - <<'PY'
import json, pathlib, subprocess, zlib
def git(*words):
    return subprocess.check_output(["git", "-C", "pages", *words], text=True).split("\0")[:-1]
files = {name: pathlib.Path("pages", name) for name in git("ls-files", "-z")}
print(json.dumps({
    "pages": [{"title": name[:-3], "lines": [line for line in path.read_text().splitlines() if line]}
              for name, path in files.items() if name.endswith(".md")],
    "attachments": [{"path": name, "crc": zlib.crc32(path.read_bytes())} for name, path in files.items() if not name.endswith(".md")],
    "commits": [{"message": message} for message in git("log", "-z", "--format=%s")],
}))
PY
}

main "$@"

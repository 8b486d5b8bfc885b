#!/usr/bin/env bash
# Lektor's admin (React over JSON), on the project that `lektor quickstart` makes, with a blog of 57 posts.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/lektor

install_app() { venv_install "$VENV" lektor==3.3.14; }

start_app() {
  export HOME=$DIR XDG_CACHE_HOME=$DIR/cache
  printf 'Alice\ny\ny\n' | "$VENV/bin/lektor" quickstart --name Allotment --path "$DIR/site" >/dev/null
  "$VENV/bin/python" - <<'PY'
import datetime, pathlib
from lektor.utils import slugify

crops = ["Tomatoes", "Leeks", "Apples", "Peas & beans", "Mâche", "Lamb's lettuce", "Rhubarb", "Garlic"]
angles = ["in spring", "in spring 2019", "in pots", "from seed", "from seeds", "under glass", "for beginners"]
titles = [f"{crop} {angle}" for crop in crops for angle in angles] + ["Compost heaps compared"]
for n, title in enumerate(titles):
    folder = pathlib.Path("site/content/blog", slugify(title))
    folder.mkdir()
    fields = {"title": title, "author": ["Ann Hart", "Bilal Khan", "Erin Moss"][n % 3],
              "pub_date": datetime.date(2024, 1, 8) + datetime.timedelta(weeks=n), "body": "Notes from the plot."}
    (folder / "contents.lr").write_text("---\n".join(f"{key}: {value}\n" for key, value in fields.items()), "utf-8")
PY
  # The admin's search knows only the pages that have been built.
  "$VENV/bin/lektor" --project site build --output-path "$DIR/built" >/dev/null
  spawn lektor "$VENV/bin/lektor" --project site server --host 127.0.0.1 --port "$PORT" --output-path "$DIR/built"
  wait_until http_ok "${URL}admin/api/ping"
}

truth_app() {
  "$VENV/bin/python" - <<'PY'
import hashlib, json, pathlib
from lektor.metaformat import tokenize

content, tables = pathlib.Path("site/content"), {"pages": [], "attachments": []}
for path in content.rglob("*"):
    place = {"path": path.parent.relative_to(content).as_posix()}
    if path.name == "contents.lr":
        fields = tokenize(path.read_bytes().splitlines(keepends=True), encoding="utf-8")
        tables["pages"].append(place | {key: text for key, lines in fields if (text := "".join(lines).strip())})
    elif path.is_file():
        tables["attachments"].append(place | {"name": path.name, "sha1": hashlib.sha1(path.read_bytes()).hexdigest()})
print(json.dumps(tables))
PY
}

main "$@"

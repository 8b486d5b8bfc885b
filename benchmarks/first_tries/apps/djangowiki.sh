#!/usr/bin/env bash
# django-wiki with its usual plugins, holding a housing co-operative's handbook.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/djangowiki-0.13.0
SEEDED=$VENV/seeded-$(cat "$HERE"/djangowiki_seed/*.py | cksum | cut -d' ' -f1).db

prepare() {
  cp "$HERE"/djangowiki_seed/*.py .
  export PYTHONPATH=$PWD DJANGO_SETTINGS_MODULE=settings PASSWORD
}

install_app() {
  venv_install "$VENV" wiki==0.13.0 django==5.2.20
  [[ -e $SEEDED ]] || (
    cd "$(mktemp -d "$VENV/seeding-XXXX")"
    prepare
    "$VENV/bin/django-admin" migrate -v 0
    "$VENV/bin/django-admin" shell -v 0 -c "import seed"
    mv wiki.db "$SEEDED"
    rm -r "$PWD"
  )
}

start_app() {
  prepare
  cp "$SEEDED" wiki.db
  spawn wiki "$VENV/bin/django-admin" runserver --noreload --insecure "127.0.0.1:$PORT"
  wait_until http_ok "${URL}_accounts/login/"
}

truth_app() {
  sql_json "$DIR/wiki.db" \
    "articles=SELECT r.title, u.slug, pr.title parent, r.content, r.user_message summary, r.revision_number revision,
       r.deleted, r.locked, a.other_read, a.other_write
       FROM wiki_article a JOIN wiki_articlerevision r ON r.id = a.current_revision_id
       LEFT JOIN wiki_urlpath u ON u.article_id = a.id LEFT JOIN wiki_urlpath pu ON pu.id = u.parent_id
       LEFT JOIN wiki_article pa ON pa.id = pu.article_id
       LEFT JOIN wiki_articlerevision pr ON pr.id = pa.current_revision_id" \
    "attachments=SELECT r.title article, t.original_filename name, v.description, v.deleted, v.file
       FROM wiki_attachments_attachmentrevision v
       JOIN wiki_attachments_attachment t ON t.reusableplugin_ptr_id = v.attachment_id
       JOIN wiki_articleplugin p ON p.id = v.attachment_id JOIN wiki_article a ON a.id = p.article_id
       JOIN wiki_articlerevision r ON r.id = a.current_revision_id" |
    python3 -c '
import json, pathlib, sys, zlib
tables = json.load(sys.stdin)
for row in tables["attachments"]:
    row["crc"] = zlib.crc32(pathlib.Path("media", row.pop("file")).read_bytes())
print(json.dumps(tables))'
}

main "$@"

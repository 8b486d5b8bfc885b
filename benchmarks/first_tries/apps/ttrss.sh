#!/usr/bin/env bash
# Tiny Tiny RSS on a PostgreSQL of its own, with feeds and articles. No updater runs, so no feed is ever fetched.
source "$(dirname "$0")/lib.sh"
UNPACKED=$CACHE/ttrss
export PATH=/usr/lib/postgresql/15/bin:$PATH
AS_OWNER=()
((EUID != 0)) || AS_OWNER=(setpriv --reuid postgres --regid postgres --clear-groups)  # neither program runs as root

# The package is only unpacked, because installing it pulls in a web server. Its links to libraries are relative.
install_app() {
  apt_install postgresql-15 php-cli php-{pgsql,xml,intl,mbstring,php-gettext,psr-log} \
    libjs-{dojo-core,dojo-dijit,scriptaculous} fonts-material-design-icons-iconfont
  [[ ! -e $UNPACKED/.installed ]] || return 0
  mkdir -p "$UNPACKED"
  cd "$UNPACKED"
  apt-get -qq download tt-rss || { apt-get -qq update && apt-get -qq download tt-rss; }
  dpkg -x tt-rss_*.deb .
  ln -sf /usr/share/{php,javascript,fonts,fonts-material-design-icons-iconfont} usr/share
  touch .installed
}

start_app() {
  free_port >db.port
  mkdir -p db lock cache/{images,upload,export,feeds}
  ((EUID != 0)) || { chmod o+x .; chown postgres db; }
  "${AS_OWNER[@]}" initdb -D db -U ttrss -A trust -E UTF8 --no-locale --no-sync >initdb.log
  spawn postgres "${AS_OWNER[@]}" postgres -D db -h 127.0.0.1 -p "$(<db.port)" -k '' -F
  wait_until pg_isready -q -h 127.0.0.1 -p "$(<db.port)"
  query <"$UNPACKED/usr/share/tt-rss/schema/ttrss_schema_pgsql.sql" 2>schema.log
  seed
  cp -a "$UNPACKED/usr/share" share
  rm share/tt-rss/www/{config.php,feed-icons}
  mkdir share/tt-rss/www/feed-icons
  echo "<?php \$dbtype = 'pgsql'; \$dbserver = '127.0.0.1'; \$dbport = $(<db.port);
    \$dbuser = \$dbpass = 'ttrss'; \$dbname = 'postgres';" >database.php
  sed -e "s|/etc/tt-rss|$DIR|; s|%SELF_URL_PATH|$PUBLIC_URL|; s|/var/lib/tt-rss|$DIR/lock|" \
    -e "s|/var/cache/tt-rss|$DIR/cache|; /CHECK_FOR_UPDATES/s/true/false/; /LOG_DESTINATION/s/syslog//" \
    "$UNPACKED/etc/tt-rss/config.php" >share/tt-rss/www/config.php
  ((EUID != 0)) || chown -R postgres lock cache share/tt-rss/www/feed-icons
  spawn php "${AS_OWNER[@]}" env PHP_CLI_SERVER_WORKERS=4 php -S "127.0.0.1:$PORT" -t share/tt-rss/www
  wait_until http_ok "$URL"
}

query() { psql -qXAt -v ON_ERROR_STOP=1 -h 127.0.0.1 -p "$(<db.port)" -U ttrss postgres; }

seed() {
  query <<SQL
UPDATE ttrss_users SET login = 'alice', pwd_hash = 'SHA1:$(printf %s "$PASSWORD" | sha1sum | cut -c-40)';
INSERT INTO ttrss_feed_categories (owner_uid, title) SELECT 1, unnest(array['Food', 'Local', 'Outdoors', 'Science', 'Work']);
INSERT INTO ttrss_feeds (owner_uid, title, cat_id, feed_url, site_url, last_updated)
  SELECT 1, topic || ' ' || form, (t + 1) / 2, 'http://feeds.invalid/' || t || '-' || f, 'http://feeds.invalid/', now()
  FROM unnest(array['Baker''s', 'Café', 'Harbour', 'Town & Country', 'Cycling', 'Garden', 'Astronomy', 'Ocean',
    'Design', 'Payroll']) WITH ORDINALITY topics (topic, t),
  unnest(array['News', 'Newsletter', 'Weekly', 'Weekly Digest', 'Notes', 'Review Archive']) WITH ORDINALITY forms (form, f);
INSERT INTO ttrss_entries (title, guid, link, updated, content, content_hash, date_entered, date_updated, author)
  SELECT headline, id || ':' || n, feed_url || '/' || n, now() - n * interval '2 days',
    '<p>' || headline || ', as told by ' || title || '.</p>', '', now() - n * interval '2 days', now(), 'The editors'
  FROM ttrss_feeds, unnest(array['Plans for spring', 'Plans for spring, part 2', 'Letters from readers',
    'The year in numbers']) WITH ORDINALITY headlines (headline, n);
INSERT INTO ttrss_user_entries (ref_id, uuid, feed_id, owner_uid, tag_cache, label_cache)
  SELECT id, '', split_part(guid, ':', 1)::int, 1, '', '' FROM ttrss_entries;
SQL
}

# Whether an article is unread is left out: looking at it changes that.
truth_app() {
  query <<'SQL'
SELECT json_build_object(
  'feeds', array(SELECT to_json(r) FROM (
    SELECT f.id, f.title, c.title category, feed_url, update_interval, purge_interval, private, include_in_digest
    FROM ttrss_feeds f LEFT JOIN ttrss_feed_categories c ON c.id = cat_id) r),
  'categories', array(SELECT to_json(r) FROM (SELECT title, parent_cat FROM ttrss_feed_categories) r),
  'articles', array(SELECT to_json(r) FROM (
    SELECT f.id feed_id, e.title, marked, published, score, coalesce(note, '') note
    FROM ttrss_user_entries JOIN ttrss_entries e ON e.id = ref_id LEFT JOIN ttrss_feeds f ON f.id = feed_id) r),
  'labels', array(SELECT to_json(r) FROM (SELECT caption FROM ttrss_labels2) r))
SQL
}

main "$@"

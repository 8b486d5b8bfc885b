#!/usr/bin/env bash
# Glewlwyd on SQLite, with users, clients and scopes.
source "$(dirname "$0")/lib.sh"
UNPACKED=$CACHE/glewlwyd

# The server's package is only unpacked, because installing it sets up a service and its database.
install_app() {
  apt_install glewlwyd-common libcbor0.8 libconfig9 libhoel1.4 libiddawc1.1 libldap-2.5-0 liboath0 libulfius2.7
  [[ ! -e $UNPACKED/.installed ]] || return 0
  mkdir -p "$UNPACKED"
  cd "$UNPACKED"
  apt-get -qq download glewlwyd || { apt-get -qq update && apt-get -qq download glewlwyd; }
  dpkg -x glewlwyd_*.deb .
  touch .installed
}

start_app() {
  cp -rL /usr/share/glewlwyd/webapp .
  rm -r webapp/config.json
  cp /usr/share/glewlwyd/templates/config.json webapp
  {
    sed -e "s/^port=.*/port=$PORT/; s|_G_EXTRNAL_URL_|${PUBLIC_URL%/}|; s/^log_mode=.*/log_mode=\"console\"/" \
      -e "s|/usr/lib/|$UNPACKED&|; /^@include/d" "$UNPACKED/usr/share/glewlwyd/templates/glewlwyd-debian.conf.properties"
    echo "bind_address=\"127.0.0.1\" static_files_path=\"$DIR/webapp/\""
    echo "database={type=\"sqlite3\" path=\"$DIR/glewlwyd.db\"}"
  } >glewlwyd.conf
  python3 -c 'import sqlite3, sys; sqlite3.connect("glewlwyd.db").executescript("BEGIN;" + sys.stdin.read() + "COMMIT;")' \
    <"$UNPACKED/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3"
  spawn glewlwyd "$UNPACKED/usr/bin/glewlwyd" --config-file="$DIR/glewlwyd.conf"
  wait_until http_ok "${URL}config"
  python3 - "$URL" "$PASSWORD" <<'PY'
import json, sys, urllib.request as web
browser = web.build_opener(web.ProxyHandler({}), web.HTTPCookieProcessor())
def send(path, method="POST", **body):
    headers = {"Content-Type": "application/json"}
    browser.open(web.Request(f"{sys.argv[1]}api/{path}", json.dumps(body).encode(), headers, method=method)).read()
send("auth/", username="admin", password="password")  # as a new installation has it
scopes = [area + end for area in ("billing", "calendar", "mail", "wiki") for end in ("", "-admin", "-read")]
for scope in [*scopes, "payroll-read"]:
    send("scope/", name=scope, display_name=scope.replace("-", " ").capitalize(), description="Single sign-on",
         password_required=True, password_max_age=0, scheme={})
people = [(first, last) for first in ("Anna", "Hanna", "Owen", "Rhys", "Siân", "Zoë")
          for last in ("Evans", "Bevans", "John", "Johnson", "Morgan", "O'Neill", "Price", "Pryce", "William", "Williams")]
for n, (first, last) in enumerate(people):
    name = f"{first}.{last}".lower().translate(str.maketrans("âë", "ae", "'"))
    send("user/", username=name, name=f"{first} {last}", email=f"{name}@example.org", enabled=True,
         scope=["g_profile", scopes[n % 3]])
products = ("Booking", "Café till", "Helpdesk", "Intranet", "R&D notes", "Stock", "Timesheets", "Webmail")
for n, name in enumerate(product + end for product in products for end in ("", " 2019", " mobile", " staging")):
    send("client/", client_id=f"app-{4100 + n * 37}", name=name, description=f"Run by team {n * 5 % 17 + 1}",
         enabled=True, confidential=False, scope=[scopes[n % 12]], authorization_type=["code"],
         redirect_uri=[f"https://app{n}.example.org/callback"])
send("profile/password", "PUT", old_password="password", password=sys.argv[2])
PY
}

truth_app() {
  sql_json "$DIR/glewlwyd.db" \
    "users=SELECT gu_username username, gu_name name, gu_email email, gu_enabled enabled FROM g_user" \
    "user_scopes=SELECT gu_username username, gus_name scope
       FROM g_user_scope_user JOIN g_user USING (gu_id) JOIN g_user_scope USING (gus_id)" \
    "user_properties=SELECT gu_username username, gup_name name, gup_value value
       FROM g_user_property JOIN g_user USING (gu_id) WHERE gup_value != ''" \
    "clients=SELECT gc_client_id id, gc_name name, gc_description description, gc_confidential confidential,
       gc_enabled enabled FROM g_client" \
    "client_scopes=SELECT gc_client_id client, gcs_name scope
       FROM g_client_scope_client JOIN g_client USING (gc_id) JOIN g_client_scope USING (gcs_id)" \
    "client_properties=SELECT gc_client_id client, gcp_name name, gcp_value value
       FROM g_client_property JOIN g_client USING (gc_id) WHERE gcp_value != ''" \
    "scopes=SELECT gs_name name, gs_display_name title, gs_description description, gs_password_required password
       FROM g_scope"
}

main "$@"

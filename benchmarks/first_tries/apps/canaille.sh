#!/usr/bin/env bash
# Canaille in French, on SQLite, with users in groups.
source "$(dirname "$0")/lib.sh"

install_app() { venv_install "$CACHE/canaille" 'canaille[front,sqlite,server]==0.3.6'; }

start_app() {
  export PATH=$CACHE/canaille/bin:$PATH CANAILLE_CONFIG=$DIR/canaille.toml
  cat >canaille.toml <<TOML
SECRET_KEY = "$(python3 -c 'import secrets; print(secrets.token_hex())')"
PREFERRED_URL_SCHEME = "http"
[CANAILLE]
DATABASE = "sql"
LANGUAGE = "fr"
TIMEZONE = "UTC"
[CANAILLE.ACL.DEFAULT]
[CANAILLE.ACL.ADMIN]
FILTER = {user_name = "admin"}
PERMISSIONS = ["manage_users", "manage_all_groups", "delete_account"]
WRITE = ["groups", "lock_date"]
[CANAILLE_SQL]
DATABASE_URI = "sqlite:///$DIR/canaille.db"
TOML
  python - "$PASSWORD" <<'PY'
import sys
from canaille import create_app
from canaille.app import models
app = create_app()
with app.app_context(), app.backend.session():
    def add(login, given, family, **more):
        user = models.User(user_name=login, given_name=given, family_name=family, formatted_name=f"{given} {family}",
                           emails=[f"{login}@example.org"], **more)
        app.backend.save(user)
        return user
    add("admin", "Alice", "Roux", password=sys.argv[1])
    users = [add(f"{given}.{family}".lower().replace("é", "e"), given, family, title="Employé", department="Siège")
             for given in ("Anne", "Jeanne", "Léa", "Marc", "Paul", "René", "Yves")
             for family in ("Blanc", "Blanchard", "Dupont", "Durand", "Leblanc", "Martin", "Martinez", "Petit")]
    for n, name in enumerate(["Achats", "Achats 2019", "Comptabilité", "R&D", "Support client", "Ventes", "Ventes export"]):
        app.backend.save(models.Group(display_name=name, members=users[n::7]))
PY
  spawn canaille hypercorn --bind "127.0.0.1:$PORT" 'canaille:create_app()'
  wait_until http_ok "${URL}login"
}

truth_app() {
  sql_json "$DIR/canaille.db" \
    "users=SELECT user_name, given_name, family_name, emails, lock_date IS NOT NULL locked,
       $(for field in display_name title department organization employee_number formatted_address street \
         postal_code locality region profile_url; do echo "coalesce($field, '') $field,"; done)
       coalesce(json_extract(phone_numbers, '\$[0]'), '') phone FROM user" \
    'groups=SELECT display_name, description FROM "group"' \
    'members=SELECT user_name, g.display_name "group" FROM membership_association_table
       JOIN user u ON u.id = user_id JOIN "group" g ON g.id = group_id'
}

main "$@"

#!/usr/bin/env bash
# LDAP Account Manager in German, on PHP's built-in server, with users and groups in an OpenLDAP of its own.
source "$(dirname "$0")/lib.sh"
UNPACKED=$CACHE/lam
BASE=dc=example,dc=org

# The package is only unpacked, because installing it pulls in a web server.
install_app() {
  DEBCONF='slapd slapd/no_configuration boolean true' \
    apt_install slapd locales php-cli php-{ldap,gd,curl,zip,xml,gmp,mbstring}
  [[ ! -e $UNPACKED/.installed ]] || return 0
  mkdir -p "$UNPACKED/locales"
  cd "$UNPACKED"
  apt-get -qq download ldap-account-manager || { apt-get -qq update && apt-get -qq download ldap-account-manager; }
  dpkg -x ldap-account-manager_*.deb .
  localedef -i de_DE -f UTF-8 locales/de_DE.utf8
  touch .installed
}

start_app() {
  start_directory
  cp -a "$UNPACKED/usr/share/ldap-account-manager" app
  cp -a "$UNPACKED"/var/lib/ldap-account-manager/* app
  cp -a app/config-samples/{profiles,pdf} app/config/templates
  rm app/config/config.cfg
  sed "s|SYSLOG|$DIR/lam.log|" "$UNPACKED/etc/ldap-account-manager/config.cfg" >app/config/config.cfg
  sed -e "s/localhost:389/127.0.0.1:$(<ldap.port)/; s/dc=my-domain,dc=com/$BASE/; s/en_GB/de_DE/" \
    app/config/unix.sample.conf >app/config/lam.conf
  spawn php env LOCPATH="$UNPACKED/locales" PHP_CLI_SERVER_WORKERS=3 php -S "127.0.0.1:$PORT" -t app
  wait_until http_ok "${URL}templates/login.php"
}

start_directory() {
  free_port >ldap.port
  mkdir db
  cat >slapd.conf <<CONF
$(printf 'include /etc/ldap/schema/%s.schema\n' core cosine nis inetorgperson)
modulepath /usr/lib/ldap
moduleload back_mdb
database mdb
directory $DIR/db
suffix $BASE
rootdn cn=Manager,$BASE
rootpw $PASSWORD
CONF
  python3 - "$BASE" <<'PY' | /usr/sbin/slapadd -q -f slapd.conf
import sys
base = sys.argv[1]
def add(dn, classes, **fields):
    lines = [f"objectClass: {name}" for name in classes.split()] + [f"{name}: {value}" for name, value in fields.items()]
    print(f"dn: {dn}", *lines, "", sep="\n")
add(base, "dcObject organization", dc="example", o="Beispiel")
for unit in ("People", "group"):
    add(f"ou={unit},{base}", "organizationalUnit", ou=unit)
groups = [team + end for team in ("einkauf", "lager", "personal", "technik", "vertrieb") for end in ("", "-2019", "-nord")]
for n, group in enumerate([*groups, "werkstatt-alt"]):
    add(f"cn={group},ou=group,{base}", "posixGroup", cn=group, gidNumber=10000 + n)
people = [(first, last) for first in ("Anna", "Hanna", "Jan", "Johanna", "Stefan", "Uwe")
          for last in ("Bauer", "Baumann", "Berg", "Berger", "Koch", "Neubauer", "Schmid", "Schmidt", "Wolf", "Wolff")]
for n, (first, last) in enumerate(people):
    name = f"{first}.{last}".lower()
    add(f"uid={name},ou=People,{base}", "inetOrgPerson posixAccount", uid=name, cn=f"{first} {last}", givenName=first,
        sn=last, uidNumber=10000 + n, gidNumber=10000 + n % 15, homeDirectory=f"/home/{name}", loginShell="/bin/bash",
        mail=f"{name}@example.org", telephoneNumber=f"030 5550 {100 + n}", street=f"Lindenweg {n + 1}", l="Berlin")
PY
  spawn slapd /usr/sbin/slapd -d 0 -f slapd.conf -h "ldap://127.0.0.1:$(<ldap.port)"
  wait_until listening "$(<ldap.port)"
}

truth_app() {
  /usr/sbin/slapcat -f slapd.conf -o ldif_wrap=no | python3 -c '
import base64, json, re, sys
tables = {"users": [], "groups": [], "other": []}
for entry in sys.stdin.read().strip().split("\n\n"):
    fields = {}
    for name, encoded, value in re.findall(r"^(\w+):(:?) (.*)", entry, re.M):
        if not re.match("entry|creat|modif|structural", name):
            fields.setdefault(name, []).append(base64.b64decode(value).decode() if encoded else value)
    row = {name: "; ".join(sorted(values)) for name, values in fields.items()}
    tables["users" if "uid" in row else "groups" if "gidNumber" in row else "other"].append(row)
print(json.dumps(tables))'
}

main "$@"

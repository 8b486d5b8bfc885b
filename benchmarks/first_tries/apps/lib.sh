# Shared by the launchers. Each one defines install_app, start_app and truth_app, and ends with: main "$@"
# start_app runs in the empty folder $DIR and listens on $PORT, at $URL. Browsers reach it through a proxy, at $PUBLIC_URL.
# A launcher may also define change_app NAME, which changes the running application and keeps its data.
set -euo pipefail

HERE=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
CACHE=${CACHE:-$HOME/.cache/wellworn-first-tries}
PASSWORD=demo-pass-123
unset PYTHONDONTWRITEBYTECODE  # an application then compiles only the modules that it uses, once

die() { echo "${0##*/}: $*" >&2; exit 1; }

# apt_install PACKAGE...: installs the missing ones without starting any service.
apt_install() (
  missing=()
  for p; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$p" 2>/dev/null) == installed ]] || missing+=("$p")
  done
  ((${#missing[@]})) || exit 0
  ((EUID == 0)) || die "install these Debian packages first: ${missing[*]}"
  exec 8>"$CACHE/.apt.lock"
  flock 8
  policy=/usr/sbin/policy-rc.d
  if [[ ! -e $policy ]]; then
    trap 'rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' >"$policy"
    chmod +x "$policy"
  fi
  [[ -z ${DEBCONF:-} ]] || debconf-set-selections <<<"$DEBCONF"
  export DEBIAN_FRONTEND=noninteractive
  apt-get -qq update || true
  apt-get -qq -o DPkg::Lock::Timeout=300 install -y --no-install-recommends "${missing[@]}"
)

# venv_install FOLDER REQUIREMENT...: uses uv where there is one, else pip.
venv_install() {
  local env=$1; shift
  [[ $(cat "$env/.installed" 2>/dev/null) != "$*" ]] || return 0
  rm -rf "$env"
  if command -v uv >/dev/null; then
    uv venv -q --python python3 "$env"
    uv pip install -q --python "$env/bin/python" "$@"
  else
    python3 -m venv "$env"
    "$env/bin/pip" install -q --no-compile "$@"
  fi
  echo "$*" >"$env/.installed"
}

# npm_install FOLDER PACKAGE...
npm_install() {
  local folder=$1; shift
  [[ $(cat "$folder/.installed" 2>/dev/null) != "$*" ]] || return 0
  rm -rf "$folder"
  mkdir -p "$folder"
  npm install --prefix "$folder" --no-audit --no-fund --loglevel=error "$@"
  echo "$*" >"$folder/.installed"
}

free_port() { python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'; }
listening() { (: <>"/dev/tcp/127.0.0.1/$1") 2>/dev/null; }
http_ok() { curl -fsS --noproxy '*' -m 5 -o /dev/null "$1" 2>/dev/null; }

# The start time of a live process, which tells it from a later one with the same pid.
born() { sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | awk '$1 != "Z" {print $20}' || true; }

# spawn NAME COMMAND...: runs it in the background, in a process group of its own.
spawn() {
  local name=$1; shift
  setsid "$@" </dev/null >"$DIR/$name.log" 2>&1 &
  echo $! >"$DIR/$name.pid"
  born $! >"$DIR/$name.born"
}

# wait_until CHECK...: gives up when a spawned process dies, or after three minutes.
wait_until() {
  local f deadline=$((SECONDS + 180))
  until "$@"; do
    for f in "$DIR"/*.pid; do
      [[ -n $(born "$(<"$f")") ]] || { tail "${f%.pid}.log" >&2; die "$(basename "$f" .pid) exited"; }
    done
    ((SECONDS < deadline)) || die "not ready in time; see the logs in $DIR"
    sleep 0.2
  done
}

stop_app() {
  local f pid now
  for f in "$DIR"/*.pid; do
    [[ -e $f ]] || continue
    pid=$(<"$f") now=$(born "$pid")
    if [[ -n $now && $now == "$(<"${f%.pid}.born")" ]]; then
      kill -- "-$pid" 2>/dev/null || true
      for _ in {1..100}; do [[ -n $(born "$pid") ]] || break; sleep 0.1; done
      kill -KILL -- "-$pid" 2>/dev/null || true
    fi
    rm -f "$f" "${f%.pid}.born"
  done
}

# sql_json DATABASE NAME=QUERY...: prints {NAME: [row, ...]}, opening the file read-only.
sql_json() {
  python3 - "$@" <<'PY'
import json, pathlib, sqlite3, sys
db = sqlite3.connect(pathlib.Path(sys.argv[1]).as_uri() + "?mode=ro", uri=True)
db.row_factory = sqlite3.Row
queries = (arg.split("=", 1) for arg in sys.argv[2:])
print(json.dumps({name: [dict(r) for r in db.execute(q)] for name, q in queries}, indent=1))
PY
}

main() {
  [[ ${1:-}:$# =~ ^(install:1|start:4|change:4|stop:2|truth:2)$ ]] ||
    die "usage: install | start PORT PUBLIC_PORT DIR | change NAME PORT DIR | stop DIR | truth DIR"
  mkdir -p "$CACHE"
  DIR=$(realpath -m "${!#}")
  case $1 in
    install) (flock 9; apt_install curl; install_app) 9>"$CACHE/.${0##*/}.lock" >&2 ;;
    change) cd "$DIR"; PORT=$3 URL=http://127.0.0.1:$3/; change_app "$2" >&2 ;;
    stop) stop_app ;;
    truth) cd "$DIR"; truth_app ;;
    start)
      main install
      DIR=$(realpath -m "$4") PORT=$2 PUBLIC_PORT=$3 URL=http://127.0.0.1:$2/ PUBLIC_URL=http://127.0.0.1:$3/
      [[ -z $(ls -A "$DIR" 2>/dev/null) ]] || die "$DIR is not empty"
      mkdir -p "$DIR"
      cd "$DIR"
      trap stop_app EXIT
      start_app >&2
      trap - EXIT
      ;;
  esac
}

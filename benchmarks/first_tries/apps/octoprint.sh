#!/usr/bin/env bash
# OctoPrint (Knockout over REST and a WebSocket), with a workshop's print files and no printer.
source "$(dirname "$0")/lib.sh"
VENV=$CACHE/octoprint

install_app() { venv_install "$VENV" OctoPrint==1.11.8; }

start_app() {
  cat >config.yaml <<YAML
server:
  firstRun: false
  onlineCheck: {enabled: false}
  pluginBlacklist: {enabled: false}
gcodeAnalysis: {runAt: never}
plugins:
  _disabled: [achievements, announcements, classicwebcam, corewizard, discovery, errortracking, file_check,
              health_check, pi_support, pluginmanager, softwareupdate, tracking]
YAML
  mkdir -p uploads/{Archive,Archive_2026,Customers,Customers_done,Spares}
  local part ending
  for part in bracket cable_clip gear hinge knob phone_stand spool_holder; do
    for ending in "" _v2 _v20 _large _large_v2 _left _petg _0.2mm; do
      echo "; $part$ending" >"uploads/$part$ending.gcode"
    done
  done
  echo "; wall_hook_v2" >uploads/wall_hook_v2.gcode
  octoprint user add --password "$PASSWORD" --admin alice
  spawn octoprint "$VENV/bin/octoprint" --basedir "$DIR" serve --iknowwhatimdoing --host 127.0.0.1 --port "$PORT"
  wait_until grep -q "Listening on" octoprint.log
  wait_until http_ok "${URL}login/"
}

octoprint() { "$VENV/bin/octoprint" --basedir "$DIR" "$@"; }

truth_app() {
  "$VENV/bin/python" - <<'PY'
import json, pathlib, yaml
uploads = pathlib.Path("uploads")
paths = [path for path in uploads.rglob("*") if not path.name.startswith(".")]
defaults = [{"name": "ABS", "extruder": 210, "bed": 100}, {"name": "PLA", "extruder": 180, "bed": 60}]
presets = yaml.safe_load(pathlib.Path("config.yaml").read_text()).get("temperature", {}).get("profiles", defaults)
print(json.dumps({
    "folders": [{"path": str(path.relative_to(uploads))} for path in paths if path.is_dir()],
    "files": [{"path": str(path.relative_to(uploads)), "text": path.read_text()} for path in paths if path.is_file()],
    "presets": [{key: str(preset[key]) for key in ("name", "extruder", "bed")} for preset in presets],
}))
PY
}

main "$@"

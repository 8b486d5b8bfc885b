// Draws the bar, and turns the next click into a pick when asked to. The page hears neither.
// It uses no markup, no <style> and no style attribute, so a content security policy has nothing to refuse.

const BUTTONS = {
  pause: ["Pause", "Stop recording for a while"],
  undo: ["Undo", "Leave the last step out"],
  parameter: ["Parameter", "Make a value a parameter"],
  secret: ["Secret", "Keep a value out of the recording"],
  read: ["Read", "Read a text or a table"],
  proof: ["It worked", "Point at what shows that it worked"],
  harmless: ["No change", "Say that the last step changed nothing on the site"],
  finish: ["Finish", "Save the recording and write the workflow"],
  move: ["↕", "Move the bar to the other edge"],
};
const SWALLOWED = "pointerdown mousedown pointerup mouseup click dblclick auxclick contextmenu touchstart touchend";

let state = {isGone: true}, host = null, root = null, parts = null;
let isOurGesture = false;  // from a press on the bar, or one that picks, to the next press

const press = (...given) => window.__wellwornPress(...given).catch(() => {});

function make(parent, tag, id) {
  const element = parent.appendChild(document.createElement(tag));
  parts[element.id = id] = element;
  return element;
}

function build() {
  host = document.createElement(OWN_UI);
  host.popover = "manual";  // the top layer is above every z-index
  root = host.attachShadow({mode: "closed"});  // open roots are searched by the locators of whoever drives the page
  root.adoptedStyleSheets = [new CSSStyleSheet()];
  root.adoptedStyleSheets[0].replaceSync(state.style);
  parts = {};
  make(root, "div", "outline");
  if (window === top) {
    const bar = make(root, "div", "bar"), row = make(bar, "div", "row");
    make(bar, "div", "message").role = "status";
    for (const id of ["status", "last"]) make(row, "span", id);
    for (const [id, [text, title]] of Object.entries(BUTTONS)) {
      Object.assign(make(row, "button", id), {textContent: text, title, tabIndex: -1});
    }
  }
  const observer = new MutationObserver(mount);
  observer.observe(document, {subtree: true, childList: true, attributeFilter: ["open"]});
}

// Everything outside a modal dialog is inert, so the bar moves into it.
function mount() {
  if (state.isGone || window !== top && !state.picking) return host.remove();
  const parent = [...document.getElementsByTagName("dialog")].findLast((dialog) => dialog.matches(":modal")) ?? document.documentElement;
  if (!parent || !document.body) return;
  if (host.parentNode !== parent) parent.append(host);
  if (!host.matches(":popover-open")) host.showPopover();
}

function show(given) {
  state = given;
  if (!host && (state.isGone || window !== top && !state.picking)) return;
  if (!host) build();
  mount();
  if (!state.picking) parts.outline.hidden = true;
  if (window !== top) return;
  parts.bar.className = [state.isOnTop && "top", state.isPaused && "paused"].filter(Boolean).join(" ");
  parts.status.textContent = state.isPaused ? "Paused" : "Recording";
  parts.last.textContent = parts.last.title = state.count ? `${state.count}. ${state.last}` : "Do the task as you always do";
  parts.pause.textContent = state.isPaused ? "Resume" : "Pause";
  parts.finish.textContent = state.wasWarned ? "Finish anyway" : "Finish";
  parts.message.textContent = state.note || state.warning;
  parts.message.className = state.note ? "" : "warning";
  for (const id of ["parameter", "secret", "read", "proof"]) parts[id].ariaPressed = state.picking === id;
  for (const id of ["undo", "parameter", "secret", "read", "proof"]) parts[id].ariaDisabled = state.isPaused;
}

function pickable(hit) {
  const element = hit.closest("label")?.control ?? hit.closest("select") ?? hit;
  return fieldOf(element);
}

function pick(element) {
  const place = window.__wellwornRecorder.placeOf(element), value = fieldValue(element);
  const title = value === null ? columnOf(element) : nameOf(element) || captionOf(element);
  press("picked", {place: {...place, verb: "mark"}, text: value ?? textOf(element), title, is_password: isPassword(element)});
}

function onPointer(event) {
  if (!event.isTrusted) return;
  const [hit] = event.composedPath();
  if (event.type === "pointerdown") isOurGesture = !state.isGone && (hit === host || Boolean(state.picking));
  if (!isOurGesture) return;
  event.preventDefault();  // and so the focus stays where it is
  event.stopImmediatePropagation();
  if (event.type !== "pointerup" || event.button) return;
  window.__wellwornRecorder.finish();
  if (hit !== host) return pick(pickable(hit));
  const id = root.elementFromPoint(event.clientX, event.clientY)?.id;
  if (Object.hasOwn(BUTTONS, id)) press(id);
}

for (const type of SWALLOWED.split(" ")) addEventListener(type, onPointer, {capture: true, passive: false});

addEventListener("pointermove", (event) => {
  if (!state.picking || state.isGone) return;
  const [hit] = event.composedPath(), {left, top, width, height} = pickable(hit).getBoundingClientRect();
  parts.outline.hidden = hit === host;
  Object.assign(parts.outline.style, {left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px`});
}, true);

addEventListener("keydown", (event) => {
  isOurGesture = false;  // a key may click too
  if (!state.picking || state.isGone || event.key !== "Escape") return;
  event.preventDefault();
  event.stopImmediatePropagation();
  press("cancel");
}, true);

Object.defineProperty(window, "__wellwornBar", {value: show});

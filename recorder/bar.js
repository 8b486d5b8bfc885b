// Draws the bar, and turns the next click into a pick when asked to. The page does not get these clicks.
// It uses no markup, no <style> and no style attribute, so a content security policy has nothing to refuse.

const BUTTONS = {
  pause: ["Pause", "Stop recording for a while"],
  undo: ["Undo", "Leave the last step out"],
  parameter: ["Parameter", "Make a value a parameter"],
  rename: ["Rename", "Give the parameter another name"],
  secret: ["Secret", "Keep a value out of the recording"],
  read: ["Read", "Read a text or a table"],
  list: ["List", "Read all the cards, lines or rows of a list"],
  target: ["Target", "Pick another target for this step, and keep the rest of the workflow"],
  proof: ["It worked", "Point at what shows that it worked"],
  harmless: ["No change", "Say that the last step changed nothing on the site"],
  finish: ["Finish", "End the recording"],
  move: ["↕", "Move the bar to the other edge"],
};
const PICKERS = ["parameter", "secret", "read", "list", "target", "proof"];
const CONTROLS = "button, a[href], input, select, textarea, [role=button]";
const LOOK_EVERY_MS = 500;
const SWALLOWED = "pointerdown mousedown pointerup mouseup click dblclick auxclick contextmenu touchstart touchend";

let state = {isGone: true}, host = null, root = null, parts = null;
let isOnTop = false, showsSteps = false;
let newName = null;  // while one is being typed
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
    make(bar, "div", "steps");
    setInterval(keepClear, LOOK_EVERY_MS);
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

// Until the person chooses an edge, the bar moves to the other edge if it covers a control of the page.
function keepClear() {
  if (state.isGone || state.wasMoved || !host.isConnected || parts.bar.matches(":hover")) return;
  const {left, right, top, bottom} = parts.bar.getBoundingClientRect();
  const covers = (from, to) => [...document.querySelectorAll(CONTROLS)].some((control) => {
    const box = control.getBoundingClientRect();
    return box.width && box.right > left && box.left < right && box.bottom > from && box.top < to && control.checkVisibility();
  });
  if (covers(top, bottom) && !covers(innerHeight - bottom, innerHeight - top)) {
    isOnTop = !isOnTop;
    show(state);
  }
}

function show(given) {
  state = given;
  if (!host && (state.isGone || window !== top && !state.picking)) return;
  if (!host) build();
  mount();
  if (!state.picking) parts.outline.hidden = true;
  if (window !== top) return;
  if (state.wasMoved) isOnTop = state.isOnTop;
  if (!state.canRename) newName = null;
  parts.steps.textContent = showsSteps ? state.steps : "";
  parts.rename.ariaDisabled = !state.canRename;  // if it came and went, the other buttons would move under the mouse
  parts.target.hidden = !state.picksATarget;
  parts.bar.className = [isOnTop && "top", state.isPaused && "paused"].filter(Boolean).join(" ");
  parts.status.textContent = state.isPaused ? "Paused" : "Recording";
  parts.last.title = "Show or hide all steps";
  parts.last.textContent = state.count ? `${state.count}. ${state.last}` : "Do the task as you always do";
  parts.pause.textContent = state.isPaused ? "Resume" : "Pause";
  parts.finish.textContent = state.wasWarned ? "Finish anyway" : "Finish";
  const note = newName === null ? state.note : `Type the name, then Enter: ${newName}▏`;
  parts.message.textContent = note || state.warning;
  parts.message.className = note ? "" : "warning";
  for (const id of PICKERS) parts[id].ariaPressed = state.picking === id;
  for (const id of ["undo", ...PICKERS]) parts[id].ariaDisabled = state.isPaused;
}

function pickable(hit) {
  const element = hit.closest("label")?.control ?? hit.closest("select") ?? hit;
  return fieldOf(element);
}

function pick(element) {
  const place = window.__wellwornRecorder.placeOf(element), value = fieldValue(element);
  const title = value === null ? columnOf(element) : nameOf(element) || captionOf(element) || element.name || "";
  const isBox = ["checkbox", "switch"].includes(roleOf(element));
  press("picked", {place: {...place, verb: "mark"}, text: value ?? textOf(element), title, is_password: isPassword(element), is_box: isBox});
}

function onPointer(event) {
  if (!event.isTrusted) return;
  const [hit] = event.composedPath();
  if (event.type === "pointerdown") isOurGesture = !state.isGone && (hit === host || Boolean(state.picking));
  if (event.type === "pointerdown" && newName !== null) endNaming();
  if (!isOurGesture) return;
  event.preventDefault();  // and so the focus stays where it is
  event.stopImmediatePropagation();
  if (event.type !== "pointerup" || event.button) return;
  window.__wellwornRecorder.finish();
  if (hit !== host) return pick(pickable(hit));
  const id = root.elementFromPoint(event.clientX, event.clientY)?.id;
  if (id === "last") showsSteps = !showsSteps;
  else if (id === "rename") newName = "";
  else if (Object.hasOwn(BUTTONS, id)) return press(id, isOnTop);
  show(state);
}

function endNaming() {
  if (newName) press("name", newName);
  newName = null;
  show(state);
}

// The focus stays in the page, so the keys are caught before the page gets them.
function onNamingKey(event) {
  if (newName === null || !event.isTrusted) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  if (event.key === "Escape") newName = "";
  if (["Enter", "Escape"].includes(event.key)) return endNaming();
  if (event.key === "Backspace") newName = newName.slice(0, -1);
  else if ([...event.key].length === 1) newName += event.key === " " ? "_" : event.key;
  show(state);
}
addEventListener("keydown", onNamingKey, true);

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

// Reports what the user does, with the page as it was just before. It changes nothing.

const SETTLE_MS = 100, TYPING_PAUSE_MS = 700, LONGEST_DELAY_MS = 500;
const WATCH_MS = 20000, IDLE_GAP_MS = 1500;  // how long after an action, and how often, a changing page is saved
const DRAG_PX = 15;
const INTERACTIVE = words("button link checkbox radio switch option tab menuitem menuitemcheckbox menuitemradio treeitem combobox slider");
const NOT_TEXT = words("checkbox radio button submit reset image file");
const MODIFIERS = words("Shift Control Alt Meta AltGraph CapsLock Dead Process Unidentified");

const later = setTimeout.bind(window);
const documentId = Math.random().toString(36).slice(2, 10);
const isViewer = location.protocol === "chrome-extension:";  // the browser's own, of a PDF
const report = (event) => { if (!isViewer) window.__wellwornReport(JSON.stringify(event)).catch(() => {}); };

let page = {id: "", count: 0, xml: "", url: "", seen: new Set(), at: -Infinity};
let isStale = true, timer = null, staleSince = 0, actedAt = 0;
const typedInto = new WeakSet();
let typing = null, pressed = null, isUsersTask = false, lastChange = null, lastUse = null;

// Saves the page. Returns false if `pace` made it stop before the page's end.
function capture(pace = {}) {
  clearTimeout(timer);
  timer = null;
  if (!document.body) return true;
  noteMutations(observer.takeRecords());
  const xml = draft({withheld: typing?.isOver ? null : typing?.element, ...pace});
  if (xml === null) return false;
  isStale = false;
  const isNew = xml !== page.xml || location.href !== page.url;
  page = {...page, xml, seen: elementsIn(xml), url: location.href, at: performance.now()};
  if (!isNew) return true;
  page.id = `${documentId}.${++page.count}`;
  report({kind: "page", id: page.id, document: documentId, url: page.url, xml});
  return true;
}

const captureInHaste = () => capture({milliseconds: SLICE_MS});

function captureInSlices(since = ++clock, began = performance.now()) {
  const mustFinish = performance.now() - began > LONGEST_DELAY_MS;  // a page that keeps changing may undo each slice
  if (!capture({since, mustFinish, milliseconds: mustFinish ? Infinity : SLICE_MS})) timer = later(() => captureInSlices(since, began));
}

function captureSoon() {
  const now = performance.now();
  if (!isStale) staleSince = now;
  isStale = true;
  if (now - actedAt > WATCH_MS) return;
  const isTyping = typing && now - actedAt < TYPING_PAUSE_MS;
  const gap = page.at > actedAt + IDLE_GAP_MS ? page.at + IDLE_GAP_MS - now : 0;
  if (timer && !isTyping && now - staleSince > LONGEST_DELAY_MS) return;
  clearTimeout(timer);
  timer = later(captureInSlices, isTyping ? TYPING_PAUSE_MS : Math.max(SETTLE_MS, gap));
}

// The place of an element, in an up-to-date snapshot.
function placeOf(element) {
  if (typing && typing.element !== element) typing.isOver = true;
  if (isStale || page.url !== location.href) captureInHaste();
  if (!page.seen.has(element)) capture();
  lookAfresh();
  reportControls(element);
  const shown = lineage(element).find((at) => page.seen.has(at)) ?? element;
  const label = (nameOf(shown) || textOf(shown)).slice(0, 50);
  return {page: page.id, node: numberOf(shown), label: `${roleOf(shown) || "text"} "${label}"`, ids: idsOf(shown), chosen: chosen()};
}

function act(verb, place, details = {}) {
  actedAt = performance.now();
  report({kind: "action", verb, clock: browserClock(), ...place, ...details});
  captureSoon();
}

const isTextField = (element) =>
  element.localName === "textarea" || element.isContentEditable || isCodeEditor(fieldOf(element)) || element.localName === "input" && !NOT_TEXT.has(element.type);

function controlAt(element) {
  const line = lineage(element);
  if (line.some(isCodeEditor)) return fieldOf(element);
  return line.slice(0, 6).find((at) => INTERACTIVE.has(roleOf(at))) ?? line.findLast((at) => at.localName === "svg") ?? fieldOf(element);
}

function listen(type, handle, {untrusted = false} = {}) {
  const seen = new WeakSet();
  const listener = (event) => {
    const path = event.composedPath();
    if (seen.has(event) || !(event.isTrusted || untrusted) || !isElement(path[0]) || path.some((at) => at.localName === OWN_UI)) return;
    seen.add(event);
    if (event.isTrusted && type === "change") {
      lastChange = event;  // automation causes one too, by moving the focus, so it counts only while it is handled
    } else if (event.isTrusted) {
      isUsersTask = true;
      lastUse = event;
      later(() => { isUsersTask = false; });
    }
    handle(event, path[0]);
  };
  addEventListener(type, listener, true);
  return listener;
}

function startTyping(element) {
  if (typing?.element === element && !typing.isOver) return;
  if (typing) typing.isOver = true;
  const place = placeOf(element);
  typedInto.add(element);
  typing = {element, place, typed: "", value: fieldValue(element), wasPassword: isPassword(element)};
}

function reportTyping(entry = typing, isForced = false) {
  const value = entry && fieldValue(entry.element);
  if (!entry || entry.isOver || entry.isPaused || value === entry.value && !isForced) return;
  entry.value = value;
  act("fill", entry.place, {value, typed: entry.typed, name: entry.way ?? "", secret: entry.wasPassword || isPassword(entry.element) ? kindOfSecret(entry.element) : ""});
}

function endTyping() {
  if (!typing || typing.isOver) return;
  reportTyping();
  typing.isOver = true;
}

listen("pointerdown", (event, hit) => {
  endTyping();
  const before = pressed;
  pressed = null;
  if (hit === document.documentElement && event.clientX >= hit.clientWidth || hit.closest("select")) return;
  if (hit.localName === "canvas") report({kind: "unsupported", text: "a click on a canvas, which has no elements to name"});
  if (hit.localName.includes("-") && !hit.shadowRoot && !hit.firstChild) {
    report({kind: "unsupported", text: `a click inside <${hit.localName}>, whose shadow root may be closed`});
  }
  if (!isTextField(hit)) reportAutofill(hit);
  const element = controlAt(hit), place = placeOf(element);
  if (event.altKey) return act("mark", place, {value: "read"});
  for (const trigger of hoverTriggers(element)) act("hover", placeOf(trigger));
  const press = pressed = {element, place, x: event.clientX, y: event.clientY};
  // No click arrives where the element is disabled, or is replaced before the release.
  element.addEventListener("click", () => { press.hasArrived = true; }, {capture: true, once: true});
  const repeats = before?.place.label === place.label && !before.hasArrived;
  act("click", place, {value: event.button === 2 ? "right" : "", repeats});
});

listen("click", (event) => {
  if (!event.altKey) return;
  event.preventDefault();  // Alt+click marks what to read
  event.stopImmediatePropagation();
});
listen("dblclick", () => pressed && act("click", pressed.place, {value: "double"}));

function dropAt(event) {
  const {element, place} = pressed;
  pressed = null;
  const under = document.elementsFromPoint(event.clientX, event.clientY)
    .find((at) => page.seen.has(at) && !isInside(at, element) && getComputedStyle(at).pointerEvents !== "none");
  if (under) act("drag", place, {to: numberOf(under)});
}
listen("drop", (event) => pressed ? dropAt(event) : report({kind: "unsupported", text: "a drop from outside the page; use the file chooser"}));
listen("pointerup", (event) => {
  if (!pressed || Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) < DRAG_PX) return;
  if (getSelection().isCollapsed && !isTextField(pressed.element)) dropAt(event);
});

function keyName(event) {
  const held = [(event.ctrlKey || event.metaKey) && "ControlOrMeta", event.altKey && "Alt"].filter(Boolean);
  if (event.shiftKey && (held.length || event.key.length > 1)) held.push("Shift");
  return [...held, event.key === " " ? "Space" : event.key].join("+");
}

// Enter makes a new line in some editors. In others it sends the text, or starts a new field.
function watchEnter(entry, key) {
  const size = () => (isEditor(entry.element) ? entry.element.innerHTML : fieldValue(entry.element)).length;
  reportTyping(entry);
  const before = size(), place = placeOf(entry.element), pressedAt = browserClock();
  report({kind: "may_press"});
  entry.isPaused = true;
  later(() => {
    entry.isPaused = false;
    if (entry.element.isConnected && size() > before) return reportTyping(entry);
    entry.isOver = true;
    act("press", place, {value: key, is_late: true, clock: pressedAt});
  });
}

function isEditing(event, field) {
  if (isCodeEditor(field) && /^(Tab|Escape)$/.test(event.key)) return true;
  const isCommand = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  if (event.key === "Enter") return !isCommand && field.localName !== "input";
  if (/^Arrow(Up|Down)$/.test(event.key)) return field.localName !== "input" || !["text", "search"].includes(field.type);
  if (/^(Backspace|Delete|Home|End|Insert|Arrow.*)$/.test(event.key)) return true;
  return [...event.key].length === 1 && (!isCommand || /[acvxyz]/i.test(event.key));
}

listen("keydown", (event, hit) => {
  if (MODIFIERS.has(event.key) || event.isComposing) return;
  const element = fieldOf(hit), key = keyName(event);
  if (isTextField(element) && isEditing(event, element)) {
    startTyping(element);
    if ([...event.key].length === 1 && !event.ctrlKey && !event.metaKey) typing.typed += event.key;
    const entry = typing;
    if (key === "Enter") return watchEnter(entry, key);
    return later(() => reportTyping(entry));  // a mask sets the value with no input event
  }
  if (/^(ControlOrMeta\+[acflrtw+=0-]|F5|F12|Page(Up|Down))$/.test(key)) return;  // these are the browser's
  if (element.localName === "select" && key !== "Escape" || element.matches("input:is([type=checkbox], [type=radio])") && key !== "Enter") return;
  endTyping();
  if (key === "Enter") reportAutofill(hit);
  const activates = key === "Enter" && roleOf(element) === "link" || /^(Enter|Space)$/.test(key) && roleOf(element) === "button";
  act(activates ? "click" : "press", placeOf(element), activates ? {} : {value: key});
});

for (const type of ["beforeinput", "paste", "cut"]) {
  listen(type, (event, hit) => {
    const isSubmit = event.inputType === "insertLineBreak" && hit.localName === "input";
    if (!isTextField(hit) || isSubmit) return;
    startTyping(fieldOf(hit));
    if (type === "paste") typing.way = "pasted";
  });
}

listen("input", (event, hit) => {
  watchChanges(hit.getRootNode());
  // Automation sets lists and pickers with synthetic events. A page's script does so only inside a user's event.
  // Chromium holds timers back after a key until it has drawn, and automation may act before that.
  const isAfterTyping = lastUse?.eventPhase === Event.NONE && /^(key|(before)?input)/.test(lastUse.type) && lastUse.key !== "Enter";
  const isAutomated = !event.isTrusted && (!isUsersTask || isAfterTyping) && !lastChange?.eventPhase && isShown(hit);
  if (hit.localName === "select" && (event.isTrusted || isAutomated && hit.ariaHidden !== "true")) {
    endTyping();
    act("select", placeOf(hit), {values: [...hit.selectedOptions].map((option) => squeeze(option.label))});
  } else if (isTextField(hit) && (event.isTrusted || isAutomated && /date|time|month|week|color|range/.test(hit.type))) {
    startTyping(fieldOf(hit));
    reportTyping(typing, true);
    const entry = typing;
    later(() => reportTyping(entry));
  }
}, {untrusted: true});

const onChange = listen("change", (event, hit) => {
  if (hit.type === "file" && hit.files.length) {
    act("upload", placeOf(hit), {values: [...hit.files].map((file) => file.name), sizes: [...hit.files].map((file) => file.size)});
  } else if (event.isTrusted && ["checkbox", "radio"].includes(hit.type) && page.seen.has(hit)) {
    endTyping();
    isStale = true;
    act("check", placeOf(hit), {value: fieldValue(hit)});
  }
}, {untrusted: true});

function noteMutations(mutations) {
  forgetMutated(mutations);
  noteReveals(mutations);
}
const observer = new MutationObserver((mutations) => {
  noteMutations(mutations);
  captureSoon();
});
// A style sheet or an animation can change the page without a mutation.
document.addEventListener("load", ({target}) => target.localName === "link" && forget(document.documentElement, true), true);
for (const type of ["transitionend", "animationend"]) addEventListener(type, (event) => forget(event.composedPath()[0], true), true);
// Neither mutations nor change events leave a shadow root.
function watchChanges(root) {
  observer.observe(root, {subtree: true, childList: true, attributes: true, characterData: true});
  if (root !== document) root.addEventListener("change", onChange, true);
}
watchChanges(document);
Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
  apply(original, host, given) {
    const root = original.apply(host, given);
    if (host.localName !== OWN_UI) watchChanges(root);
    forget(host, true);
    return root;
  },
});

for (const type of ["alert", "confirm", "prompt"]) {
  window[type] = new Proxy(window[type], {
    apply(original, self, given) {
      const answer = original.apply(window, given), message = squeeze(String(given[0] ?? ""));
      report({kind: "dialog", type, message, accepted: answer !== false && answer !== null, answer: type === "prompt" ? answer : null});
      return answer;
    },
  });
}

window.navigation?.addEventListener("navigate", (event) => {
  if (isStale) captureInHaste();
  const isByBrowser = event.navigationType === "traverse" || event.hashChange && event.sourceElement === null;
  if (isByBrowser && event.userInitiated && window === top) {
    if (event.destination.sameDocument) act("open", {}, {value: event.destination.url});
  } else if (!event.destination.sameDocument) report({kind: "leave"});
});
// A page that the Back button restores from the browser's memory makes no request.
addEventListener("pageshow", (event) => {
  if (!event.persisted || window !== top) return;
  page.xml = "";
  act("open", {}, {value: location.href});
});
addEventListener("DOMContentLoaded", () => later(capture));
addEventListener("load", captureSoon);
if (document.readyState !== "loading") captureSoon();
if (document.contentType === "application/pdf" && window === top) report({kind: "download"});

Object.defineProperty(window, "__wellwornRecorder", {value: {
  placeOf,
  finish() {
    endTyping();
    capture();
  },
}});

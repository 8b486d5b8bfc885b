// Reports what made the page send each request: a press, an edit of a field, a navigation, or nobody.

const PRESSES = words("pointerdown mousedown pointerup mouseup click dblclick submit drop");
const EDITS = words("beforeinput input change focusin focusout paste compositionend");

let cause = null;  // of the task that is running
let lastPress = null, hasBeenUsed = false, hasNavigated = false;

function setCause(kind) {
  const mine = cause = {kind};
  later(() => { if (cause === mine) cause = null; });
}

function causeNow() {
  if (lastPress?.eventPhase) return "press";  // whatever its handlers do to the focus
  if (!hasBeenUsed) return "nobody";
  return cause?.kind ?? "";
}

function noteUse(event) {
  if (!event.isTrusted && !EDITS.has(event.type)) return;
  const isKey = event.type.startsWith("key");
  const isPress = PRESSES.has(event.type) || isKey && (event.key === "Enter" || event.ctrlKey || event.metaKey);
  if (event.type.startsWith("focus") && !hasBeenUsed) return;
  if (isPress) lastPress = event;
  if (event.isTrusted && /down$/.test(event.type)) hasNavigated = false;
  hasBeenUsed = true;
  setCause(isPress || lastPress?.eventPhase ? "press" : "edit");
}
for (const type of [...PRESSES, ...EDITS, "keydown", "keyup"]) addEventListener(type, noteUse, true);
window.navigation?.addEventListener("currententrychange", ({from}) => { hasNavigated ||= from.url !== location.href; });

// A timer inherits the cause of the task that set it. An interval runs regardless of what the user does.
for (const [name, causeFor] of [["setTimeout", causeNow], ["setInterval", () => "timer"]]) {
  intercept(window, name, ([handler, ...rest]) => {
    const kind = causeFor().replace("nobody", "timer");
    if (typeof handler !== "function" || !kind) return null;
    return [function (...given) { setCause(kind); return handler.apply(this, given); }, ...rest];
  });
}

// A page may send a file in pieces.
const slicedFrom = new WeakMap();
Blob.prototype.slice = new Proxy(Blob.prototype.slice, {
  apply(original, blob, given) {
    const piece = original.apply(blob, given), name = blob.name ?? slicedFrom.get(blob);
    if (name) slicedFrom.set(piece, name);
    return piece;
  },
});
// A form wraps a piece in a file of its own.
for (const name of ["append", "set"]) {
  intercept(FormData.prototype, name, ([, value], form) => { if (slicedFrom.has(value)) slicedFrom.set(form, slicedFrom.get(value)); });
}

// The browser does not report the fields of a body that holds a file.
function pairsOf(body) {
  if (body instanceof Blob && (body.name || slicedFrom.has(body))) return [["", body.name ?? slicedFrom.get(body)]];
  const pairs = body instanceof FormData ? [...body] : [];
  if (!pairs.some(([, value]) => value instanceof Blob)) return [];
  return pairs.map(([name, value]) => [name, value instanceof Blob ? value.name : value]);
}

function reportSending(method, url, body) {
  method = String(method).toUpperCase();
  const address = URL.parse(url, document.baseURI)?.href.split("#")[0];
  if (method === "GET" || !address) return;
  report({kind: "sending", document: documentId, clock: browserClock(), method, url: address,
    cause: causeNow(), after_navigation: hasNavigated, pairs: pairsOf(body), is_piece: slicedFrom.has(body)});
}

intercept(Navigator.prototype, "sendBeacon", ([url, body]) => reportSending("POST", url, body));
window.navigation?.addEventListener("navigate", (event) => event.formData && reportSending("POST", event.destination.url, event.formData));

let knownControls = "";
function reportControls(element) {
  const controls = controlsAround(element), written = JSON.stringify(controls);
  if (written !== knownControls) report({kind: "controls", document: documentId, ...controls});
  knownControls = written;
}

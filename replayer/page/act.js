// The replayer's calls. Each waits in the page, so that a step costs few round trips.

const CONTROLS = "a[href], button, input, select, textarea, [role=button], [role=link]";
let held = null;  // the element that the last `aim` found
let filled = null;  // the last field that was made ready for typing
let trap = null;
let isPressDue = false;  // since the last `aim`, no press has reached this document

const describe = (element) => {
  const named = lineage(element).find((at) => roleOf(at) && nameOf(at)) ?? element;
  return `${roleOf(named) || named.localName} "${(nameOf(named) || textOf(named)).slice(0, 60)}"`;
};

const layerOf = (element) => lineage(element).find((at) => /fixed|absolute/.test(getComputedStyle(at).position));

function elementAt(x, y) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  return hit;
}

// A click on a row must not hit the Delete button in the middle of the row.
function reaches(hit, element) {
  const line = lineage(hit), at = line.indexOf(element);
  if (at < 0) return labelsOf(element).some((label) => line.includes(label)) || hit === parentOf(element) && displayOf(element) === "contents" || line.length > 1 && hit.shadowRoot && isInside(element, hit);
  return !line.slice(0, at).some((inner) => inner.matches(CONTROLS) && textOf(inner) !== textOf(element));
}

// An element with `display: contents` has no box, but its children do.
function boxesOf(element) {
  if (displayOf(element) !== "contents") return [...element.getClientRects()];
  const boxes = [];
  eachChild(element, (child) => {
    const range = new Range();
    range.selectNode(child);
    boxes.push(...isElement(child) ? boxesOf(child) : range.getClientRects());
  });
  return boxes;
}

function pointOn(element) {
  let cover = null;
  for (const scroll of [false, true]) {
    if (scroll) lineage(element).find((at) => displayOf(at) !== "contents").scrollIntoView({block: "center", inline: "center", behavior: "instant"});
    for (const box of [element, ...labelsOf(element)].flatMap(boxesOf)) {
      for (const [across, down] of box.width && box.height ? [[.5, .5], [.15, .5], [.85, .5], [.5, .1]] : []) {
        const x = box.left + box.width * across, y = box.top + box.height * down, hit = elementAt(x, y);
        if (hit && reaches(hit, element)) return {x, y};
        cover ??= hit;
      }
    }
  }
  return {problem: "covered", found: cover ? describe(cover) : "nothing: it has no size"};
}

function isMoving(element) {
  return lineage(element).some((at) => at.getAnimations().some(({playState, effect}) =>
    playState === "running" && effect.getComputedTiming().endTime < 2000
    && effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => /^(transform|translate|top|left|right|bottom|height|margin)/.test(key)))));
}

const isDisabled = (element) => element.matches(":disabled") || lineage(element).some((at) => at.ariaDisabled === "true");

function obstacle(element) {
  if (lineage(element).some((at) => at.ariaBusy === "true" || at.inert)) return {problem: "loading"};
  return isDisabled(element) ? {problem: "disabled"} : null;
}

// The page may redraw between the look and the click. A press that would hit another element is cancelled.
function watchClicks() {
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    addEventListener(type, (event) => {
      if (!trap || !event.isTrusted) return;
      if (trap.hasMissed === null) {
        lookAfresh();
        const isSame = trap.changes === changes || locate(trap.query).element === held;
        trap.hasMissed = !(isSame && reaches(event.composedPath()[0], held));
      }
      if (trap.hasMissed) {
        event.preventDefault();
        event.stopImmediatePropagation();
      }
    }, true);
  }
}

const notePress = (event) => { if (event.isTrusted) isPressDue = false; };

addEventListener("pointerdown", notePress, true);

const PICKERS = words("date time datetime-local month week color range");

function kindOfField(element) {
  if (element.localName === "input" && PICKERS.has(element.type)) return "picker";
  if (roleOf(element) === "slider") return "slider";
  if (boxesAround(element).length) return "boxes";
  return isCodeEditor(element) ? "code" : "text";
}

const nextFrame = () => new Promise((resolve) => requestAnimationFrame(() => later(resolve)));
const drawn = () => Promise.race([nextFrame().then(nextFrame), new Promise((resolve) => later(resolve, 200))]);

// Null where the page has replaced the field. A slider may show its new value only when it is next drawn.
async function filledValue(given) {
  if (given && filled && fieldValue(filled) === given.unless) await nextFrame();
  lookAfresh();
  return filled?.isConnected ? fieldValue(filled) ?? textOf(filled) : null;
}

// True if the page handled the paste itself.
function paste(text) {
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const taker = filled.getRootNode().activeElement ?? filled;
  const isTaken = !taker.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true, composed: true}));
  return nextFrame().then(() => isTaken);
}

function focusBox(number) {
  const box = boxesAround(filled)[number];
  box?.focus();
  box?.select();
  return Boolean(box);
}

const offeredBy = (select) => [...select?.options ?? []].filter((option) => !option.disabled);

function optionsAt(query) {
  lookAfresh();
  return offeredBy(locate(query).element);
}

const PREPARE = {
  look: () => ({}),
  read: (element) => valueOf(element) ? {} : {problem: "empty"},
  point: (element) => obstacle(element) ?? (isMoving(element) ? {problem: "moving"} : pointOn(element)),
  focus(element) {
    if (obstacle(element)) return obstacle(element);
    element.focus();
    return {};
  },
  type(element) {
    if (obstacle(element)) return obstacle(element);
    const kind = kindOfField(element), taker = kind === "code" ? keyTakerOf(element) : element;
    taker.focus();
    if (element.readOnly) return {problem: "disabled"};  // some fields are read-only until they have the focus
    if (taker.getRootNode().activeElement !== taker || isDisabled(taker)) return {problem: "unfocused"};
    if (element.matches("input, textarea")) element.select();
    else if (kind === "text") getSelection().selectAllChildren(element);
    filled = element;
    return {kind, hasLines: element.localName !== "input"};
  },
  select(element, options) {
    if (element.localName !== "select") return {problem: "differs", found: describe(element)};
    const offered = offeredBy(element);
    const mayBe = (option, label) => option.label.includes(label.split(" ").at(-1)) && labelOfOption(option) === label;
    const named = (label) => offered.filter((option) => squeeze(option.label) === label || mayBe(option, label));
    if (options.some((label) => named(label).length !== 1)) return {problem: "option", found: offered.slice(0, 12).map(labelOfOption).join(", ")};
    if (obstacle(element)) return obstacle(element);
    element.focus();
    for (const option of element.options) if (element.multiple) option.selected = false;
    for (const option of options.flatMap(named)) option.selected = true;
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, {bubbles: true, composed: true}));
    return {};
  },
};

function interruptionAmong(interruptions) {
  const index = interruptions.findIndex((query) => {
    const {element} = locate(query);
    return element && !PREPARE.point(element).problem;
  });
  return index < 0 ? null : {interruption: index};
}

// A banner may fade, or go only when its script has run. Until then, another click would be one too many.
function interruptionLeaves({query, timing}) {
  const clicked = held;
  return until(() => locate(query).element === clicked && interruptionAmong([query]) ? {problem: "stays"} : {}, timing);
}

// The texts of an element's record that the page shows with their spaces as they are.
function spacedTexts(element) {
  const record = lineage(element).slice(0, 8).find((at) => RECORD_ROLES.includes(roleOf(at))) ?? element;
  const texts = [], walker = document.createTreeWalker(record, NodeFilter.SHOW_TEXT);
  for (let seen = 0; seen < 200 && walker.nextNode(); seen++) {
    const {data, parentElement} = walker.currentNode;
    const isKept = /\S +\S/.test(data) && /^(preserve|break-spaces)$/.test(getComputedStyle(parentElement).whiteSpaceCollapse);
    if (isKept) texts.push(data.trim().toWellFormed());
  }
  return texts;
}

function aim({query, mode, options, interruptions, timing}) {
  trap = null;
  let hasMoved = false;
  const aimed = until((busy) => {
    if (busy) return {problem: "loading"};
    const place = interruptionAmong(interruptions) ?? locate(query);
    if (!place.element) return place;
    held = place.element;
    const prepared = PREPARE[mode](held, options);
    hasMoved ||= prepared.problem === "moving";
    if (prepared.problem) return prepared;
    if (mode === "point") {
      trap = {query, changes, hasMissed: null};
      isPressDue = true;
    }
    const type = held.localName === "input" ? held.type : "";
    return {...prepared, type, isReadOnly: held.readOnly !== false, value: valueOf(held), exactValue: isPassword(held) ? "" : fieldValue(held) ?? "", pieces: piecesOf(held), ids: idsOf(held), link: linkOf(held.closest("a") ?? held), chosen: chosen(), spaced: spacedTexts(held)};
  }, timing);
  // A dialog may be wired up when its transition ends, and the page learns of that only with the next frame.
  return aimed.then((answer) => hasMoved ? drawn().then(() => answer) : answer);
}

function state({ignored}) {
  const [failures, refusals] = [failed, refused].map((requests) => requests.filter((request) => !isIgnored(request, ignored)).length);
  const unanswered = missed.filter((request) => !isIgnored(request, ignored)).slice(-20).map(({method, url}) => `${method} ${url?.origin}${url?.pathname}`);
  return {url: location.href, status: performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0, failures, refusals, missed: unanswered, hasSocket: ownSockets.size > 0};
}

function verify({checks, timing, needsRest}) {
  return until((busy) => {
    if (busy && needsRest) return {problem: "loading"};
    for (let index = 0; index < checks.length; index++) {  // Prototype.js replaces an array's entries()
      const failure = failureOf(checks[index]);
      if (failure) return {...failure, index};
    }
    return state(timing);
  }, timing);
}

// A hash of the page's text, to distinguish one page of a list from the next.
function digest() {
  let hash = 0;
  for (const letter of document.body?.innerText ?? "") hash = (hash * 31 + letter.codePointAt(0)) | 0;
  return hash;
}

// Takes the focus from the field, except before a click in the field's own pop-up, which would close.
function leaveField({query}) {
  lookAfresh();
  const field = document.activeElement, {element} = locate(query);
  if (!element || !field || fieldValue(field) === null || field === element) return false;
  if (roleOf(element) === "option" || layerOf(element) && !isInside(field, layerOf(element))) return false;
  field.blur();
  return true;
}

const COMPLAINT = `[aria-invalid=true], :user-invalid, ${ERROR}`;

const calls = {
  aim, verify, state, stay, noteBlocked, survey, wholeText, kindsOfElements, leaveField, filledValue, paste, focusBox,
  count, scrollOn, scrollToStart, growsByScrolling, holdTrigger, hasClosed, holdInTreeItem, treeItemOpens, calendar, holdInCalendar,
  interruptionLeaves, asLeft, leadTo,
  snapshot: () => snapshot(),
  hasMissed() {
    const hasMissed = trap?.hasMissed;
    trap = null;
    return hasMissed;
  },
  isPressDue: () => isPressDue,
  drawn,
  optionLabels: ({query}) => optionsAt(query).map(labelOfOption),
  // The options that would change the choice. One without a value is a prompt, such as "Please choose".
  otherOptionLabels: ({query}) => optionsAt(query).filter((option) => option.value && !option.selected && !option.matches(":disabled")).slice(0, 200).map(labelOfOption),
  controls: () => controlsAround(held?.isConnected ? held : null),
  isUsable({query}) {
    lookAfresh();
    const {element} = locate(query);
    return Boolean(element) && !isDisabled(element) && !element.closest(".disabled");
  },
  digest,
  digestLeaves: (given) => until((busy) => busy || digest() === given.digest ? {problem: "same"} : {}, given.timing),
  held() {
    trap = null;
    return held;
  },
  rows, holdsOtherRecords, listMayGoOn, recordTexts, changedSinceLoad, socketsInReach, errorMessages,
  urlLeaves: ({url, timing}) => until(() => location.href === url ? {problem: "same"} : {}, timing),
  answered: ({since, timing}) => until(() => answered.length > since ? {requests: answered.slice(since)} : {problem: "none"}, timing),
  idle: ({timing}) => until(() => ({problem: "idle"}), timing),
  complaint() {
    lookAfresh();
    const shown = [...document.querySelectorAll(COMPLAINT)].filter(isShown);
    const said = shown.map((element) => textOf(element) || element.validationMessage).filter(Boolean);
    return shown.length ? [...new Set(said)].join(" ").slice(0, 300) || `${describe(shown[0])} is invalid` : null;
  },
  marksAField: () => Boolean(document.querySelector(":is(input, select, textarea):is([aria-invalid=true], .is-invalid)")),
  localItems: () => ({origin: location.origin, items: /^http/.test(window.origin) ? {...localStorage} : {}}),
  storage: () => ({origin: location.origin, items: /^http/.test(location.origin) ? {...sessionStorage} : {}}),
};

watchActivity();
guardSockets();
watchClicks();
// A call comes as one JSON text, which Playwright passes on far more quickly than an object.
const parseJson = JSON.parse;
function call(text) {
  const [name, argument] = parseJson(text);
  return calls[name](argument);
}

Object.defineProperty(window, "__wellworn", {value: {call}});

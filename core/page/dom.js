// What a person sees of the DOM: visibility, text, roles and names. No other script computes these.
// The tables of tags and roles come from tables.py.

const words = (text) => new Set(text.split(" "));
const OWN_UI = "wellworn-ui";  // the tag of whatever wellworn itself puts on a page

// Editors make their frames with document.open(), which drops all listeners. Ours are added again.
const listening = [];
function addEventListener(...given) {
  listening.push(given);
  window.addEventListener(...given);
}
new MutationObserver(() => listening.forEach((given) => window.addEventListener(...given))).observe(document, {childList: true});

// What XML cannot hold counts as white space, since a snapshot has a space in its place.
const SPACES = /[\s\x00-\x1f\x85\ufffe\uffff]+/g;
const INVISIBLE = /[\u200b\ufeff\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069]/g;  // no width, or a direction
const squeeze = (text) => text.normalize("NFC").replace(INVISIBLE, "").replace(SPACES, " ").trim();

// Results are cached for one look at the page, which keeps a look linear in the page's size.
let memory = new Map();
const lookAfresh = () => { memory = new Map(); };
function remembered(compute) {
  return (key) => {
    let answers = memory.get(compute);
    if (!answers) memory.set(compute, answers = new Map());
    let answer = answers.get(key);
    if (answer === undefined) answers.set(key, answer = compute(key));
    return answer;
  };
}

const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;
function lineage(element) {
  const line = [];
  for (let at = element; at; at = parentOf(at)) line.push(at);
  return line;
}
const isInside = (element, container) => lineage(element).includes(container);
const isEditor = (element) => element.hasAttribute("contenteditable") && element.isContentEditable;

// Text in a field is a value, not a part of the page: a draft must never be mistaken for a stored record.
function eachChild(element, visit) {
  if (LEAVES.has(element.localName) || isEditor(element) || isCodeEditor(element)) return;
  const assigned = element.localName === "slot" ? element.assignedNodes() : null;
  if (assigned?.length) return assigned.forEach(visit);
  for (let child = (element.shadowRoot ?? element).firstChild; child; child = child.nextSibling) visit(child);
}

const displayOf = remembered((element) => getComputedStyle(element).display);
let seesHidden = false;  // only while the replay looks for what the mouse could reveal
const isShown = remembered((element) => {
  if (element.localName === OWN_UI) return false;
  if (seesHidden) return !["head", "script", "style", "template", "noscript"].includes(element.localName);
  if (element.checkVisibility({visibilityProperty: true})) return true;
  return displayOf(element) === "contents" && isShown(parentOf(element));
});
const breaksText = (element) => element.localName === "br" || !["inline", "contents"].includes(displayOf(element));
const isElement = (node) => node.nodeType === Node.ELEMENT_NODE;
const isText = (node) => node.nodeType === Node.TEXT_NODE;

const rawText = remembered((element) => {
  let text = "";
  eachChild(element, (child) => {
    if (isText(child)) text += child.data;
    else if (isElement(child) && isShown(child)) text += breaksText(child) ? ` ${rawText(child)} ` : rawText(child);
  });
  return text;
});
const textOf = remembered((element) => squeeze(rawText(element)));

// A search highlights the letters that it found. They count as a part of the text around them.
const isHighlight = remembered((element) => isMarked(element) || isRestOfMarked(element));
const isPlainRun = (element) => !element.firstElementChild && displayOf(element) === "inline" && !roleOf(element);
const isMarked = remembered((element) => !element.firstElementChild && (isNamedAHighlight(element) || isPainted(element) || isInsideAWord(element)) && isPlainRun(element));
const isNamedAHighlight = (element) =>
  element.localName === "mark" || HIGHLIGHT_CLASS.test(element.getAttribute("class") ?? "");

// A part of a text that is coloured as with a marker pen. A badge has room around its letters.
function isPainted(element) {
  const touches = (sibling) => sibling && (isText(sibling) || isBareSpan(sibling)) && sibling.textContent.trim();
  if (!(touches(element.previousSibling) || touches(element.nextSibling))) return false;
  const {backgroundColor, paddingLeft} = getComputedStyle(element);
  return backgroundColor !== "rgba(0, 0, 0, 0)" && parseFloat(paddingLeft) <= 1;
}

// As "anna" in "joanna". Scripts without spaces have no such sign, and a badge has room around its letters.
function isInsideAWord(element) {
  const [before, after] = [element.previousSibling, element.nextSibling].map((one) => one && isText(one) ? one.data : "");
  const own = element.textContent, joins = [before.slice(-1) + own.slice(0, 1), own.slice(-1) + after.slice(0, 1)];
  if (element.localName !== "span" || !joins.some((pair) => /^\p{LC}\p{Ll}$/u.test(pair))) return false;
  const {paddingLeft, paddingRight, marginLeft, marginRight} = getComputedStyle(element);
  return [paddingLeft, paddingRight, marginLeft, marginRight].every((room) => parseFloat(room) <= 1);
}

// Some libraries put the letters that were not found into elements too.
const isBareSpan = (node) => node.localName === "span" && !node.className;
const isRestOfMarked = (element) => isBareSpan(element)
  && [element.previousSibling, element.nextSibling].some((one) => one && isElement(one) && isMarked(one)) && isPlainRun(element);

const partsOf = remembered((element) => {
  const parts = [];
  eachChild(element, (child) => { if (isElement(child) && isShown(child) && !isHighlight(child)) parts.push(child); });
  return parts;
});

// The runs of an element's own text, between its visible children.
const piecesOf = remembered((element) => {
  const runs = [""];
  eachChild(element, (child) => {
    if (isText(child)) runs[runs.length - 1] += child.data;
    else if (isElement(child) && isShown(child) && isHighlight(child)) runs[runs.length - 1] += rawText(child);
    else if (isElement(child) && isShown(child)) runs.push("");
  });
  return runs.map(squeeze).filter(Boolean);
});

function roleOf(element) {
  const tag = element.localName, stated = element.getAttribute("role")?.trim().split(" ")[0];
  if (tag === "iframe" || tag === "frame") return "frame";
  if (isEditor(element) && !/^(combo|search)box$/.test(stated) || isCodeEditor(element)) return "textbox";
  if (stated) return NO_ROLES.has(stated) ? "" : stated;
  if (tag === "a") return element.hasAttribute("href") ? "link" : "";
  if (tag === "input") return INPUT_ROLES[element.type] ?? "textbox";
  if (tag === "select") {
    if (element.ariaHidden === "true") return "";  // a widget replaces it
    return element.multiple || element.size > 1 ? "listbox" : "combobox";
  }
  if (tag === "th") return element.scope === "row" || isBesideCells(element) ? "rowheader" : "columnheader";
  if (tag === "section") return element.ariaLabel || element.hasAttribute("aria-labelledby") ? "region" : "";
  return Object.hasOwn(TAG_ROLES, tag) ? TAG_ROLES[tag] : "";
}
const isBesideCells = (header) => !header.closest("thead") && header.parentElement?.querySelector(":scope > td");

function spokenText(element, except) {
  let text = "";
  eachChild(element, (child) => {
    if (isText(child)) text += child.data;
    if (!isElement(child) || child === except || child.ariaHidden === "true") return;
    if (!isShown(child) && isShown(element)) return;
    if (except && /^list(box)?$/.test(roleOf(child))) return;  // a field's suggestions may be inside its label
    const title = child.localName === "svg" ? child.querySelector("title")?.textContent : child.getAttribute("alt");
    const inner = child.ariaLabel || title || spokenText(child, except);
    text += breaksText(child) ? ` ${inner} ` : inner;
  });
  return text;
}

// HTMLElement.labels searches the whole document for each field; this index is built once for a look.
const labelsIn = remembered((root) => Map.groupBy(root.querySelectorAll("label"), (label) => label.control));
const labelsOf = (element) => "labels" in element ? labelsIn(element.getRootNode()).get(element) ?? [] : [];

// A frame's name in the markup, or else its address. One with a digit is likely to differ in the next run.
const frameName = (frame) =>
  [frame.getAttribute("name"), frame.getAttribute("src")?.split(/[?#]/)[0]].find((name) => name && !/\d|^\w+:(?!\/\/)/.test(name));

const nameOf = remembered((element) => {
  const root = element.getRootNode(), isButtonInput = element.localName === "input" && roleOf(element) === "button";
  const spoken = (labels) => labels.map((label) => label ? spokenText(label, element) : "").join(" ");
  const namers = (element.getAttribute("aria-labelledby")?.split(/\s+/) ?? []).map((id) => root.getElementById?.(id));
  const sources = [
    () => spoken(namers),
    () => element.ariaLabel,
    () => spoken(labelsOf(element)),
    () => isButtonInput && (element.value || element.type === "submit" && "Submit"),
    () => element.getAttribute("alt"),
    () => ["table", "fieldset"].includes(element.localName) && spoken([element.querySelector(":scope > :is(caption, legend)")]),
    () => NAMED_BY_CONTENT.has(roleOf(element)) && spokenText(element),
    () => element.getAttribute("title"),
    () => element.getAttribute("placeholder"),
    () => namers.map((namer) => namer?.ariaLabel ?? "").join(" "),  // a tooltip's wrapper around an icon button
    () => roleOf(element) === "frame" && frameName(element),
  ];
  for (const source of sources) {
    const name = squeeze(source() || "");
    if (name) return name;
  }
  return "";
});

// For each element, the last words that come before it.
const captionsIn = remembered((root) => {
  const captions = new Map();
  let last = "", run = "";
  const endRun = () => {
    if (/[\p{L}\p{N}]/u.test(run)) last = squeeze(run);
    run = "";
  };
  (function visit(node) {
    if (isText(node)) run += node.data;
    if (!isElement(node) || !isShown(node)) return;
    if (isHighlight(node)) return eachChild(node, visit);
    endRun();
    captions.set(node, last);
    eachChild(node, visit);
    endRun();
  })(root);
  return captions;
});
const captionOf = (element) => captionsIn(document.documentElement).get(element) ?? "";

const cellsOf = remembered((row) => {
  const cells = [];
  eachChild(row, (child) => { if (isElement(child) && CELLS.has(roleOf(child)) && isShown(child)) cells.push(child); });
  return cells;
});
const spread = (row) => cellsOf(row).flatMap((cell) => Array(cell.colSpan || 1).fill(cell));
const headersOf = remembered((table) => {
  const header = [...table.querySelectorAll("th, [role=columnheader]")].find((cell) => roleOf(cell) === "columnheader");
  return header ? spread(header.parentElement).map(textOf) : [];
});
const ANY_TABLE = ["table", ...[...TABLES].map((role) => `[role=${role}]`)].join();
function headerOf(cell) {
  const table = cell.closest(ANY_TABLE);
  if (!table || roleOf(cell) === "columnheader") return "";
  return headersOf(table)[spread(parentOf(cell)).indexOf(cell)] ?? "";
}
function columnOf(element) {
  const cell = lineage(element).find((at) => CELLS.has(roleOf(at)));
  return cell ? headerOf(cell) : "";
}

// The depth of a tree item: its aria-level, or else how far its text is indented.
function levelOf(item) {
  let part = item;
  while (part && !piecesOf(part).length) part = partsOf(part).find(textOf);
  return Number(item.ariaLevel) || Math.round((part ?? item).getBoundingClientRect().left);
}

// A flat tree lists an item's branch after the item, and not inside it.
function withBranch(element) {
  if (roleOf(element) !== "treeitem") return [element];
  const items = partsOf(parentOf(element)).filter((part) => roleOf(part) === "treeitem"), at = items.indexOf(element);
  const end = items.findIndex((item, index) => index > at && levelOf(item) <= levelOf(element));
  return items.slice(at, end < 0 ? undefined : end);
}

// Where a link leads, if it leads anywhere.
const linkOf = (element) =>
  element.localName === "a" && /^https?:/.test(element.href) && !/^#?$/.test(element.getAttribute("href")) ? element.href : "";

// Ways to reveal a target that is not visible: hovering, a menu's button, or scrolling.

const MOST_HIDDEN_MATCHES = 3;
const STILL_SCREENS = 3;  // a list that does not change over this many screens is not drawn on scroll

function hiddenMatch(query, root) {
  const matches = [], own = {...query, scope: null};
  seesHidden = true;
  lookAfresh();
  try {
    (function visit(node) {
      if (!isElement(node)) return;
      if (fits(node, own)) matches.push(node);
      eachChild(node, visit);
    })(root);
  } finally {
    seesHidden = false;
    lookAfresh();
  }
  return matches.length <= MOST_HIDDEN_MATCHES ? matches.at(-1) : null;
}

// Holds the nearest element around the target that the mouse can rest on, and returns the spot to hover.
function holdTrigger({query}) {
  lookAfresh();
  let scope = query.scope;
  while (scope && !locate(scope).element) scope = scope.holding.length ? false : scope.scope;
  if (scope === false) return null;  // the record is not there
  const root = scope ? locate(scope).element : document.documentElement;
  const target = locate(query).element ?? hiddenMatch(query, root);
  for (const part of target ? lineage(target).slice(1, -2) : scope ? [root] : []) {
    if (!lineage(part).every(isShown)) continue;
    part.scrollIntoView({block: "nearest", inline: "nearest", behavior: "instant"});
    const box = part.getBoundingClientRect();
    const spot = {x: box.width / 2, y: Math.min(box.height / 2, 12)}, hit = elementAt(box.left + spot.x, box.top + spot.y);
    if (hit && isInside(hit, part)) {
      held = part;
      return spot;
    }
  }
  return null;
}

// Whether what the opener showed has closed again. Any other click may count or add something, and is not repeated.
function hasClosed({opener, query}) {
  lookAfresh();
  const {element} = locate(opener);
  if (!element) return false;
  const state = lineage(element).slice(0, roleOf(element) === "button" ? 1 : 3).find((at) => at.ariaExpanded)?.ariaExpanded;
  if (state) return state === "false";
  const isChoice = /^(option|menuitem)/.test(query.kind);
  return isChoice && !find({...query, name: null, holding: [], after: null, under: null, nth: null, scope: null}).length;
}

let treeItem = null;

// Holds one part of the tree item that was last found: first its icons (not a checkbox), and then its text.
function holdInTreeItem(number) {
  lookAfresh();
  treeItem = held.closest("[role=treeitem]") ?? held;
  if (treeItem.ariaExpanded === "true") return "open";
  const parts = descendantsOf(treeItem), title = parts.find((part) => piecesOf(part).length) ?? treeItem;
  const isIcon = (part) => !textOf(part) && textOf(parentOf(part)) && part.getBoundingClientRect().height && part.getBoundingClientRect().width;
  const isChoice = (part) => [part, ...descendantsOf(part)].some((inner) => fieldValue(inner) !== null);
  const icons = parts.slice(0, parts.indexOf(title)).filter((part) => isIcon(part) && !isChoice(part));
  held = [...icons.filter((icon) => getComputedStyle(icon).cursor === "pointer"), title][number];
  return held ? "held" : "none";
}

const treeItemOpens = (timing) => until(() => treeItem.ariaExpanded === "true" || !treeItem.isConnected ? {} : {problem: "closed"}, timing);

// A pop-up list may hide its overflow, and scroll by script.
function scrollingBoxes() {
  return [...new Set([document.scrollingElement, ...document.querySelectorAll("*")])].filter((box) => {
    if (!box || box.scrollHeight <= box.clientHeight + 4 || !box.clientHeight) return false;
    const overflow = getComputedStyle(box).overflowY;
    if (box === document.scrollingElement || /auto|scroll/.test(overflow)) return true;
    return overflow === "hidden" && box.scrollHeight > 2 * box.clientHeight && Boolean(layerOf(box));
  });
}

function scrollAll(topOf) {
  let hasMoved = false;
  for (const box of scrollingBoxes()) {
    const before = box.scrollTop;
    box.scrollTo({top: topOf(box), behavior: "instant"});
    hasMoved ||= box.scrollTop !== before;
  }
  return new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(() => later(() => resolve(hasMoved)))));
}

let lastScroll = {changes: -1, still: 0};

// Moves every list on by most of a screen. False once all are at their end.
function scrollOn() {
  lastScroll = {changes, still: lastScroll.changes === changes ? lastScroll.still + 1 : 0};
  return scrollAll((box) => lastScroll.still >= STILL_SCREENS ? box.scrollHeight : box.scrollTop + box.clientHeight * .8);
}

function scrollToStart() {
  lastScroll = {changes: -1, still: 0};
  return scrollAll(() => 0);
}

// Whether the list shows other records once it is scrolled to its end.
async function growsByScrolling({query, timing}) {
  const records = () => { lookAfresh(); return find({...query, name: null, holding: [], nth: null}); };
  const textsOf = (elements) => elements.map((element) => element.textContent).join("\n");
  const shown = records(), before = textsOf(shown);
  // The first row may be a header that stays outside the box.
  const boxes = scrollingBoxes().filter((box) => shown.some((record) => isInside(record, box)));
  if (!boxes.length) return false;
  await scrollAll((box) => boxes.includes(box) ? box.scrollHeight : box.scrollTop);
  await until((busy) => busy ? {problem: "loading"} : {}, timing);
  return before !== textsOf(records());
}

let counted = [];

// With `goesOn` it adds to the last count. A row that is drawn again is recognised by its position in the list.
function count({query, has, goesOn}) {
  lookAfresh();
  const earlier = goesOn ? counted : [];
  const found = find(query).map((element) => {
    const place = lineage(element).slice(1, -1).reduce((top, at) => top + at.scrollTop, element.getBoundingClientRect().top + scrollY);
    return {element, place, text: textOf(element), having: rowHas(element, has)};
  });
  const isKnown = (row) => earlier.some(({element, place, text}) => text === row.text && (element === row.element || Math.abs(place - row.place) < 5));
  counted = [...earlier, ...found.filter((row) => !isKnown(row))];
  const right = counted.filter(({having}) => having);
  const links = right.slice(0, 1).flatMap(({element}) => [element, ...descendantsOf(element)].map(linkOf).filter(Boolean));
  return {all: counted.length, having: right.length, links};
}

// Tells whether a clicked element was only there because the mouse rested on another.

const REVEAL_MS = 400;  // a change this soon after the mouse arrived was caused by it
const CALM_MS = 700;  // unless an action may still be changing the page

const revealedBy = new WeakMap();
let entered = null, mouse = {}, hoverRules = {sheets: -1, selectors: []};

addEventListener("mouseover", (event) => {
  const isMoved = event.clientX !== mouse.x || event.clientY !== mouse.y;
  if (!isMoved) return;  // the page changed under a mouse at rest
  entered = {element: event.composedPath()[0], at: performance.now(), isFresh: true, seen: page.seen};
  const mine = entered;
  later(() => { mine.isFresh = false; });
}, true);
addEventListener("mousemove", (event) => { mouse = {x: event.clientX, y: event.clientY}; }, true);
addEventListener("pointerdown", () => { entered = null; }, true);

function noteReveals(mutations) {
  const now = performance.now();
  if (!entered || now - entered.at > REVEAL_MS || !entered.isFresh && now - actedAt < CALM_MS) return;
  for (const {type, target, addedNodes} of mutations.slice(0, 50)) {
    for (const node of type === "attributes" ? [target] : addedNodes) if (!revealedBy.has(node)) revealedBy.set(node, entered);
  }
}

function selectorsThatReveal() {
  if (hoverRules.sheets === document.styleSheets.length) return hoverRules.selectors;
  const selectors = [];
  const visit = ({selectorText, style, cssRules}) => {
    if (selectorText?.includes(":hover") && (style.display && style.display !== "none" || style.visibility === "visible")) {
      selectors.push(...selectorText.split(",").filter((selector) => /:hover[\s>+~]/.test(selector) && !selector.includes("(")));
    }
    for (const rule of cssRules ?? []) visit(rule);
  };
  for (const sheet of document.styleSheets) if (!sheet.href || sheet.href.startsWith(`${location.origin}/`)) visit(sheet);
  hoverRules = {sheets: document.styleSheets.length, selectors};
  return selectors;
}

function hoverTrigger(element) {
  for (const shown of lineage(element)) {
    const cause = revealedBy.get(shown);
    if (cause && cause.seen.has(cause.element) && !cause.seen.has(element) && cause.element.isConnected && !isInside(cause.element, element)) {
      revealedBy.delete(shown);
      return controlAt(cause.element);
    }
    const selector = selectorsThatReveal().find((one) => !one.includes(")") && shown.matches(one));
    const trigger = selector && shown.parentElement?.closest(selector.slice(0, selector.lastIndexOf(":hover") + 6));
    if (trigger) return [...trigger.querySelectorAll("*")].find((at) => piecesOf(at).length && isShown(at) && !isInside(at, shown)) ?? trigger;
  }
  return null;
}

// A trigger may itself have been revealed by another. The outermost comes first.
function hoverTriggers(element) {
  const triggers = [];
  for (let shown = element; triggers.length < 3 && (shown = hoverTrigger(shown)) && !triggers.includes(shown);) triggers.unshift(shown);
  return triggers;
}

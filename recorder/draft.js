// Caches each element's part of the snapshot, so that saving a large page does not delay the user's input.

const SLICE_MS = 5;
const parts = new WeakMap();  // element -> {xml, at}, where `at` is the age of the oldest thing in it
const changedAt = new WeakMap();  // element -> when something changed that may show anywhere inside it
const fieldStates = new Map();  // a change of a field's value causes no mutation
let clock = 0;

function forget(node, isDeep) {
  const element = isElement(node) ? node : node.host ?? parentOf(node);
  if (!element) return;
  if (isDeep) changedAt.set(element, ++clock);
  for (let at = element; at; at = parentOf(at)) parts.delete(at);
}

function forgetMutated(mutations) {
  for (const {type, target, addedNodes} of mutations) {
    forget(target, type === "attributes" || Boolean(target.shadowRoot));
    for (const node of addedNodes) forget(node, isElement(node));
  }
}

const stateOf = (field, withheld) => `${field === withheld} ${fieldValue(field)}`;

function forgetEdited(withheld) {
  for (const [field, state] of fieldStates) {
    if (!field.isConnected) fieldStates.delete(field);
    else if (state !== stateOf(field, withheld)) forget(field, false);
  }
}

// Rebuilds the parts older than `since`, for up to `milliseconds`. After that it reuses the parts that no mutation has
// touched, though a style may have changed them. Without `mustFinish` it returns null instead, to continue later.
function draft({withheld, since = ++clock, milliseconds = Infinity, mustFinish = true}) {
  const deadline = performance.now() + milliseconds;
  lookAfresh();
  forgetEdited(withheld);
  function write(element, changed) {
    changed = Math.max(changed, changedAt.get(element) ?? 0);
    const known = parts.get(element), isValid = known?.at >= changed;
    if (isValid && known.at >= since) return known;
    if (performance.now() > deadline && (isValid || !mustFinish)) return mustFinish ? known : null;
    let at = clock, isCut = false;
    const xml = elementXml(element, withheld, (child) => {
      const part = isCut ? null : write(child, changed);
      if (part) at = Math.min(at, part.at);
      else isCut = true;
      return part?.xml ?? "";
    });
    if (isCut) return null;
    if (fieldValue(element) !== null) fieldStates.set(element, stateOf(element, withheld));
    parts.set(element, {xml, at});
    return {xml, at};
  }
  const whole = write(document.documentElement, 0);
  return whole && (whole.xml || "<e/>");
}

const elementsIn = (xml) => ({has: (element) => numbers.has(element) && xml.includes(` n="${numbers.get(element)}" `)});

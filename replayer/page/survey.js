// The page for an agent: its snapshot, and the element states that only an agent needs.

const MARKED_CLASS = /(^|[\s_-])(checked|selected)($|\s)/;
const FEWEST_IN_A_PICKER = 5;

// A closed menu or picker that the page has only moved away, or made transparent or tiny. A person does not see it.
function isPutAway(element) {
  if (!element.firstElementChild || element.getElementsByTagName("*").length < FEWEST_IN_A_PICKER) return false;
  const style = getComputedStyle(element), box = element.getBoundingClientRect();
  const floats = ["absolute", "fixed"].includes(style.position);
  const isOffThePage = box.width > 0 && box.right + scrollX <= 0 && getComputedStyle(document.documentElement).direction === "ltr";
  const isClipped = style.overflow === "hidden" && style.display !== "contents" && (box.width <= 1 || box.height <= 1);
  const holdsFloats = isClipped && !floats && [...element.children].some((child) => getComputedStyle(child).position === "fixed");
  return floats && (isOffThePage || style.opacity === "0") || isClipped && !holdsFloats && element !== document.body;
}

function stateOf(element) {
  const isList = element.localName === "select", value = isPassword(element) ? null : fieldValue(element);
  return {
    disabled: element.matches(":disabled") || element.ariaDisabled === "true",
    required: element.required === true || element.ariaRequired === "true",
    expanded: element.ariaExpanded === "true",
    selected: element.ariaSelected === "true" || value === null && MARKED_CLASS.test(element.getAttribute("class") ?? ""),
    filled: isPassword(element) && element.value !== "",
    options: isList && [...element.options].filter((option) => !option.disabled).map((option) => squeeze(option.label).toWellFormed()),
    lines: value?.includes("\n") && value.toWellFormed(),  // a snapshot has spaces in place of line breaks
  };
}

function survey() {
  lookAfresh();
  const states = {};
  const write = (element) => {
    if (element !== document.documentElement && isShown(element) && isPutAway(element)) return "";
    const state = roleOf(element) ? Object.entries(stateOf(element)).filter(([, holds]) => holds) : [];
    if (state.length) states[numberOf(element)] = Object.fromEntries(state);
    return elementXml(element, null, write);
  };
  const xml = write(document.documentElement) || "<e/>";
  return {xml, states, url: location.href, origin: window.origin, document: String(performance.timeOrigin)};
}

function wholeText({query}) {
  lookAfresh();
  const [element] = find(query);
  if (!element || isPassword(element)) return "";
  return (fieldValue(element) ?? element.innerText ?? textOf(element)).toWellFormed();
}

// For a direct run, which has no styles: the kinds of element that this page hides, and those that it shows.
function kindsOfElements() {
  lookAfresh();
  const hidden = new Set(), shown = new Set();
  const visit = (element) => {
    if (!isElement(element)) return;
    const classes = element.getAttribute("class")?.trim(), id = element.getAttribute("id");
    const kind = classes ? `${element.localName}.${classes}` : id && `${element.localName}#${id}`;
    if (kind) (isShown(element) ? shown : hidden).add(kind.toWellFormed());
    if (isShown(element)) eachChild(element, visit);
  };
  visit(document.documentElement);
  return {hidden: [...hidden], shown: [...shown]};
}

// Finds the elements that a target names. snapshot.py does the same, and conformance tests keep the two equal.

const wholly = remembered((source) => new RegExp(`^(?:${source})$`, "s"));
const reads = (source, text) => wholly(source).test(text);

const holderOf = remembered((source) => {
  const holds = remembered((element) => {
    const found = reads(source, textOf(element)) || piecesOf(element).some((piece) => reads(source, piece));
    return found || partsOf(element).some(holds);
  });
  return holds;
});

// Whether the text is that of the element or of a part of it. A part inside a sentence does not count,
// nor does one that is stressed beside a number, as a search shows "Report" in "Report 2019".
function standsIn(element, source) {
  const pieces = piecesOf(element), around = pieces.join("");
  if (reads(source, textOf(element)) || pieces.some((piece) => reads(source, piece))) return true;
  const parts = partsOf(element).filter((part) => !(/\p{Nd}/u.test(around) && STRESSED.has(part.localName)));
  return !/\p{L}/u.test(around) && parts.some((part) => standsIn(part, source));
}

const descendantsOf = (element) => partsOf(element).flatMap((part) => [part, ...descendantsOf(part)]);

function holdsAt(element, source, place) {
  if (!holderOf(source)(element)) return false;
  if (!place) return true;
  if (place.kind === "position") {
    // The part must be one text, so that a list is not mistaken for its first record.
    const part = partsOf(element)[Number(place.text) - 1];
    return Boolean(part) && (reads(source, textOf(part)) || piecesOf(part).some((piece) => reads(source, piece)));
  }
  const holders = place.kind === "column" ? [cellUnder(element, place.text)] : descendantsOf(element).filter((part) => part.matches(place.text));
  return holders.some((holder) => holder && standsIn(holder, source));
}

// No selector begins with @, which an agent's step uses for the element that a snapshot numbered.
const isSelected = (element, css) => css[0] === "@" ? numbers.get(element) === Number(css.slice(1)) : element.matches(css);

function fits(element, query) {
  const {kind, name} = query;
  if (kind === "css" ? !isSelected(element, query.css) : kind !== "text" && roleOf(element) !== kind) return false;
  if (!isShown(element) || kind === "text" && isHighlight(element)) return false;
  if (name !== null && !reads(name, kind === "text" ? textOf(element) : nameOf(element))) return false;
  if (name === null && kind === "text" && !piecesOf(element).length) return false;
  return (query.under === null || reads(query.under, columnOf(element)))
    && (query.after === null || reads(query.after, captionOf(element)))
    && query.holding.every((source, at) => holdsAt(element, source, query.places[at]))
    && lineage(element).every(isShown);
}

const find = remembered((query) => {
  const matches = new Set();
  const visit = (node) => {
    if (!isElement(node)) return;
    if (fits(node, query)) matches.add(node);
    eachChild(node, visit);
  };
  (query.scope ? find(query.scope).flatMap(withBranch) : [document.documentElement]).filter(Boolean).forEach(visit);
  let found = [...matches];
  if (query.kind === "text" || query.holding.length) {
    const outer = new Set(found.flatMap((element) => lineage(element).slice(1)));
    found = found.filter((element) => !outer.has(element));
  }
  if (query.nth) return found.length === query.nth[1] ? [found[query.nth[0] - 1]] : [];
  return found;
});

// The one matching element, or else the problem and the depth of the scope that has it.
function locate(query) {
  const chain = [];
  for (let part = query; part; part = part.scope) chain.push(part);
  for (let depth = chain.length - 1; depth >= 0; depth--) {
    const found = find(chain[depth]);
    if (!found.length) return {problem: "absent", depth};
    const leadToOnePlace = found.every((element) => linkOf(element) && linkOf(element) === linkOf(found[0]));
    const areOneThing = chain[depth].name !== null && found.every((element) => isInside(element, found[0]) && textOf(element) === textOf(found[0]));
    const mustBeOne = depth === 0 || chain[depth].holding.length;
    if (mustBeOne && found.length > 1 && !leadToOnePlace && !areOneThing) return {problem: "ambiguous", depth, count: found.length};
  }
  return {element: find(query)[0]};
}

function cellUnder(row, header) {
  return cellsOf(row).find((cell) => headerOf(cell).toLowerCase() === header.toLowerCase());
}

const rowHas = (row, has) => Object.entries(has).every(([header, source]) => {
  const cell = cellUnder(row, header);
  // Any cell may have an empty part, so a pattern that matches the empty text must match the whole cell.
  return cell && (reads(source, "") ? reads(source, textOf(cell)) : holderOf(source)(cell));
});

// What is wrong, or null where the check holds.
function failureOf(check) {
  if (check.test === "value") {
    const place = locate(check.query);
    if (!place.element) return place;
    const isOwnLetter = isBox(place.element) && reads(check.equals, place.element.value);  // a workflow may fill each box
    return isOwnLetter || reads(check.equals, valueOf(place.element)) ? null : {problem: "differs", found: valueOf(place.element)};
  }
  const found = find(check.query);
  if (check.test === "none") return found.length ? {problem: "present"} : null;
  if (!found.length) return locate(check.query);
  if (check.test === "shows") return null;
  if (found.length > 1) return {problem: "ambiguous", depth: 0, count: found.length};
  return rowHas(found[0], check.has) ? null : {problem: "differs", found: textOf(found[0])};
}

// Ids are how a site names a record in its requests. These are the ones that the page ties to an element.
function idsOf(element) {
  const line = lineage(element).slice(0, 8);
  const record = line.findIndex((at) => [...RECORD_ROLES, "option"].includes(roleOf(at)));
  const near = [...line.slice(0, record < 0 ? 3 : record + 1), ...[...(line[record] ?? element).querySelectorAll("*")].slice(0, 60)];
  const ids = new Set();
  for (const {name, value} of near.flatMap((at) => [...at.attributes])) {
    if (!ID_ATTRIBUTE.test(name) || value.length > 300) continue;
    if (/^(data-)?(value|id)$/.test(name) && name !== "id") ids.add(value);
    for (const part of value.split(/[/?&=#]/)) if (/^[\p{L}\w%-]*\d[\p{L}\w%-]*$/u.test(part)) ids.add(part).add(part.split(/[-_]/).pop());
  }
  return [...ids].filter(Boolean).slice(0, 100);
}

// What each chosen option is sent as, by its label. Widgets keep their choice in a hidden list.
function chosen() {
  const sent = Object.create(null);
  for (const element of document.querySelectorAll("option:checked, input:checked")) {
    const labels = element.localName === "option" ? [squeeze(element.label), labelOfOption(element)] : [nameOf(element)];
    for (const label of new Set(labels)) if (label) (sent[label] ??= []).push(element.value);
  }
  return {...sent};
}

// The names that the page's fields are sent under, and the charset that the element's form sends them in.
function controlsAround(element) {
  const shown = new Set(), hidden = new Set();
  for (const field of document.querySelectorAll(":is(input, select, textarea)[name]")) {
    const isUnticked = ["checkbox", "radio"].includes(field.type) && !field.checked;
    if (isUnticked || roleOf(field) === "button") continue;
    (field.type === "hidden" ? hidden : shown).add(field.getAttribute("name"));
  }
  const charset = element?.form?.getAttribute("accept-charset")?.split(/[ ,]/)[0] || document.characterSet;
  return {shown: [...shown], hidden: [...hidden], charset};
}

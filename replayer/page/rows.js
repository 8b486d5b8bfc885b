// Reads the records of a list: by column in a table, and otherwise by a target for each field.

function tableRows(query) {
  const isNote = (row) => cellsOf(row).length === 1 && cellsOf(row)[0].colSpan > 1;  // "Nothing found"
  return find(query).filter((row) => cellsOf(row).some((cell) => roleOf(cell) !== "columnheader"))
    .filter((row) => !isNote(row) && !row.closest("tfoot, thead"));
}

// The first part of the record that matches, or null. For nested texts, the innermost.
function partOf(record, query) {
  const found = [record, ...descendantsOf(record)].filter((part) => fits(part, query));
  if (query.nth) return found.length === query.nth[1] ? found[query.nth[0] - 1] : null;
  return found.find((part) => query.kind !== "text" || !found.some((other) => other !== part && isInside(other, part))) ?? null;
}

// What a part without words shows: a tick, or an icon by its name, its class or its file.
function signOf(element) {
  if (element.matches("[type=checkbox], [type=radio], [aria-checked]")) return valueOf(element);
  if (fieldValue(element) !== null && !isPassword(element)) return valueOf(element);
  const named = element.ariaLabel || element.getAttribute("alt") || element.getAttribute("title")
    || element.localName === "svg" && element.querySelector("title")?.textContent;
  if (named) return squeeze(named);
  const inner = partsOf(element).map(signOf).filter(Boolean);
  if (inner.length) return inner.join(" ");
  const file = element.getAttribute("src") ?? element.querySelector("use")?.href.baseVal;
  if (file && !file.startsWith("data:")) return file.split("?")[0].split(/[/#]/).pop().replace(/\.\w+$/, "");
  const isDrawn = element.localName === "svg" || getComputedStyle(element).backgroundImage !== "none"
    || ["::before", "::after"].some((part) => !["none", "normal"].includes(getComputedStyle(element, part).content));
  if (!isDrawn) return "";
  return element.dataset.icon ?? element.dataset.testid ?? (squeeze(element.getAttribute("class") ?? "") || "icon");
}

function rows({query, columns, fields, links}) {
  lookAfresh();
  const text = (part) => part ? textOf(part) || signOf(part) : null;
  return (columns.length ? tableRows(query) : find(query)).map((record) => [
    ...columns.map((header) => text(cellUnder(record, header))),
    ...fields.map((field) => text(partOf(record, field))),
    ...links.map((link) => partOf(record, link)?.href ?? null),
  ]);
}

// Whether a list with no matching record holds other records.
// An empty list holds at most one message, which has fewer texts than a record and none of its fields.
function holdsOtherRecords({query, fields}) {
  lookAfresh();
  if (find(query).length) return false;  // a table's header
  const holder = query.scope ? find(query.scope)[0] : document.body;
  const worded = (element) => partsOf(element).filter((part) => isShown(part) && textOf(part));
  const isList = (element) => worded(element).some((part, at, all) => at && part.localName === all[at - 1].localName && part.className === all[at - 1].className);
  return fields.some((field) => field.kind === "css" && /[.#[]/.test(field.css) && partOf(holder, field))
    || [holder, ...worded(holder)].some(isList)
    || query.scope && fields.length > 1 && descendantsOf(holder).flatMap(piecesOf).length >= fields.length;
}

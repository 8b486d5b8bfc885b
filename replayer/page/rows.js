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

function rows({query, columns, fields, links}) {
  lookAfresh();
  const text = (part) => part ? textOf(part) : null;
  return (columns.length ? tableRows(query) : find(query)).map((record) => [
    ...columns.map((header) => text(cellUnder(record, header))),
    ...fields.map((field) => text(partOf(record, field))),
    ...links.map((link) => partOf(record, link)?.href ?? null),
  ]);
}

// Whether a list with no matching record holds other records.
// An empty list holds at most one message, and none of a record's fields.
function holdsOtherRecords({query, fields}) {
  lookAfresh();
  if (find(query).length) return false;  // a table's header
  const holder = query.scope ? find(query.scope)[0] : document.body;
  const worded = (element) => partsOf(element).filter((part) => isShown(part) && textOf(part));
  const isList = (element) => worded(element).some((part, at, all) => at && part.localName === all[at - 1].localName && part.className === all[at - 1].className);
  return fields.some((field) => field.kind === "css" && /[.#[]/.test(field.css) && partOf(holder, field))
    || [holder, ...worded(holder)].some(isList);
}

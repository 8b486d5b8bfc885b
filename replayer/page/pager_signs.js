// A rough test of whether a list may go on. It lets pass whatever core/records/pagers.py would take for a sign, and more,
// so that a page with no such sign needs no snapshot.

const COUNT_OF_ALL = /\d\D{1,7}\d+[ /]\D{1,20}\d/;  // 1 to 50 of 59

function listMayGoOn({query, onward}) {
  lookAfresh();
  if (!document.body) return false;
  const records = innermost(find(query)), onwardName = new RegExp(`^(${onward}|2)$`, "i");
  const texts = [];
  let hasControl = false;
  const visit = (node, isInARecord) => {
    if (isText(node) && !isInARecord) texts.push(node.data);
    if (!isElement(node) || hasControl) return;
    if (node.matches("a, button, input, [role=link], [role=button]")) {
      const name = isInARecord ? squeeze(node.textContent) : nameOf(node);
      hasControl = node.matches("[rel~=next]") || (isInARecord ? name === "2" : onwardName.test(name) || showsTwo(node, name));
    }
    const holdsData = isInARecord || records.has(node) && node.childElementCount > 1;  // a row of one cell may be the pager
    eachChild(node, (child) => visit(child, holdsData));
  };
  visit(document.body, false);
  return hasControl || COUNT_OF_ALL.test(squeeze(texts.join(" ")));
}

const showsTwo = (control, name) => /^\D*2\D*$/.test(name) && [control, ...descendantsOf(control)].flatMap(piecesOf).includes("2");

// A page that is laid out as a table is itself in a row.
function innermost(records) {
  const holders = new Set();
  for (const record of records) {
    for (let at = parentOf(record); at && !holders.has(at); at = parentOf(at)) holders.add(at);
  }
  return new Set(records.filter((record) => !holders.has(record)));
}

function recordTexts({query}) {
  lookAfresh();
  return find(query).map(textOf);
}

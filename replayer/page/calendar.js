// Reads a calendar by what a person sees of it: a run of day numbers, and a month and a year above them.

const LANGUAGES = "en de fr es it pt nl pl ru uk cs sv da nb fi tr el hu ro id vi th".split(" ");
const MOST_HEADER_LEVELS = 5;

function dayGrids() {
  const grids = [];
  let run = [];
  const endRun = () => {
    if (run.length >= 28 && run.length <= 31) grids.push(run);
    run = [];
  };
  (function visit(element) {
    const day = Number(/^(\d\d?)[日일.]?$/.exec(piecesOf(element)[0] ?? "")?.[1]);
    if (day && day !== run.length + 1) endRun();
    if (day === run.length + 1) run.push(element);
    else partsOf(element).forEach(visit);
  })(document.body);
  endRun();
  return grids;
}

const monthNames = remembered((length) => [document.documentElement.lang, navigator.language, ...LANGUAGES].flatMap((language) => {
  try {
    return [{month: length}, {month: length, day: "numeric"}].flatMap((parts) => {
      const format = new Intl.DateTimeFormat(language, parts);
      return [...Array(12)].map((_, month) =>
        [format.formatToParts(new Date(2020, month, 15)).find(({type}) => type === "month").value.toLowerCase().replace(/\.$/, ""), month]);
    });
  } catch {
    return [];  // the page names no language that the browser knows
  }
}).filter(([name]) => !/\d/.test(name)));

// The month in a text, as year * 12 + month, or null. Long names come first: a short name may also be a weekday's.
function monthIn(text) {
  const year = /(?<!\d)(19|2\d)\d\d(?!\d)/.exec(text)?.[0];
  if (!year) return null;
  const numbered = /(\d\d?) ?[月월]/.exec(text) ?? /\d{4}[-/.] ?(\d\d?)(?!\d)/.exec(text) ?? /(?<!\d)(\d\d?)[-/.]\d{4}/.exec(text);
  if (numbered) return year * 12 + (numbered[1] - 1);
  const said = text.toLowerCase().match(/[\p{L}\p{M}]+/gu) ?? [];
  for (const length of ["long", "short"]) {
    const month = said.map((word) => monthNames(length).find(([name]) => name === word)).find(Boolean);
    if (month) return year * 12 + month[1];
  }
  return null;
}

// The parts of a panel that come before its days.
function headerIn(panel, days) {
  const line = lineage(days[0]), parts = [];
  for (let at = line.indexOf(panel); at > 0; at--) {
    const inner = partsOf(line[at]);
    parts.push(...inner.slice(0, inner.indexOf(line[at - 1])));
  }
  return parts.flatMap((part) => [part, ...descendantsOf(part)]);
}

const wordsOf = (parts) => parts.flatMap((part) => fieldValue(part) ?? piecesOf(part)).join(" ");

function isArrow(part) {
  const isClickable = (at) => ["button", "link"].includes(roleOf(at)) || at.localName === "a" || getComputedStyle(at).cursor === "pointer";
  const isOutermost = !isClickable(parentOf(part)) || roleOf(part) === "button";
  return isClickable(part) && isOutermost && fieldValue(part) === null && !/\d/.test(textOf(part)) && monthIn(`${textOf(part)} 2020`) === null;
}

function openCalendars() {
  lookAfresh();
  const calendars = [];
  for (const days of dayGrids()) {
    const above = lineage(days[0]).filter((at) => isInside(days.at(-1), at)).slice(0, MOST_HEADER_LEVELS);
    const panel = above.find((at) => monthIn(wordsOf(headerIn(at, days))) !== null);
    if (!panel) continue;
    const withArrows = lineage(panel).slice(0, 3).find((at) => headerIn(at, days).some(isArrow)) ?? panel;
    calendars.push({days, month: monthIn(wordsOf(headerIn(panel, days))), arrows: headerIn(withArrows, days).filter(isArrow), floats: Boolean(layerOf(panel))});
  }
  return calendars.some(({floats}) => floats) ? calendars.filter(({floats}) => floats) : calendars;
}

// Waits until a calendar shows another month than `was`. The arrows' marks only suggest which arrow to try first.
function calendar({was, timing}) {
  return until(() => {
    const calendars = openCalendars();
    if (!calendars.length || calendars[0].month === was) return {problem: "absent"};
    const marks = calendars.flatMap(({arrows}) => arrows).map((arrow) => `${arrow.getAttribute("class")} ${nameOf(arrow)} ${textOf(arrow)}`);
    return {months: calendars.map(({month}) => month), arrows: marks};
  }, timing);
}

function holdInCalendar({month, day, arrow}) {
  const calendars = openCalendars();
  held = day ? calendars.find((one) => one.month === month)?.days[day - 1] : calendars.flatMap(({arrows}) => arrows)[arrow];
  return Boolean(held);
}

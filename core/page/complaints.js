// How a page shows that it complains: by a well-known class, or by a notice that is red or is named as an error.

const ERROR = ERROR_CLASSES.map((name) => `.${name}`).join();
const NOTICE_CLASS = /toast|alert|flash|snackbar|notice|notification|growl/i;
const ERROR_WORD = /error|danger|negative|fail/i;
const MAY_BE_A_NOTICE = ["[role=alert]", "[role=status]", ...`${NOTICE_CLASS.source}|message`.split("|").map((word) => `[class*=${word} i]`)].join();

// Also a pale pink, but not orange or brown.
function isRed(colour) {
  const [red, green, blue, alpha = 1] = colour.startsWith("rgb") ? colour.match(/[\d.]+/g).map(Number) : [];
  const lead = red - Math.max(green, blue);
  return alpha > 0 && lead > 8 && Math.abs(green - blue) < lead / 3 && (lead > 60 || red > 240);
}

function isAlarm(element) {
  const classes = element.getAttribute("class") ?? "";
  const isNotice = ["alert", "status"].includes(element.getAttribute("role")) || NOTICE_CLASS.test(classes);
  if (ERROR_WORD.test(classes)) return isNotice || /message/i.test(classes);
  if (!isNotice) return false;
  const {color, backgroundColor} = getComputedStyle(element);
  return isRed(color) || isRed(backgroundColor);
}

// A row's error is the state of its record, and a part with a field is a form that was emptied.
function errorMessages() {
  lookAfresh();
  const isMessage = (element) => !element.closest("tr, input, select, textarea") && !element.querySelector("input, select, textarea");
  const marked = [...document.querySelectorAll(`${ERROR}, ${MAY_BE_A_NOTICE}`)].filter((one) => one.matches(ERROR) || isAlarm(one));
  return marked.filter(isShown).filter(isMessage).map((element) => textOf(element));
}

// For a row of a batch that goes on in the page that the last row has left.

const asLeft = () => ({
  document: performance.timeOrigin,
  age: performance.now(),
  hasTrouble: failed.length > 0 || errorMessages().some((text) => /\p{L}/u.test(text)),
});

// Takes the application to an address with no load, as the browser's Back button does. It fails if the page takes no notice.
function leadTo({url, timing}) {
  const goal = URL.parse(url), before = changes;
  if (goal?.origin !== location.origin) return {problem: "elsewhere"};
  if (goal.href === location.href) return {};
  if (goal.hash && goal.pathname === location.pathname && goal.search === location.search) {
    location.hash = goal.hash;
  } else {
    history.pushState(null, "", goal);
    dispatchEvent(new PopStateEvent("popstate"));
  }
  return until(() => changes > before ? {} : {problem: "same"}, timing);
}

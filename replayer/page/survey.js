// The page for an agent: its snapshot, and the states that matter only to someone who must choose.

function stateOf(element) {
  const isList = element.localName === "select";
  return {
    disabled: element.matches(":disabled") || element.ariaDisabled === "true",
    required: element.required === true || element.ariaRequired === "true",
    expanded: element.ariaExpanded === "true",
    selected: element.ariaSelected === "true",
    filled: isPassword(element) && element.value !== "",
    options: isList && [...element.options].filter((option) => !option.disabled).map((option) => squeeze(option.label).toWellFormed()),
  };
}

function survey() {
  lookAfresh();
  const states = {};
  const write = (element) => {
    const state = roleOf(element) ? Object.entries(stateOf(element)).filter(([, holds]) => holds) : [];
    if (state.length) states[numberOf(element)] = Object.fromEntries(state);
    return elementXml(element, null, write);
  };
  const xml = write(document.documentElement) || "<e/>";
  return {xml, states, url: location.href, origin: window.origin, document: String(performance.timeOrigin)};
}

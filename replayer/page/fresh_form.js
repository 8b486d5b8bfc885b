// A form sends all its fields back, and so undoes what somebody else has saved since it was loaded.

const asLoaded = (field) => field.localName === "select"
  ? [...field.options].filter((option) => option.defaultSelected).map((option) => option.value).join()
  : ["checkbox", "radio"].includes(field.type) ? field.defaultChecked ? field.value : "" : field.defaultValue;

function loadedValues(fields) {
  const values = new Map();
  for (const field of fields) {
    if (field.name && field.type !== "hidden" && "value" in field && roleOf(field) !== "button" && !isPassword(field)) {
      values.set(field.name, `${values.get(field.name) ?? ""}${asLoaded(field) ?? ""}`);
    }
  }
  return values;
}

// The names of the fields that a new load of the page fills otherwise, or null if the page did not come.
// `own` are those that the run has set.
async function changedSinceLoad({query, own, token}) {
  lookAfresh();
  const form = locate(query).element?.closest("form") ?? locate(query).element?.form;
  if (!form) return [];
  const reply = await fetch(location.href, {cache: "no-store", headers: {Accept: "text/html"}}).catch(() => null);
  if (!reply?.ok || reply.redirected) return null;
  const page = new DOMParser().parseFromString(new TextDecoder(document.characterSet).decode(await reply.arrayBuffer()), "text/html");
  const actionOf = (one) => one.getAttribute("action")?.split("?")[0] ?? "";
  const placeOf = [...document.forms].filter((one) => actionOf(one) === actionOf(form)).indexOf(form);
  const fresh = [...page.forms].filter((one) => actionOf(one) === actionOf(form))[placeOf];
  if (!fresh) return [];
  const [ours, theirs] = [form, fresh].map((one) => [...one.querySelectorAll("input, select, textarea")]);
  // A site may accept only the token of its latest page.
  for (const field of ours.filter(({type, name}) => type === "hidden" && new RegExp(token, "i").test(name))) {
    field.value = theirs.find(({name}) => name === field.name)?.value || field.value;
  }
  const [then, now] = [ours, theirs].map(loadedValues);
  const followsTheClock = (text) => /\d:\d\d/.test(text);
  return [...then].filter(([name, text]) => now.has(name) && now.get(name) !== text && !own.includes(name) && !followsTheClock(text)).map(([name]) => name);
}

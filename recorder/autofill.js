// A password manager fills a form with no key and no trusted event. Its fields are reported when the form is sent.

function reportAutofill(hit) {
  const isUntold = (field) => field.value && field.value !== field.defaultValue && !typedInto.has(field) && page.seen.has(field);
  const form = hit.closest("form") ?? hit.getRootNode();
  const fields = [...form.querySelectorAll("input")].filter(isTextField);
  const password = fields.findIndex((field) => isPassword(field) && field.value);
  if (password < 0) return;
  // The account's name is just before its password.
  for (const field of fields.slice(0, password + 1).filter((one) => page.seen.has(one)).slice(-2).filter(isUntold)) {
    typedInto.add(field);
    act("fill", placeOf(field), {value: field.value, secret: isPassword(field) ? field.autocomplete || "password" : ""});
  }
}

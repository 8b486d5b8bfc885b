// Saves the visible page as XML, for the compiler and for healing.

const numbers = new WeakMap();
let lastNumber = 0;
function numberOf(element) {
  if (!numbers.has(element)) numbers.set(element, ++lastNumber);
  return numbers.get(element);
}

const XML_UNSAFE = /[&<>"\x00-\x1f\ufffe\uffff]/g;
const xmlSafe = (text) =>
  text.toWellFormed().replace(XML_UNSAFE, (letter) => '&<>"'.includes(letter) ? `&#${letter.charCodeAt(0)};` : " ");
// A selector tells a line break in an attribute from a space.
const exactXml = (text) => text.replace(/[\t\n\r]|[^\t\n\r]+/g, (run) => /[\t\n\r]/.test(run) ? `&#${run.charCodeAt(0)};` : xmlSafe(run));
const ONLY_SPACE = /^[^\S\ufeff]+$/;  // an empty text and a byte order mark do not separate words

// A field that was once a password field still holds a secret after the page reveals it.
const passwords = new WeakSet();
function isPassword(element) {
  if (element.localName !== "input") return false;
  if (element.type === "password") passwords.add(element);
  const offersChoices = element.type === "search" || element.getAttribute("role") === "combobox";
  return passwords.has(element) || !offersChoices && /-password|one-time-code/.test(element.autocomplete);
}

// Sites also ask for a "new-password" in plain fields, only to switch the browser's suggestions off.
const kindOfSecret = (field) => !passwords.has(field) && field.autocomplete === "new-password" ? "plain" : field.autocomplete || "password";

function attributesOf(element, withheld) {
  const tag = element.localName, role = roleOf(element);
  let written = ` n="${numberOf(element)}" tag="${xmlSafe(tag)}"`;
  const add = (key, value) => { written += ` ${key}="${xmlSafe(value)}"`; };
  if (element.hasAttributes()) {
    for (const name of element.getAttributeNames()) {
      if (Object.hasOwn(COPIED, name)) written += ` ${COPIED[name]}="${exactXml(element.getAttribute(name))}"`;
    }
  }
  if (breaksText(element) && ["fixed", "absolute", "sticky"].includes(getComputedStyle(element).position)) add("floats", "");
  if (isAlarm(element)) add("alarm", "");
  if (!role) return written;
  add("role", role);
  if (nameOf(element)) add("name", nameOf(element));
  if (role === "treeitem") add("level", String(levelOf(element)));
  if (role === "treeitem" && element.ariaExpanded === "true") add("open", "");
  if (CELLS.has(role)) add("column", headerOf(element));
  if (linkOf(element)) add("href", linkOf(element));
  if (tag === "input" || tag === "button" && element.form) add("type", isPassword(element) && passwords.has(element) ? "password" : element.type);
  const value = fieldValue(element);
  if (value !== null) add("value", isPassword(element) || element === withheld ? "" : value);
  if (element === withheld) add("typing", "");
  return written;
}

// `withheld` is a field that is being typed into: half a secret could not be recognised and masked.
function elementXml(element, withheld, childXml) {
  if (!isShown(element)) return "";
  const gap = element !== document.documentElement && breaksText(element) ? " " : "";
  let xml = `${gap}<e${attributesOf(element, withheld)}>`;
  eachChild(element, (child) => {
    if (isText(child)) xml += ONLY_SPACE.test(child.data) ? " " : xmlSafe(child.data);
    else if (isElement(child) && isShown(child) && isHighlight(child)) xml += xmlSafe(rawText(child));
    else if (isElement(child)) xml += childXml(child);
  });
  return `${xml}</e>${gap}`;
}

function snapshot() {
  lookAfresh();
  const write = (element) => elementXml(element, null, write);
  return write(document.documentElement) || "<e/>";
}

// Fields that are made of several elements. Each counts as one field, with one value.

// A code editor draws its text itself, and takes keys through a text area that holds only a part of it.
const CODE_EDITOR = /(?:^|\s)(CodeMirror|ace_editor|monaco-editor)(?:\s|$)/;
const keyTakerOf = (editor) => editor.querySelector("textarea, .native-edit-context");
const isCodeEditor = (element) => element.localName === "div" && CODE_EDITOR.test(element.className) && Boolean(keyTakerOf(element));

function codeIn(editor) {
  const own = editor.CodeMirror ?? editor.env?.editor ?? window.monaco?.editor?.getEditors?.().find((one) => one.getDomNode() === editor);
  if (own) return own.getValue();
  const lines = [...editor.querySelectorAll(".view-line, .CodeMirror-line, .ace_line")];
  lines.sort((one, other) => one.getBoundingClientRect().top - other.getBoundingClientRect().top);
  return lines.map((line) => line.textContent.replaceAll("\u00a0", " ")).join("\n");
}

// One box for each letter of a code. The first box represents them all.
const FEWEST_BOXES = 4;
const isBox = (element) => element.localName === "input" && (element.maxLength === 1 || element.getAttribute("size") === "1");

function boxesAround(element) {
  for (const holder of isBox(element) ? lineage(element).slice(1, 4) : []) {
    const inputs = [...holder.querySelectorAll("input:not([type=hidden])")];
    if (inputs.length < FEWEST_BOXES) continue;
    const between = new Range();
    between.setStartAfter(inputs[0]);
    between.setEndBefore(inputs.at(-1));
    return inputs.every(isBox) && !/[\p{L}\p{N}]/u.test(between.toString()) ? inputs : [];
  }
  return [];
}

// The field that an element is a part of.
function fieldOf(element) {
  const line = lineage(element);
  return line.findLast(isCodeEditor) ?? (element.isContentEditable ? line.findLast(isEditor) : boxesAround(element)[0]) ?? element;
}

// A field's value as a person would say it; null for anything that is not a field.
// A list may show a tree by marks before its labels, as in "↳ Forms" or "-- Forms". They are no part of a name.
const withoutIndent = (label) => label.replace(/^(?:(?:[|·»›↳→└├│─—–-]+ )+|[↳└├│─]+)(?=\p{L})/u, "");

// The shortest label that tells the option from the others.
function labelOfOption(option) {
  const label = squeeze(option.label), bare = withoutIndent(label);
  const others = bare === label ? [] : [...option.closest("select")?.options ?? []].filter((one) => one !== option);
  return /[-–—] ?$/.test(label) || others.some((one) => withoutIndent(squeeze(one.label)) === bare) ? label : bare;
}

function fieldValue(element) {
  const tag = element.localName, role = roleOf(element), boxes = boxesAround(element);
  if (tag === "select") return [...element.selectedOptions].map((option) => squeeze(option.label)).sort().join(", ");
  if (tag === "input" && ["checkbox", "radio"].includes(element.type)) return element.checked ? "checked" : "unchecked";
  if (element.ariaChecked) return element.ariaChecked === "true" ? "checked" : "unchecked";
  if (/^(true|false)$/.test(element.ariaPressed)) return element.ariaPressed === "true" ? "checked" : "unchecked";
  if (role === "file") return [...element.files].map((file) => file.name).join(", ");
  if (boxes.length) return element === boxes[0] ? boxes.map((box) => box.value).join("") : "";
  if (tag === "textarea" || tag === "input" && role !== "button") return element.value;
  if (role === "slider") return element.ariaValueNow;
  if (isCodeEditor(element)) return codeIn(element);
  return isEditor(element) ? element.innerText.replaceAll("\u00a0", " ").replaceAll("\ufeff", "").trim() : null;
}
const valueOf = (element) => squeeze(fieldValue(element) ?? textOf(element));

// Shows the HTML that wellworn sends, and reports what the person presses or changes. It decides nothing.

const pictures = new Map();
let sent = 0, handled = 0, view = "";

function ask(act, key = "", fields = {}) {
  document.body.ariaBusy = "true";
  askWellworn({act, key, fields, number: ++sent, seen: handled});
}

// The page is patched and not replaced, so that the focus, a half-typed name and a click in progress survive.
function patchChildren(shown, wanted) {
  const wantedNodes = [...wanted.childNodes], ids = new Set(wantedNodes.map((node) => node.id));
  for (const node of [...shown.childNodes]) {
    if (node.id && !ids.has(node.id)) node.remove();
  }
  wantedNodes.forEach((node, at) => {
    const present = shown.childNodes[at];
    if (present?.nodeName === node.nodeName && present.id === node.id) patch(present, node);
    else shown.insertBefore(node, present ?? null);
  });
  while (shown.childNodes.length > wantedNodes.length) shown.lastChild.remove();
}

function patch(shown, wanted) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.data !== wanted.data) shown.data = wanted.data;
    return;
  }
  const isBeingTyped = shown === document.activeElement && shown.type === "text" && shown.value !== shown.dataset.sent;
  for (const name of new Set([...shown.getAttributeNames(), ...wanted.getAttributeNames()])) {
    if (["open", "src", "data-sent"].includes(name)) continue;
    if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
    else if (shown.getAttribute(name) !== wanted.getAttribute(name)) shown.setAttribute(name, wanted.getAttribute(name));
  }
  const {value, checked} = wanted;
  patchChildren(shown, wanted);
  if (handled < sent || isBeingTyped || !shown.matches("input, select")) return;
  if (shown.value !== value) shown.value = shown.dataset.sent = value;
  shown.checked = checked;
}

window.showReview = (html, news, number) => {
  for (const [name, jpeg] of Object.entries(news)) pictures.set(name, `data:image/jpeg;base64,${jpeg}`);
  handled = number;
  sent = Math.max(sent, handled);
  const wanted = document.createElement("template");
  wanted.innerHTML = html;
  patchChildren(document.body, wanted.content);
  for (const image of document.querySelectorAll("img[data-picture]")) {
    const source = pictures.get(image.dataset.picture);
    if (image.src !== source) image.src = source;
  }
  document.body.ariaBusy = String(handled < sent);
  const main = document.querySelector("main");
  if (view !== main.id) {
    view = main.id;
    document.querySelector("h1").focus();
  }
};

function submit(form) {
  for (const field of form.querySelectorAll("[type=text]")) field.dataset.sent = field.value;
  ask(form.dataset.act, form.dataset.key, Object.fromEntries(new FormData(form)));
}

addEventListener("change", ({target}) => target.form && submit(target.form));
addEventListener("submit", (event) => event.preventDefault());  // Enter has caused a change already
addEventListener("focusin", ({target}) => { if (target.type === "text") target.dataset.sent = target.value; });

addEventListener("click", ({target}) => {
  if (target.matches("dialog")) return target.close();
  const button = target.closest("button");
  if (!button) return;
  const {act, key, opens, copies} = button.dataset;
  button.closest("dialog")?.close();
  if (opens) document.getElementById(opens).showModal();
  if (act) ask(act, key);
  if (copies) {
    getSelection().selectAllChildren(document.getElementById(copies));
    document.execCommand("copy");  // a page with no address has no navigator.clipboard
  }
});

addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  document.getElementById("save")?.focus();  // which sends a name that is being typed
  document.getElementById("save")?.click();
});

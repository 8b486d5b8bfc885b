// Changes a page at random, and answers with each change after which a hasty draft differs from a fresh snapshot.
window.probe = (seed) => {
  const random = (below) => (seed = seed * 16807 % 2147483647) % below;
  const pick = (selector) => {
    const all = [document.body, document.querySelector("x-box").shadowRoot].flatMap((root) => [...root.querySelectorAll(selector)]);
    return all[random(all.length)];
  };
  const changes = {
    hide: () => pick("div").toggleAttribute("hidden"),
    add: () => pick("div").insertAdjacentHTML("beforeend", `<div><a href="/${random(99)}">link</a><input></div>`),
    move: () => pick("div").append(pick("a")),
    remove: () => pick("a").nextElementSibling?.remove(),
    reword: () => { pick("a").firstChild.data = `word ${random(99)}`; },
    type: () => { pick("input").value = `text ${random(99)}`; },
    conceal: () => { pick("input").type = "password"; },
  };
  const observer = new MutationObserver(() => {});
  for (const root of [document, document.querySelector("x-box").shadowRoot]) {
    observer.observe(root, {subtree: true, childList: true, attributes: true, characterData: true});
  }
  const wrong = [];
  for (let round = 0; round < 200; round++) {
    const name = Object.keys(changes)[random(Object.keys(changes).length)];
    changes[name]();
    forgetMutated(observer.takeRecords());
    if (draft({milliseconds: -1}) !== snapshot()) wrong.push(name);
  }
  return wrong;
};

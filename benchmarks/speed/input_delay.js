// Installed before the recorder, so that its first listener runs before the recorder's and its last after them.
(() => {
  window.delays = [];
  for (const type of ["pointerdown", "keydown", "beforeinput", "input"]) {
    let began;
    addEventListener(type, () => { began = performance.now(); }, true);
    addEventListener(type, () => delays.push(performance.now() - began));
  }
})()

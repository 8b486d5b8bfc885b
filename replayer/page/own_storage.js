// Tabs share local storage, and an application may keep its list's filter there and follow each change. So the side
// tab keeps what it stores to itself, and hears nothing of the main tab. A renewed credential is shared.
(credential) => {
  let shared;
  try {
    shared = localStorage;
  } catch {
    return;  // a sandboxed frame has none
  }
  const own = new Map(), isCredential = (text) => new RegExp(credential, "i").test(text);
  const methods = {
    getItem: (key) => own.has(String(key)) ? own.get(String(key)) : shared.getItem(key),
    setItem(key, value) {
      if (!isCredential(`${key} ${value}`)) return void own.set(String(key), String(value));
      own.delete(String(key));
      shared.setItem(key, value);
    },
    removeItem: (key) => void own.set(String(key), null),
    clear: () => [...Object.keys(shared), ...own.keys()].forEach(methods.removeItem),
    key: (index) => shared.key(index),
  };
  const apart = new Proxy(shared, {
    get(_, key) {
      if (Object.hasOwn(methods, key)) return methods[key];
      return typeof key === "symbol" || key in Storage.prototype ? shared[key] : methods.getItem(key) ?? undefined;
    },
    set: (_, key, value) => methods.setItem(key, value) ?? true,
    deleteProperty: (_, key) => methods.removeItem(key) ?? true,
  });
  const override = (origin, items) => origin === location.origin && items.forEach(([key, value]) => own.set(key, value));
  Object.defineProperty(window, "__wellwornOverride", {value: override});
  Object.defineProperty(window, "localStorage", {configurable: true, get: () => apart});
  addEventListener("storage", (event) => event.stopImmediatePropagation(), true);
}

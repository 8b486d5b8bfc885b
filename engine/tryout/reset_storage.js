// Puts back what a pass changed in the page's storage, such as a remembered filter. Returns the storage.
({wanted, credential}) => {
  const storages = {local: localStorage, session: sessionStorage};
  const isOurs = wanted && [null, location.origin].includes(wanted.origin);
  for (const [kind, storage] of isOurs ? Object.entries(storages) : []) {
    for (const [key, value] of Object.entries(storage)) {
      if (new RegExp(credential, "i").test(`${key} ${value}`)) continue;
      if (key in wanted[kind]) storage.setItem(key, wanted[kind][key]);
      else storage.removeItem(key);
    }
  }
  return {origin: location.origin, local: {...localStorage}, session: {...sessionStorage}};
}

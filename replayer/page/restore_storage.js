// A new tab has no sessionStorage, and some sites keep their login there.
({origin, items}) => {
  if (location.origin === origin && !sessionStorage.length) Object.assign(sessionStorage, items);
}

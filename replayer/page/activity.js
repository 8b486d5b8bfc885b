// Tracks whether the page is still loading something, and wakes the calls that wait for it.

const LEAVING_MS = 15000;  // a navigation that has not happened by then was cancelled
const SHORT_TIMER_MS = 500, EARLY_MS = 1000, DRAWING_MS = 100;
const LONGEST_DEBOUNCE_MS = 2000, AFTER_KEY_MS = 100, MOST_REARMINGS = 3;
const TICK_MS = 40;  // for what no event announces: transitions, values, shadow roots
const LATEST_TICK_MS = 100;  // if a tick comes later, the page or the machine was at work, and not idle

const later = setTimeout.bind(window), cancel = clearTimeout.bind(window);
const pending = new Set(), timers = new Set(), waiters = new Set();
const answered = [], paths = new Set(), firstAsked = new Map();
const failed = [], refused = [], missed = [];
let leavingSince = null, leavingFor = null, changes = 0, loadedAt = null;
let timersCountUntil = Infinity, renderings = 0;

const wake = () => waiters.forEach((waiter) => waiter());

// The very same request, made again with no input in between, is a poll: all its rounds count as one long request.
// A body that is not text may differ.
const pollKey = (method, url, body) => body == null || typeof body === "string" ? `${method} ${url} ${body}` : null;

function begin(method, url, {isSpawned = false, key = null} = {}) {
  const since = firstAsked.get(key) ?? performance.now();
  const request = {method: String(method).toUpperCase(), url: URL.parse(url, document.baseURI), since, isSpawned};
  if (key && firstAsked.size < 1000) firstAsked.set(key, since);
  const typing = typedAt;
  pending.add(request);
  return (status = 200) => {
    const isOwn = request.url?.origin === location.origin;
    if (isOwn && (status >= 500 || status === 401 || status === 429 || status === 0 && request.method === "GET")) failed.push(request);
    if (isOwn && status === 403) refused.push(request);
    if (status >= 400 || status === 0 && request.method === "GET") missed.push(request);
    if (status >= 200 && status < 400 && answered.length < 1000) answered.push([request.method, String(request.url)]);
    if (status >= 200 && status < 300 && request.method === "GET" && typing === typedAt && typingTimers.size) askedSinceTyping.push(request.url);
    if (/^http/.test(request.url) && !paths.has(request.url.pathname)) expectRendering(request.url.pathname);
    // Only in the next task has the page's own handler run, and perhaps begun the next request.
    later(() => { pending.delete(request); wake(); });
  };
}

// New data is drawn some timers and tasks after it arrives. A poll brings no new data, so nothing waits for it.
function expectRendering(path) {
  later(() => paths.add(path), DRAWING_MS);
  timersCountUntil = Math.max(timersCountUntil, performance.now() + DRAWING_MS);
  renderings++;
  later(() => requestIdleCallback(() => { renderings--; wake(); }, {timeout: 2000}));
}

// By address, what the guard cannot see in a paused request. Only unusual requests have an entry.
const requestOptions = new Map();

function noteOptions(address, credentials, headers) {
  try {
    const url = new URL(address, document.baseURI), bare = url.href.split("#")[0];
    const omitsCredentials = credentials === "omit" || credentials !== "include" && url.origin !== window.origin;
    const odd = [...new Headers(headers)].filter(([, text]) => /[\x80-\xff]/.test(text));
    if (omitsCredentials || odd.length) requestOptions.set(bare, {omitsCredentials, oddHeaders: Object.fromEntries(odd)});
    else requestOptions.delete(bare);
  } catch {}  // the request itself fails too
}

function wrap(owner, name, apply) {
  owner[name] = new Proxy(owner[name], {apply});
}

// A page may wait for a pause in the typing before it searches, and may set that timer again when it fires.
const typingTimers = new Set();
let typedAt = -Infinity, rearmings = 0, askedSinceTyping = [];

// Once the site has answered for the whole text, the suggestions are its own, whatever other timers the typing has set.
const hasSuggested = (text) => Boolean(text) && askedSinceTyping.some((url) => [...url?.searchParams.values() ?? []].includes(text));

function setTimer(original, handler, delay, rest) {
  const mine = rearmings || Number(performance.now() - typedAt < AFTER_KEY_MS);
  if (!mine || mine > MOST_REARMINGS || delay > LONGEST_DEBOUNCE_MS || typeof handler !== "function") return original.call(window, handler, delay, ...rest);
  const id = original.call(window, function (...given) {
    const isFirst = typingTimers.has(id);
    rearmings = isFirst ? mine + 1 : 0;
    try {
      return handler.apply(this, given);
    } finally {
      rearmings = 0;
      if (isFirst) later(() => { typingTimers.delete(id); wake(); }, TICK_MS);
    }
  }, delay, ...rest);
  typingTimers.add(id);
  return id;
}

function watchActivity() {
  Object.defineProperty(window, "__wellwornOptions", {value: requestOptions});
  for (const input of ["keydown", "keyup", "input"]) addEventListener(input, () => { typedAt = performance.now(); askedSinceTyping = []; }, true);
  wrap(window, "setInterval", (original, self, [handler, delay = 0, ...rest]) => setTimer(original, handler, delay, rest));
  const keys = new WeakMap();
  for (const input of ["click", "keydown", "input", "change", "scroll", "pointermove"]) addEventListener(input, () => firstAsked.clear(), true);
  wrap(window, "fetch", (original, self, [input, ...rest]) => {
    const reply = original.call(self, input, ...rest);
    const method = rest[0]?.method ?? input?.method ?? "GET", url = input?.url ?? input;
    noteOptions(url, rest[0]?.credentials ?? input?.credentials, rest[0]?.headers ?? input?.headers);
    const key = pollKey(method, url, rest[0]?.body ?? input?.body), end = begin(method, url, {key});
    reply.then((response) => keys.set(response, key && `body of ${key}`), () => {});
    reply.then(({status}) => end(status), (error) => end(error?.name === "AbortError" ? 200 : 0));
    return reply;
  });
  for (const reader of ["json", "text"]) {
    wrap(Response.prototype, reader, (original, response) => {
      const body = original.call(response), end = begin("GET", response.url, {key: keys.get(response)});
      body.then(() => end(), () => end());
      return body;
    });
  }
  const opened = new WeakMap(), headersOf = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (original, request, given) => {
    opened.set(request, given);
    headersOf.set(request, []);
    return original.apply(request, given);
  });
  wrap(XMLHttpRequest.prototype, "setRequestHeader", (original, request, given) => {
    headersOf.get(request)?.push(given.slice(0, 2));
    return original.apply(request, given);
  });
  wrap(XMLHttpRequest.prototype, "send", (original, request, given) => {
    const [method, url, isAsync = true] = opened.get(request) ?? [];
    noteOptions(url, request.withCredentials ? "include" : "same-origin", headersOf.get(request));
    const sent = original.apply(request, given);
    if (isAsync) {
      const end = begin(method, url, {key: pollKey(method, url, given[0])});
      for (const ending of ["load", "error", "timeout", "abort"]) {
        request.addEventListener(ending, () => end(ending === "abort" ? 200 : request.status), {once: true});
      }
    }
    return sent;
  });
  // A list is often fetched from a timer set while the page loads.
  wrap(window, "setTimeout", (original, self, [handler, delay = 0, ...rest]) => {
    const id = setTimer(original, handler, delay, rest);
    // A form that is sent back on a change is often sent from the next task.
    if (window.event?.type === "change" && delay <= TICK_MS) later(begin("POST", "about:blank"), Number(delay) + 10);
    if (delay <= SHORT_TIMER_MS && performance.now() < timersCountUntil) {
      timers.add(id);
      later(() => { timers.delete(id); if (!timers.size) wake(); }, delay);
    }
    return id;
  });
  for (const clear of ["clearTimeout", "clearInterval"]) {
    wrap(window, clear, (original, self, [id]) => {
      timers.delete(id);
      typingTimers.delete(id);
      return original.call(window, id);
    });
  }
  new MutationObserver((mutations) => {
    changes++;
    if (loadedAt !== null) for (const {addedNodes} of mutations) addedNodes.forEach(watchScript);
    wake();
  }).observe(document, {subtree: true, childList: true, attributes: true, characterData: true});
  addEventListener("load", () => later(() => {
    loadedAt = performance.now();
    timersCountUntil = loadedAt + EARLY_MS;
    wake();
  }));
  if (document.readyState === "complete") loadedAt = timersCountUntil = 0;
  window.navigation?.addEventListener("navigate", (event) => {
    if (!event.destination.sameDocument && event.downloadRequest === null && /^http/.test(event.destination.url)) leave(event.destination.url);
  });
  for (const ending of ["navigateerror", "navigatesuccess"]) window.navigation?.addEventListener(ending, stay);
  // A form navigates only in a later task.
  addEventListener("submit", (event) => {
    if (!event.defaultPrevented) later(begin("POST", "about:blank"), 10);
  });
}

function watchScript(node) {
  if (node.localName !== "script" || !node.src) return;
  const end = begin("GET", node.src, {isSpawned: true});
  for (const ending of ["load", "error"]) node.addEventListener(ending, () => end());
}

const leave = (url) => { leavingSince = performance.now(); leavingFor = url.split("#")[0]; };
const stay = () => { leavingSince = null; wake(); };
const noteBlocked = (url) => { if (url === leavingFor) stay(); };
const isLeaving = () => leavingSince !== null && performance.now() - leavingSince < LEAVING_MS;

const isIgnored = ({method, url}, ignored) => ignored.some((source) => new RegExp(source).test(`${method} ${url}`));

// A request older than `longest` counts as a long poll, and `ignored` ones are known background requests.
function isBusy({longest, ignored, thorough, afterTyping, suggestsFor}) {
  const now = performance.now();
  if (isLeaving() || document.readyState === "loading" || loadedAt === null && now < longest) return true;
  if ((thorough || afterTyping) && (typingTimers.size && !hasSuggested(suggestsFor) || renderings)) return true;
  if (thorough && (timers.size || now < longest && [...document.querySelectorAll("[aria-busy=true]")].some((at) => at.checkVisibility()))) return true;
  return [...pending].some(({method, url, since, isSpawned}) =>
    now - since < longest
    && !(isSpawned && url?.origin !== location.origin)
    && !isIgnored({method, url}, ignored));
}

// Asks `probe` whenever the page changes, until it answers with no problem or the page has been idle for `patience`.
function until(probe, timing) {
  return new Promise((resolve, reject) => {
    const started = performance.now();
    let idle = 0, cost = 0, checked = started, notBefore = 0, timer, isQueued = false;
    const finish = (settle, answer) => { waiters.delete(soon); cancel(timer); settle(answer); };
    const soon = () => {
      if (isQueued || performance.now() < notBefore) return;
      isQueued = true;
      cancel(timer);
      timer = later(check);
    };
    function check() {
      isQueued = false;
      const now = performance.now(), busy = isBusy(timing);
      if (!busy) idle += Math.min(now - checked, LATEST_TICK_MS + 2 * cost);
      checked = now;
      try {
        lookAfresh();
        const answer = isLeaving() ? {problem: "loading"} : probe(busy);
        const isOver = !busy && idle >= timing.patience || now - started > timing.limit;
        if (!answer.problem || isOver) return finish(resolve, answer);
      } catch (error) {
        return finish(reject, error);
      }
      cost = performance.now() - now;  // on a huge page, checks use at most half of the time
      notBefore = performance.now() + cost;
      timer = later(check, Math.max(TICK_MS, cost));
    }
    waiters.add(soon);
    check();
  });
}

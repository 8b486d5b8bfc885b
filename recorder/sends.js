// For pages and workers alike: the clock, and a call of `reportSending` before anything is sent.

const FirstDate = Date;
const browserClock = () => new FirstDate().getTime();  // some libraries make Date.now return an object

function intercept(owner, name, before) {
  owner[name] = new Proxy(owner[name], {apply: (original, self, given) => original.apply(self, before(given, self) ?? given)});
}

const openedWith = new WeakMap();
intercept(globalThis, "fetch", ([input, options]) => reportSending(options?.method ?? input?.method ?? "GET", input?.url ?? input, options?.body));
intercept(XMLHttpRequest.prototype, "open", (given, request) => { openedWith.set(request, given); });
intercept(XMLHttpRequest.prototype, "send", ([body], request) => reportSending(...(openedWith.get(request) ?? ["GET", ""]).slice(0, 2), body));
intercept(WebSocket.prototype, "send", (_, socket) => reportSending("WS", socket.url));

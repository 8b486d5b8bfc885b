// Holds each WebSocket message until the guard has decided on it. The messages of a socket keep their order.

const SOCKET_REPLY_MS = 1000;  // a message with no answer by then needs none

const asBase64 = (bytes) => btoa([...bytes].map((byte) => String.fromCharCode(byte)).join(""));

// A worker's sockets are out of this script's reach.
let hasWorker = false;
const ownSockets = new Set();
const socketsInReach = () => ({hasWorker, urls: [...ownSockets]});

function guardSockets() {
  for (const name of ["Worker", "SharedWorker"].filter((one) => window[one])) {
    window[name] = new Proxy(window[name], {construct: (...given) => (hasWorker = true) && Reflect.construct(...given)});
  }
  const queues = new WeakMap(), unanswered = new WeakMap();
  const inTurn = (socket, work) => queues.set(socket, (queues.get(socket) ?? Promise.resolve()).then(work).catch(() => {}));

  function awaitAnswer(socket, end) {
    if (!unanswered.has(socket)) {
      unanswered.set(socket, new Set());
      socket.addEventListener("message", () => unanswered.get(socket).values().next().value?.());
    }
    const finish = () => { if (unanswered.get(socket).delete(finish)) end(); };
    unanswered.get(socket).add(finish);
    later(finish, SOCKET_REPLY_MS);
  }

  // A page that loads over a socket is not at rest while that connects.
  window.WebSocket = new Proxy(WebSocket, {
    construct(original, given, kind) {
      const socket = Reflect.construct(original, given, kind), end = begin("WS", socket.url, {key: `open ${socket.url}`});
      ownSockets.add(socket.url);
      socket.addEventListener("open", () => awaitAnswer(socket, end), {once: true});
      socket.addEventListener("close", () => end(), {once: true});
      return socket;
    },
  });
  wrap(WebSocket.prototype, "send", (original, socket, [data]) => {
    if (socket.readyState !== WebSocket.OPEN) return original.call(socket, data);
    const isBinary = data instanceof Blob || data instanceof ArrayBuffer || ArrayBuffer.isView(data);
    const message = isBinary ? new Blob([data]) : String(data);  // a copy, since the page may use its buffer again
    const end = begin("WS", socket.url, {key: pollKey("WS", socket.url, message)});
    inTurn(socket, async () => {
      const text = isBinary ? asBase64(new Uint8Array(await message.arrayBuffer())) : message.toWellFormed();
      if (!await window.__wellwornMaySend(socket.url, text, isBinary).catch(() => false)) return end();
      awaitAnswer(socket, end);
      original.call(socket, message);
    });
  });
  wrap(WebSocket.prototype, "close", (original, socket, given) => {
    if (queues.has(socket)) inTurn(socket, () => original.apply(socket, given));
    else original.apply(socket, given);
  });
}

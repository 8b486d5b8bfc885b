// A company's network on loopback: a proxy that asks for a password, and behind it a gateway that speaks TLS.
// It prints the proxy's port, and appends each request that the gateway gets to a file.
const fs = require("fs");
const http = require("http");
const http2 = require("http2");
const https = require("https");
const net = require("net");

const settings = JSON.parse(process.argv[2]);
const basic = (credentials) => "Basic " + Buffer.from(credentials).toString("base64");

function pass(request, reply) {
  const seen = { method: request.method, path: request.url, version: request.httpVersion, headers: request.headers };
  fs.appendFileSync(settings.log, JSON.stringify(seen) + "\n");
  if (settings.siteLogin && request.headers.authorization !== basic(settings.siteLogin)) {
    reply.writeHead(401, { "WWW-Authenticate": 'Basic realm="intranet"' });
    return reply.end();
  }
  const headers = Object.fromEntries(Object.entries(request.headers).filter(([name]) => !name.startsWith(":")));
  const onward = http.request(settings.site + request.url, { method: request.method, headers, agent: false });
  onward.on("response", (answer) => {
    const { connection, "keep-alive": _, "transfer-encoding": __, ...kept } = answer.headers;
    reply.writeHead(answer.statusCode, kept);
    answer.pipe(reply);
  });
  onward.on("error", () => (request.stream?.session ?? request.socket).destroy());
  request.pipe(onward);
}

const pem = fs.readFileSync(settings.certificate);
const tls = { key: pem, cert: pem, ca: fs.readFileSync(settings.authority), requestCert: settings.asksForCertificate };
const gateway = settings.http2 ? http2.createSecureServer(tls, pass) : https.createServer(tls, pass);

const proxy = http.createServer((_, reply) => reply.writeHead(403).end());
proxy.on("connect", (request, socket) => {
  socket.on("error", () => {});
  if (request.headers["proxy-authorization"] !== basic(settings.proxyLogin)) {
    return socket.end('HTTP/1.1 407 Sign in\r\nProxy-Authenticate: Basic realm="proxy"\r\nConnection: close\r\n\r\n');
  }
  if (!request.url.endsWith(".corp.test:443")) return socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  const tunnel = net.connect(gateway.address().port, "127.0.0.1", () => {
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(tunnel).pipe(socket);
  });
  tunnel.on("error", () => socket.destroy());
});

gateway.listen(0, "127.0.0.1", () => proxy.listen(0, "127.0.0.1", () => console.log(proxy.address().port)));
process.stdin.on("end", () => process.exit()).resume();

// Does for each client on a socket what `playwright run-driver` does for the one on its standard streams.
const net = require("net");
const path = require("path");
const { isDeepStrictEqual } = require("util");

const [playwrightFolder, address] = process.argv.slice(2);
const { server } = require(path.join(playwrightFolder, "lib", "coreBundle.js"));

// Node.js reads these only as it starts, so a client with other values needs a driver of its own.
const FIXED = ["NODE_OPTIONS", "NODE_EXTRA_CA_CERTS", "NODE_USE_SYSTEM_CA", "DEBUG", "PWDEBUG"];

let clients = 0;
let surroundings; // the folder and the environment of the present clients, which their browsers inherit

function adopt(wanted) {
  if (FIXED.some((name) => wanted.environment[name] !== process.env[name])) return false;
  if (clients > 0) return isDeepStrictEqual(wanted, surroundings);
  surroundings = wanted;
  process.chdir(wanted.folder);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, wanted.environment);
  return true;
}

// A message is JSON, behind four bytes that give its length.
function readMessages(socket, onMessage) {
  let unread = Buffer.alloc(0);
  socket.on("data", (data) => {
    unread = Buffer.concat([unread, data]);
    while (unread.length >= 4 && unread.length >= 4 + unread.readUInt32LE()) {
      const end = 4 + unread.readUInt32LE();
      setImmediate(onMessage, JSON.parse(unread.subarray(4, end)));
      unread = unread.subarray(end);
    }
  });
}

function writeMessage(socket, message, replacer) {
  const body = Buffer.from(JSON.stringify(message, replacer));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(body.length);
  socket.write(Buffer.concat([length, body]));
}

class Client {
  #connection = new server.DispatcherConnection();
  #launches = [];
  #playwright;

  constructor(socket) {
    let replacer;
    new server.RootDispatcher(this.#connection, async (scope, { sdkLanguage, supportsLoneSurrogates }) => {
      if (!supportsLoneSurrogates) replacer = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
      this.#playwright = server.createPlaywright({ sdkLanguage, isClientCollocatedWithServer: true });
      return new server.PlaywrightDispatcher(scope, this.#playwright);
    });
    this.#connection.onmessage = (message) => writeMessage(socket, message, replacer);
  }

  handle(message) {
    const answered = this.#connection.dispatch(message);
    if (message.method === "launch") this.#launches.push(answered);
  }

  async closeBrowsers() {
    this.#connection.onmessage = () => {};
    await Promise.allSettled(this.#launches);
    const browsers = this.#playwright?.allBrowsers() ?? [];
    await Promise.allSettled(browsers.map((browser) => browser.close(server.nullProgress, {})));
  }
}

function serve(socket) {
  let client;
  readMessages(socket, (message) => {
    if (client) return client.handle(message);
    if (!adopt(message)) return socket.end();
    clients++;
    client = new Client(socket);
    socket.write("y");
  });
  const leave = async () => {
    const leaving = client;
    client = undefined;
    if (!leaving) return;
    await leaving.closeBrowsers();
    clients--;
    socket.end(); // only now, since a client takes the end of its driver for the end of its browser
  };
  for (const event of ["end", "error"]) socket.on(event, () => setImmediate(leave)); // behind its last messages
}

net.createServer({ allowHalfOpen: true }, serve).listen(address, () => console.log("listening"));
process.stdin.on("end", () => process.exit()).resume();

// Usage: node server.js PORT DATABASE. The database is read into memory, and its file never changes.
const fs = require("node:fs");
const { bootstrap } = require("@vendure/core");
const { AdminUiPlugin } = require("@vendure/admin-ui-plugin");

// Without a picture of its own, the login page asks vendure.io for one.
const adminUiConfig = { defaultLanguage: "de", defaultLocale: "DE", loginImageUrl: "/admin/favicon.ico" };

const start = (port, database) =>
  bootstrap({
    apiOptions: { hostname: "127.0.0.1", port },
    authOptions: {
      tokenMethod: "bearer",
      superadminCredentials: { identifier: "alice", password: process.env.PASSWORD },
    },
    dbConnectionOptions: { type: "sqljs", database, synchronize: !database },
    defaultLanguageCode: "de",
    paymentOptions: { paymentMethodHandlers: [] },
    plugins: [AdminUiPlugin.init({ route: "admin", port, adminUiConfig })],
  });

module.exports = { start };
if (require.main === module) start(Number(process.argv[2]), fs.readFileSync(process.argv[3]));

// The dashboard asks npm for its latest version, and has no setting against that.
const realFetch = globalThis.fetch;
globalThis.fetch = async (request, options) => {
  if (new URL(request.url ?? request).hostname !== "127.0.0.1") throw new Error("only this machine may be asked");
  return realFetch(request, options);
};

const { once } = require("node:events");
const { writeFileSync } = require("node:fs");
const express = require("express");
const ParseDashboard = require("parse-dashboard");
const { ParseServer } = require("parse-server");

const { PORT, PUBLIC_URL, PASSWORD, DATABASE_URL } = process.env;
const keys = { appId: "bikes", masterKey: "first-tries" };

async function create(className, records) {
  for (const record of records) {
    const reply = await fetch(`http://127.0.0.1:${PORT}/parse/classes/${className}`, {
      method: "POST",
      headers: { "X-Parse-Application-Id": keys.appId, "X-Parse-Master-Key": keys.masterKey, "Content-Type": "application/json" },
      body: JSON.stringify(record),
    });
    if (!reply.ok) throw new Error(await reply.text());
  }
}

async function seed() {
  const places = ["Abbey", "Canal", "Castle", "Harbour", "King's", "Market", "Mill", "Théâtre"];
  const spots = ["Road", "Road East", "Square", "Square 2", "Gate", "Gate North", "Park & Ride"];
  const stations = [...places.flatMap((place) => spots.map((spot) => `${place} ${spot}`)), "Orchard Road East"];
  await create("Station", stations.map((name, n) => ({ name, docks: 10 + (n % 9) })));
  const given = ["Ann", "Anna", "Bilal", "Chloé", "Dev", "Devi", "Femi"];
  const family = ["Hart", "Hartley", "Ito", "Khan", "Lund", "Müller", "O'Neill", "Moss"];
  const riders = [...given.flatMap((first) => family.map((last) => `${first} ${last}`)), "Greta Jones-Ito"];
  await create("Rider", riders.map((name, n) => ({ name, card: `R${5200 + 13 * n}`, phone: `01632 960${100 + 7 * n}` })));
  const offers = ["SPRING", "SUMMER", "STUDENT", "WELCOME", "WEEKEND"];
  const codes = [...offers.flatMap((offer) => ["", "10", "100", "-VIP"].map((end) => offer + end)), "WINTER10"];
  await create("Voucher", codes.map((code, n) => ({ code, minutes: 15 * (1 + (n % 4)) })));
}

async function main() {
  const server = new ParseServer({
    ...keys,
    databaseURI: DATABASE_URL,
    serverURL: `http://127.0.0.1:${PORT}/parse`,
    logsFolder: null,
  });
  await server.start();
  const dashboard = new ParseDashboard({
    apps: [{ ...keys, appName: "City Bikes", serverURL: `${PUBLIC_URL}parse` }],
    users: [{ user: "alice", pass: PASSWORD }],
  });
  await once(express().use("/parse", server.app).use("/dashboard", dashboard).listen(PORT, "127.0.0.1"), "listening");
  await seed();
  writeFileSync("seeded", "");
}

main();

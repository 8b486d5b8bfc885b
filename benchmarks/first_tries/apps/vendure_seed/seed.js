// Usage: node seed.js PORT DATABASE. Writes a shop with 56 products and 56 customers to the file.
const fs = require("node:fs");
const { TransactionalConnection } = require("@vendure/core");
const logIn = require("./api");
const { start } = require("./server");

const pairs = (firsts, seconds) => firsts.flatMap((first) => seconds.map((second) => [first, second]));
const slug = (text) => text.toLowerCase().normalize("NFD").replace(/[^a-z0-9 ]/g, "").replace(/ +/g, "-");
const named = (name, more) => ({ translations: [{ languageCode: "de", name, ...more }] });

async function seed(port, file) {
  const app = await start(port);
  const ask = await logIn(port);
  const call = async (name, type, input, fields = "id") =>
    (await ask(`mutation($input: ${type}) { ${name}(input: $input) { ${fields} } }`, { input }))[name];
  const create = (kind, input, fields) => call(`create${kind}`, `Create${kind}Input!`, input, fields);

  const germany = await create("Country", { code: "DE", enabled: true, ...named("Deutschland") });
  const zone = await create("Zone", { name: "Inland", memberIds: [germany.id] });
  const channel = { id: 1, defaultTaxZoneId: zone.id, defaultShippingZoneId: zone.id, defaultCurrencyCode: "EUR" };
  await call("updateChannel", "UpdateChannelInput!", { ...channel, availableCurrencyCodes: ["EUR"] }, "__typename");
  for (const [name, value] of Object.entries({ Regelsatz: 19, "Ermäßigt": 7, "Ermäßigt 2020": 5, Steuerfrei: 0 })) {
    const category = await create("TaxCategory", { name, isDefault: value === 19 });
    await create("TaxRate", { name, value, enabled: true, categoryId: category.id, zoneId: zone.id });
  }
  const rooms = ["Küche", "Küche & Bad", "Garten", "Gartenhaus", "Büro", "Flur", "Wohnzimmer klein"];
  const values = rooms.map((room) => ({ code: slug(room), ...named(room) }));
  const facet = await create("Facet", { code: "raum", isPrivate: false, ...named("Raum"), values }, "values { id }");

  const things = ["Tisch", "Stuhl", "Regal", "Lampe", "Hocker", "Kommode", "Spiegel"];
  const makes = ["Eiche", "Eiche 2019", "Eiche hell", "Buche", "Kiefer", "Nussbaum geölt", "Glas & Stahl", "Bambus"];
  for (const [n, words] of pairs(things, makes).entries()) {
    const name = words.join(" ");
    const product = await create("Product", {
      ...named(name, { slug: slug(name), description: "" }),
      facetValueIds: [facet.values[n % rooms.length].id],
    });
    const variant = { productId: product.id, sku: `M-${4100 + 7 * n}`, price: 2990 + 500 * n, stockOnHand: 5 + n };
    await call("createProductVariants", "[CreateProductVariantInput!]!", [{ ...variant, ...named(name) }]);
  }

  const firstNames = ["Anna", "Annalena", "Jörg", "Jan", "Jana", "René", "Ute"];
  const lastNames = ["Berg", "Berger", "Bergmann", "Müller", "Müller-Roth", "Schmid", "Schmidt", "Vogel"];
  for (const [n, [firstName, lastName]] of pairs(firstNames, lastNames).entries()) {
    const emailAddress = `${slug(firstName)}.${slug(lastName)}${11 + n}@example.test`;
    const customer = await create("Customer", { firstName, lastName, emailAddress }, "... on Customer { id }");
    const input = {
      fullName: `${firstName} ${lastName}`,
      streetLine1: `${["Lindenweg", "Hauptstraße", "Am Markt"][n % 3]} ${n + 2}`,
      city: ["Köln", "Bremen", "Jena", "Ulm", "Kiel"][n % 5],
      postalCode: String(20100 + 913 * n),
      countryCode: "DE",
    };
    const query = "mutation($id: ID!, $input: CreateAddressInput!) { createCustomerAddress(customerId: $id, input: $input) { id } }";
    await ask(query, { id: customer.id, input });
  }

  fs.writeFileSync(file, app.get(TransactionalConnection).rawConnection.sqljsManager.exportDatabase());
  await app.close();
}

seed(Number(process.argv[2]), process.argv[3]);

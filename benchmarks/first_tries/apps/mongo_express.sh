#!/usr/bin/env bash
# mongo-express on a MongoDB of its own, with the members, books and courses of a library. It has no login form.
source "$(dirname "$0")/lib.sh"
export NODE_PATH=$CACHE/mongo-express/node_modules

# npm cannot install 1.0.2, and the packages of 1.1.0-rc-3 and rc-4 lack the browser's bundle.
install_app() {
  [[ -x $CACHE/mongodb/bin/mongod ]] || micromamba create -q -y -p "$CACHE/mongodb" -c conda-forge mongodb=7.0.34
  npm_install "$CACHE/mongo-express" mongo-express@1.0.0
}

start_app() {
  free_port >db.port
  mkdir db
  spawn mongod "$CACHE/mongodb/bin/mongod" --dbpath db --bind_ip 127.0.0.1 --port "$(<db.port)" --nounixsocket
  wait_until listening "$(<db.port)"
  with_db <<'JS'
const given = ["Ann", "Anna", "Chloé", "Dev", "Devi", "Femi", "Jon", "Jonas"];
const family = ["Hart", "Hartley", "Ito", "Lund", "Müller", "O'Neill", "Moss"];
const members = [...given.flatMap((first) => family.map((last) => `${first} ${last}`)), "Greta Khan-Lund"];
await db.collection("members").insertMany(
  members.map((name, n) => ({ name, card: `L${4100 + 7 * n}`, branch: ["Central", "Riverside"][n % 2], loans: n % 4 })),
);
const subjects = ["Birds", "Bread", "Bridges", "Cafés", "Gardens", "Maps", "Salt & Smoke", "Sailor's Knots"];
const places = ["", " of Wales", " of Wales II", " of the North", " for Beginners"];
const titles = [...subjects.flatMap((subject) => places.map((place) => subject + place)), "Rivers of Wales II"];
await db.collection("books").insertMany(
  titles.map((title, n) => ({ title, year: 1980 + n, copies: 1 + (n % 3), shelf: `${"ABCD"[n % 4]}${n + 1}` })),
);
await db.collection("courses").insertMany(
  ["Bookbinding", "Bookbinding II", "Family history", "Poetry"].map((title, n) => ({ title, room: "Attic", seats: 8 + n })),
);
JS
  spawn mongo-express env VCAP_APP_HOST=127.0.0.1 PORT="$PORT" ME_CONFIG_BASICAUTH_USERNAME= \
    ME_CONFIG_MONGODB_URL="mongodb://127.0.0.1:$(<db.port)/library" node "$NODE_PATH/mongo-express/app.js"
  wait_until http_ok "${URL}db/library/books"
}

truth_app() {
  with_db <<'JS'
const tables = { collections: [], members: [], books: [], courses: [] };
for (const collection of await db.collections()) {
  const name = collection.collectionName;
  tables.collections.push({ name, indexes: (await collection.indexes()).map((index) => index.name) });
  if (name in tables) tables[name] = await collection.find().project({ _id: 0 }).toArray();
}
console.log(JSON.stringify(tables));
JS
}

# Runs the JavaScript on standard input, in which `db` is the library's database.
with_db() {
  node -e "
    const client = new (require('mongodb').MongoClient)('mongodb://127.0.0.1:$(<db.port)');
    (async (db) => { $(cat) })(client.db('library')).finally(() => client.close());"
}

main "$@"

const { MongoClient } = require("mongodb");

async function tablesOf(db) {
  const tables = {};
  const volatile = { _id: 0, _created_at: 0, _updated_at: 0, _acl: 0, _rperm: 0, _wperm: 0 };
  for (const name of ["Station", "Rider", "Voucher"]) {
    tables[name] = await db.collection(name).find().project(volatile).toArray();
  }
  tables.classes = await db.collection("_SCHEMA").find().project({ _metadata: 0 }).toArray();
  return tables;
}

const client = new MongoClient(process.env.DATABASE_URL);
tablesOf(client.db())
  .then((tables) => console.log(JSON.stringify(tables)))
  .finally(() => client.close());

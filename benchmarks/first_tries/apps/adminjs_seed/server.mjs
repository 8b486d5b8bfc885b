// Three related resources, with AdminJS's default pages and actions.
import AdminJSExpress from "@adminjs/express";
import { Database, Resource } from "@adminjs/sequelize";
import AdminJS from "adminjs";
import express from "express";
import { DataTypes, Sequelize } from "sequelize";

const { BOOLEAN, ENUM, INTEGER, STRING, TEXT } = DataTypes;
const db = new Sequelize(process.env.DATABASE_URL, { logging: false, define: { timestamps: false } });
const required = () => ({ type: STRING, allowNull: false });
const statuses = ["requested", "quoted", "scheduled", "in progress", "done"];

const Building = db.define("building", { name: required(), city: STRING });
const Contractor = db.define("contractor", { name: required(), phone: STRING, insured: BOOLEAN });
const Job = db.define("job", { title: required(), status: ENUM(statuses), cost: INTEGER, urgent: BOOLEAN, notes: TEXT });
Job.belongsTo(Building, { foreignKey: "building_id" });
Job.belongsTo(Contractor, { foreignKey: "contractor_id" });
await db.sync();

const combine = (starts, ends) => starts.flatMap((start) => ends.map((end) => start + end));
const buildings = combine(["Abbey", "Harbour", "Mill", "St John's", "Victoria"], [" Court", " Court East", " House", " Lodge 2"]);
const contractors = combine(["Baker", "Müller", "O'Brien", "Patel"], [" & Sons", " Building", " Building Ltd", " Services UK"]);
const jobs = combine(
  ["Boiler", "Café floor", "Door", "Fence", "Gutter", "Lift", "Porter's desk", "Roof", "Stairs", "Window"],
  [" repair", " repair 2019", " repairs", " survey", " survey 2021", " cleaning rota"],
);
await Building.bulkCreate(buildings.map((name, n) => ({ name, city: ["Leeds", "York", "Hull"][n % 3] })));
await Contractor.bulkCreate(contractors.map((name, n) => ({ name, phone: `0113 496 0${100 + n}`, insured: n % 4 > 0 })));
await Job.bulkCreate(
  jobs.map((title, n) => ({
    title,
    status: statuses[n % 2],
    cost: 120 + 35 * n,
    urgent: n % 7 === 0,
    notes: `Reported by flat ${n + 1}`,
    building_id: (n % buildings.length) + 1,
    contractor_id: (n % contractors.length) + 1,
  })),
);

AdminJS.registerAdapter({ Database, Resource });
const options = { navigation: { name: "Maintenance" } };
const admin = new AdminJS({ resources: [Building, Contractor, Job].map((resource) => ({ resource, options })) });
const authenticate = (email, password) =>
  email === "alice@example.test" && password === process.env.PASSWORD ? { email } : null;
const router = AdminJSExpress.buildAuthenticatedRouter(
  admin,
  { authenticate, cookiePassword: crypto.randomUUID() },
  null,
  { resave: false, saveUninitialized: false },
);
express().use(admin.options.rootPath, router).listen(process.env.PORT, "127.0.0.1");

import { readFileSync } from "node:fs";
import { Queue } from "bullmq";

const NAMES = [
  "commandes", "commandes-pro", "courriels", "courriels-promo", "étiquettes", "étiquettes retour", "exports",
  "exports-compta", "factures", "factures-avoirs", "relances clients", "sms", "sms-promo", "stocks", "stocks-dépôt",
];

export const connection = { host: "127.0.0.1", port: Number(readFileSync("redis.port", "utf8")) };
export const queues = Object.fromEntries(NAMES.map((name) => [name, new Queue(name, { connection })]));

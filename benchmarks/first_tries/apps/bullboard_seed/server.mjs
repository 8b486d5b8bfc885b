import { createBullBoard } from "@bull-board/api";
import { BullMQAdapter } from "@bull-board/api/bullMQAdapter";
import { ExpressAdapter } from "@bull-board/express";
import { Worker } from "bullmq";
import express from "express";
import { connection, queues } from "./queues.mjs";

// Adds the jobs and works them off at once. No worker stays, so a job that is retried keeps waiting.
async function runJobs(queueName, names, dataOf, work) {
  await queues[queueName].addBulk(names.map((name, n) => ({ name, data: dataOf(n) })));
  const worker = new Worker(queueName, null, { connection });
  for (const n of names.keys()) {
    const job = await worker.getNextJob("seed", { block: false });
    await work(job, n);
  }
  await worker.close();
}

const clients = ["Dupont", "Dupont & Fils", "Lefèvre", "Lefèvre Frères", "L'Atelier", "L'Atelier Bleu", "Martin",
  "Martin Pro", "Moreau", "Moreau Sud", "Garnier", "Garnier Lyon", "Roussel Nord", "Perrin"];
const errors = ["Délai dépassé", "Adresse refusée", "Service indisponible"];

await runJobs(
  "factures",
  clients.map((client) => `Facture ${client}`),
  (n) => ({ numero: `F-${2040 + n}`, montant: 120 + 35 * n }),
  (job, n) => job.moveToFailed(new Error(errors[n % 3]), "seed", false),
);
await runJobs(
  "commandes",
  clients.map((client) => `Commande ${client}`),
  (n) => ({ reference: `CMD-${7310 + 13 * n}`, articles: 1 + (n % 5) }),
  (job, n) => job.moveToCompleted({ colis: `6A${48100 + 371 * n}` }, "seed", false),
);
for (const [name, queue] of Object.entries(queues)) {
  if (name !== "factures" && name !== "commandes") {
    await queue.addBulk(clients.slice(0, 4).map((client, n) => ({ name: `Envoi ${client}`, data: { lot: n + 1 } })));
  }
}

const serverAdapter = new ExpressAdapter();
createBullBoard({
  queues: Object.values(queues).map((queue) => new BullMQAdapter(queue)),
  serverAdapter,
  options: { uiConfig: { locale: { lng: "fr-FR" } } },
});
express().use(serverAdapter.getRouter()).listen(Number(process.env.PORT), "127.0.0.1");

import { queues } from "./queues.mjs";

const tables = { queues: [], jobs: [] };
for (const [name, queue] of Object.entries(queues)) {
  tables.queues.push({ name, paused: await queue.isPaused(), concurrency: await queue.getGlobalConcurrency() });
  for (const job of await queue.getJobs()) {
    const { data, returnvalue: result, delay = 0, priority = 0 } = job;
    tables.jobs.push({ queue: name, name: job.name, state: await job.getState(), data, result, delay, priority });
  }
  await queue.close();
}
console.log(JSON.stringify(tables));
